"""Commands that settle a document's final subjects."""

from typing import Annotated

from typer import Argument, Option, Typer

from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.terminal import note

commands = Typer()

_Version = Annotated[str | None, Option(metavar="CODE", help="Only this version. [default: all]")]


@commands.command()
def confirm(
    graph: o.Graph,
    id: Annotated[str, Argument(metavar="ID", help="The document's id.")],
    descriptors: Annotated[list[str], Argument(metavar="DESCRIPTOR...", help="The whole list.")],
    language: _Version = None,
    who: o.Who = None,
) -> None:
    """Make these descriptors a document's final subjects.

    They replace those of its source and of an earlier confirmation. `train` learns from them.

    Example: eurovoc-kg confirm demo-001 "online shopping" pay -w demo-kg
    """
    for found in graph.confirm(id, descriptors, language=language, who=who):
        note(f"Confirmed {found.id} ({found.language}): {counted(len(found.subjects), 'subject')}.")


@commands.command()
def unconfirm(
    graph: o.Graph,
    ids: Annotated[list[str], Argument(metavar="ID...", help="The documents' ids.")],
    language: _Version = None,
    who: o.Who = None,
) -> None:
    """Undo `confirm`. The documents have their source's subjects again, if it gave any.

    Example: eurovoc-kg unconfirm demo-001 -w demo-kg
    """
    graph.unconfirm(*ids, language=language, who=who)
    note(f"Undid the confirmation of {counted(len(set(ids)), 'document')}.")
