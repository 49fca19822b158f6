"""Commands for similar documents."""

from typing import Annotated

import typer

from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_result
from eurovoc_kg.cli.terminal import report
from eurovoc_kg.cli.texts import Encoding, IdOrSource, TextLanguage, named_text

commands = typer.Typer()


@commands.command()
def relate(
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    neighbours: o.Neighbours = None,
    full: Annotated[
        bool, typer.Option("--full", help="Redo all documents, not only the new ones.")
    ] = False,
    scheduler: o.Scheduler = None,
) -> None:
    """Link each document to its translations and neighbours."""
    report(o.open_graph(workspace).relate(neighbours=neighbours, full=full))


@commands.command()
def similar(
    source: IdOrSource,
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    language: TextLanguage = None,
    in_language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Only documents in this language.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="How many neighbours. [default: as in relate]")
    ] = None,
    label_language: o.LabelLanguage = None,
    encoding: Encoding = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """List a document's translations, then its neighbours."""
    graph = o.open_graph(workspace)
    text, language = named_text(graph, source, language, encoding)
    found = graph.similar(
        text, language=language, in_language=in_language, limit=limit, label_language=label_language
    )
    print_result(found, layout)
