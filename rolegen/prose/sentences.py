"""Split a prompt into sentences, each with its paths and commands picked out."""

import re
from dataclasses import dataclass, field

from rolegen.core.cache import cached
from rolegen.prose.blocks import SHELL_FENCES, Block, blocks
from rolegen.prose.patterns import composed, words

PATH, COMMAND = "§", "¤"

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
_INNER_DOT = re.compile(r"\.\S|]\(")
_MAY_BREAK = re.compile(r"[.!?;。]\s")
_MAX_PARAGRAPH = 2000
_MAX_COMMAND = 300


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
    if "`" in shape or "/" in shape or _INNER_DOT.search(shape):
        shape = _THING.sub(pick, shape)
    sentence.shape = " ".join(composed(shape).lower().replace("*", "").replace("’", "'").replace("ё", "е").split())
    return sentence


def _paragraphs(block: Block) -> list[tuple[int, str]]:
    """The index and the text of each run of wrapped lines. A line that ends a sentence ends its run."""
    if block.kind in ("heading", "table-head", "row"):
        return [(block.line, block.text.strip("#| "))]
    found = [(block.line, block.lines[0].lstrip("> "))]
    for index, line in enumerate(block.lines[1:], block.line + 1):
        start, text = found[-1]
        if text.endswith((".", ":", "**")):
            found.append((index, line.lstrip("> ")))
        else:
            found[-1] = (start, f"{text} {line}")
    return found


def _split(paragraph: str) -> list[str]:
    return _BREAK.split(paragraph) if _MAY_BREAK.search(paragraph) else [paragraph]


@cached
def sentences(text: str) -> list[Sentence]:
    result: list[Sentence] = []
    lead: Sentence | None = None
    heading = ""
    for block in blocks(text):
        if block.kind == "code" and block.language in SHELL_FENCES and lead and block.lines[0][0] != "#":
            command = block.lines[0][:_MAX_COMMAND]
            lead.items.append(Sentence(block.line, command, COMMAND, [], [command], lead))
        if block.language is not None or block.kind in ("fence", "comment"):
            continue
        for index, body in _paragraphs(block):
            kind = block.kind if index == block.line else "text"
            parts = [_sentence(index, part) for part in _split(body[:_MAX_PARAGRAPH])]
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
