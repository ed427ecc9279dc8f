"""The command line: the only layer that prints or exits. Commands import what they need when they run."""

import io
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from rolegen import __version__
from rolegen.cli.common import EXIT_REFUSED, Directory, SectionedGroup, print_findings
from rolegen.core.cache import Cache
from rolegen.core.findings import Refusal, refusal

_FIRST_STEPS, _DAILY_USE, _REFERENCE = "First steps", "Daily use", "Reference"
# Each command's heading in `--help`, its module in this package, and its name there.
COMMANDS = {
    "lint": (_FIRST_STEPS, "lint", "lint"),
    "init": (_FIRST_STEPS, "init", "init"),
    "import": (_FIRST_STEPS, "importing", "import_roles"),
    "render": (_FIRST_STEPS, "render", "render"),
    "audit": (_DAILY_USE, "audit", "audit"),
    "factcheck": (_DAILY_USE, "factcheck", "factcheck"),
    "list": (_DAILY_USE, "reference", "list_roles"),
    "explain": (_DAILY_USE, "reference", "explain"),
    "gate": (_DAILY_USE, "gate", "app"),
    "rules": (_REFERENCE, "reference", "rules"),
    "clients": (_REFERENCE, "reference", "clients"),
    "schema": (_REFERENCE, "reference", "schema"),
    "lsp": (_REFERENCE, "lint", "lsp"),
    "add": (_REFERENCE, "sharing", "add"),
    "update": (_REFERENCE, "sharing", "update"),
    "eject": (_REFERENCE, "render", "eject"),
    "verify": (_REFERENCE, "verify", "verify"),
}


def _app(names: Iterable[str]) -> typer.Typer:
    """Return the command line with these commands. Each one that is left out makes start-up faster."""
    app = typer.Typer(cls=SectionedGroup, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})(_options)
    for name in names:
        heading, module, attribute = COMMANDS[name]
        command = getattr(import_module(f"{__name__}.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=heading)
        else:
            app.command(name, rich_help_panel=heading)(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"rolegen {__version__}")
        raise typer.Exit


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
    named = [name for name in sys.argv[1:2] if name in COMMANDS]  # `--help` and completion need every command
    cache = Cache()
    # The entry point keeps cycles from being collected. The system frees the results at exit, many times faster.
    cache.results[main][()] = cache
    try:
        with cache.active():
            _app(named or COMMANDS)(prog_name="rolegen")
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
