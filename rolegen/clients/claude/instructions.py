"""Which file of instructions reaches Claude Code's model."""

from rolegen.clients.protocol import SHARED_INSTRUCTIONS
from rolegen.core.workspace import Workspace

FILE = "CLAUDE.md"


def delegation_file(workspace: Workspace) -> str:
    own = workspace.try_read(FILE)
    imports_shared = own is not None and f"@{SHARED_INSTRUCTIONS}" in own.text
    return SHARED_INSTRUCTIONS if imports_shared else FILE
