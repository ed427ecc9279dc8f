"""A file or a heading that a role must read is not there.

Only firm orders count. Examples, paths with a placeholder, "if it exists", files that some role writes,
files that git ignores, and a plugin's references to its user's project are left alone. A rules file that cannot
be read is reported here too.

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

import os
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from rolegen.clients.base import RoleFile
from rolegen.core import tree
from rolegen.core.findings import Finding, Place, Related, Severity, nearest
from rolegen.core.source import try_source
from rolegen.lint.highlight import order_place
from rolegen.project.model import Project, finding
from rolegen.prose import markdown
from rolegen.prose.orders import Order
from rolegen.prose.reading import reading
from rolegen.runtime.kernel.git import git
from rolegen.spec.references import Referenced

ID = "broken-reference"
SEVERITY: Severity = "warning"

_MAX_PER_ROLE = 50
_NOT_LITERAL = re.compile(r"[*<>{}\[\]$|…]|^[~/]|\.\.\.|[a-z]N\b|NNN|XX|YYYY|path/to|^[A-Z_]{3,}/")
_SECTION = re.compile(r"""(?:under|section|heading|раздел\w*) ["“«]#* ?([^"”»]+)["”»]|["“]#* ?([^"”]+)["”] section""")


def _found(project: Project, role: RoleFile, path: str) -> str | None:
    """Where the file is: from the root, from the role's folder, or from a project above."""
    bases = [project.root, project.root / posixpath.dirname(role.prompt.source.path)]
    bases += [project.root / role.declared.links_from] if role.declared and role.declared.links_from else []
    bases += tree.ancestors(project.root) if tree.repository_root(project.root) else []
    return next((str(base / path) for base in bases if os.path.exists(base / path)), None)


def _missing_heading(project: Project, order: Order, file: str) -> str | None:
    named = _SECTION.search(order.sentence.text) if len(order.sentence.paths) == 1 else None
    heading = unquote(order.subject.partition("#")[2]) or (named and (named[1] or named[2]))
    source = try_source(project.root, file) if heading and file.endswith((".md", ".mdc")) else None
    if source and heading and not re.fullmatch(r"L\d+.*", heading):
        labels = (markdown.slug(line) for line in source.lines if line.startswith(("#", "**", "<a")) or len(line) < 60)
        return None if any(markdown.slug(heading) in label for label in labels) else heading
    return None


def _in_prose(project: Project, role: RoleFile, outputs: set[str], names: dict[str, list[str]]) -> Iterator[Finding]:
    absent: dict[str, Order] = {}
    for order in {order.subject: order for order in reading(role.prompt.text).reads}.values():
        path = re.sub(r"(?::[\d-]+)?(?:#.*)?$", "", order.subject).removeprefix("./")
        name = path.rpartition("/")[2]
        if _NOT_LITERAL.search(path) or "." not in name or name in outputs or " or " in order.sentence.shape:
            continue
        if file := _found(project, role, path):
            if heading := _missing_heading(project, order, file):
                message = f"`{role.name}` must read a section `{heading}` that {path} does not have"
                found = finding(role, order_place(role.prompt, order), message, "name a heading that is there")
                yield found._replace(related=(Related(Place(path), "the file"),))
            continue
        # A bare lower-case name is as likely to be a file of the task at hand.
        is_vague = "/" not in path and not name.partition(".")[0].isupper() and len(order.sentence.shape) > 30
        is_elsewhere = any(f"/{other}".endswith(f"/{path}") for other in names.get(name, ()))
        if not is_vague and not is_elsewhere:
            absent[path] = order
    asked = "".join(f"{path}\0" for path in absent if not path.startswith("..")).encode("utf-8", "replace")
    answer = git(project.root, "check-ignore", "-z", "--stdin", stdin=asked) if asked else None
    ignored = set(os.fsdecode(answer or b"").split("\0"))
    for path in [path for path in absent if path not in ignored][:_MAX_PER_ROLE]:
        close = next(iter(names.get(path.rpartition("/")[2], ())), None) or nearest(path, project.listing[:2000], 0.85)
        hint = f"did you mean `{close}`?" if close else "restore the file, or take it out of the prompt"
        message = f"`{role.name}` must read `{path}`, which is not there"
        yield finding(role, order_place(role.prompt, absent[path]), message, hint)


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    for damage in project.guidelines.unreadable:
        yield damage._replace(message=f"these rules could not be checked: {damage.message}")
    outputs = {o.subject.rpartition("/")[2] for role in project.roles for o in reading(role.prompt.text).writes}
    outputs |= {glob.rpartition("/")[2] for spec in project.specs for role in spec.roles for glob in role.zone}
    names: dict[str, list[str]] = {}
    for path in project.listing:
        names.setdefault(path.rpartition("/")[2], []).append(path)
    files = Referenced(project.root)
    for role in project.roles:
        if role.declared:
            yield from (fault._replace(role=role.name) for fault in files.faults(role.declared.rules))
        if reading(role.prompt.text).reads and not project.is_loose(role):
            yield from _in_prose(project, role, outputs, names)
