import ast
import gc
import io
import json
import os
import subprocess
import threading
import zipfile
import zlib
from contextlib import contextmanager, suppress
from http.server import ThreadingHTTPServer
from pathlib import Path

from eurovoc_kg.graph.namespaces import PREFIXES
from eurovoc_kg.graph.workspace import Workspace
from tests import forking

EX = "http://example.org/t/"
SAMPLE = "https://example.org/thesaurus/"

SMALL_THESAURUS = """
:d56 a skos:Concept ; skos:inScheme :domains ; skos:notation "56" ; skos:prefLabel "56 FOOD"@en .
:m5641 a skos:ConceptScheme ; skos:notation "5641" ; skos:prefLabel "5641 produce"@en .
:fisheries a skos:Concept ; skos:topConceptOf :m5641 ;
    skos:prefLabel "fisheries"@en, "pêche"@fr ; skos:altLabel "fishing"@en .
:farming a skos:Concept ; skos:topConceptOf :m5641 ; skos:prefLabel "farming"@en .
:fish a skos:Concept ; skos:broader :fisheries ; skos:prefLabel "fish"@en, "poisson"@fr .
:cod a skos:Concept ; skos:broader :fish ; skos:related :wheat ; skos:prefLabel "cod"@en .
:salmon a skos:Concept ; skos:broader :fish, :farming ; skos:prefLabel "salmon"@en .
:wheat a skos:Concept ; skos:broader :farming ; skos:notation "5641" ; skos:prefLabel "wheat"@en .
:corn a skos:Concept ; owl:deprecated true ; dct:isReplacedBy :wheat ; skos:prefLabel "corn"@en .
"""
SMALL_DOCUMENTS = [
    {
        "id": "a",
        "language": "en",
        "date": "2020-01-31",
        "title": "Cod quota",
        "text": "The cod quota for trawlers falls.",
        "subjects": ["cod"],
    },
    {
        "id": "a",
        "language": "fr",
        "date": "2020-01-31",
        "title": "Quota de cabillaud",
        "text": "Le quota de cabillaud baisse.",
        "subjects": ["cod"],
    },
    {
        "id": "b",
        "language": "en",
        "date": "2021",
        "title": "Trawlers",
        "text": "Trawlers land cod and salmon under quota.",
        "subjects": ["cod", "salmon", "whales"],
    },
    {
        "id": "c",
        "language": "en",
        "date": "2021-06",
        "title": "Harvest",
        "text": "The wheat harvest fills the silos.",
        "subjects": ["corn"],
    },
    {"id": "d", "language": "en", "title": "Silos", "text": "New silos for the wheat harvest."},
]


def write_turtle(path, body):
    prefixes = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in {**PREFIXES, "": EX}.items())
    path.write_text(prefixes + body, encoding="utf-8")
    return path


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records), "utf-8")
    return path


def rows(result, *columns):
    """A result as tuples, with the tests' own namespaces taken off."""

    def short(value):
        return value.removeprefix(EX).removeprefix(SAMPLE) if isinstance(value, str) else value

    return [tuple(short(row[name]) for name in columns or result.columns) for row in result]


def column(result, name):
    return [value for (value,) in rows(result, name)]


def ask(graph, pattern):
    return bool(graph.query(f"PREFIX : <{EX}> ASK {{ {pattern} }}"))


def digests(folder):
    """Of each layer's triples and files."""
    return {name: layer.digest for name, layer in Workspace(folder).require().layers.items()}


def files_of(folder):
    """A server may delete files and folders while they are listed."""
    files = {}
    for path in (Path(parent, name) for parent, _, names in os.walk(folder) for name in names):
        with suppress(FileNotFoundError):
            files[path] = path.read_bytes()
    return files


def cli(*arguments, fresh=False, **options):
    """Runs `eurovoc-kg`. `fresh` starts a new interpreter, which takes seconds: see forking.py."""
    command = [*(forking.FRESH if fresh else forking.command()), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


def json_lines(process):
    assert process.returncode == 0, process.stderr
    return [json.loads(line) for line in process.stdout.splitlines()]


@contextmanager
def serving(handler):
    """A real HTTP server on loopback; yields its address."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def stored_bytes(folder):
    """All that the files of a folder hold, with what is compressed unpacked, in lower case."""

    def unpacked(content):
        if content.startswith(b"\x1f\x8b"):
            # Unlike gzip, this also reads a file that a server is still writing.
            return zlib.decompressobj(wbits=31).decompress(content)
        if zipfile.is_zipfile(io.BytesIO(content)) and content.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            return b"".join(map(archive.read, archive.namelist()))
        return content

    return b"\n".join(map(unpacked, files_of(folder).values())).replace(b"\0", b"").lower()


@contextmanager
def parsing_meanwhile():
    """Enters Python's parser at each collection, which is where another thread could."""
    thresholds = gc.get_threshold()
    gc.callbacks.append(lambda *_: ast.parse("1"))
    gc.set_threshold(1, 10**6, 10**6)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.pop()
