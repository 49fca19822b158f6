"""Commands that add and remove documents."""

from typing import TYPE_CHECKING, Annotated

import typer

from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.corpus_options import takes_corpus
from eurovoc_kg.cli.terminal import report

if TYPE_CHECKING:
    from eurovoc_kg.sources.corpus import Corpus

commands = typer.Typer()


@commands.command()
@takes_corpus()
def add(
    corpus: "Corpus",
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    base_iri: o.BaseIri = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Add documents. The same id and language replaces the fields that it states."""
    report(o.open_graph(workspace, base_iri).add(corpus))


@commands.command()
def remove(
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    language: o.Version = None,
) -> None:
    """Remove documents, and all that is said about them."""
    report(o.open_graph(workspace).remove(*ids, language=language))
