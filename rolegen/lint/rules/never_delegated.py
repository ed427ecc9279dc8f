"""The main agent is not told to call a role.

Codex tells its model not to start a subagent unless the user, `AGENTS.md` or a skill asks for it. A good description
is not enough. So a Codex verifier is reported unless its name is in a skill, in an `AGENTS.md` of a subfolder, or in
the guidelines that Codex loads at the start. In a spec, `delegation: AGENTS.md` makes `render` write the instruction.

For every client, the rule reports a delegation block that does not reach the model: another file is loaded in its
place, a setting excludes it, or it lies past the limit on size. It is a note if the client never loads a file of that
name. [The clients](clients.md#what-the-main-agent-reads) says what each one loads.

### Bad

`.codex/agents/verifier.toml`

    name = "verifier"
    description = "Use when work is claimed done."
    developer_instructions = "Reply `verdict: PASS` or `verdict: FAIL` first."

`AGENTS.md`

    Prefer small commits.

### Good

`.codex/agents/verifier.toml`

    name = "verifier"
    description = "Use when work is claimed done."
    developer_instructions = "Reply `verdict: PASS` or `verdict: FAIL` first."

`AGENTS.md`

    When work is claimed done, spawn `verifier` with fork_turns="none".
"""

import re
from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.clients.guidelines import LeftOut
from rolegen.clients.protocol import Client
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.core.source import Source
from rolegen.lint.finding import finding
from rolegen.project.block import block_lines
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole, is_verifier
from rolegen.spec.model import Spec

ID = rule_ids.NEVER_DELEGATED
SEVERITY: Severity = "warning"


def _words(text: str) -> list[str]:
    """Return the words of a text in lower case, with `-` for `_`, so that `QA_gate` matches `qa-gate`."""
    return re.findall(r"[\w-]+", text.lower().replace("_", "-"))


def _words_in_instructions(project: Project, client: Client) -> set[str]:
    """Return every word that the main agent gets at the start, in a subfolder, or from a skill."""
    names = tuple(f"/{name}" for name in client.main_agent.instructions)
    nested = [path for path in project.guidelines.sources if path.endswith(names) and not path.startswith("../")]
    skills_dirs = tuple(f"{folder}/" for folder in client.layout.skills_dirs)
    skills = [path for path in project.listing if path.startswith(skills_dirs) and path.endswith("/SKILL.md")]
    texts = [source.text for source in map(project.workspace.try_read, (*nested, *skills)) if source]
    return {word for text in (project.main_agent_text(client.name).text, *texts) for word in _words(text)}


def _lost_mention(project: Project, client: Client, name: str) -> LeftOut | None:
    """Return why the client does not get a guideline that does name the role, if there is one."""
    for path, cause in project.main_agent_text(client.name).left_out.items():
        if (source := project.workspace.try_read(path)) and set(_words(source.text)).issuperset(_words(name)):
            return cause
    return None


def _unmentioned_verifiers(project: Project, client: Client) -> Iterator[Finding]:
    verifiers = [role for role in project.roles if client.name in role.clients and is_verifier(role)]
    if not verifiers:
        return
    mentioned = _words_in_instructions(project, client)
    file = client.main_agent.delegation_file(project.workspace)
    for role in verifiers:
        name, has_block, is_in_block = role.name_on(client.name), False, False
        if isinstance(role, SpecRole):
            spec = project.spec_of(role.definition)
            has_block = not {file, *client.main_agent.instructions}.isdisjoint(spec.delegation)
            is_in_block = has_block and spec.delegates_to(role.definition)
        if is_in_block or project.is_loose(role) or mentioned.issuperset(_words(name)):
            continue
        reason = f"{file} does not mention it"
        if cause := _lost_mention(project, client, name):
            reason, hint = cause
        elif isinstance(role, SpecRole):
            hint = "add it to `delegation.roles`" if has_block else f"add `delegation: {file}` to the spec"
        else:
            options = client.main_agent.spawn_options
            hint = f'add to {file}: "When work is claimed done, spawn `{role.name}` with {options}."'
        message = f"{client.title} will not call `{role.name}`, because {reason}"
        yield finding(role, role.place(), message, hint)


def _unread_block(project: Project, spec: Spec, client: Client) -> Iterator[Finding]:
    """Yield a finding if no file under `delegation` brings its whole block to the client's main agent."""
    if not any(client.name in role.targets and spec.delegates_to(role) for role in spec.roles):
        return
    from rolegen.render.delegation import planned_text

    text = planned_text(spec, client.name)
    causes = []
    for path in spec.delegation:
        source = project.workspace.try_read(path) or Source(path, "")
        block = "\n".join(source.lines[index] for index in block_lines(source)[1:-1]).strip()
        cause = text.why_not(path)
        # A file with no block has yet to be rendered, and a block with no list only imports another file.
        if block in text.text_of(path) if "\n" in block else not (block or cause):
            return
        causes += [cause] if cause else []
    lost = [cause for cause in causes if cause in text.left_out.values()]
    for reason, hint in (lost or causes)[:1]:
        if (file := client.main_agent.delegation_file(project.workspace)) not in spec.delegation:
            hint = f"add {file} to `delegation`, and run `rolegen render`"
        message = f"the delegation block does not reach the main agent: {reason}"
        yield Finding(spec.source.find("delegation:"), message, hint, severity=None if lost else "note")


def check(project: Project) -> Iterator[Finding]:
    for client in CLIENTS.values():
        unmentioned = list(_unmentioned_verifiers(project, client)) if client.main_agent.calls_only_when_asked else []
        yield from unmentioned
        if project.spec and project.spec.delegation and not unmentioned:
            yield from _unread_block(project, project.spec, client)
