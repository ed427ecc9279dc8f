"""Build a finding about one role."""

from rolegen.clients.base import RoleFile
from rolegen.core.findings import Finding, Place


def finding(role: RoleFile, place: Place, message: str, help: str, is_error: bool = False) -> Finding:
    """Return a finding about `role`. It has the rule's default severity, unless `is_error` makes it an error."""
    return Finding(place, message, help, severity="error" if is_error else None, role=role.name)
