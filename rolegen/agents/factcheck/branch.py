"""Find what a branch changed that a role may depend on, and the lines of roles that it may have made stale."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from rolegen.agents.factcheck.edits import TOKEN, Edit, LineIndex, edits_between, is_generated, without_repeats
from rolegen.core.findings import Refusal, clip, plural, refusal
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel.git import run_git, split_output
from rolegen.lint.claims.evidence import texts_of
from rolegen.lint.drift.replaced import replaced_words
from rolegen.project.codebase import Codebase
from rolegen.project.discover import discover
from rolegen.project.manifests import Manifest, is_manifest, package_key, read_manifest
from rolegen.project.model import PathIndex, Project
from rolegen.project.versions import StoredWorkspace, Versions

LOCK_FILE_ENDINGS = (".lock", "-lock.json", "-lock.yaml", "lockb", "go.sum")
# How many characters of roles are shown for their score. Lines with `_SURE_SCORE` may take three times as many.
_LINE_BUDGET = 6000
_SURE_SCORE = 0.8
# How many characters of the lines that the branch wrote in roles are read. More than that needs a full fact check.
_WRITTEN_BUDGET = 12_000
_MIN_SCORE = 0.2
# An edit to a document that is only linked must come closer to a line.
_MIN_LINKED_SCORE = 0.45
# `snake_case`, `camelCase` or `PascalCase`.
_IDENTIFIER = regex(r"(?<![A-Za-z\d_])[A-Za-z][a-z\d]*+(?:[A-Z\d]*+(?:_[A-Za-z\d]++)++|(?:[A-Z][a-z\d]++)++)")
_NUMBER = regex(r"(?<![\d.])\d+(?:\.\d+)*")
_RUNNER = r"(?:`|\b(?:run|npm|pnpm|yarn|bun|make|just) +)"
_MAX_CODE_LINE = 300


class Branch:
    """The working tree of a public project, compared with the commit at which it left `since`. Raises `GitError`."""

    def __init__(self, project: Project, since: str) -> None:
        self._project, workspace = project, project.workspace
        self.base = project.history.base = Versions(workspace, since).bases[0]
        self._top = Workspace(workspace.repository_root or workspace.root)
        self._old = StoredWorkspace.of_commit(project.root, self._top.root, self.base)
        try:
            self._old_project: Project | None = discover([], self._old)[0]
        except Refusal:  # Its spec was invalid, so every role counts as new.
            self._old_project = None
        self._changed: dict[str, str] = {}
        """The path now of each file that was changed, by its earlier path. It is empty for a deleted file."""
        self._old_blobs: dict[str, str] = {}
        self._read_changes()
        self.skipped: list[str] = []
        """What cannot be checked, and why."""
        self._lines = {line.strip() for role in project.roles for text in texts_of(role) for line in text.lines} - {""}
        self.facts: dict[str, set[str]] = defaultdict(set)
        """Each change to a path, a manifest, a name or a word, with the lines of roles that mention it."""
        for fact, line in (*self._lost_paths(), *self._manifest_changes(), *self._changed_names()):
            self.facts[fact].add(line)
        self.written = self._written_lines()
        self.scores: dict[str, float] = {}
        """How likely each line is to be concerned by an edit to a guideline."""
        self.edits = self._scored_edits()
        """The edits to show, those that come nearest to a role first."""
        for word in replaced_words(project, self.base) if self.edits else ():
            if word.change.is_branch:
                fact = f'{word.guideline.path}:{word.guideline.line} has "{word.new}" in place of "{word.old}".'
                self.facts[fact].update(place.text.strip() for place in word.places)

    def lines_to_read(self) -> dict[str, set[str]]:
        """Return the lines that may be stale, without their indent, by the name of their role."""
        likely, size = set(), 0
        for line in sorted(self.scores, key=lambda line: (-self.scores[line], line)):
            if size + len(line) <= _LINE_BUDGET * (3 if self.scores[line] >= _SURE_SCORE else 1):
                likely.add(line)
                size += len(line) + 100  # Its place and its heading take room too.
        named, ruled = set[str]().union(*self.facts.values()), set(self._project.roles_under_guidelines)
        found: dict[str, set[str]] = defaultdict(set)
        for role in self._project.roles:
            lines = {line.strip() for text in texts_of(role) for line in text.lines}
            found[role.name] |= lines & (named | self.written | (likely if role in ruled else set()))
        if self.edits and not any(found.values()):  # A rule can contradict a role with which it shares no word.
            for role in ruled:
                lines_in_order = [line.strip() for line in role.prompt.lines if line.strip()]
                found[role.name].update(lines_in_order[: max(_LINE_BUDGET // 100 // len(ruled), 1)])
        return {name: lines for name, lines in found.items() if lines}

    def _written_lines(self) -> set[str]:
        """Return the lines of descriptions and prompts that no role had before, for as many roles as fit."""
        old_roles = self._old_project.roles if self._old_project else ()
        old_lines = {line.strip() for role in old_roles for text in texts_of(role) for line in text.lines}
        old_texts: dict[str, str] = defaultdict(str)
        for role in old_roles:
            old_texts[role.name] += " ".join(f" {role.description} {role.prompt.text}".split())
        old_descriptions = {role.description for role in old_roles}
        new: dict[str, set[str]] = defaultdict(set)
        for role in self._project.roles:
            lines = {line.strip() for line in role.prompt.lines} - old_lines
            lines = {line for line in lines if " ".join(line.split()) not in old_texts[role.name]}
            if role.description not in old_descriptions:
                first = role.place("description").line
                lines.update(map(str.strip, (*role.description.split("\n"), *role.source.lines[first - 1 : first])))
            new[role.name] |= {line for line in lines if re.search(r"\w", line)}
        found, left_out = set[str](), []
        for name in sorted(new, key=lambda name: sum(map(len, new[name]))):
            if sum(map(len, found | new[name])) <= _WRITTEN_BUDGET:
                found |= new[name]
            else:
                left_out.append(name)
        if left_out:
            self.skipped.append(f"the new text of {', '.join(sorted(left_out))}, which needs a run without --since")
        return found

    def _read_changes(self) -> None:
        options = ("--relative", "-M", "--raw", "-z", "--no-abbrev", "--diff-filter=a")
        fields = iter(split_output(run_git(self._project.root, "diff-index", *options, self.base, "--")))
        for field in fields:
            *_, blob, _, status = field.split()
            path = next(fields)
            self._changed[path] = next(fields) if status.startswith("R") else "" if status == "D" else path
            self._old_blobs[path] = blob

    def _old_source(self, path: str) -> Source:
        """Return a file as it was. It is empty if there was none, or if the file has become private."""
        real = self._old.resolve(path)
        if not (real.is_relative_to(self._top.root) and self._old.is_file(path)):
            return Source(path, "")
        if self._old.try_bytes(path, 1) is None:
            raise refusal(f"this clone lacks the earlier text of {path}", "clone the repository without `--filter`")
        is_private = not self._top.is_public(str(real)) and self._top.ignored(
            [real.relative_to(self._top.root).as_posix()]
        )
        return (None if is_private else self._old.try_read(path)) or Source(path, "")

    def _scored_edits(self) -> list[Edit]:
        now = self._project.guidelines
        then = self._old_project.guidelines if self._old_project else now
        primary = now.primary | then.primary
        renamed = {new: old for old, new in self._changed.items() if new and new != old}
        edits: list[Edit] = []
        for path in dict.fromkeys((*now.sources, *(old for old in then.sources if old not in renamed.values()))):
            before = self._old_source(renamed.get(path, path))
            after = self._project.workspace.try_read(path) or Source(path, "")
            if before.text != after.text and (path in primary or not is_generated(after)):
                edits += edits_between(before, after)
        edits = without_repeats(sorted(edits, key=lambda edit: edit.path not in primary))
        if not edits:
            return []
        index, ranks = LineIndex(self._lines, (now.sources[path] for path in now.primary), edits), {}
        for edit in edits:
            least, weight = (_MIN_SCORE, 1.0) if edit.path in primary else (_MIN_LINKED_SCORE, 0.7)
            scores = {line: score * weight for line, score in index.scores(edit).items() if score >= least}
            self.scores |= {line: max(score, self.scores.get(line, 0)) for line, score in scores.items()}
            if scores or edit.path in primary:
                ranks[edit] = max(scores.values(), default=0) + 0.1 * bool(edit.old)  # A reader cannot look that up.
        return sorted(ranks, key=lambda edit: -ranks[edit])

    def _lost_paths(self) -> Iterator[tuple[str, str]]:
        """Yield the files, folders and roles that are gone, each with a line that names it."""
        workspace, paths = self._project.workspace, self._project.paths
        lost = [path for path, now in self._changed.items() if now != path and not workspace.has_entry(path)]
        gone = PathIndex(lost)
        names = {posixpath.basename(path).partition(".")[0]: path for path in lost}
        for path in self._project.all_files if names else ():
            if path not in gone:
                names.pop(posixpath.basename(path).partition(".")[0], None)
        # A lock file stands for its package manager.
        locks = (path for path in lost if path.endswith(LOCK_FILE_ENDINGS))
        tools = {
            re.split(r"[-.]", posixpath.basename(path).lower())[0].replace("package", "npm"): path for path in locks
        }
        old_roles = {role.name for role in self._old_project.roles} if self._old_project else set()
        old_roles -= {role.name for role in self._project.roles}
        for line in self._lines if lost or old_roles else ():
            for match in TOKEN.finditer(line):
                token = re.sub(r":\d.*", "", match[0])
                if token in old_roles:
                    yield f"There is no longer a role {token}.", line
                found = [tools[token.lower()]] if token.lower() in tools else []
                if not token.isalpha() or not token[1:].islower() or line[match.end() :].startswith(("`", "/")):
                    for name in (token, f".{token}"):
                        if not any(map(workspace.has_entry, paths.ending_in(name))):
                            found += gone.ending_in(name)
                    found += [names[token]] if token in names and not paths.named(token) else []
                for path in found[:1]:
                    yield self._fate_of(path), line

    def _fate_of(self, path: str) -> str:
        if path in self._changed:
            return f"{path} is now {self._changed[path]}." if self._changed[path] else f"{path} was deleted."
        moved = ((old, new) for old, new in self._changed.items() if new and old.startswith(f"{path}/"))
        return f"The folder {path} is gone." + next((f" For example, {old} is now {new}." for old, new in moved), "")

    def _manifest(self, path: str) -> Manifest | None:
        source = self._project.workspace.try_read(path)
        return read_manifest(path, source.text) if source else Manifest()

    def _manifest_changes(self) -> Iterator[tuple[str, str]]:
        """Yield the scripts and dependencies that are gone, and the versions that changed, with a line that has one."""
        for path in filter(is_manifest, self._changed):
            old, new = read_manifest(path, self._old_source(path).text), self._manifest(self._changed[path] or path)
            if not old or not new:
                continue
            for task in sorted(old.tasks - new.tasks):
                added = clip(", ".join(sorted(new.tasks - old.tasks)), 200) or "none"
                for line in self._lines_with(task, before="" if not task.isalpha() else _RUNNER):
                    yield f"{path} lost the script or target {task}. New ones: {added}.", line
            for name, asked in old.packages.items():
                if new.packages.get(name) == asked:
                    continue
                added = clip(", ".join(sorted(new.packages.keys() - old.packages.keys())), 200) or "none"
                # "@scope/name" may be called by its scope, and "github.com/owner/name" by its last part.
                short = (
                    name[1:].partition("/")[0] if name.startswith("@") else re.sub(r"/v\d+$", "", name).split("/")[-1]
                )
                is_kept = short != name and any(short in other for other in new.packages if other != name)
                for line in {*self._lines_with(name), *(() if is_kept else self._lines_with(short))}:
                    if name not in new.packages:
                        yield f"{path} lost the dependency {name}. New ones: {added}.", line
                    elif (_versions(asked) - _versions(new.packages[name])) & set(_NUMBER.findall(line)):
                        yield f"{path} asked for {name} {asked}, and now for {new.packages[name]}.", line

    def _lines_with(self, name: str, before: str = "") -> list[str]:
        words = package_key(name).split("-")
        pattern = re.compile(rf"{before}(?<![a-z\d-]){'[-_ ]'.join(map(re.escape, words))}(?![a-z_-])", re.IGNORECASE)
        return [line for line in self._lines if words[0] in line.lower() and pattern.search(line)]

    def _changed_names(self) -> Iterator[tuple[str, str]]:
        """Yield the names that the code no longer has, and those whose number changed, with a line that has one."""
        lines_with = defaultdict(list)
        for line in self._lines:
            for name in _IDENTIFIER.findall(line):
                lines_with[name].append(line)
        if not lines_with or not self._changed:
            return
        # The numbers on the removed and on the added lines of code, by each name on them that a role has.
        numbers: dict[str, dict[str, set[str]]] = {"-": {}, "+": {}}
        texts = {
            *self._project.guidelines.sources,
            *(each.path for role in self._project.roles for each in role.sources),
        }
        code = [path for path in self._changed if path not in texts and not path.endswith(".md")]
        history = self._project.history
        sizes = history.sizes(self._old_blobs[path] for path in code)
        if lacking := sum(
            self._old_blobs[path] not in sizes and not self._project.workspace.is_folder(path) for path in code
        ):
            self.skipped.append(f"names in {plural(lacking, 'changed file')}, whose earlier text this clone lacks")
        history.preload(self._old_blobs[path] for path in code)
        for path in code:
            source = self._project.workspace.try_read(self._changed[path] or path)
            old, new = set(history.text(self._old_blobs[path]).split("\n")), set(source.lines if source else ())
            for side, line in (*(("-", each) for each in old - new), *(("+", each) for each in new - old)):
                for name in lines_with.keys() & _IDENTIFIER.findall(line[:_MAX_CODE_LINE]):
                    value = re.search(rf"{name}\b[^=:(]{{0,20}}[=:][^\d(]{{0,20}}(\d+(?:\.\d+)*)", line)
                    numbers[side].setdefault(name, set()).update(value.groups() if value else ())
        for name in Codebase(self._project).absent(numbers["-"].keys() - numbers["+"].keys()):
            yield from ((f"The code no longer has {name}.", line) for line in lines_with[name])
        for name in numbers["-"].keys() & numbers["+"].keys():
            for line in lines_with[name]:
                for number in sorted((numbers["-"][name] - numbers["+"][name]) & set(_NUMBER.findall(line))):
                    yield f"A line of code that gave {name} the value {number} was changed.", line


def _versions(asked: str) -> set[str]:
    """Return the ways to write the versions in a constraint: 18, 18.2 and 18.2.0 for `^18.2.0`."""
    numbers = [found.split(".") for found in _NUMBER.findall(asked)]
    return {".".join(parts[:count]) for parts in numbers for count in range(1, len(parts) + 1)}
