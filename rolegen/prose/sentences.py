"""Split a prompt into sentences, and extract the paths and commands from each."""

import re
from dataclasses import dataclass, field

from rolegen.core.cache import cached
from rolegen.core.regex import regex
from rolegen.prose.blocks import SHELL_FENCES, Block, blocks
from rolegen.prose.patterns import composed, words

# The characters that replace a path and a command in `Sentence.shape`.
PATH, COMMAND = "§", "¤"

_EXTENSIONS = words(
    """md mdc mdx markdown txt rst adoc json jsonl yaml yml toml ini cfg xml csv lock py pyi js jsx mjs ts tsx go
    rs java kt rb php cs c h cpp swift sh sql html css scss vue proto tf log ipynb"""
)
# These also end words that are not files, such as "Node.js" and "console.log".
_AMBIGUOUS_EXTENSIONS = (".js", ".log", ".c", ".h")
_PROGRAMS = words(
    """npm pnpm yarn npx bun deno node pytest python python3 uv uvx poetry pip tox nox ruff mypy black flake8 make
    just cargo go git gh docker kubectl helm terraform mvn gradle dotnet bundle rake rspec composer php phpunit
    eslint tsc jest vitest playwright bash sh curl swift xcodebuild flutter mix cmake ctest bazel rolegen"""
)
# Text that may be a path or a command. The groups are the content of a code span, the target of a link, and an
# unquoted word that contains a dot or a slash.
_CANDIDATE = regex(
    r"`([^`]{1,300})`|\[[^\]\[]{0,200}\]\(([^)\s]{1,300})\)|(?<![\w/.:<>{}$~*@-])@?([\w.~$<{/][\w.*<>{}#$@-]*[./][\w./*<>{}#$@-]*)"
)
# A quick test for a candidate that has no backtick or slash: a dot inside a word, or a link.
_INNER_DOT_OR_LINK = regex(r"\.\S|]\(")
# The space between two sentences. It does not match after "e.g.", "i.e." or "etc.", or inside a code span.
# Bold text that ends in a full stop is a label of what follows, unless it ends with a path or a command.
_SENTENCE_BREAK = regex(
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?:(?<=[.!?;。])|(?<=`\.\*\*))"
    r"\s+(?=[^`]*(?:`[^`]*`[^`]*)*$)"
)
# A quick test that runs before the slow `_SENTENCE_BREAK`.
_POSSIBLE_BREAK = regex(r"[.!?;。](?:\*\*)?\s")
_MAX_PARAGRAPH_CHARS = 2000
_MAX_COMMAND_CHARS = 300


@dataclass(slots=True, eq=False)
class Sentence:
    """One sentence of a prompt. A heading or a table row is treated as a sentence too."""

    line: int
    """The index of the line on which it starts. If it follows another sentence on a wrapped line, that one's index."""
    text: str
    """The sentence as it was written, with wrapped lines joined."""
    shape: str
    """The form that patterns are matched against: "Run `make` in `src/`" becomes "run ¤ in §".

    It is in lower case, has no `*`, and has `PATH` and `COMMAND` in place of each path and command.
    """
    paths: list[str]
    """The path for each `PATH` in `shape`."""
    commands: list[str]
    """The command for each `COMMAND` in `shape`."""
    lead: "Sentence | None" = None
    """What introduces this sentence: a heading, or a sentence that ends in a colon."""
    heading: str = ""
    """The shape of the nearest heading above it."""
    items: "list[Sentence]" = field(default_factory=list)
    """What it introduces: the first sentence of each list item or table row, and each line of a shell fence.

    If a paragraph comes directly after this sentence, the paragraph's first sentence is the first item.
    """

    def paths_between(self, start: int, end: int | None = None) -> list[str]:
        """Return the paths that are between two offsets of `shape`."""
        first = self.shape.count(PATH, 0, start)
        after_last = self.shape.count(PATH, 0, end)
        return self.paths[first:after_last]


def is_path(text: str, quoted: bool) -> bool:
    """Return whether `text` looks like the path of a file or a folder.

    `quoted` says that it was in backticks or was a link's target. Unquoted text needs a known extension or an ending
    such as "/", so that "and/or" is not treated as a path.
    """
    if " " in text or "://" in text or "(" in text or not text.strip("./*"):
        return False
    path = text.partition("#")[0].partition(":")[0]
    file_name = path.rpartition("/")[2]
    if "." in file_name and file_name.rpartition(".")[2] in _EXTENSIONS:
        return quoted or "/" in path or not path.endswith(_AMBIGUOUS_EXTENSIONS)
    if quoted:
        return "/" in path.lstrip("/") or path.endswith("/")
    return path.endswith(("/", "/*", "/**"))


def is_command(text: str) -> bool:
    """Return whether `text` starts with a well-known program, or runs a script such as `./build.sh` or `./gradlew`."""
    program, _, arguments = text.strip().partition(" ")
    if program.startswith("./"):
        return bool(arguments) or program.endswith(".sh") or program.removeprefix("./").isalnum()
    return program in _PROGRAMS


@cached
def sentences(text: str) -> list[Sentence]:
    """Return the sentences of a Markdown text, without fenced blocks and lines that start an HTML comment.

    The commands in a shell fence are available as the `items` of the sentence that introduces the fence.
    """
    result: list[Sentence] = []
    lead: Sentence | None = None
    heading = ""
    for block in blocks(text):
        is_shell_command = block.kind == "code" and block.language in SHELL_FENCES and block.lines[0][0] != "#"
        if is_shell_command and lead:
            command = block.lines[0][:_MAX_COMMAND_CHARS]
            lead.items.append(Sentence(block.line, command, shape=COMMAND, paths=[], commands=[command], lead=lead))
        if block.language is not None or block.kind in ("fence", "comment"):
            continue
        for index, paragraph in _paragraphs(block):
            kind = block.kind if index == block.line else "text"
            found = [_parse_sentence(index, part) for part in _split_sentences(paragraph[:_MAX_PARAGRAPH_CHARS])]
            for sentence in found:
                sentence.heading, sentence.lead = heading, lead
            if lead and (kind in ("item", "row") or not lead.items):
                lead.items.append(found[0])
            if kind == "heading":
                heading = found[0].shape
            if kind == "heading" or found[-1].shape.endswith(":"):
                lead = found[-1]
            elif kind == "text":
                lead = None
            result += found
    return result


def _paragraphs(block: Block) -> list[tuple[int, str]]:
    """Join the wrapped lines of a block, and return the line index and the text of each part.

    A new part starts after a line that ends in a full stop, a colon or bold text.
    """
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


def _split_sentences(paragraph: str) -> list[str]:
    return _SENTENCE_BREAK.split(paragraph) if _POSSIBLE_BREAK.search(paragraph) else [paragraph]


def _parse_sentence(line: int, text: str) -> Sentence:
    """Return a sentence with its shape, paths and commands. The caller sets its context."""
    paths: list[str] = []
    commands: list[str] = []

    def extract(found: re.Match[str]) -> str:
        code, link_target, unquoted = found.groups()
        if code and is_command(code):
            commands.append(code)
            return COMMAND
        candidate = code or link_target or unquoted.rstrip(".")
        if is_path(candidate, quoted=unquoted is None):
            paths.append(candidate.removeprefix("@"))
            return PATH
        return code or found[0]

    shape = text.replace(PATH, "").replace(COMMAND, "")
    if "`" in shape or "/" in shape or _INNER_DOT_OR_LINK.search(shape):
        shape = _CANDIDATE.sub(extract, shape)
    shape = composed(shape).lower().replace("*", "").replace("’", "'").replace("ё", "е")
    return Sentence(line, text, " ".join(shape.split()), paths, commands)
