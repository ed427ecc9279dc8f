"""A role is told to read a file or a section that does not exist.

The role then works without the instructions that it was meant to follow. Only unconditional instructions such as
"Read `ops/runbook.md`" are checked. These are not reported:

- examples, paths with a placeholder, and instructions with a condition such as "if it exists";
- files that one of the roles writes, and files that git ignores;
- a plugin's references to files in the project that installs it.

The finding is only a note if git history suggests that the role was written for another repository. If git shows that
the file was deleted, `stale-reference` reports it instead. This rule also reports a guideline file, such as
`AGENTS.md`, that cannot be read.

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
import re
from collections.abc import Iterator

from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Place, Related, Severity, nearest
from rolegen.lint.finding import finding
from rolegen.lint.highlight import instruction_place
from rolegen.lint.provenance import Provenance, locate
from rolegen.project.model import Project
from rolegen.prose import markdown
from rolegen.prose.analysis import analyse_prompt
from rolegen.prose.instructions import Instruction
from rolegen.prose.references import reference
from rolegen.spec.references import ReferencedFiles

ID = rule_ids.BROKEN_REFERENCE
SEVERITY: Severity = "warning"

_MAX_FINDINGS_PER_ROLE = 50
# A sentence up to this length, such as "Read `notes.md` first.", clearly refers to one particular file.
_SHORT_SENTENCE_LENGTH = 30
# A line shorter than this may be a section's title, even if it is not marked as a heading.
_MAX_TITLE_LENGTH = 60
# How similar, from 0 to 1, a missing path must be to an existing one to be treated as a typo.
_TYPO_SIMILARITY = 0.85
_MAX_COMPARED_PATHS = 2000
# Matches a quoted section name, as in `under "Release"` and `the "Release" section`.
_SECTION = re.compile(r"""(?:under|section|heading|раздел\w*) ["“«]#* ?([^"”»]+)["”»]|["“]#* ?([^"”]+)["”] section""")
# Matches a link to a line, such as the `L12` in `notes.md#L12`.
_LINE_ANCHOR = re.compile(r"L\d+.*")

# For each role, the paths that do not exist, each with the instruction that names it.
_MissingFiles = dict[RoleFile, dict[str, Instruction]]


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


def _may_be_task_input(path: str, order: Instruction) -> bool:
    """Return whether a name may mean a file that comes with the task, such as `results.json`.

    A path with a folder, an upper-case name, and a Markdown file in a short sentence are treated as project files.
    """
    if "/" in path or path.partition(".")[0].isupper():
        return False
    return len(order.sentence.shape) > _SHORT_SENTENCE_LENGTH or not path.endswith((".md", ".mdc"))


def _may_be_from_another_repo(project: Project, role: RoleFile, path: str) -> bool:
    """Return whether the path was probably meant for another repository.

    That is so if the full history never had the file, its folder does not exist, and the role names few files here.
    """
    history = project.history
    if (
        not history.revisions
        or history.incomplete_reason
        or path in history.revisions
        or Provenance(project).is_repo_specific(role)
    ):
        return False
    folder = posixpath.dirname(path)
    return not folder or not project.workspace.is_folder(folder)


def _check_prompt(project: Project, role: RoleFile, outputs: set[str], missing: _MissingFiles) -> Iterator[Finding]:
    """Yield a finding for each missing section, and add the missing files to `missing`.

    `outputs` are the names of the files that roles write, which need not exist yet.
    """
    orders_by_subject = {order.subject: order for order in analyse_prompt(role.prompt.text).reads}
    for order in orders_by_subject.values():
        named = reference(order.subject)
        path, name = named.path, named.name
        if not named.is_literal or "." not in name or name in outputs or " or " in order.sentence.shape:
            continue
        if file := locate(project, role, path):
            if heading := _missing_heading(project, order, file):
                message = f"`{role.name}` is told to read the section `{heading}`, which {path} does not have"
                found = finding(
                    role, instruction_place(role.prompt, order), message, "name a heading that the file has"
                )
                yield found._replace(related=(Related(Place(path), "the file"),))
        elif not _may_be_task_input(path, order) and not project.paths.ending_in(path):
            missing.setdefault(role, {})[path] = order


def _suggested_path(project: Project, path: str) -> str | None:
    """Return a file with the same name in another folder, or with nearly the same name in the same folder."""
    folder, name = posixpath.split(path)
    if same_name := project.paths.named(name):
        return same_name[0]
    siblings = [other for other in project.listing if other.startswith(folder) and "/" not in other[len(folder) + 1 :]]
    return nearest(path, siblings[:_MAX_COMPARED_PATHS], _TYPO_SIMILARITY)


def _missing_file_findings(project: Project, missing: _MissingFiles) -> Iterator[Finding]:
    """Yield a finding for each missing file that git does not ignore. Git is asked once for all roles."""
    ignored = project.workspace.ignored({path for orders in missing.values() for path in orders})
    for role, orders in missing.items():
        paths = [path for path in orders if path not in ignored]
        for path in paths[:_MAX_FINDINGS_PER_ROLE]:
            suggestion = _suggested_path(project, path)
            hint = f"did you mean `{suggestion}`?" if suggestion else "restore the file, or remove it from the prompt"
            message = f"`{role.name}` is told to read `{path}`, which does not exist"
            found = finding(role, instruction_place(role.prompt, orders[path]), message, hint)
            is_doubtful = _may_be_from_another_repo(project, role, path)
            yield found._replace(subject=path, severity="note" if is_doubtful else None)


def _output_names(project: Project) -> set[str]:
    """Return the last part of each path that a prompt tells its role to write, and of each glob in a zone."""
    paths = [order.subject for role in project.roles for order in analyse_prompt(role.prompt.text).writes]
    paths += [glob for spec in project.specs for role in spec.roles for glob in role.zone]
    return {path.rpartition("/")[2] for path in paths}


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    for problem in project.guidelines.unreadable:
        yield problem._replace(message=f"this guideline file could not be checked: {problem.message}")
    outputs = _output_names(project)
    referenced = ReferencedFiles(project.workspace)
    missing: _MissingFiles = {}
    for role in project.roles:
        if role.declared:
            yield from (problem._replace(role=role.name) for problem in referenced.faults(role.declared.rules))
        if analyse_prompt(role.prompt.text).reads and not project.is_loose(role):
            yield from _check_prompt(project, role, outputs, missing)
    yield from _missing_file_findings(project, missing)
