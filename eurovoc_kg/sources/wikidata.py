"""The Wikidata items that carry a EuroVoc id (P5437)."""

import hashlib
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path
from pyoxigraph import Literal

from eurovoc_kg import progress
from eurovoc_kg.atomic import replacing
from eurovoc_kg.errors import InputError
from eurovoc_kg.sources.endpoint import Endpoint, Row, rows_in
from eurovoc_kg.sources.web import AGENT

ADDRESS = "https://query.wikidata.org/sparql"
BATCH = 500
_CACHE_SECONDS = 7 * 24 * 3600
_ITEMS = """PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
SELECT ?id ?item ?label WHERE {{
  VALUES ?id {{ {ids} }}
  ?item wdt:P5437 ?id .
  OPTIONAL {{ ?item rdfs:label ?label FILTER(LANG(?label) = "en") }}
}}"""


class Item(NamedTuple):
    eurovoc_id: str
    iri: str
    label: str


def agent(contact: str | None) -> str:
    """Wikimedia's policy asks for the program's name and a way to reach whoever runs it."""
    contact = " ".join((contact or "").split())
    if not contact.isascii():
        raise InputError("Write --contact in ASCII: it is sent in an HTTP header.")
    return f"{AGENT} ({contact or 'https://w3id.org/eurovoc-kg'}) SPARQLWrapper"


def items(endpoint: Endpoint, ids: Sequence[str], refresh: bool = False) -> list[Item]:
    """Batches go one at a time, and each is kept for a week, so a failed run resumes."""
    found = sorted(set(_items(endpoint, ids, refresh)))
    if not found:
        raise endpoint.failure("it knows no item with any of the thesaurus's EuroVoc ids")
    return found


def _items(endpoint: Endpoint, ids: Sequence[str], refresh: bool) -> Iterator[Item]:
    for start in progress.track(range(0, len(ids), BATCH), "Asking Wikidata"):
        batch = " ".join(str(Literal(each)) for each in ids[start : start + BATCH])
        for row in _cached(endpoint, _ITEMS.format(ids=batch), refresh):
            if not row.keys() >= {"id", "item"}:
                raise endpoint.failure("it sent rows that were not asked for")
            label = row["label"].value if "label" in row else ""
            yield Item(row["id"].value, row["item"].value, label)


def _cached(endpoint: Endpoint, query: str, refresh: bool) -> list[Row]:
    folder = Path(os.environ.get("EUROVOC_KG_CACHE") or user_cache_path("eurovoc-kg"), "wikidata")
    file = folder / f"{hashlib.sha256(f'{endpoint.address} {query}'.encode()).hexdigest()}.json"
    if not refresh and file.exists() and time.time() - file.stat().st_mtime < _CACHE_SECONDS:
        return rows_in(file.read_bytes())
    content = endpoint.answer(query)
    # An empty answer may be the service's fault, and costs little to ask again.
    if rows := rows_in(content):
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(file) as cached:
            cached.write(content)
    return rows
