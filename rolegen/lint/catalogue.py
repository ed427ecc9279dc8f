"""A rule's docstring is its documentation. `explain`, `rules`, SARIF and the docs page all read it here."""

import inspect

from rolegen.lint.rules import RULES, Rule


def summary(rule: Rule) -> str:
    return (rule.__doc__ or "").partition("\n")[0]


def manual(rule: Rule) -> str:
    text = inspect.cleandoc(rule.__doc__ or "")
    return f"## {rule.ID}\n\nSeverity: {rule.SEVERITY}. {text}\n"


def reference_page() -> str:
    rows = [f"| [`{name}`](#{name}) | {rule.SEVERITY} | {summary(rule)} |" for name, rule in RULES.items()]
    head = [
        "# Rules",
        "",
        "<!-- Written by `rolegen rules --format markdown`. Edit the rules' docstrings. -->",
        "",
    ]
    table = ["| Rule | Severity | Fires when |", "|---|---|---|", *rows, ""]
    return "\n".join([*head, *table, *map(manual, RULES.values())]).rstrip("\n")
