"""Tell which language a text is in, far enough to know whether it can be judged."""

import re

from rolegen.core.cache import cached
from rolegen.prose.patterns import Lazy, composed, words

_KANA = Lazy("[\u3040-\u30ff]")
_HAN = Lazy("[\u4e00-\u9fff]")
_RUSSIAN = Lazy("[а-яё]")
_OTHER_CYRILLIC = Lazy(r"[іїєґўђјљњћџѓќәғқңөұүһ] | \b(?:когато|след|преди|това|що|коли|перев|за~да|използва\w*)\b")
_LATIN = re.compile("[a-z]")
_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = words("the and for of to with when use this that is are you before after on from or it its by any")
# Function words of other languages in Latin letters that are not also English words or common acronyms.
_FOREIGN = words(
    """de del la las el los una un para por con que cuando antes y en al sobre da dos das em uma quando com
    le les des du et une pour avec lorsque quand dans sur avant est der die und den dem wenn nach vor mit von
    zum zur ein eine bei auf oder wird il di della dopo prima che gli nel het een van voor wanneer na bij
    yang dan untuk dengan saat ketika setelah ve bir ile gdy oraz dla przed och att som til og ja kun"""
)


@cached
def language(text: str) -> str | None:
    """`en`, `ru`, `zh` or `ja`; None for any other."""
    text = composed(text[:2000]).lower()
    if not text.isascii():
        latin = len(_LATIN.findall(text))
        letters = sum(map(len, _WORD.findall(text)))
        kana, han, russian = (len(script.compiled.findall(text)) for script in (_KANA, _HAN, _RUSSIAN))
        if (kana + han) * 10 > latin + russian:
            return "ja" if kana else "zh"
        if russian * 4 > latin:
            return None if _OTHER_CYRILLIC.search(text) else "ru"
        if (letters - latin - kana - han - russian) * 80 > latin and _count(text, _ENGLISH) < 2:
            return None
    return None if _count(text, _FOREIGN) > _count(text, _ENGLISH) else "en"


def _count(text: str, vocabulary: frozenset[str]) -> int:
    return sum(word in vocabulary for word in text.split())
