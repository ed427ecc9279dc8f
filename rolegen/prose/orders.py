"""What a prompt tells its role to do: write a file, run a command, read a file."""

import re
from typing import NamedTuple

from rolegen.prose.patterns import Bilingual
from rolegen.prose.sentences import COMMAND, PATH, Sentence

# An order starts a sentence or a clause. "The user will run …" and "never run …" are none.
_EN = r"""(?:^|[:,—–]~|~-~|\b(?:and|then)~)
    (?:(?:first|then|next|finally|always|also|now|please|only|you|must|should|will|need~to|have~to),?~)*"""
_RU = r"(?<!не~)\b"  # a Russian imperative is known by its ending, wherever it stands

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
_RUNS = Bilingual(
    rf"""{_EN}(?:re-?)?(?:run|execute)(?:(?:~\S+){{0,4}}?~\(?¤
        |~(?:the~|all~|its~)*(?:\w+~)?(?:tests|test~suite|linters?|build)\b|(?:~\S+){{0,4}}:$|:$|:~¤)""",
    rf"""{_RU}(?:запусти|запускай|выполни|прогони)(?:те)?(?:(?:~\S+){{0,3}}?~¤|~(?:все~)?(?:тесты|линтер|сборку)|
        (?:~\S+){{0,3}}:$)""",
    cues="run execute",
)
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
_HEDGED = Bilingual(
    r"""\b(?:if|unless|whichever|optional\w*|when~(?:present|available|it~exists)|where~(?:present|available)|e\.g
        |example
        |such~as|like|similar|equivalent|etc|never|not|don't|no|for~any)\b | \?$""",
    r"\b(?:если|при~наличии|например|вроде|опционально|не|нельзя)\b",
)
_SOMEONE_ELSE = Bilingual(
    r"""\b(?:user|caller|developer|orchestrator|parent|conductor|human|they|suggest\w*|recommend\w*|ask|tell|delegate
        |examples?|template|output~format|forbidden|prohibited|anti-?patterns?)\b""",
    r"\b(?:пользовател|оркестратор|попроси|предлож|пример|шаблон|запрещ)",
)
_BUILDS = Bilingual(
    rf"""{_EN}(?:implement|(?:fix|refactor|build)~(?:the|any|all|each|it|them|what)|apply~(?:the~)?(?:fix|change
        |patch)\w*|write~(?:the~)?(?:code|tests))\b""",
    rf"{_RU}(?:реализуй|исправь|исправляй|почини|напиши~(?:код|тесты))",
    cues="implement fix refactor build apply write",
)


class Order(NamedTuple):
    """`subject` is the path or the command; empty where the sentence names none."""

    sentence: Sentence
    subject: str


def _is_firm(sentence: Sentence, upto: int | None = None) -> bool:
    """Whether the sentence binds the role itself, with no condition."""
    around = [sentence.shape[:upto], sentence.lead.shape if sentence.lead else ""]
    return not any(_HEDGED.search(text) or _SOMEONE_ELSE.search(text) for text in around) and not (
        _SOMEONE_ELSE.search(sentence.heading)
    )


def _targets(sentence: Sentence, start: int) -> list[Order]:
    """The paths that follow a verb directly, or that lead the items of the list under it."""
    if start == len(sentence.shape):
        return [Order(item, item.paths[0]) for item in sentence.items if item.shape.startswith(PATH)]
    run = re.match(rf"(?:{PATH}(?:,? (?:and |и |then )?)?)*", sentence.shape[start:])
    return [Order(sentence, path) for path in sentence.paths_between(start, start + (run.end() if run else 0))]


def writes(said: list[Sentence]) -> list[Order]:
    found = []
    for sentence in said:
        shape = sentence.shape
        may_name_file = sentence.paths or sentence.items or "file" in shape or "файл" in shape or "disk" in shape
        if may_name_file and (verb := _WRITES.search(shape)) and _is_firm(sentence, verb.end()):
            named = _targets(sentence, verb.end())
            found += named if named or shape.endswith(":") else [Order(sentence, "")]
    return found


def runs(said: list[Sentence]) -> list[Order]:
    found = []
    for sentence in said:
        if (verb := _RUNS.search(sentence.shape)) and _is_firm(sentence, verb.end()):
            listed = [item.commands[0] for item in sentence.items if item.shape.startswith(COMMAND)]
            if listed or not verb[0].endswith(":"):
                found.append(Order(sentence, next(iter(sentence.commands + listed), "")))
    return found


def reads(said: list[Sentence]) -> list[Order]:
    found = []
    for sentence in said:
        if (sentence.paths or sentence.items) and (verb := _READS.search(sentence.shape)) and _is_firm(sentence):
            found += [order for order in _targets(sentence, verb.end()) if not _HEDGED.search(order.sentence.shape)]
    return found


def builds(said: list[Sentence]) -> bool:
    """Whether the role is told to change the product, beyond any report that it leaves."""
    return any((verb := _BUILDS.search(s.shape)) and _is_firm(s, verb.end()) for s in said)
