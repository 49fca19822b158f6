"""Commands that query and export."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_result, print_rows
from eurovoc_kg.cli.terminal import note
from eurovoc_kg.errors import InputError
from eurovoc_kg.wording import counted

commands = typer.Typer()


@commands.command()
def query(
    query: Annotated[str | None, typer.Argument(metavar="[NAME|FILE|TEXT]")] = None,
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Set a parameter.")
    ] = None,
    label_language: o.LabelLanguage = None,
    show: Annotated[bool, typer.Option("--show", help="Print the SPARQL instead.")] = False,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Run SPARQL. Alone, list the named queries."""
    from eurovoc_kg.graph.queries import find_query

    if query is None:
        print_rows(("name", "parameters", "question"), _questions(), layout)
        return
    found = find_query(query)
    if show:
        print(found.text, end="")
        return
    graph, arguments = o.open_graph(workspace), dict(map(_assignment, param or ()))
    if label_language and "labelLanguage" in found.parameters:
        arguments["labelLanguage"] = graph.label_language(label_language)
    print_result(graph.query(query, **arguments), layout)


@commands.command()
def export(
    file: Annotated[Path, typer.Argument(help=".ttl .nt .nq .trig .jsonld or .rdf, then .gz.")],
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    layer: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this layer; may be repeated.")
    ] = None,
) -> None:
    """Write the graph as RDF."""
    triples = o.open_graph(workspace).export(file, layers=layer or ())
    note(f"Wrote {counted(triples, 'triple')} to {file}.")


def _questions() -> Iterator[dict[str, Any]]:
    from eurovoc_kg.graph.queries import named_queries

    for name, found in named_queries().items():
        if "/" not in name:
            shown = (
                f"{key}={default}" if default else key
                for key, default in found.parameters.items()
                if key != "labelLanguage"
            )
            yield {"name": name, "parameters": " ".join(shown), "question": found.description}


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"Write --param as NAME=VALUE, not {text!r}.")
    return name.lstrip("?"), value
