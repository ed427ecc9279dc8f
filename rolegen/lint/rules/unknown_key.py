"""A header has a key or a value that the client does not support.

The setting has no effect. It is a warning if the key looks like a typo, or is a setting of another client. Any other
key, such as `category`, is probably the author's own data, and is only a note. In `.github/agents` a header's only
unknown key is a warning too, because Copilot CLI itself warns about it, unless it is a common label such as `version`.
The keys of VS Code and GitHub.com are accepted there.

Some valid keys also have no effect, such as `model_instructions_file` and `mcp_servers` in a Codex role, `prompt` in an
OpenCode role, an `mcpServers` that is not a list in a Claude Code role, and `agents` in a Copilot role that lacks the
tool `agent`.

`--fix --unsafe-fixes` corrects a misspelled Claude Code key. This rule also reports a suppression comment that names no
rule.

If a client added the key after this release of rolegen, list it under `lint.known` in `rolegen.yaml`.

### Bad

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read
    maxturn: 5
    ---
    Find the first error in the log.

### Good

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read
    maxTurns: 5
    ---
    Find the first error in the log.
"""

from collections.abc import Iterator

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.project.model import Project

ID = rule_ids.UNKNOWN_KEY
SEVERITY: Severity = "warning"


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
