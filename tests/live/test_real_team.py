"""After rolegen is installed, a real client still loads the team's guidelines and gives roles their tools."""

from support.real import DRIVERS, needs_clients, program, search_path
from support.samples import GATE

from rolegen.agents import scripted
from rolegen.clients.script import Script, Spawn

pytestmark = needs_clients


def test_guidelines_still_load_and_roles_keep_the_skill_tool(project, monkeypatch):
    monkeypatch.setenv("PATH", search_path("claude"))
    project.write("AGENTS.md", "Never push on a Friday.\n")
    project.render(GATE + "enforce: true\ndelegation: [AGENTS.md, CLAUDE.md]\n")
    script = Script({"main": [Spawn("executor", "e"), Spawn("scout", "s")]})
    scripted.run_script(DRIVERS["claude"], program("claude"), project.root, script, 60)
    assert "Never push on a Friday." in script.seen_by("main")
    executor = {tool["name"] for tool in script.requests["e"][0]["tools"]}
    scout = {tool["name"] for tool in script.requests["s"][0]["tools"]}
    assert {"Skill", "Write"} <= executor and "Skill" in scout and "Write" not in scout
