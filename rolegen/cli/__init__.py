"""The command line: the only layer that prints or exits. Commands import what they need when they run."""

import io
import os
import sys
from typing import Annotated

import typer

from rolegen import __version__
from rolegen.cli import audit, eject, gate, importing, init, lint, listing, render, rules, sharing, verify
from rolegen.cli.common import REFUSED, Directory, complain
from rolegen.core.findings import Refusal, refusal

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(init.init)
app.command("import")(importing.import_roles)
app.command()(sharing.add)
app.command()(sharing.update)
app.command()(render.render)
app.command()(lint.lint)
app.command()(audit.audit)
app.add_typer(gate.app, name="gate")
app.command()(verify.verify)
app.command("list")(listing.list_roles)
app.command()(listing.clients)
app.command()(listing.schema)
app.command()(rules.rules)
app.command()(rules.explain)
app.command()(eject.eject)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"rolegen {__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
def _options(
    directory: Directory = None,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Render, lint and audit the subagent roles of coding agents.

    Exit codes: 0 fine; 1 findings, stale output or a closed gate; 2 the command could not do its job.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        app(prog_name="rolegen")
    except Refusal as refused:
        complain(refused.findings, refused.root)
        sys.exit(REFUSED)
    except Exception as error:
        if os.environ.get("ROLEGEN_DEBUG"):
            raise
        is_ours = not isinstance(error, OSError)
        hint = "this is a bug in rolegen; ROLEGEN_DEBUG=1 shows where" if is_ours else "check the path and its rights"
        complain(refusal(f"{type(error).__name__}: {error}", hint).findings)
        sys.exit(REFUSED)
