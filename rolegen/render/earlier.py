"""Tell whether a role file from a release before 0.5.0 says what the spec says now.

The markers of those releases have no digest of the spec, and their wording of the sections is not kept.
"""

import re

from rolegen.clients.base import RoleFile
from rolegen.core.regex import regex
from rolegen.project.marker import Stamp
from rolegen.prose.content import is_same_markdown
from rolegen.render.hooks import without_guard_entries
from rolegen.render.output import RoleOutput

SECTION_HEADING = regex(r"^## (?:Write zone|Rules|Reply|Verdict|Зона записи|Правила|Ответ|Вердикт)$", re.MULTILINE)
_PATH_IN_BACKTICKS = regex(r"`([^`\s]*[/.][^`\s]*)`")


def says_the_same(stamp: Stamp, output: RoleOutput, strictly: bool = False) -> bool:
    """Return whether the file has the spec's header and prompt. Without `strictly`, a formatter may have run."""
    old, new = output.parse(stamp.text), output.parse(output.render())
    if _header(old, stamp, output) != _header(new, stamp, output):
        return False
    prompt = old.prompt.text
    for start in [*(found.start() for found in SECTION_HEADING.finditer(prompt)), len(prompt)]:
        if is_same_markdown(prompt[:start].strip(), output.own_prompt.strip(), strictly):
            return _has_the_same_values(prompt[start:], output)
    return False


def _header(file: RoleFile, stamp: Stamp, output: RoleOutput) -> tuple[object, ...]:
    values = {key: value for key, value in file.values.items() if key not in ("description", "developer_instructions")}
    if not stamp.release:  # The first release restricted a role with another list of tools.
        own = output.role.extras.get(output.client.name, {})
        values = {key: value for key, value in values.items() if key in own or not key.lower().endswith("tools")}
    return without_guard_entries(values), file.description.split(), file.can_edit, file.has_shell


def _has_the_same_values(sections: str, output: RoleOutput) -> bool:
    """Return whether the old sections have the headings, the paths, the guidelines and the words of the new ones."""
    role, current = output.role, output.sections
    if SECTION_HEADING.findall(sections) != SECTION_HEADING.findall(current):
        return False
    words = [glob.removeprefix("!") for glob in role.zone] + [rule.file for rule in role.rules]
    if role.verdict and role.returns != "review":
        words += [f"{role.verdict.key}: {word}" for word in (*role.verdict.passing, *role.verdict.failing)]
    has_all = all(f"`{word}`" in sections for word in words if f"`{word}`" in current)
    embedded = (re.sub(r"\W", "", rule.embedded or "") for rule in role.rules)
    has_guidelines = all(text in re.sub(r"\W", "", sections) for text in embedded)
    return has_all and has_guidelines and all(f"`{path}`" in current for path in _PATH_IN_BACKTICKS.findall(sections))
