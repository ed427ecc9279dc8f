"""Plan the file changes for `rolegen add` and `rolegen update`.

The spec and the copies that would result are validated before anything is written.
"""

import re
from collections.abc import Container
from typing import Any, NamedTuple

from rolegen.core.files import Change, real_path
from rolegen.core.findings import Finding, Place, Refusal, clip, refusal, suggest
from rolegen.core.releases import is_newer, newer_release
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.importer import document
from rolegen.project import marker
from rolegen.project.specs import check_client_keys
from rolegen.render.effects import describe_permission_changes
from rolegen.sharing import copies, policy
from rolegen.sharing.fetch import fetch_spec, short
from rolegen.spec import shared, syntax
from rolegen.spec.definition import SPEC
from rolegen.spec.load import parse_spec
from rolegen.spec.model import Origin, Role
from rolegen.spec.shapes import validate
from rolegen.spec.targets import TARGETS

_NEW_SPEC = "version: 1\nroles: {}\n"
# Matches `user:secret@` in any URL. Over HTTP, a token can also be the user's name, or be in the query.
_CREDENTIAL = re.compile(r"://[^/@]*:[^/@]*@|(?:https?|ftps?)://(?:[^/]*@|.*\?)", re.IGNORECASE)
_MAX_NAME_LENGTH = 40


class SharingPlan(NamedTuple):
    """What `add` or `update` would do."""

    changes: list[Change]
    summary: list[str]
    """The lines to show the user: the commits, the allowed commands, and how the roles' permissions change."""


def origins(source: Source) -> dict[str, Origin]:
    """Return the entries under `shared` in a spec's file, by name.

    The rest of the spec is validated but not resolved, so that `update` works even if the copies are missing.
    """
    problems: list[Finding] = []
    top = syntax.read_tree(source, problems)
    if top and top.value is not None:
        problems += [
            Finding(mismatch.node.place(), mismatch.message, mismatch.help) for mismatch in validate(SPEC, top)
        ]
    if top is None or problems:
        raise Refusal(problems)
    return shared.origins_in(top.members_of("shared"))


def new_origin(source: Source, url: str, ref: str | None, roles: list[str], with_policy: bool) -> Origin:
    """Return the entry that `rolegen add` should write for a repository.

    If the spec already has this URL, `roles` are added to that entry, which keeps its commit unless `ref` is given.
    """
    if _CREDENTIAL.search(url):
        hint = "leave out `NAME@` and `?…`, and use git's credential helper"
        raise refusal("the URL may contain a password or a token, which would be saved in the spec", hint)
    known = origins(source)
    if existing := next((origin for origin in known.values() if origin.url == url), None):
        # No names means all roles, so if either list is empty the result is too.
        wanted = tuple(dict.fromkeys([*existing.roles, *roles])) if roles and existing.roles else ()
        if with_policy and not roles:
            wanted = existing.roles
        existing = existing._replace(policy=with_policy or existing.policy)
        return existing._replace(roles=wanted, ref=ref or existing.ref, commit="" if ref else existing.commit)
    return Origin(_unused_name(url, known), url, ref, tuple(roles), policy=with_policy)


def _unused_name(url: str, taken: Container[str]) -> str:
    """Return a name for a new entry: `team-roles` for `git@host:Team_Roles.git`, or `team-roles-2` if that is taken."""
    path = url.lower().rstrip("/").removesuffix(".git").rstrip("/")
    repository = re.split(r"[/:\\]", path)[-1]
    stem = re.sub(r"[^a-z0-9]+", "-", repository).strip("-")[:_MAX_NAME_LENGTH] or "roles"
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    return name


def _fetch_copy(workspace: Workspace, origin: Origin) -> tuple[str, Source]:
    """Fetch the origin's roles, and return the id of their commit and the file to save as their copy."""
    with fetch_spec(workspace.root, origin.url, origin.commit or origin.ref) as (commit, spec):
        wanted = [role for role in spec.roles if not origin.roles or role.name in origin.roles]
        roles = {role.name: copies.self_contained_keys(spec, role) for role in wanted}
        settings = policy.settings_to_copy(spec) if origin.policy else {}
    for name in origin.roles:
        if name not in roles:
            raise refusal(f"{origin.url} has no role `{clip(name)}`", suggest(name, [role.name for role in spec.roles]))
    if not roles and not settings:
        raise refusal(f"the spec of {origin.url} has no roles", "check the address and the ref")
    values: dict[tuple[str, ...], Any] = {(shared.COMMIT_KEY,): commit, ("targets",): list(TARGETS)}
    if origin.policy:
        values |= {(key,): value for key, value in {shared.POLICY_KEY: True, **settings}.items()}
    for name, keys in roles.items():
        values |= {("roles", name, key): value for key, value in keys.items()}
    text = document.with_values("", values)
    path = shared.copy_path(origin.name)
    return commit, Source(path, marker.stamp(path, text, "rolegen.yaml"))


def _risky_settings(workspace: Workspace, copy: Source | None) -> set[str]:
    """Return a line for each setting in a copy that could start a program or disable a check."""
    roles: list[Role] = parse_spec(workspace, copy).roles if copy else []
    return {line for role in roles for line in copies.risky_settings(role)}


def plan_sharing(workspace: Workspace, source: Source, wanted: list[Origin], allow_commands: bool) -> SharingPlan:
    """Return the changes that copy the roles of the `wanted` origins, and record those origins in the spec.

    `source` is the spec's file, which is empty if there is no spec yet. Raises `Refusal` if a copy was edited by hand,
    if a role gains a risky setting and `allow_commands` is false, or if the resulting spec would have errors.
    """
    changes, summary, new_copies = [], [], []
    values: dict[tuple[str, ...], Any] = {}
    known = origins(source)
    for origin in wanted:
        commit, copy = _fetch_copy(workspace, origin)
        old = workspace.try_read(copy.path)
        stamp = marker.read_stamp(old.path, old.text) if old else None
        if stamp and is_newer(stamp.release):
            raise newer_release(Place(copy.path), stamp.release)
        if old and not (stamp and stamp.intact):
            hint = "put your changes in a role that `extends` the shared one, then delete this file"
            raise refusal("this copy was edited, and would be overwritten", hint, Place(copy.path))
        risky = sorted(_risky_settings(workspace, copy) - _risky_settings(workspace, old))
        if risky and not allow_commands:
            hint = "if you trust it, pass --allow-commands; nothing was changed"
            message = "a shared role could run a command or disable a check"
            raise Refusal([Finding(Place(""), f"{message}: {line}", hint) for line in risky])
        old_commit = known[origin.name].commit if origin.name in known else ""
        summary.append(f"{origin.name}: {_describe_commit(old_commit, commit)}")
        summary += [f"allowed {line}" for line in risky]
        new_copies.append(copy)
        text_without_marker = copy.text.partition("\n")[2]
        if not stamp or stamp.rendered_digest != marker.digest(text_without_marker):
            old_bytes = old.encode(old.raw) if old else None
            changes.append(Change(real_path(workspace, copy.path), old_bytes, copy.text.encode()))
        if origin._replace(commit=commit) != known.get(origin.name):
            entry: dict[str, Any] = {
                "url": origin.url,
                "ref": origin.ref,
                "commit": commit,
                "roles": list(origin.roles) or None,
            }
            if origin.policy:
                entry["policy"] = True
            values |= {("shared", origin.name, key): value for key, value in entry.items()}
    text = document.with_values(source.text or _NEW_SPEC, values) if values else source.text
    after = check_client_keys(parse_spec(workspace.with_unsaved(new_copies), Source(source.path, text)))
    if after.problems:
        raise Refusal([_with_shared_role_hint(problem, new_copies) for problem in after.problems])
    if values:
        before = source.encode(source.raw) if workspace.exists(source.path) else None
        changes.append(Change(real_path(workspace, source.path), before, source.saved_as(text)))
    current = parse_spec(workspace, source)
    summary += describe_permission_changes(current, after)
    if any(origin.policy for origin in wanted):
        summary += policy.describe_changes(current, after)
    return SharingPlan(changes, summary)


def _describe_commit(old: str, new: str) -> str:
    """Return `OLD → NEW` if the commit changes, and otherwise `at NEW`."""
    if old and old != new:
        return f"{short(old)} → {short(new)}"
    return f"at {short(new)}"


def _with_shared_role_hint(problem: Finding, new_copies: list[Source]) -> Finding:
    """Return the problem, with another hint if it is in a copy of shared roles, which the user must not edit."""
    if not problem.place.path.startswith(f"{shared.FOLDER}/"):
        return problem
    copy = next((copy for copy in new_copies if copy.path == problem.place.path), None)
    if copy and "roles:" in copy.lines[problem.place.line :]:  # The policy is above the roles.
        return problem._replace(help="this is in the shared policy: set that key in your own spec; nothing was changed")
    return problem._replace(
        help="leave that role out by naming the others with --role, or change your own spec; nothing was changed"
    )
