"""What a prompt says about where its role may write."""

import re
from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.prose.patterns import Bilingual, Lazy
from rolegen.prose.sentences import PATH, Sentence, sentences

_WRITE = r"""(?:writ(?:e|es|ing)|edit(?:s|ing)?|modif(?:y|ies|ying)|chang(?:e|es|ing)|touch(?:es|ing)?|creat(?:e|es
        |ing)|updat(?:e|es|ing)|sav(?:e|es|ing)|alter|append|add|put|place|work)"""
_CHANGES = r"(?:edits|changes|writes|modifications|work|output)"
_NOT = r"(?:never|not|don't|cannot|can't|no|avoid|without)"
_PISHI = r"""(?:пи[шс]\w+|запи[шс]\w+|прав[иья]\w*|правь|редактир\w+|меня\w+|измен\w+|трога\w+|созда\w+|сохран\w+
        |работа[йет]\w*|вноси\w*|клади)"""

_LIMIT = Bilingual(
    rf"""(?<!not~)(?<!never~)\b{_WRITE}\b(?:~(?!and~[^§]|read\b|then~)\S+){{0,9}}?~(?<!read~)(?:only|solely
        |exclusively|nothing~(?:but|except))\b
    | (?<!read-)(?<!read~)(?<!not~)\b(?:only|solely|sole|exclusively)~(?:ever~|(?:files?|paths?|places?|thing)~
        (?:\S+~){{0,4}}?)?
        (?:{_WRITE}|writable|writer|allowed~to~write|outputs?)\b
    | \b{_NOT}\b(?:~\S+){{0,4}}?~(?:{_WRITE}|{_CHANGES})\b.{{0,60}}?\b(?:outside|beyond|except|other~than|apart~from
        |besides)\b
    | \b{_WRITE}~(?:nothing|no~files?)~(?:\S+~)?(?:outside|beyond|except|other~than|apart~from|but)\b
    | \b(?:limit|confine|restrict|keep|scope)\w*~(?:\S+~){{0,2}}?(?:{_CHANGES}|yourself)~(?:to|within|inside|under|in)\b
    | \b{_CHANGES}~(?:\S+~){{0,2}}?(?:limited|confined|restricted|stays?|go|goes|belongs?)~(?:to|within|inside|under
        |in|into)\b
    | \bstay~(?:strictly~)?(?:within|inside|in|under)\b | \boutside\b.{{0,50}}\b(?:off.limits|read-only|forbidden)
    | \b(?:write|writing|edit|editing)~(?:zone|scope|access|boundar\w+|permissions?|area|surface)\b
    | \b(?:writable|editable|owned|allowed)~(?:paths|files|folders|directories)\b | \byou~own\b
    | ^(?:allowed~)?(?:writes?|edits?|owns?):~§ | \b(?:nowhere~else|no~others?(?:~files?)?)(?:$|[.;!])
    | path:~where~to~(?:write|save)\b
    | \byour~(?:zone|territory)\b | \b(?:may|can|allowed~to|permitted~to)~(?:write|edit|modify|change|touch)\b""",
    rf"""(?<!не~)\b{_PISHI}(?:~(?!и~[^§]|чита)\S+){{0,7}}?~(?:только|лишь|исключительно)\b
    | \b(?:только|единственн\w+)~(?:\S+~){{0,5}}?{_PISHI}
    | \bне~{_PISHI}.{{0,60}}?\b(?:вне|кроме|за~пределами)\b | \b(?:вне|кроме|за~пределами)\b.{{0,60}}?\bне~{_PISHI}
    | \bзон\w+~(?:записи|правок|ответственности) | \bтво\w+~зон | \bне~выходи\w*~за
    | ^(?:писать|запись|правки):~§ | \b(?:больше~никуда|нигде~больше|больше~нигде)\b
    | \b(?:можно|можешь|разрешено)~{_PISHI} | \b(?:правки|изменения|запись)~(?:\S+~)?(?:только|ограничен)""",
    cues="""only sole exclusively outside beyond except other apart besides ~but limit confine restrict keep scope stay
    ~go ~belong zone access boundar permission area surface table~ own allowed :~§ nowhere where~to territory may~ can~
    permitted""",
)
# A place that is named without a path: the hand-off's files, the role's own file, the tests.
_PLACE = Bilingual(
    r"""\b(?:files?|paths?|folders?|director(?:y|ies)|modules?|scope|zone|area)\b.{0,40}?
        \b(?:hand-?off|task|brief|plan|assign\w+|named|listed|given|specified|ticket|request|caller|allowed|owned)
    | \b(?:assigned|named|listed|given|specified|allowed|owned|designated|own|test|documentation|doc|verdict|report
        |review|markdown|hand-?off|task|declared|approved|requested)(?:'s)?~(?:\S+~)?
        (?:files?|paths?|folders?|director(?:y|ies)|modules?|scope|zone|worktree)\b
    | \byour~(?:own~)?(?:verdict|report|worktree)\b | \bthe~\S+~(?:folder|directory)\b""",
    r"""\b(?:файл|пут|папк|каталог|зон)\w*.{0,40}?\b(?:задач|задани|передан|указан|назван|перечисл|назнач|вердикт|отчет)
    | \b(?:сво\w+|указанн\w+|назначенн\w+|переданн\w+|названн\w+|перечисленн\w+|тестов\w+)~(?:\S+~)?
        (?:файл|пут|папк|каталог|зон|вердикт|отчет)""",
)
# The path must be what the limit is about, not something that a later clause reads or obeys.
_LEADS_TO_PATH = Lazy(
    r"""^[:,]?(?:~(?!(?:after|before|when|if|per|see|following|according|using|после|если|согласно|по)\b)[^\s,]+){0,8}?
    ,?~\W{0,2}§"""
)
_PLACE_CUES = re.compile(r"§|file|path|folder|director|module|scope|zone|area|worktree|verdict|report|[а-я]")
_REFUSED = Bilingual(rf"\b{_NOT}~(?:[^\s,]+~){{0,2}}$", r"\b(?:не|нельзя)~(?:[^\s,]+~)?$")
_NOTHING = Bilingual(
    r"""^read[-~]only(?:$|[.:,;!]|~[—–(-]|~(?:agent|role|mode|reviewer)\b)
    | \b(?:you~are|you're|(?:agent|role|profile|this)~is|stay|remain|operate~in|work~in)~(?:an?~)?
        (?:\w+,?~)?read[-~]only
    | \b(?:never|do~not|don't|must~not|may~not|cannot|does~not)~(?:\w+(?:,|,?~or|,?~and)~){0,3}(?:edit|modify|change
        |write|alter|touch)
        (?:s|(?:,|,?~or|,?~and)~\w+){0,3}(?:~to)?~(?:anything|(?:any~|a~single~)?files?|disk)
        (?:$|[.,;:!]|~[—–(-]|~(?:yourself|directly|at~all|under~any|on~disk))
    | ^(?:you~)?(?:change|edit|modify|write|touch)~(?:nothing|no~files?)(?:$|[.,;:!])
    | \b(?:make~no|(?:not|never)~make(?:~any)?)~(?:changes|edits)(?:~to~(?:any~)?files)?(?:$|[.,;:!])""",
    r"""\bтолько~(?:для~|на~)?чтени[ея] | \bничего~не~(?:меня|правь|пиши|измен|редактир|трога)\w*(?:$|[.,;:!])
    | \bне~(?:меня|прав|измен|редактир|трога)\w*~(?:ничего|(?:никаки\w+~|ни~одного~)?файл\w*)(?:$|[.,;:!]|~[—–-]
        |~напрямую)
    | ^файлы~не~(?:меня|прав|измен|редактир|трога)""",
    cues="only thing file disk changes edits",
)
_EXCEPTION = Bilingual(r"\b(?:unless|except|by~default|until|without|if)\b", r"\b(?:кроме|если|без|пока)\b")


class Scope(NamedTuple):
    """`zone` is the sentence that limits the writing, `paths` what it names; `nothing` forbids it all.

    `is_limit` is false where the sentence only says where the role's output goes.
    """

    zone: Sentence | None = None
    paths: tuple[str, ...] = ()
    nothing: Sentence | None = None
    is_limit: bool = False


@cached
def stated_scope(text: str) -> Scope:
    nothing = None
    for sentence in sentences(text):
        may_name_a_place = sentence.items or _PLACE_CUES.search(sentence.shape)
        if may_name_a_place and (limit := _LIMIT.search(sentence.shape)):
            listed = [path for item in sentence.items for path in item.paths]
            is_granting = not _REFUSED.search(sentence.shape[: limit.start()]) or "side" in limit[0]
            is_near = PATH in sentence.shape[max(0, limit.start() - 40) : limit.end()] or _LEADS_TO_PATH.search(
                sentence.shape[limit.end() :]
            )
            place = _PLACE.search(" ".join([sentence.shape, *(item.shape for item in sentence.items[:3])]))
            if is_granting and (is_near or listed or place):
                example = re.search(r"e\.g\.|such as|for example|например", sentence.shape)
                named = sentence.paths_between(limit.start(), example.start() if example else None)
                return Scope(sentence, tuple(named or listed), is_limit=True)
        if nothing is None and _NOTHING.search(sentence.shape) and not _EXCEPTION.search(sentence.shape):
            nothing = sentence
    return Scope(nothing=nothing)


def as_glob(path: str) -> str:
    """A path from prose as a glob: `docs/review-<task>.md` becomes `docs/review-*.md`, and `src/` becomes `src/**`."""
    glob = re.sub(r"<[^>]*>|\$?\{[^},]*\}|\[[^\]]*\]", "*", path).removeprefix("./")
    return glob + "**" if glob.endswith("/") else glob or "**"
