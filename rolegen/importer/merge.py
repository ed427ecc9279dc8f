"""Plan `import --prefer CLIENT` for the roles that are in the spec already: give every client that one's text."""

from collections.abc import Iterable

from rolegen.clients import CLIENTS
from rolegen.core.findings import Refusal
from rolegen.importer.spec_edit import SpecEdit
from rolegen.spec.client_text import has_client_text
from rolegen.spec.model import Role, Spec


def plan_merge(spec: Spec, roles: Iterable[Role], client: str) -> SpecEdit:
    edit = SpecEdit(spec.workspace, spec.source)
    wanted = {role.name for role in roles if client in role.targets}
    for role in (role for role in edit.spec.roles if role.name in wanted):
        parts = []
        if with_own := [name for name, keys in role.extras.items() if "description" in keys]:
            description = role.extras.get(client, {}).get("description")
            edit.set_on_role(role, {("description",): description} if description else {})
            for name in with_own:
                is_only_key = len(role.node.members_of(name)) == 1
                edit.set_on_role(role, {(name,) if is_only_key else (name, "description"): None})
            parts.append("description")
        if has_client_text(role.prompt.text):
            edit.set_prompt(role, role.prompts[client].text)
            parts.append("prompt")
        if parts:
            edit.notes.append(f"{role.name}: every client now gets {CLIENTS[client].title}'s {' and '.join(parts)}")
    if edit.apply().problems:
        raise Refusal(edit.spec.problems)
    edit.check(lambda role, _, key: role in wanted and key in ("description", "prompt"))
    return edit
