"""Tell whether a hook that the user wrote checks a role's edits."""

import re

from rolegen.clients.base import RoleFile
from rolegen.project.model import Project

# Matches a file name with an extension in a hook's command, such as `.claude/hooks/zone.sh`.
_SCRIPT = re.compile(r"(?<![\w$])\.?[\w-]+(?:/[\w.-]+)*\.\w+")
_MAX_SEARCHED_LENGTH = 20_000


class UserHooks:
    """The commands that each client runs before an edit, with the text of the scripts that they name."""

    def __init__(self, project: Project) -> None:
        self._texts = {}
        for client, settings in project.settings.items():
            commands = " ".join(command for command in settings.edit_hooks if ".rolegen/" not in command)
            scripts = map(project.workspace.try_read, _SCRIPT.findall(commands[:_MAX_SEARCHED_LENGTH]))
            self._texts[client] = commands + "".join(script.text for script in scripts if script)

    def check_edits_of(self, role: RoleFile) -> bool:
        """Return whether the role has a hook of its own, or a hook of the project names it."""
        text = self._texts[role.client]
        return role.has_edit_check or bool(text and re.search(rf"(?<![\w-]){re.escape(role.name)}(?![\w-])", text))
