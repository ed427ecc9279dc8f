"""Convert the validated nodes of a spec to plain values and settings, and check names, paths and globs."""

import re

from rolegen.core.findings import clip
from rolegen.core.regex import regex
from rolegen.core.yamltree import Node
from rolegen.guard.kernel import globs
from rolegen.spec.model import (
    WRITE_KEYWORDS,
    AuditSettings,
    GateSettings,
    LintSettings,
    PathSettings,
    VerifySettings,
    one_line,
)

# Validate and normalise single values of a spec: names, paths, globs and lines of text.

# The result of a `*_fault` function: an error message and a hint, or None if the value is valid.
Fault = tuple[str, str] | None

# Up to 64 characters that are safe in a file name, such as `code-verifier`. The last is not a dot or a space.
_ROLE_NAME = regex(r"[\w{][\w .{}()+&-]{0,63}(?<![. ])")
# File names that Windows reserves, such as `con` and `nul.txt`.
_WINDOWS_DEVICE = regex(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)
_CONTROL_CHARACTER = regex("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")

# Values of `write` that are probably meant as a keyword and not as a path, each with that keyword.
_INTENDED_KEYWORD = {
    **dict.fromkeys(("no", "off", "nothing", "nowhere", "never", "readonly", "read-only"), "none"),
    **dict.fromkeys(("yes", "on", "all", "any", "anything", "everywhere", "everything"), "anywhere"),
    **{word: word for word in WRITE_KEYWORDS},
}


def name_fault(name: str) -> Fault:
    """Check that a role's name can be used as a file name, and in a `---` header."""
    if _ROLE_NAME.fullmatch(name) and "---" not in name and not _WINDOWS_DEVICE.match(name):
        return None
    hint = "it becomes a file name: use up to 64 letters, digits, `-`, `_` and `.`, as in `code-verifier`"
    return f"`{clip(name)}` cannot be a role's name", hint


def line_fault(text: str) -> Fault:
    """Check that the text has no control characters. Line breaks and tabs count as such."""
    if found := _CONTROL_CHARACTER.search(text):
        return f"the value contains the control character U+{ord(found[0]):04X}", "remove it"
    return None


def description_fault(text: str) -> Fault:
    """Check that the text has no control characters other than line breaks and tabs."""
    return line_fault(one_line(text))


def word_fault(text: str) -> Fault:
    """Check a word of a verdict's first line, such as `verdict` or `PASS`."""
    if ":" in text or "`" in text or text != text.strip():
        return f"`{clip(text)}` cannot be used in a verdict's first line", "use a plain word, such as PASS"
    return line_fault(text)


def path_fault(path: str) -> Fault:
    """Check that a path is relative, uses `/`, and stays inside the project."""
    if "\\" in path:
        return f"`{clip(path)}` has a backslash", "separate folders with `/`, on every system"
    if path.startswith(("/", "~")) or re.match(r"[A-Za-z]:/", path) or ".." in path.split("/"):
        return f"`{clip(path)}` is not inside the project", "give a path from the project root, without `..`"
    return line_fault(path)


def glob_fault(glob: str) -> Fault:
    """Check that a glob is well formed and stays inside the project. It may start with `!`."""
    body = glob.removeprefix("!")
    if not body.strip():
        return "`!` excludes nothing", 'write the glob right after it, in quotes: "!src/generated/**"'
    if body.count("{") != body.count("}"):
        return (
            f"`{clip(glob)}` has an unmatched brace",
            "quote this glob: in a [list], YAML splits it at the comma",
        )
    # A list that lacks its brackets, such as `src/**, docs/**` or `src/*,docs/*`.
    if re.search(r", |\*,[^}]*$", body) and "{" not in body:
        return f"`{clip(glob)}` would be read as one path with a comma in it", f"make it a list: [{clip(body)}]"
    try:
        if "[" in body or "{" in body:
            re.compile(globs.regex(body))
    except (ValueError, re.error) as error:
        return f"`{clip(glob)}` is not a usable glob: {error}", "simplify it, or split it into several"
    for alternative in globs.expand(body):
        if fault := path_fault(alternative):
            return fault
    return None


def write_fault(glob: str) -> Fault:
    """Check one value of `write`. A word such as `nothing` or `None` is rejected as a mistyped keyword."""
    meant = _INTENDED_KEYWORD.get(glob.lower())
    if meant and meant != glob:
        return f"`{glob}` would be read as a path", f"did you mean `{meant}`? For a folder, write `{glob}/**`"
    return glob_fault(glob)


def normal_path(path: str) -> str:
    """Return the path without empty and `.` parts: `./docs//api/` becomes `docs/api`."""
    return "/".join(part for part in path.split("/") if part not in ("", "."))


def normal_glob(glob: str) -> str:
    """Return the glob with its path normalised, and a final `/` replaced by `/**`: `./src/` becomes `src/**`."""
    negation = "!" if glob.startswith("!") else ""
    body = glob.removeprefix("!")
    path = normal_path(body)
    if not path:
        return negation + "**"
    if body.endswith("/") and not path.endswith("**"):
        path += "/**"
    return negation + path


# Convert validated YAML nodes to plain values, and to the settings of `lint`, `gate`, `audit` and `verify`.


def strings(node: Node | None) -> tuple[str, ...]:
    """Return the values of a node that is one string or a list of strings."""
    return tuple(item.value for item in node.items()) if node else ()


def output_folders(node: Node | None) -> dict[str, str]:
    """Return the normalised folders of an `output` map, by client. The project root is `.`."""
    if node is None:
        return {}
    return {name: normal_path(path) or "." for name, path in node.plain().items()}


def globs_of(node: Node | None) -> tuple[str, ...]:
    """Return the normalised values of a node that is one glob or a list of globs."""
    return tuple(map(normal_glob, strings(node)))


def lint_settings(node: Node) -> LintSettings:
    per_path = node.members_of("per_path")
    rule_id_nodes: list[Node] = []
    for scope in (node, *per_path.values()):
        for key, child in scope.members().items():
            if key in ("select", "ignore"):
                rule_id_nodes += child.items()
            elif key == "severity":
                rule_id_nodes += [level.key for level in child.members().values() if level.key]
    return LintSettings(
        select=strings(node.get("select")),
        ignore=strings(node.get("ignore")),
        severity=node.plain().get("severity", {}),
        per_path=tuple(
            PathSettings(normal_glob(glob), strings(scope.get("ignore")), scope.plain().get("severity", {}))
            for glob, scope in per_path.items()
        ),
        exclude=globs_of(node.get("exclude")),
        rules=globs_of(node.get("rules")),
        known=frozenset(strings(node.get("known"))),
        fail_on=node.plain().get("fail_on"),
        mentions=tuple((rule_id.text, rule_id.place()) for rule_id in rule_id_nodes),
    )


def gate_settings(node: Node) -> GateSettings:
    return GateSettings(
        tasks=globs_of(node.get("tasks")) or (() if node.get("covers") else GateSettings().tasks),
        require=strings(node.get("require")) or None,
        require_receipt=node.plain().get("require_receipt"),
        ducks=node.plain().get("ducks"),
        covers=globs_of(node.get("covers")),
        on_stop=node.plain().get("on_stop", False),
        journals=globs_of(node.get("journals")) if node.get("journals") else None,
        exempt=strings(node.get("exempt")),
        approvals=node.plain().get("approvals", False),
    )


def audit_settings(node: Node) -> AuditSettings:
    return AuditSettings(**{key: value for key, value in node.plain().items() if key in AuditSettings._fields})


def verify_settings(node: Node) -> VerifySettings:
    values = node.plain()
    command = strings(node.get("peer_command"))
    return VerifySettings(values.get("author"), values.get("peer_provider"), command, values.get("peer_model"))
