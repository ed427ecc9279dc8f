"""The client does not load a role file, or cannot start the role.

Claude Code and Cursor skip such a file without any warning. The causes include:

- a header that is missing, or is not at the start of the file;
- a required key that is missing;
- a key or a value that Codex does not support;
- a model's display name in place of its id;
- `${NAME}` anywhere in a Gemini CLI prompt, unless the name is `query`, `today`, `activeModel` or `cliVersion`;
- the name of one of Gemini CLI's built-in agents: `cli_help`, `codebase_investigator` or `generalist`;
- a plugin manifest that lists its roles incorrectly;
- a Codex role file that is a symbolic link.

The rule also reports a role file that rolegen cannot read, or that exceeds its limits on size.

It is only a note for an empty file, for one that seems to be a document among working roles, and for a link into a
submodule or out of the repository.

### Bad

`.codex/agents/triage.toml`

    name = "triage"
    description = "Use when a nightly job has failed."
    color = "red"
    developer_instructions = "Find the first error in the log."

### Good

`.codex/agents/triage.toml`

    name = "triage"
    description = "Use when a nightly job has failed."
    developer_instructions = "Find the first error in the log."
"""

from collections.abc import Iterator

from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.files import relative
from rolegen.core.findings import Finding, Severity
from rolegen.project.callers import callers_in
from rolegen.project.model import Project

ID = rule_ids.UNLOADABLE_ROLE
SEVERITY: Severity = "error"


def check(project: Project) -> Iterator[Finding]:
    doubtful = {file.source.path for file in project.handwritten_files if _may_be_no_fault(project, file)}
    for found in project.defects.get(ID, ()):
        yield found._replace(severity="note") if found.place.path in doubtful else found


def _may_be_no_fault(project: Project, file: RoleFile) -> bool:
    """Return whether nothing calls a doubtful file, the settings define it, or it links out of the checkout."""
    path, workspace = file.source.path, project.workspace
    if not file.has_header and file.name in project.settings[file.client].defined_roles:
        return True
    if workspace.is_link(path) and not workspace.exists(path):
        target = workspace.resolve(path)
        # Git lists a submodule as one file.
        is_in_submodule = any(relative(folder, workspace.root) in project.all_files for folder in target.parents)
        return is_in_submodule or not target.is_relative_to(workspace.repository_root or workspace.root)
    return project.kind_of(file) == "role if called" and not callers_in(project).of(file)
