"""`rolegen explain` for the keys of a spec."""

import re

import pytest


@pytest.mark.parametrize(
    ("name", "headings"),
    [
        ("covers", ["gate.covers"]),
        ("gate.covers", ["gate.covers"]),
        ("write", ["roles.write"]),
        ("roles.write", ["roles.write"]),
        ("defaults.write", ["defaults.write"]),
        ("roles.builder.write", ["roles.builder.write"]),
        ("rules", ["roles.rules", "lint.rules"]),
    ],
)
def test_each_key_of_that_name_is_explained(project, name, headings):
    assert re.findall(r"^## (.+)", project.ok("explain", name).out, re.MULTILINE) == headings


def test_the_description_and_the_values_are_shown(project):
    out = project.ok("explain", "kind").out
    assert "The role's job." in out and "Values include: `coordinator`" in out


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("gate.cover", "did you mean `gate.covers`?"),
        ("cvers", "did you mean `covers`?"),
        ("unknown-tol", "did you mean `unknown-tool`?"),
        ("", "there is no rule"),
        ("..", "there is no rule"),
    ],
)
def test_an_unknown_name_is_refused(project, name, expected):
    result = project.run("explain", name)
    assert result.code == 2 and expected in result.err
