"""Commands that audit the thesaurus and act on the audit."""

from pathlib import Path
from typing import Annotated

import typer

from eurovoc_kg.base.messages import counted, first_few
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli import terminal
from eurovoc_kg.cli.tables import print_rows

commands = typer.Typer()
_Codes = Annotated[
    list[str], typer.Argument(metavar="CODE...", help="From `query proposal-queue`.")
]
_Who = Annotated[
    str | None, typer.Option(metavar="NAME", help="Who decided. [default: your login]")
]


@commands.command()
def audit(
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    seed: o.Seed = None,
    level: o.LevelChoice = None,
    topic_model: o.TopicModelChoice = None,
    cleaning: o.CleaningChoice = None,
    topics: o.TopicCount = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Write topics, metrics and proposals for the thesaurus."""
    graph = o.open_graph(workspace)
    terminal.report(
        graph.audit(
            seed=seed, level=level, topic_model=topic_model, cleaning=cleaning, topics=topics
        )
    )


@commands.command()
def report(
    file: Annotated[Path, typer.Argument(help="It must end in .html.")] = Path("report.html"),
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
) -> None:
    """Write the audit as one HTML file."""
    o.open_graph(workspace).report(file)
    terminal.note(f"Wrote {file}.")


@commands.command()
def accept(codes: _Codes, workspace: o.Workspace = o.DEFAULT_WORKSPACE, who: _Who = None) -> None:
    """Accept proposals of the audit."""
    changes = o.open_graph(workspace).accept(*codes, who=who)
    _note("Accepted", "proposal", changes)
    terminal.note("`export FILE --revised` writes the revised thesaurus.")


@commands.command()
def reject(codes: _Codes, workspace: o.Workspace = o.DEFAULT_WORKSPACE, who: _Who = None) -> None:
    """Reject proposals of the audit."""
    _note("Rejected", "proposal", o.open_graph(workspace).reject(*codes, who=who))


@commands.command()
def withdraw(
    codes: Annotated[list[str], typer.Argument(metavar="CODE...", help="From `query decisions`.")],
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    who: _Who = None,
) -> None:
    """Take back decisions on proposals."""
    _note("Withdrew", "decision", o.open_graph(workspace).withdraw(*codes, who=who))


def _note(verb: str, noun: str, changes: list[str]) -> None:
    terminal.note(f"{verb} {counted(len(changes), noun)}: {first_few(changes)}.")


@commands.command()
def experiment(
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    layout: o.Output = o.Format.TABLE,
    scheduler: o.Scheduler = None,
) -> None:
    """Compare how well topics and categories can be learnt."""
    rows = [
        {
            name: round(value, 4) if isinstance(value, float) else value
            for name, value in outcome._asdict().items()
        }
        for outcome in o.open_graph(workspace).experiment()
    ]
    print_rows(list(rows[0]), rows, layout)
