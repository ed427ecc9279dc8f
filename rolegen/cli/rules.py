"""`rolegen rules` and `rolegen explain`."""

from typing import Annotated, Literal

import typer

from rolegen.cli.common import Directory, emit, paint
from rolegen.core.findings import Place
from rolegen.core.terminal import table


def rules(
    format: Annotated[Literal["text", "json", "markdown"], typer.Option(help="The output's form.")] = "text",
    directory: Directory = None,
) -> None:
    """List the linter's rules."""
    from rolegen.lint.catalogue import reference_page, summary
    from rolegen.lint.rules import RULES

    rows = [[name, rule.SEVERITY, summary(rule)] for name, rule in RULES.items()]
    if format == "json":
        listed = [dict(zip(("rule", "severity", "summary"), row, strict=True)) for row in rows]
        emit(rules=listed)
    else:
        print(reference_page() if format == "markdown" else table([["RULE", "SEVERITY", "FIRES WHEN"], *rows], paint()))


def explain(rule: Annotated[str, typer.Argument(help="A rule's id.")], directory: Directory = None) -> None:
    """Say what a rule finds and why, with a bad and a good sample."""
    from rolegen.lint.catalogue import manual
    from rolegen.lint.engine import check_ids
    from rolegen.lint.rules import RULES

    check_ids([(rule, Place(""))])
    print(manual(RULES[rule]), end="")
