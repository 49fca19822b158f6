"""Commands that query, export and serve the graph."""

from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument, Option, Typer

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_result, print_rows
from eurovoc_kg.cli.terminal import note

commands = Typer()

Parameters = Annotated[o.Many, Option(metavar="NAME=VALUE", help="Set a query parameter.")]


@commands.command()
def query(
    query: Annotated[str | None, Argument(metavar="[NAME|FILE|TEXT]", help="A query.")] = None,
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    param: Parameters = None,
    label_language: o.LabelLanguage = None,
    show: Annotated[bool, Option("--show", help="Only print the SPARQL.")] = False,
    timeout: Annotated[
        float | None,
        Option(
            metavar="SECONDS", min=0.1, help="Time limit. [default: 60 with SERVICE, else none]"
        ),
    ] = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Run a named query, or SPARQL of your own. Without arguments, list the named queries.

    Example: eurovoc-kg query documents-about --param concept=aquaculture -w demo-kg
    """
    from eurovoc_kg.graph.queries import find_query

    if query is None:
        print_rows(("name", "parameters", "question"), _named_queries(), layout)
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
    graph: o.Graph,
    target: Annotated[
        str,
        Argument(
            metavar="FILE|URL",
            help=".ttl .nt .nq .trig .jsonld or .rdf, then .gz; or a Graph Store's address.",
        ),
    ],
    layer: Annotated[
        o.Many, Option(metavar="NAME", help="Only this layer; may be repeated.")
    ] = None,
    min_score: Annotated[
        float | None, Option(metavar="SCORE", help="Leave out lower scores.")
    ] = None,
    query: Annotated[
        str | None, Option(metavar="FILE|TEXT", help="Only what this CONSTRUCT makes.")
    ] = None,
    param: Parameters = None,
    subjects: Annotated[
        bool, Option("--subjects", help="Only dct:subject, said of the works' own IRIs.")
    ] = False,
    with_suggestions: Annotated[
        bool, Option("--with-suggestions", help="With --subjects: where nobody assigned any.")
    ] = False,
    licence: Annotated[
        str | None, Option("--licence", "--license", metavar="IRI", help="The dataset's licence.")
    ] = None,
    title: Annotated[str | None, Option(help="The dataset's title.")] = None,
    bare: Annotated[bool, Option("--bare", help="Omit the dataset's description.")] = False,
    revised: Annotated[
        bool, Option("--revised", help="The thesaurus with the accepted proposals applied.")
    ] = False,
    graph_name: Annotated[
        str | None,
        Option("--graph", metavar="IRI|default", help="The Graph Store's graph to replace."),
    ] = None,
    timeout: Annotated[
        float | None,
        Option(metavar="SECONDS", min=0.1, help="Wait for the Graph Store. [default: 600]"),
    ] = None,
) -> None:
    """Write the graph as RDF, or send it to a Graph Store.

    Example: eurovoc-kg export graph.ttl -w demo-kg
    """
    if with_suggestions and not subjects:
        raise InputError("--with-suggestions goes with --subjects.")
    if subjects:
        if any((layer, min_score, query, param, revised)):
            raise InputError("--subjects takes no other choice of triples.")
        if with_suggestions:
            stale = {x.layer: x.stale for x in graph.status()}
            if "suggestions" not in stale:
                raise InputError("The workspace has no suggestions. Run `eurovoc-kg index` first.")
            if stale["suggestions"]:  # A new or changed work has none yet.
                for record in graph.index().left_out:
                    note(f"Left out {record}.")
        query, param = "export/work-subjects", ["subjects=suggested"] if with_suggestions else []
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
        if any((layer, min_score, query, licence, title, graph_name)):
            raise InputError("--revised writes the whole thesaurus, and takes no other choice.")
        mapping = graph.export_revised(target)
        note(f"Wrote {target}, and the documents' new descriptors to {mapping}.")
    elif target.lower().startswith(("http://", "https://")):
        triples, name = graph.push(target, graph=graph_name, timeout=timeout, **choice)
        note(f"The graph {name} now holds {counted(triples, 'triple')}.")
    elif graph_name:
        raise InputError("--graph names a graph on a server, and the target is a file.")
    else:
        triples = graph.export(target, **choice)
        note(f"Wrote {counted(triples, 'triple')} to {target}.")


@commands.command()
def serve(
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. Visitors can read everything.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, Option(envvar="EUROVOC_KG_TOKEN", help="Visitors need it to write.")
    ] = None,
    read_only: Annotated[bool, Option("--read-only", help="Allow no changes.")] = False,
    allow_host: Annotated[
        o.Many, Option(metavar="NAME", help="A host name of this server.")
    ] = None,
    allow_origin: Annotated[
        o.Many, Option(metavar="URL", help="A site whose scripts may use /sparql.")
    ] = None,
    allow_service: Annotated[
        o.Many, Option(metavar="HOST", help="A host that SERVICE may call.")
    ] = None,
    query_timeout: Annotated[float, Option(metavar="SECONDS", help="Limit per query.")] = 30,
    query_memory: Annotated[int, Option(metavar="MB", help="Limit per query.")] = 2000,
) -> None:
    """Start the web workbench, SPARQL endpoint and APIs.

    Example: eurovoc-kg serve --port 8000 -w demo-kg
    """
    from eurovoc_kg.web.options import ServerOptions
    from eurovoc_kg.web.server import serve as run

    options = ServerOptions(
        workspace.expanduser(),
        host,
        port,
        token,
        read_only,
        allow_host or (),
        allow_origin or (),
        allow_service or (),
        query_timeout,
        query_memory,
    )

    def announce(address: str) -> None:
        if not options.is_private:
            writing = "Changes need the token." if options.takes_writes else "It is read-only."
            note(f"Anyone who can reach this server can read the whole workspace. {writing}")
        print(f"Serving at {address}", flush=True)

    run(options, announce)


def _named_queries() -> Iterator[dict[str, Any]]:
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
