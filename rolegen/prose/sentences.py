"""Split a prompt into sentences, each with its paths and commands picked out."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from rolegen.prose import markdown
from rolegen.prose.patterns import composed, words

PATH, COMMAND = "§", "¤"
MARKER = re.compile(r"(\s*)(?:>\s*)*(?:(?:[-*+•–—▪◦]|\(?\d{1,3}[.)]|[a-zа-я]\))\s+(?:\[[ xX]\]\s*)?|[☐☑✓✔✅❌□]\s*)")
SHELL_FENCES = words("sh bash shell zsh console shell-session powershell pwsh fish")

_EXTENSIONS = words(
    """md mdc mdx markdown txt rst adoc json jsonl yaml yml toml ini cfg xml csv lock py pyi js jsx mjs ts tsx go
    rs java kt rb php cs c h cpp swift sh sql html css scss vue proto tf log ipynb"""
)
_PROGRAMS = words(
    """npm pnpm yarn npx bun deno node pytest python python3 uv uvx poetry pip tox nox ruff mypy black flake8 make
    just cargo go git gh docker kubectl helm terraform mvn gradle dotnet bundle rake rspec composer php phpunit
    eslint tsc jest vitest playwright bash sh curl swift xcodebuild flutter mix cmake ctest bazel rolegen"""
)
_THING = re.compile(
    r"`([^`]{1,300})`|\[[^\]\[]{0,200}\]\(([^)\s]{1,300})\)|(?<![\w/.:<>{}$~*@-])@?([\w.~$<{/][\w.*<>{}#$@-]*[./][\w./*<>{}#$@-]*)"
)
_BREAK = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?<=[.!?;。])\s+(?=[^`]*(?:`[^`]*`[^`]*)*$)")
_MAX_PARAGRAPH = 2000


@dataclass(slots=True, eq=False)
class Sentence:
    """`shape` is the text in lower case, with `PATH` and `COMMAND` in place of each path and command.

    `items` are the list that a heading or a colon leads into; `lead` is that heading or sentence.
    """

    line: int
    text: str
    shape: str
    paths: list[str]
    commands: list[str]
    lead: "Sentence | None" = None
    heading: str = ""
    items: "list[Sentence]" = field(default_factory=list)

    def paths_between(self, start: int, end: int | None = None) -> list[str]:
        return self.paths[self.shape.count(PATH, 0, start) : self.shape.count(PATH, 0, end)]


def is_path(text: str, quoted: bool) -> bool:
    if " " in text or "://" in text or "(" in text or not text.strip("./*"):
        return False
    name = text.partition("#")[0].partition(":")[0]
    if "." in name.rpartition("/")[2] and name.rpartition(".")[2] in _EXTENSIONS:
        return quoted or "/" in name or not name.endswith((".js", ".log", ".c", ".h"))
    if quoted:
        return "/" in name.lstrip("/") or name.endswith("/")
    return name.endswith(("/", "/*", "/**"))


def is_command(text: str) -> bool:
    program, _, rest = text.strip().partition(" ")
    is_script = bool(rest) or program.endswith(".sh") or program[2:].isalnum()
    return program in _PROGRAMS or (program.startswith("./") and is_script)


def _sentence(line: int, text: str) -> Sentence:
    sentence = Sentence(line, text, "", [], [])

    def pick(found: re.Match[str]) -> str:
        quoted = found[1] or found[2]
        thing = quoted or found[3].rstrip(".")
        if found[1] and is_command(thing):
            sentence.commands.append(thing)
            return COMMAND
        if not is_path(thing, bool(quoted)):
            return found[1] or found[0]
        sentence.paths.append(thing.removeprefix("@"))
        return PATH

    shape = text.replace(PATH, "").replace(COMMAND, "")
    if "`" in shape or "/" in shape or "." in shape[:-1]:
        shape = _THING.sub(pick, shape)
    sentence.shape = " ".join(composed(shape).lower().replace("*", "").replace("’", "'").replace("ё", "е").split())
    return sentence


def _paragraphs(text: str) -> list[tuple[int, str, str]]:
    """Index, kind and text of each heading, list item, paragraph and line of shell."""
    found: list[tuple[int, str, str]] = []
    is_open = in_shell = False
    for index, line, kind in markdown.scan(text.split("\n")):
        stripped = line.strip()
        if kind == "open":
            in_shell = stripped.lstrip("`~").strip().lower() in SHELL_FENCES
        elif kind == "code" and in_shell and stripped[:1] not in ("", "#"):
            found.append((index, "shell", stripped[:300]))
        if kind != "text" or not stripped or stripped.startswith("<!--"):
            is_open = False
        elif stripped[0] in "#|":
            found.append((index, "heading" if stripped[0] == "#" else "row", stripped.strip("#| ")))
            is_open = False
        elif marker := MARKER.match(line):
            found.append((index, "item", line[marker.end() :].rstrip()))
            is_open = True
        elif is_open and len(found[-1][2]) < _MAX_PARAGRAPH and not found[-1][2].endswith((".", ":", "**")):
            found[-1] = (*found[-1][:2], f"{found[-1][2]} {stripped}")
        else:
            found.append((index, "text", stripped.lstrip("> ")))
            is_open = True
    return found


@lru_cache(maxsize=8)
def sentences(text: str) -> list[Sentence]:
    result: list[Sentence] = []
    lead: Sentence | None = None
    heading = ""
    for index, kind, body in _paragraphs(text):
        if kind == "shell":
            if lead:
                lead.items.append(Sentence(index, body, COMMAND, [], [body], lead))
            continue
        body = body[:_MAX_PARAGRAPH]
        parts = [_sentence(index, part) for part in (_BREAK.split(body) if " " in body else [body])]
        for part in parts:
            part.heading, part.lead = heading, lead
        if lead and (kind in ("item", "row") or not lead.items):
            lead.items.append(parts[0])
        if kind == "heading":
            heading = parts[0].shape
        if kind == "heading" or parts[-1].shape.endswith(":"):
            lead = parts[-1]
        elif kind == "text":
            lead = None
        result += parts
    return result
