"""Commands that link the graph to other data."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import note

if TYPE_CHECKING:
    from eurovoc_kg.linking.mapping import Mapping

commands = typer.Typer()

Name = Annotated[str | None, typer.Option(help="What to call it. [default: from its file name]")]
OutputFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the mappings: SSSOM .tsv, or RDF.")
]
Concept = Annotated[str, typer.Argument(help="Of the thesaurus: an IRI, id or label.")]
Other = Annotated[str, typer.Argument(help="An IRI, or the label of a concept mapped already.")]
Who = Annotated[str | None, typer.Option(metavar="NAME", help="[default: your login]")]
_COLUMNS = (
    *("concept", "label", "relation", "other", "other_label"),
    *("confidence", "origin", "source", "reason"),
)


@commands.command()
def link(
    other: Annotated[
        str,
        typer.Argument(
            help="A SKOS vocabulary (file or SPARQL endpoint), an alignment (RDF or SSSOM), "
            "wikidata, eurovoc-wikidata or eurovoc-countries."
        ),
    ],
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    name: Name = None,
    output: OutputFile = None,
    scheme: Annotated[
        str | None, typer.Option(metavar="IRI", help="Only this concept scheme of an endpoint.")
    ] = None,
    timeout: Annotated[
        int, typer.Option(metavar="SECONDS", min=1, help="To wait for an endpoint's answer.")
    ] = 60,
    contact: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Where Wikidata can reach you.")
    ] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Ask Wikidata afresh.")] = False,
) -> None:
    """Map the thesaurus to another vocabulary."""
    found = o.open_graph(workspace).link(
        other,
        name=name,
        output=output,
        scheme=scheme,
        timeout=timeout,
        contact=contact,
        refresh=refresh,
    )
    _summarise(found)
    note(f"Wrote them to {output}." if output else "List them with `eurovoc-kg mappings`.")


@commands.command()
def unlink(name: str, workspace: o.Workspace = o.DEFAULT_WORKSPACE) -> None:
    """Drop a linked source and its mappings."""
    o.open_graph(workspace).unlink(name)
    note(f"Unlinked {name}.")


@commands.command()
def mappings(
    name: Annotated[str | None, typer.Argument(help="Only those of this source.")] = None,
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    output: OutputFile = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """List the mappings that hold, or write them to a file."""
    found = o.open_graph(workspace).mappings(name, output=output)
    if not output:
        rows = ({column: getattr(each, column) for column in _COLUMNS} for each in found)
        print_rows(_COLUMNS, rows, layout)
    _summarise(found)


@commands.command()
def accept_link(
    concept: Concept,
    other: Other,
    workspace: o.Workspace = o.DEFAULT_WORKSPACE,
    relation: Annotated[
        str | None,
        typer.Option(help="exact, close, broad, narrow or related. [default: as it is, or exact]"),
    ] = None,
    who: Who = None,
) -> None:
    """Confirm, correct or add a mapping."""
    made = o.open_graph(workspace).accept_link(concept, other, relation, who=who)
    note(f"Accepted {made.concept} {made.relation.curie} {made.other}.")


@commands.command()
def reject_link(
    concept: Concept, other: Other, workspace: o.Workspace = o.DEFAULT_WORKSPACE, who: Who = None
) -> None:
    """Rule out any mapping between two concepts."""
    made = o.open_graph(workspace).reject_link(concept, other, who=who)
    note(f"Rejected any mapping from {made.concept} to {made.other}.")


@commands.command()
def attach(file: Path, workspace: o.Workspace = o.DEFAULT_WORKSPACE, name: Name = None) -> None:
    """Load RDF of your own as a layer to join with."""
    note(f"Queries now see {file} as the layer {o.open_graph(workspace).attach(file, name=name)}.")


@commands.command()
def detach(name: str, workspace: o.Workspace = o.DEFAULT_WORKSPACE) -> None:
    """Drop a layer that was attached."""
    o.open_graph(workspace).detach(name)
    note(f"Detached {name}.")


def _summarise(found: Sequence["Mapping"]) -> None:
    tallies = (Counter(each.relation for each in found), Counter(each.origin for each in found))
    parts = [", ".join(f"{n:,} {kind}" for kind, n in tally.most_common()) for tally in tallies]
    note(f"{counted(len(found), 'mapping')}{': ' + '; '.join(parts) if found else ''}.")
