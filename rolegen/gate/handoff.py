"""The hand-off form: a task, three to seven paths to read, one zone, and a condition."""

import re

from rolegen.core.findings import clip
from rolegen.core.workspace import Workspace
from rolegen.runtime.kernel.labels import ITEM, labelled

MIN_PATHS, MAX_PATHS, MAX_LINES, MAX_CHARACTERS = 3, 7, 50, 6000
_LABELS = {
    "Task": ("task", "задача"),
    "Read": ("read", "paths to read", "читать"),
    "Write": ("write", "zone", "писать", "зона"),
    "Done when": ("done when", "готово, когда", "готово когда"),
}
_LABEL = re.compile(r"[*#\s]*([^\W\d_]+(?:,? [^\W\d_]+){0,2})\s*(?:\([^)]*\))?[*\s]*:[*\s]*(.*)")


def _paths(lines: list[str]) -> list[str]:
    """A list item is one path and the reason for it; a bare line may hold several, with commas."""
    found = []
    for line in lines:
        if item := ITEM.match(line):
            entries = [line[item.end() :]]
        elif line[0].isspace():
            continue
        else:
            entries = line.split(",")
        for entry in entries:
            if name := re.match(r"\s*(?:`([^`]+)`|([^\s:`]+))", entry):
                found.append(re.sub(r"#.*|:[\d-]+$", "", name[1] or name[2]))
    return list(dict.fromkeys(found))


def faults(text: str, workspace: Workspace) -> list[str]:
    fields = labelled(text, _LABELS, _LABEL)
    problems = [f"`{name}:` is missing or empty" for name in _LABELS if not fields.get(name)]
    paths = _paths(fields.get("Read", []))
    if fields.get("Read") and not MIN_PATHS <= len(paths) <= MAX_PATHS:
        problems.append(f"`Read:` must list {MIN_PATHS} to {MAX_PATHS} paths, not {len(paths)}")
    problems += [f"`{clip(path)}` does not exist" for path in paths if not workspace.exists(path)]
    zone = re.sub(r"\{[^}]*\}", "x", "\n".join(fields.get("Write", [])))
    if len(fields.get("Write", [])) > 1 or len(re.findall(r"[^\s,;]*(?:[/*]|\w\.\w)[^\s,;]*", zone)) > 1:
        problems.append("`Write:` must name one zone: a path, a glob such as `{src,tests}/**`, or none")
    if len(text.splitlines()) > MAX_LINES or len(text) > MAX_CHARACTERS:
        problems.append(f"it is over {MAX_LINES} lines or {MAX_CHARACTERS} characters: hand over a path, not a paste")
    return problems
