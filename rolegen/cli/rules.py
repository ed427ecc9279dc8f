"""`rolegen rules` and `rolegen explain`."""

from typing import Annotated, Literal

import typer

from rolegen.cli.common import Directory, paint, print_json
from rolegen.core.findings import Place
from rolegen.core.terminal import table


def rules(
    format: Annotated[Literal["text", "json", "markdown"], typer.Option(help="The output format.")] = "text",
    directory: Directory = None,
) -> None:
    """List the rules that `rolegen lint` checks."""
    from rolegen.lint.catalogue import reference_page, summary
    from rolegen.lint.rules import RULES

    rows = [[name, rule.SEVERITY, summary(rule)] for name, rule in RULES.items()]
    if format == "json":
        listed = [dict(zip(("rule", "severity", "summary"), row, strict=True)) for row in rows]
        print_json(rules=listed)
    elif format == "markdown":
        print(reference_page())
    else:
        print(table([["RULE", "SEVERITY", "FIRES WHEN"], *rows], paint()))


def explain(
    rule: Annotated[str, typer.Argument(help="A rule id, as `rolegen lint` and `rolegen rules` print it.")],
    directory: Directory = None,
) -> None:
    """Explain one lint rule, with a bad and a good example."""
    from rolegen.lint.catalogue import manual
    from rolegen.lint.engine import check_ids
    from rolegen.lint.rules import RULES

    check_ids([(rule, Place(""))])
    print(manual(RULES[rule]), end="")
