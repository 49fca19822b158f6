"""The long jobs that pages offer, and the process that runs one of them.

The process writes a line of JSON whenever its progress changes, and one if it fails.
"""

import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from eurovoc_kg import progress
from eurovoc_kg.api import KnowledgeGraph
from eurovoc_kg.base.errors import BusyError, EurovocKgError, ReadOnlyError

_SECONDS_BETWEEN_REPORTS = 0.2
# The tasks in hand, the innermost last.
_TASKS = [""]


class Job(NamedTuple):
    button: str
    doing: str
    run: Callable[[KnowledgeGraph], object]


JOBS = {
    "build": Job("Bring everything up to date", "Updating the workspace", KnowledgeGraph.build),
    "train": Job("Train the indexer", "Training the indexer", KnowledgeGraph.train),
    "index": Job("Suggest for all documents", "Indexing the documents", KnowledgeGraph.index),
    # In full, since placing only the new documents leaves the layer out of date.
    "relate": Job(
        "Find similar documents", "Comparing the documents", lambda x: x.relate(full=True)
    ),
    "audit": Job("Run the audit", "Running the audit", KnowledgeGraph.audit),
    "map": Job("Draw the map", "Drawing the map", KnowledgeGraph.document_map),
}
"""A page offers one of these with `{{ parts.job(context, "audit") }}`."""


def _report(**changes: object) -> None:
    print(json.dumps(changes), flush=True)


@contextmanager
def _reported(description: str, total: int | None) -> Iterator[progress.Advance]:
    done, reported_at = 0, 0.0

    def advance(amount: int) -> None:
        nonlocal done, reported_at
        done += amount
        if time.monotonic() > reported_at + _SECONDS_BETWEEN_REPORTS:
            reported_at = time.monotonic()
            _report(task=description, share=done / total if total and done else None)

    advance(0)
    _TASKS.append(description)
    try:
        yield advance
    finally:
        _TASKS.remove(description)
        _report(task=_TASKS[-1], share=None)


def _run(job: Job, graph: KnowledgeGraph) -> None:
    while True:
        try:
            job.run(graph)
            return
        except ReadOnlyError:
            raise
        except BusyError:
            _report(task="Waiting for another program that is writing to the workspace")
            time.sleep(_SECONDS_BETWEEN_REPORTS)


def _end_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main(workspace: str, name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_server, daemon=True).start()
    try:
        with progress.shown_by(_reported):
            _run(JOBS[name], KnowledgeGraph(workspace))
    except EurovocKgError as error:
        _report(problem=str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
