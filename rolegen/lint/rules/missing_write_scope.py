"""A role can edit files, and nothing says where.

Until a zone is stated, a role takes the whole project for its own. For a role that reviews this is an error.

It works from what each client really grants. A zone may come from a spec, a hook, or the prompt in English
or Russian; a path that is only mentioned is none. It also fires when the prompt says that the role writes
nothing and the header does not. Codex's `read-only` counts as said.

### Bad

`.claude/agents/builder.md`

    ---
    name: builder
    description: Use when a task is ready to be built.
    tools: Read, Edit
    ---
    Read `docs/plan.md` and implement it.

### Good

`.claude/agents/builder.md`

    ---
    name: builder
    description: Use when a task is ready to be built.
    tools: Read, Edit
    ---
    Implement the task. Change only files under `app/`.
"""

from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.lint.finding import finding
from rolegen.lint.user_hooks import UserHooks
from rolegen.project.model import Project
from rolegen.project.roles import is_reviewer
from rolegen.prose.language import language
from rolegen.prose.reading import scope

ID = rule_ids.MISSING_WRITE_SCOPE
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    refused = project.defects.get(ID, [])
    yield from refused
    reported = {problem.role for problem in refused}
    user_hooks = UserHooks(project)
    for role in project.roles:
        if role.declared:
            if role.declared.write == "undecided" and role.name not in reported:
                hint = "replace `undecided` with its globs, `none` or `anywhere`"
                message = f"nobody has decided where `{role.name}` may write"
                yield finding(role, role.place("write"), message, hint, is_reviewer(role))
            continue
        if not role.can_edit or role.says_readonly or not role.loads or user_hooks.check_edits_of(role):
            continue
        said = scope(role.prompt.text, role.description)
        readonly = CLIENTS[role.client].format.readonly_hint
        place = role.rights_place()
        cause = f" ({role.editing_cause})" if role.editing_cause else ""
        if said.nothing:
            message = f"`{role.name}` is told to write nothing, but its header lets it edit files{cause}"
            yield finding(role, place, message, readonly, is_reviewer(role))
        elif not said.zone and (language(role.prompt.text) in ("en", "ru") or "/" not in role.prompt.text):
            example = "docs/review-*.md" if is_reviewer(role) else "src/**"
            hint = f'say where in the prompt ("Write only `{example}`."); if it writes nothing, {readonly}'
            message = f"`{role.name}` can edit files{cause}, and nothing says where it may write"
            yield finding(role, place, message, hint, is_reviewer(role))
