"""Regular expressions for the supported languages, and which of those languages a text is in."""

import re
import unicodedata
from functools import cached_property

from rolegen.core.cache import cached

# Regular expressions that are compiled on first use, so that no time is spent on languages a project does not use.

CYRILLIC = re.compile("[а-яё]")


class LazyPattern:
    """A regular expression that is compiled on first use.

    It is compiled with `re.VERBOSE`, so whitespace in it is ignored. Write `~` to match one space.
    """

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern.replace("~", r"\x20"), re.VERBOSE)

    def search(self, text: str) -> re.Match[str] | None:
        return self.compiled.search(text)


class Bilingual:
    """An English and a Russian `LazyPattern` pattern for the same thing. Both expect lower-case text.

    `cues` is an optional list of substrings, separated by spaces. The slow English pattern is tried only on text that
    contains one of them, so any text that the pattern can match must contain a cue.
    """

    def __init__(self, english: str, russian: str, cues: str = "") -> None:
        self.english = LazyPattern(english)
        self.russian = LazyPattern(russian)
        self.cues = LazyPattern("|".join(cues.split()))

    def search(self, text: str) -> re.Match[str] | None:
        """Return the first English match. If there is no such match, return the first Russian one."""
        found = self.english.compiled.search(text) if self.cues.compiled.search(text) else None
        if found or text.isascii() or not CYRILLIC.search(text):
            return found
        return self.russian.search(text)


def composed(text: str) -> str:
    """Return `text` in Unicode normal form NFC, in which letters such as "й" and "é" are one character each."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def words(text: str) -> frozenset[str]:
    """Return the set of the whitespace-separated words in `text`."""
    return frozenset(text.split())


# Detect which of the supported languages a text is written in.

_SAMPLE_CHARS = 2000

# Text in any language contains English terms and paths, so a letter of another script counts as several Latin ones.
_CJK_WEIGHT = 10
_RUSSIAN_WEIGHT = 4
_OTHER_LETTER_WEIGHT = 80
# With this many common English words, a text that has letters such as "é" can still be English.
_MIN_ENGLISH_WORDS = 2

# Japanese hiragana and katakana.
_KANA = LazyPattern("[\u3040-\u30ff]")
# Chinese characters, which Japanese also uses.
_HAN = LazyPattern("[\u4e00-\u9fff]")
_RUSSIAN = LazyPattern("[а-яё]")
# Letters and words of other languages that use Cyrillic, such as Ukrainian, Serbian, Kazakh and Bulgarian.
_OTHER_CYRILLIC = LazyPattern(
    r"[іїєґўђјљњћџѓќәғқңөұүһ] | \b(?:когато|след|преди|това|що|коли|перев|за~да|използва\w*)\b"
)
_LATIN = re.compile("[a-z]")
# A run of letters in any script.
_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH_WORDS = words("the and for of to with when use this that is are you before after on from or it its by any")
# Common words of other languages in Latin letters. Those that are also English words or common acronyms are omitted.
_FOREIGN_WORDS = words(
    """de del la las el los una un para por con que cuando antes y en al sobre da dos das em uma quando com
    le les des du et une pour avec lorsque quand dans sur avant est der die und den dem wenn nach vor mit von
    zum zur ein eine bei auf oder wird il di della dopo prima che gli nel het een van voor wanneer na bij
    yang dan untuk dengan saat ketika setelah ve bir ile gdy oraz dla przed och att som til og ja kun"""
)


@cached
def language(text: str) -> str | None:
    """Return `en`, `ru`, `zh` or `ja`, or None for any other language. The default is `en`."""
    text = composed(text[:_SAMPLE_CHARS]).lower()
    if not text.isascii():
        latin = len(_LATIN.findall(text))
        kana = len(_KANA.compiled.findall(text))
        han = len(_HAN.compiled.findall(text))
        russian = len(_RUSSIAN.compiled.findall(text))
        if (kana + han) * _CJK_WEIGHT > latin + russian:
            return "ja" if kana else "zh"
        if russian * _RUSSIAN_WEIGHT > latin:
            return None if _OTHER_CYRILLIC.search(text) else "ru"
        all_letters = sum(map(len, _WORD.findall(text)))
        other_letters = all_letters - latin - kana - han - russian
        if other_letters * _OTHER_LETTER_WEIGHT > latin and _count_words(text, _ENGLISH_WORDS) < _MIN_ENGLISH_WORDS:
            return None
    return None if _count_words(text, _FOREIGN_WORDS) > _count_words(text, _ENGLISH_WORDS) else "en"


def _count_words(text: str, vocabulary: frozenset[str]) -> int:
    return sum(word in vocabulary for word in text.split())
