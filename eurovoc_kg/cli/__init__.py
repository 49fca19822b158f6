"""The `eurovoc-kg` command. Nothing heavy is imported until a command runs."""

import gc
import os
import sys

import typer

from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.cli import (
    auditing,
    building,
    checking,
    demo,
    documents,
    evaluating,
    harvesting,
    indexing,
    linking,
    mapmaking,
    monitoring,
    profiling,
    querying,
    relating,
    searching,
    serving,
)
from eurovoc_kg.cli.terminal import complain, reporting

app = typer.Typer(
    help="Index documents with EuroVoc, audit the thesaurus, and query both as a knowledge graph.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (
    demo,
    building,
    documents,
    harvesting,
    monitoring,
    indexing,
    evaluating,
    relating,
    searching,
    profiling,
    mapmaking,
    auditing,
    checking,
    linking,
    querying,
    serving,
):
    app.add_typer(module.commands)


def main() -> None:
    # Vocabularies are millions of small objects, which the collector would walk again and again.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        # Labels come in 27 languages, whatever the code page of a pipe.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with reporting():
            app(prog_name="eurovoc-kg")
    except EurovocKgError as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        place = f"Cannot use {error.filename}: " if error.filename else ""
        complain(f"{place}{error.strerror or error}.")
        sys.exit(1)
    except Exception as error:
        if os.environ.get("EUROVOC_KG_DEBUG"):
            raise
        complain(f"{type(error).__name__}: {error}. Set EUROVOC_KG_DEBUG=1 to see where it arose.")
        sys.exit(1)
