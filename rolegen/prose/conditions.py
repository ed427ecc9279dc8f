"""Whether a description says when to call a role.

A condition is a time or condition clause, a verb of calling with a purpose, a named caller or command,
a kind of case ("for changes that touch …"), a stage of the work, or an example request.
A clause about what the role does once it runs ("reports FAIL when a test breaks") is none,
and neither is a negative ("not for …").
"""

import re

from rolegen.core.cache import cached
from rolegen.prose.language import language
from rolegen.prose.patterns import Lazy, composed

_SENTENCE = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;](?:\s+|$)|\\n|\n")
_OPENING = r"(?:^|[:,(—–]~?|~--?~|\b(?:and|or|so|please|always|should|must|can|to)~)"
_CALL = r"(?:use|invoke|call|spawn|trigger|launch|dispatch|engage|consult|activate|summon|delegate)"
_EAGERLY = r"(?:~(?:proactively|automatically|always|only|also|immediately|directly|explicitly|manually|first))*"
_ROLE = r"(?:~(?:it|me|this(?:~\S+)?|here|(?:the~)?\S+~(?:sub)?agent(?:_type)?|`[^`]+`))?"

_EN_CALLS = Lazy(
    rf"""{_OPENING}(?:(?:proactively|only|always)~)?{_CALL}{_EAGERLY}{_ROLE}{_EAGERLY}
        (?::~\S|~(?:for|to|on|in|at|with|as|during|from|while|if|where|whenever|when|instead)\b.?~?\S)
    | ^(?:run|pick|choose|select|ask|reach~for|hand~off~to|route~to)~(?:it|me|this(?:~\S+)?)~(?:for|to|on|at)\b
    | \b(?:used|invoked|called|spawned|triggered|launched|dispatched|activated|delegated|engaged){_EAGERLY}
        ~(?:by|from|via|through|during|at|on|as~part|per)\b
    | (?:^|\bbe~|[:,(—–]~?)(?:used|invoked|called|spawned|triggered){_EAGERLY}~(?:for|to|in|with|as)~\S
    | (?:^|[:,—–]~?)(?:runs?|triggers?|fires?|activates?){_EAGERLY}~(?:on|at|in~(?:the\b|/)|for~(?:each|every|any)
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
_EN_EXAMPLES = Lazy(
    r"""<example | \b(?:triggers?(?:~(?:words|phrases|keywords|terms|conditions))?|use~cases?|when~to~use|keywords
        |user)~?:
    | \b(?:examples?|e\.g\.|such~as|like|says?|asks?)[:,—~-]+["“'‘][^"”]{2,40}~ | \btriggers?~include
    | \buser~(?:asks|says|wants|mentions)\b"""
)
_EN_STAGES = Lazy(
    r"""\b(?:phase|stage|step)~\d | \b(?:first|last|final|next|closing)~(?:step|stage|phase|gate)~(?:of|in|before)\b
    | \b(?:in|at|for)~the~(?:[\w/-]+~){1,2}(?:phase|stage|step)\b
    | \bat~(?:the~)?(?:very~)?(?:end|start|beginning|close|outset)~of\b | \bat~[\w-]+~time\b
    | \b(?:on|at|with|for)~(?:every|each)~(?:new~)?
        (?:commit|push|pr|pull~request|merge|release|deploy\w*|change|save|build|failure)\b
    | \bon~(?:completion|failure|request|demand|merge|push|commit)\b | ^on~[^,]{3,60},
    | ^(?:pre|post)-(?:merge|release|deploy\w*|implementation|flight)\b
    | ^(?:nightly|daily|weekly|every|each)\b[^,]{0,50},"""
)
_EN_TIME = Lazy(
    r"""(?<![/\w-])(?<!before~and~)(?<!at~)
    (?:before(?!~and~after)|after|once(?!~(?:per|and|more)\b)|during|upon|prior~to|ahead~of|as~soon~as
      |(?:every|each|any)~?time|the~moment|in~(?:the~)?(?:case|event)|in~response~to
      |following~(?:an?|each|every|any)|when(?:ever)?|if|^while|^given|^where(?!~possible))~(?=\S)"""
)
_EN_OWN_CONDUCT = Lazy(
    r"""\b(?:returns?|returning|reports|reporting|flags?|flagging|fails|failing|files|filing|escalat\w+|raises?|emits?
      |asks|asking|stops|halts|warns?|blocks|rejects?|refuses?|falls~back|retries|notif\w+|alerts|suggests|knows?
      |decides?|explains?)\b[^,]*$
    | \b(?:checks?|checking|sees?|determines?|verif\w+|tests?|tells?|assess\w*|evaluates?|even|and|or|what|on|about
        |of)~$"""
)
# "Writes tests that fail before the fix": the moment is the tests', not the role's.
_EN_SIDE_REMARK = Lazy(
    r"^optionally\b | \b(?:writ|creat|generat|produc|build|design)(?:e?s|ing)~[^,]*\b(?:that|which)~[^,]*$"
)
_EN_NO_MOMENT = Lazy(
    r"""^(?:it|its|needed|necessary|appropriate|possible|applicable|required|available|relevant|any(?!~\w)|so\b
      |to~|and~|not\b|present\b)\b(?!'s~time|~is~time|~comes)"""
)
_EN_NEGATIVE = Lazy(r"\b(?:do~not|don't|does~not|never|not)~(?:be~)?(?:use|invoke|call|spawn|for|intended|meant)")

_RU_CALL = r"(?:использ|вызыва|вызов|вызови|запуска|запусти|применя|подключа|привлека|обраща|делегиру|зови|активиру)"
_RU = Lazy(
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
_ZH = Lazy(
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
_JA = Lazy(
    r"""(?<![同一即常随日]) 時 (?![間系刻計代]) | とき | 場合 | (?<![実国]) 際 | (?<![最今前背]) 後 (?![方続処半])
    | (?<![名以手]) 前 (?![提処方後回半]) | [たっんだ]ら(?![しす]) | なら(?![びなず]) | 次第 | たび | [れけえ]ば
    | タイミング
    | (?:に|で|際|ため)(?:は|積極的に|必ず|自動的に|、)*(?:使用|利用|使[うっい]|起動|呼[びぶば]) | から呼
    | トリガー | 段階で | フェーズで"""
)
_HINTS = Lazy(
    r"""\b(?:when\w*|if|after|before|once|upon|invok\w+|call(?:ed)?|spawn\w*|trigger\w*|dispatched|receives|given|handed
    |phase|stage|use(?!~proactively)|used)\b | \bfrom~(?:the~)?[\w-]+~agent | вызыва | использ | запуска | этап"""
)


def _english(text: str) -> bool:
    if _EN_EXAMPLES.search(text):
        return True
    for sentence in _SENTENCE.split(text):
        if negative := _EN_NEGATIVE.search(sentence):
            sentence = sentence[: negative.start()]
        sentence = sentence.strip(" \"'*-")
        if _has_moment(sentence) or _EN_CALLS.search(sentence) or _EN_STAGES.search(sentence):
            return True
    return False


def _has_moment(sentence: str) -> bool:
    for found in _EN_TIME.compiled.finditer(sentence):
        before, after = sentence[: found.start()], sentence[found.end() :]
        if _EN_NO_MOMENT.search(after) and not (after.startswith("it") and re.search(rf"^$|{_CALL}", before)):
            continue
        is_call = re.match(rf"\W*{_CALL}\b", before)
        if not is_call and _EN_SIDE_REMARK.search(before):
            continue
        is_conditional = found[0].startswith(("if", "when"))
        if not is_conditional or not _EN_OWN_CONDUCT.search(before) or is_call:
            return True
    return False


@cached
def states_condition(description: str) -> bool | None:
    """None where the language is not one that can be judged."""
    text = " ".join(composed(description[:4000]).lower().replace("**", "").split())
    spoken = language(text)
    if spoken is None:
        return None
    own = {"ru": _RU, "zh": _ZH, "ja": _JA}.get(spoken)
    # Descriptions mix languages: a trigger in one often follows a title in another.
    return bool(own and own.search(text)) or _english(text) or (not text.isascii() and _mixed(text, spoken))


def _mixed(text: str, spoken: str) -> bool:
    return spoken == "en" and any(pattern.search(text) for pattern in (_RU, _ZH, _JA))


def hints_at_condition(description: str) -> bool:
    """Whether a description that states none that is recognised has words that could be one."""
    return _HINTS.search(description[:4000].lower()) is not None
