"""A real server on loopback."""

import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from typing import NamedTuple

import httpx
import pytest
import uvicorn

from eurovoc_kg.web.app import create_app
from eurovoc_kg.web.options import ServerOptions
from tests import forking

HTML = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
FISHING = (
    "The fishing quota for cod in the North Sea is exhausted. Vessels flying the flag of Spain "
    "must stop fishing on 3 May 2021 and land their catch in Vigo."
)


class Server(NamedTuple):
    address: str
    http: httpx.Client
    process: subprocess.Popen | None = None

    def select(self, query):
        reply = self.http.post("/sparql", data={"query": query})
        assert reply.status_code == 200, reply.text
        found = reply.json()["results"]["bindings"]
        return [{name: term["value"] for name, term in row.items()} for row in found]

    def write(self, path, fields, **parameters):
        """As one of its own pages would."""
        return self.http.post(
            path, params=parameters, data=fields, headers={"Origin": self.address}
        )


@contextmanager
def served(workspace, *options, fresh=False):
    """`eurovoc-kg serve`. Only with `fresh` is `process` the server itself, not its launcher."""
    program = forking.FRESH if fresh else forking.command()
    command = [*program, "serve", "-w", workspace, "--port", "0", *options]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[-1].rstrip("/")
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as http:
                yield Server(address, http, process)
        finally:
            process.terminate()


@contextmanager
def hosted(workspace, port=0, **options):
    """The same server in a thread, which starts sooner."""
    app = create_app(ServerOptions(workspace, **options))
    running = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", port)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        try:
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as http:
                yield Server(address, http)
        finally:
            running.should_exit = True
            thread.join()


def eventually(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "It did not happen."
        time.sleep(0.05)
    return outcome


@pytest.fixture(scope="session")
def server(sample_folder):
    """On the bundled sample, for reading only."""
    with served(sample_folder, "--read-only", "--query-memory", 250) as running:
        yield running
