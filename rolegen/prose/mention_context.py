"""Tell whether the words around a file, command or name put in doubt that a prompt depends on it.

"Read `a.md`" depends on the file. "For example `a.md`", "`a.md` was removed" and "Read `a.md` if it exists" may not.
This is a guess, so it can lower a finding to a note, and must never hide one.
"""

from bisect import bisect_right
from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.core.regex import regex
from rolegen.prose.blocks import SHELL_FENCES, Block, blocks
from rolegen.prose.patterns import Bilingual

# At most this many characters on each side of a mention are examined.
_CONTEXT_CHARS = 400
# A code span, or a word such as "old/file.py" or "legacy_id".
_CODE_OR_PATH = regex(r"`[^`]*`|(?<!\S)\S*?\w[/_.]\w\S*")
_CLAUSE_END = regex(r"[.;!?。](?:\s|$)")

# Each pattern is matched against the sentence in lower case, with `§` for the mention and `¤` for other code and paths.
# The line that introduces the sentence's list comes before it. The English ones include a few words of other languages.
_EXAMPLE = Bilingual(
    r"(?:\b(?:examples?(?!~(?:in|at)\b)|like~this|for~instance|such~as|samples?|hypothetical|imagine|suppose|ejemplos?|exemples?|exemplos?|beispiel)\b"
    r"|\blike~[¤§]|\bex(?:\.|~?:)|例|예시|예:)[^)]*§ | \blike~§ | [✅❌].*§"
    r'| (?:^|~)["“]\w[^"”]*~§',
    r"\b(?:например|пример|вроде|напр\.).*§",
)
GONE = r"""(?:deprecated|no~longer|formerly|former|previously|legacy|obsolete|retired|removed|deleted|renamed
    |replaced|superseded|archived|dropped|gone|dead)"""
_OBSOLETE = Bilingual(
    rf"""§\W*(?:[\w¤]+\W+){{0,5}}?(?:{GONE}|(?:does~not|doesn't|do~not|don't)~exist|used~to)\b(?!~[¤a]\b)
    | \b(?:{GONE}(?!~(?:from|in|by|with|to)\b)|old|replaces|replacing|supersedes|used~to|(?:was|were)(?=~\W*§)
        |we~split|(?:migrat|mov|switch)\w*~(?:away~)?(?:from|off))\b\W*(?:[\w¤]+\W+){{0,3}}§
    | §\W*(?:→|->) | 削除 | 废弃 | 廃止 | 삭제 | 旧""",
    r"\b(?:устарел|удал[её]н|раньше|ранее|бывш|переименован|больше~не|стар(?:ый|ая|ое|ые|ого|ой)\b)",
)
# "Never edit §" and "no regression in §" do not match, because they imply that the thing exists.
_FORBIDDEN = Bilingual(
    r"""\b(?:never|not|don't|no|avoid|without|instead~of|rather~than|forbidden|banned|wrong|bad)\b
    (?:~(?:use|using|run|import|call|add|reference|restore|(?:re-?)?(?:create|introduce)|from|in|to|an?|the|any|old))*
    \W*(?:¤\W+(?:or~|and~)?)*§ | \b(?:flag|reject)~(?:[\w-]+~){0,3}\W*(?:¤\W+)*§""",
    r"\b(?:не(?:~(?:использу|запуска|вызыва)\w+)?|нельзя~\w+|вместо)\W*§",
)
_OPTIONAL = Bilingual(
    r"""\b(?:if|when|where|unless)\b[^,]{0,60}\b(?:exists?|present|available|absent|missing|has~a|have~a|uses?|there)\b
    | \b(?:optional\w*|whichever|equivalent|or~similar|etc|planned|future|yet)\b | \b(?:look|check)~for\W+(?:¤\W+)*§
    | §\W*\(if\b | 存在 | 있으면""",
    r"\b(?:если|при~наличии|опциональн|аналог|и~т\.~?д)",
)
_ALTERNATIVE = Bilingual(r"§\W*or\b | \bor\W*§ | §~?/~?¤ | ¤~?/~?§", r"§\W*или\b | \bили\W*§")
_CJK_CREATE = "(?:作成|出力|保存|生成|创建|생성|작성|저장)"
# "Write tests for §" does not match, and nor does a verb in a remark in brackets.
_CREATED = Bilingual(
    rf"""\b(?:creat|generat|produc|scaffold|sav|writ|wrot|emit|export|append|stor|output|deliverable|artifact)\w*
        (?:(?:\W+[\w¤-]+){{0,6}}?\)?~(?:to|into|in|at|under|as)|(?:~[\w-]+){{0,3}}:|~\(?(?:or|and)~\w+)?
        (?:~(?:an?|the|new|file|folder|directory))*\W*(?:¤\W+(?:and~)?)*§
    | \b(?:mkdir|touch|tee|rm)\b[^|&]*§ | (?<![-=])>~?§ | ~-o~?§ | §\W*\(?(?:new|create)\b
    | §(?:[^(（]*|\W*(?:新規)?){_CJK_CREATE} | {_CJK_CREATE}[^)）]*§""",
    r"\b(?:созда|запиш|записыв|сохран|сгенерир|пиши).*§",
)
_ELSEWHERE = Bilingual(
    r"\b(?:upstream|monorepo|(?:an)?other|sibling|parent|separate)~repo|\(monorepo", r"друг\w+~репозитор"
)
OBSOLETE = "the text says that it is obsolete"
FORBIDDEN = "the text may forbid it"
CREATED = "a role may create it"
SAMPLE_REPLY = "it may be part of a sample reply"
_DOUBTS = {
    OBSOLETE: _OBSOLETE,
    FORBIDDEN: _FORBIDDEN,
    "it may be an example": _EXAMPLE,
    "it may be in another repository": _ELSEWHERE,
    "it may be optional": _OPTIONAL,
    CREATED: _CREATED,
}
_DOUBTFUL_HEADING = Bilingual(
    r"\b(?:examples?|samples?|deprecated|legacy|removed|retired|history|changelog|deliverables?|anti-?patterns?)\b|例",
    r"\b(?:пример|устарел)",
)
# A heading or an introduction which says that a fence shows the form of the role's reply.
_REPLY_FORM = Bilingual(r"\b(?:output|report|response|reply|return|format|template)", r"\b(?:формат|шаблон|отч[её]т)")
# A fence in one of these languages usually shows a reply, whatever introduces it.
_REPLY_LANGUAGES = ("md", "markdown", "json")


class MentionContext(NamedTuple):
    """The words around a mention. They are in lower case, with `¤` in place of code spans and paths."""

    sentence: str
    """Its sentence, with `§` in place of the mention."""
    lead: str
    """The sentence that ends in a colon and introduces its list or fence, if there is one."""
    heading: str
    """The headings of the sections that contain it, one on each line, innermost first."""
    language: str | None
    """The language of the enclosing fence: "" if the fence has no language, and None outside a fence."""

    @property
    def is_in_sample(self) -> bool:
        """Whether it is in a fence that does not contain shell commands."""
        return self.language is not None and self.language not in SHELL_FENCES

    @property
    def is_alternative(self) -> bool:
        """Whether it is one of several options, as in "Jest or Vitest"."""
        return _ALTERNATIVE.search(self.sentence) is not None

    @property
    def is_output(self) -> bool:
        """Whether the text suggests that the role creates it."""
        return _CREATED.search(f"{self.lead} {self.sentence}") is not None

    @property
    def doubt(self) -> str | None:
        return self.doubt_except()

    def doubt_except(self, *ignored: str) -> str | None:
        """Return why the prompt may not depend on the thing, or None if nothing but the `ignored` suggests that."""
        for reason, pattern in _DOUBTS.items():
            if reason not in ignored and pattern.search(f"{self.lead} {self.sentence}"):
                return reason
        if _DOUBTFUL_HEADING.search(f"{self.heading} {self.lead}"):
            return "its section may be about examples, outputs or the past"
        if self.is_in_sample and (self.language in _REPLY_LANGUAGES or _REPLY_FORM.search(self.lead + self.heading)):
            return SAMPLE_REPLY
        return None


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
        before = "".join(before.rsplit("`", 1))
        after = after.partition("`")[2]

    before = _CLAUSE_END.split(_plain_words(before[-_CONTEXT_CHARS:]))[-1]
    after = _CLAUSE_END.split(_plain_words(after[:_CONTEXT_CHARS]))[0]
    return MentionContext(f"{before}§{after}", _plain_words(lead), _plain_words(heading), block.language)


def _plain_words(text: str) -> str:
    """Return `text` in lower case and without emphasis, with `¤` in place of code spans and paths."""
    # "e.g." looks like a file name, and would be replaced.
    text = text.replace("e.g.", "for example").replace("E.g.", "For example").replace("§", "")
    return _CODE_OR_PATH.sub("¤", text).lower().replace("’", "'").replace("*", "")


class _Outline(NamedTuple):
    first_lines: list[int]
    """The index of each block's first line, for a binary search."""
    contexts: list[tuple[Block, str, str]]
    """Each block, with the original text of its `MentionContext.lead` and `MentionContext.heading`."""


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
