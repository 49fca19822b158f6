"""The layout of `--help`. The formatter is typed `Any`, since Typer keeps its class private."""

from itertools import groupby
from typing import Any

from typer.core import TyperCommand, TyperGroup


class GroupedCommands(TyperGroup):
    """Lists the commands under their headings, each with the first sentence of its docstring."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        commands: list[Any] = list(self.commands.values())
        width = max(map(len, self.commands))
        for heading, group in groupby(commands, lambda command: command.rich_help_panel):
            with formatter.section(heading):
                formatter.write_dl(
                    [(x.name.ljust(width), x.get_short_help_str(100)) for x in group]
                )


class CommandWithExample(TyperCommand):
    """Prints the example that ends a docstring on one line, so that it can be copied."""

    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        description, _, example = (self.help or "").rpartition("\n\n")
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(description)
        formatter.write(f"\n  {example}\n")
