"""Commands that add and remove documents: from files, from EUR-Lex and from news feeds."""

from collections import Counter
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import PARTLY_DONE, finish, note, note_outcome

commands = Typer()

_ADDRESSES = Argument(metavar="ADDRESS...", help="Feeds, pages, or a file that lists them.")


@commands.command()
def add(graph: o.NewGraph, corpus: o.Sources, scheduler: o.Scheduler = None) -> None:
    """Add documents from files, folders or the web.

    If a stored document has the same id and language, the fields that are given replace its own.

    Example: eurovoc-kg add note.txt -w demo-kg
    """
    note_outcome(graph.add(corpus))


@commands.command()
def remove(
    graph: o.Graph,
    ids: Annotated[list[str], Argument(metavar="ID...", help="The documents' ids.")],
    language: Annotated[str | None, Option(metavar="CODE", help="Only this version.")] = None,
) -> None:
    """Remove documents and all that is stored about them.

    Example: eurovoc-kg remove demo-002 -w demo-kg
    """
    note_outcome(graph.remove(*ids, language=language))


@commands.command()
def harvest(
    graph: o.NewGraph,
    acts: Annotated[
        o.Many,
        Argument(
            metavar="ACT...", help="CELEX numbers, ELIs, EUR-Lex addresses, or a file of them."
        ),
    ] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="From this date on.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Up to this date.")] = None,
    types: Annotated[
        o.Many,
        Option("--type", metavar="TYPE", help="regulation, directive, decision, ..., or one code."),
    ] = None,
    about: Annotated[o.Many, Option(metavar="DESCRIPTOR", help="Only acts about this.")] = None,
    languages: Annotated[
        o.Many, Option("--language", metavar="CODE", help="For example en,fr. [default: en]")
    ] = None,
    limit: Annotated[int | None, Option(help="At most this many acts.")] = None,
    refresh: Annotated[bool, Option("--refresh", help="Fetch stored acts again.")] = False,
    titles: Annotated[
        bool,
        Option("--titles", help="Titles without texts, by default all since 2015. Far faster."),
    ] = False,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Add acts from EUR-Lex with their official descriptors. Run it again to resume.

    Example: eurovoc-kg harvest 32016R0679 --language en,de -w demo-kg
    """
    outcome = graph.harvest(
        *(acts or ()),
        since=since,
        until=until,
        types=types or (),
        about=about or (),
        languages=languages or (),
        limit=limit,
        refresh=refresh,
        titles=titles,
    )
    if titles and outcome.documents.total():
        note_outcome(outcome)
        return
    print_rows(("id", "language", "status", "detail"), (f._asdict() for f in outcome.fates), layout)
    counts = Counter(fate.status for fate in outcome.fates)
    summary = ", ".join(f"{number:,} {status}" for status, number in counts.items())
    note(f"Documents: {summary}." if counts else "Cellar has no act that meets all conditions.")
    if outcome.left_out:
        raise Exit(PARTLY_DONE if len(outcome.left_out) < len(outcome.fates) else 1)


@commands.command()
def follow(
    graph: o.NewGraph,
    addresses: Annotated[o.Many, _ADDRESSES] = None,
    about: Annotated[
        o.Many, Option(metavar="DESCRIPTOR", help="Keep pages about it or a narrower term.")
    ] = None,
    words: Annotated[
        o.Many, Option("--word", metavar="TEXT", help="Keep pages with this phrase.")
    ] = None,
    min_score: Annotated[float, Option(help="Least relevance of a page, below 1.")] = 0.0,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Choose news feeds and subjects for `monitor`. Without arguments, list the feeds.

    Example: eurovoc-kg follow https://example.org/rss --about fisheries -w demo-kg
    """
    if addresses:
        graph.follow(*addresses, about=about or (), words=words or (), min_score=min_score)
    elif about or words:
        raise InputError("Give the addresses that --about and --word are for.")

    def label(iri: str) -> str:
        concept = graph.thesaurus.numbers.get(iri)
        return iri if concept is None else graph.thesaurus.label(concept)

    rows = (
        {
            "address": f.address,
            "about": "; ".join(map(label, f.about)),
            "words": "; ".join(f.words),
            "min_score": f.min_score,
        }
        for f in graph.feeds()
    )
    print_rows(("address", "about", "words", "min_score"), rows, layout)


@commands.command()
def unfollow(graph: o.Graph, addresses: Annotated[list[str], _ADDRESSES]) -> None:
    """Stop following news feeds. Their stored articles stay.

    Example: eurovoc-kg unfollow https://example.org/rss -w demo-kg
    """
    graph.unfollow(*addresses)
    note(f"Following {counted(len(graph.feeds()), 'feed')}.")


@commands.command()
def monitor(
    graph: o.Graph,
    limit: Annotated[int, Option(help="Most new pages to read per feed.")] = 200,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Add the feeds' new articles that match your subjects. It lists them by relevance.

    Example: eurovoc-kg monitor -w demo-kg
    """
    news = graph.monitor(limit=limit)
    rows = [article._asdict() for article in news.articles]
    if layout != o.Format.JSONL:
        rows = [{**row, "terms": ", ".join(row["terms"][:5])} for row in rows]
    if rows or layout == o.Format.CSV:
        print_rows(("score", "date", "language", "title", "terms", "id"), rows, layout)
    note(f"Read {counted(news.pages_read, 'new page')} and kept {len(rows):,}.")
    finish(news.left_out)
