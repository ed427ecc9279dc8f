"""Find what a prompt says about where its role may write.

The patterns are matched against `Sentence.shape`, which is in lower case and has `§` in place of each path.
"""

import re
from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.core.regex import regex
from rolegen.prose.patterns import Bilingual, spaced_regex
from rolegen.prose.sentences import PATH, Sentence, sentences

# A path belongs to a limit if it is at most this many characters before it.
_MAX_CHARS_BEFORE_LIMIT = 40
# This many list items under a limit are searched for a description of a place.
_ITEMS_SEARCHED = 3

# The parts of the patterns below: verbs of writing, nouns for what is written, negations, and Russian verbs of writing.
_WRITE = r"""(?:writ(?:e|es|ing)|edit(?:s|ing)?|modif(?:y|ies|ying)|chang(?:e|es|ing)|touch(?:es|ing)?|creat(?:e|es
        |ing)|updat(?:e|es|ing)|sav(?:e|es|ing)|alter|append|add|put|place|work)"""
_CHANGES = r"(?:edits|changes|writes|modifications|work|output)"
_NOT = r"(?:never|not|don't|cannot|can't|no|avoid|without)"
_RU_WRITE = r"""(?:пи[шс]\w+|запи[шс]\w+|прав[иья]\w*|правь|редактир\w+|меня\w+|измен\w+|трога\w+|созда\w+|сохран\w+
        |работа[йет]\w*|вноси\w*|клади)"""

# A phrase that limits writing: "write only …", "never edit anything outside …", "keep your changes within …",
# "you own …", "you may edit …", "пиши только …".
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
    rf"""(?<!не~)\b{_RU_WRITE}(?:~(?!и~[^§]|чита)\S+){{0,7}}?~(?:только|лишь|исключительно)\b
    | \b(?:только|единственн\w+)~(?:\S+~){{0,5}}?{_RU_WRITE}
    | \bне~{_RU_WRITE}.{{0,60}}?\b(?:вне|кроме|за~пределами)\b
    | \b(?:вне|кроме|за~пределами)\b.{{0,60}}?\bне~{_RU_WRITE}
    | \bзон\w+~(?:записи|правок|ответственности) | \bтво\w+~зон | \bне~выходи\w*~за
    | ^(?:писать|запись|правки):~§ | \b(?:больше~никуда|нигде~больше|больше~нигде)\b
    | \b(?:можно|можешь|разрешено)~{_RU_WRITE} | \b(?:правки|изменения|запись)~(?:\S+~)?(?:только|ограничен)""",
    cues="""only sole exclusively outside beyond except other apart besides ~but limit confine restrict keep scope stay
    ~go ~belong zone access boundar permission area surface table~ own allowed :~§ nowhere where~to territory may~ can~
    permitted""",
)
# A place that is described without a path: "the files named in the task", "your own report", "test files".
_DESCRIBED_PLACE = Bilingual(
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
# The text after a limit, if a path follows within a few words: " in the folder §". It does not match if the path
# belongs to another clause: " after reading §".
_PATH_FOLLOWS = spaced_regex(
    r"""^[:,]?(?:~(?!(?:after|before|when|if|per|see|following|according|using|после|если|согласно|по)\b)[^\s,]+){0,8}?
    ,?~\W{0,2}§"""
)
# A quick test for a sentence that may name a place. Sentences that fail it skip the slow `_LIMIT` pattern.
_PLACE_CUES = regex(r"§|file|path|folder|director|module|scope|zone|area|worktree|verdict|report|[а-я]")
# A negation in the last few words of the text before a limit: "do not ", "never try to ".
_ENDS_WITH_NEGATION = Bilingual(rf"\b{_NOT}~(?:[^\s,]+~){{0,2}}$", r"\b(?:не|нельзя)~(?:[^\s,]+~)?$")
# A statement that the role writes nothing: "you are read-only", "never modify files", "ничего не меняй".
_READ_ONLY = Bilingual(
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
# A word that makes such a statement conditional: "unless", "by default".
_EXCEPTION = Bilingual(r"\b(?:unless|except|by~default|until|without|if)\b", r"\b(?:кроме|если|без|пока)\b")
_DESTINATION = Bilingual(
    r"\b(?:writ(?:e|es|ing|ten)|sav(?:e|es|ed)|(?:creat|updat|produc|stor|generat)es?|append|output|persist)\b"
    r".*(?:§|:$|\bto~(?:the|an?)~(?:\S+~)?(?:path|file|folder|directory)\b|\bin~\S+~(?:folder|directory)\b)",
    rf"\b{_RU_WRITE}.*(?:§|:$)",
)
_ANY_WRITING = Bilingual(r"\b(?:writes?|edits?|fix(?:es)?|apply|append|log|save|create|update)\b", rf"\b{_RU_WRITE}")
# "Do not modify code unless you are asked to", "only make edits if the user asks".
_EDITS_ON_REQUEST = Bilingual(
    r"\b(?:edit|modif|chang|fix|implement)\w*\b.{0,60}\b(?:unless|if|when)\b.{0,40}\b(?:ask|request|instruct)",
    rf"\b{_RU_WRITE}.{{0,60}}\b(?:если|пока)\b.{{0,40}}прос",
)
_SCOPE_HEADING = Bilingual(r"\b(?:scope|ownership|outputs?|deliverables?|artifacts?)\b", r"\b(?:зон|результат)")
_EXAMPLE = regex(r"e\.g\.|such as|for example|например")
# A placeholder in a path: "<task>", "{id}", "${ID}", "[name]". Glob alternatives such as "{a,b}" do not match.
_PLACEHOLDER = regex(r"<[^>]*>|\$?\{[^},]*\}|\[[^\]]*\]")


class Scope(NamedTuple):
    """What a text says about where its role may write. If it says nothing, all fields have their defaults."""

    zone: Sentence | None = None
    """The sentence that says where the role writes."""
    paths: tuple[str, ...] = ()
    """The paths of that zone. There are no paths if it is only described, as in "the files named in the task"."""
    nothing: Sentence | None = None
    """The sentence that forbids all writing. It is set only if there is no `zone`."""
    is_limit: bool = False
    """True if `zone` is a limit ("Write only in docs/"), and False if it names an output ("Save it to out.md")."""


@cached
def stated_scope(text: str) -> Scope:
    """Return the first limit on writing in `text`. If it has no limit, return its first read-only statement, if any."""
    read_only = None
    for sentence in sentences(text):
        if limited := _limit_in(sentence):
            return limited
        if read_only is None and _READ_ONLY.search(sentence.shape) and not _EXCEPTION.search(sentence.shape):
            read_only = sentence
    return Scope(nothing=read_only)


def _limit_in(sentence: Sentence) -> Scope | None:
    """Return the scope that a sentence sets, or None if it does not limit writing to some place."""
    shape = sentence.shape
    may_name_a_place = sentence.items or _PLACE_CUES.search(shape)
    limit = _LIMIT.search(shape) if may_name_a_place else None
    if not limit:
        return None
    # A negation before the phrase cancels it, unless it has a word such as "outside" or "besides".
    if _ENDS_WITH_NEGATION.search(shape[: limit.start()]) and "side" not in limit[0]:
        return None

    listed_paths = [path for item in sentence.items for path in item.paths]
    if not (listed_paths or _has_path_near(shape, limit) or _describes_place(sentence)):
        return None
    example = _EXAMPLE.search(shape)
    own_paths = sentence.paths_between(limit.start(), example.start() if example else None)
    return Scope(sentence, tuple(own_paths or listed_paths), is_limit=True)


def _has_path_near(shape: str, limit: re.Match[str]) -> bool:
    """Return whether a path is shortly before the limit, inside it, or shortly after it."""
    start = max(0, limit.start() - _MAX_CHARS_BEFORE_LIMIT)
    return PATH in shape[start : limit.end()] or bool(_PATH_FOLLOWS.search(shape[limit.end() :]))


def _describes_place(sentence: Sentence) -> bool:
    """Return whether the sentence, with the first list items under it, describes a place in words."""
    item_shapes = [item.shape for item in sentence.items[:_ITEMS_SEARCHED]]
    return bool(_DESCRIBED_PLACE.search(" ".join([sentence.shape, *item_shapes])))


def hints_at_destination(prompt: list[Sentence]) -> bool:
    """Return whether a path follows a verb of writing or a heading about the role's scope. It may be a zone."""
    for sentence in prompt:
        has_path = sentence.paths or any(item.paths for item in sentence.items)
        verb = _DESTINATION.search(sentence.shape) if has_path or _PLACE_CUES.search(sentence.shape) else None
        names_place = verb and (has_path or not verb[0].endswith(":"))
        if verb and names_place and not _ENDS_WITH_NEGATION.search(sentence.shape[: verb.start()]):
            return True
        is_about_reading = sentence.lead and "review" in sentence.lead.shape
        if sentence.paths and _SCOPE_HEADING.search(sentence.heading) and not is_about_reading:
            return True
    return False


def mentions_writing(prompt: list[Sentence]) -> bool:
    """Return whether any sentence speaks of writing or fixing, other than to forbid it."""
    verbs = ((sentence, _ANY_WRITING.search(sentence.shape)) for sentence in prompt)
    return any(verb and not _ENDS_WITH_NEGATION.search(sentence.shape[: verb.start()]) for sentence, verb in verbs)


def edits_on_request(prompt: list[Sentence]) -> bool:
    """Return whether any sentence lets the role edit when it is asked to."""
    return any(_EDITS_ON_REQUEST.search(sentence.shape) for sentence in prompt)


def as_glob(path: str) -> str:
    """Return a path from prose as a glob: `docs/review-<task>.md` gives `docs/review-*.md`; `src/` gives `src/**`."""
    glob = _PLACEHOLDER.sub("*", path).removeprefix("./")
    if not glob or glob.endswith("/"):
        return glob + "**"
    return glob
