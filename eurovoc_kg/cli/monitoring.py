"""Commands for news monitoring."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import finish, note

if TYPE_CHECKING:
    from eurovoc_kg.api import KnowledgeGraph

commands = typer.Typer()
_ADDRESSES = Argument(metavar="ADDRESS...", help="Feeds, pages, or a file that lists them.")


@commands.command()
def follow(
    addresses: Annotated[list[str] | None, _ADDRESSES] = None,
    about: Annotated[
        list[str] | None,
        Option(metavar="DESCRIPTOR", help="Keep pages that name it or a narrower term."),
    ] = None,
    words: Annotated[
        list[str] | None, Option("--word", metavar="TEXT", help="Keep pages with this phrase.")
    ] = None,
    min_score: Annotated[float, Option(help="Relevance that a page needs, below 1.")] = 0.0,
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    base_iri: o.BaseIri = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Remember news feeds and their subject, for `monitor`. Alone, list them."""
    graph = o.open_graph(workspace, base_iri)
    if addresses:
        graph.follow(*addresses, about=about or (), words=words or (), min_score=min_score)
    elif about or words:
        raise InputError("Give the addresses that --about and --word are for.")
    _list_feeds(graph, layout)


@commands.command()
def unfollow(
    addresses: Annotated[list[str], _ADDRESSES], workspace: o.Workspace = o.DEFAULT_WORKSPACE
) -> None:
    """Stop following feeds. The articles that were kept stay."""
    graph = o.open_graph(workspace)
    graph.unfollow(*addresses)
    note(f"Following {counted(len(graph.feeds()), 'feed')}.")


@commands.command()
def monitor(
    limit: Annotated[int, Option(help="New pages to read of each feed.")] = 200,
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Read what is new in the feeds, keep what matches, and list it by relevance."""
    news = o.open_graph(workspace).monitor(limit=limit)
    rows = [article._asdict() for article in news.articles]
    if layout != o.Format.JSONL:
        rows = [{**row, "terms": ", ".join(row["terms"][:5])} for row in rows]
    if rows or layout == o.Format.CSV:
        print_rows(("score", "date", "language", "title", "terms", "id"), rows, layout)
    note(f"Read {counted(news.pages_read, 'new page')} and kept {len(rows):,}.")
    finish(news.left_out)


def _list_feeds(graph: "KnowledgeGraph", layout: o.Format) -> None:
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
