"""Stand in for a client, so that tests get real receipts and journal entries from the guard."""

import subprocess

from rolegen.guard import hook
from rolegen.guard.kernel.zones import Zones


class Agent:
    """A role, or with no name the main agent. Each step returns what the guard said, if anything."""

    def __init__(self, project, role=None, name=None, session="one", sends_start=True):
        self.project = project
        self.payload = {"session_id": session} | ({"agent_type": role, "agent_id": name or role} if role else {})
        if role and sends_start:
            self.fire("SubagentStart")

    def fire(self, event, **payload):
        payload |= {"hook_event_name": event, **self.payload}
        reply = hook.answer(Zones.load(self.project.root), "claude", payload)
        return reply.get("reason") or reply.get("hookSpecificOutput", {}).get("permissionDecisionReason")

    def call(self, tool, **arguments):
        return self.fire("PreToolUse", tool_name=tool, tool_input=arguments)

    def write(self, path, text):
        denial = self.call("Write", file_path=str(path))
        if not denial:
            self.project.write(path, text)
        return denial

    def shell(self, command):
        self.call("Bash", command=command)
        identity = 'git() { command git -c user.name=test -c user.email=test@example.invalid "$@"; }; '
        subprocess.run(["sh", "-c", identity + command], cwd=self.project.root, check=True, capture_output=True)

    def stop(self, reply="", again=False, **more):
        event = "SubagentStop" if "agent_type" in self.payload else "Stop"
        return self.fire(event, stop_hook_active=again, last_assistant_message=reply, **more)


def act(project, role, files=(), reply=""):
    agent = Agent(project, role)
    for path, text in dict(files).items():
        agent.write(path, text)
    agent.stop(reply, again=True)


def verify(project, checked, value="PASS", file="docs/review-task-a.md"):
    act(project, "verifier", {file: f"verdict: {value}\nchecked: {checked}\n"})
