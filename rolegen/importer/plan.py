"""Plan the import of one project: the spec, its prompt files, and the record for render."""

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
from rolegen.importer.merge import Draft, merge, output_folder
from rolegen.project import imported, marker
from rolegen.project.model import Project
from rolegen.project.specs import check_extras
from rolegen.render import schema
from rolegen.render.roles import rendered
from rolegen.spec.load import parse_spec
from rolegen.spec.model import SPEC_NAMES

_PROMPTS = "prompts"


@dataclass
class Import:
    """`skipped` says why each file that is left as it is could not be imported."""

    drafts: list[Draft] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)


def _twins(project: Project, files: list[RoleFile], skipped: dict[str, str]) -> list[list[RoleFile]]:
    taken = {role.name.casefold() for spec in project.specs for role in spec.roles}
    groups: dict[str, dict[str, RoleFile]] = {}
    for file in sorted(
        files, key=lambda f: (list(CLIENTS).index(f.client), project.is_loose(f), f.source.path.count("/"))
    ):
        path, group = file.source.path, groups.setdefault(file.name.casefold(), {})
        client = CLIENTS[file.client]
        if not file.loads:
            skipped[path] = next(defect.message for defect in file.defects if defect.rule == rule_ids.UNLOADABLE_ROLE)
        elif file.name.casefold() in taken:
            skipped[path] = f"the spec already has a role `{file.name}`"
        elif clash := next((f for f in group.values() if f.client == file.client or f.name != file.name), None):
            skipped[path] = f"{clash.source.path} has the same name"
        elif _is_behind_link(project, file):
            skipped[path] = "its folder is a link; import the files that it leads to"
        elif (
            path in project.settings[file.client].declared
            and path != f"{client.layout.agents_dir}/{file.name}{client.layout.suffixes[0]}"
        ):
            skipped[path] = "the settings register it under this path; name the file after the role first"
        else:
            group[file.client] = file
    return [list(group.values()) for group in groups.values() if group]


def _is_behind_link(project: Project, file: RoleFile) -> bool:
    """Whether the file is reached through a link from another client's folder, or from outside the project."""
    real = project.workspace.resolve(posixpath.dirname(file.source.path))
    others = (project.root / client.layout.agents_dir for client in CLIENTS.values() if client.name != file.client)
    return not real.is_relative_to(project.root) or any(real.is_relative_to(folder) for folder in others)


def _obstacle(project: Project, draft: Draft) -> str | None:
    """Render the role on its own, so that a spec is never written that would not render."""
    text = json.dumps(
        {"targets": list(CLIENTS), "lint": {"known": sorted(project.config.known)}, "roles": {draft.name: draft.keys}},
        ensure_ascii=False,
    )
    spec = check_extras(parse_spec(project.workspace, Source(SPEC_NAMES[0], _escaped(text))))
    try:
        if not spec.problems:
            list(rendered(spec, spec.roles[0], list(CLIENTS.values()), []))
    except Refusal as refused:
        spec.problems += refused.findings
    return spec.problems[0].message if spec.problems else None


def _escaped(text: str) -> str:
    return "".join(c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in text)


def _outputs(project: Project, drafts: list[Draft]) -> dict[str, str]:
    """The commonest folder of each client goes to the top of a new spec; a role in another names its own."""
    top = dict(project.spec.output) if project.spec else {}
    added = {}
    for name, client in CLIENTS.items():
        folders = Counter(output_folder(twin) for draft in drafts for twin in draft.twins if twin.client == name)
        is_free = name not in top and not (project.spec and project.spec.roles)
        if folders and is_free and client.layout.agents_dir not in folders:
            top[name] = added[name] = folders.most_common(1)[0][0]
    for draft in drafts:
        own = {
            t.client: output_folder(t)
            for t in draft.twins
            if output_folder(t) != top.get(t.client, CLIENTS[t.client].layout.agents_dir)
        }
        if own:
            draft.keys = {"output": own, **draft.keys}
    return added


def _prompt_file(project: Project, stem: str, text: str) -> Change:
    """Never over a file that exists. A leading blank line keeps a `---` from being read as a header."""
    names = (f"{stem}{f'-{number}' if number > 1 else ''}.md" for number in range(1, 10_000))
    folder = real_path(project.workspace, _PROMPTS)
    path = next(f"{folder}/{name}" for name in names if not project.workspace.has_entry(f"{folder}/{name}"))
    return Change(path, None, (("\n" if text.startswith("---") else "") + text + "\n").encode())


def plan_import(project: Project, files: list[RoleFile], prefer: str | None) -> Import:
    plan = Import()
    for twins in _twins(project, files, plan.skipped):
        draft = merge(project, twins, prefer)
        if obstacle := _obstacle(project, draft):
            plan.skipped.update({twin.source.path: f"a spec cannot hold it: {clip(obstacle, 120)}" for twin in twins})
        else:
            plan.drafts.append(draft)
    if not plan.drafts:
        return plan
    output = _outputs(project, plan.drafts)
    record = imported.read_record(project.workspace)
    roles: dict[str, dict[str, Any]] = {}
    for draft in plan.drafts:
        roles[draft.name] = keys = dict(draft.keys)
        if not document.fits_inline(keys["prompt"]):
            plan.changes.append(_prompt_file(project, draft.name, keys.pop("prompt")))
            keys["prompt_file"] = plan.changes[-1].path
        for client, text in draft.others.items():
            plan.changes.append(_prompt_file(project, f"{draft.name}.{client}", text))
            choice = (
                f"{CLIENTS[client].title}'s prompt differs and was not taken; it is kept in {plan.changes[-1].path}"
            )
            draft.notes.append(f"{choice} (pass --prefer {client} to take it)")
            draft.comments.append(choice)
        for twin in draft.twins:
            record[twin.source.path] = imported.Entry(draft.name, twin.client, marker.digest(twin.source.text))
    source = project.spec.source if project.spec else Source(SPEC_NAMES[0], "")
    text = document.with_roles(source.text, roles, {draft.name: draft.comments for draft in plan.drafts}, output)
    if project.spec is None:
        text = schema.MODELINE + text
        plan.changes += schema.schema_changes(project.workspace)
    old = source.encode(source.raw) if project.spec else None
    plan.changes.insert(0, Change(real_path(project.workspace, source.path), old, source.saved_as(text)))
    plan.changes.append(imported.record_change(project.workspace, record))
    return plan
