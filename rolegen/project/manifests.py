"""Read the tasks, dependencies and versions in a project's manifests, such as `package.json` or a Makefile."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rolegen.clients.config import array, table
from rolegen.core.cache import cached
from rolegen.core.regex import regex

# What pip allows after a requirement: a comment, an option such as `--hash`, or a backslash that continues the line.
_AFTER_REQUIREMENT = regex(r"(?:^|\s)(?:#|--|\\$).*")
# `requirements.txt`, `dev-requirements.in` or `requirements/dev.txt`.
_REQUIREMENTS_FILE = regex(r"(?:requirements[^/]*|requirements/[^/]+)\.(?:txt|in)$")
# Captures `lint test` in `lint test: build`, but does not match the assignment `CC := gcc`.
_MAKE_TARGETS = regex(r"^(\w[\w ./-]*?)\s*:(?!=)", re.MULTILINE)
# An `include` line, or a target whose name is computed, such as `test-%:` or `$(BIN): main.o`.
_MAKE_UNLISTED_TARGETS = regex(r"^(?:-?include\b(?! +\.env)|[^\t#=\n]*(?:\$|%(?!\.))[^=\n]*:(?!=))", re.MULTILINE)
# Captures `test` in `test *args:` and in `@test:`, and `t` in `alias t := test`.
_JUST_RECIPE = regex(r"^(?:alias\s+(?=\S+\s*:=)|@?(?![^:\n]*:=))([A-Za-z_][\w-]*)[^:\n]*:", re.MULTILINE)
_JUST_IMPORT = regex(r"^(?:import|mod)\b", re.MULTILINE)
_GO_MODULE = regex(r"^(?:require)?[ \t]+(\S+/\S+) (v\S+)", re.MULTILINE)
# Captures `3.3.4` in the Gradle line `id("org.springframework.boot") version "3.3.4"`.
_SPRING_BOOT_VERSION = regex(r"""springframework\.boot["']\)?\s+version\s+["']([\d.]+)""")
# Captures `21` in `JavaLanguageVersion.of(21)`, `sourceCompatibility = JavaVersion.VERSION_21` or `<java.version>21`.
_JAVA_VERSION = regex(r"""(?:JavaLanguageVersion\.of\(|sourceCompatibility\s*=\s*\D{0,22}|<java\.version>)(\d\d)""")


@dataclass(slots=True)
class Manifest:
    """The tasks and packages that one manifest declares."""

    runner: str = ""
    """The program that runs the tasks: "npm", "make" or "just". Empty for a kind of manifest that has no tasks."""
    tasks: set[str] = field(default_factory=set)
    """The names of its scripts, targets or recipes."""
    may_have_more_tasks: bool = False
    """Whether there may be tasks that are not in `tasks`, for example because it includes another file."""
    packages: dict[str, str] = field(default_factory=dict)
    """Each version constraint as written, by `package_key`. A runtime such as `node` counts as a package."""


def package_key(name: str) -> str:
    """Return the form in which package names are compared."""
    return name.lower().replace("_", "-")


def _read_package_json(text: str) -> Manifest:
    data = json.loads(text)
    manifest = Manifest("npm", set(table(data, "scripts")))
    # If a package is in several tables, the version in the last one is kept.
    for key in ("engines", "peerDependencies", "optionalDependencies", "devDependencies", "dependencies"):
        manifest.packages |= {package_key(name): str(version) for name, version in table(data, key).items()}
    return manifest


def _parse_requirements(lines: list[Any]) -> dict[str, str]:
    """Return the version constraint of each Python requirement, by its normalised name. Other lines are skipped."""
    return dict(filter(None, (_requirement(line) for line in lines if isinstance(line, str))))


@cached
def _requirement(line: str) -> tuple[str, str] | None:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        requirement = Requirement(_AFTER_REQUIREMENT.sub("", line))
    except InvalidRequirement:
        return None
    return package_key(requirement.name), ",".join(sorted(map(str, requirement.specifier), reverse=True))


def _read_pyproject(text: str) -> Manifest:
    """Read the standard dependency tables, Poetry's tables, and `requires-python`."""
    import tomllib

    data = tomllib.loads(text)
    project, poetry = table(data, "project"), table(table(data, "tool"), "poetry")
    lines = list(array(project, "dependencies"))
    for groups in (table(project, "optional-dependencies"), table(data, "dependency-groups")):
        lines += [line for name in groups for line in array(groups, name)]
    packages = _parse_requirements(lines)
    for group in (poetry, *table(poetry, "group").values()):
        for name, value in table(group, "dependencies").items():
            packages[package_key(name)] = str(value.get("version", "") if isinstance(value, dict) else value)
    if "requires-python" in project:
        packages["python"] = str(project["requires-python"])
    return Manifest(packages=packages)


def _read_makefile(text: str) -> Manifest:
    tasks = {name for names in _MAKE_TARGETS.findall(text) for name in names.split()}
    return Manifest("make", tasks, may_have_more_tasks=bool(_MAKE_UNLISTED_TARGETS.search(text)))


def _read_justfile(text: str) -> Manifest:
    return Manifest("just", set(_JUST_RECIPE.findall(text)), may_have_more_tasks=bool(_JUST_IMPORT.search(text)))


def _read_go_mod(text: str) -> Manifest:
    """Read the minimum version of Go, and the required modules."""
    version = re.search(r"^go ([\d.]+)", text, re.MULTILINE)
    modules = {package_key(name): asked for name, asked in _GO_MODULE.findall(text)}
    return Manifest(packages={"go": f">={version[1]}", **modules} if version else modules)


def _read_cargo_toml(text: str) -> Manifest:
    """Read the names of the dependencies."""
    import tomllib

    data = tomllib.loads(text)
    parts = (data, table(data, "workspace"), *table(data, "target").values())
    tables = (table(part, f"{kind}dependencies") for part in parts for kind in ("", "dev-", "build-"))
    return Manifest(packages={package_key(name): "" for names in tables for name in names})


def _read_gradle_or_maven(text: str) -> Manifest:
    """Read the versions of Java and of Spring Boot's Gradle plugin. Other dependencies are not read."""
    found = {"spring-boot": _SPRING_BOOT_VERSION.search(text), "java": _JAVA_VERSION.search(text)}
    return Manifest(packages={name: version[1] for name, version in found.items() if version})


# The reader of each kind of manifest, by its lower-case file name.
_READERS: dict[str, Callable[[str], Manifest]] = {
    "package.json": _read_package_json,
    "pyproject.toml": _read_pyproject,
    "requirements.txt": lambda text: Manifest(packages=_parse_requirements(text.splitlines())),
    "go.mod": _read_go_mod,
    "cargo.toml": _read_cargo_toml,
    ".nvmrc": lambda text: Manifest(packages={"node": text.strip()}),
    ".python-version": lambda text: Manifest(packages={"python": text.strip()}),
    **dict.fromkeys(("makefile", "gnumakefile"), _read_makefile),
    **dict.fromkeys(("justfile", ".justfile"), _read_justfile),
    **dict.fromkeys(("build.gradle", "build.gradle.kts", "pom.xml"), _read_gradle_or_maven),
}


def _reader_key(path: str) -> str:
    """Return the key to look up in `_READERS`. Variants such as `requirements/dev.in` count as `requirements.txt`."""
    name = path.rpartition("/")[2].lower()
    return "requirements.txt" if "requirements" in path and _REQUIREMENTS_FILE.search(path) else name


def is_manifest(path: str) -> bool:
    """Return whether `read_manifest` can read the file. Manifests under `node_modules` do not count."""
    return _reader_key(path) in _READERS and "node_modules/" not in path


@cached
def read_manifest(path: str, text: str) -> Manifest | None:
    """Return what a manifest declares, or None if it cannot be parsed. `is_manifest(path)` must be true."""
    try:
        return _READERS[_reader_key(path)](text)
    except (ValueError, RecursionError):
        return None
