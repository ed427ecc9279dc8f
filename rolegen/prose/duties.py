"""What kind of role a name, a description and a prompt add up to."""

import re

from rolegen.core.cache import cached
from rolegen.prose.patterns import Bilingual, Lazy

_REVIEWING_NAME = Bilingual(
    r"(?<!p)review|verif|audit|validat|critic|judge|inspect|checker|gatekeeper|(?:^|[-_~])(?:qa|gate)$",
    r"провер|ревью|валидат|аудит|приемщ|приёмщ",
)
_VERIFYING_NAME = Bilingual(
    r"verifier|(?:^|[-_~])verif(?:y|ication)$|gatekeeper|(?:^|[-_~])gate$", r"проверяющ|верификат"
)
_OTHER_NAME = Lazy(r"fix|implement|writer|builder|develop|engineer|coder|orchestr|coordinat|respon|resolv|generat")
_REVIEWS = Bilingual(r"\b(?:review|verif|audit|validat|check|judg|confirm)", r"провер|ревью|валидир")
_CLAIMED_DONE = Bilingual(
    r"""\b(?:claim|mark|declar|report|consider|call|say)\w*~(?:\S+~){0,4}?(?:done|complete|finished)
    | \bcompletion~claims?\b""",
    r"(?:заявл|объявл|отмеч)\w*~(?:\S+~){0,2}?(?:заверш|готов|сделан|выполн) | заверш\w+~работ",
)
_FINISHED = Bilingual(
    r"""\b(?:done|complet|finish|after|once|before|ready|prior~to|following|end~of|proactiv|automatic|final
        |implemented|written|changed|opened|submitted|lands?\b|(?:spawned|called|invoked|used)~by|phase
        |stage)""",
    r"после|перед|заверш|готов|сделан|законч|как~только|прежде|проактивн|этап|до~",
)
_ON_REQUEST = Bilingual(
    r"\b(?:asks?|asked|says?|request\w*|mentions?|wants?|needs?|needed|types?|on~demand|review\w*)\b",
    r"прос[ия]|запрос|говорит|скажет|нужн|требуется|ревью",
)
_VERDICT = Bilingual(r"\bverdict", r"вердикт")
_READ_BY_PROGRAM = Bilingual(r"first~line\b.{0,40}\bverdict:", r"перв\w+~строк.{0,40}(?:verdict|вердикт):")
_VALUES = r"""(?:PASS(?:ED)?|FAIL(?:ED)?|APPROVED?|REJECT(?:ED)?|REVISE|BLOCK(?:ED)?|ACCEPT(?:ED)?|LGTM|NO.GO|(?:UN
        |NOT.)?VERIFIED
    |REQUEST.CHANGES|CHANGES.REQU\w+|NEEDS.\w+|(?:IN)?COMPLETE|ПРИНЯТО|ОТКЛОНЕНО|ОДОБРЕНО)"""
_EXACT_FORM = Lazy(
    rf"""\b{_VALUES}\b | \b[A-ZА-Я_]{{2,}}[`"*]*~?(?:\||/|or|или)~?[`"*]*[A-ZА-Я_]{{2,}}\b.*(?i:verdict|first|вердикт)
    | (?i:(?:verdict|status|result|decision|outcome|вердикт|статус
        |итог)["'`*]*~?[:=]["'`*~<\[{{]*[\w~-]{{2,24}}["'`*]*~?(?:\||/|or~|или~))
    | (?i:[`"«][\w:~-]{{2,30}}[`"»],?~(?:or|или|\||/)~[`"«][\w:~-]{{2,30}}[`"»])
    | (?i:\b(?:pass(?:ed)?|approved?|true)["'`*]*~?[|/]~?["'`*]*(?:fail|reject|false))
    | (?i:["'](?:verdict|status|pass(?:ed|es)?|ok|approved)["']~?:)
    | (?i:(?:verdict|вердикт)\W{{0,3}}:[^|/]{{1,40}}[|/])
    | (?i:(?:verdict|output|report|reply)~(?:format|template|schema|contract)\b.{{0,60}}\.(?:md|json))"""
)


@cached
def reviews(name: str, description: str) -> bool:
    name = name.lower()
    if _OTHER_NAME.search(name):
        return False
    return bool(
        _REVIEWING_NAME.search(name) or re.match(r"(?:reviews|verifies|audits|validates) ", description.lower())
    )


@cached
def verifies(name: str, description: str, prompt: str) -> bool:
    """Whether this is a gate's verifier: the pass whose word closes a task, not just any reviewer."""
    name, description = name.lower(), description.lower()
    if _VERIFYING_NAME.search(name):
        return True
    if _OTHER_NAME.search(name):
        return False
    if not _CLAIMED_DONE.search(description):  # a reviewer is one too if a program is to read its verdict
        return bool(_REVIEWING_NAME.search(name) and _READ_BY_PROGRAM.search(prompt.lower()))
    return bool(_REVIEWS.search(f"{name} {description} {prompt[:300].lower()}") or _VERDICT.search(prompt.lower()))


def fires_on_completion(description: str) -> bool:
    return bool(_FINISHED.search(description.lower()))


def waits_for_request(description: str) -> bool:
    return bool(_ON_REQUEST.search(description.lower()))


@cached
def gives_verdict_form(prompt: str) -> bool:
    return any(_EXACT_FORM.search(line[:1000]) for line in prompt.split("\n"))
