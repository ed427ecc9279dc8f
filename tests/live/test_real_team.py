"""Installing rolegen takes nothing away from the real clients."""

from support.real import DRIVERS, needs_clients, program, search_path
from support.samples import GATE

from rolegen.clients.script import Script, Spawn
from rolegen.live import stage

pytestmark = needs_clients


def test_the_teams_instructions_and_a_roles_skills_stay(project, monkeypatch):
    monkeypatch.setenv("PATH", search_path("claude"))
    project.write("AGENTS.md", "Never push on a Friday.\n")
    project.render(GATE + "enforce: true\ndelegation: [AGENTS.md, CLAUDE.md]\n")
    script = Script({"main": [Spawn("executor", "e"), Spawn("scout", "s")]})
    stage.play(DRIVERS["claude"], program("claude"), project.root, script, 60)
    assert "Never push on a Friday." in script.seen_by("main")
    executor, scout = ({tool["name"] for tool in script.requests[part][0]["tools"]} for part in "es")
    assert {"Skill", "Write"} <= executor and "Skill" in scout and "Write" not in scout
