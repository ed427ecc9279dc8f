"""Put back the comments that rewriting a spec with ruamel has dropped, such as those inside a replaced list."""

import difflib
from collections import Counter

from rolegen.core.comments import Comment, yaml_comments
from rolegen.core.findings import refusal
from rolegen.core.yamltree import YamlError, parse_yaml


def with_comments_of(old_text: str, new_text: str) -> str:
    """Return `new_text` with every comment of `old_text`. Raises `Refusal` if one cannot be placed.

    A comment goes back beside or above its line. If that line has changed, it goes above the lines that replace it.
    """
    old_comments, new_comments = yaml_comments(old_text), yaml_comments(new_text)
    present = Counter(comment.text for comment in new_comments)
    if not Counter(comment.text for comment in old_comments) - present:
        return new_text
    old_code, new_code = _code_lines(old_text, old_comments), _code_lines(new_text, new_comments)
    new_index = _new_indexes(old_code, new_code)
    lines = new_text.split("\n")
    values = parse_yaml(new_text).plain()
    lost = []
    for comment in old_comments:
        present[comment.text] -= 1
        if present[comment.text] < 0:
            lost.append(comment)
    # From the end, so that the indexes of the earlier lines stay valid.
    for comment in reversed(lost):
        code_line = next((index for index in range(comment.line, len(old_code)) if old_code[index]), None)
        index = len(new_code) - 1 if code_line is None else new_index[code_line]
        lines = _placed(comment, lines, index, values)
    return "\n".join(lines)


def _code_lines(text: str, comments: list[Comment]) -> list[str]:
    """Return the lines without their comments and indents."""
    lines = text.split("\n")
    for comment in comments:
        lines[comment.line] = comment.before
    return [line.strip() for line in lines]


def _new_indexes(old_code: list[str], new_code: list[str]) -> list[int]:
    """Return, for each old line, the index of the same line in the new text, or of the first that replaces it."""
    indexes: list[int] = []
    matcher = difflib.SequenceMatcher(None, old_code, new_code, autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        first = min(new_start, len(new_code) - 1)
        indexes += range(new_start, new_end) if tag == "equal" else [first] * (old_end - old_start)
    return indexes


def _placed(comment: Comment, lines: list[str], index: int, values: object) -> list[str]:
    """Return the lines with the comment added at `index`, or on the nearest line above where it changes no value."""
    code = comment.before.strip()
    if code and lines[index].strip() == code:
        beside = [*lines[:index], f"{lines[index]} {comment.text}", *lines[index + 1 :]]
        if _parses_to(beside, values):
            return beside
    text = f"# {code.removeprefix('- ')} {comment.text}" if code else comment.text
    for position in range(index, -1, -1):
        indent = len(lines[position]) - len(lines[position].lstrip())
        above = [*lines[:position], " " * indent + text, *lines[position:]]
        if _parses_to(above, values):
            return above
    raise refusal(f"this comment would be lost from the spec: {comment.text}", "move it, and run the command again")


def _parses_to(lines: list[str], values: object) -> bool:
    try:
        return bool(parse_yaml("\n".join(lines)).plain() == values)
    except YamlError:
        return False
