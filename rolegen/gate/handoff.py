"""`gate handoff`: check a hand-off, which is the message that gives a role its task.

It must have a task, three to seven paths to read, one zone to write in, and a condition for being done.
"""

from rolegen.core.findings import clip
from rolegen.core.regex import regex
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel.verdicts import ITEM, split_by_label

MIN_PATHS = 3
MAX_PATHS = 7
MAX_LINES = 50
MAX_CHARACTERS = 6000
_LABELS = {
    "Task": ("task", "задача"),
    "Read": ("read", "paths to read", "читать"),
    "Write": ("write", "zone", "писать", "зона"),
    "Done when": ("done when", "готово, когда", "готово когда"),
}
# A label of up to three words with an optional remark, and the rest of its line: `Read (3-7 paths): a.py`.
_LABEL = regex(r"[*#\s]*([^\W\d_]+(?:,? [^\W\d_]+){0,2})\s*(?:\([^)]*\))?[*\s]*:[*\s]*(.*)")
# The first word or code span of an entry: `a.py` in `a.py: the parser`.
_FIRST_NAME = regex(r"\s*(?:`([^`]+)`|([^\s:`]+))")
# A position after a path: `#usage` or `:10-20`.
_POSITION = regex(r"#.*|:[\d-]+$")
_BRACE_GROUP = regex(r"\{[^}]*\}")
# A word that looks like a path or a glob: `src/`, `*.md` or `a.py`.
_PATH_LIKE = regex(r"[^\s,;]*(?:[/*]|\w\.\w)[^\s,;]*")


def _paths_to_read(lines: list[str]) -> list[str]:
    """Return the paths under `Read:`, without duplicates.

    A list item has one path, and may add the reason to read it. Any other line may have several, separated by commas.
    """
    found = []
    for line in lines:
        if item := ITEM.match(line):
            entries = [line[item.end() :]]
        elif line[0].isspace():
            continue  # an indented line continues the item above it
        else:
            entries = line.split(",")
        for entry in entries:
            if name := _FIRST_NAME.match(entry):
                found.append(_POSITION.sub("", name[1] or name[2]))
    return list(dict.fromkeys(found))


def _has_several_zones(lines: list[str]) -> bool:
    """Return whether `Write:` has more than one line or path. `{src,tests}/**` counts as one path."""
    without_braces = _BRACE_GROUP.sub("x", "\n".join(lines))
    return len(lines) > 1 or len(_PATH_LIKE.findall(without_braces)) > 1


def faults(text: str, workspace: Workspace) -> list[str]:
    """Return a message for each problem in a hand-off."""
    fields = split_by_label(text, _LABELS, _LABEL)
    problems = [f"`{name}:` is missing or empty" for name in _LABELS if not fields.get(name)]
    paths = _paths_to_read(fields.get("Read", []))
    if fields.get("Read") and not MIN_PATHS <= len(paths) <= MAX_PATHS:
        problems.append(f"`Read:` must list {MIN_PATHS} to {MAX_PATHS} paths, not {len(paths)}")
    problems += [f"`{clip(path)}` does not exist" for path in paths if not workspace.exists(path)]
    if _has_several_zones(fields.get("Write", [])):
        problems.append("`Write:` must name one zone: a path, a glob such as `{src,tests}/**`, or none")
    if len(text.splitlines()) > MAX_LINES or len(text) > MAX_CHARACTERS:
        problems.append(
            f"it is over {MAX_LINES} lines or {MAX_CHARACTERS} characters: give paths instead of pasted text"
        )
    return problems
