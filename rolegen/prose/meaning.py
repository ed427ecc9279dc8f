"""Normalise a statement, such as a checklist item, so that two wordings of it can be compared.

"Requests take at most 2 seconds" becomes the terms `request`, `tak`, `<upper>` and `2000ms`.
"""

import re
from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.prose import word_lists
from rolegen.prose.patterns import LazyPattern, composed
from rolegen.prose.word_lists import LOWER, MAY, MUST, NOT, SHOULD, UPPER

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
_LINK = re.compile(r"\[([^\]\[]*)\]\([^)\s]*\)")
# Group 1 is the content of a code span. Group 2 is a sign (">=", "%", "(", "—"), a number ("1,000"), or a word, which
# may be a flag or a path ("--fix", "src/**").
_TOKEN = re.compile(
    r"""`([^`]+)`|([<>]=?|[≤≥%()—–;]|\d{1,3}(?:,\d{3})+
    |(?:--?|\.{0,2}/|\.)?[^\W_](?:[^\s`,;()\[\]|"“”«»<>%—–]*[^\W_])?(?:/\**)?)""",
    re.VERBOSE,
)
# One Chinese or Japanese character, or a full-width sign.
_CJK_CHAR = LazyPattern("[\u3001-\u9fff\uff00-\uffef]")
# A label at the start of a statement: "**Tests:** ", "Code style: ", "[blocker] ".
_LABEL = re.compile(
    r"(?:[*_]{2}[^*`]{2,40}?(?:[:.][*_]{2}|[*_]{2}\s*[:—–-])|[^\s:`]+(?: [^\s:`]+){0,2}:|\[\w[\w -]*\])\s"
)
# An opening that does not change the meaning: "Check that ", "Убедись, что ".
_LEAD_IN = re.compile(r"^(?:(?:[Cc]heck|[Vv]erify|[Cc]onfirm) (?:that|whether)|(?:[Пп]роверь|[Уу]бедись),? что) ")
# A number and the letters attached to it: "90", "1.5s", "80-column".
_AMOUNT = re.compile(r"(\d{1,15}(?:[.,]\d{1,9})?)-?([^\W\d]*)")
# A word that looks like code even without backticks: "--fix", ".env", "user_id", "src/", "utf8".
_LOOKS_LIKE_CODE = re.compile(r"^--?\w|^\.\w|\w[._=:]\w|/$|/.*[./*]|\d")
# "don't", "isn't", "can't". The group is the verb, except for "can't" and "won't".
_CONTRACTION = re.compile(r"\b(?:(do|does|did|is|are|must|should|has|have)n['’]t|(?:can|won)['’]t)\b", re.I)
# A word such as "None" in quotes, which is a value and negates nothing.
_QUOTED_VALUE = re.compile(r'["“](none|no|not|never|nothing|optional|required|нет)["”]', re.IGNORECASE)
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
    if not text.isascii() and max(text) > "\u3000":
        # Chinese and Japanese have no spaces between words, so each character is treated as a word.
        text = _CJK_CHAR.compiled.sub(r" \g<0> ", text)
    return _LEAD_IN.sub("", text)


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
            in_reason = in_reason or word in word_lists.ASIDES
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
        may_be_bound = number_indexes and not span and word.lower() in word_lists.BOUNDS
        if may_be_bound and any(abs(index - other) <= _MAX_BOUND_DISTANCE for other in number_indexes):
            _add_bound(terms, Term(word_lists.BOUNDS[word.lower()], "mark", word, aside))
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
    if word in word_lists.MARKS:
        return Term(word_lists.MARKS[word], "mark", written)
    if word in word_lists.NUMBERS:
        return Term(str(word_lists.NUMBERS[word]), "number", written)
    if word[0].isdigit():
        without_thousands_commas = re.sub(r",(?=\d{3}\b)", "", word)
        if _AMOUNT.fullmatch(without_thousands_commas):
            return Term(without_thousands_commas.replace(",", "."), "number", written)
    if _LOOKS_LIKE_CODE.search(word) and word not in word_lists.ASIDES:
        return Term(word.removeprefix("./").rstrip("/"), "code", written)
    return None if word in word_lists.STOP_WORDS else Term(word_lists.stem(word), "word", written)


def _with_unit(number: Term, next_word: str) -> tuple[Term, bool]:
    """Return the number converted to its base unit ("2 s" gives "2000ms"), and whether `next_word` was its unit."""
    found = _AMOUNT.fullmatch(number.key)
    value, suffix = (found[1], found[2]) if found else (number.key, "")
    unit, scale = word_lists.UNITS.get(suffix or next_word.lower(), (suffix, 1))
    key = f"{float(value) * scale:g}{unit}" if unit in ("ms", "bytes") else value + unit
    next_word_is_unit = not suffix and next_word.lower() in word_lists.UNITS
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
