"""A process that answers one query at a time, and ends when its server does.

It reads a line of JSON for each job. It writes a line of JSON, and then the body.
"""

import json
import os
import queue
import signal
import sys
import threading
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode

from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.graph.namespaces import PREFIXES
from eurovoc_kg.graph.queries import Query
from eurovoc_kg.graph.state import PublishedState
from eurovoc_kg.graph.syntax import syntax_message
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.web.sparql.formats import RefusedError, written
from eurovoc_kg.web.sparql.service import calls_other_hosts

_SECONDS_IDLE = 0.5
_NICENESS = 10


class Worker:
    def __init__(self, workspace: Path, services: list[str]) -> None:
        self._workspace = Workspace(workspace)
        self._services = services
        self._state: PublishedState | None = None

    def reply(self, job: dict[str, Any]) -> tuple[int, str, bytes]:
        query = Query(job["query"])
        try:
            return 200, *self._answer(query, job)
        except RefusedError as refusal:
            status, message = refusal.args
        except SyntaxError:
            status, message = 400, syntax_message(query)
        except ValueError as error:
            status, message = 400, f"The request is not valid: {error}."
        except (EurovocKgError, OSError, RuntimeError) as error:
            status, message = 500, f"The query failed: {error}"
        return status, "text/plain", message.encode()

    def release_if_outdated(self) -> None:
        """Let go of an old state, since writers cannot delete its files while it is held."""
        if self._state and self._state.manifest != self._workspace.manifest():
            self._state = None

    def _answer(self, query: Query, job: dict[str, Any]) -> tuple[str, bytes]:
        if calls_other_hosts(query.text, self._services):
            raise RefusedError(
                403,
                "SERVICE is refused. It may call only an address that is written out in full, "
                "at an allowed host. Allow one with `serve --allow-service`.",
            )
        scope: dict[str, Any] = {"use_default_graph_as_union": not query.names_its_dataset}
        if job["default_graphs"] or job["named_graphs"]:
            scope = {
                "default_graph": list(map(NamedNode, job["default_graphs"])),
                "named_graphs": list(map(NamedNode, job["named_graphs"])),
            }
        self.release_if_outdated()
        self._state = self._state or self._workspace.read()
        return self._state.with_store(
            (), lambda x: written(x.query(query.text, prefixes=PREFIXES, **scope), job["accept"])
        )


def _listen(jobs: queue.SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        jobs.put(line)
    os._exit(0)  # Also in the middle of a query, if the server was killed.


def main(workspace: str, *services: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(_NICENESS)
    worker, jobs = Worker(Path(workspace), list(services)), queue.SimpleQueue[bytes]()
    threading.Thread(target=_listen, args=[jobs], daemon=True).start()
    output = sys.stdout.buffer
    output.write(b"ready\n")
    while True:
        output.flush()
        try:
            status, media_type, body = worker.reply(json.loads(jobs.get(timeout=_SECONDS_IDLE)))
        except queue.Empty:
            worker.release_if_outdated()
            continue
        output.writelines([json.dumps([status, media_type, len(body)]).encode(), b"\n", body])
        del body


if __name__ == "__main__":
    main(*sys.argv[1:])
