"""Commands that link the graph to other data."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import note

if TYPE_CHECKING:
    from eurovoc_kg.linking.mapping import Mapping

commands = Typer()

Name = Annotated[str | None, Option(help="What to call it. [default: from its file name]")]
Known = Annotated[str, Argument(help="The name that it was given when it was added.")]
Only = Annotated[str | None, Argument(help="Only those of this vocabulary.")]
OutputFile = Annotated[
    Path | None, Option(metavar="FILE", help="Write the mappings: SSSOM .tsv, or RDF.")
]
Concept = Annotated[str, Argument(help="A concept of the thesaurus: IRI, id or label.")]
Other = Annotated[
    str, Argument(help="The other concept: an IRI, or its label if mapped or queued.")
]
_COLUMNS = (
    *("concept", "label", "relation", "other", "other_label"),
    *("confidence", "origin", "source", "reason"),
)


@commands.command()
def link(
    graph: o.Graph,
    other: Annotated[
        str,
        Argument(
            help="A SKOS vocabulary (file or SPARQL endpoint), an alignment (RDF or SSSOM), "
            "wikidata, eurovoc-wikidata or eurovoc-countries."
        ),
    ],
    name: Name = None,
    output: OutputFile = None,
    scheme: Annotated[
        str | None, Option(metavar="IRI", help="Only this concept scheme of an endpoint.")
    ] = None,
    timeout: Annotated[int, Option(metavar="SECONDS", min=1, help="Wait for an endpoint.")] = 60,
    contact: Annotated[
        str | None, Option(metavar="ADDRESS", help="Where Wikidata can reach you.")
    ] = None,
    refresh: Annotated[bool, Option("--refresh", help="Ask Wikidata again.")] = False,
) -> None:
    """Map the thesaurus to another vocabulary.

    Example: eurovoc-kg link other.ttl --output other.tsv -w demo-kg
    """
    found = graph.link(
        other,
        name=name,
        output=output,
        scheme=scheme,
        timeout=timeout,
        contact=contact,
        refresh=refresh,
    )
    _note_counts(found)
    note(f"Wrote them to {output}." if output else "List them with `eurovoc-kg mappings`.")
    if waiting := len(graph.queued_links()):
        note(
            f"Queued for review: {counted(waiting, 'doubtful link')}. See them with "
            "`eurovoc-kg queued-links`, or on the workbench's page Links."
        )


@commands.command()
def unlink(graph: o.Graph, name: Known) -> None:
    """Remove a linked vocabulary and its mappings.

    Example: eurovoc-kg unlink other -w demo-kg
    """
    graph.unlink(name)
    note(f"Unlinked {name}.")


@commands.command()
def mappings(
    graph: o.Graph,
    name: Only = None,
    output: OutputFile = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """List the current mappings, or write them to a file.

    Example: eurovoc-kg mappings -w demo-kg
    """
    found = graph.mappings(name, output=output)
    if not output:
        _print(found, layout)
    _note_counts(found)


@commands.command()
def queued_links(graph: o.Graph, name: Only = None, layout: o.Output = o.Format.TABLE) -> None:
    """List the doubtful links that wait for review.

    Example: eurovoc-kg queued-links -w demo-kg
    """
    _print(found := graph.queued_links(name), layout)
    note(f"{counted(len(found), 'link')} to review with `accept-link` and `reject-link`.")


@commands.command()
def accept_link(
    graph: o.Graph,
    concept: Concept,
    other: Other,
    relation: Annotated[
        str | None,
        Option(help="exact, close, broad, narrow or related. [default: as it is, or exact]"),
    ] = None,
    who: o.Who = None,
) -> None:
    """Confirm, correct or add a mapping.

    Example: eurovoc-kg accept-link aquaculture https://example.org/other/7 -w demo-kg
    """
    made = graph.accept_link(concept, other, relation, who=who)
    note(f"Accepted {made.concept} {made.relation.curie} {made.other}.")


@commands.command()
def reject_link(graph: o.Graph, concept: Concept, other: Other, who: o.Who = None) -> None:
    """Forbid any mapping between two concepts.

    Example: eurovoc-kg reject-link aquaculture https://example.org/other/7 -w demo-kg
    """
    made = graph.reject_link(concept, other, who=who)
    note(f"Rejected any mapping from {made.concept} to {made.other}.")


@commands.command()
def withdraw_link(graph: o.Graph, concept: Concept, other: Other, who: o.Who = None) -> None:
    """Take back a decision on a mapping.

    Example: eurovoc-kg withdraw-link aquaculture https://example.org/other/7 -w demo-kg
    """
    made = graph.withdraw_link(concept, other, who=who)
    note(f"The link from {made.concept} to {made.other} is no longer {made.origin}.")


@commands.command()
def attach(
    graph: o.Graph, file: Annotated[Path, Argument(help="An RDF file.")], name: Name = None
) -> None:
    """Add your own RDF as a layer that queries can use.

    Example: eurovoc-kg attach budget.ttl -w demo-kg
    """
    note(f"Queries now see {file} as the layer {graph.attach(file, name=name)}.")


@commands.command()
def detach(graph: o.Graph, name: Known) -> None:
    """Remove a layer that was attached.

    Example: eurovoc-kg detach budget -w demo-kg
    """
    graph.detach(name)
    note(f"Detached {name}.")


def _print(found: Sequence["Mapping"], layout: o.Format) -> None:
    print_rows(_COLUMNS, ({x: getattr(each, x) for x in _COLUMNS} for each in found), layout)


def _note_counts(found: Sequence["Mapping"]) -> None:
    counters = (Counter(each.relation for each in found), Counter(each.origin for each in found))
    parts = [
        ", ".join(f"{n:,} {kind}" for kind, n in counter.most_common()) for counter in counters
    ]
    note(f"{counted(len(found), 'mapping')}{': ' + '; '.join(parts) if found else ''}.")
