"""The Wikidata items that carry a EuroVoc id (P5437)."""

import hashlib
import json
import time
from collections.abc import Sequence
from typing import NamedTuple

from pyoxigraph import Literal

from eurovoc_kg import progress
from eurovoc_kg.base.atomic import write_file
from eurovoc_kg.base.cache import cache_folder
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.net.client import AGENT, Client
from eurovoc_kg.net.sparql import Endpoint, Row

ADDRESS = "https://query.wikidata.org/sparql"
BATCH = 500
_CACHE_SECONDS = 7 * 24 * 3600
# "mul" is the label for all languages. The second OPTIONAL acts only where the first found none.
_ITEMS = """PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
SELECT ?id ?item ?label WHERE {{
  VALUES ?id {{ {ids} }}
  ?item wdt:P5437 ?id .
  OPTIONAL {{ ?item rdfs:label ?label FILTER(LANG(?label) IN ("en", "mul")) }}
  OPTIONAL {{ ?item rdfs:label ?label }}
}}"""


class Item(NamedTuple):
    eurovoc_id: str
    iri: str
    label: str


def client(contact: str | None) -> Client:
    """A client whose User-Agent has a contact, as Wikimedia's policy requires."""
    contact = " ".join((contact or "").split())
    if not contact.isascii():
        raise InputError("Write --contact in ASCII: it is sent in an HTTP header.")
    return Client(agent=f"{AGENT} ({contact or 'https://w3id.org/eurovoc-kg'})")


def items(endpoint: Endpoint, ids: Sequence[str], refresh: bool = False) -> list[Item]:
    """The items for these ids. Each batch is cached for a week, so a failed run can resume."""
    found: set[Item] = set()
    for start in progress.track(range(0, len(ids), BATCH), "Asking Wikidata"):
        batch = " ".join(str(Literal(each)) for each in ids[start : start + BATCH])
        found.update(_cached(endpoint, _ITEMS.format(ids=batch), refresh))
    if not found:
        raise endpoint.failure("it knows no item with any of the thesaurus's EuroVoc ids")
    return sorted(found)


def _cached(endpoint: Endpoint, query: str, refresh: bool) -> list[Item]:
    key = hashlib.sha256(f"{endpoint.address} {query}".encode()).hexdigest()
    file = cache_folder() / "wikidata" / f"items-{key}.json"
    if not refresh and file.exists() and time.time() - file.stat().st_mtime < _CACHE_SECONDS:
        return [Item(*fields) for fields in json.loads(file.read_bytes())]
    rows = endpoint.select(query)
    if not all(row.keys() >= {"id", "item"} for row in rows):
        raise endpoint.failure("it sent rows that were not asked for")
    labels: dict[tuple[str, str], str] = {}
    for row in sorted(rows, key=_preference):
        labels.setdefault((row["id"].value, row["item"].value), row.get("label", Literal("")).value)
    found = [Item(*key, label) for key, label in labels.items()]
    # An empty answer may be the service's fault, and costs little to ask again.
    if found:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_file(file, json.dumps(found).encode())
    return found


def _preference(row: Row) -> tuple[bool, str]:
    """Sorts English labels and their variants first, and the others by language."""
    language = getattr(row.get("label"), "language", None) or ""
    return language.partition("-")[0] != "en", language
