"""Decide whether a role's description says when to call the role.

Each of these counts as a condition:

- a clause of time or condition: "after each edit", "when a build fails";
- a verb of calling with a purpose: "use for database migrations";
- a named caller or command: "invoked by the planner";
- a kind of case: "for changes that touch the API";
- a stage of the work: "at the end of a sprint";
- an example request: "<example>…</example>".

A clause about what the role does while it runs ("reports FAIL when a test breaks") is not a condition.
A negative statement ("not for small edits") is not a condition either.

All patterns here expect lower-case text.
"""

import re

from rolegen.core.cache import cached
from rolegen.core.regex import regex
from rolegen.prose.patterns import composed, language, spaced_regex

_MAX_DESCRIPTION_CHARS = 4000

# Closing punctuation (but not the dot of "e.g." or "i.e."), a line break, or a backslash followed by "n".
_SENTENCE_END = regex(r"(?<!e\.g)(?<!i\.e)[.!?;](?:\s+|$)|\\n|\n")

# The parts of a phrase such as "and use this agent proactively".
# What can come before an imperative: the start of the sentence, punctuation, "and", "please".
_OPENING = r"(?:^|[:,(—–]~?|~--?~|\b(?:and|or|so|please|always|should|must|can|to)~)"
# A verb of calling: "use", "invoke".
_CALL = r"(?:use|invoke|call|spawn|trigger|launch|dispatch|engage|consult|activate|summon|delegate)"
# Any number of adverbs: " proactively", " only".
_ADVERBS = r"(?:~(?:proactively|automatically|always|only|also|immediately|directly|explicitly|manually|first))*"
# An optional name for the role: " it", " this agent", " the review subagent".
_ROLE = r"(?:~(?:it|me|this(?:~\S+)?|here|(?:the~)?\S+~(?:sub)?agent(?:_type)?|`[^`]+`))?"

# A purpose, a caller or a kind of case: "use this agent for …", "invoked by …", "runs on …", "for /deploy",
# "for changes that …", "ideal for …", "receives a plan from the orchestrator".
_EN_CALLS = spaced_regex(
    rf"""{_OPENING}(?:(?:proactively|only|always)~)?{_CALL}{_ADVERBS}{_ROLE}{_ADVERBS}
        (?::~\S|~(?:for|to|on|in|at|with|as|during|from|while|if|where|whenever|when|instead)\b.?~?\S)
    | ^(?:run|pick|choose|select|ask|reach~for|hand~off~to|route~to)~(?:it|me|this(?:~\S+)?)~(?:for|to|on|at)\b
    | {_OPENING}(?:pick|choose|select|prefer|run){_ADVERBS}{_ROLE}{_ADVERBS}~for~\S
    | \b(?:used|invoked|called|spawned|triggered|launched|dispatched|activated|delegated|engaged){_ADVERBS}
        ~(?:by|from|via|through|during|at|on|as~part|per)\b
    | (?:^|\bbe~|[:,(—–]~?)(?:used|invoked|called|spawned|triggered){_ADVERBS}~(?:for|to|in|with|as)~\S
    | (?:^|[:,—–]~?)(?:runs?|triggers?|fires?|activates?){_ADVERBS}~(?:on|at|in~(?:the\b|/)|for~(?:each|every|any)
        |as~part)
    | \b(?:for|in|by|from|via|of)~(?:the~)?`?/[a-z][\w:-]+(?![\w/:-]*/)
    | \bfor~(?:[^\s,]+~){{0,6}}?(?:changes?|tasks?|requests?|failures?|errors?|bugs?|questions?|work|cases?|prs?|diffs?)
        ~(?:that|which|where|touching|involving|affecting|requiring|needing|spanning)\b
    | (?:^|[:,—–]~?)(?:ideal|best|good|great|perfect|useful|suited|suitable|intended|meant|needed|required)
        (?:~(?:used|suited))?~for\b
    | ^(?:delegate|route|send|hand)~.{{3,60}}~(?:to~(?:this|me)|here)\b
    | ^(?!based|focused|grounded|modell?ed|inspired|powered|trained|cent[e]?red|guided|informed|backed|governed|bounded)
        \w{{3,}}ed(?:~\w+ly)?~(?:on|by|during|at~(?:the|each|every))\b
    | \bruns~(?:first|last|second|third|alongside|in~parallel~with|between)\b
    | (?:^|[:,—–]~?)(?:mandatory|required)~(?:on|at|for|in)\b | \b(?:useful|ideal|best)~(?:\S+~){{1,2}}for~\w+ing\b
    | \breceives~[^.]{{3,80}}?\bfrom~(?:@|(?:the~)?[\w-]*(?:orchestrator|coordinator|manager|lead|planner)\b)
    | ^for~(?:any|every|all|each|tasks?|requests?|questions?|changes?|work|cases?|use)\b | ^for~[^,]{{3,80}},"""
)
# An example request or a list of triggers: "<example>", "triggers:", 'e.g. "fix the build"', "user asks".
_EN_EXAMPLES = spaced_regex(
    r"""<example | \b(?:triggers?(?:~(?:words|phrases|keywords|terms|conditions))?|use~cases?|when~to~use|keywords
        |user)~?:
    | \b(?:examples?|e\.g\.|such~as|like|says?|asks?)[:,—~-]+["“'‘][^"”]{2,40}~ | \btriggers?~include
    | \buser~(?:asks|says|wants|mentions)\b"""
)
# A stage or a schedule: "phase 2", "at the end of", "on every commit", "pre-merge", "nightly, …".
_EN_STAGES = spaced_regex(
    r"""\b(?:phase|stage|step)~\d | \b(?:first|last|final|next|closing)~(?:step|stage|phase|gate)~(?:of|in|before)\b
    | \b(?:in|at|for)~the~(?:[\w/-]+~){1,2}(?:phase|stage|step)\b
    | \bat~(?:the~)?(?:very~)?(?:end|start|beginning|close|outset)~of\b | \bat~[\w-]+~time\b
    | \b(?:on|at|with|for)~(?:every|each)~(?:new~)?
        (?:commit|push|pr|pull~request|merge|release|deploy\w*|change|save|build|failure)\b
    | \bon~(?:completion|failure|request|demand|merge|push|commit)\b | ^on~[^,]{3,60},
    | ^(?:pre|post)-(?:merge|release|deploy\w*|implementation|flight)\b
    | ^(?:nightly|daily|weekly|every|each)\b[^,]{0,50},"""
)
# A word that starts a clause of time or condition: "before", "after", "as soon as", "when", "if".
_EN_TIME = spaced_regex(
    r"""(?<![/\w-])(?<!before~and~)(?<!at~)
    (?:before(?!~and~after)|after|once(?!~(?:per|and|more)\b)|during|upon|prior~to|ahead~of|as~soon~as
      |(?:every|each|any)~?time|the~moment|in~(?:the~)?(?:case|event)|in~response~to
      |following~(?:an?|each|every|any)|when(?:ever)?|if|^while|^given|^where(?!~possible))~(?=\S)"""
)
# Text before "if" or "when" which shows that the clause is about the role's own work: "reports fail ", "checks ".
_EN_OWN_BEHAVIOUR = spaced_regex(
    r"""\b(?:returns?|returning|reports|reporting|flags?|flagging|fails|failing|files|filing|escalat\w+|raises?|emits?
      |asks|asking|stops|halts|warns?|blocks|rejects?|refuses?|falls~back|retries|notif\w+|alerts|suggests|knows?
      |decides?|explains?)\b[^,]*$
    | \b(?:checks?|checking|sees?|determines?|verif\w+|tests?|tells?|assess\w*|evaluates?|even|and|or|what|on|about
        |of)~$"""
)
# Text before a time word which shows that the clause is about the role's output or an optional step.
# In "writes tests that fail before the fix", "before" describes the tests and not when to call the role.
_EN_SIDE_REMARK = spaced_regex(
    r"^optionally\b | \b(?:writ|creat|generat|produc|build|design)(?:e?s|ing)~[^,]*\b(?:that|which)~[^,]*$"
)
# Text after a time word that does not name a real condition, as in "when needed" or "if possible".
_EN_VAGUE_CONDITION = spaced_regex(
    r"""^(?:it|its|needed|necessary|appropriate|possible|applicable|required|available|relevant|any(?!~\w)|so\b
      |to~|and~|not\b|present\b)\b(?!'s~time|~is~time|~comes)"""
)
# The start of a negative statement: "do not use", "not for".
_EN_NEGATIVE = spaced_regex(
    r"\b(?:do~not|don't|does~not|never|not)~(?:be~)?(?:use|invoke|call|spawn|for|intended|meant)"
)

# The stem of a Russian verb of calling: "использ(уй)", "вызыва(й)".
_RU_CALL = r"(?:использ|вызыва|вызов|вызови|запуска|запусти|применя|подключа|привлека|обраща|делегиру|зови|активиру)"
# A Russian condition: "когда …", "после …", "при ошибке", "используй для …", "триггеры:".
_RU = spaced_regex(
    rf"""\b(?:когда|если|после|перед|прежде~чем|как~только|до~того|во~время|в~случа[ея]х?|всякий~раз|каждый~раз
        |накануне|по~(?:завершени|окончани|запрос|команд|итогам|готовност|просьб|результатам)\w*
        |на~(?:\w+~)?(?:этап|стади|шаг|фаз)\w*|в~(?:конце|начале|момент)|(?:этап|фаза|шаг|стадия)~\d)\b
    | \bдо~(?:начала|слияния|коммита|релиза|мержа|сдачи|закрытия|выкладки|деплоя|реализации)
    | \bпри~(?!необходимости|этом|помощи)(?:\S+~){{0,2}}?
        \w*(?:нии|тии|ке|ках|ях|ах|ое|ии|зе|ре|ме|же|де|оте|осе|ите|аче)\b
    | (?<!не~)\b{_RU_CALL}(?:й|йте|ть|ться|овать|уй|уйте|уется|ется|йся|те|ите)?
        (?:~(?:проактивно|автоматически|всегда|только|его|меня|этого|этот|агента?|субагента?))*
        (?::|,?~(?:для|при|на|в|из|через|по|с|чтобы|оркестратором|координатором)\b)
    | \b(?:триггер\w*|примеры?(?:~запросов)?)~?: | \bпользователь~(?:просит|говорит|хочет|спрашивает)
    | \b(?:подходит|нужен)~для\b"""
)
# A Chinese condition: "…时" (when), "…后" (after), "如果" (if), "用于" (used for). The lookarounds exclude words that
# only contain these characters, such as "实时" (real-time) and "后端" (back end).
_ZH = spaced_regex(
    r"""(?<![实實同及临臨小定超即准按耗延计計限分平暂暫]) (?<!运行)(?<!運行)(?<!编译)
        [时時] (?![间間序区區钟鐘代效长長延刻])
    | (?<![最然前先落背今此]) [后後] (?![端台臺续續缀綴备備果面门門])
    | (?<![当當目提向靠超]) 前 (?![端台沿缀綴景提置瞻后後面])
    | 如果 | 一旦 | 每当 | 每當 | 每次 | 若(?!干) | [适適]用[于於场場]
    | (?<![^。，,.;；~])用[于於](?![^。]*的[^。]{0,4}(?:代理|专家|專家|助手)) | [可应應]用[于於]
    | [触觸][发發](?!器) | 使用[场場]景 | 情[况況]下
    | 由.{1,20}(?:[调調]用|[启啟][动動]|派[发發]) | [阶階]段(?:使用|[调調]用|中|[，,]) | 期[间間]
    | 用[户戶](?:要求|请求|請求|说|說|提到|需要)"""
)
# A Japanese condition: "…とき" (when), "場合" (in case), "…後" (after), "…に使用" (use for).
_JA = spaced_regex(
    r"""(?<![同一即常随日]) 時 (?![間系刻計代]) | とき | 場合 | (?<![実国]) 際 | (?<![最今前背]) 後 (?![方続処半])
    | (?<![名以手]) 前 (?![提処方後回半]) | [たっんだ]ら(?![しす]) | なら(?![びなず]) | 次第 | たび | [れけえ]ば
    | タイミング
    | (?:に|で|際|ため)(?:は|積極的に|必ず|自動的に|、)*(?:使用|利用|使[うっい]|起動|呼[びぶば]) | から呼
    | トリガー | 段階で | フェーズで"""
)
# Single words that are common in conditions: "when", "invoked", "phase", "этап".
_CONDITION_WORD = spaced_regex(
    r"""\b(?:when\w*|if|after|before|once|upon|invok\w+|call(?:ed)?|spawn\w*|trigger\w*|dispatched|receives|given|handed
    |phase|stage|assign|use(?!~proactively)|used)\b | \bfrom~(?:the~)?[\w-]+~agent
    | вызыва | использ | запуска | этап"""
)

_PATTERN_BY_LANGUAGE = {"ru": _RU, "zh": _ZH, "ja": _JA}


@cached
def states_condition(description: str) -> bool | None:
    """Return whether the description says when to call the role, or None if its language is not supported."""
    text = " ".join(composed(description[:_MAX_DESCRIPTION_CHARS]).lower().replace("**", "").split())
    main_language = language(text)
    if main_language is None:
        return None
    # A title in one language is often followed by a condition in another, so English is always tried as well.
    if main_language != "en":
        return bool(_PATTERN_BY_LANGUAGE[main_language].search(text)) or _has_english_condition(text)
    if _has_english_condition(text):
        return True
    return not text.isascii() and any(pattern.search(text) for pattern in _PATTERN_BY_LANGUAGE.values())


def hints_at_condition(description: str) -> bool:
    """Return whether the description has a word that often belongs to a condition, such as "when" or "invoked".

    A quoted request, a purpose such as "for writing", and a third sentence count too.

    This is a much weaker test than `states_condition`. It shows that a False from that function may be wrong.
    """
    text = description[:_MAX_DESCRIPTION_CHARS].lower()
    return bool(_CONDITION_WORD.search(text) or re.search(r""" ["'“]\w+ \w|\bfor \w+ing\b|\w\. .+\w\. \w""", text))


def _has_english_condition(text: str) -> bool:
    if _EN_EXAMPLES.search(text):
        return True
    for sentence in _SENTENCE_END.split(text):
        if negative := _EN_NEGATIVE.search(sentence):
            sentence = sentence[: negative.start()]
        sentence = sentence.strip(" \"'*-")
        if _has_time_clause(sentence) or _EN_CALLS.search(sentence) or _EN_STAGES.search(sentence):
            return True
    return False


def _has_time_clause(sentence: str) -> bool:
    """Return whether a clause such as "when …" or "after …" says when to call the role."""
    for time_word in _EN_TIME.finditer(sentence):
        before, after = sentence[: time_word.start()], sentence[time_word.end() :]
        if _is_vague(before, after):
            continue
        starts_with_call = re.match(rf"\W*{_CALL}\b", before)
        if starts_with_call:
            return True
        if _EN_SIDE_REMARK.search(before):
            continue
        is_if_or_when = time_word[0].startswith(("if", "when"))
        if not (is_if_or_when and _EN_OWN_BEHAVIOUR.search(before)):
            return True
    return False


def _is_vague(before: str, after: str) -> bool:
    """Return whether a clause says too little to be a condition. The arguments are the text around its time word.

    "When it …" is accepted at the start of a sentence or after a verb of calling: "use when it crashes".
    """
    if not _EN_VAGUE_CONDITION.search(after):
        return False
    return not (after.startswith("it") and re.search(rf"^$|{_CALL}", before))
