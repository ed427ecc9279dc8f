"""Recognise the sections that rolegen itself added to a prompt, as after `eject`, and turn them back into keys."""

import json
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.project.defects import as_rendered
from rolegen.render.earlier import SECTION_HEADING
from rolegen.render.effects import header_keys
from rolegen.render.prompt import sections_of
from rolegen.spec.load import parse_spec
from rolegen.spec.model import SPEC_NAMES

_MAX_GLOBS = 30
_RULE = re.compile(r"^- `([^`]+)`(?:, \w+ [\"«](.+)[\"»])?$", re.MULTILINE)


def with_sections_as_keys(workspace: Workspace, keys: dict[str, Any], lang: str) -> dict[str, Any] | None:
    """Return the role's keys with the best guess at those that its sections came from, or None if it has no sections.

    The caller must check the guess, because a section also depends on the other roles.
    """
    heading = SECTION_HEADING.search(keys["prompt"])
    if heading is None or not (prompt := keys["prompt"][: heading.start()].rstrip()):
        return None
    sections = keys["prompt"][heading.start() :]
    guesses = {f"r{number}": guess for number, guess in enumerate(_guesses(sections))}
    common = {"description": "x", "prompt": "x"}
    specs = (
        {"lang": lang, "targets": keys["targets"], "roles": {name: guess | common}} for name, guess in guesses.items()
    )
    parsed = (parse_spec(workspace, Source(SPEC_NAMES[0], json.dumps(each, ensure_ascii=False))) for each in specs)
    wanted, client = set(sections.split("\n")), keys["targets"][0]
    spec = min(
        (spec for spec in parsed if not spec.problems),
        key=lambda spec: len(wanted ^ set(sections_of(spec, spec.roles[0], client).split("\n"))),
        default=None,
    )
    if spec is None:
        return None
    role = spec.roles[0]
    result = {key: value for key, value in keys.items() if key not in ("as_written", "sections", "prompt")}
    for client in keys["targets"]:
        implied = header_keys(as_rendered(spec, role, client))
        result[client] = {key: value for key, value in keys.get(client, {}).items() if implied.get(key, ...) != value}
    return {key: value for key, value in (result | guesses[role.name]).items() if value != {}} | {"prompt": prompt}


def _guesses(sections: str) -> Iterator[dict[str, Any]]:
    """Yield the keys that could have given these sections, the plainest first."""
    first_sentence = "".join(sections.split("\n")[2:3])
    globs = re.findall(r"`([^`]+)`", first_sentence)[:_MAX_GLOBS]
    zones: list[Any] = [[*globs[:count], *(f"!{glob}" for glob in globs[count:])] for count in range(len(globs), 0, -1)]
    rules = ["#".join(filter(None, found)) for found in _RULE.findall(sections)]
    kinds, contracts = (None, "verifier", "coordinator"), (None, "report", "review")
    for write, kind, shell, returns in product(
        zones or ["none", "anywhere", "undecided"], kinds, (True, False), contracts
    ):
        guess = {"kind": kind, "write": write, "shell": shell, "returns": returns, "rules": rules or None}
        yield {key: value for key, value in guess.items() if value is not None}
