"""A finding about one role."""

from rolegen.clients.base import RoleFile
from rolegen.core.findings import Finding, Place


def finding(role: RoleFile, place: Place, message: str, help: str, is_error: bool = False) -> Finding:
    return Finding(place, message, help, severity="error" if is_error else None, role=role.name)
