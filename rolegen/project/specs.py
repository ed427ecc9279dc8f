"""Load a spec, and have each client check the client-specific keys of its roles, such as `claude: {tools: …}`."""

from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.core import rule_ids
from rolegen.core.files import working_in
from rolegen.core.findings import Finding, Refusal, refusal
from rolegen.core.workspace import Workspace
from rolegen.spec.find import find_spec, spec_in
from rolegen.spec.model import Spec


def load_spec(workspace: Workspace, path: Path | str) -> Spec:
    """Return the spec at `path`. Its errors are collected in its `problems`."""
    from rolegen.spec.load import read_spec

    return check_client_keys(read_spec(workspace, path))


def check_client_keys(spec: Spec) -> Spec:
    """Add the errors in the roles' client-specific keys to the spec's `problems`, sort those, and return the spec."""
    for role in spec.roles:
        for name in role.extras:
            for key, message, hint, rule in CLIENTS[name].format.conflicts(role, spec.lint.known):
                # A header that is kept as written need not enforce `write` and `shell`. Lint says if it does not.
                if rule != rule_ids.MISSING_WRITE_SCOPE or name not in role.as_written:
                    spec.problems.append(Finding(role.place(name, key), message, hint, rule, role=role.name))
    spec.problems.sort(key=lambda problem: (problem.place.path, problem.place.line, problem.place.column))
    return spec


def valid_spec(start: Workspace, named: Path | None = None) -> Spec:
    """Return a spec that has no errors. Raises `Refusal` if it is missing or has any.

    `named` is the spec's file or folder. Without it, the nearest spec at or above `start` is used.
    """
    if named is None:
        found = find_spec(start)
    elif start.is_folder(str(named)):
        name = spec_in(start.at(named))
        found = named / name if name else None
    else:
        found = named
    if found is None:
        where = f"in {named}" if named else "in this folder or any above it"
        hint = "run `rolegen init` to start one, or `rolegen import` to make one from your role files"
        raise refusal(f"found no rolegen.yaml {where}", hint)
    with working_in(start.resolve(str(found.parent))):
        spec = load_spec(start, found)
    if spec.problems:
        raise Refusal((problem._replace(rule="") for problem in spec.problems), spec.root)
    return spec
