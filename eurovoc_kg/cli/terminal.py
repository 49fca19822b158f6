"""Notes and progress bars on standard error."""

import logging
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

import typer

from eurovoc_kg import progress
from eurovoc_kg.base.messages import counted

if TYPE_CHECKING:
    from rich.progress import Progress

    from eurovoc_kg.api.session import Outcome

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
_MOST_LISTED = 20
PARTLY_DONE = 3


def printable(text: object) -> str:
    """The text on one line, without control characters that a terminal would obey."""
    return _CONTROL.sub(" ", str(text))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def note_outcome(outcome: "Outcome") -> None:
    """Say what a command changed, and what it left out."""
    counts = {**outcome.documents, "left out": len(outcome.left_out)}
    if any(counts.values()):
        note(f"Documents: {', '.join(f'{n:,} {status}' for status, n in counts.items() if n)}.")
    if not outcome.layers and not outcome.documents["removed"]:
        note("Nothing to do: everything is up to date.")
    finish(outcome.left_out)


def finish(left_out: Sequence[object]) -> None:
    """If records were left out, name them and exit with status 3."""
    for record in left_out[:_MOST_LISTED]:
        note(f"Left out {record}.")
    if len(left_out) > _MOST_LISTED:
        note(f"Left out {counted(len(left_out) - _MOST_LISTED, 'more record')}.")
    if left_out:
        raise typer.Exit(PARTLY_DONE)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def reporting() -> Iterator[None]:
    """Show log messages as notes, and progress bars if standard error is a terminal."""
    logger = logging.getLogger("eurovoc_kg")
    logger.setLevel(logging.INFO)
    logger.addHandler(_Notes())
    logging.getLogger().addHandler(logging.NullHandler())  # Libraries' notes are not for users.
    if not sys.stderr.isatty():
        yield
        return
    try:
        with progress.shown_by(_bar):
            yield
    finally:
        _bars().stop()


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[progress.Advance]:
    bars = _bars()
    bars.start()
    task = bars.add_task(description, total=total)
    try:
        yield lambda amount: bars.advance(task, amount)
    finally:
        bars.remove_task(task)
        if not bars.task_ids:
            bars.stop()
