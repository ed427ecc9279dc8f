import json

from support.guarding import PASS, VERDICT
from support.hooks import edit, fire, reason
from support.samples import needs_posix

from rolegen.guard.kernel import receipts

pytestmark = needs_posix


def test_edits_are_allowed_and_the_zone_is_checked_when_the_role_stops(guarded):
    cursor = {"cursor_version": "2.0", "subagent_type": "verifier"}
    write = edit(guarded, None, VERDICT, hook_event_name="preToolUse", cursor_version="2.0")
    assert json.loads(write.stdout) == {}
    fire(guarded, "subagentStart", client="cursor", subagent_id="s1", **cursor)
    guarded.write(VERDICT, PASS)
    guarded.write("src/a.py", "changed")
    assert "Another agent or the user" in reason(fire(guarded, "subagentStop", client="cursor", **cursor))
    assert [(r.inferred, r.outside_zone) for r in receipts.read_all(guarded.root)] == [(True, ["src/a.py"])]
