"""What `gate check` says."""

from collections.abc import Callable, Iterator

from rolegen.core.findings import plural
from rolegen.gate.check import Ruling
from rolegen.gate.covered import FileRuling
from rolegen.spec.model import Spec

Shown = Callable[[str], str]


def lines(spec: Spec, on_tasks: list[Ruling], on_files: list[FileRuling], shown: Shown) -> Iterator[str]:
    if on_tasks or not spec.gate.covers:
        yield from _on_tasks(on_tasks, shown)
    if spec.gate.covers:
        yield from _on_files(on_files, shown)


def _on_tasks(rulings: list[Ruling], shown: Shown) -> Iterator[str]:
    for ruling in rulings:
        state = f"closed ({ruling.condition})" if ruling.condition else "open"
        yield f"{shown(ruling.task)}: {state}: {ruling.detail}"
        if ruling.help:
            yield f"  help: {ruling.help}"
    accepted = {ruling.task for ruling in rulings}
    closed = {ruling.task for ruling in rulings if ruling.condition}
    if accepted:
        yield f"{plural(len(accepted), 'accepted task')}, {len(closed)} closed."
    else:
        yield "No task says it is accepted."


def _on_files(rulings: list[FileRuling], shown: Shown) -> Iterator[str]:
    closed = [ruling for ruling in rulings if ruling.condition]
    for ruling in closed:
        yield f"{shown(ruling.path)}: closed ({ruling.condition}): {ruling.detail}"
    if closed:
        names = " and ".join(f"`{name}`" for name in dict.fromkeys(ruling.verifier for ruling in closed))
        yield f"  help: call {names} on these paths, and commit its receipt; a person can use `rolegen gate accept`"
    changed = {ruling.path for ruling in rulings}
    if changed:
        yield f"{plural(len(changed), 'covered file')} changed, {len({ruling.path for ruling in closed})} not passed."
    else:
        yield "No covered file has changed."
