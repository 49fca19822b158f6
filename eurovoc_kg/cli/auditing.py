"""Commands that audit the thesaurus."""

import typer

from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.terminal import report

commands = typer.Typer()


@commands.command()
def audit(
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    seed: o.Seed = None,
    cleaning: o.CleaningChoice = None,
    topics: o.TopicCount = None,
) -> None:
    """Write topics, metrics and proposals for the thesaurus."""
    report(o.open_graph(workspace).audit(seed=seed, cleaning=cleaning, topics=topics))
