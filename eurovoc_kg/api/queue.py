"""The works that wait for their subjects."""

from typing import Literal

import numpy as np

from eurovoc_kg.base.matrices import Array
from eurovoc_kg.edits.confirmations import confirmations
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.similarity.coverage import Coverage

Order = Literal["oldest", "instructive"]

# The order by instructiveness compares a few times so many documents, around the oldest that waits.
# It names only the first, since each confirmation changes it.
_COMPARED = 2000
_NAMED = 60


def waiting_works(contents: Contents, order: Order = "oldest") -> list[str]:
    """The ids of the works that have a version with neither subjects nor a confirmation."""
    confirmed, entries = confirmations(contents), list(contents.texts.entries())
    # The graph may still have the subjects of a confirmation that was just undone.
    given = np.diff(contents.subjects.indptr).tolist()
    is_open = np.array(
        [
            not (x.key in confirmed or (x.subjects and n))
            for x, n in zip(entries, given, strict=True)
        ]
    )
    rows = np.flatnonzero(is_open).tolist()
    if order == "instructive" and rows:
        rows = [*_most_instructive(contents, is_open), *rows]
    return list(dict.fromkeys(entries[row].id for row in rows))


def _most_instructive(contents: Contents, is_open: Array) -> list[int]:
    # In whole steps, so that the same documents are compared from one confirmation to the next.
    start = int(np.argmax(is_open)) // _COMPARED * _COMPARED
    rows, coverage = contents.shared(_compared, ("documents",), start)
    return [rows[at] for at in coverage.most_instructive(is_open[rows], _NAMED)]


def _compared(contents: Contents, start: int) -> tuple[list[int], Coverage]:
    end = min(start + 2 * _COMPARED, len(contents.fingerprints))
    rows = list(range(max(start - _COMPARED, 0), end))
    return rows, Coverage(contents.texts.documents.take(rows))
