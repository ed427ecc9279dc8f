"""Normalise a statement, such as a checklist item, so that two wordings of it can be compared."""

import re
from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.core.regex import regex
from rolegen.prose.patterns import composed, spaced_regex, words

# English and Russian word lists, used to distinguish a change of meaning from a change of wording.

# A mark is a token that replaces all words with one logical function: NOT replaces "never", "no" and "нельзя".
# UPPER and LOWER replace the words for an upper or a lower bound, such as "at most" and "at least".
NOT, MUST, SHOULD, MAY, UPPER, LOWER = "<not>", "<must>", "<should>", "<may>", "<upper>", "<lower>"

# Stop words, which are ignored: articles, auxiliaries, prepositions and very general verbs.
STOP_WORDS = words(
    """a an the this that these those it its they their them you your we our is are be been being was were am do
    does did has have had having will would get gets got to of in on at by for from with within into inside as
    and then also so than there here which who please just still all every each any always both whole entire
    make makes sure ensure ensures stay stays remain remains keep keeps kept left leave leaves come comes go goes
    ship ships contain contains include includes carry carries via through using use uses used per own s about
    и а но же ли бы в во на с со к ко по из от у о об для это этот эта эти то тот все всех вся весь каждый каждая
    каждое каждую каждой каждого любой любая любые всегда есть быть был была было будет является ты вы мы свой
    своя свои имеет имеют иметь содержит содержат остается остаются чем что через"""
)
_WORDS_BY_MARK = {
    NOT: """not no never none nothing nobody neither nor without cannot avoid avoids forbidden prohibited banned
        disallowed не нет ни без никогда нельзя запрещено запрещены запрещается избегай отсутствуют""",
    MUST: """must shall required mandatory need needs
        должен должна должно должны обязан обязательно необходимо нужно надо""",
    SHOULD: "should ought recommended preferably ideally следует желательно рекомендуется стоит",
    MAY: "may can might could optional optionally allowed permitted можно может могут можешь допускается разрешено",
}
# The mark for each word of negation, obligation or permission.
MARKS = {word: mark for mark, listed in _WORDS_BY_MARK.items() for word in listed.split()}
_WORDS_BY_BOUND = {
    UPPER: """most max maximum under below less fewer shorter smaller lower faster up within < <= ≤
        менее меньше ниже короче максимум до быстрее""",
    LOWER: """least min minimum over above more greater longer larger higher exceed exceeds exceeding slower > >= ≥
        более больше выше длиннее минимум свыше превышает превышать дольше""",
}
# The mark for each word that makes a number a limit. It applies only near a number: "under 5 ms", but not "under src".
BOUNDS = {word: bound for bound, listed in _WORDS_BY_BOUND.items() for word in listed.split()}
# Words that change the cases to which a statement applies.
LIMITERS = words("only unless except some most or только кроме некоторые или")
# Words that start a reason, an example or a cross-reference.
ASIDES = words("because since e.g i.e see потому например см")

# The words for 0 to 19, and for 20 to 100 in steps of ten. "|" separates one value from the next.
_SMALL_NUMBERS = (
    "zero ноль|one single один одна одно одного одной|two twice два две двух|three три трех|four четыре четырех|"
    "five пять пяти|six шесть шести|seven семь семи|eight восемь восьми|nine девять девяти|ten десять десяти|"
    "eleven|twelve двенадцать|thirteen|fourteen|fifteen пятнадцать|sixteen|seventeen|eighteen|nineteen"
)
_TENS = (
    "twenty двадцать двадцати|thirty тридцать тридцати|forty сорок сорока|fifty пятьдесят пятидесяти|"
    "sixty шестьдесят|seventy семьдесят|eighty восемьдесят|ninety девяносто|hundred сто ста"
)
# The value of each number word.
NUMBERS = {word: value for value, listed in enumerate(_SMALL_NUMBERS.split("|")) for word in listed.split()}
NUMBERS |= {word: 10 * tens for tens, listed in enumerate(_TENS.split("|"), start=2) for word in listed.split()}

_WORDS_BY_UNIT = {
    ("%", 1): "% percent pct процент процента процентов",
    ("ms", 1): "ms msec millisecond milliseconds мс миллисекунд",
    ("ms", 1000): "s sec secs second seconds сек секунд секунды секунда",
    ("ms", 60_000): "min mins minute minutes мин минут минуты минута",
    ("ms", 3_600_000): "h hr hrs hour hours час часа часов",
    ("ms", 86_400_000): "day days день дня дней",
    ("ms", 604_800_000): "week weeks неделя недели недель",
    ("bytes", 1): "byte bytes байт",
    ("bytes", 1000): "kb kib kilobyte kilobytes кб килобайт",
    ("bytes", 10**6): "mb mib megabyte megabytes мб мегабайт",
    ("bytes", 10**9): "gb gib gigabyte gigabytes гб гигабайт",
}
# The base unit and the multiplier for each unit word: "seconds" is ("ms", 1000).
UNITS = {word: unit for unit, listed in _WORDS_BY_UNIT.items() for word in listed.split()}

# Groups of words, separated by "|" or a line break. A word can be in several groups.
_SYNONYMS = """
earlier previous prior former|или либо
check verify confirm validate inspect examine review assert test|run ran execute invoke launch call perform trigger
pass succeed green successful clean|fail break broken red|remove delete drop erase strip eliminate discard purge clear
add insert append introduce create write written wrote provide supply give given make made generate produce define
change modify edit alter update touch adjust revise amend|fix repair correct resolve address mend solve
document describe record note explain mention list name state entry cover capture specify declare cite reference
show shown display print output emit present surface render expose reveal report|start begin boot
finish complete end done|stop halt abort terminate|error failure fault|bug defect issue problem
grow increase rise gain expand|shrink decrease reduce|big large huge
small tiny little short brief concise minimal compact|fast quick rapid|folder directory dir
function method routine procedure|parameter argument arg param option flag|doc docs documentation manual guide
config configuration setting|repo repository project codebase|db database|dependency dep package library
secret credential|pr mr|ticket task issue|test spec|route endpoint|new added fresh|public exported|private internal
skip ignore omit bypass|ask request call query|return reply respond response answer yield|need require demand
allow permit let accept|prevent block reject refuse deny|get fetch retrieve obtain load read|send sent submit post
save store persist hold held put place locate live reside sit belong|build built compile|deploy release publish
before prior ahead|after following once|when whenever if|bump raise increment increase|raise throw thrown
match follow agree conform obey respect adhere comply satisfy meet met|select choose pick|find found locate detect
handle process manage|message text string|color colour|behavior behaviour|license licence|limit cap bound restrict
empty blank clean fresh|old legacy outdated obsolete stale|appear occur present exist land leak reach end
accompany attach|rollback revert undo|unique distinct|root underlying real actual|unused dead
clear descriptive meaningful readable helpful|approve approval sign|take took last finish complete
work function operate|mock stub fake|pin lock freeze|sanitize sanitise escape|image picture|environment env
log logging|change diff patch|changes modifications edits|code source|point item|line row|mark label tag|serve deliver
wrap enclose|split divide|проверять проверить проверь убедись валидировать валидируются
запускать запусти выполнять выполни прогони|проходят проходить успешны зеленые|удалять удали убирать убери
изменения правки изменять менять править
описаны описать документированы задокументированы отражены указаны записаны перечислены|функция метод|ошибка сбой
папка каталог директория|логи журнал журналы|попадают пишутся выводятся оказываются записываются|задача тикет
исправлять исправь чинить|добавлять добавь создавать создай пиши напиши|перед до|когда если|занимает длится
использовать применять используй|хранятся лежат находятся хранить держать|новый добавленный|обновлен обновить актуален
"""
# An inflectional ending after at least three letters: "-ed", "-ing", "-ations"; "-ами", "-ого", "-ы".
_EN_ENDING = regex(r"(?<=\w{3})(?:ie[sd]|ations?|ing|ed|es|(?<!s)s|ly|e|y)$")
_RU_ENDING = regex(r"(?<=\w{3})(?:[ая]ми|[ое](?:го|му)|[аяыи][хм]|[ое][вм]|[аеиоуыэюяйь]+)$")
_RU_STEM_LETTERS = 5
# A stem that is no longer than this is too short to be shortened further, or to be matched as a prefix.
_SHORT_STEM_LETTERS = 3


def stem(word: str) -> str:
    """Return a rough stem of a lower-case word: "tests", "tested" and "testing" all give "test"."""
    if not word.isascii():
        return _RU_ENDING.sub("", word)[:_RU_STEM_LETTERS]
    # A word can have up to three endings, as "supposedly" has.
    result = _EN_ENDING.sub("", _EN_ENDING.sub("", _EN_ENDING.sub("", word)))
    ends_in_double_letter = len(result) > _SHORT_STEM_LETTERS and result[-1] == result[-2]
    return result[:-1] if ends_in_double_letter else result


def are_synonyms(first: str, second: str) -> bool:
    """Return whether two stems are listed as synonyms, or one starts with the other ("config" and "configur")."""
    short, long = sorted((first, second), key=len)
    is_same_word = len(short) > _SHORT_STEM_LETTERS and long.startswith(short)
    groups = _groups_by_stem()
    return is_same_word or not groups.get(first, set()).isdisjoint(groups.get(second, ()))


def common_form(key: str) -> str:
    """Return a value that is the same for a stem and most of its synonyms."""
    groups = _groups_by_stem().get(key)
    return f"<group {max(groups)}>" if groups else key


@cached
def _groups_by_stem() -> dict[str, set[int]]:
    """Return, for each stem in `_SYNONYMS`, the indexes of the groups that contain it."""
    groups: dict[str, set[int]] = {}
    for index, group in enumerate(re.split(r"[|\n]", _SYNONYMS)):
        for word in group.split():
            groups.setdefault(stem(word), set()).add(index)
    return groups


# Normalise a statement, such as a checklist item, so that two wordings of it can be compared.
#
# "Requests take at most 2 seconds" becomes the terms `request`, `tak`, `<upper>` and `2000ms`.

# Thresholds for `topic_similarity`: two statements are about the same thing, or one is a rewording of the other.
CLOSE = 0.5
SAME_POINT = 0.75

_MAX_STATEMENT_CHARS = 1000
# After this many tokens, a dash or a semicolon starts an explanation. An earlier one is part of the statement.
_MIN_TOKENS_BEFORE_REASON = 5
# A word such as "under" is a bound only if a number is at most this many tokens away.
_MAX_BOUND_DISTANCE = 4
# A negation reverses a bound only if it is among this many terms before the bound.
_MAX_NEGATION_DISTANCE = 3

# "[text](url)". The group is the text.
_LINK = regex(r"\[([^\]\[]*)\]\([^)\s]*\)")
# Group 1 is the content of a code span. Group 2 is a sign (">=", "%", "(", "—"), a number ("1,000"), or a word, which
# may be a flag or a path ("--fix", "src/**").
_TOKEN = regex(
    r"""`([^`]+)`|([<>]=?|[≤≥%()—–;]|\d{1,3}(?:,\d{3})+
    |(?:--?|\.{0,2}/|\.)?[^\W_](?:[^\s`,;()\[\]|"“”«»<>%—–]*[^\W_])?(?:/\**)?)""",
    re.VERBOSE,
)
# One Chinese or Japanese character, or a full-width sign.
_CJK_CHAR = spaced_regex("[\u3001-\u9fff\uff00-\uffef]")
# A label at the start of a statement: "**Tests:** ", "Code style: ", "[blocker] ".
_LABEL = regex(r"(?:[*_]{2}[^*`]{2,40}?(?:[:.][*_]{2}|[*_]{2}\s*[:—–-])|[^\s:`]+(?: [^\s:`]+){0,2}:|\[\w[\w -]*\])\s")
# An opening that does not change the meaning: "Check that ", "Убедись, что ".
_LEAD_IN = regex(r"^(?:(?:[Cc]heck|[Vv]erify|[Cc]onfirm) (?:that|whether)|(?:[Пп]роверь|[Уу]бедись),? что) ")
# A number and the letters attached to it: "90", "1.5s", "80-column".
_AMOUNT = regex(r"(\d{1,15}(?:[.,]\d{1,9})?)-?([^\W\d]*)")
# A word that looks like code even without backticks: "--fix", ".env", "user_id", "src/", "utf8".
_LOOKS_LIKE_CODE = regex(r"^--?\w|^\.\w|\w[._=:]\w|/$|/.*[./*]|\d")
# "don't", "isn't", "can't". The group is the verb, except for "can't" and "won't".
_CONTRACTION = regex(r"\b(?:(do|does|did|is|are|must|should|has|have)n['’]t|(?:can|won)['’]t)\b", re.I)
# A word such as "None" in quotes, which is a value and negates nothing.
_QUOTED_VALUE = regex(r'["“](none|no|not|never|nothing|optional|required|нет)["”]', re.IGNORECASE)
_MARKS_OUTSIDE_TOPIC = frozenset({NOT, MUST, SHOULD, MAY})

_Token = tuple[str, int, bool]
"""A word as it was written, then its `Term.span` and its `Term.aside`."""


class Term(NamedTuple):
    """One word of a statement, in normalised form."""

    key: str
    """The form that is compared: a stem, a mark such as `<not>`, a number with its base unit, or a piece of code."""
    kind: str
    """`word`, `mark`, `number` or `code`. `word_lists` defines the marks."""
    text: str
    """The word as it was written, for use in messages."""
    aside: bool = False
    """Whether it is in a label, in parentheses or in a reason. A copy may drop or reword those parts."""
    span: int = 0
    """For a `code` term in backticks, which code span of the statement contains it, from 1. Otherwise 0."""


class Meaning(NamedTuple):
    """A statement in normalised form."""

    terms: tuple[Term, ...]
    """Its terms in order. Stop words such as "the" are omitted."""
    key: tuple[str, ...]
    """The keys of all terms but "must". Statements that differ only in formatting or grammar have the same `key`."""
    topic: frozenset[str]
    """What it is about: all keys but negations and modal words such as "should", with "#" for any number."""
    core: frozenset[str]
    """The same as `topic`, but without asides."""
    size: int
    """The number of words, including stop words."""


@cached
def meaning(text: str) -> Meaning:
    """Return the normalised form of one statement."""
    tokens = _tokenize(_simplify(text))
    terms = _terms(tokens)
    main_terms = [term for term in terms if not term.aside] or terms
    return Meaning(
        terms=tuple(terms),
        key=tuple(term.key for term in terms if term.key != MUST),
        topic=_topic(terms),
        core=_topic(main_terms),
        size=len(tokens),
    )


def topic_similarity(first: Meaning, second: Meaning) -> float:
    """Return how similar the topics of two statements are, from 0 to 1.

    Word order, negation and the values of numbers are ignored. The score is the Dice coefficient of the two sets of
    keys, with or without asides, whichever is higher.
    """
    pairs = ((first.topic, second.topic), (first.core, second.core))
    return max(2 * len(a & b) / (len(a) + len(b) or 1) for a, b in pairs)


def _simplify(text: str) -> str:
    """Return `text` with contractions expanded, and without link targets or an opening such as "Check that"."""
    text = composed(text[:_MAX_STATEMENT_CHARS])
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    if "t" in text and ("'" in text or "’" in text):
        text = _CONTRACTION.sub(lambda found: f"{found[1] or ''} not", text)
    if '"' in text or "“" in text:
        text = _QUOTED_VALUE.sub(r"`\1`", text)
    return _LEAD_IN.sub("", spaced(text))


def spaced(text: str) -> str:
    """Return the text with each Chinese or Japanese character as a word, since those have no spaces between words."""
    return _CJK_CHAR.sub(r" \g<0> ", text) if not text.isascii() and max(text) > "\u3000" else text


def _tokenize(text: str) -> list[_Token]:
    """Return the words of `text`. Code spans are split at spaces, and ordinary words at hyphens."""
    label = _LABEL.match(text)
    # It is a label only if at least three words follow it.
    label_end = label.end() if label and text.count(" ", label.end()) > 1 else 0
    tokens: list[_Token] = []
    open_parentheses = 0
    span = 0
    in_reason = False
    for found in _TOKEN.finditer(text):
        code, word = found.groups()
        if word == "(":
            open_parentheses += 1
        elif word == ")":
            open_parentheses = max(0, open_parentheses - 1)
        elif word in ("—", "–", ";"):
            in_reason = in_reason or len(tokens) >= _MIN_TOKENS_BEFORE_REASON
        else:
            in_reason = in_reason or word in ASIDES
            aside = open_parentheses > 0 or in_reason or found.start() < label_end
            if word is None:
                span += 1
                tokens += [(part, span, aside) for part in code.split()]
            elif "-" in word[1:] and not _LOOKS_LIKE_CODE.search(word):
                tokens += [(part, 0, aside) for part in word.split("-") if part]
            else:
                tokens.append((word, 0, aside))
    return tokens


def _terms(tokens: list[_Token]) -> list[Term]:
    """Return the terms for a statement's tokens. A number and its unit become one term."""
    words = [word for word, _, _ in tokens]
    classified = [_classify(word) for word in words]
    number_indexes = [index for index, term in enumerate(classified) if term and term.kind == "number"]
    terms: list[Term] = []
    is_used_as_unit = False
    for index, (word, span, aside) in enumerate(tokens):
        if is_used_as_unit:
            is_used_as_unit = False
            continue
        term = classified[index]
        may_be_bound = number_indexes and not span and word.lower() in BOUNDS
        if may_be_bound and any(abs(index - other) <= _MAX_BOUND_DISTANCE for other in number_indexes):
            _add_bound(terms, Term(BOUNDS[word.lower()], "mark", word, aside))
        elif span and (term is None or term.kind != "number"):
            # In backticks, a stop word or a word such as "not" is code and is kept as written.
            key = term.key if term and term.kind != "mark" else word
            terms.append(Term(key, "code", word, aside, span))
        elif term:
            if aside:
                term = term._replace(aside=True)
            if term.kind == "number":
                next_word = words[index + 1] if index + 1 < len(words) else ""
                term, is_used_as_unit = _with_unit(term, next_word)
            terms.append(term)
    return terms


@cached
def _classify(written: str) -> Term | None:
    """Return the term for one word without regard to its context, or None for a stop word."""
    word = written.lower().replace("ё", "е").removesuffix("'s").removesuffix("’s")
    if word in MARKS:
        return Term(MARKS[word], "mark", written)
    if word in NUMBERS:
        return Term(str(NUMBERS[word]), "number", written)
    if word[0].isdigit():
        without_thousands_commas = re.sub(r",(?=\d{3}\b)", "", word)
        if _AMOUNT.fullmatch(without_thousands_commas):
            return Term(without_thousands_commas.replace(",", "."), "number", written)
    if _LOOKS_LIKE_CODE.search(word) and word not in ASIDES:
        return Term(word.removeprefix("./").rstrip("/"), "code", written)
    return None if word in STOP_WORDS else Term(stem(word), "word", written)


def _with_unit(number: Term, next_word: str) -> tuple[Term, bool]:
    """Return the number converted to its base unit ("2 s" gives "2000ms"), and whether `next_word` was its unit."""
    found = _AMOUNT.fullmatch(number.key)
    value, suffix = (found[1], found[2]) if found else (number.key, "")
    unit, scale = UNITS.get(suffix or next_word.lower(), (suffix, 1))
    key = f"{float(value) * scale:g}{unit}" if unit in ("ms", "bytes") else value + unit
    next_word_is_unit = not suffix and next_word.lower() in UNITS
    written = number.text
    if next_word_is_unit:
        written += next_word if next_word == "%" else f" {next_word}"
    return Term(key, "number", written, number.aside, number.span), next_word_is_unit


def _add_bound(terms: list[Term], bound: Term) -> None:
    """Append `bound` to `terms`, merged with an "or" or a negation before it.

    "No more than", "at or below" and "at most" all become one upper bound.
    """
    if terms and terms[-1].key == "or":
        terms.pop()
    for distance in range(1, min(len(terms), _MAX_NEGATION_DISTANCE) + 1):
        earlier = terms[-distance]
        if earlier.key != NOT:
            continue
        if distance > 1 and earlier.text.lower() in ("no", "без"):
            continue  # In "no file over 500 lines", "no" negates the noun and not the bound.
        del terms[-distance]
        opposite = UPPER if bound.key == LOWER else LOWER
        bound = bound._replace(key=opposite, text=f"{earlier.text} {bound.text}")
        break
    terms.append(bound)


def _topic(terms: list[Term]) -> frozenset[str]:
    return frozenset(
        "#" if term.kind == "number" else term.key for term in terms if term.key not in _MARKS_OUTSIDE_TOPIC
    )
