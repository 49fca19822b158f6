"""The command that checks the thesaurus."""

from collections import Counter
from dataclasses import asdict, fields
from typing import Annotated

import typer

from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import note

commands = typer.Typer()


@commands.command()
def check(
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 if the thesaurus has an error.")
    ] = False,
    thesaurus_only: Annotated[
        bool, typer.Option("--thesaurus-only", help="Do not validate the other layers.")
    ] = False,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Test the thesaurus against SKOS and good practice, and the graph against its ontology."""
    from eurovoc_kg.api.checking import Finding

    graph = o.open_graph(workspace)
    checked = graph.check()
    damage = [] if thesaurus_only else graph.validate()
    findings = [*damage, *checked.findings]
    print_rows([field.name for field in fields(Finding)], map(asdict, findings), layout)
    counts = Counter(finding.severity for finding in findings)
    note(f"Found {', '.join(counted(counts[s], s) for s in ('error', 'warning', 'note'))}.")
    if damage or (strict and checked.errors):
        raise typer.Exit(1)
