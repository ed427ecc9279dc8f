"""List the commands in `--help` under headings."""

from typing import Any

from typer.core import TyperGroup

# A command's summary is the first sentence of its docstring, cut at this many characters.
_MAX_SUMMARY = 110


class SectionedGroup(TyperGroup):
    """A group that lists each command under its `rich_help_panel`, without importing rich."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        width = max(map(len, self.commands))
        for name, command in self.commands.items():
            heading = getattr(command, "rich_help_panel", None) or "Commands"
            sections.setdefault(heading, []).append((name.ljust(width), command.get_short_help_str(_MAX_SUMMARY)))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)
