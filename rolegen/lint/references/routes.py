"""Resolve the addresses of pages and endpoints, in frameworks where a route is a file."""

import re
from collections.abc import Iterator

from rolegen.lint.references.model import Evidence, Missing

_ROUTE_FILE = re.compile(r"(?:^|/)(?:app|routes)(/.+)/\+?(?:page|route|server)\.\w+$")
_GROUP = re.compile(r"/(?:\([^/]*\)|\[(?:locale|lang)\])")
_PARAMETER = re.compile(r"\[[^/]*\]|:\w+|\{\w+\}|<\w+>")
_ADDRESS = re.compile(r"(?<=[\s`(])/[a-z][\w/:{}<>\[\]-]*(?![\w.*/-]*[\w*])")


def _route(path: str) -> str | None:
    found = _ROUTE_FILE.search(path) if "app/" in path or "routes/" in path else None
    return _PARAMETER.sub("*", _GROUP.sub("", found[1])) if found else None


def resolve(evidence: Evidence) -> Iterator[Missing]:
    deletions = sorted(evidence.history.deleted_files.values(), reverse=True)
    gone = {route: deletion for deletion in deletions if (route := _route(deletion.path))}
    if not gone:
        return
    existing = set(filter(None, map(_route, evidence.files)))
    for reference, _ in evidence.references(_ADDRESS):
        route = _PARAMETER.sub("*", reference.text).rstrip("/")
        if route in gone and not any(f"{other}/".startswith(f"{route}/") for other in existing):
            deletion = gone[route]
            explanation = f"is a route that no longer exists: {deletion.path} was deleted in {deletion.commit}"
            yield Missing(reference, reference.text, explanation, deletion.commit)
