"""What the rest of rolegen knows about a client. Each client's folder fills in one `Client`.

Paths are relative to a project's root. A field with a default is an ability that a client may lack.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rolegen.clients.base import Conflict, Context, RoleFile, Settings
from rolegen.clients.guidelines import MainAgentText, Reading
from rolegen.clients.hooks import Hooks
from rolegen.core.findings import Finding
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.guard import dialects
from rolegen.spec.model import Role

if TYPE_CHECKING:
    from rolegen.clients.driver import Driver
    from rolegen.clients.records import Checkouts, Records
    from rolegen.guard.dialects.base import Dialect

# The instruction file that several clients read.
SHARED_INSTRUCTIONS = "AGENTS.md"


def lazy_import(module: str, name: str) -> Callable[..., Any]:
    """Return a function or a class that is imported when it is first called. Few commands need these."""
    return lambda *args: getattr(import_module(module), name)(*args)


def in_home(folder: str, variable: str = "") -> Callable[[], Path]:
    """Return a function that gives a folder in the user's home, or the one that an environment variable names."""
    return lambda: Path(os.environ.get(variable) or Path.home() / folder)


class Layout(NamedTuple):
    """Where a client keeps its files."""

    agents_dir: str
    suffixes: tuple[str, ...]
    """The file name endings that it reads as roles. rolegen writes the first."""
    skills_dirs: tuple[str, ...]
    """The folders that it reads skills from. rolegen writes to the first."""
    settings_files: tuple[str, ...]
    user_dir: Callable[[], Path]
    """The folder of the user's own settings, for all projects. Personal roles are in its `agents` folder."""
    other_agents_dirs: tuple[str, ...] = ()
    """More folders that it reads roles from. rolegen never writes to them."""
    shares_folder: bool = False
    """Whether its top-level folder also holds files that are not the client's, as `.github` does."""
    prompt_dirs: tuple[str, ...] = ()
    """More folders with prompts that can call a role."""
    root_markers: tuple[str, ...] = ()
    """The files, besides role files, that make a folder a project."""
    plugin_manifest: str | None = None
    checkouts_dir: str | None = None
    """Where it makes working copies of the project. They are not part of the project."""

    @property
    def own_dirs(self) -> set[str]:
        """The folders that hold its roles, skills and settings."""
        paths = (self.agents_dir, *self.skills_dirs, *self.settings_files)
        depth = 2 if self.shares_folder else 1
        return {"/".join(path.split("/")[:depth]) for path in paths if "/" in path}

    @property
    def agents_dirs(self) -> tuple[str, ...]:
        return self.agents_dir, *self.other_agents_dirs


class MainAgent(NamedTuple):
    """Which guidelines a client gives its main agent, and what that agent must be told so that it calls a role."""

    instructions: tuple[str, ...]
    """The names of the guideline files that it loads from any folder. The first is the usual one."""
    reading: Reading
    guideline_files: tuple[str, ...] = ()
    """Its guideline files that have a fixed path, such as `.cursorrules`."""
    guideline_dirs: tuple[str, ...] = ()
    guideline_faults: Callable[[Source], Iterator[Finding]] | None = None
    """Yields the reasons why a file in `guideline_dirs` would not load as intended."""
    read_instead_of_agents_md: tuple[str, ...] = ()
    """The files that it reads instead of `SHARED_INSTRUCTIONS`, unless they import that file with `@`."""
    built_in_roles: tuple[str, ...] = ()
    matches_names_loosely: bool = False
    """Whether its call finds a role whatever the case, `-`, `_` and spaces in the name."""
    agent_key_needs: str | None = None
    """What else the header of a skill or a command must have for its `agent` to pick a role. None if it never does."""
    people_pick_roles: bool = False
    """Whether a role is usually picked from a menu, so that the main agent need not choose it."""
    calls_only_when_asked: bool = False
    spawn_options: str = ""
    """What a caller must add so that a role starts with no history."""
    spawn_advice: Mapping[str, str] = {}
    """`spawn_options` as a sentence for the delegation block, by language."""

    def delegation_file(self, workspace: Workspace) -> str:
        """Return the file that should say which role to call, and when."""
        text = MainAgentText(workspace, "", self.reading)
        is_imported = text.text_of(SHARED_INSTRUCTIONS) and workspace.resolve(SHARED_INSTRUCTIONS) not in text.room
        if is_imported:
            return SHARED_INSTRUCTIONS
        hides_usual_file = len(self.reading.choices) > 1 and not self.read_instead_of_agents_md
        own = (file.path for file in text.files if hides_usual_file and "/" not in file.path)
        return next(own, self.instructions[0])


class Tools(NamedTuple):
    """A client's built-in tools."""

    keys: tuple[str, ...] = ()
    """The header keys whose value is a list of tools."""
    names: tuple[str, ...] = ()
    editing: tuple[str, ...] = ()
    shells: tuple[str, ...] = ()
    reading: str = ""
    """The tool that opens a file."""
    lacks: Callable[[RoleFile, str, Settings], str | None] = lambda role, name, settings: None
    """If the name is one of its tools, and the role gets neither that nor an equal one, returns a hint."""


class FileFormat(NamedTuple):
    """How a client's role files and settings are read and written."""

    parse: Callable[[Source, Context], RoleFile]
    recognises: Callable[[Source], bool]
    """Whether a role file outside every client's folder looks like this client's."""
    client_terms: str
    """A pattern for the names of its tools and settings. A sentence with one is meant only for this client."""
    readonly_hint: str
    """How to say in a role file that the role writes nothing."""
    render: Callable[[Role, str], str]
    conflicts: Callable[[Role, frozenset[str]], Iterator[Conflict]]
    inert_keys: tuple[str, ...]
    """Keys that start no program and disable no check. Any other key in a shared role needs the user's consent."""
    read_settings: Callable[[Workspace, bool], Settings] = lambda workspace, local: Settings()
    """If its second argument is true, it also reads the settings that the user keeps out of git."""
    also_reads: tuple[str, ...] = ()
    """The clients whose role files it also loads, unless it has its own role of that name."""
    tools: Tools = Tools()
    enforces_readonly: bool = True
    """Whether the client then really keeps the role from editing."""
    shell_hint: str = ""
    """How to give a role a shell."""
    editing_hint: str = ""
    """How to give a role a tool that edits files."""
    own_keys: Callable[[RoleFile], dict[str, Any]] = lambda file: dict(file.values)
    """Returns a file's keys, other than its prompt, as they would be written in a spec."""
    has_name_key: bool = True
    """Whether rolegen writes `name`. If not, the client takes the name from the file's."""
    has_guard_hooks: bool = False
    """Whether `enforce` adds hooks to a role's own file."""
    intent_keys: tuple[str, ...] = ()
    """Keys that the client ignores. rolegen writes them to document the intent."""
    editing_tool: str = ""
    """The entry of `tools` that lets a role create a file, if the client has such a list."""
    after_render: str = ""
    """What the user must do before the client loads a changed role file."""
    tools_of: Callable[[dict[str, Any]], tuple[set[str], set[str]]] = lambda values: ({"*"}, set())
    """Returns the tools that a header gives a role, and those that it denies. `*` is every tool that is not denied."""


class GuardAbilities(NamedTuple):
    """What the guard, or the client itself, can enforce."""

    hooks: Hooks
    enforces_read_only: Callable[[Role], bool]
    """Whether the client itself denies the editing tools to a role with `write: none`."""
    grants_shell: Callable[[Role], bool]
    own_files: Callable[[Role], list[str]] = lambda role: []
    """Returns globs for the files that the client itself tells the role to write, such as its memory."""
    role_prefixes: Callable[[Workspace, list[str]], list[str]] = lambda workspace, folders: []
    """Returns the prefixes of role names in hook messages, such as `PLUGIN:`, for the roles in these folders."""
    runs_hooks_of: tuple[str, str] | None = None
    """Another client whose hooks it also runs, and the environment variable that it sets for them."""
    caveats: tuple[str, ...] = ()
    """What the guard cannot enforce on this client, one sentence each."""


class LiveDriver(NamedTuple):
    """How to run the real client, and how to read the records of its conversations."""

    tested_version: str
    load_driver: "Callable[[], Driver]"
    read_records: "Callable[[Path, Checkouts], Records]"
    """Returns what the records in `Layout.user_dir` say about the project."""


class Client(NamedTuple):
    """A coding agent that rolegen supports."""

    name: str
    title: str
    layout: Layout
    main_agent: MainAgent
    format: FileFormat
    guard: GuardAbilities
    live: LiveDriver | None = None
    """None if the client cannot be run without an account."""

    @property
    def dialect(self) -> "Dialect":
        """How the guard talks to this client, which also says what its hooks can do."""
        return dialects.load(self.name)

    def main_agent_text(self, workspace: Workspace, settings: Settings, local: bool = False) -> MainAgentText:
        reading = settings.reading or self.main_agent.reading
        reading = reading._replace(more=(*reading.more, *settings.instructions))
        return MainAgentText(workspace, self.title, reading, local)

    def is_used_in(self, workspace: Workspace) -> bool:
        signs = (*self.layout.agents_dirs, *self.layout.settings_files, *self.main_agent.guideline_files)
        return any(map(workspace.exists, signs))
