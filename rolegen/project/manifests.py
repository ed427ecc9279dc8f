"""What a project's manifests declare: its tasks, its dependencies and their versions."""

import json
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rolegen.clients.config import array, table

_REQUIREMENT = re.compile(r"\s*([A-Za-z][\w.-]*)\s*(?:\[[^\]]*\])?\s*((?:[<>=~!]=?[^;#]*)?)(?:$|[;#@])")
_TARGETS = re.compile(r"^(\w[\w ./-]*?)\s*:(?!=)", re.MULTILINE)
_RECIPE = re.compile(r"^(?:alias\s+|@)?([A-Za-z][\w-]*)[^:\n]*:", re.MULTILINE)
_SPRING_BOOT = re.compile(r"""springframework\.boot["']\)?\s+version\s+["']([\d.]+)""")
_JAVA = re.compile(r"""(?:JavaLanguageVersion\.of\(|sourceCompatibility\s*=\s*\D{0,22}|<java\.version>)(\d\d)""")


@dataclass(slots=True)
class Manifest:
    """`packages` gives the version that is asked for, as written; a language counts as a package.

    `tasks` are run by `runner`. `is_open` says that there may be more than those listed.
    """

    runner: str = ""
    tasks: set[str] = field(default_factory=set)
    is_open: bool = False
    packages: dict[str, str] = field(default_factory=dict)


def _package_json(text: str) -> Manifest:
    data = json.loads(text)
    found = Manifest("npm", set(table(data, "scripts")))
    for key in ("engines", "peerDependencies", "optionalDependencies", "devDependencies", "dependencies"):
        found.packages |= {name.lower(): str(version) for name, version in table(data, key).items()}
    return found


def _requirements(lines: list[Any]) -> dict[str, str]:
    matches = (_REQUIREMENT.match(line) for line in lines if isinstance(line, str))
    return {found[1].lower().replace("_", "-"): found[2].strip() for found in matches if found}


def _pyproject(text: str) -> Manifest:
    data = tomllib.loads(text)
    project, poetry = table(data, "project"), table(table(data, "tool"), "poetry")
    lines = list(array(project, "dependencies"))
    for groups in (table(project, "optional-dependencies"), table(data, "dependency-groups")):
        lines += [line for name in groups for line in array(groups, name)]
    packages = _requirements(lines)
    for group in (poetry, *table(poetry, "group").values()):
        packages |= {name.lower(): str(version) for name, version in table(group, "dependencies").items()}
    if "requires-python" in project:
        packages["python"] = str(project["requires-python"])
    return Manifest(packages=packages)


def _makefile(text: str) -> Manifest:
    tasks = {name for names in _TARGETS.findall(text) for name in names.split()}
    return Manifest("make", tasks, is_open=bool(re.search(r"^(?:-?include\b|[^\t#=\n]*[%$][^=\n]*:(?!=))", text, re.M)))


def _justfile(text: str) -> Manifest:
    return Manifest("just", set(_RECIPE.findall(text)), is_open=bool(re.search(r"^(?:import|mod)\b", text, re.M)))


def _go_mod(text: str) -> Manifest:
    version = re.search(r"^go ([\d.]+)", text, re.MULTILINE)
    return Manifest(packages={"go": f">={version[1]}"} if version else {})


def _jvm(text: str) -> Manifest:
    found = {"spring-boot": _SPRING_BOOT.search(text), "java": _JAVA.search(text)}
    return Manifest(packages={name: version[1] for name, version in found.items() if version})


_READERS: dict[str, Callable[[str], Manifest]] = {
    "package.json": _package_json,
    "pyproject.toml": _pyproject,
    "requirements.txt": lambda text: Manifest(packages=_requirements(text.splitlines())),
    "go.mod": _go_mod,
    ".nvmrc": lambda text: Manifest(packages={"node": text.strip()}),
    ".python-version": lambda text: Manifest(packages={"python": text.strip()}),
    **dict.fromkeys(("makefile", "gnumakefile"), _makefile),
    **dict.fromkeys(("justfile", ".justfile"), _justfile),
    **dict.fromkeys(("build.gradle", "build.gradle.kts", "pom.xml"), _jvm),
}


def _kind(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    return "requirements.txt" if "requirements" in path and name.endswith((".txt", ".in")) else name


def is_manifest(path: str) -> bool:
    return _kind(path) in _READERS and "node_modules/" not in path


def read_manifest(path: str, text: str) -> Manifest | None:
    """None if it does not parse."""
    try:
        return _READERS[_kind(path)](text)
    except (ValueError, RecursionError):
        return None
