"""The command that scores an indexer."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.corpus_options import takes_corpus
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import finish, note

if TYPE_CHECKING:
    from eurovoc_kg.evaluation.evaluator import Evaluation
    from eurovoc_kg.sources.corpus import Corpus

commands = typer.Typer()
_MATCHES = {"exact": "", "bt-nt": " +BT/NT", "bt-nt-rt": " +RT"}
_HEADLINES = {
    "rp": "RP@5",
    "ndcg": "nDCG@5",
    "micro-precision": "micro-P",
    "micro-recall": "micro-R",
    "micro-f1": "micro-F1",
}


@commands.command()
@takes_corpus(required=False)
def evaluate(
    corpus: "Corpus",
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    folds: Annotated[
        int | None, typer.Option(metavar="K", help="Train and test on K folds.")
    ] = None,
    from_year: Annotated[
        int | None,
        typer.Option(metavar="YEAR", help="Train before this year, and test from it on."),
    ] = None,
    model: o.ModelFile = None,
    indexer: o.IndexerChoice = None,
    formula: o.FormulaChoice = None,
    layout: o.Output = o.Format.TABLE,
    scheduler: o.Scheduler = None,
) -> None:
    """Score suggestions against the documents' own descriptors."""
    evaluation = o.open_graph(workspace).evaluate(
        corpus, folds=folds, from_year=from_year, model=model, indexer=indexer, formula=formula
    )
    for reason, count in evaluation.skipped.items():
        note(f"Not scored: {counted(count, 'document')} {reason}.")
    if layout == o.Format.TABLE:
        _print_tables(evaluation)
    else:
        rows = [
            {**asdict(found), "value": round(found.value, 4)} for found in evaluation.measurements
        ]
        print_rows(list(rows[0]), rows, layout)
    finish(corpus.left_out)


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
