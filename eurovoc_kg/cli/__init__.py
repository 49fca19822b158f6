"""The `eurovoc-kg` command. Nothing heavy is imported until a command runs."""

import atexit
import gc
import os
import sys
from functools import cache

import typer

from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.cli import (
    auditing,
    catalogue,
    confirming,
    documents,
    encoder,
    finding,
    indexing,
    linking,
    profiling,
    publishing,
    releases,
    starting,
)
from eurovoc_kg.cli.help import CommandWithExample, GroupedCommands
from eurovoc_kg.cli.shared_parameters import expanded
from eurovoc_kg.cli.terminal import note, reporting

GROUPS = {
    "Get started": starting,
    "Collect documents": documents,
    "Index documents with descriptors": indexing,
    "Settle final subjects": confirming,
    "Prepare a machine for a trained model": encoder,
    "Write a catalogue": catalogue,
    "Find documents and concepts": finding,
    "See what a document says": profiling,
    "Audit the thesaurus": auditing,
    "Compare releases of the thesaurus": releases,
    "Link to other data": linking,
    "Query and publish": publishing,
}
"""Each heading of `--help`, with the module that has its commands."""


@cache
def application(only: str = "") -> typer.Typer:
    """All commands, or `only` one, if there is one of that name. Setting each up takes time."""
    app = typer.Typer(
        cls=GroupedCommands,
        callback=lambda: None,  # Without one, a single command would lose its name.
        help="Index documents with EuroVoc, audit the thesaurus, and query both as a knowledge "
        "graph.",
        epilog="New here? Run `eurovoc-kg demo`. It builds demo-kg, the workspace that the "
        "examples use. `eurovoc-kg COMMAND --help` shows a command's options and an example.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    commands = {
        command.name or command.callback.__name__.replace("_", "-"): (heading, command.callback)
        for heading, module in GROUPS.items()
        for command in module.commands.registered_commands
    }
    for name in [only] if only in commands else commands:
        heading, function = commands[name]
        app.command(name, cls=CommandWithExample, rich_help_panel=heading)(expanded(function))
    return app


def __getattr__(name: str) -> typer.Typer:
    """`app` has all commands, and is made only if it is asked for."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return application()


def main() -> None:
    # Vocabularies are millions of small objects, so frequent garbage collection is slow.
    gc.set_threshold(400_000)
    atexit.register(gc.freeze)  # Nor need they be searched for garbage at the end.
    for stream in (sys.stdout, sys.stderr):
        # Labels come in 27 languages, which a pipe's default encoding may not cover.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with reporting():
            application(*sys.argv[1:2])(prog_name="eurovoc-kg")
    except EurovocKgError as error:
        note(f"Error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        place = f"Cannot use {error.filename}: " if error.filename else ""
        note(f"Error: {place}{error.strerror or error}.")
        sys.exit(1)
    except Exception as error:
        if os.environ.get("EUROVOC_KG_DEBUG"):
            raise
        advice = "Set EUROVOC_KG_DEBUG=1 to see where it arose."
        note(f"Error: {type(error).__name__}: {error}. {advice}")
        sys.exit(1)
