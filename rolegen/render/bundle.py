"""Bundle the `runtime` package into the one file that a project commits."""

from pathlib import Path

from rolegen import runtime
from rolegen.core.cache import cached
from rolegen.core.workspace import Workspace
from rolegen.runtime import launcher

# Keeps the project's own formatter and linters away.
_HANDS_OFF = "# fmt: off\n# flake8: noqa\n# mypy: ignore-errors\n"
_SOURCES = Path(runtime.__file__).parent
_LAUNCHER = "launcher.py"
_ENTRY = 'if __name__ == "__main__":'
_QUOTES = "'''"


@cached
def bundle(left_out: frozenset[str]) -> str:
    """`left_out` are the clients whose dialects the project has no use for."""
    skipped = {_LAUNCHER, *(f"dialects/{client}.py" for client in left_out)}
    paths = sorted(file.relative_to(_SOURCES).as_posix() for file in _SOURCES.rglob("*.py"))
    parts = "".join(_part(path) for path in paths if path not in skipped)
    code, _, call = Workspace(_SOURCES).read(_LAUNCHER).text.partition(_ENTRY)
    return f"{_HANDS_OFF}{code}{parts}{_ENTRY}{call}"


def _part(path: str) -> str:
    # Python reads an ASCII file three times as fast. Both plain strings and patterns understand these escapes.
    text = Workspace(_SOURCES).read(path).text.encode("ascii", "backslashreplace").decode()
    assert _QUOTES not in text, f"{path} would end the string that holds it"
    module = f"{launcher.PACKAGE}/{path}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return f'PARTS["{module}"] = r{_QUOTES}{text}{_QUOTES}\n\n'
