"""The boundaries that the import layers cannot hold."""

import ast
import re

from support.samples import REPOSITORY

from rolegen.clients import CLIENTS

PACKAGE = REPOSITORY / "rolegen"


def modules():
    return {path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}


def code_of(text):
    """Without comments and docstrings: a rule's manual has to show real files."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.unparse(tree)


def test_only_the_list_of_targets_names_a_client_outside_its_own_code():
    own = [f"{folder}/{name}" for name in (*CLIENTS, "vscode") for folder in ("clients", "guard/dialects")]
    name = re.compile("|".join(CLIENTS), re.IGNORECASE)
    others = {path: text for path, text in modules().items() if not path.startswith(tuple(own))}
    assert [path for path, text in others.items() if name.search(code_of(text))] == ["spec/targets.py"]


def test_only_the_command_line_looks_at_the_working_folder():
    asking = [path for path, text in modules().items() if re.search(r"Path\.cwd\(|os\.getcwd\(", text)]
    assert asking and all(path.startswith("cli/") for path in asking)
