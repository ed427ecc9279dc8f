"""Which file of instructions reaches Claude Code's model."""

from pathlib import Path

from rolegen.clients.protocol import SHARED_INSTRUCTIONS
from rolegen.core.source import try_source

FILE = "CLAUDE.md"


def delegation_file(root: Path) -> str:
    own = try_source(root, FILE)
    imports_shared = own is not None and f"@{SHARED_INSTRUCTIONS}" in own.text
    return SHARED_INSTRUCTIONS if imports_shared else FILE
