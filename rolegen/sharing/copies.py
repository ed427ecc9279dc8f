"""Make self-contained copies of another repository's roles, and describe what is risky in them."""

import json
import re
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.core.findings import refusal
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
        harmless = ("name", "description", *CLIENTS[name].format.inert_keys, *CLIENTS[name].format.intent_keys)
        for key, value in client_keys.items():
            if key not in harmless:
                found.add(f"{role.name}: {name}.{key}: {json.dumps(value)}")
    return found
