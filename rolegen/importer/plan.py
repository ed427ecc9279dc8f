"""Plan the import of one project: the spec, its prompt files, and the record of imported files for `render`."""

import copy
import json
import posixpath
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.files import Change, real_path
from rolegen.core.findings import Refusal, clip
from rolegen.core.source import Source
from rolegen.importer import document
from rolegen.importer.defaults import extract_defaults, override_defaults
from rolegen.importer.merge import Draft, merge, output_folder
from rolegen.project import imported, marker
from rolegen.project.model import Project
from rolegen.project.specs import check_client_keys
from rolegen.render import schema
from rolegen.render.roles import render_role
from rolegen.spec.load import parse_spec
from rolegen.spec.model import SPEC_NAMES, Spec

_PROMPTS_FOLDER = "prompts"


@dataclass
class ImportPlan:
    """What an import would do in one project."""

    drafts: list[Draft] = field(default_factory=list)
    """The roles to add to the spec."""
    changes: list[Change] = field(default_factory=list)
    """The files to write. The last is the spec."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason why each remaining file cannot be imported, by path."""


def _group_twins(project: Project, files: list[RoleFile], skipped: dict[str, str]) -> list[list[RoleFile]]:
    """Return the files grouped by role name. Files that cannot be imported are added to `skipped` instead."""

    def priority(file: RoleFile) -> tuple[int, bool, int]:
        """Sort by client, then put first the files in the client's own folder, and then the least nested."""
        return list(CLIENTS).index(file.client), project.is_loose(file), file.source.path.count("/")

    names_in_spec = {role.name.casefold() for spec in project.specs for role in spec.roles}
    groups: dict[str, dict[str, RoleFile]] = {}
    for file in sorted(files, key=priority):
        path, layout = file.source.path, CLIENTS[file.client].layout
        standard_path = f"{layout.agents_dir}/{file.name}{layout.suffixes[0]}"
        group = groups.setdefault(file.name.casefold(), {})
        # A duplicate is another file for the same client, or one whose name differs only in case.
        duplicates = [other for other in group.values() if other.client == file.client or other.name != file.name]
        if not file.loads:
            skipped[path] = next(defect.message for defect in file.defects if defect.rule == rule_ids.UNLOADABLE_ROLE)
        elif file.name.casefold() in names_in_spec:
            skipped[path] = f"the spec already has a role `{file.name}`"
        elif duplicates:
            skipped[path] = f"{duplicates[0].source.path} has the same name"
        elif project.workspace.is_link(path):
            skipped[path] = "it is a link, and `render` would replace it with a file; import the file that it points to"
        elif _is_behind_link(project, file):
            skipped[path] = "its folder is a link; import the files that it points to"
        elif path in project.settings[file.client].declared and path != standard_path:
            skipped[path] = "the settings register it under this path; name the file after the role first"
        else:
            group[file.client] = file
    return [list(group.values()) for group in groups.values() if group]


def _is_behind_link(project: Project, file: RoleFile) -> bool:
    """Return whether the file's folder is a link into another client's folder, or to outside the project."""
    real = project.workspace.resolve(posixpath.dirname(file.source.path))
    others = (project.root / client.layout.agents_dir for client in CLIENTS.values() if client.name != file.client)
    return not real.is_relative_to(project.root) or any(real.is_relative_to(folder) for folder in others)


def _render_error(project: Project, draft: Draft) -> str | None:
    """Return why a spec with only this role would fail to render, or None if it would render."""
    text = json.dumps(
        {"targets": list(CLIENTS), "lint": {"known": sorted(project.config.known)}, "roles": {draft.name: draft.keys}},
        ensure_ascii=False,
    )
    spec = check_client_keys(parse_spec(project.workspace, Source(SPEC_NAMES[0], _escape_unprintable(text))))
    try:
        if not spec.problems:
            render_role(spec, spec.roles[0], list(CLIENTS.values()), [])
    except Refusal as refused:
        spec.problems += refused.findings
    return spec.problems[0].message if spec.problems else None


def _escape_unprintable(text: str) -> str:
    """Return JSON text with `\\uXXXX` escapes for unprintable characters, so that it can be parsed as YAML."""
    return "".join(c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in text)


def _assign_outputs(project: Project, drafts: list[Draft]) -> dict[str, str]:
    """Return the entries to add to the spec's top-level `output`, and set `output` on the roles that differ from it.

    A client gets a top-level entry, its most common folder, if the spec has no roles yet and none of the imported
    files is in the client's own folder.
    """
    top_level = dict(project.spec.output) if project.spec else {}
    spec_has_roles = bool(project.spec and project.spec.roles)
    added = {}
    for name, client in CLIENTS.items():
        folders = Counter(output_folder(twin) for draft in drafts for twin in draft.twins if twin.client == name)
        if folders and name not in top_level and not spec_has_roles and client.layout.agents_dir not in folders:
            top_level[name] = added[name] = folders.most_common(1)[0][0]
    for draft in drafts:
        overrides = {}
        for twin in draft.twins:
            default = top_level.get(twin.client, CLIENTS[twin.client].layout.agents_dir)
            if output_folder(twin) != default:
                overrides[twin.client] = output_folder(twin)
        if overrides:
            draft.keys = {"output": overrides, **draft.keys}
    return added


def _prompt_file(project: Project, stem: str, text: str) -> Change:
    """Return the change that creates `prompts/STEM.md`. If that has other text, the name is `STEM-2.md`, and so on."""
    if text.startswith("---"):  # A leading blank line keeps it from being read as a header.
        text = "\n" + text
    content = f"{text}\n".encode()
    folder = real_path(project.workspace, _PROMPTS_FOLDER)
    path, number = f"{folder}/{stem}.md", 1
    while project.workspace.has_entry(path) and (
        project.workspace.is_link(path) or project.workspace.try_bytes(path) != content
    ):
        number += 1
        path = f"{folder}/{stem}-{number}.md"
    return Change(path, project.workspace.try_bytes(path), content)


def plan_import(project: Project, files: list[RoleFile], prefer: str | None) -> ImportPlan:
    """Return the plan that adds these role files to the project's spec, which is created if there is none."""
    plan = ImportPlan()
    for twins in _group_twins(project, files, plan.skipped):
        draft = merge(project, twins, prefer)
        if error := _render_error(project, draft):
            reason = f"a spec cannot represent it: {clip(error, 120)}"
            plan.skipped.update({twin.source.path: reason for twin in twins})
        else:
            plan.drafts.append(draft)
    if not plan.drafts:
        return plan
    output = _assign_outputs(project, plan.drafts)
    record = imported.read_record(project.workspace)
    roles: dict[str, dict[str, Any]] = {}
    for draft in plan.drafts:
        roles[draft.name] = keys = copy.deepcopy(draft.keys)
        if not document.fits_inline(keys["prompt"]):
            plan.changes.append(_prompt_file(project, draft.name, keys.pop("prompt")))
            keys["prompt_file"] = plan.changes[-1].path
        for twin in draft.twins:
            record[twin.source.path] = imported.Entry(draft.name, twin.client, marker.digest(twin.source.text))
    source = project.spec.source if project.spec else Source(SPEC_NAMES[0], "")
    top_level = {"output": output, "defaults": _apply_defaults(project.spec, list(roles.values()))}
    text = document.with_roles(source.text, roles, {draft.name: draft.comments for draft in plan.drafts}, top_level)
    if project.spec is None:
        text = schema.MODELINE + text
        plan.changes += schema.schema_changes(project.workspace)
    old = source.encode(source.raw) if project.spec else None
    plan.changes.append(imported.record_change(project.workspace, record))
    plan.changes.append(Change(real_path(project.workspace, source.path), old, source.saved_as(text)))
    return plan


def _apply_defaults(spec: Spec | None, roles: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the `defaults` to add to a spec that has none and no roles. Otherwise fit the roles to those it has."""
    if spec is None or not (spec.roles or spec.defaults):
        return extract_defaults(roles)
    for role in roles:
        override_defaults(role, spec.defaults)
    return {}
