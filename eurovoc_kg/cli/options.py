"""Arguments and options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from eurovoc_kg.base.settings import Cleaning, Formula, Level, Method, TopicModel

if TYPE_CHECKING:
    from eurovoc_kg.api import KnowledgeGraph


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSONL = "jsonl"


DEFAULT_WORKSPACE = Path("kg")

Workspace = Annotated[
    Path, Option("--workspace", "-w", metavar="DIR", help="The workspace folder.")
]
Output = Annotated[Format, Option("--format", help="How results are printed.")]
LabelLanguage = Annotated[str | None, Option(metavar="CODE", help="Of the labels shown.")]
Version = Annotated[str | None, Option(metavar="CODE", help="Which language version is meant.")]
BaseIri = Annotated[
    str | None, Option(metavar="IRI", help="Under which a new workspace mints IRIs.")
]
Seed = Annotated[int | None, Option(help="For everything random. [default: 0]")]
IndexerChoice = Annotated[Method | None, Option(help="Or one part alone. [default: ensemble]")]
ModelFile = Annotated[
    Path | None, Option(metavar="FILE", help="An exported model, in place of the workspace's.")
]
FormulaChoice = Annotated[Formula | None, Option(help="For associate lists. [default: mix]")]
Neighbours = Annotated[int | None, Option(help="Similarity edges a document. [default: 5]")]
CleaningChoice = Annotated[
    Cleaning | None,
    Option(help="paper keeps spaCy's nouns, adjectives and adverbs. [default: fast]"),
]
LevelChoice = Annotated[Level | None, Option(help="Of the categories. [default: top-term]")]
TopicModelChoice = Annotated[
    TopicModel | None, Option(help="The paper used gensim. [default: tomotopy]")
]
TopicCount = Annotated[int | None, Option(help="How many topics. [default: 0, one a category]")]


def _connect(context: Context, address: str | None) -> str | None:
    if address is not None:
        from eurovoc_kg.base.workers.cluster import on_cluster

        context.with_resource(on_cluster(address))
    return address


Scheduler = Annotated[
    str | None,
    Option(
        metavar="ADDRESS", callback=_connect, help="Of a Dask cluster, for the per-document work."
    ),
]
"""The command only declares it: the connection is open for as long as the command runs."""


def open_graph(workspace: Path, base_iri: str | None = None) -> "KnowledgeGraph":
    from eurovoc_kg.api import KnowledgeGraph

    return KnowledgeGraph(workspace, base_iri=base_iri)
