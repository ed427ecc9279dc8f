"""Plan a whole render."""

from collections.abc import Sequence

from rolegen.clients import CLIENTS
from rolegen.core.findings import Refusal
from rolegen.render.delegation import plan_delegation
from rolegen.render.guard import plan_guard
from rolegen.render.plan import Plan
from rolegen.render.roles import plan_roles
from rolegen.spec.model import Spec


def plan_project(spec: Spec, targets: Sequence[str] = ()) -> Plan:
    """With no `targets` every client is looked at, so that one dropped from the spec is cleaned up."""
    if spec.problems:
        raise Refusal(spec.problems)
    clients = [client for client in CLIENTS.values() if not targets or client.name in targets]
    plan = Plan(spec.root, spec.source.path)
    plan_roles(plan, spec, clients)
    if spec.only is None and not spec.standalone:
        plan_delegation(plan, spec, clients)
    if not spec.standalone:
        plan_guard(plan, spec, clients)
    if plan.errors:
        raise Refusal(plan.errors)
    return plan
