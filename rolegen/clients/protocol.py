"""All that the rest of rolegen may know of a client. Each client's folder fills in one `Client`."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rolegen.clients.base import Conflict, Context, RoleFile, Settings
from rolegen.clients.hooks import Hooks
from rolegen.core.findings import Finding
from rolegen.core.source import Source
from rolegen.spec.model import Role

if TYPE_CHECKING:
    from rolegen.clients.driver import Driver
    from rolegen.clients.records import Checkouts, Records

# The file of instructions that is no one client's.
SHARED_INSTRUCTIONS = "AGENTS.md"


def late(module: str, name: str) -> Callable[..., Any]:
    """A function or a class that is imported when it is first called, since few commands need it."""
    return lambda *args: getattr(import_module(module), name)(*args)


def in_home(folder: str, variable: str = "") -> Callable[[], Path]:
    """A folder in the user's home, unless the variable moves it."""
    return lambda: Path(os.environ.get(variable) or Path.home() / folder)


@dataclass(frozen=True, slots=True, kw_only=True)
class Client:
    """Paths are relative to a project's root. A field with a default is an ability that a client may lack."""

    name: str
    title: str
    measured: str
    """The version that these facts were taken from."""

    # Where its files lie.

    agents_dir: str
    other_agents_dirs: tuple[str, ...] = ()
    """Read as well, and never written."""
    shares_folder: bool = False
    """Whether its top-level folder also holds things that are not its own."""
    suffixes: tuple[str, ...]
    """The endings of the files that are read as roles. The first is the one that is written."""
    skills_dirs: tuple[str, ...]
    """The first is the one that is written."""
    settings_files: tuple[str, ...]
    root_markers: tuple[str, ...] = ()
    """Besides a role file, the files that make a folder a project."""
    plugin_manifest: str | None = None
    checkouts_dir: str | None = None
    """Where it makes working copies of the project, which are no part of the project."""
    user_dir: Callable[[], Path]
    """The folder of the user's own set-up, for all projects. Personal roles lie in its `agents`."""

    # The project's guidelines, as it loads them.

    instructions: tuple[str, ...]
    """The names of the files that its main agent is given, in any folder."""
    guideline_files: tuple[str, ...] = ()
    guideline_dirs: tuple[str, ...] = ()
    guideline_faults: Callable[[Source], Iterator[Finding]] | None = None
    """Why a file in `guideline_dirs` would not load as meant."""
    delegation_file: Callable[[Path], str] = lambda root: SHARED_INSTRUCTIONS
    """The file that should say whom to call, in the project at this root."""

    hides_shared: tuple[str, ...] = ()
    """The files that keep the shared instructions from its model, unless they import them with `@`."""

    # Reading roles.

    parse: Callable[[Source, Context], RoleFile]
    read_settings: Callable[[Path, bool], Settings] = lambda root, local: Settings()
    """The flag adds the settings that the user keeps out of git."""
    recognises: Callable[[Source], bool]
    """Whether a role file outside every client's folder shows signs of being this client's."""
    also_reads: tuple[str, ...] = ()
    """The clients whose role files it loads as well, where it has none of that name."""
    own_words: str
    """A pattern for its tools and settings. A sentence that has one is meant for this client alone."""
    readonly_hint: str
    """How to say in a role file that the role writes nothing."""
    shell_hint: str = ""
    """How to give a role a shell."""
    editing_hint: str = ""
    """How to give a role a tool to write with."""

    # Writing roles.

    render: Callable[[Role, str], str]
    conflicts: Callable[[Role, frozenset[str]], Iterator[Conflict]]
    own_keys: Callable[[RoleFile, str], dict[str, Any]]
    """The keys that an imported file must keep, given the `write` that was inferred for it."""
    intent_keys: tuple[str, ...] = ()
    """Keys that do nothing, and are written because they state the intent."""
    release_keys: tuple[str, ...] = ()
    """Keys that an earlier release of rolegen wrote otherwise, for the same spec."""
    after_render: str = ""
    """What the user must do before it loads a role file that has changed."""
    inert_keys: tuple[str, ...]
    """Keys that start no program and lift no check. Any other in a shared role needs consent."""
    tools_of: Callable[[Role], set[str]] = lambda role: set()
    """The tools that the role has, where a role can have its own."""

    # What it can hold.

    hooks: Hooks
    holds_none: Callable[[Role], bool]
    """Whether the client itself keeps a `write: none` role from the editing tools."""
    grants_shell: Callable[[Role], bool]
    names_role_in_hooks: bool
    own_files: Callable[[Role], list[str]] = lambda role: []
    """Globs for what the client itself tells the role to write, such as its memory."""
    role_prefixes: Callable[[Path, list[str]], list[str]] = lambda root, folders: []
    """What its hooks put before the names of the roles in these folders."""
    guest_of: tuple[str, str] | None = None
    """The client whose hooks it runs beside its own, and the variable that it sets for them."""
    sends_back: bool = True
    """Whether a role that stops can be told to go on."""
    caveats: tuple[str, ...] = ()
    """What the guard cannot hold on it, each in a sentence."""

    # Calling roles.

    calls_only_when_asked: bool = False
    spawn_options: str = ""
    """What a caller must add, so that a role starts with no history."""
    spawn_advice: Mapping[str, str] = field(default_factory=dict)
    """The same as a sentence of the delegation block, by language."""
    load_driver: "Callable[[], Driver] | None" = None
    """None where the client cannot be run without an account."""
    read_records: "Callable[[Path, Checkouts], Records] | None" = None
    """What the records in `user_dir` say of the project. None where no real one was at hand to learn from."""

    @property
    def own_dirs(self) -> set[str]:
        """The folders that hold its set-up."""
        paths = (self.agents_dir, *self.skills_dirs, *self.settings_files)
        depth = 2 if self.shares_folder else 1
        return {"/".join(path.split("/")[:depth]) for path in paths if "/" in path}

    @property
    def agents_dirs(self) -> tuple[str, ...]:
        return self.agents_dir, *self.other_agents_dirs

    def is_used_in(self, root: Path) -> bool:
        signs = (*self.agents_dirs, *self.settings_files, *self.guideline_files)
        return any((root / sign).exists() for sign in signs)
