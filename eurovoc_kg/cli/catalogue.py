"""The command that writes documents' subjects for a catalogue."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from eurovoc_kg.base.messages import counted
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.terminal import finish, note

commands = Typer()

SheetFile = Annotated[
    Path | None, Option(metavar="FILE", help="Write a .xlsx or .csv to correct and give to `add`.")
]
_STATUSES = {
    "confirmed": "confirmed",
    "assigned": "with their source's subjects",
    "suggested": "with suggestions that nobody has checked",
    "open": "without subjects",
}


@commands.command()
def catalogue(
    graph: o.Graph,
    file: Annotated[Path, Argument(help=".xlsx, .csv, .mrc, .xml (MARCXML) or .ttl (ELI).")],
    since: Annotated[
        str | None, Option(metavar="DATE", help="Only documents confirmed from this day on.")
    ] = None,
    with_suggestions: Annotated[
        bool, Option("--with-suggestions", help="Where there are no subjects; marked as such.")
    ] = False,
    records: Annotated[
        Path | None,
        Option(metavar="PATH", help="Make FILE a copy of your own MARC or Akoma Ntoso."),
    ] = None,
    label_language: o.LabelLanguage = None,
) -> None:
    """Write each document's final subjects for a catalogue.

    A sheet can be corrected and given back to `add`. With --records, only the subjects in the
    copy differ from your file; a folder is copied to a folder.

    Example: eurovoc-kg catalogue subjects.xlsx -w demo-kg
    """
    written = graph.catalogue(
        file, since, with_suggestions, label_language=label_language, records=records
    )
    counts = written.documents
    parts = ", ".join(f"{counts[x]:,} {words}" for x, words in _STATUSES.items() if counts[x])
    note(f"Wrote {file}: {counted(counts.total(), 'document')}{parts and f' ({parts})'}.")
    finish(written.left_out)


def note_sheet(file: Path, rows: int) -> None:
    note(
        f"Wrote {file}: {counted(rows, 'row')}. Correct the descriptors, or put x under 'checked' "
        "where they are right. Then give the sheet to `eurovoc-kg add`."
    )
