"""Regular expressions for the supported languages, and which of those languages a text is in."""

import re
import unicodedata

from rolegen.core.cache import cached
from rolegen.core.regex import regex

CYRILLIC = regex("[а-яё]")


def spaced_regex(pattern: str) -> re.Pattern[str]:
    """Return a pattern in which whitespace is ignored, and `~` matches one space."""
    return regex(pattern.replace("~", r"\x20"), re.VERBOSE)


class Bilingual:
    """An English and a Russian `spaced_regex` for the same thing. Both expect lower-case text.

    `cues` is an optional list of substrings, separated by spaces. The slow English pattern is tried only on text that
    contains one of them, so any text that the pattern can match must contain a cue.
    """

    def __init__(self, english: str, russian: str, cues: str = "") -> None:
        self.english = spaced_regex(english)
        self.russian = spaced_regex(russian)
        self.cues = spaced_regex("|".join(cues.split()))

    def search(self, text: str) -> re.Match[str] | None:
        """Return the first English match. If there is no such match, return the first Russian one."""
        found = self.english.search(text) if self.cues.search(text) else None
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
_KANA = spaced_regex("[\u3040-\u30ff]")
# Chinese characters, which Japanese also uses.
_HAN = spaced_regex("[\u4e00-\u9fff]")
_RUSSIAN = spaced_regex("[а-яё]")
# Letters and words of other languages that use Cyrillic, such as Ukrainian, Serbian, Kazakh and Bulgarian.
_OTHER_CYRILLIC = spaced_regex(
    r"[іїєґўђјљњћџѓќәғқңөұүһ] | \b(?:когато|след|преди|това|що|коли|перев|за~да|използва\w*)\b"
)
_LATIN = regex("[a-z]")
# A run of letters in any script.
_WORD = regex(r"[^\W\d_]+")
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
        kana = len(_KANA.findall(text))
        han = len(_HAN.findall(text))
        russian = len(_RUSSIAN.findall(text))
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
