"""Tell whether a role cannot do its job without a file: it is told to read it, or to run it."""

import re

from rolegen.lint.references.model import Reference
from rolegen.project.model import Project
from rolegen.prose.analysis import analyse_prompt

# A heading or an introduction such as "Required reading" or "Read these first:".
_READING_LIST = re.compile(r"\bread(?:ing)?\b(?!-only)|sources? of truth|before (?:you )?(?:start|begin)|прочит")
# The text before the first entry on a line of a list.
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+[`*@\[]*$")
# The text before a script that is run: an interpreter, or the start of a command.
_RUN = re.compile(r"(?:(?:^|[`;&|])\s*(?:bash|sh|python3?|node|uv run) +|\b[Rr]un `)$")


def is_required_file(project: Project, reference: Reference, path: str) -> bool:
    name = path.rpartition("/")[2]
    # A plugin's role reads the files of the project that installs it.
    if "." not in name or project.is_loose(reference.role):
        return False
    before = reference.before
    if "/" in path and before.endswith("](") and not reference.is_code:
        return reference.context.language is None
    if "/" in path and _RUN.search(before[-80:]):
        return not reference.context.is_in_sample or reference.context.language == ""
    # A name such as `notes.md` may mean a file that comes with the task, unless it is all that the sentence is about.
    is_project_file = "/" in path or name.partition(".")[0].isupper()
    sentence = analyse_prompt(reference.excerpt.text).read_paths.get(path)
    if sentence:
        return is_project_file or len(sentence.shape.split()) <= 6
    if is_project_file and "source of truth" in before[-40:].lower():
        return True
    if not is_project_file or not _LIST_ITEM.match(before):
        return False
    context = reference.context
    return _READING_LIST.search(context.lead or context.heading.partition("\n")[0]) is not None
