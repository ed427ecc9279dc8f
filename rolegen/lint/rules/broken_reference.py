"""A file or a heading that a role must read is not there.

Only firm orders count. Examples, paths with a placeholder, "if it exists", files that some role writes,
files that git ignores, and a plugin's references to its user's project are left alone. It is only a note
where history suggests that the role was written for another repository. A file that git shows was deleted is left to
`stale-reference`. A rules file that cannot be read is reported here too.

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
from rolegen.lint.highlight import order_place
from rolegen.lint.provenance import Provenance, locate
from rolegen.project.model import Project
from rolegen.prose import markdown
from rolegen.prose.orders import Order
from rolegen.prose.reading import reading
from rolegen.prose.references import reference
from rolegen.spec.references import Referenced

ID = rule_ids.BROKEN_REFERENCE
SEVERITY: Severity = "warning"

_MAX_PER_ROLE = 50
_SHORT_SENTENCE = 30
_MAX_LABEL = 60
_SLIP_LIKENESS = 0.85
_MAX_COMPARED = 2000
_SECTION = re.compile(r"""(?:under|section|heading|раздел\w*) ["“«]#* ?([^"”»]+)["”»]|["“]#* ?([^"”]+)["”] section""")

Absent = dict[RoleFile, dict[str, Order]]


def _missing_heading(project: Project, order: Order, file: str) -> str | None:
    named = _SECTION.search(order.sentence.text) if len(order.sentence.paths) == 1 else None
    heading = reference(order.subject).anchor or (named and (named[1] or named[2]))
    source = project.workspace.try_read(file) if heading and file.endswith((".md", ".mdc")) else None
    if source and heading and not re.fullmatch(r"L\d+.*", heading):
        labels = (
            markdown.slug(line) for line in source.lines if line.startswith(("#", "**", "<a")) or len(line) < _MAX_LABEL
        )
        return None if any(markdown.slug(heading) in label for label in labels) else heading
    return None


def _is_vague(path: str, order: Order) -> bool:
    """A bare lower-case name is as likely to be a file of the task at hand, above all one of data."""
    if "/" in path or path.partition(".")[0].isupper():
        return False
    return len(order.sentence.shape) > _SHORT_SENTENCE or not path.endswith((".md", ".mdc"))


def _may_be_foreign(project: Project, role: RoleFile, path: str) -> bool:
    """Whether history shows that neither the file nor its folder was ever here, in a role that names little of ours."""
    history = project.history
    if not history.revisions or history.gap or path in history.revisions or Provenance(project).is_repo_specific(role):
        return False
    folder = posixpath.dirname(path)
    return not folder or not project.workspace.is_folder(folder)


def _in_prose(project: Project, role: RoleFile, outputs: set[str], absent: Absent) -> Iterator[Finding]:
    """Yields the missing sections, and adds the missing files to `absent`."""
    for order in {order.subject: order for order in reading(role.prompt.text).reads}.values():
        named = reference(order.subject)
        path, name = named.path, named.name
        if not named.is_literal or "." not in name or name in outputs or " or " in order.sentence.shape:
            continue
        if file := locate(project, role, path):
            if heading := _missing_heading(project, order, file):
                message = f"`{role.name}` must read a section `{heading}` that {path} does not have"
                found = finding(role, order_place(role.prompt, order), message, "name a heading that is there")
                yield found._replace(related=(Related(Place(path), "the file"),))
            continue
        if not _is_vague(path, order) and not project.paths.ending_in(path):
            absent.setdefault(role, {})[path] = order


def _likely_meant(project: Project, path: str) -> str | None:
    """The same name in another folder, or nearly the same name in this one."""
    folder, name = posixpath.split(path)
    if namesakes := project.paths.named(name):
        return namesakes[0]
    beside = [other for other in project.listing if other.startswith(folder) and "/" not in other[len(folder) + 1 :]]
    return nearest(path, beside[:_MAX_COMPARED], _SLIP_LIKENESS)


def _missing_files(project: Project, absent: Absent) -> Iterator[Finding]:
    hidden = project.workspace.ignored({path for orders in absent.values() for path in orders})
    for role, orders in absent.items():
        for path in [path for path in orders if path not in hidden][:_MAX_PER_ROLE]:
            close = _likely_meant(project, path)
            hint = f"did you mean `{close}`?" if close else "restore the file, or take it out of the prompt"
            message = f"`{role.name}` must read `{path}`, which is not there"
            found = finding(role, order_place(role.prompt, orders[path]), message, hint)
            yield found._replace(subject=path, severity="note" if _may_be_foreign(project, role, path) else None)


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    for damage in project.guidelines.unreadable:
        yield damage._replace(message=f"these rules could not be checked: {damage.message}")
    outputs = {o.subject.rpartition("/")[2] for role in project.roles for o in reading(role.prompt.text).writes}
    outputs |= {glob.rpartition("/")[2] for spec in project.specs for role in spec.roles for glob in role.zone}
    files = Referenced(project.workspace)
    absent: Absent = {}
    for role in project.roles:
        if role.declared:
            yield from (fault._replace(role=role.name) for fault in files.faults(role.declared.rules))
        if reading(role.prompt.text).reads and not project.is_loose(role):
            yield from _in_prose(project, role, outputs, absent)
    yield from _missing_files(project, absent)
