"""Commands that assign descriptors."""

import typer

from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.terminal import report

commands = typer.Typer()


@commands.command()
def train(
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    seed: o.Seed = None,
    formula: o.FormulaChoice = None,
) -> None:
    """Learn from the documents that have descriptors."""
    report(o.open_graph(workspace).train(seed=seed, formula=formula))


@commands.command()
def index(workspace: o.Workspace = o.DEFAULT_WORKSPACE) -> None:
    """Write suggested descriptors for every document."""
    report(o.open_graph(workspace).index())
