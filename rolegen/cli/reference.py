"""The commands that look things up: `list`, `clients`, `schema`, `rules` and `explain`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rolegen.cli.common import Directory, paint, print_json, say, workspace
from rolegen.core.files import relative
from rolegen.core.findings import Place, clip, nearest, refusal
from rolegen.core.terminal import table


def list_roles(
    path: Annotated[Path | None, typer.Option(metavar="FILE", help="Only the roles that may write FILE.")] = None,
    format: Annotated[Literal["text", "json", "mermaid"], typer.Option(help="The output format.")] = "text",
    directory: Directory = None,
) -> None:
    """List the roles, with when each is called and which files it may write.

    Each coding agent has a column that says what happens if the role writes any other file:

    \b
    prevented        The write is denied.
    edits prevented  The editing tools are denied, but the shell can still write.
    detected         The write succeeds, and is reported when the role stops.
    advice           The limit is stated in the prompt, but not enforced.
    open             The role has no limit.

    TOKENS estimates what the role's description adds to every conversation, and what its prompt adds to each call.
    """
    from rolegen.audit import overview
    from rolegen.clients import CLIENTS
    from rolegen.project.load import whole_project
    from rolegen.project.root import project_root
    from rolegen.spec.targets import DEFAULT_TARGETS

    project = whole_project(project_root(workspace()))
    path_fields: dict[str, object] = {}
    if path:
        file = relative(path.resolve(), project.root)
        if file.startswith("../"):
            raise refusal(f"{path} is outside the project", "name a file inside it")
        rows, main_agent_may_write = overview.writers_of(project, file)
        path_fields = {"path": file, "main_agent": main_agent_may_write}
    else:
        rows = overview.rows(project)
    if format == "json":
        print_json(
            **path_fields, roles=[row._asdict() for row in rows], description_tokens=overview.description_tokens(rows)
        )
    elif format == "mermaid":
        print(overview.as_mermaid(rows))
    elif path:
        writers = list(dict.fromkeys(row.name for row in rows))
        if main_agent_may_write:
            writers.append("the main agent")
        say(f"{file} may be written by: {', '.join(writers) or 'nobody'}")
    else:
        shown_clients = [name for name in CLIENTS if name in DEFAULT_TARGETS or any(name in row.held for row in rows)]
        head = ["ROLE", "KIND", "WRITES", *(name.upper() for name in shown_clients), "TOKENS", "CALLED"]
        cells = [
            [
                row.name,
                row.kind,
                ", ".join(row.write),
                *(row.held.get(name, "-") for name in shown_clients),
                f"{row.description_tokens:,} + {row.prompt_tokens:,}",
                clip(row.description, 100),
            ]
            for row in rows
        ]
        print(table([head, *cells], paint()))
        total = max(overview.description_tokens(rows).values(), default=0)
        say(f"TOKENS is description + prompt. The descriptions add about {total:,} tokens to every conversation.")


def schema(
    role: Annotated[bool, typer.Option("--role", help="Print the schema of a single-role file instead.")] = False,
    directory: Directory = None,
) -> None:
    """Print the JSON Schema of rolegen.yaml, for editors and validators."""
    from rolegen.render.support_files import schema_text

    print(schema_text(role), end="")


def clients(directory: Directory = None) -> None:
    """List the supported coding agents, and what rolegen can enforce on each.

    The table is in Markdown, and applies with `enforce: true`. A role's zone is the paths that it may write.
    "Prevented" means that a write is denied. "Detected" means that it succeeds, and is reported afterwards.
    """
    from rolegen.render.enforcement import as_markdown

    print(as_markdown())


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
    from rolegen.lint.catalogue import key_manual, key_names, keys_named, manual
    from rolegen.lint.engine import check_ids
    from rolegen.lint.rules import RULES

    if name not in RULES:
        if keys := keys_named(name):
            print("\n".join(key_manual(*entry) for entry in keys.items()), end="")
            return
        close = nearest(name, [*RULES, *key_names()])
        if close and close not in RULES:
            raise refusal(f"there is no rule or spec key `{name}`", f"did you mean `{close}`?")
    check_ids([(name, Place(""))])
    print(manual(RULES[name]), end="")
