"""What `rolegen render` prints after it has written the files."""

from support.samples import GATE

from rolegen.clients import CLIENTS

ENFORCED_ON_EVERY_CLIENT = GATE + f"enforce: true\ntargets: [{', '.join(CLIENTS)}]\n"


def test_the_first_enforced_render_prints_next_steps_and_points_to_the_caveats(project):
    out = project.render(ENFORCED_ON_EVERY_CLIENT).out
    *steps, last_line = out.partition("\nNext:\n")[2].splitlines()
    assert steps[0] == "- Commit the files above, including `.rolegen/`."
    for client in CLIENTS.values():
        for step in filter(None, (client.guard.hooks.trust_step, client.format.after_render)):
            assert f"- {step}" in steps
    assert "`rolegen clients`" in last_line

    caveats = [caveat for client in CLIENTS.values() for caveat in client.guard.caveats]
    clients_page = project.ok("clients").out
    assert caveats
    for caveat in caveats:
        assert caveat not in out
        assert caveat in clients_page


def test_a_render_that_changes_nothing_prints_no_next_steps(project):
    project.render(ENFORCED_ON_EVERY_CLIENT)
    out = project.ok("render").out
    assert "Next:" not in out and "rolegen clients" not in out
