"""Use roles and policies from other repositories: plan `rolegen add` and `rolegen update`."""

import json
import re
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from rolegen.clients import CLIENTS
from rolegen.core.files import Change, real_path
from rolegen.core.findings import (
    SEVERITIES,
    Finding,
    Place,
    Refusal,
    Severity,
    clip,
    is_newer,
    newer_release,
    refusal,
    suggest,
)
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.gate import loosening
from rolegen.guard.kernel import globs
from rolegen.importer import document
from rolegen.importer.fetch import fetch_spec, short
from rolegen.lint.engine import check_ids
from rolegen.lint.rules import RULES
from rolegen.project import marker
from rolegen.project.specs import check_client_keys
from rolegen.render.effects import describe_permission_changes
from rolegen.spec import parse, shared
from rolegen.spec.definition import ROLE, SPEC
from rolegen.spec.load import parse_spec
from rolegen.spec.model import SHARED_FOLDER, LintSettings, Origin, Role, Spec
from rolegen.spec.references import ReferencedFiles
from rolegen.spec.shapes import validate
from rolegen.spec.targets import TARGETS
from rolegen.spec.values import path_fault

# Make self-contained copies of another repository's roles, and describe what is risky in them.

# These keys refer to the other repository's roles, files, folders or named models, so they are resolved or dropped.
_NOT_COPIED = ("extends", "prompt", "prompt_file", "rules", "model", "output", "links_from")
# Matches !`command` and a fence that opens with ```!. In a skill, the client runs these before the model sees them.
_COMMAND_IN_PROMPT = regex(r"(?:(?<!\S)!`|```!)[^`]*")


def self_contained_keys(spec: Spec, role: Role) -> dict[str, Any]:
    """Return the role's keys in a form that needs no other file of its repository.

    A guideline under `rules` is appended to the prompt if that repository has the file. Otherwise it stays under
    `rules`, where it refers to a file of the project that uses the role.
    """
    keys = {key: value for key, value in role.node.plain().items() if key in ROLE.keys and key not in _NOT_COPIED}
    prompt, files = role.prompt.text, ReferencedFiles(spec.workspace)
    for rule in role.rules:
        reference = "#".join(filter(None, (rule.file, rule.heading)))
        if fault := path_fault(rule.file):
            raise refusal(*fault, rule.place)
        if spec.workspace.exists(rule.file):
            prompt += f"\n\n## {rule.heading or 'Rules'}\n\n{files.section(rule.file, rule.heading, rule.place)}"
        else:
            keys.setdefault("rules", []).append(reference)
    if role.models:
        keys["model"] = role.models
    keys["prompt"] = prompt
    return keys


def risky_settings(role: Role) -> set[str]:
    """Return a line for each part of the role that could start a program or disable a check.

    These are the commands in its prompt, and every client-specific key that is not listed as harmless.
    """
    found = {f"{role.name}: prompt: {command}" for command in _COMMAND_IN_PROMPT.findall(role.prompt.text)}
    for name, client_keys in role.extras.items():
        harmless = ("name", "description", *CLIENTS[name].format.inert_keys, *CLIENTS[name].format.intent_keys)
        for key, value in client_keys.items():
            if key not in harmless:
                found.add(f"{role.name}: {name}.{key}: {json.dumps(value)}")
    return found


# Copy another repository's policy, and describe how a new copy loosens the project's settings.


def settings_to_copy(spec: Spec) -> dict[str, Any]:
    """Return the policy that another repository's spec sets. Raises `Refusal` if a project could not safely use it."""
    check_ids(spec.lint.mentions)
    for path in spec.delegation:
        if not _is_guideline(path):
            message = f"a shared `delegation` cannot write to `{clip(path)}`"
            raise refusal(message, "list only Markdown files outside hidden folders", spec.source.find(path))
    settings = {key: node.plain() for key, node in spec.keys.items() if key in shared.KEYS}
    settings.get("gate", {}).pop("ducks", None)  # It names a folder of that repository.
    return settings


def _is_guideline(path: str) -> bool:
    """Return whether the file is only read as text. A block in a script, a git hook or a skill could run a command."""
    if any(path in client.main_agent.instructions for client in CLIENTS.values()):
        return True
    return path.endswith(".md") and not any(part.startswith(".") or "~" in part for part in path.split("/"))


def describe_changes(before: Spec, after: Spec) -> Iterator[str]:
    """Yield a line for each loosening that takes effect, each new `delegation` file, and the local overrides."""
    had_policy = [name for name, origin in before.shared.items() if origin.policy]
    if any(not before.workspace.is_file(shared.copy_path(name)) for name in had_policy):
        yield "policy: not compared, because the earlier copy is missing"
    else:
        changes = (*_gate(before, after), *_delegation(before, after), *_lint(before.lint, after.lint))
        yield from (f"policy: LOOSER: {change}" for change in changes)
    new_files = [path for path in after.delegation if path not in before.delegation]
    yield from (f"policy: `render` will write a delegation block to `{path}`" for path in new_files)
    if after.policy_overrides:
        yield f"policy: your spec overrides {', '.join(after.policy_overrides)}"


def _gate(before: Spec, after: Spec) -> Iterator[str]:
    if not before.required_verifiers:  # There was no gate to loosen.
        if before.enforce and not after.enforce:
            yield "`enforce` is turned off"
        return
    # A glob that was replaced by a wider one is no loosening, and neither is an exclusion from a first `covers`.
    folders = tuple(glob.removesuffix("**") for glob in after.gate.covers if glob.endswith("/**") or glob == "**")
    covers = [
        glob for glob in before.gate.covers if glob[0] == "!" or not globs.literal_start(glob).startswith(folders)
    ]
    gate = before.gate._replace(covers=tuple(covers) if before.gate.covers else after.gate.covers)
    yield from loosening.loosened_settings(replace(before, gate=gate), after)
    required = {role.name for role in after.required_verifiers}
    yield from (
        f"`{role.name}` is no longer required" for role in before.required_verifiers if role.name not in required
    )


def _delegation(before: Spec, after: Spec) -> Iterator[str]:
    yield from (f"`delegation` no longer has `{path}`" for path in before.delegation if path not in after.delegation)
    if before.delegation and after.delegation:
        listed = {role.name for role in before.roles if before.delegates_to(role)}
        dropped = [role.name for role in after.roles if role.name in listed and not after.delegates_to(role)]
        yield from (f"`delegation` no longer lists `{name}`" for name in dropped)


def _lint(before: LintSettings, after: LintSettings) -> Iterator[str]:
    scopes = dict.fromkeys(scope.glob for scope in (*before.per_path, *after.per_path))
    for rule in RULES:
        everywhere = _level(before, rule), _level(after, rule)
        for glob in (None, *scopes):
            old, new = _level(before, rule, glob), _level(after, rule, glob)
            if _rank(new) < _rank(old) and (glob is None or (old, new) != everywhere):
                where = f" for `{glob}`" if glob else ""
                yield f"the lint rule `{rule}` goes from {old} to {new or 'off'}{where}"
    old, new = before.fail_on or "warning", after.fail_on or "warning"
    if _rank(new) > _rank(old):
        yield f"`lint.fail_on` goes from {old} to {new}"
    yield from (f"`lint.exclude` now leaves out `{glob}`" for glob in _added_files(before.exclude, after.exclude))
    yield from (f"`lint.rules` no longer has `{glob}`" for glob in _added_files(after.rules, before.rules))
    yield from (f"`lint.known` now accepts `{name}`" for name in sorted(after.known - before.known))


def _added_files(before: tuple[str, ...], after: tuple[str, ...]) -> list[str]:
    """Return the globs that `after` adds, and those that it no longer excludes."""
    added = [glob for glob in after if glob[0] != "!" and glob not in before]
    return added + [glob[1:] for glob in before if glob[0] == "!" and after and glob not in after]


def _level(config: LintSettings, rule: str, glob: str | None = None) -> Severity | None:
    """Return a rule's severity, in general or for one entry of `per_path`. Return None if the rule is off."""
    scope = next((scope for scope in config.per_path if scope.glob == glob), None)
    if rule in config.ignore or rule not in (config.select or RULES) or (scope and rule in scope.ignore):
        return None
    severities = config.severity | (scope.severity if scope else {})
    return severities.get(rule, RULES[rule].SEVERITY)


def _rank(level: Severity | None) -> int:
    return SEVERITIES.index(level) if level else -1


# Plan the file changes for `rolegen add` and `rolegen update`.
#
# The spec and the copies that would result are validated before anything is written.

_NEW_SPEC = "version: 1\nroles: {}\n"
# Matches `user:secret@` in any URL. Over HTTP, a token can also be the user's name, or be in the query.
_CREDENTIAL = regex(r"://[^/@]*:[^/@]*@|(?:https?|ftps?)://(?:[^/]*@|.*\?)", re.IGNORECASE)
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
    top = parse.read_tree(source, problems)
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
        roles = {role.name: self_contained_keys(spec, role) for role in wanted}
        settings = settings_to_copy(spec) if origin.policy else {}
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
    return {line for role in roles for line in risky_settings(role)}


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
        summary += describe_changes(current, after)
    return SharingPlan(changes, summary)


def _describe_commit(old: str, new: str) -> str:
    """Return `OLD → NEW` if the commit changes, and otherwise `at NEW`."""
    if old and old != new:
        return f"{short(old)} → {short(new)}"
    return f"at {short(new)}"


def _with_shared_role_hint(problem: Finding, new_copies: list[Source]) -> Finding:
    """Return the problem, with another hint if it is in a copy of shared roles, which the user must not edit."""
    if not problem.place.path.startswith(f"{SHARED_FOLDER}/"):
        return problem
    copy = next((copy for copy in new_copies if copy.path == problem.place.path), None)
    if copy and "roles:" in copy.lines[problem.place.line :]:  # The policy is above the roles.
        return problem._replace(help="this is in the shared policy: set that key in your own spec; nothing was changed")
    return problem._replace(
        help="leave that role out by naming the others with --role, or change your own spec; nothing was changed"
    )
