"""Reduce one point of a checklist to what it means."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.prose import lexicon
from rolegen.prose.lexicon import LOWER, MAY, MUST, NOT, SHOULD, UPPER
from rolegen.prose.patterns import Lazy, composed

_LINK = re.compile(r"\[([^\]\[]*)\]\([^)\s]*\)")
_PIECE = re.compile(
    r"""`([^`]+)`|([<>]=?|[≤≥%()—–;]|\d{1,3}(?:,\d{3})+
    |(?:--?|\.{0,2}/|\.)?[^\W_](?:[^\s`,;()\[\]|"“”«»<>%—–]*[^\W_])?(?:/\**)?)""",
    re.VERBOSE,
)
_IDEOGRAPH = Lazy("[\u3001-\u9fff\uff00-\uffef]")
_LABEL = re.compile(
    r"(?:[*_]{2}[^*`]{2,40}?(?:[:.][*_]{2}|[*_]{2}\s*[:—–-])|[^\s:`]+(?: [^\s:`]+){0,2}:|\[\w[\w -]*\])\s"
)
_LEAD_IN = re.compile(r"^(?:(?:[Cc]heck|[Vv]erify|[Cc]onfirm) (?:that|whether)|(?:[Пп]роверь|[Уу]бедись),? что) ")
_AMOUNT = re.compile(r"(\d{1,15}(?:[.,]\d{1,9})?)-?([^\W\d]*)")
_TECHNICAL = re.compile(r"^--?\w|^\.\w|\w[._=:]\w|/$|/.*[./*]|\d")
_CONTRACTION = re.compile(r"\b(?:(do|does|did|is|are|must|should|has|have)n['’]t|(?:can|won)['’]t)\b", re.I)
_NO_MODE = frozenset({NOT, MUST, SHOULD, MAY})


class Term(NamedTuple):
    """`kind` is `word`, `mark`, `number` or `code`. `span` numbers the code span that it stands in.

    An `aside` is a label, a bracket or a reason: it may be dropped or reworded freely.
    """

    key: str
    kind: str
    surface: str
    aside: bool = False
    span: int = 0


class Meaning(NamedTuple):
    """`key` is equal for points that differ only in form; `outline` also for those that differ in a fact."""

    terms: tuple[Term, ...]
    key: tuple[str, ...]
    outline: tuple[str, ...]
    topic: frozenset[str]
    core: frozenset[str]
    size: int


@cached
def _word(surface: str) -> Term | None:
    word = surface.lower().replace("ё", "е").removesuffix("'s").removesuffix("’s")
    if word in lexicon.MARKS:
        return Term(lexicon.MARKS[word], "mark", surface)
    if word in lexicon.NUMBERS:
        return Term(str(lexicon.NUMBERS[word]), "number", surface)
    if word[0].isdigit() and _AMOUNT.fullmatch(bare := re.sub(r",(?=\d{3}\b)", "", word)):
        return Term(bare.replace(",", "."), "number", surface)
    if _TECHNICAL.search(word) and word not in lexicon.ASIDES:
        return Term(word.removeprefix("./").rstrip("/"), "code", surface)
    return None if word in lexicon.FILLER else Term(lexicon.stem(word), "word", surface)


def _compound(word: str) -> int | None:
    """The value of a number such as "twenty-five"."""
    tens, _, ones = word.lower().partition("-")
    return (
        lexicon.NUMBERS[tens] + lexicon.NUMBERS[ones] if ones in lexicon.NUMBERS and tens in lexicon.NUMBERS else None
    )


def _pieces(text: str) -> list[tuple[str, int, bool]]:
    """Each word with the number of its code span, and whether it stands in an aside."""
    label = _LABEL.match(text)
    label_end = label.end() if label and text.count(" ", label.end()) > 1 else 0
    pieces: list[tuple[str, int, bool]] = []
    depth, spans, in_reason = 0, 0, False
    for found in _PIECE.finditer(text):
        word = found[2]
        if word in ("(", ")"):
            depth = max(0, depth + (1 if word == "(" else -1))
        elif word in ("—", "–", ";"):
            in_reason = in_reason or len(pieces) > 4
        else:
            in_reason = in_reason or word in lexicon.ASIDES
            aside = bool(depth) or in_reason or found.start() < label_end
            if word is None:
                spans += 1
                pieces += [(part, spans, aside) for part in found[1].split()]
            elif (number := _compound(word)) is not None:
                pieces.append((str(number), 0, aside))
            elif "-" in word[1:] and not _TECHNICAL.search(word):
                pieces += [(part, 0, aside) for part in word.split("-") if part]
            else:
                pieces.append((word, 0, aside or "\u3040" <= word[0] <= "\u9fff"))
    return pieces


def _amount(term: Term, following: str) -> tuple[Term, bool]:
    """A number with its unit, in that unit's smallest measure; and whether `following` was the unit."""
    found = _AMOUNT.fullmatch(term.key)
    value, suffix = (found[1], found[2]) if found else (term.key, "")
    unit, scale = lexicon.UNITS.get(suffix or following.lower(), (suffix, 1))
    key = f"{float(value) * scale:g}{unit}" if scale > 1 or unit == "ms" else value + unit
    takes_next = not suffix and following.lower() in lexicon.UNITS
    surface = f"{term.surface}{'' if following == '%' else ' '}{following}" if takes_next else term.surface
    return Term(key, "number", surface, term.aside, term.span), takes_next


@cached
def meaning(text: str) -> Meaning:
    text = composed(text[:1000])
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    if "t" in text and ("'" in text or "’" in text):
        text = _CONTRACTION.sub(lambda found: f"{found[1] or ''} not", text)
    if not text.isascii() and max(text) > "\u3000":  # with no spaces between words, each character is one
        text = _IDEOGRAPH.compiled.sub(r" \g<0> ", text)
    pieces = _pieces(_LEAD_IN.sub("", text))
    read = [_word(piece[0]) for piece in pieces]
    numbers = [index for index, term in enumerate(read) if term and term.kind == "number"]
    terms: list[Term] = []
    skip = False
    for index, ((surface, span, aside), term) in enumerate(zip(pieces, read, strict=True)):
        if skip:
            skip = False
            continue
        if numbers and not span and surface.lower() in lexicon.BOUNDS and any(abs(index - n) < 5 for n in numbers):
            _add_bound(terms, Term(lexicon.BOUNDS[surface.lower()], "mark", surface, aside))
        elif span and (term is None or term.kind != "number"):
            terms.append(Term(term.key if term and term.kind != "mark" else surface, "code", surface, aside, span))
        elif term:
            term = term._replace(aside=True) if aside else term
            if term.kind == "number":
                term, skip = _amount(term, pieces[index + 1][0] if index + 1 < len(pieces) else "")
            terms.append(term)
    main = [term for term in terms if not term.aside] or terms
    return Meaning(
        tuple(terms),
        tuple(term.key for term in terms if term.key != MUST),
        tuple(term.key for term in main if term.kind == "word"),
        _topic(terms),
        _topic(main),
        len(pieces),
    )


def _add_bound(terms: list[Term], bound: Term) -> None:
    """The phrases "no more than", "at or below" and "at most" all come out as one upper bound."""
    if terms and terms[-1].key == "or":
        terms.pop()
    for back in range(1, min(len(terms), 3) + 1):
        if terms[-back].key == NOT and (back == 1 or terms[-back].surface.lower() not in ("no", "без")):
            surface = terms.pop(-back).surface
            bound = bound._replace(key=UPPER if bound.key == LOWER else LOWER, surface=f"{surface} {bound.surface}")
            break
    terms.append(bound)


def _topic(terms: list[Term]) -> frozenset[str]:
    return frozenset("#" if term.kind == "number" else term.key for term in terms if term.key not in _NO_MODE)


def likeness(first: Meaning, second: Meaning) -> float:
    """From 0 to 1: how far two points are about the same thing, whatever they say of it."""
    pairs = ((first.topic, second.topic), (first.core, second.core))
    return max(2 * len(a & b) / (len(a) + len(b) or 1) for a, b in pairs)


def fidelity(first: Meaning, second: Meaning) -> float:
    """From 0 to 1: how far two points use the same words in the same order, whatever their facts."""
    if first.key == second.key:
        return 1
    sides = [[term for term in side.terms if term.kind != "mark"] for side in (first, second)]
    shared = first.topic & second.topic
    ours, theirs = (
        [
            term.key if term.kind == "word" or term.key in shared else "#"
            for term in side
            if not term.aside or term.key in shared
        ]
        for side in sides
    )
    return SequenceMatcher(None, ours[:100], theirs[:100], autojunk=False).ratio()
