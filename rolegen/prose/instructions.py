"""Find the instructions in a prompt that tell its role to write or read a file, run a command or use a tool.

The patterns are matched against `Sentence.shape`, which is in lower case and has `§` in place of each path and `¤` in
place of each command.
"""

import re
from typing import NamedTuple

from rolegen.core.regex import regex
from rolegen.prose.patterns import Bilingual
from rolegen.prose.sentences import COMMAND, PATH, Sentence

# What comes before an English imperative: the start of a sentence or clause, then words such as "first" or "you must".
# "The user will run …" and "never run …" do not match.
_EN = r"""(?:^|[:,—–]~|~-~|\b(?:and|then)~)
    (?:(?:first|then|next|finally|always|also|now|please|only|you|must|should|will|need~to|have~to),?~)*"""
# A Russian imperative is recognised by its ending, so it can be anywhere in the sentence, except after "не".
_RU = r"(?<!не~)\b"

# "write the report to §", "create §", "output: §", "save your verdict to a file", "запиши отчет в §".
# The match ends just before the path.
_WRITES = Bilingual(
    rf"""{_EN}(?:(?:write|save|record|append|store|put|log|output)(?:~(?!from\b|in~the~format|like\b)\S+){{0,6}}?
            ~(?:to|into|in|at|under|as):?(?:~(?:the|a|file|new))*
        |(?:write|create|save|update|edit)(?:~(?:only|the|a|an|new|file|files|your|own|verdict|report):?)*)(?:~(?=§)
        |(?<=:)$)
    | {_EN}create(?:~\S+){{1,5}}?~under~(?=§) | ^output(?:~file)?:(?:(?:~\S+){{0,4}}?~(?:at|to|in))?~(?=§)
    | {_EN}(?:write|save|record)~(?:\S+~){{0,4}}?(?:verdict|report|review)~(?:file|to~(?:a~|its~own~|the~)?(?:file
        |disk))\b""",
    rf"""{_RU}(?:пиши|запиши|записывай|сохрани|сохраняй|создай|допиши|обнови)(?:те)?(?:~(?!из\b|по\b)\S+){{0,5}}?~(?=§)
    | {_RU}(?:пиши|запиши|сохрани|создай)(?:те)?~(?:\S+~){{0,3}}?(?:в~)?файл""",
    cues="write save record append store put log create update edit",
)
# "run ¤", "run the tests", "execute these commands:", "запусти ¤".
_RUNS = Bilingual(
    rf"""{_EN}(?:re-?)?(?:run|execute)(?:(?:~\S+){{0,4}}?~\(?¤
        |~(?:the~|all~|its~)*(?:\w+~)?(?:tests|test~suite|linters?|build)\b|(?:~\S+){{0,4}}:$|:$|:~¤)""",
    rf"""{_RU}(?:запусти|запускай|выполни|прогони)(?:те)?(?:(?:~\S+){{0,3}}?~¤|~(?:все~)?(?:тесты|линтер|сборку)|
        (?:~\S+){{0,3}}:$)""",
    cues="run execute",
)
# "read §", "open these files:", "the checklist in §", "check it against §", "прочитай §".
# The match ends just before the path.
_READS = Bilingual(
    rf"""{_EN}(?:re-?)?(?:read|open|consult|load|follow|study|see|refer~to|apply|obey)(?:~(?!to\b|into\b|from\b|write)\S+){{0,6}}?~\(?(?=§)
    | {_EN}(?:read|open|consult|load)(?:~\S+){{0,5}}:$
    | ^(?!(?:document|record|write|define|put|keep|add|store|save)\b).*?
        \b(?:rules|checklist|conventions|policy|standards|criteria|guidelines|points?)
        ~(?:\S+~){{0,2}}?(?:in|from|of|at)~(?=§)
    | \b(?:check|verify|review)\b.{{0,40}}\bagainst~(?=§)""",
    rf"""{_RU}(?:прочитай|прочти|читай|открой|изучи|следуй|сверься|сверяйся|см\.?)(?:те)?(?:~\S+){{0,5}}?~(?=§)
    | \b(?:правил\w*|чек-?лист\w*|требовани\w+)~(?:\S+~)?(?:из|в)~(?=§)""",
    cues="read open consult load follow study see refer apply obey in~§ from~§ of~§ at~§ against",
)
# A word that makes an instruction conditional, optional, negative or an example: "if", "optionally", "never",
# "such as". A question also matches.
_HEDGED = Bilingual(
    r"""\b(?:if|unless|whichever|optional\w*|when~(?:present|available|it~exists)|where~(?:present|available)|e\.g
        |example
        |such~as|like|similar|equivalent|etc|never|not|don't|no|for~any)\b | \?$""",
    r"\b(?:если|при~наличии|например|вроде|опционально|не|нельзя)\b",
)
# A word which suggests that the instruction is not for the role itself: "user", "recommend", "template", "forbidden".
_NOT_FOR_THE_ROLE = Bilingual(
    r"""\b(?:user|caller|developer|orchestrator|parent|conductor|human|they|suggest\w*|recommend\w*|ask|tell|delegate
        |examples?|template|output~format|forbidden|prohibited|anti-?patterns?)\b""",
    r"\b(?:пользовател|оркестратор|попроси|предлож|пример|шаблон|запрещ)",
)
# "implement …", "fix the …", "write the tests", "исправь …".
_BUILDS = Bilingual(
    rf"""{_EN}(?:implement|(?:fix|refactor|build)~(?:the|any|all|each|it|them|what)|apply~(?:the~)?(?:fix|change
        |patch)\w*|write~(?:the~)?(?:code|tests))\b""",
    rf"{_RU}(?:реализуй|исправь|исправляй|почини|напиши~(?:код|тесты))",
    cues="implement fix refactor build apply write",
)
# "use the websearch tool", "call mcp__wiki__get_page", "load it with the skill tool", "вызови webfetch".
_USES = Bilingual(
    rf"""{_EN}(?:use|call|invoke|run)(?:~the)?~(?=[a-z])
    | ^(?!.*\b(?:is|are|was|were|been|it's|you're)\b){_EN}[a-z]+(?<![^s]s)\b.{{0,80}}?~(?:with|using|via)~the
        ~(?=[\w-]+~tool\b)""",
    rf"{_RU}(?:используй|вызови|вызывай)(?:те)?(?:~инструмент)?~(?=[a-z])",
    cues="use call invoke run tool",
)
# "webfetch", "skill tool", "websearch and webfetch".
_TOOL_LIST = regex(r"([\w-]+(?:(?:,? and |, )[\w-]+){0,3})(?![\w*/-]|\.\w)( tools?\b)?")
# A word that forbids a tool, offers another, or makes it depend on being there.
_TOOL_IS_OPTIONAL = Bilingual(
    r"""\b(?:never|not|don't|cannot|can't|avoid|or|optional\w*|(?:un)?available|access|enabled|granted|present|configured
        |installed|connected|have|otherwise|fall~?back|e\.g|example|such~as|main~(?:agent|session|thread))\b | \?$""",
    r"\b(?:не|нельзя|или|при~наличии|доступ\w*|например|иначе)\b",
)
# Any number of paths in a row: "§, § and §".
_PATH_LIST = regex(rf"(?:{PATH}(?:,? (?:and |и |then )?)?)*")


class Instruction(NamedTuple):
    """An unconditional instruction to the role."""

    sentence: Sentence
    subject: str
    """The path, the command or the tool. It is empty if the sentence does not name one, as in "Run the tests"."""


def writes(prompt: list[Sentence]) -> list[Instruction]:
    """Return the instructions to write a file, one for each path."""
    found = []
    for sentence in prompt:
        shape = sentence.shape
        may_name_file = sentence.paths or sentence.items or "file" in shape or "файл" in shape or "disk" in shape
        verb = _WRITES.search(shape) if may_name_file else None
        if not verb or not _is_unconditional(sentence, verb.end()):
            continue
        if with_paths := _orders_for_paths(sentence, verb.end()):
            found += with_paths
        elif not shape.endswith(":"):
            found.append(Instruction(sentence, ""))
    return found


def runs(prompt: list[Sentence]) -> list[Instruction]:
    """Return the instructions to run a command. A sentence gives at most one, with its first command."""
    found = []
    for sentence in prompt:
        verb = _RUNS.search(sentence.shape)
        if not verb or not _is_unconditional(sentence, verb.end()):
            continue
        listed_commands = [item.commands[0] for item in sentence.items if item.shape.startswith(COMMAND)]
        if verb[0].endswith(":") and not listed_commands:
            continue  # "Run these checks:" is followed by something other than commands.
        commands = sentence.commands + listed_commands
        found.append(Instruction(sentence, commands[0] if commands else ""))
    return found


def reads(prompt: list[Sentence]) -> list[Instruction]:
    """Return the instructions to read a file, one for each path.

    Unlike in `writes` and `runs`, a condition after the path also excludes it: "Read a.md if it exists".
    """
    found = []
    for sentence in prompt:
        verb = _READS.search(sentence.shape) if sentence.paths or sentence.items else None
        if verb and _is_unconditional(sentence):
            with_paths = _orders_for_paths(sentence, verb.end())
            found += [order for order in with_paths if not _HEDGED.search(order.sentence.shape)]
    return found


def uses(prompt: list[Sentence]) -> list[Instruction]:
    """Return the instructions to use something that is written like a tool's name.

    Unlike in `runs`, a condition does not exclude one: the role needs the tool when the condition holds.
    """
    found = []
    for sentence in prompt:
        verb = _USES.search(sentence.shape)
        listed = verb and _TOOL_LIST.match(sentence.shape, verb.end())
        if not verb or not listed or _TOOL_IS_OPTIONAL.search(sentence.shape):
            continue
        before = f"{sentence.lead.shape if sentence.lead else ''} {sentence.shape[: verb.end()]}"
        if _NOT_FOR_THE_ROLE.search(f"{sentence.heading} {before}") or _TOOL_IS_OPTIONAL.search(before):
            continue
        names = re.split(r",? and |, ", listed[1])
        for mark, name in dict.fromkeys(re.findall(r"(`?)([\w-]+)", sentence.text)):
            # A plain word such as "Read" needs backticks or the word "tool".
            if name.lower() in names and (mark or listed[2] or re.search(r"_|[a-z][A-Z]", name)):
                found.append(Instruction(sentence, name))
    return found


def builds(prompt: list[Sentence]) -> bool:
    """Return whether the role is told to implement or fix something. Writing a report does not count."""
    for sentence in prompt:
        verb = _BUILDS.search(sentence.shape)
        if verb and _is_unconditional(sentence, verb.end()):
            return True
    return False


def _is_unconditional(sentence: Sentence, end: int | None = None) -> bool:
    """Return whether the sentence applies to the role itself, with no condition.

    This looks at its shape up to the offset `end`, at the line that introduces it, and at its heading.
    """
    introduction = sentence.lead.shape if sentence.lead else ""
    for text in (sentence.shape[:end], introduction):
        if _HEDGED.search(text) or _NOT_FOR_THE_ROLE.search(text):
            return False
    return not _NOT_FOR_THE_ROLE.search(sentence.heading)


def _orders_for_paths(sentence: Sentence, start: int) -> list[Instruction]:
    """Return an order for each path in the list of paths that begins at the offset `start` of the shape.

    If the sentence ends there, as "Read these files:" does, use the list items under it that start with a path.
    """
    if start == len(sentence.shape):
        return [Instruction(item, item.paths[0]) for item in sentence.items if item.shape.startswith(PATH)]
    path_list = _PATH_LIST.match(sentence.shape, start)
    end = path_list.end() if path_list else start
    return [Instruction(sentence, path) for path in sentence.paths_between(start, end)]
