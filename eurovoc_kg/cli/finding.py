"""Commands that find documents and concepts: by search, by similarity and on maps."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from eurovoc_kg.base.atomic import check_ending
from eurovoc_kg.base.messages import counted, first_few
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_result, print_rows
from eurovoc_kg.cli.terminal import note, note_outcome, printable
from eurovoc_kg.cli.texts import IdOrSource, TextLanguage, highlighted, source_and_language

if TYPE_CHECKING:
    from eurovoc_kg.search.engine import Hit

commands = Typer()

_HIT_COLUMNS = ("id", "language", "score", "date", "title", "snippet", "descriptors")
_CONCEPT_COLUMNS = ("uri", "label", "kind", "match", "matched", "matched_language", "successors")

Limit = Annotated[int, Option(metavar="N", help="How many results.")]
MapFile = Annotated[Path, Option("--output", "-o", metavar="FILE", help="The HTML file to write.")]


@commands.command()
def search(
    graph: o.Graph,
    text: Annotated[o.Many, Argument(metavar="TEXT", help='Words, "a phrase", -without.')] = None,
    concept: Annotated[
        o.Many,
        Option(
            "--concept",
            metavar="CONCEPT",
            help="About this, or a narrower term.",
        ),
    ] = None,
    language: Annotated[
        str | None,
        Option(
            "--in-language", "--language", metavar="CODE", help="Only documents in this language."
        ),
    ] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="From this year or date.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Up to this year or date.")] = None,
    place: Annotated[
        o.Many, Option("--place", metavar="NAME", help="A place they mention.")
    ] = None,
    cluster: Annotated[int | None, Option(metavar="N", help="In this cluster of the map.")] = None,
    assigned_only: Annotated[
        bool, Option("--assigned-only", help="Count only the subjects that people gave.")
    ] = False,
    newest_first: Annotated[bool, Option("--newest-first", help="Order by date.")] = False,
    facets: Annotated[
        bool, Option("--facets", help="List how the hits divide, in place of the hits.")
    ] = False,
    limit: Limit = 10,
    label_language: o.LabelLanguage = None,
    layout: o.Output = o.Format.TABLE,
    scheduler: o.Scheduler = None,
) -> None:
    """Find documents by words or descriptor, in any language.

    Example: eurovoc-kg search cod quota --since 2010 -w demo-kg
    """
    found = graph.search(
        " ".join(text or ()),
        concepts=concept or (),
        language=language,
        since=since,
        until=until,
        place=place,
        cluster=cluster,
        assigned_only=assigned_only,
        newest_first=newest_first,
        facets=facets,
        limit=limit,
        label_language=label_language,
    )
    if facets:
        counts = ({"facet": name, **x._asdict()} for name, xs in found.facets.items() for x in xs)
        print_rows(("facet", "label", "documents", "value"), counts, layout)
    elif layout == o.Format.TABLE:
        for hit in found:
            _print_hit(hit)
    else:
        rows = [
            asdict(hit) | {"snippet": hit.snippet.text, "marks": hit.snippet.marks}
            if layout == o.Format.JSONL
            else asdict(hit)
            | {"snippet": hit.snippet.marked(), "descriptors": "; ".join(hit.descriptors.values())}
            for hit in found
        ]
        print_rows(_HIT_COLUMNS, rows, layout)
    if not found.all_words:
        note("No document has all of the words; these have some.")
    labels = list(found.descriptors.values())
    about = f", counting those about {first_few(labels)}" if labels else ""
    note(f"Found {counted(found.total, 'document')}{about}.")


@commands.command()
def concepts(
    graph: o.Graph,
    text: Annotated[
        list[str], Argument(metavar="TEXT", help="A label or part of one, an id or an IRI.")
    ],
    language: Annotated[
        str | None, Option(metavar="CODE", help="Only labels in this language.")
    ] = None,
    label_language: o.LabelLanguage = None,
    limit: Limit = 10,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Find concepts of the thesaurus. Case and accents do not matter.

    Example: eurovoc-kg concepts wind -w demo-kg
    """
    found = graph.concepts(
        " ".join(text), language=language, label_language=label_language, limit=limit
    )
    rows = [asdict(hit) for hit in found]
    if layout != o.Format.JSONL:
        rows = [row | {"successors": " ".join(row["successors"])} for row in rows]
    print_rows(_CONCEPT_COLUMNS, rows, layout)


@commands.command()
def relate(
    graph: o.Graph,
    neighbours: Annotated[int | None, Option(help="Links per document. [default: 5]")] = None,
    full: Annotated[bool, Option("--full", help="Redo all, not only new documents.")] = False,
    scheduler: o.Scheduler = None,
) -> None:
    """Link each document to its translations and similar ones.

    Example: eurovoc-kg relate -w demo-kg
    """
    note_outcome(graph.relate(neighbours=neighbours, full=full))


@commands.command()
def similar(
    graph: o.Graph,
    source: IdOrSource,
    language: TextLanguage = None,
    in_language: Annotated[
        str | None, Option(metavar="CODE", help="Only documents in this language.")
    ] = None,
    limit: Annotated[
        int | None, Option(metavar="N", help="How many to list. [default: as in relate]")
    ] = None,
    label_language: o.LabelLanguage = None,
    encoding: o.Encoding = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """List a document's translations, then similar documents.

    Example: eurovoc-kg similar demo-089 -w demo-kg
    """
    text, language = source_and_language(graph, source, language, encoding)
    found = graph.similar(
        text, language=language, in_language=in_language, limit=limit, label_language=label_language
    )
    print_result(found, layout)


@commands.command("map")
def document_map(
    graph: o.Graph,
    output: MapFile = Path("map.html"),
    clusters: Annotated[
        int | None, Option(metavar="N", help="How many clusters. [default: automatic]")
    ] = None,
    label_language: o.LabelLanguage = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Draw a map of the documents by subject. It also lists the map's clusters.

    Example: eurovoc-kg map --output map.html -w demo-kg
    """
    check_ending(output.expanduser(), ".html", ".htm")
    drawn = graph.document_map(clusters=clusters, label_language=label_language)
    graph.write_map(drawn, output)
    rows = ({"number": x.number, "documents": x.size, "name": x.name} for x in drawn.clusters)
    print_rows(("number", "documents", "name"), rows, layout)
    note(f"Wrote {output}.")


@commands.command()
def map_places(
    graph: o.Graph,
    output: MapFile = Path("places.html"),
    label_language: o.LabelLanguage = None,
    layout: o.Output = o.Format.TABLE,
    scheduler: o.Scheduler = None,
) -> None:
    """Draw a map of the places that the documents mention. It also lists them.

    Example: eurovoc-kg map-places --output places.html -w demo-kg
    """
    check_ending(output.expanduser(), ".html", ".htm")
    drawn = graph.place_map(label_language=label_language)
    graph.write_map(drawn, output)
    shown = [x for x in drawn.places if x.is_country or layout != o.Format.TABLE]
    print_rows(("label", "country", "documents", "mentions", "uri"), map(asdict, shown), layout)
    note(f"Wrote {output}.")


def _print_hit(hit: "Hit") -> None:
    facts = ", ".join(filter(None, (hit.language, hit.date)))
    print(printable(f"{hit.id} ({facts})  {hit.title}".rstrip()))
    print(f"    {highlighted(hit.snippet)}")
    if hit.descriptors:
        print(printable(f"    About: {', '.join(hit.descriptors.values())}"))
    print()
