"""Commands that find documents and concepts."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from eurovoc_kg.base.messages import counted, first_few
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import note, printable
from eurovoc_kg.cli.texts import highlighted

if TYPE_CHECKING:
    from eurovoc_kg.search.engine import Hit

commands = typer.Typer()

Limit = Annotated[int, typer.Option(metavar="N", help="How many results.")]


@commands.command()
def search(
    text: Annotated[
        list[str] | None, typer.Argument(metavar="TEXT", help='Words, "a phrase", -without.')
    ] = None,
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    concept: Annotated[
        list[str] | None,
        typer.Option("--concept", metavar="CONCEPT", help="About this, or a narrower term."),
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(
            "--in-language", "--language", metavar="CODE", help="Only documents in this language."
        ),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="A year, month or day.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Up to and including.")] = None,
    place: Annotated[
        str | None, typer.Option(metavar="NAME", help="Mentioning this country or city.")
    ] = None,
    limit: Limit = 10,
    label_language: o.LabelLanguage = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Find documents by words or by descriptor, in any language."""
    found = o.open_graph(workspace).search(
        " ".join(text or ()),
        concepts=concept or (),
        language=language,
        since=since,
        until=until,
        place=place,
        limit=limit,
        label_language=label_language,
    )
    if layout == o.Format.TABLE:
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
        print_rows(
            ("id", "language", "score", "date", "title", "snippet", "descriptors"), rows, layout
        )
    if not found.all_words:
        note("No document has all of the words; these have some.")
    about = (
        f", counting those about {first_few(list(found.descriptors.values()))}"
        if found.descriptors
        else ""
    )
    note(f"Found {counted(found.total, 'document')}{about}.")


@commands.command()
def concepts(
    text: Annotated[
        list[str], typer.Argument(metavar="TEXT", help="A label or part of one, an id or an IRI.")
    ],
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Search only labels in this language.")
    ] = None,
    label_language: o.LabelLanguage = None,
    limit: Limit = 10,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Look concepts up, whatever the case or accents."""
    graph = o.open_graph(workspace)
    found = graph.concepts(
        " ".join(text), language=language, label_language=label_language, limit=limit
    )
    rows = [asdict(hit) for hit in found]
    if layout != o.Format.JSONL:
        rows = [row | {"successors": " ".join(row["successors"])} for row in rows]
    print_rows(
        ("uri", "label", "kind", "match", "matched", "matched_language", "successors"), rows, layout
    )


def _print_hit(hit: "Hit") -> None:
    facts = ", ".join(filter(None, (hit.language, hit.date)))
    print(printable(f"{hit.id} ({facts})  {hit.title}".rstrip()))
    print(f"    {highlighted(hit.snippet)}")
    if hit.descriptors:
        print(printable(f"    About: {', '.join(hit.descriptors.values())}"))
    print()
