"""Turn twins (one role's files for different clients) into the keys of one role of a spec."""

import difflib
import json
import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby, product
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core.findings import clip
from rolegen.core.regex import regex
from rolegen.core.source import Excerpt, Source
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.lint.drift.copies import copies_in
from rolegen.project import marker
from rolegen.project.model import Project
from rolegen.project.roles import as_rendered, is_reviewer
from rolegen.prose import commonmark
from rolegen.prose.analysis import analyse_prompt, scope
from rolegen.prose.markdown import trim_blank_lines
from rolegen.prose.patterns import language
from rolegen.prose.role_kind import plans_or_researches
from rolegen.prose.scope import as_glob
from rolegen.render.earlier import SECTION_HEADING
from rolegen.render.effects import header_keys
from rolegen.render.output import sections_of
from rolegen.spec.client_text import ALL, END, clients_by_line, switch_to
from rolegen.spec.load import parse_spec
from rolegen.spec.model import SPEC_NAMES, Role
from rolegen.spec.values import write_fault

# Write the prompts of a role's twins as one text, in which the lines that they share stand once.

# A line, and the clients that get it.
Line = tuple[str, frozenset[str]]


def lines_of(prompt: Excerpt) -> list[Line]:
    """Return the lines of a spec's prompt, without the comments that switch between clients."""
    return [line for line in zip(prompt.lines, clients_by_line(prompt), strict=True) if line[1]]


def with_twin(lines: list[Line], client: str, prompt: str) -> list[Line]:
    """Return the lines, changed so that `client` gets exactly `prompt`. No other client's text changes."""
    new, merged = prompt.split("\n"), []
    old_end = new_end = 0
    for old_start, new_start, size in _shared_runs([text for text, _ in lines], new):
        merged += [(text, clients - {client}) for text, clients in lines[old_end:old_start]]
        merged += [(text, frozenset({client})) for text in new[new_end:new_start]]
        old_end, new_end = old_start + size, new_start + size
        merged += [(text, clients | {client}) for text, clients in lines[old_start:old_end]]
    return [line for line in merged if line[1]]


def _shared_runs(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    """Yield the runs that both have, then an empty one at their ends. A lone blank line or ruler is no run."""
    if old == new:
        yield 0, 0, len(old)
    else:
        for run in difflib.SequenceMatcher(lambda line: not line.strip(), old, new).get_matching_blocks():
            is_at_edge = (run.a, run.b) == (0, 0) or (run.a + run.size, run.b + run.size) == (len(old), len(new))
            if run.size and (is_at_edge or any(map(str.isalnum, "".join(old[run.a : run.a + run.size])))):
                yield run.a, run.b, run.size
    yield len(old), len(new), 0


def as_text(lines: list[Line], targets: Collection[str]) -> str:
    """Return the lines as a prompt. A part that a client outside `targets` would get is written with `except`."""
    written = []
    for clients, run in groupby(lines, key=lambda line: line[1]):
        if clients <= set(targets) and clients != ALL:
            written.append(switch_to(clients, "only"))
        elif clients != ALL:
            written.append(switch_to(ALL - clients, "except"))
        elif written:
            written.append(END)
        written += [text for text, _ in run]
    return "\n".join(written if lines[-1][1] == ALL else [*written, END])


# Read a role's `write` from its files.


def _stated_globs(twin: RoleFile) -> tuple[str, ...]:
    """Return the globs that one prompt limits its role to.

    "Write only to `docs/`" is a limit for any role. "Save the report to `docs/a.md`" is one only for a reviewer,
    because any other role has more to write than its report.
    """
    stated = scope(twin.prompt.text, "")
    return tuple(map(as_glob, stated.paths)) if stated.is_limit or is_reviewer(twin) else ()


def _stated_zone(twins: list[RoleFile]) -> list[str]:
    """Return the zone that the prompts state, or an empty list if it is not certain.

    The prompts must agree, the paths must be valid globs that do not start with `*`, and the zone must cover every
    path that the prompts tell the role to write.
    """
    stated = {_stated_globs(twin) for twin in twins} - {()}
    if len(stated) != 1:
        return []
    zone = list(dict.fromkeys(stated.pop()))
    if any(write_fault(glob) or glob.startswith("*") for glob in zone):
        return []
    for twin in twins:
        for instruction in analyse_prompt(twin.prompt.text).writes:
            path = instruction.subject
            if "/" in path and not globs.covers(zone, globs.fill(as_glob(path), "x")):
                return []
    return zone


def stated_write(twins: list[RoleFile]) -> str | list[str]:
    """Return `none` or the globs of the role's zone if its headers and prompts settle that, and else `undecided`."""
    zone = _stated_zone(twins)
    is_read_only = list(map(_is_meant_to_write_nothing, twins))
    if all(is_read_only) or (any(is_read_only) and not zone):
        is_contradicted = any(twin.grants_writing for twin in twins)
        is_told_to_write = any(analyse_prompt(twin.prompt.text).writes for twin in twins)
        return "undecided" if is_contradicted or is_told_to_write else "none"
    if zone and not any(twin.says_readonly or twin.says_unconfined for twin in twins):
        return zone
    return "undecided"


def _is_meant_to_write_nothing(twin: RoleFile) -> bool:
    if scope(twin.prompt.text, twin.description).nothing:
        return True
    # A role with a shell and no editing tool may be meant to run a formatter.
    may_write_through_shell = twin.has_shell and not twin.can_edit
    only_looks = is_reviewer(twin) or plans_or_researches(twin.name, twin.description)
    return twin.says_readonly and (only_looks or not may_write_through_shell)


# Turn twins (one role's files for different clients) into the keys of one role of a spec.


@dataclass
class Draft:
    """A role that is about to be added to the spec, or more files for one that it has."""

    name: str
    twins: list[RoleFile]
    """The files that it is imported from, one for each client."""
    existing: Role | None = None
    keys: dict[str, Any] = field(default_factory=dict)
    """Its keys in the spec."""
    notes: list[str] = field(default_factory=list)
    """The advice to print for the user."""

    @property
    def comments(self) -> list[str]:
        """The comments in its files, as lines to write above the role."""
        return list(dict.fromkeys(line for twin in self.twins for line in comments_of(twin.source)))


def prompt_of(file: RoleFile) -> str:
    return trim_blank_lines(file.prompt.text)


def description_of(file: RoleFile) -> str:
    """Return a file's description, with its line breaks."""
    written = CLIENTS[file.client].format.own_keys(file).get("description")
    return written.strip() if isinstance(written, str) else file.description


def client_keys(file: RoleFile, name: str, description: str | None) -> dict[str, Any]:
    """Return the keys for one client of the role `name`. Without `description`, the file's own is given up."""
    file_format = CLIENTS[file.client].format
    written = file_format.own_keys(file)
    keys: dict[str, Any] = {}
    if file.name != name or ("name" in written and not file_format.has_name_key):
        keys["name"] = file.name
    if description is not None and description_of(file).split() not in ([], description.split()):
        keys["description"] = description_of(file)
    usual = ("name", "description") if file_format.has_name_key or "name" in keys else ("description",)
    if missing := [key for key in usual if key not in written]:
        keys["omit"] = missing
    return keys | header_keys(file)


def output_of(file: RoleFile, name: str, default_folder: str) -> str | None:
    """Return the role's `output` for this file: its folder or its path. Return None if it needs none."""
    folder, _, file_name = file.source.path.rpartition("/")
    if file_name != name + CLIENTS[file.client].layout.suffixes[0]:
        return file.source.path
    return None if (folder or ".") == default_folder else folder or "."


def fill_keys(project: Project, draft: Draft, prefer: str | None) -> None:
    """Set the keys that render the twins as they are. With `prefer`, all of them get that client's text."""
    preferred = next((twin for twin in draft.twins if twin.client == prefer), None)
    lead = preferred or draft.twins[0]
    clients = [twin.client for twin in draft.twins]
    description = next(filter(None, map(description_of, (lead, *draft.twins))), "")
    write = stated_write(draft.twins)
    keys = draft.keys = {"description": description, "write": write}
    if lead.has_shell != (write != "none"):
        keys["shell"] = lead.has_shell
    keys |= {"targets": clients, "as_written": clients}
    if language(lead.prompt.text) != (project.spec.lang if project.spec else "en"):
        keys["sections"] = False
    for twin in draft.twins:
        if own := client_keys(twin, draft.name, None if preferred else description):
            keys[twin.client] = own

    lines = [(line, ALL) for line in prompt_of(lead).split("\n")]
    for twin in () if preferred else draft.twins[1:]:
        lines = with_twin(lines, twin.client, prompt_of(twin))
    if _links_move_with_folder(project, lead, [] if preferred else draft.twins):
        keys["links_from"] = posixpath.dirname(lead.source.path) or "."
    keys["prompt"] = as_text(lines, clients)
    draft.notes = list(_guideline_references(project, prompt_of(lead)))


def _links_move_with_folder(project: Project, lead: RoleFile, twins: list[RoleFile]) -> bool:
    """Return whether the prompt has relative links, and adjusting them for each twin's folder changes none."""
    workspace, start = project.workspace, posixpath.dirname(lead.source.path)
    return commonmark.has_relative_links(lead.prompt.text, workspace, start) and all(
        commonmark.rebase(twin.prompt.text, workspace, start, posixpath.dirname(twin.source.path)) == twin.prompt.text
        for twin in twins
    )


def comments_of(file: Source) -> list[str]:
    """Return a role file's comments as lines for the spec. One that is beside or inside a value says which."""
    lines = file.lines
    # Cursor also loads a file that has text above its header.
    start = 0 if file.path.endswith(".toml") else next((n for n, line in enumerate(lines) if line.rstrip() == "---"), 0)
    found = [line for line in lines[:start] if line.strip()]
    lines = lines[start:]
    for comment in marker.header_comments(file.path, "\n".join(lines)):
        text = comment.text.lstrip("#").strip()
        if not comment.is_on_own_line:
            text = f"{clip(comment.before.strip().removeprefix('- '))} # {text}"
        elif comment.before:
            above = (line for line in reversed(lines[: comment.line]) if line[:1].isalpha())
            text = f"{re.split('[:= ]', next(above, ''))[0]}: {text}"
        found.append(text)
    return found


def _guideline_references(project: Project, prompt: str) -> Iterator[str]:
    """For each list that the prompt copies from a guideline file, suggest a `rules:` reference in its place."""
    for copy in copies_in(project).current(prompt):
        if copy.is_literal:
            source, first = copy.checklist.source, copy.checklist.points[0]
            titles = [heading.title for heading in commonmark.headings(source.lines) if heading.start < first.line]
            reference = "#".join([source.path, *titles[-1:]])
            state = "a copy" if copies_in(project).is_faithful(prompt, copy) else "a modified copy"
            yield f'its prompt contains {state} of guidelines: replace it with `rules: ["{reference}"]`'


# Recognise the sections that rolegen itself added to a prompt, as after `eject`, and turn them back into keys.

_MAX_GLOBS = 30
_RULE = regex(r"^- `([^`]+)`(?:, \w+ [\"«](.+)[\"»])?$", re.MULTILINE)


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
