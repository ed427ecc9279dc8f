"""Find the commands, skills, guidelines, workflows and roles that call a role by its name."""

import re
from collections import Counter
from functools import cached_property

from rolegen.clients.base import RoleFile
from rolegen.core.words import names_in
from rolegen.project.block import block_lines
from rolegen.project.guidelines import is_guideline_file
from rolegen.project.layout import is_archived, is_client_config
from rolegen.project.model import Project

_CALLER_FOLDERS = re.compile(r"(?:^|/)(?:commands?|skills|prompts|workflows|hooks|instructions|rules)/")
_CALLER_ENDINGS = (".md", ".mdc", ".toml", ".yml", ".yaml", ".json", ".sh")
# A line of another role that hands work over, or a row of a table that assigns it.
_CALLING_LINE = re.compile(
    r"invok|delegat|spawn|dispatch|launch|\bcall|sub-?agent|hand.?off|\b(?:task|agent)\(|agent:|^\s*\|"
)
# The text in `**Tester**` or in backticks.
_MARKED_WORDS = re.compile(r"(?:\*\*|`)@?(\w[\w -]{1,40})(?=\*\*|`)")
# A text that names this many roles is about the roles, so an ordinary word such as `auditor` in it is a name.
_TEAM_SIZE = 3
_MAX_FILES = 2000


class Callers:
    """Answers for the roles of one project."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def of(self, role: RoleFile) -> str | None:
        """Return the path of a file that calls the role by name."""
        file_name = role.source.path.rpartition("/")[2].partition(".")[0]
        for name in dict.fromkeys([role.name.lower()] if role.declared else [role.name.lower(), file_name.lower()]):
            words, use = names_in(name), _use_as_name(name)
            for path in min((self._paths_by_word.get(word, []) for word in words), key=len, default=list(self._texts)):
                if path != role.source.path and (self._lists_in_team(path, name) or use.search(self._texts[path])):
                    return path
        return None

    def _lists_in_team(self, path: str, name: str) -> bool:
        return path in self._team_lists and path in self._paths_by_word.get(name, ())

    @cached_property
    def _texts(self) -> dict[str, str]:
        """The text in which a call could be, in lower case, by path."""
        project, texts = self._project, {}
        role_files = {file.source.path for file in project.files}
        paths = [path for path in project.listing if _may_call(path) and path not in role_files]
        paths += sorted(project.guidelines.for_all_roles.difference(paths))
        for path in sorted(paths, key=lambda path: (not is_client_config(path), path.count("/")))[:_MAX_FILES]:
            if source := project.workspace.try_read(path):
                # The block that rolegen writes only repeats each description.
                generated = block_lines(source) if is_guideline_file(path) else range(0)
                lines = (line for index, line in enumerate(source.lines) if index not in generated)
                texts[path] = ("\n".join(lines) if generated else source.text).lower()
        names = {role.name.lower() for role in project.roles}
        for role in project.roles:
            prompt = role.prompt.text.lower()
            marked_names = names.intersection(_MARKED_WORDS.findall(prompt)) - {role.name.lower()}
            leads_team = len(marked_names) >= _TEAM_SIZE
            calls = [line for line in prompt.split("\n") if leads_team or _CALLING_LINE.search(line)]
            listed = [str(role.values.get(key, "")).lower() for key in ("agents", "handoffs", "tools", "permission")]
            if not role.declared:
                texts[role.source.path] = "\n".join([*calls, *listed])
        return texts

    @cached_property
    def _team_lists(self) -> set[str]:
        """The commands and skills that name several roles."""
        names = {role.name.lower() for role in self._project.roles}
        counts = Counter(path for name in names for path in self._paths_by_word.get(name, ()))
        return {path for path, count in counts.items() if count >= _TEAM_SIZE and _CALLER_FOLDERS.search(path)}

    @cached_property
    def _paths_by_word(self) -> dict[str, list[str]]:
        names = " ".join(f"{role.name} {role.source.path}" for role in self._project.roles)
        wanted = set(names_in(names.lower()))
        found: dict[str, list[str]] = {}
        for path, text in self._texts.items():
            for word in wanted.intersection(names_in(text.replace("@agent-", "@"))):
                found.setdefault(word, []).append(path)
        return found


def _may_call(path: str) -> bool:
    if not path.endswith(_CALLER_ENDINGS):
        return is_guideline_file(path)
    is_in_project_folder = path.startswith(".") or _CALLER_FOLDERS.match(path) or "plugin" in path
    is_caller = is_in_project_folder and _CALLER_FOLDERS.search(path) and not is_archived(path)
    return bool(is_caller) or is_guideline_file(path) or (is_client_config(path) and path.endswith("/settings.json"))


def _use_as_name(name: str) -> re.Pattern[str]:
    """Return a pattern for the name. An ordinary word such as `builder` must be marked as a name."""
    word = re.escape(name)
    alone = rf"{word}(?:(?<![\w-]{word})|(?<=@agent-{word}))(?![\w/-])"
    if re.search(r"\w[-_]\w", name):
        return re.compile(alone)
    after_mark = rf"(?:(?<=[`\"'*/:(|]{word})|(?<=[:|] {word})|(?<=agent {word}))(?! \w)"
    return re.compile(rf"{alone}(?:{after_mark}|(?<=@{word})| (?:sub-?)?agent\b)")
