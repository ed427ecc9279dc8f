"""Plan the guard: its script, bundled from the `guard` package, its zones, and the hooks that run it."""

import json
import re
from pathlib import Path
from typing import Any

from rolegen import __version__, guard
from rolegen.clients import CLIENTS
from rolegen.clients.hooks import ENTRY_POINT, MESSAGE, START_SCRIPT
from rolegen.clients.protocol import Client
from rolegen.core.cache import cached
from rolegen.core.files import Change
from rolegen.core.findings import Refusal, refusal
from rolegen.core.jsontext import formatted
from rolegen.core.regex import regex
from rolegen.core.workspace import Workspace
from rolegen.guard import launcher
from rolegen.guard.kernel import zones
from rolegen.project.layout import role_folder
from rolegen.prose.content import short_digest
from rolegen.render.hooks import plan_hooks
from rolegen.render.plan import Plan
from rolegen.spec.model import Role, Spec
from rolegen.spec.targets import DEFAULT_TARGETS

# Tells the project's own formatter and linters to skip the file. With the version, each release changes the file, which
# is how `render` knows that the hooks are those of another release.
_START = f"# Version {__version__}\n# fmt: off\n# flake8: noqa\n# mypy: ignore-errors\n"
_SOURCES = Path(guard.__file__).parent
_LAUNCHER = "launcher"
_MAIN_CHECK = 'if __name__ == "__main__":'
_QUOTES = "'''"


# The guard's sources are formatted, so a docstring or a comment can be found without a parser, which would be slow.
_NOT_CODE = regex(
    r'^ *"""(?s:.*?)"""\n|^ *#.*\n|  # .*|^TYPE_CHECKING = .*\n|^if TYPE_CHECKING:\n(?:(?: .*)?\n)+', re.MULTILINE
)
_EMPTY_BODY = regex(r"^( *)(?:class|def) .*:$(?!\n\1 )", re.MULTILINE)
# The modules that only a verifier needs.
_FOR_VERDICTS = (
    *("signoff", "runs/review", "runs/verdict_check", "kernel/contents", "kernel/edits", "kernel/entries"),
    *("kernel/judge", "kernel/receipts", "kernel/text_digest", "kernel/trees", "kernel/work"),
)


def unused_modules(spec: Spec) -> frozenset[str]:
    """Return the guard's modules that a spec can never lead it to import."""
    used = {name for target in spec.targets for name in (target, *CLIENTS[target].dialect.needs)}
    unused = {
        f"dialects/{file.stem}" for file in _SOURCES.glob("dialects/[!_]*.py") if file.stem not in {"base", *used}
    }
    has_verdicts, has_contracts = (any(getattr(role, key) for role in spec.roles) for key in ("verdict", "returns"))
    unused.update(() if has_verdicts else _FOR_VERDICTS)
    unused.update(() if has_verdicts and spec.gate.tasks else ["kernel/status"])
    unused.update(() if has_contracts else ["kernel/replies"])
    unused.update(() if has_contracts or has_verdicts else ["kernel/verdicts"])
    unused.update(() if spec.gate.on_stop else ["runs/turn"])
    return frozenset(unused)


@cached
def bundle(unused: frozenset[str]) -> str:
    """Return the guard script: the launcher, with the code of each module that is not `unused` embedded as a string."""
    names = sorted(file.relative_to(_SOURCES).with_suffix("").as_posix() for file in _SOURCES.rglob("*.py"))
    modules = "".join(_embedded_module(name) for name in names if name not in {_LAUNCHER, *unused})
    definitions, _, main_call = code_of(_LAUNCHER).partition(_MAIN_CHECK)
    return f"{_START}{definitions}{modules}{_MAIN_CHECK}{main_call}"


def code_of(module: str) -> str:
    """Return a module's source without docstrings, comments, blank lines and what only a type checker reads."""
    code = re.sub(r"(?m)^\n", "", _NOT_CODE.sub("", Workspace(_SOURCES).read(f"{module}.py").text))
    return _EMPTY_BODY.sub(r"\g<0> pass", code)


def _embedded_module(name: str) -> str:
    """Return the statement that stores one module's code in the launcher's `PARTS`."""
    # Python reads an ASCII file three times as fast. The escapes work in both strings and regular expressions.
    text = code_of(name).encode("ascii", "backslashreplace").decode()
    assert _QUOTES not in text, f"{name} contains {_QUOTES}, which would end the string that it is embedded in"
    module = f"{launcher.PACKAGE}/{name}".removesuffix("/__init__").replace("/", ".")
    return f'PARTS["{module}"] = r{_QUOTES}{text}{_QUOTES}\n'


# The guard's files in a project

FOLDER = ".rolegen/guard"


def supported_clients(spec: Spec) -> list[str]:
    """Return the spec's targets and the default clients, which are included because they read each other's files."""
    return [name for name in CLIENTS if name in DEFAULT_TARGETS or name in spec.targets]


def zones_data(spec: Spec) -> dict[str, Any]:
    """Return the content of `zones.json`, which the guard reads instead of the spec.

    A role with `main: true` is omitted, because a hook is not told which role the main agent is following.
    """
    spec_files = {spec.source.path}
    for role in spec.roles:
        spec_files.update(file.path for file in (role.source, *role.prompt.sources))
    protected = [".rolegen/**", ".git/**", *sorted(spec_files)]
    for name in supported_clients(spec):
        layout = CLIENTS[name].layout
        protected += layout.settings_files
        protected += [f"{folder}/**" for folder in layout.agents_dirs]
    verdicts = {role.verdict_file: role.name for role in spec.roles if role.verdict_file}
    gate = {"tasks": spec.gate.tasks, "journals": spec.journals, "covers": spec.gate.covers}
    if spec.gate.on_stop:
        gate["on_stop"] = tuple(role.name for role in spec.required_verifiers)
    data: dict[str, Any] = {"version": 1, "protected": protected, "verdicts": verdicts, "gate": gate}
    if guests := _guests(spec):
        data["guests"] = guests
    if prefixes := _role_prefixes(spec):
        data["prefixes"] = prefixes
    aliases = {role.name_on(name): role.name for role in spec.roles for name in role.targets}
    if aliases := {alias: name for alias, name in aliases.items() if alias != name}:
        data["aliases"] = aliases
    return data | {"roles": {role.name: _role_data(role) for role in spec.roles if not role.main}}


def _guests(spec: Spec) -> dict[str, dict[str, str]]:
    """Return each target that also runs another client's hooks, with that client and the variable that it sets."""
    guests = {}
    for name in spec.targets:
        if runs_hooks_of := CLIENTS[name].guard.runs_hooks_of:
            host, variable = runs_hooks_of
            guests[name] = {"host": host, "variable": variable}
    return guests


def _role_prefixes(spec: Spec) -> list[str]:
    """Return the prefixes, such as a plugin's name, that clients put before a role's name when they call a hook."""
    found = []
    for name in spec.targets:
        folders = {role_folder(CLIENTS[name], role) for role in spec.roles if name in role.output}
        found += CLIENTS[name].guard.role_prefixes(spec.workspace, sorted(folders))
    return found


def _role_data(role: Role) -> dict[str, Any]:
    """Return one role's entry in `zones.json`."""
    data = {
        "kind": role.kind,
        "write": role.write,
        "zone": role.zone,
        "shell": [name for name in role.targets if CLIENTS[name].guard.grants_shell(role)],
        "verdict": role.verdict.form if role.verdict else None,
        "returns": role.returns,
    }
    own_files = [glob for name in role.targets for glob in CLIENTS[name].guard.own_files(role)]
    names = {name: role.name_on(name) for name in role.targets if role.name_on(name) != role.name}
    return data | {key: value for key, value in (("own", own_files), ("names", names)) if value}


def zones_of(spec: Spec) -> zones.Zones:
    """Return the zones as the guard would apply them, whether or not it is installed."""
    return zones.Zones(str(spec.root), zones_data(spec))


def guard_files(spec: Spec) -> dict[str, str]:
    """Return the text of each of the guard's files, by path."""
    return {
        ENTRY_POINT: bundle(unused_modules(spec)),
        START_SCRIPT: _start_script(spec),
        zones.FILE: formatted(zones_data(spec)),
    }


def _start_script(spec: Spec) -> str:
    """Return the shell script that finds a Python, with each client's replies for when the guard cannot start."""
    cases = []
    for name in supported_clients(spec):
        for mode, reply in (CLIENTS[name].guard.hooks.failure_replies or {}).items():
            text = json.dumps(reply).replace(MESSAGE, "'\"$message\"'")
            cases.append(f"{name}-{mode}) echo '{text}' ;;")
    script = Workspace(Path(__file__).parent).read("start.sh").text.replace("REPLIES", "\n  ".join(cases))
    code = (line for line in script.splitlines() if not line.lstrip().startswith("# ") or "shellcheck" in line)
    return "".join(f"{line} #\n" for line in code)


def refuse_home(workspace: Workspace) -> None:
    """Raise `Refusal` if the guard's hooks would be written to a client's user settings, as in the home folder.

    Those settings apply to every project. In the other projects the hook would not find the guard, and block edits.
    """
    for client in CLIENTS.values():
        user_dir = workspace.resolve(str(client.layout.user_dir()))
        hook_file = workspace.resolve(client.guard.hooks.file)
        if hook_file.is_relative_to(user_dir) and not workspace.root.is_relative_to(user_dir):
            message = f"{user_dir} contains your user settings: a guard there would block edits in every project"
            raise refusal(message, "run it in a project's folder; for personal roles use `rolegen render --user`")


def plan_guard(plan: Plan, spec: Spec, clients: list[Client]) -> None:
    """Plan the guard's files and these clients' hooks. They are written if `enforce` is on, and otherwise removed."""
    try:
        if spec.enforce:
            refuse_home(spec.workspace)
            for path, text in guard_files(spec).items():
                inputs = short_digest(supported_clients(spec))
                plan.add_file(path, text, inputs, may_be_formatted=not path.startswith(FOLDER))
        if spec.enforce or len(clients) == len(CLIENTS):  # a client excluded by --target may still run the guard
            _remove_obsolete_files(plan, spec)
        if plan.locate(ENTRY_POINT) in plan.upgrades:
            plan.upgrades.update(change.path for change in plan.changes if _follows_from_release(plan, change))
    except Refusal as refused:
        plan.fail(refused)
    for client in clients:
        try:
            plan_hooks(plan, client.guard.hooks.for_spec(spec), spec.enforce and client.name in spec.targets)
        except Refusal as refused:
            plan.fail(refused)


def _follows_from_release(plan: Plan, change: Change) -> bool:
    """Return whether a change is one of the guard's, and the spec is not its cause. The guard is another release's."""
    if change.path != plan.locate(zones.FILE):
        return change.path.startswith(f"{plan.locate(ENTRY_POINT).rpartition('/')[0]}/")
    try:
        return _from_spec(json.loads(change.old or b"")) == _from_spec(json.loads(change.new or b""))
    except (ValueError, KeyError, TypeError, AttributeError):
        return False


def _from_spec(data: dict[str, Any]) -> object:
    """Return the values in `zones.json` that the user chose. Every release has stored them under these keys."""
    keys = ("kind", "write", "zone", "verdict", "returns")
    roles = {name: [role.get(key) for key in keys] for name, role in data["roles"].items()}
    return roles, [data.get("gate", {}).get(key) or None for key in ("covers", "on_stop")]


def _remove_obsolete_files(plan: Plan, spec: Spec) -> None:
    """Plan to remove the guard's files that this plan does not write. Receipts and the journal are kept."""
    if not spec.workspace.is_folder(".rolegen"):
        return
    for path in (*spec.workspace.walk(FOLDER), zones.FILE):
        if not path.endswith(".tmp"):
            plan.remove_if_obsolete(path)
    if any(change.path.startswith(f"{FOLDER}/") and change.new is None for change in plan.changes):
        for path in spec.workspace.matching(f"{FOLDER}/__pycache__/*"):
            plan.changes.append(Change(plan.locate(path), b"", None))
