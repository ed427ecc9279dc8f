"""Turn another repository's roles into a copy that stands alone, and tell what is risky or new in one."""

import json
import re
from collections.abc import Iterator
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.core.findings import clip, refusal
from rolegen.runtime.kernel import globs
from rolegen.spec.definition import ROLE
from rolegen.spec.model import Role, Spec
from rolegen.spec.references import Referenced
from rolegen.spec.values import path_fault

# These name the other repository's files and folders, or are resolved here.
_LEFT_BEHIND = ("extends", "prompt", "prompt_file", "rules", "model", "output", "links_from")
# In a skill, a client runs what follows before the model sees it.
_COMMAND_IN_PROMPT = re.compile(r"(?:(?<!\S)!`|```!)[^`]*")


def standalone(spec: Spec, role: Role) -> dict[str, Any]:
    """Rules that lie in its repository are copied into the prompt. Others are the using project's."""
    keys = {key: value for key, value in role.node.plain().items() if key in ROLE.keys and key not in _LEFT_BEHIND}
    prompt, files = role.prompt.text, Referenced(spec.workspace)
    for rule in role.rules:
        reference = "#".join(filter(None, (rule.file, rule.heading)))
        if fault := path_fault(rule.file):
            raise refusal(*fault, rule.place)
        if spec.workspace.exists(rule.file):
            prompt += f"\n\n## {rule.heading or 'Rules'}\n\n{files.section(rule.file, rule.heading, rule.place)}"
        else:
            keys.setdefault("rules", []).append(reference)
    return keys | ({"model": role.models} if role.models else {}) | {"prompt": prompt}


def commands(role: Role) -> set[str]:
    """All in the role that could start a program or lift a check, each as a line to show."""
    found = {f"{role.name}: prompt: {command}" for command in _COMMAND_IN_PROMPT.findall(role.prompt.text)}
    for name, own in role.extras.items():
        harmless = (*CLIENTS[name].format.inert_keys, *CLIENTS[name].format.intent_keys)
        found |= {
            f"{role.name}: {name}.{key}: {json.dumps(value)}" for key, value in own.items() if key not in harmless
        }
    return found


def _zone(role: Role) -> str:
    return ", ".join(role.zone) or role.write


def _is_wider(old: Role, new: Role) -> bool:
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
    return {tool for name in role.targets for tool in CLIENTS[name].format.tools_of(role)} | (
        {"a shell"} if role.shell else set()
    )


def news(before: list[Role], after: list[Role]) -> Iterator[str]:
    """How the rights differ, as the roles come out in this project."""
    old_roles = {role.name: role for role in before}
    for new in after:
        old = old_roles.pop(new.name, None)
        if old is None:
            tools = clip(", ".join(sorted(_tools(new))), 200) or "no shell"
            yield f"{new.name}: new role; writes {_zone(new)}; has {tools}"
            continue
        if _zone(old) != _zone(new):
            yield f"{new.name}: {'WIDER ZONE' if _is_wider(old, new) else 'narrower zone'}: {_zone(old)} → {_zone(new)}"
        if gained := _tools(new) - _tools(old):
            yield f"{new.name}: NEW TOOLS: {', '.join(sorted(gained))}"
    yield from (f"{name}: removed" for name in old_roles)
