"""Copy another repository's policy, and describe how a new copy loosens the project's settings."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.core.findings import SEVERITIES, Severity, clip, refusal
from rolegen.gate import loosening
from rolegen.guard.kernel import globs
from rolegen.lint.engine import check_ids
from rolegen.lint.rules import RULES
from rolegen.spec import policy, shared
from rolegen.spec.model import LintSettings, Spec


def settings_to_copy(spec: Spec) -> dict[str, Any]:
    """Return the policy that another repository's spec sets. Raises `Refusal` if a project could not safely use it."""
    check_ids(spec.lint.mentions)
    for path in spec.delegation:
        if not _is_guideline(path):
            message = f"a shared `delegation` cannot write to `{clip(path)}`"
            raise refusal(message, "list only Markdown files outside hidden folders", spec.source.find(path))
    settings = {key: node.plain() for key, node in spec.keys.items() if key in policy.KEYS}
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
