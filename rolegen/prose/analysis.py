"""The cached analysis of a prompt: its instructions, its paths and its zone."""

from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from rolegen.core.cache import cached
from rolegen.core.regex import regex
from rolegen.prose import instructions
from rolegen.prose.instructions import Instruction
from rolegen.prose.scope import Scope, stated_scope
from rolegen.prose.sentences import Sentence, sentences

# Parse a path as it is written in prose, such as `docs/style.md#naming` or `src/app.py:12`.

# Anything that could be a path: "src/app.py", ".env", but also "and/or". Callers check it against the repository.
PATH_LIKE = regex(r"(?<![\w./~$@:*\\}>)\]-])[\w~$@-]*+(?:/|\.(?=[\w./]))[\w.$@*<>{}/\[\]-]*")
# A position after a path: ":12", ":L10-20", "::test_name".
_POSITION = regex(r"::.*|:L?[\d-]+$")
# A sign that a path is not one fixed file of the project: "*", "<name>", "$DIR", "taskN", "STEP_X_LOG", "YYYY",
# "path/to", or a start such as "/", "~" or "OUTPUT/".
_NOT_LITERAL = regex(
    r"[*<>{}\[\]$|…]|^[~/]|\.\.\.|[a-z]N\b|[-_][NX][-_.]|NNN|XX|YYYY|path[/_-]to|[-_/]name\.|^[A-Z_]{3,}/"
)


class PathReference(NamedTuple):
    """A path that a text mentions."""

    path: str
    """The path, without a leading `./`, line numbers or a test name."""
    anchor: str
    """The text after `#`, with percent escapes decoded. It is empty if there is no `#`."""

    @property
    def name(self) -> str:
        """The last part of the path."""
        return self.path.rstrip("/").rpartition("/")[2]


def is_literal(path: str) -> bool:
    """Return whether this is one fixed path in the project, and not a glob, a placeholder or an absolute path."""
    return not _NOT_LITERAL.search(path)


def reference(written: str) -> PathReference:
    """Return the path and the anchor in text such as `./docs/style.md#naming`."""
    path, _, anchor = written.partition("#")
    return PathReference(_POSITION.sub("", path).removeprefix("./"), unquote(anchor))


# The cached analysis of a prompt: its instructions, its paths and its zone.

_UPDATE_VERBS = ("update", "edit", "append", "log", "обнови", "допиши")


class PromptAnalysis:
    """The instructions and the paths in one prompt. Each property is computed on first use."""

    def __init__(self, prompt: str) -> None:
        self._sentences = sentences(prompt)

    @cached_property
    def writes(self) -> list[Instruction]:
        """The instructions to write a file."""
        return instructions.writes(self._sentences)

    @cached_property
    def runs(self) -> list[Instruction]:
        """The instructions to run a command."""
        return instructions.runs(self._sentences)

    @cached_property
    def reads(self) -> list[Instruction]:
        """The instructions to read a file."""
        return instructions.reads(self._sentences)

    @cached_property
    def read_paths(self) -> dict[str, Sentence]:
        """The files that it says to read, each with the sentence that says so."""
        return {reference(order.subject).path: order.sentence for order in self.reads}

    @cached_property
    def paths(self) -> list[str]:
        """Every path that is mentioned outside a fence, whether or not it is part of an instruction."""
        return [path for sentence in self._sentences for path in sentence.paths]


@cached
def analyse_prompt(prompt: str) -> PromptAnalysis:
    """Return the analysis of a prompt. Roles with the same prompt share one result."""
    return PromptAnalysis(prompt)


@cached
def scope(prompt: str, description: str) -> Scope:
    """Return where a role may write, according to its text. The first of these that exists is used:

    1. a limit in the prompt;
    2. a limit in the description;
    3. the files that the role is told to write, unless it is also told to implement or fix something;
    4. a statement that the role is read-only.
    """
    in_prompt = stated_scope(prompt)
    if in_prompt.zone:
        return in_prompt
    in_description = stated_scope(description)
    if in_description.zone:
        return in_description
    outputs = [order for order in analyse_prompt(prompt).writes if order.subject and not _updates_existing_file(order)]
    if outputs and not instructions.builds(sentences(prompt)):
        return Scope(outputs[0].sentence, tuple(order.subject for order in outputs))
    return Scope(nothing=in_prompt.nothing or in_description.nothing)


def _updates_existing_file(order: Instruction) -> bool:
    """Return whether this is a side task such as "Update CHANGELOG.md", which does not say where the main work goes."""
    return order.sentence.shape.startswith(_UPDATE_VERBS)
