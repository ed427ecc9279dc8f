"""Read the files that a spec refers to: included roles, prompt files and guidelines."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from rolegen.core.findings import Finding, Place, Refusal, Related, clip, nearest, refusal
from rolegen.core.regex import regex
from rolegen.core.source import Excerpt, Source
from rolegen.core.workspace import Workspace
from rolegen.core.yamltree import YamlError, parse_yaml
from rolegen.prose import commonmark, markdown
from rolegen.spec.model import GuidelineRef

_HEADER_FENCE = regex(r"^---[^\S\n]*$", re.MULTILINE)
_LFS_POINTER = "version https://git-lfs.github.com/spec/"
# How similar (0 to 1) a heading must be to a missing one to be suggested in its place.
_MIN_HEADING_SIMILARITY = 0.5


class ReferencedFiles:
    """A cached reader of the files that a spec refers to.

    `place` is always where the spec names the file. A `Refusal` for a wrong reference points there.
    `spec_path` is given if the text goes into that spec's roles. A public spec then cannot use a file that git ignores.
    """

    def __init__(self, workspace: Workspace, spec_path: str = "") -> None:
        self.workspace, self._spec_path = workspace, spec_path
        self._boundary = workspace.repository_root or workspace.root
        self._sources: dict[str, Source] = {}

    def source(self, path: str, place: Place) -> Source:
        """Return a file. Raises `Refusal` if it is missing, unreadable or outside the repository."""
        if path not in self._sources:
            if not self.workspace.resolve(path).is_relative_to(self._boundary):
                raise refusal(f"`{clip(path)}` is outside the repository", "move the file inside it", place)
            if not self.workspace.exists(path):
                folder, name = posixpath.split(path)
                similar = nearest(name, self.workspace.names_in(folder))
                hint = f"did you mean `{similar}`?" if similar else "create it, or give its path from the project root"
                raise refusal(f"`{clip(path)}` does not exist", hint, place)
            source = self.workspace.read(path)
            if self._spec_path and self.workspace.is_public(self._spec_path) and not self.workspace.is_public(path):
                hint = "use a file that git does not ignore; for a personal role, see `rolegen render --user`"
                raise refusal(f"git ignores `{clip(path)}`, so its text must not be copied into a role", hint, place)
            if source.text.startswith(_LFS_POINTER):
                hint = "store the file in git itself, or get its content with `git lfs pull`"
                raise refusal(f"`{clip(path)}` is a Git LFS pointer, not the file's text", hint, place)
            self._sources[path] = source
        return self._sources[path]

    def prompt(self, path: str, place: Place) -> Excerpt:
        """Return the text of a prompt file, without its YAML header. Raises `Refusal` if there is no text."""
        source = self.source(path, place)
        start = _body_start(source)
        text = markdown.trim_blank_lines("\n".join(source.lines[start:]))
        if not text.strip():
            raise refusal(f"`{clip(path)}` contains no prompt", "write the role's instructions there", place)
        while not source.lines[start].strip(" \t"):
            start += 1
        return Excerpt(text, source, start + 1)

    def section(self, path: str, heading: str, place: Place) -> str:
        """Return the text under a Markdown heading, or the file's whole body if `heading` is empty."""
        source = self.source(path, place)
        span = commonmark.section(source.lines, heading) if heading else (_body_start(source), len(source.lines))
        if span is None:
            titles = (found.title for found in commonmark.headings(source.lines))
            similar = nearest(heading, titles, _MIN_HEADING_SIMILARITY)
            hint = f"did you mean `{path}#{similar}`?" if similar else "add the heading, or name one that is there"
            raise refusal(f"`{clip(path)}` has no heading `{clip(heading)}`", hint, place)
        return markdown.trim_blank_lines("\n".join(source.lines[span[0] : span[1]]))

    def faults(self, rules: Iterable[GuidelineRef]) -> Iterator[Finding]:
        """Yield a warning for each entry of a role's `rules` whose file or heading cannot be found.

        Embedded entries are skipped, because they were checked when the spec was read.
        """
        for rule in rules:
            try:
                if rule.embedded is None and (rule.heading or not self.workspace.exists(rule.file)):
                    self.section(rule.file, rule.heading, rule.place)
            except Refusal as refused:
                related = (Related(Place(rule.file), "the file"),) if self.workspace.exists(rule.file) else ()
                yield refused.findings[0]._replace(related=related, severity="warning")


def _body_start(source: Source) -> int:
    """Return the index of the first line after the YAML header, or 0 if there is no header.

    Two `---` lines with no keys between them are Markdown horizontal lines, not a header.
    """
    if not _HEADER_FENCE.match(source.text):
        return 0
    from frontmatter.default_handlers import YAMLHandler

    try:
        header, _ = YAMLHandler(_HEADER_FENCE).split(source.text)
        has_keys = bool(parse_yaml(header).members())
    except (ValueError, YamlError):  # The header has no closing `---`, or is not YAML.
        return 0
    return header.count("\n") + 1 if has_keys else 0
