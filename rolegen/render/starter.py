"""The spec that `init` writes, with zones that fit the project."""

from collections.abc import Container

from rolegen.clients import CLIENTS
from rolegen.core.files import Change, relative
from rolegen.core.findings import refusal
from rolegen.core.workspace import Workspace
from rolegen.project.layout import is_product_code
from rolegen.render import support_files
from rolegen.render.guard import refuse_home
from rolegen.render.support_files import schema_files
from rolegen.render.templates import fill
from rolegen.spec.model import SPEC_NAMES
from rolegen.spec.targets import DEFAULT_TARGETS
from rolegen.spec.values import glob_fault

_USUAL_CODE_FOLDERS = ("src", "lib", "app", "tests", "test")
_MANIFESTS = ("pyproject.toml", "package.json", "Cargo.toml", "go.mod", "go.sum", "pom.xml")
_PROSE = "!**/*.{md,rst,adoc}"
_DEPENDENCY_BOTS = ["dependabot[bot]", "renovate[bot]", "pre-commit-ci[bot]"]


def product_zone(workspace: Workspace) -> list[str]:
    """Return the globs of the product: the top-level folders and files with code, and manifests.

    If the project has no code yet, the folders are `src` and `tests`.
    """
    code = [path for path in workspace.visible_files() if is_product_code(path)]
    folders = {path.partition("/")[0] for path in code if "/" in path}
    folders |= {name for name in _USUAL_CODE_FOLDERS if workspace.is_folder(name) and not workspace.is_link(name)}
    zone = [f"{name}/**" for name in sorted(folders)]
    top_level_extensions = {path.rpartition(".")[2] for path in code if "/" not in path}
    zone += [f"*.{extension}" for extension in sorted(top_level_extensions)]
    zone = [glob for glob in zone if not glob_fault(glob) and glob[0] != "!"] or ["src/**", "tests/**"]
    return zone + [name for name in _MANIFESTS if workspace.is_file(name)]


def unused_verdict_glob(workspace: Workspace, glob: str, taken: Container[str] = ()) -> str:
    """Return a glob for the verdicts that matches none of the project's files, which would count as verdicts."""
    while workspace.matching(glob) or glob in taken:
        folder, _, name = glob.rpartition("/")
        glob = f"{folder}/gate-{name}"
    return glob


def targets_for(workspace: Workspace) -> list[str]:
    """Return the default clients, and any other client that has files in the project."""
    return [name for name, client in CLIENTS.items() if name in DEFAULT_TARGETS or client.is_used_in(workspace)]


def preset_text(workspace: Workspace, preset: str, lang: str) -> str:
    """Return a preset's spec, filled in with this project's folders and clients."""
    docs = "doc" if workspace.is_folder("doc") and not workspace.is_folder("docs") else "docs"
    if workspace.is_link(docs) and workspace.resolve(docs).is_relative_to(workspace.root):
        docs = relative(workspace.resolve(docs), workspace.root)  # zones are matched against real paths
    targets = targets_for(workspace)
    delegation = sorted({CLIENTS[name].main_agent.delegation_file(workspace) for name in targets})
    code = product_zone(workspace)
    values = {
        "product": code + ["README.md"] * workspace.is_file("README.md"),
        "covers": [*code, _PROSE],
        "bots": _DEPENDENCY_BOTS,
        "verdicts": lambda name: unused_verdict_glob(workspace, f"{docs}/{name}-*.md"),
        "docs": docs,
        "lang": lang,
        "delegation": delegation,
        "targets": targets,
    }
    return fill(f"{lang}/presets/{preset}.yaml.j2", **values)


def starter_files(workspace: Workspace, preset: str, lang: str) -> list[Change]:
    """Return the files that `init` creates: the spec and its schema. Raises `Refusal` if there already is a spec."""
    for name in SPEC_NAMES:
        if workspace.has_entry(name):
            raise refusal(f"{name} already exists, and init never overwrites", "edit it, or move it away first")
    refuse_home(workspace)
    text = preset_text(workspace, preset, lang)
    return [*schema_files(workspace), Change(SPEC_NAMES[0], None, (support_files.MODELINE + text).encode())]
