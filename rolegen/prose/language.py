"""Detect which of the supported languages a text is written in."""

import re

from rolegen.core.cache import cached
from rolegen.prose.patterns import LazyPattern, composed, words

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
