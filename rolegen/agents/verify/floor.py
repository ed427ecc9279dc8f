"""Layer 1, the floor: the checks that need no model. The patterns match English and Russian."""

import json
import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from rolegen.agents import process
from rolegen.agents.verify.findings import StepResult, VerifyFinding
from rolegen.core.findings import plural
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.project.model import PathIndex
from rolegen.prose import commonmark
from rolegen.prose.analysis import is_literal, reference
from rolegen.prose.blocks import MARKER
from rolegen.prose.sentences import PATH, Sentence, sentences

# The id of an acceptance criterion: "AC-1", "AC-2.3".
_CRITERION_ID = regex(r"\bAC-\d+(?:\.\d+)*\b")
# A line that starts with an id, after any list marker or checkbox: "- [x] AC-1: Dates parse."
_CRITERION_DEFINITION = regex(r"[\W\d_]*(?:\[[xX]\]\W*)?(AC-\d+(?:\.\d+)*)\b")
# "Verify:" followed by a code span or a code block: "Verify: `make test`".
_VERIFY_COMMAND = regex(
    r"(?:verify|проверка)[*_]*:[*_]*(?:[^`\n]*`[^`\s][^`\n]*`|\s*(?:```|~~~).*\n\s*[^`~\s]|\s*(?:[-*] +)?`[^`\s])", re.I
)

# A word that marks a file as new, and the words that may come between it and the path.
_NEW = r"\b(?:new|create[sd]?|нов(?:ый|ая|ое|ые)|созда\w+)\b"
_FILLER = r"(?:a|an|the|and|files?|modules?|folder|directory|script|tests?|и|файл\w*|модуль|папк\w+)\b"
# The text before a new path: "create the file ".
_NEW_BEFORE = regex(rf"{_NEW}(?:\W+{_FILLER})*\W*$")
# The text after a new path: " (new)", " will be created.".
_NEW_AFTER = regex(rf"[^\w{PATH}]*(?:(?:is|a|to|will|be|будет) )*{_NEW}(?:\W+{_FILLER})?(?:$|[^\w ]| \W)")
# The heading or introduction of a list of new paths: "new files", "files to create:".
_NEW_LIST = regex(rf"^\W*(?:files? to )?{_NEW}(?:\W+{_FILLER})*\W*$")

# A task's level, if it is high enough to need an expectations checklist: "level: L3".
_HIGH_LEVEL = regex(r"^\W*(?:level|complexity|уровень|сложность)\W*:\W*(L[34])\b", re.I | re.M)
# The title of the checklist's section: "Expectations".
_EXPECTATIONS_HEADING = regex(r"expectations?\b|ожидани", re.I)
# A line that names the checklist's file: "expectations: `docs/checklist.md`".
_EXPECTATIONS_FILE = regex(r"^\W*(?:expectations|ожидания)\W*:[ `]*([^\s`]+)", re.I | re.M)
# "BLOCKED" in capitals, or "status: blocked" in any case.
_BLOCKED = regex(r"\b(?:BLOCKED|ЗАБЛОКИРОВАН\w*)\b|(?i:(?:status|статус)\W*:\W*(?:blocked|заблокирован))")

# "#!/bin/sh", "#!/usr/bin/env bash".
_SHELL_SHEBANG = re.compile(rb"#!.*\b(?:ba|da|k)?sh\b")
_MAX_SHEBANG_BYTES = 200
# Shellcheck's other levels are `low`.
_SHELLCHECK_SEVERITIES = {"error": "high", "warning": "medium"}
_SHELLCHECK_TIMEOUT_SECONDS = 300
_MAX_QUOTE_LENGTH = 300


def _finding(check: str, source: Source, line: int, severity: str, message: str, *criteria: str) -> VerifyFinding:
    """Return a finding of layer 1 that quotes its line as evidence."""
    category = "consistency" if check == "paths" else "completeness"
    evidence = source.lines[line - 1].strip()[:_MAX_QUOTE_LENGTH]
    return VerifyFinding(1, check, source.path, line, criteria, severity, category, message, evidence)


def _criteria_by_line(text_lines: dict[int, str], defined_anywhere: set[str]) -> dict[int, list[str]]:
    """Return the ids of the criteria that start on each line, by the line's index.

    A line that begins with an id defines that criterion, and other mentions of the id are only references to it.
    An id that no artifact defines starts a criterion wherever it is mentioned.
    """
    starts = {}
    defined = set(defined_anywhere)
    for index, line in text_lines.items():
        if definition := _CRITERION_DEFINITION.match(line):
            starts[index] = [definition[1]]
            defined.add(definition[1])
    for index, line in text_lines.items():
        undefined = [name for name in _CRITERION_ID.findall(line) if name not in defined]
        if undefined and index not in starts:
            starts[index] = undefined
    return starts


def _check_criteria(source: Source, defined_anywhere: set[str]) -> Iterator[VerifyFinding]:
    """Yield a finding for each criterion that has no `Verify:` command before the next criterion or heading."""
    text_lines = dict(commonmark.text_lines(source.lines))
    starts = _criteria_by_line(text_lines, defined_anywhere)
    headings = [index for index, line in text_lines.items() if line.startswith("#")]
    boundaries = sorted({*starts, *headings, len(source.lines)})
    next_boundary = dict(pairwise(boundaries))

    has_command: set[str] = set()
    for index, names in starts.items():
        if _VERIFY_COMMAND.search("\n".join(source.lines[index : next_boundary[index]])):
            has_command.update(names)

    reported = set()
    for index in sorted(starts):
        for name in starts[index]:
            if name not in has_command and name not in reported:
                reported.add(name)
                yield _finding("criteria", source, index + 1, "high", f"{name} has no command after `Verify:`", name)


def _paths_marked_new(sentence: Sentence) -> Iterator[str]:
    """Yield the paths that a word beside them marks as new. In a list of new files, yield every path."""
    introduction = sentence.lead.shape if sentence.lead else ""
    is_in_new_list = _NEW_LIST.search(sentence.heading) or _NEW_LIST.search(introduction)
    pieces = sentence.shape.split(PATH)
    for index, path in enumerate(sentence.paths, 1):
        before, after = PATH.join(pieces[:index]), PATH.join(pieces[index:])
        if is_in_new_list or _NEW_BEFORE.search(before) or _NEW_AFTER.match(after):
            yield path


def _paths_to_check(index: PathIndex, source: Source) -> Iterator[tuple[str, int]]:
    """Yield each literal path that is nowhere marked as new, with the line of its first mention."""
    all_sentences = sentences(source.text)
    handled = {path for sentence in all_sentences for path in _paths_marked_new(sentence)}
    for sentence in all_sentences:
        for written in sentence.paths:
            path = reference(written).path
            looks_like_path = "." in path or path.endswith("/") or index.named(path.partition("/")[0])
            if written not in handled and is_literal(path) and looks_like_path:
                yield path, sentence.line + 1
            handled.add(written)


def _is_missing(workspace: Workspace, index: PathIndex, source: Source, path: str) -> bool:
    """Return whether a path is found neither in the project nor relative to the artifact's folder."""
    beside_artifact = posixpath.join(posixpath.dirname(source.path), path)
    return not (index.named(path) or workspace.exists(path) or workspace.exists(beside_artifact))


def _find_checklist(workspace: Workspace, task: Source) -> tuple[Source, range] | None:
    """Return the file that has the task's expectations checklist, and the indexes of the checklist's lines.

    The checklist is a section of the task, the file that its `expectations:` line names, or a file beside the task.
    """
    for heading in commonmark.headings(task.lines):
        if _EXPECTATIONS_HEADING.match(heading.title) and (section := commonmark.section(task.lines, heading.title)):
            return task, range(heading.start, section[1])
    folder, name = posixpath.split(task.path)
    stem = name.rpartition(".")[0]
    candidates = []
    if named := _EXPECTATIONS_FILE.search(task.text):
        candidates += [named[1], posixpath.join(folder, named[1])]
    for usual_name in (f"{stem}-expectations.md", f"expectations-{name}", "expectations.md"):
        candidates.append(posixpath.join(folder, usual_name))
    for path in candidates:
        if checklist := workspace.try_read(path):
            return checklist, range(len(checklist.lines))
    return None


def _check_expectations(workspace: Workspace, task: Source, level: re.Match[str]) -> Iterator[VerifyFinding]:
    """Yield a finding if a task of level L3 or L4 has no expectations checklist, or one that is blocked."""
    checklist, indexes = _find_checklist(workspace, task) or (task, range(0))
    if blocked := [index for index in indexes if _BLOCKED.search(checklist.lines[index])]:
        yield _finding("expectations", checklist, blocked[0] + 1, "high", "the expectations checklist is blocked")
    elif not any(MARKER.match(checklist.lines[index]) for index in indexes):
        message = f"an {level[1].upper()} task needs an expectations checklist"
        yield _finding("expectations", task, task.place_at(level.start(1)).line, "high", message)


def _is_shell_script(workspace: Workspace, path: str) -> bool:
    """Return whether a file is a shell script, judging by its suffix or, if it has none, by its first line."""
    if suffix := posixpath.splitext(path)[1]:
        return suffix in (".sh", ".bash") and workspace.is_file(path)
    first_line = (workspace.try_bytes(path, _MAX_SHEBANG_BYTES) or b"").partition(b"\n")[0]
    return _SHELL_SHEBANG.match(first_line) is not None


def _run_shellcheck(workspace: Workspace, listing: list[str]) -> StepResult:
    """Run shellcheck on every shell script in the project, not only on the artifacts."""
    program = process.locate("shellcheck")
    if program is None:
        return StepResult(1, "shellcheck", "skipped", "shellcheck is not installed")
    scripts = [path for path in listing if _is_shell_script(workspace, path)]
    if not scripts:
        return StepResult(1, "shellcheck", "skipped", "the project has no shell script")
    command = [program, "--format=json1", "--", *scripts]
    finished = process.run(command, workspace.root, None, _SHELLCHECK_TIMEOUT_SECONDS)
    try:
        comments = json.loads(finished.out)["comments"]
    except (ValueError, KeyError, TypeError):
        return StepResult(1, "shellcheck", "failed", finished.failure_reason)
    findings = []
    for comment in comments:
        source = workspace.try_read(comment["file"])
        finding = VerifyFinding(
            layer=1,
            source="shellcheck",
            file=comment["file"],
            line=comment["line"],
            criteria=(),
            severity=_SHELLCHECK_SEVERITIES.get(comment["level"], "low"),
            category="correctness",
            message=f"SC{comment['code']}: {comment['message']}",
            evidence=source.place(comment["line"]).text.strip() if source else "",
        )
        findings.append(finding)
    return StepResult(1, "shellcheck", "ran", plural(len(scripts), "script"), tuple(findings))


def run_floor(workspace: Workspace, artifacts: list[Source]) -> list[StepResult]:
    """Return the results of the checks `criteria`, `paths`, `expectations` and `shellcheck`, in that order."""
    listing = workspace.visible_files()
    index = PathIndex(listing)
    definitions = (_CRITERION_DEFINITION.match(line) for source in artifacts for line in source.lines)
    defined = {definition[1] for definition in definitions if definition}
    mentioned = {name for source in artifacts for name in _CRITERION_ID.findall(source.text)}
    paths = [(source, path, line) for source in artifacts for path, line in _paths_to_check(index, source)]
    tasks = [(source, level) for source in artifacts if (level := _HIGH_LEVEL.search(source.text))]
    missing = [
        _finding("paths", source, line, "medium", f"`{path}` does not exist, and is not marked as new")
        for source, path, line in paths
        if _is_missing(workspace, index, source, path)
    ]
    return [
        _step("criteria", len(mentioned), [each for source in artifacts for each in _check_criteria(source, defined)]),
        _step("paths", len(paths), missing),
        _step("expectations", len(tasks), [each for task in tasks for each in _check_expectations(workspace, *task)]),
        _run_shellcheck(workspace, listing),
    ]


def _step(name: str, count: int, findings: list[VerifyFinding]) -> StepResult:
    if not count:
        return StepResult(1, name, "skipped", "nothing to check")
    return StepResult(1, name, "ran", f"{count} found", tuple(findings))
