"""The lint rules, one module each.

A rule's docstring is its manual, which `rolegen explain` prints. Its first line says when the rule reports a finding.
A test lints the Bad and Good samples in it.

Some problems are found while a client's file or a spec is parsed. The parser records those in `project.defects`, and
the rule yields them from there.
"""

from collections.abc import Iterator
from typing import Protocol

from rolegen.core.findings import Finding, Severity
from rolegen.lint.rules import (
    broken_reference,
    checklist_copy,
    checklist_drift,
    competing_descriptions,
    contradicted_claim,
    delegation_disabled,
    duplicate_name,
    fragile_header,
    ineffective_restriction,
    long_description,
    misread_header,
    missing_verdict_format,
    missing_write_scope,
    never_delegated,
    overlapping_zones,
    stale_reference,
    stale_render,
    title_description,
    twin_drift,
    unenforced_scope,
    unknown_key,
    unknown_tool,
    unloadable_role,
    unloaded_rule,
    unmatched_glob,
    unrunnable_command,
    unwritable_verdict,
    verifier_trigger,
)
from rolegen.project.model import Project


class Rule(Protocol):
    """What each rule's module defines."""

    ID: str
    SEVERITY: Severity
    """The default severity. A finding or the user's settings can override it."""

    def check(self, project: Project) -> Iterator[Finding]: ...


_ALL: tuple[Rule, ...] = (
    title_description,
    competing_descriptions,
    long_description,
    checklist_drift,
    stale_reference,
    contradicted_claim,
    missing_write_scope,
    checklist_copy,
    twin_drift,
    verifier_trigger,
    missing_verdict_format,
    unwritable_verdict,
    unrunnable_command,
    never_delegated,
    delegation_disabled,
    unloadable_role,
    misread_header,
    fragile_header,
    duplicate_name,
    unknown_key,
    unknown_tool,
    ineffective_restriction,
    unenforced_scope,
    overlapping_zones,
    unmatched_glob,
    broken_reference,
    unloaded_rule,
    stale_render,
)
RULES = {rule.ID: rule for rule in _ALL}
