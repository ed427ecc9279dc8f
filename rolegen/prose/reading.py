"""Everything that the rules want to know about one prompt, worked out once however many files share it."""

from functools import cached_property

from rolegen.core.cache import cached
from rolegen.prose import orders
from rolegen.prose.orders import Order
from rolegen.prose.scope import Scope, stated_scope
from rolegen.prose.sentences import sentences


class Reading:
    def __init__(self, prompt: str) -> None:
        self._said = sentences(prompt)

    @cached_property
    def writes(self) -> list[Order]:
        return orders.writes(self._said)

    @cached_property
    def runs(self) -> list[Order]:
        return orders.runs(self._said)

    @cached_property
    def reads(self) -> list[Order]:
        return orders.reads(self._said)

    @cached_property
    def paths(self) -> list[str]:
        return [path for sentence in self._said for path in sentence.paths]


@cached
def reading(prompt: str) -> Reading:
    return Reading(prompt)


def _is_upkeep(order: Order) -> bool:
    """Keeping one file up to date is a chore beside the work, not the place where the work goes."""
    return order.sentence.shape.startswith(("update", "edit", "append", "log", "обнови", "допиши"))


@cached
def scope(prompt: str, description: str) -> Scope:
    """A role that builds nothing and is told where its output goes has been given its zone."""
    in_prompt = stated_scope(prompt)
    if in_prompt.zone:
        return in_prompt
    in_description = stated_scope(description)
    if in_description.zone:
        return in_description
    outputs = [order for order in reading(prompt).writes if order.subject and not _is_upkeep(order)]
    if outputs and not orders.builds(sentences(prompt)):
        return Scope(outputs[0].sentence, tuple(order.subject for order in outputs))
    return Scope(nothing=in_prompt.nothing or in_description.nothing)
