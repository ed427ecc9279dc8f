"""Find what was edited by hand in a role's generated files."""

import difflib
from collections.abc import Iterator
from typing import Any, NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Refusal, clip, refusal
from rolegen.core.releases import is_newer, newer_release
from rolegen.core.source import Source
from rolegen.project import conflicts, marker
from rolegen.project.history import History
from rolegen.project.layout import role_folder
from rolegen.prose import links, markdown
from rolegen.render import hooks
from rolegen.render.prompt import full_prompt
from rolegen.render.roles import rendered
from rolegen.render.templates import EARLIER_WORDING
from rolegen.spec.model import Role, Spec
from rolegen.spec.values import one_line

# These are the role's on every client. Any other key is one client's own.
COMMON = ("description", "prompt")


class Edited(NamedTuple):
    """`changes` holds each key's new value, None where it was removed. `prompt` is the user's part of the prompt."""

    role: Role
    file: RoleFile
    changes: dict[str, Any]
    diff: str


def edited_files(spec: Spec, role: Role, adopted: dict[str, str]) -> Iterator[Edited]:
    for name in role.targets:
        ((path, wanted),) = rendered(spec, role, [CLIENTS[name]], spec.verdict_files)
        source = spec.workspace.try_read(path)
        if source is None or adopted.get(path) == marker.digest(source.text):
            continue
        if conflicts.sides(source.text):
            raise refusal("this file holds a merge conflict", "mend the spec, and run `rolegen render`", source.place())
        stamp = marker.read_stamp(source.text)
        if stamp is None or not stamp.intact:
            yield _compare(spec, role, name, source, wanted)


def same(one: Any, other: Any) -> bool:
    """A formatter may have been over the text."""
    if isinstance(one, str) and isinstance(other, str):
        return one.split() == other.split() or marker.words_digest(one) == marker.words_digest(other)
    return bool(one == other)


def _as_rendered(spec: Spec, role: Role, client: str, source: Source, wanted: str) -> str:
    """The file before the edit. If the spec has moved on since, only git still has it."""
    stamp = marker.read_stamp(source.text)
    if stamp is None or stamp.rendered_digest == marker.digest(wanted):
        return wanted
    if is_newer(stamp.release):
        raise newer_release(source.place(), stamp.release)
    ((_, in_earlier_wording),) = rendered(spec, role, [CLIENTS[client]], spec.verdict_files, EARLIER_WORDING)
    if stamp.rendered_digest == marker.digest(in_earlier_wording):
        return in_earlier_wording
    earlier = marker.read_stamp(marker.text_of(History(spec.workspace).file_at("HEAD", source.path) or b""))
    if earlier and earlier.intact and earlier.rendered_digest == stamp.rendered_digest:
        return earlier.text
    hint = "make the edit in the spec yourself (`rolegen render --diff` shows both), then render with --force"
    raise refusal("both this file and the spec have changed since the last render", hint, source.place())


def _compare(spec: Spec, role: Role, client: str, source: Source, wanted: str) -> Edited:
    base = _as_rendered(spec, role, client, source, wanted)
    file, before, now = (
        read(spec, role, client, each) for each in (source, Source(source.path, base), Source(source.path, wanted))
    )
    if not file.loads:
        raise Refusal([defect for defect in file.defects if defect.rule == rule_ids.UNLOADABLE_ROLE])
    if file.name != before.name:
        raise refusal("a role cannot be renamed here", "rename it in the spec", file.place("name"))
    edited, old, current = (
        values(spec, role, file, before),
        values(spec, role, before, before),
        values(spec, role, now, now),
    )
    changes = {key: edited.get(key) for key in old | edited if not same(old.get(key), edited.get(key))}
    for key, value in changes.items():
        if not same(old.get(key), current.get(key)) and not same(value, current.get(key)):
            hint = "keep the one that you want in the spec, then render with --force"
            raise refusal(f"`{key}` was changed both here and in the spec", hint, file.place(key))
    stamp = marker.read_stamp(source.text)
    lines = difflib.unified_diff(base.split("\n"), (stamp.text if stamp else source.text).split("\n"), lineterm="", n=1)
    return Edited(role, file, changes, "\n".join([f"--- {source.path}", *list(lines)[2:]]))


def read(spec: Spec, role: Role, client: str, source: Source) -> RoleFile:
    """A skill has the same header on every client."""
    reader = next(iter(CLIENTS.values())) if role.main else CLIENTS[client]
    file = reader.format.parse(source, Context(spec.lint.known))
    file.client = client
    return file


def values(spec: Spec, role: Role, file: RoleFile, unedited: RoleFile) -> dict[str, Any]:
    """What the file says, in the spec's terms."""
    client = CLIENTS[file.client]
    own = {} if role.main else client.format.own_keys(file, "undecided")
    if "hooks" in own:
        own = {key: value for key, value in own.items() if key != "hooks"} | hooks.others({"hooks": own["hooks"]})
    prompt = _own_prompt(spec, role, file, unedited)
    if role.links_from:
        prompt = links.rebase(prompt, spec.workspace, role_folder(client, role), role.links_from)
    return own | {"description": one_line(file.description), "prompt": prompt}


def _own_prompt(spec: Spec, role: Role, file: RoleFile, unedited: RoleFile) -> str:
    """Without the sections that rolegen adds. Lines that were written into or after those move to its end."""
    heading = full_prompt(spec, role, spec.verdict_files)[len(role.prompt.text) :].strip().partition("\n")[0]
    own, rest = _split(file.prompt.lines, heading)
    expected = [line for line in _split(unedited.prompt.lines, heading)[1] if line.strip()]
    added: list[str] = []
    for line in rest:
        if expected and same(line, expected[0]):
            expected.pop(0)
        elif line.strip() or (added and added[-1]):
            added.append(line)
    if expected:
        message = f'a line that rolegen writes was changed or removed: "{clip(expected[0])}"'
        hint = "it comes from `write`, `rules`, `verdict` or `returns`: change that in the spec, and put the line back"
        raise refusal(message, hint, file.prompt.place(min(len(own), len(file.prompt.lines) - 1)))
    return "\n\n".join(filter(None, (markdown.trim_blank_lines("\n".join(part)) for part in (own, added))))


def _split(lines: list[str], heading: str) -> tuple[list[str], list[str]]:
    start = max((index for index, line in enumerate(lines) if heading and line.strip() == heading), default=len(lines))
    return lines[:start], lines[start:]
