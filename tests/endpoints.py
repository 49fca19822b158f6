"""SPARQL servers on loopback: a real Oxigraph, and ones that fail in the ways that real ones do."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import httpx

from tests.support import serving

RESULTS = "application/sparql-results+json"
NO_ROWS = b'{"head": {"vars": []}, "results": {"bindings": []}}'
FAULTS = ("down", "slow", "dripping", "empty", "cut off", "web page")


def free_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        return held.getsockname()[1]


@contextmanager
def oxigraph(*turtle_files):
    """Yields the address of a fresh server that holds these files in its default graph."""
    place = f"127.0.0.1:{free_port()}"
    command = [Path(sys.executable).with_name("oxigraph"), "serve", "--bind", place]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(httpx.ConnectError):
                    httpx.get(f"http://{place}/")
                    break
                time.sleep(0.02)
            for file in turtle_files:
                headers = {"Content-Type": "text/turtle"}
                address = f"http://{place}/store?default"
                sent = httpx.post(address, content=file.read_bytes(), headers=headers, timeout=600)
                sent.raise_for_status()
            yield f"http://{place}"
        finally:
            server.terminate()


def results(address, query):
    headers = {"Accept": RESULTS}
    reply = httpx.post(f"{address}/query", data={"query": query}, headers=headers, timeout=600)
    return reply.raise_for_status().content


def select(address, query):
    return json.loads(results(address, query))["results"]["bindings"]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        with suppress(ConnectionError):
            self.answer(self.rfile.read(int(self.headers.get("Content-Length", 0))))

    do_GET = do_PUT = do_POST

    def send(self, content, status=200, length=None, **headers):
        self.send_response(status)
        for name, value in {"Content_Type": RESULTS, **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.send_header("Content-Length", length or len(content))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *details):
        pass


def passed_on(address, body):
    """What the real server answers to a form that was posted to a go-between."""
    headers = {"Accept": RESULTS, "Content-Type": "application/x-www-form-urlencoded"}
    return httpx.post(f"{address}/query", content=body, headers=headers).raise_for_status()


@contextmanager
def failing(fault):
    over = threading.Event()

    class Failing(Handler):
        def answer(self, body):
            if fault == "slow":
                over.wait()
            elif fault == "dripping":
                self.send(b" ", length=10**6)
                while not over.wait(0.1):
                    self.wfile.write(b" ")
            elif fault == "cut off":
                self.send(NO_ROWS[:-3], length=len(NO_ROWS))
            elif fault == "web page":
                self.send(b"<html><h1>Maintenance</h1></html>", Content_Type="text/html")
            else:
                self.send(NO_ROWS if fault == "no rows" else b"")

    if fault == "down":
        yield f"http://127.0.0.1:{free_port()}"
        return
    with serving(Failing) as address:
        try:
            yield address
        finally:
            over.set()
