"""`rolegen init`."""

import yaml


def test_init_takes_zones_from_the_folders_and_never_overwrites(project):
    for path in ("shop/cart.py", "spec/cart_spec.rb", "assets/logo.svg"):
        project.write(path, "x")
    project.ok("init", "--preset", "starter")
    spec = project.read("rolegen.yaml")
    assert yaml.safe_load(spec)["roles"]["executor"]["write"] == ["shop/**", "spec/**"]
    assert project.run("init", "--preset", "gate").code == 2 and project.read("rolegen.yaml") == spec
    project.ok("-C", "shop", "render")
    project.ok("lint", "-C", "shop")
