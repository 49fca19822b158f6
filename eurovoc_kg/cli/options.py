"""Arguments and options that several commands take."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.settings import Cleaning, Formula, Level, Method, TopicModel
from eurovoc_kg.cli.shared_parameters import MadeBy

if TYPE_CHECKING:
    from eurovoc_kg.api import KnowledgeGraph
    from eurovoc_kg.api.session import Session
    from eurovoc_kg.sources.corpus import Corpus


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSONL = "jsonl"


DEFAULT_WORKSPACE = Path("kg")
Many = list[str] | None
"""The values of an option that may be repeated, or None if it was not given."""

Workspace = Annotated[Path, Option("--workspace", "-w", metavar="DIR", help="Workspace folder.")]
Output = Annotated[Format, Option("--format", help="How results are printed.")]
LabelLanguage = Annotated[str | None, Option(metavar="CODE", help="Language of the labels shown.")]
Who = Annotated[str | None, Option(metavar="NAME", help="Who decided. [default: your login]")]
BaseIri = Annotated[str | None, Option(metavar="IRI", help="Prefix of a new workspace's IRIs.")]
Seed = Annotated[int | None, Option(help="Seed of all random choices. [default: 0]")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="If not Unicode, as in windows-1252.")]
ModelFile = Annotated[Path | None, Option(metavar="FILE", help="An exported model, or standard.")]


def _indexer_settings(
    indexer: Annotated[Method | None, Option(help="All parts, or one. [default: ensemble]")] = None,
    formula: Annotated[Formula | None, Option(help="Scores associates. [default: mix]")] = None,
) -> dict[str, Any]:
    return {"indexer": indexer, "formula": formula}


def _audit_settings(
    level: Annotated[
        Level | None, Option(help="The categories to compare topics with. [default: top-term]")
    ] = None,
    topic_model: Annotated[
        TopicModel | None, Option(help="How topics are found. [default: gibbs]")
    ] = None,
    cleaning: Annotated[
        Cleaning | None,
        Option(help="paper keeps only spaCy's nouns, adjectives and adverbs. [default: fast]"),
    ] = None,
    topics: Annotated[int | None, Option(help="How many. [default: 0, one per category]")] = None,
) -> dict[str, Any]:
    return {"level": level, "topic_model": topic_model, "cleaning": cleaning, "topics": topics}


IndexerSettings = Annotated[dict[str, Any], MadeBy(_indexer_settings)]
AuditSettings = Annotated[dict[str, Any], MadeBy(_audit_settings)]


def _connect(context: Context, address: str | None) -> str | None:
    if address is not None:
        from eurovoc_kg.base.workers.cluster import on_cluster

        context.with_resource(on_cluster(address))
    return address


Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", callback=_connect, help="Work on this Dask cluster.")
]
"""A command only declares this option. The callback keeps the cluster connected while it runs."""


def open_graph(workspace: Workspace = DEFAULT_WORKSPACE) -> "KnowledgeGraph":
    return _open_or_create(workspace)


def _open_or_create(
    workspace: Workspace = DEFAULT_WORKSPACE, base_iri: BaseIri = None
) -> "KnowledgeGraph":
    from eurovoc_kg.api import KnowledgeGraph

    return KnowledgeGraph(workspace, base_iri=base_iri)


def _open_session(workspace: Workspace = DEFAULT_WORKSPACE) -> "Session":
    from eurovoc_kg.api.suggesting import open_session

    return open_session(workspace)


OptionalWorkspace = Annotated[
    Path | None,
    Option("--workspace", "-w", metavar="DIR", help="Workspace folder. [default: kg, if there]"),
]


def _open_if_there(workspace: OptionalWorkspace = None) -> "KnowledgeGraph":
    from eurovoc_kg.api import KnowledgeGraph

    return KnowledgeGraph(workspace)


def _workspace_if_named(workspace: OptionalWorkspace = None) -> Path | None:
    return workspace


NamedWorkspace = Annotated[Path | None, MadeBy(_workspace_if_named)]
BareSession = Annotated["Session", MadeBy(_open_session)]
"""For a command that would otherwise spend much of its time importing the whole API."""
Graph = Annotated["KnowledgeGraph", MadeBy(open_graph)]
OptionalGraph = Annotated["KnowledgeGraph", MadeBy(_open_if_there)]
"""For a command that uses the standard model where there is no workspace."""
NewGraph = Annotated["KnowledgeGraph", MadeBy(_open_or_create)]
"""For a command that may create the workspace."""

_SOURCES_HELP = (
    "Files, folders, archives, addresses, SPARQL endpoints, CELEX numbers, "
    "- for standard input, or eurlex57k, eurlex:YEAR, cellar-titles, "
    "jrc-acquis:LANGUAGE, multieurlex:LANGUAGE."
)
_COLUMN_HELP = "Which column or key holds the id, text, title, language, date or subjects."


def _corpus(
    corpus: Annotated[Many, Argument(metavar="SOURCE...", help=_SOURCES_HELP)],
    language: Annotated[
        str | None, Option(metavar="CODE", help="For texts that state none. [default: detect]")
    ] = None,
    encoding: Encoding = None,
    column: Annotated[Many, Option(metavar="FIELD=NAME", help=_COLUMN_HELP)] = None,
    date_order: Annotated[
        str | None, Option(metavar="dmy|mdy", help="How to read dates such as 01/02/2024.")
    ] = None,
    input_format: Annotated[
        str | None, Option(metavar="NAME", help="If a file's name does not show it: csv, jex, ...")
    ] = None,
    select: Annotated[
        str | None,
        Option(metavar="FILE|TEXT", help="For any RDF: a SELECT of ?id, ?title, ?text, ..."),
    ] = None,
) -> "Corpus":
    from eurovoc_kg.sources.corpus import Corpus

    columns = dict(map(_field_and_column, column or ()))
    return Corpus(
        corpus or [],
        language,
        encoding,
        columns=columns,
        date_order=date_order,
        input_format=input_format,
        select=select,
    )


def _field_and_column(written: str) -> tuple[str, str]:
    field, _, column = written.partition("=")
    if not column.strip():
        raise InputError(f"Write --column FIELD=NAME, as in text=Abstract, not {written!r}.")
    return field.strip().lower(), column


Sources = Annotated["Corpus", MadeBy(_corpus)]
OptionalSources = Annotated["Corpus", MadeBy(partial(_corpus, corpus=None))]
