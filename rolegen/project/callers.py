"""Find the commands, skills, guidelines, workflows and roles that call a role by its name."""

import re
from collections.abc import Iterable
from functools import cached_property

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile, file_stem
from rolegen.core.cache import cached
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.core.words import names_in
from rolegen.project.block import block_lines
from rolegen.project.guidelines import is_guideline_file
from rolegen.project.layout import has_document_name, is_archived, is_client_config, role_path
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole

_CALLER_FOLDERS = regex(r"(?:^|/)(?:commands?|skills|prompts|workflows|hooks|instructions|rules)/")
_CALLER_ENDINGS = (".md", ".mdc", ".toml", ".yml", ".yaml", ".json", ".sh")
# A line of another role that hands work over, or a row of a table that assigns it.
_CALLING_LINE = regex(
    r"invok|delegat|spawn|dispatch|launch|\bcall|sub-?agent|hand.?off|\b(?:task|agent)\(|agent:|^\s*\|"
)
# The text in `**Tester**` or in backticks.
_MARKED_WORDS = regex(r"(?:\*\*|`)@?(\w[\w -]{1,40})(?=\*\*|`)")
# A text that names this many roles is about the roles, so an ordinary word such as `auditor` in it is a name.
_TEAM_SIZE = 3
_MAX_FILES = 2000
_MAX_DOCUMENTS = 200
# For this many roles, searching each text is faster than making an index.
_FEW_ROLES = 20
_README = "README.md"
# Files that list every role, whether or not anything calls it.
_CATALOGUES = regex(r"(?i)readme|changelog|catalog|index")


class _Texts:
    """Texts in lower case, by path, with an index of the words that are part of a role's name."""

    def __init__(self, project: Project, texts: dict[str, str]) -> None:
        self._project, self.by_path = project, texts

    def paths_with(self, name: str) -> list[str]:
        """Return the paths of the texts that contain the name."""
        paths = list(self.by_path)
        if len(self._project.checked_roles) > _FEW_ROLES:
            paths = min((self._paths_by_word.get(word, []) for word in names_in(name)), key=len, default=paths)
        return [path for path in paths if name in self.by_path[path]]

    @cached_property
    def _paths_by_word(self) -> dict[str, list[str]]:
        names = " ".join(name for role in self._project.roles for name in _names_of(role))
        wanted = set(names_in(names))
        found: dict[str, list[str]] = {}
        for path, text in self.by_path.items():
            for word in wanted.intersection(names_in(text.replace("@agent-", "@"))):
                found.setdefault(word, []).append(path)
        return found


class Callers:
    """Answers for the roles of one project. Use `callers_in` to get one."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._names = {role.name.lower() for role in project.roles}
        self._prompt_files = {source.path for role in project.spec_roles for source in role.sources}
        self._role_files = {file.source.path for file in project.files} | self._prompt_files

    def of(self, role: RoleFile) -> str | None:
        """Return the path of a file that calls the role by name."""
        own_paths = _own_paths(role)
        for name in _names_of(role):
            for path in self._callers.paths_with(name):
                text = self._callers.by_path[path]
                if path not in own_paths and (use_as_name(name).search(text) or self._lists_in_team(path, name)):
                    return path
        return None

    def document_that_names(self, role: RoleFile) -> str | None:
        """Return the path of another role or of a document, such as a plan, that may tell someone to call the role."""
        name = role.name.lower()
        for path in self._documents.paths_with(name):
            is_twin = path.rpartition("/")[2].partition(".")[0].lower() == name
            # The README of a plugin or a collection lists all of its roles.
            is_catalogue = path == _README and self._project.is_loose(role)
            if path in _own_paths(role) or is_twin or is_catalogue:
                continue
            text = self._documents.by_path[path]
            # A README in a role folder often lists every role, so only `@name` in it counts as a call.
            if path in self._role_files and path.endswith(_README) and f"@{name}" not in text:
                continue
            if use_as_name(name).search(text):
                return path
        return None

    def _read(self, paths: Iterable[str]) -> dict[str, str]:
        sources = map(self._project.workspace.try_read, paths)
        return {source.path: _own_text(source) for source in sources if source}

    @cached_property
    def _documents(self) -> _Texts:
        """The other hand-written prompts, and the Markdown files nearest to the root."""
        project = self._project
        role_paths = {file.source.path for file in project.files if not has_document_name(file)} | self._prompt_files
        paths = [path for path in _documents_in(project.listing) if path not in role_paths][:_MAX_DOCUMENTS]
        roles = project.roles[:_MAX_DOCUMENTS]
        return _Texts(project, self._read(paths) | {_path_of(role): role.prompt.text.lower() for role in roles})

    @cached_property
    def _callers(self) -> _Texts:
        """The texts in which a call could be."""
        project = self._project
        paths = [path for path in possible_callers(project.listing) if path not in self._role_files]
        texts = self._read([*paths, *sorted(project.guidelines.for_all_roles)])
        for role in project.roles:
            listed = [str(role.values.get(key, "")).lower() for key in ("agents", "handoffs", "tools", "permission")]
            teammates = self._names.intersection(_marked_words(role.prompt.text)) - {role.name.lower()}
            lines = [role.prompt.text.lower()] if len(teammates) >= _TEAM_SIZE else _lines_that_call(role.prompt.text)
            texts[_path_of(role)] = "\n".join([*lines, *listed])
        return _Texts(project, texts)

    @cached
    def _roles_named_in(self, path: str) -> set[str]:
        return self._names.intersection(names_in(self._callers.by_path[path]))

    def _lists_in_team(self, path: str, name: str) -> bool:
        """Return whether the file is a command or a skill that names this role and several others."""
        named = self._roles_named_in(path) if _CALLER_FOLDERS.search(path) else set()
        return name in named and len(named) >= _TEAM_SIZE


def _names_of(role: RoleFile) -> list[str]:
    """Return, in lower case, the names by which a text may call the role."""
    names = [role.name, *map(role.name_on, role.clients)]
    names += [*map(file_stem, _own_paths(role)), role.name.replace("-", " ")]
    return list(dict.fromkeys(map(str.lower, names)))


def _path_of(role: RoleFile) -> str:
    """Return the file that a client has for the role."""
    if isinstance(role, SpecRole) and role.clients:
        return role_path(CLIENTS[role.clients[0]], role.definition)
    return role.source.path


def _own_paths(role: RoleFile) -> list[str]:
    declared = role.definition if isinstance(role, SpecRole) else None
    return [role_path(CLIENTS[client], declared) for client in declared.targets] if declared else [role.source.path]


@cached
def callers_in(project: Project) -> Callers:
    """Return the `Callers` that all rules share."""
    return Callers(project)


@cached
def _own_text(source: Source) -> str:
    """Return a file's text in lower case, without the block that rolegen writes, which only repeats descriptions."""
    generated = block_lines(source) if is_guideline_file(source.path) else range(0)
    lines = (line for index, line in enumerate(source.lines) if index not in generated)
    return ("\n".join(lines) if generated else source.text).lower()


@cached
def _lines_that_call(prompt: str) -> list[str]:
    return list(filter(_CALLING_LINE.search, prompt.lower().split("\n")))


@cached
def possible_callers(listing: tuple[str, ...]) -> list[str]:
    return sorted(filter(may_call, listing), key=lambda path: (not is_client_config(path), path.count("/")))[
        :_MAX_FILES
    ]


@cached
def _documents_in(listing: tuple[str, ...]) -> list[str]:
    documents = [path for path in listing if path.endswith(".md") and not _is_catalogue(path)]
    return sorted((path for path in documents if not is_archived(path)), key=lambda path: path.count("/"))


def _is_catalogue(path: str) -> bool:
    """Return whether a file is named like a list of all roles. The project's README and a client's do not count."""
    is_guide = path == _README or (is_client_config(path) and path.endswith(f"/{_README}"))
    return not is_guide and _CATALOGUES.search(path) is not None


@cached
def _marked_words(prompt: str) -> frozenset[str]:
    return frozenset(_MARKED_WORDS.findall(prompt.lower()))


def may_call(path: str) -> bool:
    if not path.endswith(_CALLER_ENDINGS):
        return is_guideline_file(path)
    is_in_project_folder = path.startswith(".") or _CALLER_FOLDERS.match(path) or "plugin" in path
    is_caller = is_in_project_folder and _CALLER_FOLDERS.search(path) and not is_archived(path)
    return bool(is_caller) or is_guideline_file(path) or (is_client_config(path) and path.endswith("/settings.json"))


@cached
def use_as_name(name: str) -> re.Pattern[str]:
    """Return a pattern for the name. An ordinary word such as `builder` must be marked as a name."""
    word = re.escape(name)
    alone = rf"{word}(?:(?<![\w-]{word})|(?<=@agent-{word}))(?![\w/-])"
    if re.search(r"\w[-_]\w", name):
        return re.compile(alone)
    after_mark = rf"(?:(?<=[`\"'*/:(|]{word})|(?<=[:|] {word})|(?<=agent {word}))(?! \w)"
    return re.compile(rf"{alone}(?:{after_mark}|(?<=@{word})|(?<=use {word}) to\b| (?:sub-?)?agent\b)")
