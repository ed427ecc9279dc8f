"""Everything that the rules want to know about one prompt, worked out once however many files share it."""

from functools import lru_cache
from typing import NamedTuple

from rolegen.prose import orders
from rolegen.prose.orders import Order
from rolegen.prose.scope import Scope, stated_scope
from rolegen.prose.sentences import sentences


class Reading(NamedTuple):
    writes: list[Order]
    runs: list[Order]
    reads: list[Order]
    paths: list[str]


@lru_cache(maxsize=8192)
def reading(prompt: str) -> Reading:
    said = sentences(prompt)
    paths = [path for sentence in said for path in sentence.paths]
    return Reading(orders.writes(said), orders.runs(said), orders.reads(said), paths)


def _is_upkeep(order: Order) -> bool:
    """Keeping one file up to date is a chore beside the work, not the place where the work goes."""
    return order.sentence.shape.startswith(("update", "edit", "append", "log", "обнови", "допиши"))


@lru_cache(maxsize=8192)
def scope(prompt: str, description: str) -> Scope:
    """A role that builds nothing and is told where its output goes has been given its zone."""
    said = sentences(prompt)
    found = stated_scope(said + sentences(description))
    outputs = [order for order in reading(prompt).writes if order.subject and not _is_upkeep(order)]
    if found.zone is None and outputs and not orders.builds(said):
        return Scope(outputs[0].sentence, tuple(order.subject for order in outputs))
    return found
