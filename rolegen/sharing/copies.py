"""Make self-contained copies of another repository's roles, and describe what is risky or changed in them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.core.findings import clip, refusal
from rolegen.runtime.kernel import globs
from rolegen.spec.definition import ROLE
from rolegen.spec.model import Role, Spec
from rolegen.spec.references import ReferencedFiles
from rolegen.spec.values import path_fault

# These keys refer to the other repository's roles, files, folders or named models, so they are resolved or dropped.
_NOT_COPIED = ("extends", "prompt", "prompt_file", "rules", "model", "output", "links_from")
# Matches !`command` and a fence that opens with ```!. In a skill, the client runs these before the model sees them.
_COMMAND_IN_PROMPT = re.compile(r"(?:(?<!\S)!`|```!)[^`]*")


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
        harmless = (*CLIENTS[name].format.inert_keys, *CLIENTS[name].format.intent_keys)
        for key, value in client_keys.items():
            if key not in harmless:
                found.add(f"{role.name}: {name}.{key}: {json.dumps(value)}")
    return found


def _describe_zone(role: Role) -> str:
    return ", ".join(role.zone) or role.write


def _is_wider(old: Role, new: Role) -> bool:
    """Return whether `new` may be able to write a file that `old` could not.

    The test errs towards True: an added glob counts as wider unless it is inside a `folder/**` of the old zone.
    """
    if not new.writes or old.write in ("anywhere", "undecided"):
        return False
    if new.write != "zone":
        return True
    if any(glob.startswith("!") and glob not in new.zone for glob in old.zone):
        return True
    folders = [glob.removesuffix("**") for glob in old.zone if glob.endswith("/**") or glob == "**"]
    added = [glob for glob in new.zone if glob not in old.zone and not glob.startswith("!")]
    return any(not globs.literal_start(glob).startswith(tuple(folders)) for glob in added)


def _tools(role: Role) -> set[str]:
    """Return the names of the role's tools on all its clients, plus "a shell" if it may run commands."""
    tools = {tool for name in role.targets for tool in CLIENTS[name].format.tools_of(role)}
    if role.shell:
        tools.add("a shell")
    return tools


def describe_permission_changes(before: list[Role], after: list[Role]) -> Iterator[str]:
    """Yield a line for each role that was added or removed, each changed zone, and each gain of tools.

    Pass the roles of the project that uses them, so that its `defaults` and `extends` are taken into account.
    """
    old_roles = {role.name: role for role in before}
    for new in after:
        old = old_roles.pop(new.name, None)
        if old is None:
            tools = clip(", ".join(sorted(_tools(new))), 200) or "no shell"
            yield f"{new.name}: new role; writes {_describe_zone(new)}; has {tools}"
            continue
        old_zone, new_zone = _describe_zone(old), _describe_zone(new)
        if old_zone != new_zone:
            label = "WIDER ZONE" if _is_wider(old, new) else "narrower zone"
            yield f"{new.name}: {label}: {old_zone} → {new_zone}"
        if gained := _tools(new) - _tools(old):
            yield f"{new.name}: NEW TOOLS: {', '.join(sorted(gained))}"
    yield from (f"{name}: removed" for name in old_roles)
