"""The client does not load a role file, or cannot start the role.

Claude Code and Cursor skip such a file without any warning. The causes include:

- a header that is missing, or is not at the start of the file;
- a required key that is missing;
- a key or a value that Codex does not support;
- a model's display name in place of its id, or another client's alias, such as `sonnet` in a Codex role;
- a file name with the wrong ending, such as `.md` for Codex, or a folder such as `.claude/agent`;
- `${NAME}` anywhere in a Gemini CLI prompt, unless the name is `query`, `today`, `activeModel` or `cliVersion`;
- the name of one of Gemini CLI's built-in agents: `cli_help`, `codebase_investigator` or `generalist`;
- a plugin manifest that lists its roles incorrectly;
- a Codex role file that is a symbolic link.

The rule also reports a file that loads by surprise: a role in a subfolder such as `archive/`, or a document among a
plugin's roles, which Claude Code offers with every tool. And it reports a role file that rolegen cannot read, or that
exceeds its limits on size.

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

import posixpath
from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile, file_stem
from rolegen.clients.protocol import Client
from rolegen.core import rule_ids
from rolegen.core.files import relative
from rolegen.core.findings import Finding, Severity
from rolegen.core.regex import regex
from rolegen.lint.finding import finding
from rolegen.project.callers import callers_in
from rolegen.project.layout import is_archived
from rolegen.project.model import Project

ID = rule_ids.UNLOADABLE_ROLE
SEVERITY: Severity = "error"

# Matches the endings that a role may be given by mistake. One such as `.md.disabled` is deliberate.
_ROLE_FILE_NAME = regex(r"(?i)/[\w -]+(?:\.agent)?(?:\.(?:md|mdc|toml|ya?ml|json|txt))?$")
_ROLE_KEY = regex(r'(?m)^(?: {0,4}")?(name|description)"? *[:=]')


def check(project: Project) -> Iterator[Finding]:
    doubtful = {file.source.path for file in project.handwritten_files if _may_be_no_fault(project, file)}
    for found in project.defects.get(ID, ()):
        yield found._replace(severity="note") if found.place.path in doubtful else found
    for client in CLIENTS.values():
        yield from _never_read(project, client)
    yield from _retired_but_loaded(project)
    # A generated file is not parsed, and some clients cannot use one that has become a link.
    for file in project.files:
        if file.source.path in project.generated and project.workspace.is_link(file.source.path):
            linked = CLIENTS[file.client].format.parse(file.source, Context(linked=True))
            faults = (defect for defect in linked.defects if defect.rule == ID and not linked.loads)
            yield from (fault._replace(role=linked.name) for fault in faults)


def _never_read(project: Project, client: Client) -> Iterator[Finding]:
    """Yield a finding for each file that is written like a role, and has the wrong ending or a misspelled folder."""
    layout, settings = client.layout, project.settings[client.name]
    own = tuple(f"{folder}/" for folder in layout.agents_dirs)
    near = (*own, f"{layout.agents_dir.removesuffix('s')}/", layout.agents_dir.replace("/agents", "/subagents/"))
    paths = [path for path in project.listing if path.startswith(near)]
    stems = {file_stem(path) for path in paths if path.startswith(own) and path.endswith(layout.suffixes)}
    for path in paths:
        is_in_use = file_stem(path) in stems or path in settings.declared or path in settings.plugin_files
        source = None if is_in_use or not _ROLE_FILE_NAME.search(path) else project.workspace.try_read(path)
        if source and {"name", "description"} <= set(_ROLE_KEY.findall(source.text[:4000])) and not is_archived(path):
            users = (*project.guidelines.sources.values(), *(each for role in project.roles for each in role.sources))
            is_named = any(other.path != path and posixpath.basename(path) in other.text for other in users)
            message = f"{client.title} does not load this file: its roles are {layout.agents_dir}/*{layout.suffixes[0]}"
            hint = "give it such a name, and that client's format"
            yield Finding(source.place(), message, hint, severity="note" if is_named else "warning")


def _retired_but_loaded(project: Project) -> Iterator[Finding]:
    names = {(file.client, file.name) for file in project.files if file.source.path not in project.archived}
    for file in project.files:
        is_offered = file.loads and not file.is_manual and not project.is_loose(file)
        # `duplicate-name` reports a copy that kept its name.
        if file.source.path in project.archived and is_offered and (file.client, file.name) not in names:
            message = f"{CLIENTS[file.client].title} still offers `{file.name}`, although its file looks retired"
            found = finding(file, file.place("name"), message, "move it out of the folder of roles")
            yield found._replace(severity="warning", mistake="retired")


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
