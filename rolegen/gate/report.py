"""The text output of `gate check`."""

from collections.abc import Callable, Iterator

from rolegen.core.findings import plural
from rolegen.gate.check import Ruling
from rolegen.gate.covered import FileRuling
from rolegen.spec.model import Spec

PathFormatter = Callable[[str], str]
"""Converts a path in the project to the path that is printed."""


def lines(spec: Spec, on_tasks: list[Ruling], on_files: list[FileRuling], format_path: PathFormatter) -> Iterator[str]:
    """Yield the lines to print: the results for tasks, then those for covered files."""
    if on_tasks or not spec.gate.covers:
        yield from _task_lines(on_tasks, format_path)
    if spec.gate.covers:
        yield from _file_lines(on_files, format_path)


def _task_lines(rulings: list[Ruling], format_path: PathFormatter) -> Iterator[str]:
    for ruling in rulings:
        state = f"blocked ({ruling.condition})" if ruling.condition else "passed"
        yield f"{format_path(ruling.task)}: {state}: {ruling.detail}"
        if ruling.help:
            yield f"  help: {ruling.help}"
    accepted = {ruling.task for ruling in rulings}
    blocked = {ruling.task for ruling in rulings if ruling.condition}
    if accepted:
        yield f"{plural(len(accepted), 'accepted task')}, {len(blocked)} blocked."
    else:
        yield "No task is marked as accepted."


def _file_lines(rulings: list[FileRuling], format_path: PathFormatter) -> Iterator[str]:
    blocked = [ruling for ruling in rulings if ruling.condition]
    for ruling in blocked:
        yield f"{format_path(ruling.path)}: blocked ({ruling.condition}): {ruling.detail}"
    if blocked:
        names = " and ".join(f"`{name}`" for name in dict.fromkeys(ruling.verifier for ruling in blocked))
        yield f"  help: call {names} on these paths, and commit its receipt; a person can use `rolegen gate accept`"
    changed = {ruling.path for ruling in rulings}
    if changed:
        not_passed = {ruling.path for ruling in blocked}
        yield f"{plural(len(changed), 'covered file')} changed, {len(not_passed)} not passed."
    else:
        yield "No covered file has changed."
