"""Plan bringing in shared roles, or moving their pins. The result is tried as a spec before anything is written."""

import re
from typing import Any, NamedTuple

from rolegen.core.files import Change, real_path
from rolegen.core.findings import Finding, Place, Refusal, clip, refusal, suggest
from rolegen.core.releases import is_newer, newer_release
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.importer import document
from rolegen.project import marker
from rolegen.project.specs import check_extras
from rolegen.sharing import copies
from rolegen.sharing.fetch import fetched
from rolegen.spec import shared, syntax
from rolegen.spec.definition import SPEC
from rolegen.spec.load import parse_spec
from rolegen.spec.model import Role
from rolegen.spec.settings import strings
from rolegen.spec.shapes import validate
from rolegen.spec.targets import TARGETS

_NEW_SPEC = "version: 1\nroles: {}\n"


class Origin(NamedTuple):
    """One entry under `shared`. No `roles` means all of them."""

    name: str
    url: str
    ref: str | None
    roles: tuple[str, ...]
    commit: str = ""


class Sharing(NamedTuple):
    changes: list[Change]
    news: list[str]


def origins(source: Source) -> dict[str, Origin]:
    """Read on their own, so that `update` can mend a spec whose copies are missing."""
    problems: list[Finding] = []
    top = syntax.read_tree(source, problems)
    if top and top.value is not None:
        problems += [Finding(wrong.node.place(), wrong.message, wrong.help) for wrong in validate(SPEC, top)]
    if top is None or problems:
        raise Refusal(problems)
    found = {}
    for name, entry in top.members_of("shared").items():
        keys = entry.plain()
        found[name] = Origin(name, keys["url"], keys.get("ref"), strings(entry.get("roles")), keys["commit"])
    return found


def new_origin(source: Source, url: str, ref: str | None, roles: list[str]) -> Origin:
    """Adding a repository again takes more of its roles, at the pin that it has."""
    if re.match(r"\w+://[^/@]*:[^/@]*@", url):
        raise refusal("the address holds a password, which would be saved in the spec", "use git's credential helper")
    known = origins(source)
    if same := next((origin for origin in known.values() if origin.url == url), None):
        wanted = tuple(dict.fromkeys([*same.roles, *roles])) if roles and same.roles else ()
        return same._replace(roles=wanted, ref=ref or same.ref, commit="" if ref else same.commit)
    stem = re.sub(r"[^a-z0-9]+", "-", re.split(r"[/:\\]", url.lower().rstrip("/").removesuffix(".git").rstrip("/"))[-1])
    stem = stem.strip("-")[:40] or "roles"
    names = (stem if number == 1 else f"{stem}-{number}" for number in range(1, len(known) + 2))
    return Origin(next(name for name in names if name not in known), url, ref, tuple(roles))


def _copy(workspace: Workspace, origin: Origin) -> tuple[str, Source]:
    """The commit, and the text of the copy. An origin with a commit stays on it."""
    with fetched(workspace.root, origin.url, origin.commit or origin.ref) as (commit, spec):
        wanted = [role for role in spec.roles if not origin.roles or role.name in origin.roles]
        roles = {role.name: copies.standalone(spec, role) for role in wanted}
    for name in origin.roles:
        if name not in roles:
            raise refusal(f"{origin.url} has no role `{clip(name)}`", suggest(name, [role.name for role in spec.roles]))
    if not roles:
        raise refusal(f"the spec of {origin.url} has no roles", "check the address and the ref")
    values: dict[tuple[str, ...], Any] = {
        ("roles", name, key): value for name in roles for key, value in roles[name].items()
    }
    text = document.with_values("", {(shared.COMMIT_KEY,): commit, ("targets",): list(TARGETS), **values})
    return commit, Source(shared.copy_path(origin.name), marker.stamp(text, "rolegen.yaml"))


def _commands(workspace: Workspace, copy: Source | None) -> set[str]:
    roles: list[Role] = parse_spec(workspace, copy).roles if copy else []
    return {line for role in roles for line in copies.commands(role)}


def plan_sharing(workspace: Workspace, source: Source, wanted: list[Origin], allow_commands: bool) -> Sharing:
    """`source` is the spec's file, empty if there is none yet."""
    changes, news, new_copies = [], [], []
    values: dict[tuple[str, ...], Any] = {}
    known = origins(source)
    for origin in wanted:
        commit, copy = _copy(workspace, origin)
        old = workspace.try_read(copy.path)
        stamp = marker.read_stamp(old.text) if old else None
        if stamp and is_newer(stamp.release):
            raise newer_release(Place(copy.path), stamp.release)
        if old and not (stamp and stamp.intact):
            hint = "put your changes in a role that `extends` the shared one, then delete this file"
            raise refusal("this copy was edited, and would be overwritten", hint, Place(copy.path))
        risky = sorted(_commands(workspace, copy) - _commands(workspace, old))
        if risky and not allow_commands:
            hint = "if you trust it, pass --allow-commands; nothing was changed"
            raise Refusal(
                [
                    Finding(Place(""), f"a shared role would run a command or lift a check: {line}", hint)
                    for line in risky
                ]
            )
        was = known[origin.name].commit if origin.name in known else ""
        news.append(f"{origin.name}: {f'{was[:12]} → ' if was and was != commit else 'at '}{commit[:12]}")
        news += [f"allowed {line}" for line in risky]
        new_copies.append(copy)
        if not stamp or stamp.rendered_digest != marker.digest(copy.text.partition("\n")[2]):
            changes.append(
                Change(real_path(workspace, copy.path), old.encode(old.raw) if old else None, copy.text.encode())
            )
        if origin._replace(commit=commit) != known.get(origin.name):
            entry = {"url": origin.url, "ref": origin.ref, "commit": commit, "roles": list(origin.roles) or None}
            values |= {("shared", origin.name, key): value for key, value in entry.items()}
    text = document.with_values(source.text or _NEW_SPEC, values) if values else source.text
    after = check_extras(parse_spec(workspace.with_unsaved(new_copies), Source(source.path, text)))
    if after.problems:
        raise Refusal([_advised(problem) for problem in after.problems])
    if values:
        before = source.encode(source.raw) if workspace.exists(source.path) else None
        changes.append(Change(real_path(workspace, source.path), before, source.saved_as(text)))
    return Sharing(changes, [*news, *copies.news(parse_spec(workspace, source).roles, after.roles)])


def _advised(problem: Finding) -> Finding:
    if not problem.place.path.startswith(f"{shared.FOLDER}/"):
        return problem
    return problem._replace(
        help="leave that role out by naming the others with --role, or change your own; nothing was changed"
    )
