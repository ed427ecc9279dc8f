"""`rolegen lsp`."""

import gc
from importlib.util import find_spec
from typing import Annotated

import typer

from rolegen.cli.common import Directory
from rolegen.core.findings import refusal


def lsp(
    stdio: Annotated[bool, typer.Option("--stdio", help="Has no effect. Some editors pass it.")] = False,
    directory: Directory = None,
) -> None:
    """Run the language server, which shows lint's findings in an editor.

    The editor starts this command, and talks to it on standard input and output.
    """
    if find_spec("pygls") is None:
        hint = "install rolegen with its `lsp` extra: `pip install '.[lsp]'` in a clone of rolegen"
        raise refusal("the language server needs the package pygls, which is not installed", hint)
    from rolegen.lsp.server import serve

    gc.enable()  # The entry point turns it off, because the other commands are short.
    serve()
