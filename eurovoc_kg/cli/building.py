"""Commands for the whole pipeline and its thesaurus."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.corpus_options import takes_corpus
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import note, report

if TYPE_CHECKING:
    from eurovoc_kg.sources.corpus import Corpus

commands = typer.Typer()
_THESAURUS_HELP = "A SKOS file, or eurovoc to download it."


@commands.command()
@takes_corpus(required=False)
def build(
    thesaurus: Annotated[str | None, typer.Argument(help=_THESAURUS_HELP)] = None,
    *,
    corpus: "Corpus",
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    base_iri: o.BaseIri = None,
    seed: o.Seed = None,
    indexer: o.IndexerChoice = None,
    formula: o.FormulaChoice = None,
    level: o.LevelChoice = None,
    topic_model: o.TopicModelChoice = None,
    cleaning: o.CleaningChoice = None,
    topics: o.TopicCount = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Load, add, train, index, relate and audit. Alone, redo what is stale."""
    outcome = o.open_graph(workspace, base_iri).build(
        thesaurus,
        corpus,
        seed=seed,
        indexer=indexer,
        formula=formula,
        level=level,
        topic_model=topic_model,
        cleaning=cleaning,
        topics=topics,
    )
    report(outcome)


@commands.command()
def load(
    thesauri: Annotated[list[str], typer.Argument(metavar="THESAURUS...", help=_THESAURUS_HELP)],
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    base_iri: o.BaseIri = None,
) -> None:
    """Replace the thesaurus with these files."""
    report(o.open_graph(workspace, base_iri).load(*thesauri))


@commands.command()
def status(workspace: o.Workspace = o.DEFAULT_WORKSPACE, layout: o.Output = o.Format.TABLE) -> None:
    """List the layers, and say which are stale."""
    from eurovoc_kg.steps.pipeline import STEPS

    layers = o.open_graph(workspace).status()
    print_rows(("layer", "triples", "stale"), map(asdict, layers), layout)
    stale = {layer.layer for layer in layers if layer.stale}
    by_command = {name for name, step in STEPS.items() if not step.compute}
    if stale - by_command:
        has_documents = any(layer.layer == "documents" for layer in layers)
        when = "" if has_documents else ", once `eurovoc-kg add` has given it documents"
        note(f"`eurovoc-kg build` redoes the stale layers{when}.")
    for name in sorted(stale & by_command):
        note(f"For the {name} layer, run `eurovoc-kg {STEPS[name].command}` again.")
