"""Plan the import of one project: the spec, its prompt files, and the record of imported files for `render`.

The planned spec is rendered, and each result is compared with the file that it will replace. A file that would change
is left out, and the rest are planned again.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.files import Change
from rolegen.core.findings import Finding, Refusal, clip, plural
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.importer.document import NOT_INHERITED, KeyPath
from rolegen.importer.draft import (
    Draft,
    as_text,
    client_keys,
    description_of,
    fill_keys,
    lines_of,
    output_of,
    prompt_of,
    with_sections_as_keys,
    with_twin,
)
from rolegen.importer.spec_edit import SpecEdit
from rolegen.lint import engine
from rolegen.lint.baseline import Baseline, default_file
from rolegen.project import imported, marker
from rolegen.project.layout import is_in_client_folder, role_path, shared_file_behind
from rolegen.project.model import Project
from rolegen.project.roles import twin_name
from rolegen.render import support_files
from rolegen.render.effects import header_keys, permissions
from rolegen.render.output import RoleOutput
from rolegen.render.support_files import schema_files
from rolegen.spec.client_text import has_client_text
from rolegen.spec.model import SPEC_NAMES, Role, Spec
from rolegen.spec.targets import TARGETS
from rolegen.spec.values import name_fault

_PROMPT_FOLDERS = ("prompts", "role-prompts", ".rolegen/prompts")
_SAYS_GENERATED = regex(r"(?:<!--|#)[^>]{0,200}\bgenerated\b[^>]{0,200}\b(?:do not|don't) edit", re.IGNORECASE)
_MAX_INLINE_LINES = 20
_MAX_INLINE_CHARS = 2000
_NEW_SPEC = "# The roles of this project. Edit them here, then run `rolegen render`.\nversion: 1\n"
_AS_WRITTEN = (
    "`as_written` keeps a role's files as they were imported. Remove it, and rolegen adds the header",
    "keys and the section of the prompt that state the role's `write` and `shell`.",
)


@dataclass
class ImportPlan:
    """What an import would do in one project."""

    edit: SpecEdit
    drafts: list[Draft] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason why each remaining file cannot be imported, by path."""

    @property
    def advice(self) -> Iterator[str]:
        """What the user should know about the imported roles as a whole."""
        if differing := [draft.name for draft in self.drafts if _has_own_text(draft)]:
            yield f"The text differs between clients in {clip(', '.join(differing), 200)}. Each keeps its own."
            yield "To give them all one text, run `rolegen import --prefer CLIENT`."
        if undecided := sum(draft.keys.get("write") == "undecided" for draft in self.drafts):
            yield f"The files of {plural(undecided, 'role')} do not say where it may write: see `write: undecided`."
        twins = [twin for draft in self.drafts for twin in draft.twins]
        if generated := [twin.source.path for twin in twins if _SAYS_GENERATED.search(twin.source.text[:1000])]:
            yield (
                f"{plural(len(generated), 'file')}, such as {generated[0]}, may come from a script of yours. "
                "Stop running it, or undo this import and list its Markdown sources under `include`."
            )
        paths = (twin.source.path for twin in twins if not is_in_client_folder(CLIENTS[twin.client], twin.source.path))
        for folder in sorted({posixpath.dirname(path) or "." for path in paths}):
            yield (
                f"A client loads roles from {folder} only as a plugin's, and `output` keeps them there. To give "
                "them to the clients, remove `output`. To go on editing these files, list them under `include` instead."
            )

    @property
    def changes(self) -> list[Change]:
        """The files to write. The last is the spec."""
        if not self.drafts:
            return self.edit.changes if self.edit.saved.exists(self.edit.spec.source.path) else []
        workspace = self.edit.saved
        record = imported.read_record(workspace)
        for draft in self.drafts:
            for twin in draft.twins:
                record[twin.source.path] = imported.Entry(draft.name, twin.client, marker.digest(twin.source.text))
        is_new = not workspace.exists(self.edit.spec.source.path)
        return [
            *(schema_files(workspace) if is_new else ()),
            imported.record_change(workspace, record),
            *self.edit.changes,
        ]


def _has_own_text(draft: Draft) -> bool:
    has_own_description = any("description" in draft.keys.get(twin.client, ()) for twin in draft.twins)
    return has_own_description or has_client_text(draft.keys.get("prompt", ""))


def plan_import(project: Project, files: list[RoleFile], prefer: str | None, named: Container[Path] = ()) -> ImportPlan:
    """Return the plan that adds these role files to the project's spec, which is created if there is none.

    A private file is imported only if its own path is among those that the user has `named`.
    """
    source = project.spec.source if project.spec else Source(SPEC_NAMES[0], support_files.MODELINE + _NEW_SPEC)
    skipped = dict(_unusable(project, files))
    for path in (file.source.path for file in files):
        if not project.workspace.is_public(path) and project.root / path not in named:
            skipped.setdefault(
                path, "git ignores it, and the spec will be committed; name the file itself to import it"
            )
    with_sections_kept: set[str] = set()
    while True:
        edit = SpecEdit(project.workspace, source)
        drafts = _group_twins(edit.start_over(), [file for file in files if file.source.path not in skipped], skipped)
        plan = ImportPlan(edit, drafts, skipped)
        if not drafts:
            return plan
        _add_to_spec(project, plan, prefer, with_sections_kept)
        faults = dict(_faults(edit.apply(), drafts, prefer))
        if not faults:
            break
        wrong_guesses = {
            draft.name
            for draft in drafts
            if not draft.existing and "as_written" not in draft.keys and any(twin in faults for twin in draft.twins)
        }
        with_sections_kept |= wrong_guesses
        if not wrong_guesses:
            skipped |= {twin.source.path: reason for twin, reason in faults.items()}
    added = {(draft.name, twin.client) for draft in drafts for twin in draft.twins}
    edit.check(lambda role, client, key: (role, client) in added)
    return plan


def _unusable(project: Project, files: list[RoleFile]) -> Iterator[tuple[str, str]]:
    """Yield the path of each file that cannot be taken over whole, and why."""
    roles = project.spec.roles if project.spec else []
    outputs = (role_path(CLIENTS[client], role) for role in roles for client in role.targets)
    by_real_path = {project.workspace.resolve(path): path for path in outputs}
    for file in sorted(files, key=lambda file: (_is_behind_link(project, file), TARGETS.index(file.client))):
        path, real = file.source.path, project.workspace.resolve(file.source.path)
        defect = next((each for each in file.defects if each.rule == rule_ids.UNLOADABLE_ROLE), file.lost_text)
        if defect:
            yield path, f"{defect.message} (line {defect.place.line})"
        elif not real.is_relative_to(project.root):
            yield path, "it is a link to a file outside the project"
        elif (first := by_real_path.setdefault(real, path)) != path:
            yield path, f"through a link it is the same file as {first}, and stays so"
        elif project.workspace.is_link(path) and not shared_file_behind(project.workspace, path):
            yield path, "it is a link to another client's file, and stays so"
        elif not file.prompt.text.strip() or file.prompt_file:
            yield path, "it has no prompt of its own"
        elif has_client_text(file.prompt.text):
            yield path, "its prompt has a `<!-- rolegen: … -->` line, which a spec would act on"
        else:
            try:
                header_keys(file)
            except Refusal as refused:
                yield path, refused.findings[0].message


def _is_behind_link(project: Project, file: RoleFile) -> bool:
    return project.workspace.resolve(file.source.path) != project.root / file.source.path


def _group_twins(spec: Spec, files: list[RoleFile], skipped: dict[str, str]) -> list[Draft]:
    """Return a draft for each role among the files. A file whose name is in use is added to `skipped` instead."""

    def priority(file: RoleFile) -> tuple[int, bool, int]:
        """Sort by client, then put first the files in the client's own folder, and then the least nested."""
        is_loose = not is_in_client_folder(CLIENTS[file.client], file.source.path)
        return TARGETS.index(file.client), is_loose, file.source.path.count("/")

    drafts = {role.name.casefold(): Draft(role.name, [], role) for role in spec.roles}
    by_twin_name = {twin_name(draft.name): draft for draft in drafts.values()}
    users = {(name, role.name_on(name)): f"the spec's `{role.name}`" for role in spec.roles for name in role.targets}
    for file in sorted(files, key=priority):
        if user := users.get((file.client, file.name)):
            skipped[file.source.path] = f"{user} has the same name"
            continue
        users[file.client, file.name] = file.source.path
        draft = by_twin_name.get(twin_name(file.name))
        clients = [twin.client for twin in draft.twins] if draft else []
        if draft is None or file.client in clients or (draft.existing and file.client in draft.existing.targets):
            names = (file.name, file.file_stem, *(f"role-{number}" for number in range(1, len(drafts) + 2)))
            name = next(name for name in names if not name_fault(name) and name.casefold() not in drafts)
            draft = drafts[name.casefold()] = Draft(name, [])
            by_twin_name.setdefault(twin_name(file.name), draft)
        draft.twins.append(file)
    return [draft for draft in drafts.values() if draft.twins]


def _add_to_spec(project: Project, plan: ImportPlan, prefer: str | None, with_sections_kept: set[str]) -> None:
    """Set the values that add the drafts. The spec's other roles keep their clients."""
    edit, spec = plan.edit, plan.edit.spec
    has_roles = bool(spec.roles)
    old_targets = list(spec.targets) if has_roles or "targets" in spec.keys else []
    twins = [twin for draft in plan.drafts for twin in draft.twins]
    targets = [name for name in TARGETS if name in old_targets or any(twin.client == name for twin in twins)]
    defaults = dict(spec.defaults)
    if targets != old_targets:
        edit.set({("targets",): targets})
        if has_roles and "targets" not in defaults:
            defaults["targets"] = old_targets
            edit.set({("defaults", "targets"): old_targets})

    folders = {name: spec.output.get(name, client.layout.agents_dir) for name, client in CLIENTS.items()}
    for name in () if has_roles else targets:
        paths = [twin.source.path for twin in twins if twin.client == name]
        if paths and name not in spec.output and not any(is_in_client_folder(CLIENTS[name], path) for path in paths):
            folders[name] = Counter(posixpath.dirname(path) or "." for path in paths).most_common(1)[0][0]
            edit.set({("output", name): folders[name]})

    prompt_folder = _prompt_folder(project)
    for draft in plan.drafts:
        outputs = {twin.client: output_of(twin, draft.name, folders[twin.client]) for twin in draft.twins}
        outputs = {client: output for client, output in outputs.items() if output}
        if draft.existing:
            _add_twins(edit, draft, draft.existing, outputs)
            continue
        fill_keys(project, draft, prefer)
        if draft.name not in with_sections_kept:
            draft.keys = with_sections_as_keys(project.workspace, draft.keys, spec.lang) or draft.keys
        keys: dict[str, Any] = draft.keys | ({"output": outputs} if outputs else {})
        _override_defaults(keys, defaults)
        if keys["targets"] == defaults.get("targets", targets):
            del keys["targets"]
        if _fits_inline(prompt := keys.pop("prompt")):
            keys["prompt"] = f"{prompt}\n"
        else:
            keys["prompt_file"] = _add_prompt_file(edit, f"{prompt_folder}/{draft.name}", prompt)
        edit.set({("roles", draft.name): keys}, {("roles", draft.name): draft.comments})
    if "roles" not in spec.keys:
        edit.set({}, {("roles",): list(_AS_WRITTEN)})


def _add_twins(edit: SpecEdit, draft: Draft, role: Role, outputs: dict[str, Any]) -> None:
    """Give a role of the spec more clients, each with the text and the keys of its file."""
    clients = [twin.client for twin in draft.twins]
    values: dict[KeyPath, Any] = {
        ("targets",): [*role.targets, *clients],
        ("as_written",): [*role.as_written, *clients],
    }
    values |= {("output", client): output for client, output in outputs.items()}
    lines = lines_of(role.prompt)
    for twin in draft.twins:
        keys = dict.fromkeys(role.extras.get(twin.client, ()), NOT_INHERITED) | client_keys(
            twin, role.name, role.description
        )
        values |= {(twin.client, key): value for key, value in keys.items()}
        lines = with_twin(lines, twin.client, prompt_of(twin))
    edit.set_on_role(role, values, draft.comments)
    if lines != lines_of(role.prompt):
        edit.set_prompt(role, as_text(lines, values["targets",]))


def _override_defaults(keys: dict[str, Any], defaults: dict[str, Any]) -> None:
    """Add the keys that keep `defaults` from changing an imported role."""
    for key, value in {"shell": keys["write"] != "none", "model": "inherit", "rules": []}.items():
        if key in defaults:
            keys.setdefault(key, value)
    for client in keys["targets"]:
        if inherited := defaults.get(client):
            own = dict.fromkeys(inherited) | keys.get(client, {})
            keys[client] = {key: value for key, value in own.items() if inherited.get(key, ...) != value}


def _fits_inline(prompt: str) -> bool:
    lines = prompt.split("\n")
    is_plain = all(line.isprintable() and line == line.rstrip() for line in lines) and not prompt[:1].isspace()
    return is_plain and len(lines) <= _MAX_INLINE_LINES and len(prompt) <= _MAX_INLINE_CHARS


def _prompt_folder(project: Project) -> str:
    """Return the first of the usual folders that holds nothing but prompts of roles, and that git does not ignore."""
    workspace = project.workspace
    ignored = workspace.ignored(f"{folder}/a.md" for folder in _PROMPT_FOLDERS)
    known = {source.path for role in project.roles for source in role.prompt.sources}
    stems = {f"{role.name}.md" for role in project.roles}  # an interrupted import leaves these behind
    for folder in _PROMPT_FOLDERS:
        names = [name for name in workspace.names_in(folder) if not name.startswith(".")]
        is_ours = any(f"{folder}/{name}" in known for name in names) or stems.issuperset(names)
        is_plain_folder = not workspace.is_file(folder) and not workspace.is_link(folder)
        if is_ours and is_plain_folder and f"{folder}/a.md" not in ignored:
            return folder
    return _PROMPT_FOLDERS[-1]


def _add_prompt_file(edit: SpecEdit, stem: str, prompt: str) -> str:
    """Plan to create `STEM.md`, and return its path. If that has other text, the name is `STEM-2.md`, and so on."""
    text = f"\n{prompt}\n" if prompt.startswith("---") else f"{prompt}\n"  # so that it is not read as a header
    path, number = f"{stem}.md", 1
    while edit.saved.has_entry(path) and (edit.saved.is_link(path) or edit.saved.try_bytes(path) != text.encode()):
        number += 1
        path = f"{stem}-{number}.md"
    edit.set_text(path, text)
    return path


def _faults(spec: Spec, drafts: list[Draft], prefer: str | None) -> Iterator[tuple[RoleFile, str]]:
    """Yield each file that the new spec would not render as it is, and why."""
    roles, by_name = {role.name: role for role in spec.roles}, {draft.name: draft for draft in drafts}
    for problem in spec.problems:
        if problem.role not in by_name:
            raise Refusal([problem])
        twins, node = by_name[problem.role].twins, roles[problem.role].node
        blocks = ((twin, node.get(twin.client)) for twin in twins)
        causes = [twin for twin, block in blocks if block and block.line <= problem.place.line < block.end_line]
        yield from ((twin, f"a spec cannot represent it: {clip(problem.message, 120)}") for twin in causes or twins)
    for draft in () if spec.problems else drafts:
        is_merged = not draft.existing and any(twin.client == prefer for twin in draft.twins)
        for twin in draft.twins:
            try:
                output = RoleOutput(spec, roles[draft.name], CLIENTS[twin.client])
                if changed := _changed_part(twin, output.parse(output.render()), is_merged):
                    yield twin, f"a spec would change its {changed}"
            except Refusal as refused:
                yield twin, refused.findings[0].message


def _changed_part(old: RoleFile, new: RoleFile, may_change_text: bool) -> str | None:
    old_keys, new_keys = header_keys(old), header_keys(new)
    parts = {
        "path": (old.source.path, new.source.path),
        "name": (old.name, new.name),
        **{f"`{clip(key)}`": (old_keys.get(key, ...), new_keys.get(key, ...)) for key in old_keys | new_keys},
        "permissions": (permissions(old), permissions(new)),
    }
    if not may_change_text:
        parts["description"] = description_of(old).split(), description_of(new).split()
        parts["prompt"] = prompt_of(old), prompt_of(new)
    return next((name for name, (one, other) in parts.items() if one != other), None)


# Keep the lint baseline valid across an import, which moves each role's findings from its files to the spec.


def _findings_not_in(baseline: Baseline, workspace: Workspace) -> list[Finding]:
    """Lint the project, without `stale-render`, and return the findings that the baseline does not contain."""
    outcome = engine.lint(workspace, [], [], [rule_ids.STALE_RENDER])
    baseline.subtract_from(outcome)
    return outcome.findings


@contextmanager
def updating_baseline(workspace: Workspace, roles: set[str]) -> Iterator[None]:
    """Wrap an import, so that these roles afterwards fail only the lint rules that they failed before.

    Their other findings are added to the baseline. This does nothing if the project has no baseline.
    """
    file = default_file(workspace)
    if not roles or file is None:
        yield
        return
    baseline = Baseline(workspace, file)
    failed_before = {(finding.rule, finding.role) for finding in _findings_not_in(baseline, workspace)}
    yield
    moved = [
        finding
        for finding in _findings_not_in(baseline, workspace)
        if finding.role in roles and (finding.rule, finding.role) not in failed_before
    ]
    if moved:
        baseline.write(moved, kept=baseline.read())
