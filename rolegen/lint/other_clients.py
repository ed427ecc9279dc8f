"""Find the role files that a second client also loads. For example, Cursor loads Claude Code's."""

from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile
from rolegen.project.model import Project


def read_by_other_clients(project: Project) -> Iterator[tuple[RoleFile, RoleFile]]:
    """Yield a pair for each such hand-written file: as its own client parses it, and as the other client does.

    The other client counts only if the project has its agents folder, and it has no role of its own with that name.
    """
    for client in CLIENTS.values():
        if not client.format.also_reads or not project.workspace.is_folder(client.layout.agents_dir):
            continue
        own_names = {file.name for file in project.files if file.client == client.name and file.loads}
        for file in project.handwritten_files:
            is_loaded = file.client in client.format.also_reads and file.loads and not project.is_loose(file)
            if is_loaded and file.name not in own_names:
                yield file, client.format.parse(file.source, Context())
