"""Stand in for a client, so that tests get real receipts and journal entries from the guard."""

from rolegen.runtime import hook
from rolegen.runtime.kernel.zones import Zones


def act(project, role, files=(), reply=""):
    def fire(event, **payload):
        payload |= {"hook_event_name": event, "agent_type": role, "agent_id": role}
        return hook.answer(Zones.load(project.root), "claude", payload)

    fire("SubagentStart")
    for path, text in dict(files).items():
        if not fire("PreToolUse", tool_name="Write", tool_input={"file_path": path}):
            project.write(path, text)
    fire("SubagentStop", stop_hook_active=True, last_assistant_message=reply)
