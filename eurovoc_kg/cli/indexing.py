"""Commands that suggest descriptors, and score the suggestions."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.catalogue import SheetFile, note_sheet
from eurovoc_kg.cli.tables import print_rows, rounded
from eurovoc_kg.cli.terminal import finish, note, note_outcome

if TYPE_CHECKING:
    from eurovoc_kg.evaluation.evaluator import Evaluation
    from eurovoc_kg.indexing.explanation import Explanation
    from eurovoc_kg.indexing.indexer import Indexed

commands = Typer()

_Undo = Annotated[bool, Option("--undo", help="Take this back.")]
_MATCHES = {"exact": "", "bt-nt": " +BT/NT", "bt-nt-rt": " +RT"}
_HEADLINES = {
    "rp": "RP@5",
    "ndcg": "nDCG@5",
    "micro-precision": "micro-P",
    "micro-recall": "micro-R",
    "micro-f1": "micro-F1",
}


@commands.command()
def train(
    graph: o.Graph,
    settings: o.IndexerSettings,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME|FOLDER|none", help="A sentence encoder to use. [default: none]"),
    ] = None,
    seed: o.Seed = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Learn from the documents that have descriptors.

    After `load standard` or `load MODEL.zip`, it learns only a local layer over that model.

    Example: eurovoc-kg train -w demo-kg
    """
    note_outcome(graph.train(seed=seed, encoder=encoder, **settings))


@commands.command()
def index(graph: o.Graph, scheduler: o.Scheduler = None) -> None:
    """Store suggested descriptors for every document.

    Example: eurovoc-kg index -w demo-kg
    """
    note_outcome(graph.index())


@commands.command()
def suggest(
    workspace: o.NamedWorkspace,
    corpus: o.Sources,
    settings: o.IndexerSettings,
    limit: Annotated[
        int | None, Option(metavar="N", help="Exactly N per document. [default: as many as fit]")
    ] = None,
    exclude: Annotated[o.Many, Option(metavar="CONCEPT", help="Never suggest this.")] = None,
    exclude_subtree: Annotated[
        o.Many, Option(metavar="CONCEPT", help="Never suggest this or its narrower terms.")
    ] = None,
    label_language: Annotated[
        o.Many, Option(metavar="CODE", help="Languages of the labels. [default: the text's]")
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Show the evidence.")] = False,
    model: o.ModelFile = None,
    output: SheetFile = None,
    layout: o.Output = o.Format.TABLE,
    scheduler: o.Scheduler = None,
) -> None:
    """Suggest descriptors for new texts, and store nothing.

    Where there is no workspace, it uses the standard model that `setup` makes.

    Example: eurovoc-kg suggest note.txt --explain -w demo-kg
    """
    from eurovoc_kg.api.suggesting import open_session, suggest_each

    languages = [code for given in label_language or () for code in given.split(",")]
    indexed = suggest_each(
        open_session(workspace),
        corpus,
        model=model,
        limit=limit,
        exclude=exclude or (),
        exclude_subtrees=exclude_subtree or (),
        label_languages=languages,
        explain=explain,
        **settings,
    )
    if output:
        from eurovoc_kg.api import KnowledgeGraph

        note_sheet(output, KnowledgeGraph(workspace).write_sheet(output, indexed, corpus))
    elif layout == o.Format.JSONL:
        print_rows((), (_record(one, explain) for one in indexed), layout)
    else:
        columns = ("id", "language", "uri", "label", "score", *(["evidence"] if explain else []))
        print_rows(columns, [row for one in indexed for row in _rows(one)], layout)
    finish(corpus.left_out)


@commands.command()
def synonym(
    graph: o.Graph,
    concept: Annotated[str, Argument(help="A descriptor's label, id or IRI.")],
    terms: Annotated[list[str], Argument(metavar="TERM...", help="Words or phrases that mean it.")],
    language: Annotated[
        str | None, Option(metavar="CODE", help="Only in texts of this language. [default: all]")
    ] = None,
    undo: _Undo = False,
    who: o.Who = None,
) -> None:
    """Have a descriptor suggested where texts use your terms.

    Example: eurovoc-kg synonym aquaculture "sea cage" -w demo-kg
    """
    for change in graph.synonym(concept, *terms, language=language, undo=undo, who=who):
        note(change)


@commands.command()
def ban(
    graph: o.Graph,
    concepts: Annotated[list[str], Argument(metavar="CONCEPT...", help="Labels, ids or IRIs.")],
    undo: _Undo = False,
    who: o.Who = None,
) -> None:
    """Never have these descriptors suggested.

    Example: eurovoc-kg ban "fishing vessel" -w demo-kg
    """
    for change in graph.ban(*concepts, undo=undo, who=who):
        note(change)


@commands.command()
def export_model(graph: o.Graph, file: Annotated[Path, Argument(help="A .zip file.")]) -> None:
    """Write the model as one file. `suggest --model` and `load` read it.

    Example: eurovoc-kg export-model model.zip -w demo-kg
    """
    graph.export_model(file)
    note(f"Wrote {file}.")


@commands.command()
def evaluate(
    graph: o.OptionalGraph,
    corpus: o.OptionalSources,
    settings: o.IndexerSettings,
    folds: Annotated[int | None, Option(metavar="K", help="Cross-validate in K folds.")] = None,
    from_year: Annotated[
        int | None, Option(metavar="YEAR", help="Train before this year, and test from it on.")
    ] = None,
    model: o.ModelFile = None,
    layout: o.Output = o.Format.TABLE,
    scheduler: o.Scheduler = None,
) -> None:
    """Score suggestions against the documents' own descriptors.

    Example: eurovoc-kg evaluate --folds 3 -w demo-kg
    """
    evaluation = graph.evaluate(corpus, folds=folds, from_year=from_year, model=model, **settings)
    for reason, count in evaluation.skipped.items():
        note(f"Not scored: {counted(count, 'document')} {reason}.")
    if layout == o.Format.TABLE:
        _print_tables(evaluation)
    else:
        rows = [rounded(asdict(found)) for found in evaluation.measurements]
        print_rows(list(rows[0]), rows, layout)
    finish(corpus.left_out)


@commands.command()
def reviews(
    graph: o.Graph,
    agreement: Annotated[
        bool, Option("--agreement", help="List how well reviewers agree instead.")
    ] = False,
    blind_only: Annotated[bool, Option("--blind-only", help="Only blind reviews.")] = False,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Score suggestions by the verdicts of reviewers. They review in the workbench: see `serve`.

    Example: eurovoc-kg reviews -w demo-kg
    """
    from eurovoc_kg.evaluation.reviews import Agreement, Precision

    scores = graph.review_scores(blind_only=blind_only)
    rows = (rounded(row._asdict()) for row in (scores.agreement if agreement else scores.precision))
    print_rows((Agreement if agreement else Precision)._fields, rows, layout)
    note(f"From {counted(scores.reviews, 'complete review')}.")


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
    # The evidence's offsets refer to the extracted text, not to the file, so that text is included.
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
    def with_offsets(spans: list[Any]) -> list[str]:
        first = {span.text.lower(): f"{span.text} @{span.start}" for span in reversed(spans)}
        return list(reversed(first.values()))

    parts = {
        "label": with_offsets(explanation.label_matches[:3]),
        "words": with_offsets([word.spans[0] for word in explanation.words[:4]]),
        "meaning": [explanation.meaning.text] if explanation.meaning else [],
        "like": [neighbour.id for neighbour in explanation.similar_documents[:2]],
    }
    return "; ".join(f"{name}: {', '.join(found)}" for name, found in parts.items() if found)


def _print_tables(evaluation: "Evaluation") -> None:
    def percent(value: float) -> str:
        return f"{100 * value:.1f}"

    subsets = {found.subset: found.documents for found in evaluation.measurements}
    summary = [
        {"subset": subset, "documents": documents}
        | {
            title: percent(evaluation.value(metric, subset=subset))
            for metric, title in _HEADLINES.items()
        }
        for subset, documents in subsets.items()
    ]
    by_rank = [
        {"rank": str(rank)}
        | {
            metric[0].upper() + suffix: percent(evaluation.value(metric, rank, match=match))
            for match, suffix in _MATCHES.items()
            for metric in ("precision", "recall", "f1")
        }
        for rank in range(1, 11)
    ]
    print_rows(list(summary[0]), summary, o.Format.TABLE)
    print()
    print_rows(list(by_rank[0]), by_rank, o.Format.TABLE)
    for found in evaluation.measurements:
        if found.metric == "calibration-error":
            print(f"\nExpected calibration error of the top {found.rank}: {found.value:.3f}")
