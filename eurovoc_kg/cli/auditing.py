"""Commands that check and audit the thesaurus, and decide on the audit's proposals."""

from collections import Counter
from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from eurovoc_kg.base.messages import counted, first_few
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows, rounded
from eurovoc_kg.cli.terminal import note, note_outcome

commands = Typer()

_Codes = Annotated[list[str], Argument(metavar="CODE...", help="From `query proposal-queue`.")]


@commands.command()
def check(
    graph: o.Graph,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 on any error.")] = False,
    thesaurus_only: Annotated[
        bool, Option("--thesaurus-only", help="Skip the rest of the graph.")
    ] = False,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Test the thesaurus against SKOS and good practice.

    It also tests the rest of the graph against its ontology.

    Example: eurovoc-kg check --thesaurus-only -w demo-kg
    """
    from eurovoc_kg.api.checking import Finding

    checked = graph.check()
    damage = [] if thesaurus_only else graph.validate()
    findings = [*damage, *checked.findings]
    print_rows([field.name for field in fields(Finding)], map(asdict, findings), layout)
    counts = Counter(finding.severity for finding in findings)
    note(f"Found {', '.join(counted(counts[s], s) for s in ('error', 'warning', 'note'))}.")
    if damage or (strict and checked.errors):
        raise Exit(1)


@commands.command()
def audit(
    graph: o.Graph, settings: o.AuditSettings, seed: o.Seed = None, scheduler: o.Scheduler = None
) -> None:
    """Compare the thesaurus with the texts, and propose changes.

    It stores topics, metrics and proposals. Read them with `report` or `query proposal-queue`.

    Example: eurovoc-kg audit --level microthesaurus -w demo-kg
    """
    note_outcome(graph.audit(seed=seed, **settings))


@commands.command()
def report(
    graph: o.Graph, file: Annotated[Path, Argument(help="An .html file.")] = Path("report.html")
) -> None:
    """Write the results of the audit as one HTML file.

    Example: eurovoc-kg report audit.html -w demo-kg
    """
    graph.report(file)
    note(f"Wrote {file}.")


@commands.command()
def accept(graph: o.Graph, codes: _Codes, who: o.Who = None) -> None:
    """Accept proposals of the audit.

    Example: eurovoc-kg accept bda8178cbf -w demo-kg
    """
    changes = graph.accept(*codes, who=who)
    _note_changes("Accepted", "proposal", changes)
    note("`export FILE --revised` writes the revised thesaurus.")


@commands.command()
def reject(graph: o.Graph, codes: _Codes, who: o.Who = None) -> None:
    """Reject proposals of the audit.

    Example: eurovoc-kg reject 5095b28ef3 -w demo-kg
    """
    _note_changes("Rejected", "proposal", graph.reject(*codes, who=who))


@commands.command()
def withdraw(
    graph: o.Graph,
    codes: Annotated[list[str], Argument(metavar="CODE...", help="From `query decisions`.")],
    who: o.Who = None,
) -> None:
    """Undo an `accept` or a `reject`.

    Example: eurovoc-kg withdraw bda8178cbf -w demo-kg
    """
    _note_changes("Withdrew", "decision", graph.withdraw(*codes, who=who))


@commands.command()
def experiment(
    graph: o.Graph, layout: o.Output = o.Format.TABLE, scheduler: o.Scheduler = None
) -> None:
    """Compare how well topics and categories can be learnt.

    Example: eurovoc-kg experiment -w demo-kg
    """
    rows = [rounded(outcome._asdict()) for outcome in graph.experiment()]
    print_rows(list(rows[0]), rows, layout)


def _note_changes(verb: str, noun: str, changes: list[str]) -> None:
    note(f"{verb} {counted(len(changes), noun)}: {first_few(changes)}.")
