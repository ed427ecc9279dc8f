"""Find the globs of a spec that cannot match what their author meant. Lint, the gate and the audit all report these."""

import posixpath
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from rolegen.core.files import relative
from rolegen.core.findings import Finding, Place
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.project.layout import is_product_code
from rolegen.spec.model import Spec


def covers_problems(spec: Spec, paths: Collection[str]) -> Iterator[Finding]:
    """Yield a warning for each mistyped glob of `gate.covers`.

    It is an error if the gate then covers none of the code.
    """
    covers = spec.gate.covers
    covers_nothing = not any(globs.covers(covers, path) for path in paths) and any(map(is_product_code, paths))
    mistakes = [(glob, *mistake) for glob in covers if (mistake := mistake_in(spec.workspace, glob, paths))]
    if covers_nothing and not mistakes:
        written = ", ".join(f"`{glob}`" for glob in covers)
        message = f"`gate.covers` ({written}) matches no file, so the gate protects nothing"
        yield Finding(_place(spec, covers[0]), message, "name the folders that hold the code", severity="error")
    for glob, cause, hint in mistakes:
        message = f"`{glob}` in `gate.covers` {cause}" + (", so the gate protects nothing" if covers_nothing else "")
        yield Finding(_place(spec, glob), message, hint, severity="error" if covers_nothing else "warning")


def _place(spec: Spec, glob: str) -> Place:
    source = spec.workspace.read(spec.shared_covers) if spec.shared_covers else spec.source
    offset = source.text.find(glob, max(source.text.find("covers:"), 0))
    return source.place_at(offset, len(glob)) if offset >= 0 else source.place()


def mistake_in(workspace: Workspace, glob: str, paths: Collection[str]) -> tuple[str, str] | None:
    """Return the cause and the advice, if the glob goes through a link or nearly names an existing folder.

    A folder that is simply not there yet is not a mistake.
    """
    if glob[0] == "!":
        return None
    for choice in globs.expand(glob):
        start = globs.prefix(choice)
        folder = posixpath.dirname(start) if workspace.is_file(start) else start
        real = relative(workspace.resolve(folder), workspace.root)
        if folder and workspace.is_folder(folder) and real != folder and not real.startswith(".."):
            cause = (
                f"never matches, because `{folder}` is reached through a link, and files are known by their real path"
            )
            return cause, f"write `{real}{choice.removeprefix(folder)}`"
        if any(globs.matches(choice, path) for path in paths):
            continue
        if meant := _with_existing_name(workspace, start):
            corrected = meant + choice.removeprefix(start)
            if any(globs.matches(corrected, path) for path in paths):
                return "matches no file", f"did you mean `{corrected}`?"
    return None


def _with_existing_name(workspace: Workspace, path: str) -> str | None:
    """Return the path with its first missing name replaced by a neighbour that differs by one typing error."""
    parts = path.split("/")
    for depth, name in enumerate(parts):
        names = workspace.names_in("/".join(parts[:depth]))
        if name not in names:
            meant = next((other for other in names if _is_typo(name, other)), None)
            return "/".join([*parts[:depth], meant, *parts[depth + 1 :]]) if meant else None
    return None


def _is_typo(written: str, name: str) -> bool:
    """Return whether two names differ only in case, in two swapped letters, or in one letter.

    Names that differ in a digit, such as `v2` and `v3`, and short ones such as `app` and `api`, are different names.
    """
    written, name = written.lower(), name.lower()
    swaps = (written[:at] + written[at + 1] + written[at] + written[at + 2 :] for at in range(len(written) - 1))
    if written == name or (name in swaps and not any(map(str.isdigit, name))):
        return True
    changes = [each for each in SequenceMatcher(None, written, name).get_opcodes() if each[0] != "equal"]
    if len(changes) != 1 or max(len(written), len(name)) < 4:
        return False
    _, start, end, other_start, other_end = changes[0]
    return (
        end - start <= 1
        and other_end - other_start <= 1
        and (written[start:end] + name[other_start:other_end]).isalpha()
    )
