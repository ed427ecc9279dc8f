"""Find mentions of deleted pages and endpoints, in frameworks where a route is a file."""

import re
from collections.abc import Iterator

from rolegen.lint.stale.model import Evidence, Stale, mentions

_ROUTE_FILE = re.compile(
    r"(?:^|/)(?:app|routes)(/.+)/\+?(?:page|route|server)\.\w+$|(?:^|/)pages(/.+?)(?:/index)?\.(?:vue|astro)$"
)
_GROUP = re.compile(r"/(?:\([^/]*\)|\[(?:locale|lang)\])")
_PARAMETER = re.compile(r"\[[^/]*\]|:\w+|\{\w+\}|<\w+>")
_ADDRESS = re.compile(r"(?<=[\s`(])/[a-z][\w/:{}<>\[\]-]*(?![\w.*/-]*[\w*])")


def _route(path: str) -> str | None:
    found = _ROUTE_FILE.search(path)
    return _PARAMETER.sub("*", _GROUP.sub("", found[1] or found[2])) if found else None


def find(evidence: Evidence) -> Iterator[Stale]:
    deletions = sorted(evidence.history.deleted_files.values(), reverse=True)
    gone = {route: deletion for deletion in deletions if (route := _route(deletion.path))}
    if not gone:
        return
    existing = set(filter(None, map(_route, evidence.files)))
    for role in evidence.roles:
        for mention, _ in mentions(role, _ADDRESS):
            route = _PARAMETER.sub("*", mention.text).rstrip("/")
            if route not in gone or any(f"{other}/".startswith(f"{route}/") for other in existing):
                continue
            deletion = gone[route]
            if mention.context.is_relied_on and evidence.provenance.said_before(role, mention.text, deletion.commit):
                explanation = f"is a route that no longer exists: {deletion.path} was deleted in {deletion.commit}"
                yield Stale(role, mention.place, mention.text, explanation)
