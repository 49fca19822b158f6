"""The command that fetches acts from EUR-Lex."""

from collections import Counter
from typing import Annotated

import typer
from typer import Argument, Option

from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import PARTLY_DONE, note

commands = typer.Typer()


@commands.command()
def harvest(
    acts: Annotated[
        list[str] | None,
        Argument(metavar="ACT...", help="CELEX numbers, ELIs, EUR-Lex addresses, or a list file."),
    ] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Acts of this date or later.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Of this date or earlier.")] = None,
    types: Annotated[
        list[str] | None,
        Option("--type", metavar="TYPE", help="regulation, directive, decision, ..., or one code."),
    ] = None,
    about: Annotated[
        list[str] | None, Option(metavar="DESCRIPTOR", help="Acts indexed with this descriptor.")
    ] = None,
    languages: Annotated[
        list[str] | None, Option("--language", metavar="CODE", help="As in en,fr. [default: en]")
    ] = None,
    limit: Annotated[int | None, Option(help="At most this many acts.")] = None,
    refresh: Annotated[bool, Option("--refresh", help="Fetch those already held too.")] = False,
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    base_iri: o.BaseIri = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Add acts from EUR-Lex with their official descriptors. Run it again to resume."""
    outcome = o.open_graph(workspace, base_iri).harvest(
        *(acts or ()),
        since=since,
        until=until,
        types=types or (),
        about=about or (),
        languages=languages or (),
        limit=limit,
        refresh=refresh,
    )
    print_rows(("id", "language", "status", "detail"), (f._asdict() for f in outcome.fates), layout)
    counts = Counter(fate.status for fate in outcome.fates)
    summary = ", ".join(f"{number:,} {status}" for status, number in counts.items())
    note(f"Documents: {summary}." if counts else "Cellar has no act that meets all conditions.")
    if outcome.left_out:
        raise typer.Exit(PARTLY_DONE if len(outcome.left_out) < len(outcome.fates) else 1)
