"""Reading each kind of manifest, and recognising manifests by their paths."""

import pytest

from rolegen.project.manifests import Manifest, is_manifest, read_manifest

PACKAGE_JSON = """\
{
  "name": "storefront",
  "version": "2.4.0",
  "private": true,
  "engines": {"node": ">=20"},
  "scripts": {
    "dev": "vite",
    "build": "tsc && vite build",
    "test:unit": "vitest run"
  },
  "dependencies": {"react": "^18.3.1", "@tanstack/react-query": "~5.56.2", "JSONStream": "1.3.5"},
  "devDependencies": {"typescript": "5.6.2", "@storefront/config": "workspace:*"},
  "peerDependencies": {"react": ">=17", "react-dom": ">=17"},
  "optionalDependencies": {"fsevents": "^2.3.3"}
}
"""

PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "invoices"
version = "1.2.0"
requires-python = ">=3.11"
dependencies = [
    "Django>=5.0,<6",
    "psycopg[binary,pool] ~= 3.2",
    "typing_extensions; python_version < '3.12'",
]

[project.optional-dependencies]
pdf = ["weasyprint==62.3"]

[project.scripts]
invoices = "invoices.cli:main"

[dependency-groups]
test = ["pytest>=8"]
dev = [{include-group = "test"}, "ruff"]
"""

POETRY_PYPROJECT = """\
[tool.poetry]
name = "invoices"
version = "1.2.0"

[tool.poetry.dependencies]
python = "^3.10"
SQLAlchemy = {version = "^2.0.35", extras = ["asyncio"]}

[tool.poetry.group.dev.dependencies]
pytest = "^8.3"

[tool.poetry.group.docs.dependencies]
mkdocs = "*"
"""

REQUIREMENTS = """\
# Production dependencies
--index-url https://packages.example.com/simple
-r base.txt
-e ./vendor/billing

Flask==3.0.3 \\
    --hash=sha256:0123
celery[redis]>=5.4,<6  # The worker needs 5.4.
python_dateutil
colorama>=0.4 ; sys_platform == "win32"
ledger @ git+https://git.example.com/ledger.git@v2
https://packages.example.com/wheels/fonts-1.0-py3-none-any.whl
"""

MAKEFILE = """\
# Usage: make build
CC := gcc
PREFIX ?= /usr/local
DOCS_URL = https://docs.example.com

.PHONY: build test lint clean

build: bin/server

bin/server: main.c
\t$(CC) -o $@ main.c

test lint: build
\t@echo "running: $@"

db-reset:
\t./scripts/reset-db

clean::
\trm -rf bin
"""

JUSTFILE = """\
# Usage: just test
default:
    just --list

set shell := ["bash", "-c"]
version := "1.0"
alias t := test

[group('checks')]
test *args: build
    echo "running: tests"
    cargo test {{args}}

@build profile="debug":
    cargo build --profile {{profile}}

_setup:
    true

db-migrate:
    sqlx migrate run
"""

GO_MOD = """\
module example.com/shop/orders

go 1.22.3

toolchain go1.23.1

require (
\tgithub.com/jackc/pgx/v5 v5.7.1
\tgolang.org/x/sync v0.8.0 // indirect
)
"""

GRADLE_GROOVY = """\
plugins {
    id 'java'
    id 'org.springframework.boot' version '2.7.18'
    id 'io.spring.dependency-management' version '1.1.6'
}

version = '0.4.0'
sourceCompatibility = JavaVersion.VERSION_17

dependencies {
    implementation 'org.springframework.boot:spring-boot-starter-web'
}
"""

GRADLE_KOTLIN = """\
plugins {
    kotlin("jvm") version "2.0.20"
    id("org.springframework.boot") version "3.3.4"
}

java {
    toolchain {
        languageVersion = JavaLanguageVersion.of(21)
    }
}
"""

POM = """\
<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>orders</artifactId>
  <version>1.0.0</version>
  <properties>
    <java.version>17</java.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <version>42.7.4</version>
    </dependency>
  </dependencies>
</project>
"""


def test_package_json():
    assert read_manifest("package.json", PACKAGE_JSON) == Manifest(
        runner="npm",
        tasks={"dev", "build", "test:unit"},
        packages={
            "node": ">=20",
            "react": "^18.3.1",  # `dependencies` overrides `peerDependencies`.
            "react-dom": ">=17",
            "@tanstack/react-query": "~5.56.2",
            "jsonstream": "1.3.5",
            "typescript": "5.6.2",
            "@storefront/config": "workspace:*",
            "fsevents": "^2.3.3",
        },
    )


def test_pyproject_with_the_standard_tables():
    assert read_manifest("pyproject.toml", PYPROJECT) == Manifest(
        packages={
            "python": ">=3.11",
            "django": ">=5.0,<6",
            "psycopg": "~=3.2",
            "typing-extensions": "",
            "weasyprint": "==62.3",
            "pytest": ">=8",
            "ruff": "",
        }
    )


def test_pyproject_with_poetry_tables():
    assert read_manifest("pyproject.toml", POETRY_PYPROJECT) == Manifest(
        packages={"python": "^3.10", "sqlalchemy": "^2.0.35", "pytest": "^8.3", "mkdocs": "*"}
    )


@pytest.mark.parametrize("path", ["requirements.txt", "requirements-dev.txt", "api/requirements/prod.in"])
def test_requirements_file(path):
    assert read_manifest(path, REQUIREMENTS) == Manifest(
        packages={"flask": "==3.0.3", "celery": ">=5.4,<6", "python-dateutil": "", "colorama": ">=0.4", "ledger": ""}
    )


@pytest.mark.parametrize("path", ["Makefile", "makefile", "server/GNUmakefile"])
def test_makefile(path):
    assert read_manifest(path, MAKEFILE) == Manifest(
        runner="make", tasks={"build", "bin/server", "test", "lint", "db-reset", "clean"}
    )


@pytest.mark.parametrize("line", ["include common.mk", "-include local.mk", "test-%:", "$(PROGRAM): main.o"])
def test_a_makefile_with_an_include_or_a_computed_target_may_have_more_tasks(line):
    assert read_manifest("Makefile", f"{line}\n\nbuild:\n\tcc main.c\n") == Manifest(
        "make", {"build"}, may_have_more_tasks=True
    )


@pytest.mark.parametrize("path", ["justfile", "Justfile", ".justfile"])
def test_justfile(path):
    assert read_manifest(path, JUSTFILE) == Manifest(
        runner="just", tasks={"default", "t", "test", "build", "_setup", "db-migrate"}
    )


@pytest.mark.parametrize("line", ["import 'release.just'", "mod docs"])
def test_a_justfile_with_an_import_or_a_module_may_have_more_tasks(line):
    text = f"{line}\n\nbuild:\n    cargo build\n"
    assert read_manifest("justfile", text) == Manifest("just", {"build"}, may_have_more_tasks=True)


def test_go_mod_gives_the_minimum_version_of_go_and_the_modules():
    assert read_manifest("go.mod", GO_MOD) == Manifest(
        packages={"go": ">=1.22.3", "github.com/jackc/pgx/v5": "v5.7.1", "golang.org/x/sync": "v0.8.0"}
    )


@pytest.mark.parametrize(
    ("path", "text", "packages"),
    [
        (".nvmrc", "v20.17.0\n", {"node": "v20.17.0"}),
        (".nvmrc", "lts/iron\n", {"node": "lts/iron"}),
        (".python-version", "3.12.6\n", {"python": "3.12.6"}),
    ],
)
def test_version_file(path, text, packages):
    assert read_manifest(path, text) == Manifest(packages=packages)


def test_gradle_in_groovy():
    assert read_manifest("build.gradle", GRADLE_GROOVY) == Manifest(packages={"spring-boot": "2.7.18", "java": "17"})


def test_gradle_in_kotlin():
    assert read_manifest("build.gradle.kts", GRADLE_KOTLIN) == Manifest(packages={"spring-boot": "3.3.4", "java": "21"})


def test_maven():
    assert read_manifest("pom.xml", POM) == Manifest(packages={"java": "17"})


@pytest.mark.parametrize(
    ("path", "text"),
    [
        pytest.param("package.json", "", id="json-empty"),
        pytest.param("package.json", PACKAGE_JSON[:200], id="json-truncated"),
        pytest.param("package.json", '{"scripts": {"dev": "vite",}}', id="json-trailing-comma"),
        pytest.param("package.json", "[" * 100_000, id="json-nested-too-deeply"),
        pytest.param("pyproject.toml", PYPROJECT.replace('"ruff"]', '"ruff"'), id="toml-unclosed-list"),
        pytest.param("pyproject.toml", f"<<<<<<< HEAD\n{PYPROJECT}=======\n>>>>>>> main\n", id="toml-merge-conflict"),
        pytest.param("pyproject.toml", PYPROJECT + "[project]\n", id="toml-duplicate-table"),
    ],
)
def test_a_manifest_that_cannot_be_parsed_gives_none(path, text):
    assert read_manifest(path, text) is None


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("package.json", "[]", Manifest("npm")),
        ("package.json", '{"scripts": ["build"], "dependencies": null}', Manifest("npm")),
        ("pyproject.toml", '[project]\ndependencies = "django"\n', Manifest()),
        ("pyproject.toml", 'tool = "poetry"\n[project]\ndependencies = [5, "rich"]\n', Manifest(packages={"rich": ""})),
        ("requirements.txt", "<<<<<<< HEAD\nrich\n=======\n>>>>>>> main\n", Manifest(packages={"rich": ""})),
        ("Makefile", "This file has no targets.\n", Manifest("make")),
        ("justfile", "# No recipes yet.\n", Manifest("just")),
        ("go.mod", "module example.com/orders\n", Manifest()),
        ("build.gradle", "plugins {\n    id 'java'\n", Manifest()),
        ("pom.xml", "<project><properties><java.version>", Manifest()),
    ],
)
def test_missing_or_malformed_parts_are_skipped(path, text, expected):
    assert read_manifest(path, text) == expected


@pytest.mark.parametrize(
    "path",
    [
        "package.json",
        "apps/web/package.json",
        "pyproject.toml",
        "dev-requirements.txt",
        "requirements/prod.in",
        "go.mod",
        ".nvmrc",
        ".python-version",
        "Makefile",
        "GNUmakefile",
        "Justfile",
        ".justfile",
        "build.gradle",
        "app/build.gradle.kts",
        "pom.xml",
    ],
)
def test_manifests_are_recognised_in_any_folder(path):
    assert is_manifest(path)


@pytest.mark.parametrize(
    "path",
    [
        "package-lock.json",
        "node_modules/react/package.json",
        "apps/web/node_modules/vite/package.json",
        "docs/requirements.md",
        "notes.txt",
        "docs/requirements/2024/billing.txt",
        "go.sum",
        "Makefile.am",
        "settings.gradle",
    ],
)
def test_other_files_and_installed_packages_are_not_manifests(path):
    assert not is_manifest(path)
