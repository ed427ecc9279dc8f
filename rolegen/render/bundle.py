"""Bundle the `guard` package into the guard script, the single Python file that a project commits."""

from pathlib import Path

from rolegen import __version__, guard
from rolegen.core.cache import cached
from rolegen.core.workspace import Workspace
from rolegen.guard import launcher

# Tells the project's own formatter and linters to skip the file. With the version, each release changes the file, which
# is how `render` knows that the hooks are those of another release.
_START = f"# Version {__version__}\n# fmt: off\n# flake8: noqa\n# mypy: ignore-errors\n"
_SOURCES = Path(guard.__file__).parent
_LAUNCHER = "launcher.py"
_MAIN_CHECK = 'if __name__ == "__main__":'
_QUOTES = "'''"


@cached
def bundle(unused_clients: frozenset[str]) -> str:
    """Return the guard script: the launcher, with the source of every other guard module embedded as a string.

    The dialect modules of `unused_clients` are omitted.
    """
    skipped = {_LAUNCHER, *(f"dialects/{client}.py" for client in unused_clients)}
    paths = sorted(file.relative_to(_SOURCES).as_posix() for file in _SOURCES.rglob("*.py"))
    modules = "".join(_embedded_module(path) for path in paths if path not in skipped)
    definitions, _, main_call = Workspace(_SOURCES).read(_LAUNCHER).text.partition(_MAIN_CHECK)
    return f"{_START}{definitions}{modules}{_MAIN_CHECK}{main_call}"


def _embedded_module(path: str) -> str:
    """Return the statement that stores one module's source in the launcher's `PARTS`."""
    # Python reads an ASCII file three times as fast. The escapes work in both strings and regular expressions.
    text = Workspace(_SOURCES).read(path).text.encode("ascii", "backslashreplace").decode()
    assert _QUOTES not in text, f"{path} contains {_QUOTES}, which would end the string that it is embedded in"
    module = f"{launcher.PACKAGE}/{path}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return f'PARTS["{module}"] = r{_QUOTES}{text}{_QUOTES}\n\n'
