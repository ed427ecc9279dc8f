"""One project as lint and the audit see it: its specs, role files, settings and guidelines."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile, Settings
from rolegen.clients.guidelines import MainAgentText
from rolegen.core.cache import cached
from rolegen.core.findings import Finding
from rolegen.core.workspace import Workspace
from rolegen.project.guidelines import NAMES, Guidelines
from rolegen.project.history import History
from rolegen.project.layout import DOCUMENT_NAMES, has_document_name, is_in_client_folder, role_path
from rolegen.project.marker import Stamp
from rolegen.project.roles import SpecRole, as_rendered, defects_by_rule, spec_roles
from rolegen.prose.markdown import slug
from rolegen.prose.patterns import spaced_regex
from rolegen.spec.model import LintSettings, Role, Spec


class PathIndex:
    """A set of files, and every folder above one of them."""

    def __init__(self, files: Iterable[str]) -> None:
        self.all = with_folders(files)

    def __contains__(self, path: str) -> bool:
        return path in self.all

    def named(self, name: str) -> list[str]:
        """Return the files and folders of this name, in any folder."""
        return self._by_name.get(name, [])

    def ending_in(self, path: str) -> list[str]:
        """Return the files and folders that `path` could mean if its first folders were left out."""
        path = path.rstrip("/")
        return [other for other in self.named(path.rpartition("/")[2]) if f"/{other}".endswith(f"/{path}")]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in sorted(self.all):
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name


@cached
def index_of(files: tuple[str, ...]) -> PathIndex:
    return PathIndex(files)


def with_folders(files: Iterable[str]) -> set[str]:
    """Return the files, and every folder above one."""
    found: set[str] = set()
    for path in files:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found


_CATALOGUE_NAMES = ("AGENTS", "CATALOG", "INDEX")
# Matches what a prompt has and a document seldom does: "You are", a header's key, or a title such as "# Test Agent".
# Text in other scripts always matches, because it cannot be judged.
_SPEAKS_TO_AGENT = spaced_regex(
    r"(?im)\byou(?:~are|r~(?:role|task|job)) | ^\W*(?:name|description|role)\b | ^\#~.*agent$ | [а-я\u3040-\u9fff]"
)

FileKind = Literal["role", "role if called", "probable document", "document"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Project:
    """A project as it was when it was loaded. To see a change, load it again."""

    workspace: Workspace
    listing: tuple[str, ...]
    """The project's files, without those that git ignores and those of nested projects."""
    all_files: tuple[str, ...]
    """The same, with the files of nested projects and those that `lint.exclude` excludes."""
    history: History
    specs: tuple[Spec, ...]
    settings: Mapping[str, Settings]
    """Each client's settings, by the client's name."""
    files: tuple[RoleFile, ...]
    """Every role file, generated or hand-written."""
    stamps: Mapping[str, Stamp]
    """The marker of each file that has one, by path."""
    imported: frozenset[str]
    """The files that `import` read into a spec, and that nobody has edited since."""
    generated: frozenset[str]
    """The files that a spec rendered or imported, and that nobody has edited since. Lint checks the spec instead."""
    loose: frozenset[str]
    """The role files outside the clients' own folders, such as a plugin's."""
    archived: frozenset[str]
    """The role files that are backups or are in an archive. They are not checked."""
    local: bool = False
    """Whether the settings and guidelines that the user keeps out of git count."""
    is_checked: Callable[[RoleFile], bool] = field(default=lambda role: True)
    """Whether a role's findings are wanted. An editor needs only those of the open files, for example."""

    @property
    def root(self) -> Path:
        return self.workspace.root

    @property
    def spec(self) -> Spec | None:
        """The project's main spec. A single-role file that no spec includes does not count."""
        return next((spec for spec in self.specs if not spec.standalone), None)

    @property
    def config(self) -> LintSettings:
        return self.spec.lint if self.spec else LintSettings()

    @cached_property
    def handwritten_files(self) -> tuple[RoleFile, ...]:
        """The hand-written role files, whether they load or not."""
        return tuple(file for file, kind in self._kinds.items() if kind != "document")

    @cached_property
    def probable_documents(self) -> frozenset[str]:
        """The paths of the hand-written role files that seem to be documents. Lint reports only notes in them."""
        return frozenset(file.source.path for file, kind in self._kinds.items() if kind == "probable document")

    def kind_of(self, file: RoleFile) -> FileKind:
        return self._kinds[file]

    @cached_property
    def _kinds(self) -> dict[RoleFile, FileKind]:
        left_out = self.generated | self.archived
        return {file: _kind(file, self.files) for file in self.files if file.source.path not in left_out}

    @cached_property
    def spec_roles(self) -> tuple[SpecRole, ...]:
        return tuple(each for spec in self.specs for role in spec.roles for each in spec_roles(spec, role))

    @cached_property
    def roles(self) -> tuple[RoleFile, ...]:
        """The roles that lint checks: those of the specs, and the hand-written ones that are not remote."""
        readable = [file for file in self.handwritten_files if file.loads or (file.has_header and file.description)]
        return (*self.spec_roles, *(file for file in readable if not file.is_remote))

    @cached_property
    def checked_roles(self) -> tuple[RoleFile, ...]:
        """The roles whose findings are wanted. A slow rule may skip the others."""
        return tuple(filter(self.is_checked, self.roles))

    @cached_property
    def roles_under_guidelines(self) -> list[RoleFile]:
        """The roles to compare with the guidelines. A plugin's role is one only if it mentions a guideline file."""
        roles = self.checked_roles
        return [role for role in roles if not self.is_loose(role) or role in self.guidelines.roles_with_documents]

    def spec_of(self, role: Role) -> Spec:
        """Return the spec that defines the role."""
        return next(spec for spec in self.specs if len(self.specs) == 1 or role in spec.roles)

    @cached
    def main_agent_text(self, client: str) -> MainAgentText:
        return CLIENTS[client].main_agent_text(self.workspace, self.settings[client], self.local)

    def as_loaded(self, role: RoleFile, key: str = "") -> list[RoleFile]:
        """Return the role as each of its clients loads it. With `key`, a spec's role must set that for the client."""
        if not isinstance(role, SpecRole) or role.client:
            return [role]
        spec, declared = self.spec_of(role.definition), role.definition
        clients = [name for name in role.clients if not key or key in declared.extras.get(name, {})]
        return [] if spec.problems or declared.main else [as_rendered(spec, declared, name) for name in clients]

    def is_loose(self, role: RoleFile) -> bool:
        """Return whether the role's file is outside the clients' own folders."""
        if isinstance(role, SpecRole) and role.client:
            return not is_in_client_folder(CLIENTS[role.client], role_path(CLIENTS[role.client], role.definition))
        return role.source.path in self.loose

    @cached_property
    def paths(self) -> PathIndex:
        return index_of(self.all_files)

    @cached_property
    def skipped(self) -> set[str]:
        """What a rule could not check, and why. Rules add to it, and lint prints it."""
        return set()

    @cached_property
    def guidelines(self) -> Guidelines:
        role_files = [file.source.path for file in self.files]
        return Guidelines(self.workspace, self.listing, self.config.rules, self.roles, role_files)

    @cached_property
    def defects(self) -> Mapping[str, list[Finding]]:
        """The findings that the parsers made while the project was read, by rule id."""
        return defects_by_rule(self.handwritten_files, self.settings, self.specs)


def _kind(file: RoleFile, files: tuple[RoleFile, ...]) -> FileKind:
    """Return whether a file in a role folder is meant as a role, going by its name, its text and the other files."""
    path, text = file.source.path, file.source.text.strip()
    folder, name = posixpath.split(path)
    stem, _, ending = name.partition(".")
    if file.stops_client:
        return "role"
    if file.in_plugin and not file.has_header:  # The client offers it, whatever it is meant to be.
        return "probable document" if has_document_name(file) else "role"
    if has_document_name(file) and not file.loads:
        return "document"
    if not file.has_header:
        # A file in a subfolder also counts as referred to if a role names that subfolder.
        references = [name] if folder in CLIENTS[file.client].layout.agents_dirs else [name, f"{folder}/"]
        is_referred_to = any(each in other.source.text for other in files if other.has_header for each in references)
        if (
            is_referred_to
            or name.upper().startswith(DOCUMENT_NAMES)
            or name in NAMES
            or name.endswith("-instructions.md")
        ):
            return "document"
    is_catalogue = stem in _CATALOGUE_NAMES or (
        stem.upper() in _CATALOGUE_NAMES and not file.has_header and ending == "md"
    )
    if "/_" in path:
        is_shared_text = not (file.loads and file.has_header)
    else:  # A guide such as `WRITING_ROLES.md` may show a header further down, as a sample.
        is_shared_text = stem.isupper() and "_" in stem and ending == "md" and not text.startswith("---")
    if is_catalogue or is_shared_text or (has_document_name(file) and stem.isupper()) or ending == "template.md":
        return "probable document"
    if file.has_header or path.endswith(".toml"):
        return "role"
    if not text:
        return "probable document"
    is_titled_like_role = slug(text.partition("\n")[0].lstrip("# ")) == slug(file.file_stem)
    # An author who gave other files a header knows that a role needs one.
    has_working_neighbours = any(other.loads and other.client == file.client for other in files)
    is_prompt = is_titled_like_role or not has_working_neighbours or _SPEAKS_TO_AGENT.search(text)
    return "role" if is_prompt else "role if called"
