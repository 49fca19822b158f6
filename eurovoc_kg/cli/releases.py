"""The command that compares two releases of a thesaurus."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import note

if TYPE_CHECKING:
    from eurovoc_kg.api.releases import Differences

commands = Typer()

_COLUMNS = ("change", "concept", "other", "language", "label")
_DOCUMENT_COLUMNS = ("id", "language", "change", "concept", "label", "title")


@commands.command()
def diff(
    old: Annotated[str, Argument(help="A SKOS file, a model, standard or eurovoc.")],
    new: Annotated[str, Argument(help="The same, for the later release.")],
    graph: o.OptionalGraph,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write a page (.html) or RDF (.ttl, ...).")
    ] = None,
    documents: Annotated[
        bool, Option("--documents", help="List the workspace's documents that are affected.")
    ] = False,
    label_language: Annotated[
        str | None, Option(metavar="CODE", help="Compare and show only these labels.")
    ] = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """List what changed between two releases of a thesaurus.

    Example: eurovoc-kg diff thesaurus.ttl thesaurus.ttl --output changes.html -w demo-kg
    """
    from eurovoc_kg.api.releases import checked_target
    from eurovoc_kg.thesaurus.releases import summary

    if documents and not graph.exists:
        raise InputError("--documents needs a workspace. Name one with -w.")
    target = output and checked_target(output)
    found = graph.diff(old, new, label_language=label_language)
    if target:
        found.write(target)
        note(f"Wrote {target}.")
    if documents:
        print_rows(_DOCUMENT_COLUMNS, found.document_rows(), layout)
    elif not target:
        print_rows(_COLUMNS, _named(found) if layout == o.Format.TABLE else found, layout)
    note(f"Changes: {summary(found.changes)}.")
    if found.contents and found.changes:
        number = len({x[:2] for x in found.affected})
        hint = " --documents lists them." if number and not documents else ""
        note(f"They affect {counted(number, 'document')} of the workspace.{hint}")


def _named(found: "Differences") -> Iterator[dict[str, str]]:
    """The rows for people: each concept has its label beside it, and `label` only what changed."""
    from eurovoc_kg.graph.namespaces import abbreviated

    for row in found:
        named = {x: f"{abbreviated(row[x])} {found.label(row[x])}" for x in ("concept", "other")}
        is_link = not row["change"].startswith(("la", "relabelled", "synonym", "note"))
        yield row | named | ({"language": "", "label": ""} if is_link else {})
