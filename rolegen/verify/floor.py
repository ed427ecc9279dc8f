"""Layer 1: what can be checked with no model."""

import json
import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from rolegen.core.findings import plural
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.live import process
from rolegen.project.paths import PathIndex
from rolegen.prose import markdown
from rolegen.prose.blocks import MARKER
from rolegen.prose.references import Reference, reference
from rolegen.prose.sentences import PATH, Sentence, sentences
from rolegen.verify.findings import Fault, Layer

_CRITERION = re.compile(r"\bAC-\d+(?:\.\d+)*\b")
_DEFINED = re.compile(r"[\W\d_]*(?:\[[xX]\]\W*)?(AC-\d+(?:\.\d+)*)\b")
_VERIFY = re.compile(
    r"(?:verify|проверка)[*_]*:[*_]*(?:[^`\n]*`[^`\s][^`\n]*`|\s*(?:```|~~~).*\n\s*[^`~\s]|\s*(?:[-*] +)?`[^`\s])", re.I
)
_NEW = r"\b(?:new|create[sd]?|нов(?:ый|ая|ое|ые)|созда\w+)\b"
_FILE = r"(?:a|an|the|and|files?|modules?|folder|directory|script|tests?|и|файл\w*|модуль|папк\w+)\b"
_NEW_BEFORE = re.compile(rf"{_NEW}(?:\W+{_FILE})*\W*$")
_NEW_AFTER = re.compile(rf"[^\w{PATH}]*(?:(?:is|a|to|will|be|будет) )*{_NEW}(?:\W+{_FILE})?(?:$|[^\w ]| \W)")
_NEW_LIST = re.compile(rf"^\W*(?:files? to )?{_NEW}(?:\W+{_FILE})*\W*$")
_LEVEL = re.compile(r"^\W*(?:level|complexity|уровень|сложность)\W*:\W*(L[34])\b", re.I | re.M)
_EXPECTATIONS = re.compile(r"expectations?\b|ожидани", re.I)
_BLOCKED = re.compile(r"\b(?:BLOCKED|ЗАБЛОКИРОВАН\w*)\b|(?i:(?:status|статус)\W*:\W*(?:blocked|заблокирован))")
_SHELL = re.compile(rb"#!.*\b(?:ba|da|k)?sh\b")
_SHELLCHECK_LEVELS = {"error": "high", "warning": "medium"}


def _fault(check: str, source: Source, line: int, severity: str, message: str, *criteria: str) -> Fault:
    category = "consistency" if check == "paths" else "completeness"
    return Fault(
        1, check, source.path, line, criteria, severity, category, message, source.lines[line - 1].strip()[:300]
    )


def _criteria(source: Source, defined_elsewhere: set[str]) -> Iterator[Fault]:
    """A criterion's text runs to the next criterion or heading. A later mention of its id is not another one."""
    text = [(index, line) for index, line, kind in markdown.scan(source.lines) if kind == "text"]
    defined = {index: [found[1]] for index, line in text if (found := _DEFINED.match(line))}
    known = defined_elsewhere | {ids[0] for ids in defined.values()}
    starts = {
        index: ids for index, line in text if (ids := [i for i in _CRITERION.findall(line) if i not in known])
    } | defined
    stops = sorted({*starts, *(index for index, line in text if line.startswith("#")), len(source.lines)})
    following = dict(pairwise(stops))
    verified = {
        name
        for index, ids in starts.items()
        for name in ids
        if _VERIFY.search("\n".join(source.lines[index : following[index]]))
    }
    for index in sorted(starts):
        for name in (name for name in starts[index] if name not in verified):
            verified.add(name)
            yield _fault("criteria", source, index + 1, "high", f"{name} has no command after `Verify:`", name)


def _marked_new(sentence: Sentence) -> Iterator[str]:
    """By a word beside the path, or by the heading or lead-in of its list."""
    pieces = sentence.shape.split(PATH)
    is_listed = any(_NEW_LIST.search(text) for text in (sentence.heading, sentence.lead.shape if sentence.lead else ""))
    for index, path in enumerate(sentence.paths, 1):
        if is_listed or _NEW_BEFORE.search(PATH.join(pieces[:index])) or _NEW_AFTER.match(PATH.join(pieces[index:])):
            yield path


def _paths(workspace: Workspace, known: PathIndex, source: Source) -> Iterator[Fault]:
    said = sentences(source.text)
    settled = {path for sentence in said for path in _marked_new(sentence)}
    for sentence in said:
        for written in sentence.paths:
            if written not in settled and _is_missing(workspace, known, source, reference(written)):
                message = f"`{reference(written).path}` does not exist, and is not marked as new"
                yield _fault("paths", source, sentence.line + 1, "medium", message)
            settled.add(written)


def _is_missing(workspace: Workspace, known: PathIndex, source: Source, named: Reference) -> bool:
    path = named.path
    looks_like_path = "." in path or path.endswith("/") or known.named(path.partition("/")[0])
    if not named.is_literal or not looks_like_path or known.named(path):
        return False
    return not workspace.exists(path) and not workspace.exists(posixpath.join(posixpath.dirname(source.path), path))


def _checklist(workspace: Workspace, source: Source) -> tuple[Source, range] | None:
    """A section of the task, the file that its `expectations:` line names, or a file beside it."""
    for heading in markdown.headings(source.lines):
        if _EXPECTATIONS.match(heading.title) and (span := markdown.section(source.lines, heading.title)):
            return source, range(heading.start, span[1])
    folder, name = posixpath.split(source.path)
    named = re.search(r"^\W*(?:expectations|ожидания)\W*:[ `]*([^\s`]+)", source.text, re.I | re.M)
    stem = name.rpartition(".")[0]
    beside = [*([named[1]] if named else []), f"{stem}-expectations.md", f"expectations-{name}", "expectations.md"]
    paths = [*([named[1]] if named else []), *(posixpath.join(folder, other) for other in beside)]
    found = next(filter(None, (workspace.try_read(path) for path in paths)), None)
    return (found, range(len(found.lines))) if found else None


def _expectations(workspace: Workspace, source: Source) -> Iterator[Fault]:
    level = _LEVEL.search(source.text)
    if level is None:
        return
    holder, span = _checklist(workspace, source) or (source, range(0))
    if blocked := [index for index in span if _BLOCKED.search(holder.lines[index])]:
        yield _fault("expectations", holder, blocked[0] + 1, "high", "the expectations checklist is blocked")
    elif not any(MARKER.match(holder.lines[index]) for index in span):
        message = f"an {level[1].upper()} task needs an expectations checklist"
        yield _fault("expectations", source, source.place_at(level.start(1)).line, "high", message)


def _is_script(workspace: Workspace, path: str) -> bool:
    if suffix := posixpath.splitext(path)[1]:
        return suffix in (".sh", ".bash") and workspace.is_file(path)
    first_line = (workspace.try_bytes(path, 200) or b"").partition(b"\n")[0]
    return _SHELL.match(first_line) is not None


def _shellcheck(workspace: Workspace, listing: list[str]) -> Layer:
    program = process.locate("shellcheck")
    if program is None:
        return Layer(1, "shellcheck", "skipped", "shellcheck is not installed")
    scripts = [path for path in listing if _is_script(workspace, path)]
    if not scripts:
        return Layer(1, "shellcheck", "skipped", "the project has no shell script")
    done = process.run([program, "--format=json1", "--", *scripts], workspace.root, None, 300)
    try:
        comments = json.loads(done.out)["comments"]
    except (ValueError, KeyError, TypeError):
        return Layer(1, "shellcheck", "failed", done.trouble)
    faults = []
    for comment in comments:
        source = workspace.try_read(comment["file"])
        line = source.place(comment["line"]).text.strip() if source else ""
        severity, message = (
            _SHELLCHECK_LEVELS.get(comment["level"], "low"),
            f"SC{comment['code']}: {comment['message']}",
        )
        faults.append(
            Fault(1, "shellcheck", comment["file"], comment["line"], (), severity, "correctness", message, line)
        )
    return Layer(1, "shellcheck", "ran", plural(len(scripts), "script"), tuple(faults))


def floor(workspace: Workspace, artifacts: list[Source]) -> list[Layer]:
    listing = workspace.visible_files()
    known = PathIndex(listing)
    defined = {found[1] for source in artifacts for line in source.lines if (found := _DEFINED.match(line))}
    count = len({name for source in artifacts for name in _CRITERION.findall(source.text)})
    return [
        Layer(
            1, "criteria", "ran", f"{count} found", tuple(f for source in artifacts for f in _criteria(source, defined))
        ),
        Layer(1, "paths", "ran", "", tuple(f for source in artifacts for f in _paths(workspace, known, source))),
        Layer(1, "expectations", "ran", "", tuple(f for source in artifacts for f in _expectations(workspace, source))),
        _shellcheck(workspace, listing),
    ]
