"""The command line: the only layer that prints or exits. Commands import what they need when they run."""

import io
import os
import sys
from typing import Annotated

import typer

from rolegen import __version__
from rolegen.cli import audit, factcheck, gate, importing, init, lint, reference, render, sharing, verify
from rolegen.cli.common import EXIT_REFUSED, Directory, SectionedGroup, print_findings
from rolegen.core.cache import Cache
from rolegen.core.findings import Refusal, refusal

_FIRST_STEPS, _DAILY_USE, _REFERENCE = "First steps", "Daily use", "Reference"

app = typer.Typer(cls=SectionedGroup, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command(rich_help_panel=_FIRST_STEPS)(lint.lint)
app.command(rich_help_panel=_FIRST_STEPS)(init.init)
app.command("import", rich_help_panel=_FIRST_STEPS)(importing.import_roles)
app.command(rich_help_panel=_FIRST_STEPS)(render.render)

app.add_typer(gate.app, name="gate", rich_help_panel=_DAILY_USE)
app.command(rich_help_panel=_DAILY_USE)(audit.audit)
app.command(rich_help_panel=_DAILY_USE)(factcheck.factcheck)
app.command("list", rich_help_panel=_DAILY_USE)(reference.list_roles)
app.command(rich_help_panel=_DAILY_USE)(reference.explain)

app.command(rich_help_panel=_REFERENCE)(reference.rules)
app.command(rich_help_panel=_REFERENCE)(reference.clients)
app.command(rich_help_panel=_REFERENCE)(reference.schema)
app.command(rich_help_panel=_REFERENCE)(lint.lsp)
app.command(rich_help_panel=_REFERENCE)(sharing.add)
app.command(rich_help_panel=_REFERENCE)(sharing.update)
app.command(rich_help_panel=_REFERENCE)(render.eject)
app.command(rich_help_panel=_REFERENCE)(verify.verify)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"rolegen {__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
def _options(
    directory: Directory = None,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Check and generate the subagent roles of coding agents such as Claude Code, Cursor and Codex.

    A role is a file that defines a subagent: when to call it, what it does, and which files it may write. rolegen can
    check the roles that you have, or generate them for every coding agent from one file, rolegen.yaml (the spec).

    If you have roles, start with `rolegen lint`. If you have none, run `rolegen init`, then `rolegen render`.

    Exit codes: 0 success; 1 a check found a problem; 2 the command could not run.
    """


def main() -> None:
    """Run the command line. Any error is printed without a traceback, unless ROLEGEN_DEBUG is set, and exits 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        with Cache().active():
            app(prog_name="rolegen")
    except Refusal as refused:
        print_findings(refused.findings, refused.root)
        sys.exit(EXIT_REFUSED)
    except Exception as error:
        if os.environ.get("ROLEGEN_DEBUG"):
            raise
        if isinstance(error, OSError):
            hint = "check the path and its permissions"
        else:
            hint = "this is a bug in rolegen; set ROLEGEN_DEBUG=1 to see the traceback"
        print_findings(refusal(f"{type(error).__name__}: {error}", hint).findings)
        sys.exit(EXIT_REFUSED)
