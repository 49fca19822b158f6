"""Commands that draw a collection."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from eurovoc_kg.base.atomic import check_ending
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import note

commands = typer.Typer()

Page = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="The HTML file to write.")
]


@commands.command("map")
def document_map(
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    output: Page = Path("map.html"),
    clusters: Annotated[
        int | None, typer.Option(metavar="N", help="How many. [default: by the collection's size]")
    ] = None,
    label_language: o.LabelLanguage = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Draw the documents by subject, and list the clusters."""
    check_ending(output.expanduser(), ".html", ".htm")
    graph = o.open_graph(workspace)
    drawn = graph.document_map(clusters=clusters, label_language=label_language)
    graph.write_map(drawn, output)
    rows = ({"number": x.number, "documents": x.size, "name": x.name} for x in drawn.clusters)
    print_rows(("number", "documents", "name"), rows, layout)
    note(f"Wrote {output}.")


@commands.command()
def map_places(
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    output: Page = Path("places.html"),
    label_language: o.LabelLanguage = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Draw the places that the documents mention, and list them."""
    check_ending(output.expanduser(), ".html", ".htm")
    graph = o.open_graph(workspace)
    drawn = graph.place_map(label_language=label_language)
    graph.write_map(drawn, output)
    shown = [x for x in drawn.places if x.is_country or layout != o.Format.TABLE]
    print_rows(("label", "country", "documents", "mentions", "uri"), map(asdict, shown), layout)
    note(f"Wrote {output}.")
