"""Pages and endpoints that are gone, in frameworks where a route is a file."""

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
    departed = sorted(evidence.history.deleted_files.values(), reverse=True)
    gone = {route: deletion for deletion in departed if (route := _route(deletion.path))}
    if not gone:
        return
    living = set(filter(None, map(_route, evidence.files)))
    for role in evidence.roles:
        for mention, _ in mentions(role, _ADDRESS):
            route = _PARAMETER.sub("*", mention.text).rstrip("/")
            if route not in gone or any(f"{other}/".startswith(f"{route}/") for other in living):
                continue
            deletion = gone[route]
            if mention.stance.is_relied_on and evidence.provenance.said_before(role, mention.text, deletion.commit):
                fate = f"is a route that is gone: {deletion.commit} took away {deletion.path}"
                yield Stale(role, mention.place, mention.text, fate)
