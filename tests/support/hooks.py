"""Start the guard as the clients do: through the rendered shell command, with a payload on standard input."""

import json
import os
import subprocess
import sys

FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "cursor": ".cursor/hooks.json"}
PATH = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])


def fire(project, event, role=None, client="claude", index=0, cwd=".", path=PATH, **payload):
    entry = json.loads(project.read(FILES[client]))["hooks"][event][index]
    agent = {"agent_type": role, "agent_id": f"{role}-1"} if role else {}
    payload = {"hook_event_name": event, "cwd": str(project.root / cwd), **agent, **payload}
    env = {"PATH": path} | ({"CLAUDE_PROJECT_DIR": str(project.root)} if client == "claude" else {})
    command = ["/bin/sh", "-c", entry.get("hooks", [entry])[0]["command"]]
    return subprocess.run(
        command, input=json.dumps(payload), text=True, capture_output=True, cwd=project.root / cwd, env=env
    )


def reason(done):
    assert done.returncode == 0 and not done.stderr, done.stderr
    reply = json.loads(done.stdout)
    said = reply.get("hookSpecificOutput", {}).get("permissionDecisionReason")
    return said or reply.get("reason") or reply.get("followup_message") or reply.get("user_message")


def edit(project, role, file, **more):
    return fire(
        project, "PreToolUse", role, tool_name="Write", tool_input={"file_path": str(project.root / file)}, **more
    )


def shell(project, role, command="true", **more):
    return fire(project, "PreToolUse", role, index=1, tool_name="Bash", tool_input={"command": command}, **more)
