"""The rules' documentation, built from their docstrings, for `explain`, `rules`, SARIF and docs/rules.md."""

import inspect

from rolegen.lint.rules import RULES, Rule


def summary(rule: Rule) -> str:
    """Return the first line of the rule's docstring."""
    return (rule.__doc__ or "").partition("\n")[0]


def overview(rule: Rule) -> str:
    """Return the summary and the paragraph after it on one line, without a last sentence that introduces a list."""
    text = " ".join(" ".join((rule.__doc__ or "").split("\n\n")[:2]).split())
    return text[: text.rfind(". ") + 1] if text.endswith(":") else text


def manual(rule: Rule) -> str:
    """Return the rule's full documentation as a Markdown section."""
    text = inspect.cleandoc(rule.__doc__ or "")
    return f"## {rule.ID}\n\nSeverity: {rule.SEVERITY}. {text}\n"


def reference_page() -> str:
    """Return the text of docs/rules.md: a table of the rules, then the manual of each."""
    rows = [f"| [`{name}`](#{name}) | {rule.SEVERITY} | {summary(rule)} |" for name, rule in RULES.items()]
    head = [
        "# Rules",
        "",
        "<!-- Written by `rolegen rules --format markdown`. Edit the rules' docstrings. -->",
        "",
    ]
    table = ["| Rule | Severity | Fires when |", "|---|---|---|", *rows, ""]
    return "\n".join([*head, *table, *map(manual, RULES.values())]).rstrip("\n")
