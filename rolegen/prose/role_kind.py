"""Guess whether a role is a reviewer or a verifier, and check what it says about its trigger and its verdict."""

import re

from rolegen.core.cache import cached
from rolegen.prose.mention_context import GONE
from rolegen.prose.patterns import Bilingual, spaced_regex

# `verifies` looks for a verb of checking only in this many characters at the start of the prompt.
_PROMPT_INTRO_CHARS = 300
_MAX_LINE_CHARS = 1000

# "code-reviewer", "security-auditor", "qa", but not "preview".
_REVIEWER_NAME = Bilingual(
    r"(?<!p)review|verif|audit|validat|critic|judge|inspect|checker|gatekeeper|(?:^|[-_~])(?:qa|gate)$",
    r"провер|ревью|валидат|аудит|приемщ|приёмщ",
)
_PLANNER_NAME = Bilingual(r"\bplan(?:s|ner|ning)?\b|research|explor|investigat|^architect\b", r"планир|исследова")
# "verifier", "task-verification", "quality-gate".
_VERIFIER_NAME = Bilingual(
    r"verifier|(?:^|[-_~])verif(?:y|ication)$|gatekeeper|(?:^|[-_~])gate$", r"проверяющ|верификат"
)
# The name of a role that builds or coordinates: "review-fixer", "qa-engineer", "orchestrator".
_OTHER_JOB_NAME = spaced_regex(
    r"fix|implement|writer|builder|develop|engineer|coder|orchestr|coordinat|respon|resolv|generat"
)
# A verb of checking: "review", "validate", "confirm".
_CHECKING_VERB = Bilingual(r"\b(?:review|verif|audit|validat|check|judg|confirm)", r"провер|ревью|валидир")
# "claimed done", "marks a task complete", "completion claims".
_CLAIMED_DONE = Bilingual(
    r"""\b(?:claim|mark|declar|report|consider|call|say)\w*~(?:\S+~){0,4}?(?:done|complete|finished)
    | \bcompletion~claims?\b""",
    r"(?:заявл|объявл|отмеч)\w*~(?:\S+~){0,2}?(?:заверш|готов|сделан|выполн) | заверш\w+~работ",
)
# A word which suggests that the role is called when some work ends: "done", "after", "before", "proactively".
_COMPLETION_WORD = Bilingual(
    r"""\b(?:done|complet|finish|after|once|before|ready|prior~to|following|end~of|proactiv|automatic|final
        |implemented|written|changed|opened|submitted|lands?\b|(?:spawned|called|invoked|used)~by|phase
        |stage)""",
    r"после|перед|заверш|готов|сделан|законч|как~только|прежде|проактивн|этап|до~",
)
# A word which suggests that the role is called on request: "asks", "needed", "on demand".
_REQUEST_WORD = Bilingual(
    r"\b(?:asks?|asked|says?|request\w*|mentions?|wants?|needs?|needed|types?|on~demand|review\w*)\b",
    r"прос[ия]|запрос|говорит|скажет|нужн|требуется|ревью",
)
# A label such as "Deprecated:", "Superseded by …", or such a word with a "do not use" that has no condition.
_RETIRED = Bilingual(
    rf"""^\W*(?:this~\w+~(?:is|was|has~been)~)?{GONE}(?:\W*$|\**~?[:.;\])—–]|~-|~by\b)
    | \b{GONE}\b.*\b(?:do~not|don't)~use(?:~(?:it|this(?:~\w+)?))?(?:[.;!]|$|~as\b)""",
    r"^\W*устарел\w*\W*(?:[:.;\])—–]|$)",
    "deprecated legacy obsolete retired superseded replaced archived longer",
)
_VERDICT = Bilingual(r"\bverdict", r"вердикт")
# "The first line is verdict: …", which suggests that a program reads the verdict.
_VERDICT_ON_FIRST_LINE = Bilingual(r"first~line\b.{0,40}\bverdict:", r"перв\w+~строк.{0,40}(?:verdict|вердикт):")
_REPLY_FORM = Bilingual(
    r"verdict|\b(?:output|format|template|report)\b|\b(?:end|finish|conclude)~with\b", r"вердикт|формат|отч[её]т"
)
# Common verdict values, in capitals.
_VALUES = r"""(?:PASS(?:ED)?|FAIL(?:ED)?|APPROVED?|REJECT(?:ED)?|REVISE|BLOCK(?:ED)?|ACCEPT(?:ED)?|LGTM|NO.GO|(?:UN
        |NOT.)?VERIFIED
    |REQUEST.CHANGES|CHANGES.REQU\w+|NEEDS.\w+|(?:IN)?COMPLETE|ПРИНЯТО|ОТКЛОНЕНО|ОДОБРЕНО)"""
# A line that gives the form of a verdict: "PASS", "status: good | bad", "`ship` or `wait`", '"verdict":', or
# "the report format is in docs/report.md". Unlike the patterns above, this one expects text in its original case.
_VERDICT_FORMAT = spaced_regex(
    rf"""\b{_VALUES}\b | \b[A-ZА-Я_]{{2,}}[`"*]*~?(?:\||/|or|или)~?[`"*]*[A-ZА-Я_]{{2,}}\b.*(?i:verdict|first|вердикт)
    | (?i:(?:verdict|status|result|decision|outcome|вердикт|статус
        |итог)["'`*]*~?[:=]["'`*~<\[{{]*[\w~-]{{2,24}}["'`*]*~?(?:\||/|or~|или~))
    | (?i:[`"«][\w:~-]{{2,30}}[`"»],?~(?:or|или|\||/)~[`"«][\w:~-]{{2,30}}[`"»])
    | (?i:\b(?:pass(?:ed)?|approved?|true)["'`*]*~?[|/]~?["'`*]*(?:fail|reject|false))
    | (?i:["'](?:verdict|status|pass(?:ed|es)?|ok|approved)["']~?:)
    | (?i:(?:verdict|вердикт)\W{{0,3}}:[^|/]{{1,40}}[|/])
    | (?i:(?:verdict|output|report|reply)~(?:format|template|schema|contract)\b.{{0,60}}\.(?:md|json))"""
)


def is_retired(text: str) -> bool:
    """Return whether a description, or the first line of a file that has none, says that the role is out of use."""
    return _RETIRED.search(text.lstrip()[:_PROMPT_INTRO_CHARS].partition("\n")[0].lower()) is not None


@cached
def reviews(name: str, description: str) -> bool:
    """Return whether the role reviews work, judging by its name or by the first word of its description."""
    name = name.lower()
    if _OTHER_JOB_NAME.search(name):
        return False
    if _REVIEWER_NAME.search(name):
        return True
    return re.match(r"(?:reviews|verifies|audits|validates) ", description.lower()) is not None


def plans_or_researches(name: str, description: str) -> bool:
    """Return whether the role plans or researches, judging by its name or by the first word of its description."""
    first_word = description.partition(" ")[0]
    return not _OTHER_JOB_NAME.search(name.lower()) and bool(_PLANNER_NAME.search(f"{name} {first_word}".lower()))


@cached
def verifies(name: str, description: str, prompt: str) -> bool:
    """Return whether the role is a verifier: a reviewer whose verdict decides whether a task is done.

    Any of these makes it one:

    - its name says so;
    - it is called when work is claimed to be done, and it checks something or gives a verdict;
    - it has a reviewer's name, and must put its verdict on the first line, where a program can read it.
    """
    name, description = name.lower(), description.lower()
    if _VERIFIER_NAME.search(name):
        return not is_retired(description)
    if _OTHER_JOB_NAME.search(name):
        return False
    if _CLAIMED_DONE.search(description):
        summary = f"{name} {description} {prompt[:_PROMPT_INTRO_CHARS].lower()}"
        return bool(_CHECKING_VERB.search(summary) or _VERDICT.search(prompt.lower()))
    return bool(_REVIEWER_NAME.search(name) and _VERDICT_ON_FIRST_LINE.search(prompt.lower()))


def is_called_on_completion(description: str) -> bool:
    """Return whether the description suggests calling the role when work ends, as in "after each task"."""
    return bool(_COMPLETION_WORD.search(description.lower()))


def is_called_on_request(description: str) -> bool:
    """Return whether the description suggests calling the role on request, as in "when the user asks"."""
    return bool(_REQUEST_WORD.search(description.lower()))


@cached
def has_verdict_format(prompt: str) -> bool:
    """Return whether the prompt gives the exact words or format of the verdict, as in "Reply PASS or FAIL"."""
    return any(_VERDICT_FORMAT.search(line[:_MAX_LINE_CHARS]) for line in prompt.split("\n"))


def describes_reply(prompt: str) -> bool:
    """Return whether the prompt says anything about the form of the reply. It may then give the verdict's values."""
    return _REPLY_FORM.search(prompt.lower()) is not None
