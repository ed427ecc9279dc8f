"""A role is told to read a file or a section that does not exist.

The role then works without the instructions that it was meant to follow. It is a warning for an instruction such as
"Read `ops/runbook.md`", an entry in a list of required reading, a link, and a script that the role runs.

It is only a note if the text suggests an example or an option, if one of the roles writes the file, or if it may be in
another repository, which a link or a script cannot be. Any other missing path in backticks is a note if its parent
folder exists.

Files that git ignores, and a plugin's references to the project that installs it, are not reported.

If git shows that the file was deleted, `stale-reference` reports it instead. This rule also reports a guideline file,
such as `AGENTS.md`, that cannot be read, and other references that never reach the role:

- A skill under `skills` in a Claude Code role that has `disable-model-invocation: true`, or whose name is misspelled.
  Any other skill that the project does not have is a note, because it may be built in, personal or from a plugin.
- A call by a name that the client does not know: a role's file name where its `name` differs, a plugin's role without
  `PLUGIN:`, or a typo. Calls are read from `subagent_type` and the like, a skill's `agent`, `handoffs` and `agents`.
- `{file:PATH}` or `{env:NAME}` in the prompt of an OpenCode role, outside code. They work only in `opencode.json`.

### Bad

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read
    ---
    Read `ops/runbook.md` before you start.

### Good

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read
    ---
    Read `ops/runbook.md` before you start.

`ops/runbook.md`

    Restart the worker first.
"""

import posixpath
from bisect import bisect_left
from collections.abc import Iterator

from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Place, Related, Severity, nearest
from rolegen.core.regex import regex
from rolegen.lint.calls import unknown_names
from rolegen.lint.finding import finding, instruction_place
from rolegen.lint.provenance import locate
from rolegen.lint.references import missing_paths
from rolegen.lint.skills import skills_not_loaded
from rolegen.project.model import Project
from rolegen.prose import markdown
from rolegen.prose.analysis import analyse_prompt, is_literal, reference
from rolegen.prose.instructions import Instruction
from rolegen.prose.mention_context import CREATED
from rolegen.spec.references import ReferencedFiles

ID = rule_ids.BROKEN_REFERENCE
SEVERITY: Severity = "warning"

# A similar path is searched for only for this many findings, because the search is slow.
_MAX_SUGGESTIONS = 20
# A line shorter than this may be a section's title, even if it is not marked as a heading.
_MAX_TITLE_LENGTH = 60
# How similar, from 0 to 1, a missing path must be to an existing one to be treated as a typo.
_TYPO_SIMILARITY = 0.85
_MAX_COMPARED_PATHS = 2000
# Matches a quoted section name, as in `under "Release"` and `the "Release" section`.
_SECTION = regex(r"""(?:under|section|heading|раздел\w*) ["“«]#* ?([^"”»]+)["”»]|["“]#* ?([^"”]+)["”] section""")
# Matches a link to a line, such as the `L12` in `notes.md#L12`.
_LINE_ANCHOR = regex(r"L\d+.*")


def _missing_heading(project: Project, order: Instruction, file: str) -> str | None:
    """Return the section that an instruction names, if the Markdown file has no such section."""
    heading = reference(order.subject).anchor
    if not heading and len(order.sentence.paths) == 1 and (quoted := _SECTION.search(order.sentence.text)):
        heading = quoted[1] or quoted[2]
    if not heading or _LINE_ANCHOR.fullmatch(heading) or not file.endswith((".md", ".mdc")):
        return None
    source = project.workspace.try_read(file)
    if source is None:
        return None
    titles = (line for line in source.lines if line.startswith(("#", "**", "<a")) or len(line) < _MAX_TITLE_LENGTH)
    slug = markdown.slug(heading)
    return None if any(slug in markdown.slug(title) for title in titles) else heading


def _missing_sections(project: Project, role: RoleFile) -> Iterator[Finding]:
    for order in {order.subject: order for order in analyse_prompt(role.prompt.text).reads}.values():
        path = reference(order.subject).path
        file = locate(project, role, path) if is_literal(path) else None
        if file and (heading := _missing_heading(project, order, file)):
            message = f"`{role.name}` is told to read the section `{heading}`, which {path} does not have"
            found = finding(role, instruction_place(role.prompt, order), message, "name a heading that the file has")
            yield found._replace(related=(Related(Place(path), "the file"),))


def _suggested_path(project: Project, path: str) -> str | None:
    """Return a file with the same name in another folder, or with nearly the same name in the same folder."""
    folder, name = posixpath.split(path)
    if same_name := project.paths.named(name):
        return same_name[0]
    start = bisect_left(project.listing, folder)
    nearby = project.listing[start : start + _MAX_COMPARED_PATHS]
    siblings = [other for other in nearby if other.startswith(folder) and "/" not in other[len(folder) + 1 :]]
    return nearest(path, siblings, _TYPO_SIMILARITY)


def _missing_files(project: Project) -> Iterator[Finding]:
    """Yield a finding for each file that never existed, and for each required file, whether or not it once did."""
    paths = [each for each in missing_paths(project) if each.is_required or not each.removal]
    outputs = _output_names(project) if paths else set()
    subjects = list(dict.fromkeys(missing.subject for missing in paths))[:_MAX_SUGGESTIONS]
    suggestions = {subject: _suggested_path(project, subject) for subject in subjects}
    for missing in paths:
        doubt = missing.doubt or (CREATED if posixpath.basename(missing.subject) in outputs else None)
        found = missing._replace(explanation="does not exist", doubt=doubt, new_text=None).as_finding()
        suggestion = suggestions.get(missing.subject)
        yield found._replace(help=f"did you mean `{suggestion}`?") if suggestion else found


def _output_names(project: Project) -> set[str]:
    """Return the last part of each path that a prompt tells its role to write, and of each glob in a zone."""
    paths = [order.subject for role in project.roles for order in analyse_prompt(role.prompt.text).writes]
    paths += [glob for spec in project.specs for role in spec.roles for glob in role.zone]
    return {path.rpartition("/")[2] for path in paths}


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    for problem in project.guidelines.unreadable:
        yield problem._replace(message=f"this guideline file could not be checked: {problem.message}")
    referenced = ReferencedFiles(project.workspace)
    for role in project.roles:
        yield from (problem._replace(role=role.name) for problem in referenced.faults(role.rules))
        if not project.is_loose(role):
            yield from _missing_sections(project, role)
    yield from _missing_files(project)
    yield from skills_not_loaded(project)
    yield from unknown_names(project)
