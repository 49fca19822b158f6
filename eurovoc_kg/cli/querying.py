"""Commands that query and export."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_result, print_rows
from eurovoc_kg.cli.terminal import note

commands = typer.Typer()

Parameters = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Set a parameter of the query.")
]


@commands.command()
def query(
    query: Annotated[str | None, typer.Argument(metavar="[NAME|FILE|TEXT]")] = None,
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    param: Parameters = None,
    label_language: o.LabelLanguage = None,
    show: Annotated[bool, typer.Option("--show", help="Print the SPARQL instead.")] = False,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0.1, help="[default: 60 with SERVICE, else none]"),
    ] = None,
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
    print_result(graph.query_within(timeout, query, **arguments), layout)


@commands.command()
def export(
    target: Annotated[
        str,
        typer.Argument(
            metavar="FILE|URL",
            help=".ttl .nt .nq .trig .jsonld or .rdf, then .gz; or a Graph Store's address.",
        ),
    ],
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    layer: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this layer; may be repeated.")
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(metavar="SCORE", help="Leave out whatever scores less.")
    ] = None,
    query: Annotated[
        str | None, typer.Option(metavar="FILE|TEXT", help="Only what this CONSTRUCT makes.")
    ] = None,
    param: Parameters = None,
    licence: Annotated[
        str | None, typer.Option("--licence", "--license", metavar="IRI", help="Of the dataset.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="Of the dataset.")] = None,
    bare: Annotated[
        bool, typer.Option("--bare", help="Leave out the dataset's description.")
    ] = False,
    revised: Annotated[
        bool, typer.Option("--revised", help="The thesaurus with the accepted proposals applied.")
    ] = False,
    graph: Annotated[
        str | None, typer.Option(metavar="IRI|default", help="The Graph Store's graph to replace.")
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0.1, help="For the Graph Store. [default: 600]"),
    ] = None,
) -> None:
    """Write the graph as RDF, or send it to a SPARQL Graph Store."""
    choice: dict[str, Any] = {
        "layers": layer or (),
        "min_score": min_score,
        "query": query,
        "parameters": dict(map(_assignment, param or ())),
        "licence": licence,
        "title": title,
        "described": not bare,
    }
    if revised:
        if any((layer, min_score, query, licence, title, graph)):
            raise InputError("--revised writes the whole thesaurus, and takes no other choice.")
        mapping = o.open_graph(workspace).export_revised(target)
        note(f"Wrote {target}, and the documents' new descriptors to {mapping}.")
    elif target.lower().startswith(("http://", "https://")):
        triples, name = o.open_graph(workspace).push(target, graph=graph, timeout=timeout, **choice)
        note(f"The graph {name} now holds {counted(triples, 'triple')}.")
    elif graph:
        raise InputError("--graph names a graph on a server, and the target is a file.")
    else:
        triples = o.open_graph(workspace).export(target, **choice)
        note(f"Wrote {counted(triples, 'triple')} to {target}.")


def _questions() -> Iterator[dict[str, Any]]:
    from eurovoc_kg.graph.queries import questions

    for name, found in questions().items():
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
