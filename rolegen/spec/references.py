"""The other files that a spec names: prompt files and rules."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from rolegen.core.findings import Finding, Place, Refusal, Related, clip, nearest, refusal
from rolegen.core.source import Excerpt, Source
from rolegen.core.workspace import Workspace
from rolegen.core.yamltree import YamlError, parse_yaml
from rolegen.prose import markdown
from rolegen.spec.model import RuleRef

_HEADER_FENCE = re.compile(r"^---[^\S\n]*$", re.MULTILINE)
_MIN_HEADING_LIKENESS = 0.5


class Referenced:
    """Reads each named file once. A fault is raised at the place that names the file."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._bound = workspace.repository_root or workspace.root
        self._read: dict[str, Source] = {}

    def source(self, path: str, place: Place) -> Source:
        if path not in self._read:
            if not self.workspace.resolve(path).is_relative_to(self._bound):
                raise refusal(f"`{clip(path)}` is outside the repository", "move the file inside it", place)
            if not self.workspace.exists(path):
                folder, name = posixpath.split(path)
                close = nearest(name, self.workspace.names_in(folder))
                hint = f"did you mean `{close}`?" if close else "create it, or give its path from the project root"
                raise refusal(f"`{clip(path)}` does not exist", hint, place)
            self._read[path] = self.workspace.read(path)
        return self._read[path]

    def prompt(self, path: str, place: Place) -> Excerpt:
        """The file's text, without a YAML header if it has one."""
        source = self.source(path, place)
        start = _body_start(source)
        text = markdown.trim_blank_lines("\n".join(source.lines[start:]))
        if not text.strip():
            raise refusal(f"`{clip(path)}` holds no prompt", "write the role's instructions there", place)
        while not source.lines[start].strip(" \t"):
            start += 1
        return Excerpt(text, source, start + 1)

    def section(self, path: str, heading: str, place: Place) -> str:
        source = self.source(path, place)
        span = markdown.section(source.lines, heading) if heading else (_body_start(source), len(source.lines))
        if span is None:
            close = nearest(heading, (found.title for found in markdown.headings(source.lines)), _MIN_HEADING_LIKENESS)
            hint = f"did you mean `{path}#{close}`?" if close else "add the heading, or name one that is there"
            raise refusal(f"`{clip(path)}` has no heading `{clip(heading)}`", hint, place)
        return markdown.trim_blank_lines("\n".join(source.lines[span[0] : span[1]]))

    def faults(self, rules: Iterable[RuleRef]) -> Iterator[Finding]:
        """What is wrong with the rules that a role is told to open. Embedded ones were checked on loading."""
        for rule in rules:
            try:
                if rule.embedded is None and (rule.heading or not self.workspace.exists(rule.file)):
                    self.section(rule.file, rule.heading, rule.place)
            except Refusal as refused:
                related = (Related(Place(rule.file), "the file"),) if self.workspace.exists(rule.file) else ()
                yield refused.findings[0]._replace(related=related, severity="warning")


def _body_start(source: Source) -> int:
    """The index of the first line after the header. Two `---` lines with no keys between them are rulers."""
    if not _HEADER_FENCE.match(source.text):
        return 0
    from frontmatter.default_handlers import YAMLHandler

    try:
        header, _ = YAMLHandler(_HEADER_FENCE).split(source.text)
        has_keys = bool(parse_yaml(header).members())
    except (ValueError, YamlError):  # never closed, or not YAML
        return 0
    return header.count("\n") + 1 if has_keys else 0
