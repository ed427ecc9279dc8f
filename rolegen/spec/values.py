"""Checks and normal forms for single values. A check returns the message and the help, or None."""

import re

from rolegen.core.findings import clip
from rolegen.runtime.kernel import globs
from rolegen.spec.model import WRITE_WORDS

Fault = tuple[str, str] | None

_NAME = re.compile(r"[\w{][\w .{}()+&-]{0,63}(?<![. ])")
_DEVICES = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_BREAK = re.compile("[\n\r\t\u2028\u2029]")
_MEANT = {
    **dict.fromkeys(("no", "off", "nothing", "nowhere", "never", "readonly", "read-only"), "none"),
    **dict.fromkeys(("yes", "on", "all", "any", "anything", "everywhere", "everything"), "anywhere"),
    **{word: word for word in WRITE_WORDS},
}


def one_line(description: str) -> str:
    """Line breaks and tabs, with the spaces around them, become one space."""
    return " ".join(filter(None, (part.strip(" ") for part in _BREAK.split(description)))).strip()


def name_fault(name: str) -> Fault:
    if _NAME.fullmatch(name) and "---" not in name and not _DEVICES.match(name):
        return None
    hint = "it becomes a file name: use up to 64 letters, digits, `-`, `_` and `.`, as in `code-verifier`"
    return f"`{clip(name)}` cannot be a role's name", hint


def line_fault(text: str) -> Fault:
    if found := _CONTROL.search(text):
        return f"the value holds the control character U+{ord(found[0]):04X}", "remove it"
    return None


def description_fault(text: str) -> Fault:
    return line_fault(_BREAK.sub(" ", text))


def word_fault(text: str) -> Fault:
    if ":" in text or "`" in text or text != text.strip():
        return f"`{clip(text)}` cannot stand in a verdict's first line", "use a plain word, such as PASS"
    return line_fault(text)


def path_fault(path: str) -> Fault:
    if "\\" in path:
        return f"`{clip(path)}` has a backslash", "separate folders with `/`, on every system"
    if path.startswith(("/", "~")) or re.match(r"[A-Za-z]:/", path) or ".." in path.split("/"):
        return f"`{clip(path)}` is not inside the project", "give a path from the project root, without `..`"
    return line_fault(path)


def glob_fault(glob: str) -> Fault:
    body = glob.removeprefix("!")
    if not body.strip():
        return "`!` excludes nothing", 'write the glob right after it, in quotes: "!src/generated/**"'
    if body.count("{") != body.count("}"):
        return (
            f"`{clip(glob)}` has an unmatched brace",
            "quote this glob: in a [list], YAML cuts it at the comma",
        )
    if re.search(r", |\*,[^}]*$", body) and "{" not in body:
        return f"`{clip(glob)}` reads as one path with a comma in it", f"make it a list: [{clip(body)}]"
    try:
        if "[" in body or "{" in body:
            re.compile(globs.regex(body))
    except (ValueError, re.error) as error:
        return f"`{clip(glob)}` is not a usable glob: {error}", "simplify it, or split it into several"
    return next(filter(None, map(path_fault, globs.expand(body))), None)


def write_fault(glob: str) -> Fault:
    meant = _MEANT.get(glob.lower())
    if meant and meant != glob:
        return f"`{glob}` would be read as a path", f"did you mean `{meant}`? For a folder, write `{glob}/**`"
    return glob_fault(glob)


def normal_path(path: str) -> str:
    return "/".join(part for part in path.split("/") if part not in ("", "."))


def normal_glob(glob: str) -> str:
    """`./src/` becomes `src/**`."""
    sign = "!" if glob.startswith("!") else ""
    body = glob.removeprefix("!")
    path = normal_path(body)
    if not path:
        return sign + "**"
    if body.endswith("/") and not path.endswith("**"):
        path += "/**"
    return sign + path
