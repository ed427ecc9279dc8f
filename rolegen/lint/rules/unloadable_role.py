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
from rolegen.prose.markdown import slug
from rolegen.prose.patterns import LazyPattern

ID = rule_ids.UNLOADABLE_ROLE
SEVERITY: Severity = "error"

# Matches what a prompt has and a document seldom does: "You are", a header's key, or a title such as "# Test Agent".
# Text in other scripts always matches, because it cannot be judged.
_SPEAKS_TO_AGENT = LazyPattern(
    r"(?im)\byou(?:~are|r~(?:role|task|job)) | ^\W*(?:name|description|role)\b | ^\#~.*agent$ | [а-я\u3040-\u9fff]"
)


def check(project: Project) -> Iterator[Finding]:
    doubtful = {file.source.path for file in project.handwritten_files if _may_be_no_fault(project, file)}
    for found in project.defects.get(ID, ()):
        yield found._replace(severity="note") if found.place.path in doubtful else found


def _may_be_no_fault(project: Project, file: RoleFile) -> bool:
    """Return whether the file seems to be a document, is defined in the settings, or links outside the checkout."""
    path, workspace = file.source.path, project.workspace
    if not file.has_header and file.name in project.settings[file.client].defined_roles:
        return True
    if workspace.is_link(path) and not workspace.exists(path):
        target = workspace.resolve(path)
        # Git lists a submodule as one file.
        is_in_submodule = any(relative(folder, workspace.root) in project.all_files for folder in target.parents)
        return is_in_submodule or not target.is_relative_to(workspace.repository_root or workspace.root)
    if file.has_header or path.endswith(".toml"):
        return False
    text = file.source.text.strip()
    if not text:
        return True
    if slug(text.partition("\n")[0].lstrip("# ")) == slug(file.file_stem):
        return False
    # An author who gave other files a header knows that a role needs one.
    has_working_neighbours = any(other.loads and other.client == file.client for other in project.files)
    return has_working_neighbours and not _SPEAKS_TO_AGENT.search(text) and not callers_in(project).of(file)
