"""The path of the GitHub workflow that `init --ci github` writes, and the action that it uses."""

import json
import re
from importlib import metadata

from rolegen.core.files import relative
from rolegen.core.workspace import Workspace

PLACEHOLDER = "OWNER/rolegen@REF"


def workflow_path(workspace: Workspace, name: str) -> str:
    """Return the workflow's path from the project. GitHub reads workflows only at the top of a repository."""
    file = "gate.yml" if name == "gate" else f"rolegen-{name}.yml"  # Many projects have an `audit.yml`.
    top = workspace.repository_root or workspace.root
    return relative(top / ".github" / "workflows" / file, workspace.root)


def action_reference() -> str:
    """Return the repository and commit that rolegen was installed from, or `PLACEHOLDER` if that is not on GitHub."""
    origin = json.loads(metadata.distribution("rolegen").read_text("direct_url.json") or "{}")
    repository = re.fullmatch(r".*\bgithub\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?", origin.get("url", ""))
    commit = origin.get("vcs_info", {}).get("commit_id")
    return f"{repository[1]}@{commit}" if repository and commit else PLACEHOLDER
