"""Describe how a branch has loosened the gate of its base, and how it has changed the required verifiers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rolegen.render.effects import differences
from rolegen.spec.model import Spec


def describe(base: Spec, own: Spec | None) -> list[str]:
    """Return one sentence for each difference. `own` is None if the branch has no spec here."""
    if own is None:
        return ["the spec was removed, moved or excluded"]
    return [*loosened_settings(base, own), *_changed_verifiers(base, own)]


def loosened_settings(base: Spec, own: Spec) -> Iterator[str]:
    """Yield one sentence for each setting that may let more work through."""
    yield from (f"`gate.covers` {change}" for change in _narrowings(base.gate.covers, own.gate.covers))
    # A first `covers` turns the default task files off, which matters only if there are some.
    has_task_setting = "gate" in base.keys and base.keys["gate"].get("tasks")
    if has_task_setting or own.gate.tasks or any(map(own.workspace.matching, base.gate.tasks)):
        yield from (f"`gate.tasks` {change}" for change in _narrowings(base.gate.tasks, own.gate.tasks))
    exempt = {
        "task files": (base.gate.tasks, own.gate.tasks),
        "journals": (base.journals, own.journals),
        "verdict files": (base.verdict_files, own.verdict_files),
    }
    for kind, (before, after) in exempt.items():
        for glob in after:
            if glob not in before and glob[0] != "!":
                yield f"`{glob}` now counts as {kind}, which need no pass"
    yield from (f"`{name}` is now exempt" for name in own.gate.exempt if name not in base.gate.exempt)
    if own.gate.approvals and not base.gate.approvals:
        yield "`gate.approvals` is turned on"
    switches = {
        "enforce": (base.enforce, own.enforce),
        "gate.require_receipt": (base.needs_receipts, own.needs_receipts),
        "gate.on_stop": (base.gate.on_stop, own.gate.on_stop),
    }
    yield from (f"`{key}` is turned off" for key, (before, after) in switches.items() if before and not after)


def _narrowings(before: Sequence[str], after: Sequence[str]) -> Iterator[str]:
    yield from (f"no longer has `{glob}`" for glob in before if glob[0] != "!" and glob not in after)
    yield from (f"now leaves out `{glob[1:]}`" for glob in after if glob[0] == "!" and glob not in before)


def _changed_verifiers(base: Spec, own: Spec) -> Iterator[str]:
    required = {role.name for role in own.required_verifiers}
    changed = [(role.name, key) for role, _, key in differences(replace(base, roles=base.required_verifiers), own)]
    for old in base.required_verifiers:
        if old.name not in required:
            yield f"`{old.name}` is no longer required"
        elif keys := dict.fromkeys(f"`{key}`" for name, key in changed if name == old.name):
            yield f"the required verifier `{old.name}` has another {', '.join(keys)}"
