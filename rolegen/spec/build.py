"""Step 3 of reading a spec: fill in the model, and check the roles against each other. No file is opened."""

from collections.abc import Iterator

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Related, clip, suggest
from rolegen.core.overlap import overlap
from rolegen.core.yamltree import Node
from rolegen.runtime.kernel import globs
from rolegen.spec import settings, values
from rolegen.spec.model import Role, Spec
from rolegen.spec.resolve import ResolvedRole
from rolegen.spec.roles import build_role
from rolegen.spec.targets import TARGETS


def fill(spec: Spec, keys: dict[str, Node], roles: list[ResolvedRole]) -> None:
    """`keys` are the top-level keys that passed validation. Faults go to `spec.problems`."""
    _fill_settings(spec, keys)
    spec.roles = [build_role(role, spec.targets, spec.problems) for role in roles]
    for role in spec.roles:
        role.is_guarded, role.output = spec.enforce, spec.output | role.output
    if "gate" in keys:
        spec.problems += _idle_gate(keys["gate"], spec)
    if "gate" in keys and (required := keys["gate"].get("require")):
        spec.problems += _unknown_verifiers(required, spec.roles)
    spec.problems += _repeated_names(spec.roles)
    spec.problems += _shared_verdicts(spec.roles)


def _fill_settings(spec: Spec, keys: dict[str, Node]) -> None:
    if "targets" in keys:
        listed = settings.strings(keys["targets"])
        spec.targets = tuple(name for name in TARGETS if name in listed)
    if "lang" in keys:
        spec.lang = keys["lang"].value
    if "enforce" in keys:
        spec.enforce = keys["enforce"].value
    if "delegation" in keys:
        spec.delegation = tuple(map(values.normal_path, settings.strings(keys["delegation"])))
    if "output" in keys:
        spec.output = settings.folders(keys["output"])
    if "lint" in keys:
        spec.lint = settings.lint_settings(keys["lint"])
    if "gate" in keys:
        spec.gate = settings.gate_settings(keys["gate"])
    if "audit" in keys:
        spec.audit = settings.audit_settings(keys["audit"])
    if "verify" in keys:
        spec.verify = settings.verify_settings(keys["verify"])


def _idle_gate(gate: Node, spec: Spec) -> Iterator[Finding]:
    """Settings that would promise a check which cannot happen."""
    covers, on_stop = gate.get("covers"), gate.get("on_stop")
    if covers and all(glob.startswith("!") for glob in spec.gate.covers):
        yield Finding(covers.place(), "`covers` only excludes", 'add what the gate covers, such as "src/**"')
    if covers and not any(role.verdict for role in spec.roles) and not spec.problems:
        hint = "give a role `kind: verifier`, without `verdict: none`"
        yield Finding(covers.place(), "no verifier could pass the files that the gate covers", hint)
    if on_stop and on_stop.value and not covers:
        yield Finding(on_stop.place(), "`on_stop` has no files to look at", "add `covers: [src/**]` beside it")
    if on_stop and on_stop.value and not spec.enforce:
        yield Finding(on_stop.place(), "`on_stop` is the guard's job", "add `enforce: true` at the top level")


def _unknown_verifiers(required: Node, roles: list[Role]) -> Iterator[Finding]:
    verifiers = [role.name for role in roles if role.kind == "verifier"]
    for name in required.items():
        if name.value not in verifiers:
            yield Finding(name.place(), f"`{clip(name.value)}` is not a verifier", suggest(name.value, verifiers))


def _repeated_names(roles: list[Role]) -> Iterator[Finding]:
    """Names that differ only in case would share a file on macOS and Windows."""
    first_named: dict[str, Role] = {}
    for role in roles:
        first = first_named.setdefault(role.name.casefold(), role)
        if first is not role:
            message, other = f"two roles are named `{clip(role.name)}`", Related(first.place(), "the other one")
            yield Finding(role.place(), message, "rename one of them", related=(other,))


def _shared_verdicts(roles: list[Role]) -> list[Finding]:
    """Sorted by the text before the first wildcard, only neighbours that extend it can overlap."""
    owners = sorted(
        ((globs.literal_start(role.verdict_file), role.verdict_file, role) for role in roles if role.verdict_file),
        key=lambda owner: owner[0],
    )
    found: dict[Role, Finding] = {}
    for index, (start, file, role) in enumerate(owners):
        for position in range(index + 1, len(owners)):
            other_start, other_file, other = owners[position]
            if not other_start.startswith(start):
                break
            if other not in found and overlap(file, other_file):
                found[other] = Finding(
                    other.place("write"),
                    f"the verdict files of `{other.name}` and `{role.name}` overlap",
                    "a verdict has one owner: give each verifier a folder or a prefix of its own",
                    rule_ids.OVERLAPPING_ZONES,
                    role=other.name,
                    related=(Related(role.place("write"), f"`{role.name}` owns `{file}`"),),
                )
    return list(found.values())
