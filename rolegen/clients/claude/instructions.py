"""Choose the guideline file that tells Claude Code which role to call."""

from rolegen.clients.protocol import SHARED_INSTRUCTIONS
from rolegen.core.workspace import Workspace

FILE = "CLAUDE.md"


def delegation_file(workspace: Workspace) -> str:
    """Return `AGENTS.md` if `CLAUDE.md` imports it with `@AGENTS.md`, and otherwise `CLAUDE.md`."""
    claude_md = workspace.try_read(FILE)
    imports_shared = claude_md is not None and f"@{SHARED_INSTRUCTIONS}" in claude_md.text
    return SHARED_INSTRUCTIONS if imports_shared else FILE
