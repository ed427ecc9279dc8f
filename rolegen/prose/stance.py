"""Whether a prompt counts on a thing that it names, or only shows it, forbids it, doubts it or is to make it."""

import re
from bisect import bisect_right
from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.prose.blocks import Block, blocks
from rolegen.prose.patterns import Bilingual

_CODE_OR_PATH = re.compile(r"`[^`]*`|\S*\w[/_.]\w\S*")
_CLAUSE_END = re.compile(r"[.;!?。](?:\s|$)")
_REACH = 400

_SHOWN = Bilingual(
    r"""\b(?:examples?|for~instance|such~as|like|samples?|hypothetical|imagine|suppose|placeholder|ejemplos?|p\.~?ej
    |exemples?|exemplo|beispiel|z\.~?b)\b | \bex(?:\.|~?:) | 例 | 예시 | 예: | ví~dụ""",
    r"\b(?:например|пример|вроде|напр\.)",
)
_FORM = Bilingual(
    r"""\b(?:output|report|response|reply|return|commit|message|summary|hand-?off)s?~(?:format|template|structure|shape)
    | ^\W*(?:output|format|report|reporting)\W*$ | \b(?:this|following)~(?:format|shape|form)\b""",
    r"\b(?:формат|шаблон)",
)
_PAST = Bilingual(
    r"""\b(?:deprecated|no~longer|formerly|former|previously|legacy|obsolete|retired|removed|deleted|renamed|replaced
    |superseded|archived|dropped|used~to|gone|dead|old|historic\w*|migrated|moved|was|were|incident|eliminad\w+|supprim\w+
    |(?:does~not|doesn't|do~not|don't)~exist)\b | 削除 | 废弃 | 廃止 | 삭제 | 旧""",
    r"\b(?:устарел|удал[её]н|раньше|ранее|бывш|переименован|больше~не|стар[ыао])",
)
_FORBIDDEN = Bilingual(
    r"""(?:\b(?:never|not|don't|no|avoid|without|instead~of|rather~than|forbidden|banned|wrong|bad|nunca|jamais|pas)\b|❌)
    (?!~(?:touch|edit|modify|change|skip|forget|bypass|write|commit|only))""",
    r"\b(?:не|нельзя|вместо|запрещ\w*)\b(?!~(?:трога|меня|редакт|забу))",
)
_DOUBTED = Bilingual(
    r"""\b(?:if|when|where|unless)\b[^,]{0,60}\b(?:exists?|present|available|absent|missing|found|any|has|have|uses?|there)\b
    | \b(?:optional\w*|whichever|equivalent|similar|etc|planned|future|later|yet|todo)\b
    | 存在 | 있으면""",
    r"\b(?:если|при~наличии|опциональн|аналог|и~т\.~?д)",
)
_SOUGHT = Bilingual(r"\b(?:may|might|detect\w*|typical\w*|usually|look~for|check~for)\b", r"\b(?:обычно|поищи)")
_MADE = Bilingual(
    r"""\b(?:creat|generat|produc|scaffold|initiali[sz]|sav|writ|emit|export|dump|append|outputs?\b|deliverables?\b
    |artifacts?\b|crea[r ]|cré[ez])\w* | \bnew~file | \b(?:mkdir|touch|tee|rm)\b | (?<![-=])>~?$ | ~-o~?$
    | 作成 | 出力 | 保存 | 生成 | 创建 | 생성 | 작성 | 저장""",
    r"\b(?:созда|запиш|записыв|сохран|сгенерир|пиши)",
)


class Stance(NamedTuple):
    """The words around a name, in lower case and without other names. `language` is that of its fence, if in one."""

    before: str
    after: str
    lead: str
    heading: str
    language: str | None

    @property
    def clause(self) -> str:
        return f"{self.before} {self.after}"

    @property
    def is_shown(self) -> bool:
        """An example, or part of the form of a reply."""
        if any(_SHOWN.search(text) for text in (self.before, self.lead, self.heading)):
            return True
        return self.language is not None and any(_FORM.search(text) for text in (self.lead, self.heading))

    @property
    def is_known_gone(self) -> bool:
        if any(_PAST.search(text) for text in (self.clause, self.lead, self.heading)):
            return True
        return bool(_FORBIDDEN.search(self.before[-40:]))

    @property
    def is_doubted(self) -> bool:
        return bool(_DOUBTED.search(f"{self.lead}, {self.clause}") or _SOUGHT.search(f"{self.lead} {self.before}"))

    @property
    def is_made(self) -> bool:
        """Whether the role itself is to write the file."""
        return any(_MADE.search(text) for text in (self.before, self.lead, self.heading))

    @property
    def is_relied_on(self) -> bool:
        return not (self.is_shown or self.is_known_gone or self.is_doubted)


def _words(text: str) -> str:
    text = text.replace("e.g.", "for example").replace("E.g.", "For example")  # or it would pass for a file's name
    return _CODE_OR_PATH.sub(" ", text).lower().replace("’", "'")


class _Outline(NamedTuple):
    starts: list[int]
    contexts: list[tuple[Block, str, str]]


@cached
def _outline(text: str) -> _Outline:
    """Each block, with the line that leads into its list or fence, and the headings that it stands under."""
    contexts = []
    lead = ""
    headings: list[tuple[int, str]] = []
    for block in blocks(text):
        is_prose = block.language is None and block.kind != "fence"
        if is_prose and block.kind == "heading":
            level = len(block.text) - len(block.text.lstrip("#"))
            headings = [*(above for above in headings if 1 < above[0] < level), (level, block.text)]
        if is_prose and block.kind in ("heading", "text"):
            lead = ""
        contexts.append((block, lead, "\n".join(title for _, title in reversed(headings))))
        if is_prose and block.text.rstrip("*").endswith((":", "：")):
            lead = _CLAUSE_END.split(block.text)[-1]
    return _Outline([block.line for block, _, _ in contexts], contexts)


def stance(text: str, start: int, end: int) -> Stance:
    """Towards what stands between these offsets of `text`."""
    outline, line = _outline(text), text.count("\n", 0, start)
    block, lead, heading = outline.contexts[max(bisect_right(outline.starts, line) - 1, 0)]
    line_start, rest = text.rfind("\n", 0, start) + 1, text[end : end + _REACH].partition("\n")[0]
    before = " ".join([*block.lines[: max(line - block.line, 0)], text[line_start:start]])
    after = " ".join([rest, *block.lines[line - block.line + 1 :]])
    if before.count("`") % 2:  # it stands in a code span, whose start is a command's words rather than a name
        before, after = " ".join(before.rsplit("`", 1)), after.partition("`")[2]
    before, after = _CLAUSE_END.split(_words(before[-_REACH:]))[-1], _CLAUSE_END.split(_words(after[:_REACH]))[0]
    return Stance(before, after, _words(lead), _words(heading), block.language)
