"""Resolve the names of functions, types, tables and settings, such as `parse_date`."""

import re
from collections.abc import Iterator

from rolegen.core.regex import regex
from rolegen.lint.references.model import Evidence, Missing, Reference
from rolegen.project.codebase import Codebase
from rolegen.project.model import Project

# A name that starts a code span, in snake_case, camelCase or PascalCase. One word alone is too often plain English.
NAME = regex(
    r"(?<=`)(?=\w{7})[A-Za-z](?:[A-Za-z\d]*+(?:_[A-Za-z\d]++)++|[a-z\d]++(?:[A-Z][a-z\d]++)++)(?=[`(<]|\.\w+[(`])",
    re.ASCII,
)
_DEFINITION = "|".join(
    (
        r"\b(?:def|class|function|func(?: \([^)]*\))?|fn|fun|interface|type|struct|enum|trait|model) +NAME\b",
        # A name that is only taken over, as in `NAME = library.NAME`, is not defined here.
        r"(?:(?:^|export )const NAME\b|^NAME ?=)(?!.*(?:[.\"']NAME\b|\brequire\())",
        r"(?i:create table(?: if not exists)?) +(?:\w+\.)?[\"`]?NAME\b",
    )
)
_MAX_LINE = 300


def _defines(data: bytes, name: str) -> bool:
    """Return whether a file defines the name. Another project's name stays valid when this one stops using it."""
    pattern = re.compile(_DEFINITION.replace("NAME", name).encode())
    return any(pattern.search(line[:_MAX_LINE]) for line in data.split(b"\n") if name.encode() in line)


def _committed_names(evidence: Evidence) -> list[Reference]:
    """Return the references that a commit of their role has. No other can have been written before a removal."""
    references = (reference for reference, _ in evidence.references(NAME))
    return [reference for reference in references if evidence.provenance.was_committed(reference.role, reference.text)]


def search_code_ahead(project: Project) -> None:
    """Do the search that `resolve` makes if the roles are committed. It needs no history, and its result is cached."""
    evidence = Evidence(project, project.checked_roles)
    if any(evidence.references(NAME)):
        names = frozenset(reference.text for reference, _ in evidence.for_all_roles().references(NAME))
        Codebase(project).search(names)


def resolve(evidence: Evidence) -> Iterator[Missing]:
    if not _committed_names(evidence):
        return
    # The earlier versions of the code that are searched depend on the references of all roles.
    references = _committed_names(evidence.for_all_roles())
    codebase = Codebase(evidence.project)
    absent = frozenset(codebase.absent(reference.text for reference in references))
    references = [reference for reference in references if reference.text in absent]
    written = frozenset(evidence.provenance.first_commit_with(each.role, each.text) for each in references)
    removals = codebase.removals(absent, written, _defines) if absent else {}
    for reference in references:
        if removal := removals.get(reference.text):
            explanation = f"is no longer in the code: it was removed from {removal.path} in {removal.commit}"
            yield Missing(reference, reference.text, explanation, removal.commit)
