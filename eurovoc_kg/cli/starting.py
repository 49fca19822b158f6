"""Commands that make the standard model, build a workspace and show its state."""

import shlex
from dataclasses import asdict
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import finish, note, note_outcome

commands = Typer()

# Ids in the sample: a document without descriptors, and one with a translation.
_UNLABELLED = "demo-163"
_TRANSLATED = "demo-089"
_THESAURUS_HELP = "A SKOS file, or eurovoc to download it."
_LOAD_HELP = f"{_THESAURUS_HELP} Or a model to build on: its .zip file, or standard."


@commands.command()
def demo(workspace: o.Workspace = Path("demo-kg")) -> None:
    """Build a small sample workspace and show some results.

    Example: eurovoc-kg demo
    """
    graph = o.open_graph(workspace)
    if graph.exists and not graph.query(f'ASK {{ ?document dct:identifier "{_UNLABELLED}" }}'):
        raise InputError(f"{workspace} holds your own work. Give the demo another folder with -w.")
    graph.build(SAMPLE_THESAURUS, SAMPLE_DOCUMENTS)
    title = next(iter(graph.query("document", id=_UNLABELLED)))["title"]
    best = [next(found) for _, found in groupby(graph.query("proposal-queue"), itemgetter("kind"))]
    sections = (
        (
            f"Descriptors for “{title}”",
            graph.query("suggestions", id=_UNLABELLED),
            ("label", "score"),
        ),
        (
            f"Documents like {_TRANSLATED}",
            graph.similar(_TRANSLATED),
            ("id", "language", "translation", "title"),
        ),
        ("The best proposal of each kind", best, ("kind", "label", "conceptLabel", "otherLabel")),
    )
    print("The sample is model-written and model-labelled.")
    for heading, result, columns in sections:
        print(f"\n{heading}\n")
        print_rows(columns, list(result)[:6], o.Format.TABLE)
    where = f"-w {shlex.quote(str(workspace))}"
    print(
        "\nTry next\n",
        "  eurovoc-kg query",
        f"  eurovoc-kg query documents-about --param concept=aquaculture {where}",
        f"  eurovoc-kg report {where}",
        f"  eurovoc-kg export demo.ttl {where}",
        "  eurovoc-kg setup",
        sep="\n",
    )


@commands.command()
def setup(
    thesaurus: Annotated[
        str, Argument(help="A SKOS file, or eurovoc for the current release.")
    ] = "eurovoc",
    *,
    corpus: o.OptionalSources,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write the model here, and not in the cache.")
    ] = None,
    encoder: Annotated[
        str | None,
        Option(
            metavar="NAME|FOLDER|none",
            help="A sentence encoder on the Hugging Face hub or in a folder. "
            "[default: a multilingual one]",
        ),
    ] = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Make the standard model, for `suggest` in any folder.

    Without sources, it downloads EURLEX57K and the titles that Cellar has indexed since. Run it
    again to resume, or to bring the model up to date.

    Example: eurovoc-kg setup
    """
    from eurovoc_kg.api import standard_model

    made = standard_model.setup(thesaurus, corpus, output=output, encoder=encoder)
    model = f" --model {shlex.quote(str(output))}" if output else ""
    note(f"Try `eurovoc-kg suggest FILE{model}`.")
    finish(made.left_out)


@commands.command()
def build(
    thesaurus: Annotated[str | None, Argument(help=_THESAURUS_HELP)] = None,
    *,
    graph: o.NewGraph,
    corpus: o.OptionalSources,
    seed: o.Seed = None,
    indexer: o.IndexerSettings,
    audit: o.AuditSettings,
    scheduler: o.Scheduler = None,
) -> None:
    """Load, add, train, index, relate and audit in one go.

    Without arguments, it computes again what is out of date.

    Example: eurovoc-kg build eurovoc eurlex57k
    """
    note_outcome(graph.build(thesaurus, corpus, seed=seed, **indexer, **audit))


@commands.command()
def load(
    graph: o.NewGraph,
    thesauri: Annotated[list[str], Argument(metavar="THESAURUS...", help=_LOAD_HELP)],
) -> None:
    """Load a thesaurus in place of the present one.

    Example: eurovoc-kg load eurovoc
    """
    note_outcome(graph.load(*thesauri))


@commands.command()
def status(graph: o.Graph, layout: o.Output = o.Format.TABLE) -> None:
    """List the layers of the graph, and which are out of date.

    Example: eurovoc-kg status -w demo-kg
    """
    from eurovoc_kg.steps.pipeline import STEPS

    layers = graph.status()
    print_rows(("layer", "triples", "stale"), map(asdict, layers), layout)
    stale = {layer.layer for layer in layers if layer.stale}
    has_documents = any(layer.layer == "documents" for layer in layers)
    if any(name in STEPS and STEPS[name].compute for name in stale):
        when = "" if has_documents else ", once `eurovoc-kg add` has given it documents"
        note(f"`eurovoc-kg build` redoes the stale layers{when}.")
    for name in sorted(stale - STEPS.keys()):
        note(f"Restore the {name} layer's files from a backup.")
    for step in (x for name, x in STEPS.items() if name in stale and not x.compute):
        note(f"For the {step.layer} layer, run `eurovoc-kg {step.command}` again.")
