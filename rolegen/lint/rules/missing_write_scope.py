"""A role can edit files, and nothing says where it may write.

A role with no zone, meaning the paths where it may write, may change any file in the project. This is a warning for a
role whose job is to review, plan or research, because it should change little or nothing. It is an error for a role
with `kind: verifier` in a spec. It is a note for any other role, and in these cases:

- The prompt names a file to write, or has a glob such as `src/**`.
- The prompt refers to a skill, or to a file of shared text in the role's folder. Either may name the zone.
- `opencode.json` gives the role tools or permissions.
- The prompt lets the role edit when it is asked to.
- The role is named `qa`, and so may write tests.
- The header lists an editing tool and the prompt speaks of writing.
- The header has `readonly: false`, or the role can edit only through `memory` or NotebookEdit.
- The role is Codex's, because no key in its file stops it from editing.

Whether a role can edit is decided from the tools that its client really gives it. A zone can be set by `write` in a
spec, by a working hook that checks the role's edits, or by a sentence in English or Russian in the prompt. A path that
the prompt only mentions is not a zone.

The rule also reports a prompt that limits a role to other paths than `write` does, and a role whose prompt says that
it writes nothing while its header lets it edit. A role that a spec keeps `as_written` is checked like its file.
A Codex role with `sandbox_mode = "read-only"` is reported by `ineffective-restriction` instead.

### Bad

`.claude/agents/reviewer.md`

    ---
    name: reviewer
    description: Use when a change is ready for review.
    tools: Read, Write
    ---
    Compare the change with `docs/plan.md`.

### Good

`.claude/agents/reviewer.md`

    ---
    name: reviewer
    description: Use when a change is ready for review.
    tools: Read, Write
    ---
    Compare the change with `docs/plan.md`. Write only `docs/review.md`.
"""

import posixpath
from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.cache import cached
from rolegen.core.findings import Finding, Severity
from rolegen.core.regex import regex
from rolegen.lint.finding import finding
from rolegen.lint.user_hooks import checks_edits_of
from rolegen.project.layout import has_document_name
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole, is_reviewer
from rolegen.prose.analysis import analyse_prompt, scope
from rolegen.prose.instructions import builds
from rolegen.prose.patterns import language
from rolegen.prose.role_kind import plans_or_researches
from rolegen.prose.scope import edits_on_request, hints_at_destination, mentions_writing
from rolegen.prose.sentences import sentences
from rolegen.render.enforcement import contradicted_zones
from rolegen.spec.model import Role

ID = rule_ids.MISSING_WRITE_SCOPE
SEVERITY: Severity = "warning"

# A skill may say where to write.
_USES_SKILL = regex(r"(?m)^skills:|^#+ Skills$|`[\w:-]+`\W{0,2} skills?\b|/SKILL\.md")


def check(project: Project) -> Iterator[Finding]:
    spec_problems = project.defects.get(ID, [])
    yield from spec_problems
    yield from (found for spec in project.specs for found in contradicted_zones(spec))
    already_reported = {problem.role for problem in spec_problems}
    for role in project.checked_roles:
        declared = role.definition if isinstance(role, SpecRole) else None
        if role.name in already_reported:
            continue
        if declared and declared.write == "undecided" and (not role.client or role.kind == "verifier"):
            hint = "replace `undecided` with the globs that it may write, `none` or `anywhere`"
            message = f"the spec does not say where `{role.name}` may write"
            yield finding(role, role.place("write"), message, hint, is_error=role.kind == "verifier")
        elif declared and not (role.client and _depends_on_own_header(declared)):
            continue
        elif role.can_edit and role.loads and not role.says_readonly and not checks_edits_of(project, role):
            is_limited_in_settings = role.name in project.settings[role.client].limited_roles
            for found in _check_file(project, role):
                yield found._replace(severity="note") if is_limited_in_settings else found


def _depends_on_own_header(role: Role) -> bool:
    """Return whether a role that is kept as written has no zone, or one that only its header could enforce."""
    return role.write == "undecided" or (role.write == "none" and not role.is_guarded)


def _check_file(project: Project, role: RoleFile) -> Iterator[Finding]:
    stated = scope(role.prompt.text, role.description)
    readonly_hint = CLIENTS[role.client].format.readonly_hint
    place = role.permissions_place()
    cause = f" ({role.editing_cause})" if role.editing_cause else ""
    if isinstance(role, SpecRole):
        readonly_hint = f"set `write: none`, and remove `{role.client}` from `as_written`"
    if stated.nothing:
        message = f"`{role.name}` is told to write nothing, but its header lets it edit files{cause}"
        found = finding(role, place, message, readonly_hint)
        # The statement may be about one step or one kind of file.
        is_in_doubt = _cannot_be_read_only(role) or _has_something_to_write(role)
        yield found._replace(severity="note") if is_in_doubt else found
    elif not stated.zone and not _may_state_zone_in_other_language(role.prompt.text):
        example = "docs/review-*.md" if is_reviewer(role) else "src/**"
        hint = f'say where in the prompt ("Write only `{example}`."); if it writes nothing, {readonly_hint}'
        if isinstance(role, SpecRole):
            place, hint = role.place("write"), "set `write` to the globs that it may write, `none` or `anywhere`"
        found = finding(role, place, f"`{role.name}` can edit files{cause}, and nothing says where it may write", hint)
        is_harmful = _should_write_little(role) and not _is_continued_elsewhere(project, role)
        yield found if is_harmful else found._replace(severity="note")


def _should_write_little(role: RoleFile) -> bool:
    """Return whether the role reviews, plans or researches, and nothing suggests that it has something to write."""
    if not (is_reviewer(role) or plans_or_researches(role.name, role.description)):
        return False
    may_write_tests = role.name.lower() == "qa"
    if may_write_tests or edits_on_request(sentences(role.prompt.text)):
        return False
    # An author who chose the editing tools probably wants it to write, if the prompt says so or a person picks it.
    is_picked = CLIENTS[role.client].main_agent.people_pick_roles
    if role.grants_writing and (is_picked or mentions_writing(sentences(role.prompt.text))):
        return False
    names_glob = any("**" in path for path in analyse_prompt(role.prompt.text).paths)
    if names_glob or "skills" in role.values or _USES_SKILL.search(role.prompt.text):
        return False
    return not (_cannot_be_read_only(role) or _has_something_to_write(role))


def _is_continued_elsewhere(project: Project, role: RoleFile) -> bool:
    """Return whether the prompt names its full definition, or shared text in its folder. That may state the zone."""
    folder = role.link_folder
    named = {f"{folder}/{posixpath.basename(path)}" for path in analyse_prompt(role.prompt.text).paths}
    return f"/{role.name}.md" in role.prompt.text or not named.isdisjoint(_shared_texts(project))


@cached
def _shared_texts(project: Project) -> set[str]:
    """Return the files among the roles that have no header, other than a README and the like."""
    return {file.source.path for file in project.files if not (file.has_header or has_document_name(file))}


def _cannot_be_read_only(role: RoleFile) -> bool:
    """Return whether making the role read-only would undo a choice in its header, or would have no effect."""
    is_chosen = bool(role.editing_cause) or role.values.get("readonly") in (False, "false")
    return is_chosen or not CLIENTS[role.client].format.enforces_readonly


def _has_something_to_write(role: RoleFile) -> bool:
    prompt = sentences(role.prompt.text)
    return hints_at_destination(prompt) or builds(prompt) or builds(sentences(role.description))


def _may_state_zone_in_other_language(prompt: str) -> bool:
    """Return whether the prompt is in a language that lint cannot read, and seems to contain a path."""
    return language(prompt) not in ("en", "ru") and ("/" in prompt or any(each.paths for each in sentences(prompt)))
