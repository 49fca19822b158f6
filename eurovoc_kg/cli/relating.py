"""Commands for similar documents."""

from typing import Annotated

import typer

from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_result
from eurovoc_kg.cli.terminal import report

commands = typer.Typer()


@commands.command()
def relate(workspace: o.Workspace = o.DEFAULT_WORKSPACE, neighbours: o.Neighbours = None) -> None:
    """Link each document to its translations and neighbours."""
    report(o.open_graph(workspace).relate(neighbours=neighbours))


@commands.command()
def similar(
    id: str,
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    language: o.Version = None,
    in_language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Only documents in this language.")
    ] = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """List a document's translations, then its neighbours."""
    graph = o.open_graph(workspace)
    print_result(graph.similar(id, language=language, in_language=in_language), layout)
