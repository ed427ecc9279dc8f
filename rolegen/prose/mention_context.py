"""Decide from the surrounding words whether a prompt depends on a file, command or name that it mentions.

"Read `a.md`" depends on the file. "For example `a.md`", "`a.md` was removed" and "Read `a.md` if it exists" do not,
so they are not wrong when the file is missing.
"""

import re
from bisect import bisect_right
from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.prose.blocks import Block, blocks
from rolegen.prose.patterns import Bilingual

# At most this many characters on each side of a mention are examined.
_CONTEXT_CHARS = 400
# A negation applies to a mention only if it is within this many characters before it.
_NEGATION_CHARS = 40

# A code span, or a word such as "old/file.py" or "legacy_id".
_CODE_OR_PATH = re.compile(r"`[^`]*`|\S*\w[/_.]\w\S*")
_CLAUSE_END = re.compile(r"[.;!?。](?:\s|$)")

# The English patterns below also contain the most common words of some other languages.
# "for example", "such as", "imagine".
_EXAMPLE = Bilingual(
    r"""\b(?:examples?|for~instance|such~as|like|samples?|hypothetical|imagine|suppose|placeholder|ejemplos?|p\.~?ej
    |exemples?|exemplo|beispiel|z\.~?b)\b | \bex(?:\.|~?:) | 例 | 예시 | 예: | ví~dụ""",
    r"\b(?:например|пример|вроде|напр\.)",
)
# "output format", "report template", "the following shape".
_OUTPUT_FORMAT = Bilingual(
    r"""\b(?:output|report|response|reply|return|commit|message|summary|hand-?off)s?~(?:format|template|structure|shape)
    | ^\W*(?:output|format|report|reporting)\W*$ | \b(?:this|following)~(?:format|shape|form)\b""",
    r"\b(?:формат|шаблон)",
)
# "deprecated", "no longer", "was", "does not exist".
_OBSOLETE = Bilingual(
    r"""\b(?:deprecated|no~longer|formerly|former|previously|legacy|obsolete|retired|removed|deleted|renamed|replaced
    |superseded|archived|dropped|used~to|gone|dead|old|historic\w*|migrated|moved|was|were|incident|eliminad\w+|supprim\w+
    |(?:does~not|doesn't|do~not|don't)~exist)\b | 削除 | 废弃 | 廃止 | 삭제 | 旧""",
    r"\b(?:устарел|удал[её]н|раньше|ранее|бывш|переименован|больше~не|стар[ыао])",
)
# "never", "avoid", "instead of". "Never edit" and "don't skip" do not match, because they imply that the thing exists.
_FORBIDDEN = Bilingual(
    r"""(?:\b(?:never|not|don't|no|avoid|without|instead~of|rather~than|forbidden|banned|wrong|bad|nunca|jamais|pas)\b|❌)
    (?!~(?:touch|edit|modify|change|skip|forget|bypass|write|commit|only))""",
    r"\b(?:не|нельзя|вместо|запрещ\w*)\b(?!~(?:трога|меня|редакт|забу))",
)
# "if it exists", "optional", "or similar", "planned".
_MAY_NOT_EXIST = Bilingual(
    r"""\b(?:if|when|where|unless)\b[^,]{0,60}\b(?:exists?|present|available|absent|missing|found|any|has|have|uses?|there)\b
    | \b(?:optional\w*|whichever|equivalent|similar|etc|planned|future|later|yet|todo)\b
    | 存在 | 있으면""",
    r"\b(?:если|при~наличии|опциональн|аналог|и~т\.~?д)",
)
# "look for", "usually", "might".
_SEARCHED_FOR = Bilingual(r"\b(?:may|might|detect\w*|typical\w*|usually|look~for|check~for)\b", r"\b(?:обычно|поищи)")
# "create", "save", "output", "mkdir", or a ">" or "-o" directly before the mention.
_CREATED = Bilingual(
    r"""\b(?:creat|generat|produc|scaffold|initiali[sz]|sav|writ|emit|export|dump|append|outputs?\b|deliverables?\b
    |artifacts?\b|crea[r ]|cré[ez])\w* | \bnew~file | \b(?:mkdir|touch|tee|rm)\b | (?<![-=])>~?$ | ~-o~?$
    | 作成 | 出力 | 保存 | 生成 | 创建 | 생성 | 작성 | 저장""",
    r"\b(?:созда|запиш|записыв|сохран|сгенерир|пиши)",
)


class MentionContext(NamedTuple):
    """The words around a mention. They are in lower case, and code spans and paths are removed from them."""

    before: str
    """The part of its sentence before the mention."""
    after: str
    """The part of its sentence after the mention."""
    lead: str
    """The sentence that ends in a colon and introduces its list or fence, if there is one."""
    heading: str
    """The headings of the sections that contain it, one on each line, innermost first."""
    language: str | None
    """The language of the enclosing fence: "" if the fence has no language, and None outside a fence."""

    @property
    def clause(self) -> str:
        """The sentence without the mention."""
        return f"{self.before} {self.after}"

    @property
    def is_example(self) -> bool:
        """Whether the mention is in an example, or in a fence that shows an output format."""
        if any(_EXAMPLE.search(text) for text in (self.before, self.lead, self.heading)):
            return True
        return self.language is not None and any(_OUTPUT_FORMAT.search(text) for text in (self.lead, self.heading))

    @property
    def is_obsolete_or_forbidden(self) -> bool:
        """Whether the text says that the thing is obsolete or removed, or that it must not be used."""
        if any(_OBSOLETE.search(text) for text in (self.clause, self.lead, self.heading)):
            return True
        return bool(_FORBIDDEN.search(self.before[-_NEGATION_CHARS:]))

    @property
    def may_not_exist(self) -> bool:
        """Whether the text allows that the thing may not exist, as in "if it exists" or "look for"."""
        if _MAY_NOT_EXIST.search(f"{self.lead}, {self.clause}"):
            return True
        return bool(_SEARCHED_FOR.search(f"{self.lead} {self.before}"))

    @property
    def is_created(self) -> bool:
        """Whether the role is told to create the file. This does not affect `is_relied_on`."""
        return any(_CREATED.search(text) for text in (self.before, self.lead, self.heading))

    @property
    def is_relied_on(self) -> bool:
        """Whether the prompt depends on the thing: it is not an example, obsolete, forbidden or optional."""
        return not (self.is_example or self.is_obsolete_or_forbidden or self.may_not_exist)


def mention_context(text: str, start: int, end: int) -> MentionContext:
    """Return the words around the mention `text[start:end]`."""
    line = text.count("\n", 0, start)
    outline = _outline(text)
    block_index = max(bisect_right(outline.first_lines, line) - 1, 0)
    block, lead, heading = outline.contexts[block_index]

    line_in_block = line - block.line
    line_start = text.rfind("\n", 0, start) + 1
    rest_of_line = text[end : end + _CONTEXT_CHARS].partition("\n")[0]
    before = " ".join([*block.lines[: max(line_in_block, 0)], text[line_start:start]])
    after = " ".join([rest_of_line, *block.lines[line_in_block + 1 :]])

    is_in_code_span = before.count("`") % 2 == 1
    if is_in_code_span:
        # The start of the span is kept as ordinary words, because it may be a command such as "mkdir".
        before = " ".join(before.rsplit("`", 1))
        after = after.partition("`")[2]

    before = _CLAUSE_END.split(_plain_words(before[-_CONTEXT_CHARS:]))[-1]
    after = _CLAUSE_END.split(_plain_words(after[:_CONTEXT_CHARS]))[0]
    return MentionContext(before, after, _plain_words(lead), _plain_words(heading), block.language)


def _plain_words(text: str) -> str:
    """Return `text` in lower case, without code spans and paths."""
    # "e.g." looks like a file name, and would be removed.
    text = text.replace("e.g.", "for example").replace("E.g.", "For example")
    return _CODE_OR_PATH.sub(" ", text).lower().replace("’", "'")


class _Outline(NamedTuple):
    first_lines: list[int]
    """The index of each block's first line, for a binary search."""
    contexts: list[tuple[Block, str, str]]
    """Each block, with the original text of its `Stance.lead` and `Stance.heading`."""


@cached
def _outline(text: str) -> _Outline:
    """Return the blocks of `text`, each with the sentence that introduces it and the headings above it."""
    contexts = []
    lead = ""
    headings: list[tuple[int, str]] = []  # The level and the text, outermost first.
    for block in blocks(text):
        is_prose = block.language is None and block.kind != "fence"
        if is_prose and block.kind == "heading":
            level = len(block.text) - len(block.text.lstrip("#"))
            # A level 1 heading is the document's title, so it applies only until the next heading.
            headings = [(outer_level, title) for outer_level, title in headings if 1 < outer_level < level]
            headings.append((level, block.text))
        if is_prose and block.kind in ("heading", "text"):
            lead = ""
        contexts.append((block, lead, "\n".join(title for _, title in reversed(headings))))
        if is_prose and block.text.rstrip("*").endswith((":", "：")):
            lead = _CLAUSE_END.split(block.text)[-1]
    return _Outline([block.line for block, _, _ in contexts], contexts)
