"""`rolegen rules` and `rolegen explain`."""

from typing import Annotated, Literal

import typer

from rolegen.cli.common import Directory, paint, print_json
from rolegen.core.findings import Place, nearest, refusal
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
    name: Annotated[str, typer.Argument(help="A rule id such as `unknown-tool`, or a spec key such as `gate.covers`.")],
    directory: Directory = None,
) -> None:
    """Explain a lint rule, with a bad and a good example, or a key of the spec."""
    from rolegen.lint.catalogue import manual
    from rolegen.lint.engine import check_ids
    from rolegen.lint.rules import RULES
    from rolegen.lint.spec_keys import key_manual, key_names, keys_named

    if name not in RULES:
        if keys := keys_named(name):
            print("\n".join(key_manual(*entry) for entry in keys.items()), end="")
            return
        close = nearest(name, [*RULES, *key_names()])
        if close and close not in RULES:
            raise refusal(f"there is no rule or spec key `{name}`", f"did you mean `{close}`?")
    check_ids([(name, Place(""))])
    print(manual(RULES[name]), end="")
