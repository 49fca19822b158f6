"""Commands that assign descriptors."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.corpus_options import takes_corpus
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import finish, note, report

if TYPE_CHECKING:
    from eurovoc_kg.indexing.explanation import Explanation
    from eurovoc_kg.indexing.indexer import Indexed
    from eurovoc_kg.sources.corpus import Corpus

commands = typer.Typer()


@commands.command()
def train(
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    seed: o.Seed = None,
    indexer: o.IndexerChoice = None,
    formula: o.FormulaChoice = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Learn from the documents that have descriptors."""
    report(o.open_graph(workspace).train(seed=seed, indexer=indexer, formula=formula))


@commands.command()
def index(workspace: o.Workspace = o.DEFAULT_WORKSPACE, scheduler: o.Scheduler = None) -> None:
    """Write suggested descriptors for every document."""
    report(o.open_graph(workspace).index())


@commands.command()
@takes_corpus()
def suggest(
    corpus: "Corpus",
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", help="Exactly N a document. [default: as many as fit]"),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="CONCEPT", help="Never suggest this.")
    ] = None,
    exclude_subtree: Annotated[
        list[str] | None, typer.Option(metavar="CONCEPT", help="Nor anything under it.")
    ] = None,
    label_language: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="Of labels; may be several. [default: the text's]"),
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Give the evidence.")] = False,
    model: o.ModelFile = None,
    indexer: o.IndexerChoice = None,
    formula: o.FormulaChoice = None,
    layout: o.Output = o.Format.TABLE,
    scheduler: o.Scheduler = None,
) -> None:
    """Rank descriptors for documents, and store nothing."""
    languages = [code for given in label_language or () for code in given.split(",")]
    indexed = o.open_graph(workspace).suggest_each(
        corpus,
        model=model,
        indexer=indexer,
        formula=formula,
        limit=limit,
        exclude=exclude or (),
        exclude_subtrees=exclude_subtree or (),
        label_languages=languages,
        explain=explain,
    )
    if layout == o.Format.JSONL:
        print_rows((), (_record(one, explain) for one in indexed), layout)
    else:
        columns = ("id", "language", "uri", "label", "score", *(["evidence"] if explain else []))
        print_rows(columns, [row for one in indexed for row in _rows(one)], layout)
    finish(corpus.left_out)


@commands.command()
def export_model(file: Path, workspace: o.Workspace = o.DEFAULT_WORKSPACE) -> None:
    """Write the model as one file, for suggest --model."""
    o.open_graph(workspace).export_model(file)
    note(f"Wrote {file}.")


def _record(indexed: "Indexed", explain: bool) -> dict[str, Any]:
    suggestions = []
    for found in indexed.suggestions:
        entry: dict[str, Any] = {"uri": found.uri, "label": found.label, "score": found.score}
        if len(found.labels) > 1:
            entry["labels"] = found.labels
        if found.explanation:
            entry["explanation"] = asdict(found.explanation)
        suggestions.append(entry)
    document = indexed.document
    # Offsets count in the text as it was read, which for most formats is not the file.
    as_read = {"title": document.title, "text": document.text} if explain else {}
    return {"id": document.id, "language": document.language, "suggestions": suggestions, **as_read}


def _rows(indexed: "Indexed") -> Iterator[dict[str, Any]]:
    if not indexed.suggestions:
        note(f"No descriptor fits {indexed.document.id}. --limit N gives the nearest anyway.")
    for found in indexed.suggestions:
        yield {
            "id": indexed.document.id,
            "language": indexed.document.language,
            "uri": found.uri,
            "label": " / ".join(found.labels.values()),
            "score": found.score,
            "evidence": found.explanation and _evidence(found.explanation),
        }


def _evidence(explanation: "Explanation") -> str:
    def placed(spans: list[Any]) -> list[str]:
        return list(
            {span.text.lower(): f"{span.text} @{span.start}" for span in reversed(spans)}.values()
        )[::-1]

    parts = {
        "label": placed(explanation.label_matches[:3]),
        "words": placed([word.spans[0] for word in explanation.words[:4]]),
        "like": [neighbour.id for neighbour in explanation.similar_documents[:2]],
    }
    return "; ".join(f"{name}: {', '.join(found)}" for name, found in parts.items() if found)
