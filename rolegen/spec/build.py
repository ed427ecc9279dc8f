"""Step 3 of reading a spec: fill in the `Spec`, and check its roles against each other. No file is opened."""

from collections.abc import Iterator

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Related, clip, suggest
from rolegen.core.overlap import overlap
from rolegen.core.yamltree import Node
from rolegen.guard.kernel import globs
from rolegen.spec import settings, shared, values
from rolegen.spec.model import Role, Spec
from rolegen.spec.resolve import ResolvedRole
from rolegen.spec.roles import build_role
from rolegen.spec.targets import TARGETS


def fill_spec(spec: Spec, keys: dict[str, Node], roles: list[ResolvedRole]) -> None:
    """Set the spec's settings and roles, and append any errors to `spec.problems`.

    `keys` are the top-level keys that passed validation.
    """
    spec.keys = keys
    _fill_settings(spec, keys)
    spec.roles = [build_role(role, spec.targets, spec.problems) for role in roles]
    for role in spec.roles:
        role.is_guarded = spec.enforce
        role.output = spec.output | role.output
    if "gate" in keys:
        spec.problems += _ineffective_gate_settings(keys["gate"], spec)
        if required := keys["gate"].get("require"):
            spec.problems += _unknown_names(
                required, [role.name for role in spec.roles if role.kind == "verifier"], "verifier"
            )
    if "delegation" in keys and (listed := keys["delegation"].get("roles")):
        spec.problems += _unknown_names(listed, [role.name for role in spec.roles], "role")
    spec.problems += _duplicate_names(spec.roles)
    spec.problems += _overlapping_verdict_files(spec.roles)


def _fill_settings(spec: Spec, keys: dict[str, Node]) -> None:
    if "targets" in keys:
        listed = settings.strings(keys["targets"])
        spec.targets = tuple(name for name in TARGETS if name in listed)
    if "lang" in keys:
        spec.lang = keys["lang"].value
    if "enforce" in keys:
        spec.enforce = keys["enforce"].value
    if "delegation" in keys:
        delegation = keys["delegation"]
        spec.delegation = tuple(map(values.normal_path, settings.strings(delegation.get("files") or delegation)))
        spec.delegation_roles = tuple(settings.strings(delegation.get("roles")))
    if "shared" in keys:
        spec.shared = shared.origins_in(keys["shared"].members())
    if "defaults" in keys:
        spec.defaults = keys["defaults"].plain() or {}
    if "output" in keys:
        spec.output = settings.output_folders(keys["output"])
    if "lint" in keys:
        spec.lint = settings.lint_settings(keys["lint"])
    if "gate" in keys:
        spec.gate = settings.gate_settings(keys["gate"])
    if "audit" in keys:
        spec.audit = settings.audit_settings(keys["audit"])
    if "verify" in keys:
        spec.verify = settings.verify_settings(keys["verify"])


def _ineffective_gate_settings(gate: Node, spec: Spec) -> Iterator[Finding]:
    """Yield an error for each setting under `gate` that cannot work with the rest of the spec."""
    covers, on_stop = gate.get("covers"), gate.get("on_stop")
    if covers and all(glob.startswith("!") for glob in spec.gate.covers):
        yield Finding(covers.place(), "`covers` has only exclusions", 'add the files to cover, such as "src/**"')
    if covers and not any(role.verdict for role in spec.roles) and not spec.problems:
        hint = "give a role `kind: verifier`, without `verdict: none`"
        yield Finding(covers.place(), "`covers` is set, but no role gives a verdict", hint)
    if on_stop and on_stop.value and not covers:
        yield Finding(on_stop.place(), "`on_stop` has no effect without `covers`", "add `covers: [src/**]` beside it")
    if on_stop and on_stop.value and not spec.enforce:
        yield Finding(
            on_stop.place(), "`on_stop` has no effect without the guard", "add `enforce: true` at the top level"
        )


def _unknown_names(listed: Node, known: list[str], noun: str) -> Iterator[Finding]:
    """Yield an error for each entry of a list of names that is not in `known`."""
    for name in listed.items():
        if name.value not in known:
            yield Finding(name.place(), f"`{clip(name.value)}` is not a {noun}", suggest(name.value, known))


def _duplicate_names(roles: list[Role]) -> Iterator[Finding]:
    """Yield an error for each role that has the name of an earlier one.

    Case is ignored, because names that differ only in case would share a file on macOS and Windows.
    """
    first_by_name: dict[str, Role] = {}
    for role in roles:
        first = first_by_name.setdefault(role.name.casefold(), role)
        if first is not role:
            message, other = f"two roles are named `{clip(role.name)}`", Related(first.place(), "the other one")
            yield Finding(role.place(), message, "rename one of them", related=(other,))
    first_on_client: dict[tuple[str, str], Role] = {}
    for role in first_by_name.values():
        for client in role.targets:
            name = role.name_on(client)
            first = first_on_client.setdefault((client, name), role)
            if first is not role:
                message = f"`{first.name}` and `{role.name}` are both named `{clip(name)}` on `{client}`"
                yield Finding(role.place(client, "name"), message, "rename one of them", role=role.name)


def _overlapping_verdict_files(roles: list[Role]) -> list[Finding]:
    """Return an error for each verifier whose verdict glob can match the same file as another verifier's.

    Two globs can overlap only if the prefix of one (its text before the first wildcard) starts with the prefix of the
    other. Sorting by prefix puts those next to each other, so that not every pair has to be compared.
    """
    owners = [(globs.literal_start(role.verdict_file), role.verdict_file, role) for role in roles if role.verdict_file]
    owners.sort(key=lambda owner: owner[0])
    found: dict[Role, Finding] = {}
    for index, (prefix, file, role) in enumerate(owners):
        for position in range(index + 1, len(owners)):
            other_prefix, other_file, other = owners[position]
            if not other_prefix.startswith(prefix):
                break
            if other not in found and overlap(file, other_file):
                found[other] = Finding(
                    other.place("write"),
                    f"the verdict files of `{other.name}` and `{role.name}` overlap",
                    "only one role may write a verdict file: give each verifier its own folder or file name prefix",
                    rule_ids.OVERLAPPING_ZONES,
                    role=other.name,
                    related=(Related(role.place("write"), f"`{role.name}` writes its verdict to `{file}`"),),
                )
    return list(found.values())
