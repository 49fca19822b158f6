"""What Cellar's SPARQL endpoint knows: which acts there are, and their titles and descriptors.

These queries are not in queries/, because Virtuoso needs `^^xsd:string` on every CELEX number.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from eurovoc_kg.net.client import Client
from eurovoc_kg.net.errors import Refused, Unavailable
from eurovoc_kg.net.retry import with_retries
from eurovoc_kg.net.sparql import Endpoint, Row, paged_values
from eurovoc_kg.sources.cellar import IRI_BASE, SECONDS_BETWEEN, service
from eurovoc_kg.sources.cellar.references import ActReference
from eurovoc_kg.sources.cellar.selection import Selection
from eurovoc_kg.sources.identifiers import language_iri

T = TypeVar("T")

_PAGE = 2000
_SECONDS_A_QUERY = 180
_AUTHORITY = f"{IRI_BASE}/resource/authority"
_PREFIXES = f"""PREFIX cdm: <{IRI_BASE}/ontology/cdm#>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
"""
_NUMBERS = """SELECT DISTINCT ?celex WHERE {{
  ?work cdm:resource_legal_id_celex ?celex .
  {conditions}
  FILTER(STR(?celex) > {after})
}} ORDER BY STR(?celex) LIMIT {page}"""
# A union, since Virtuoso's GROUP BY loses rows, and joins would multiply them.
_RECORDS = """SELECT DISTINCT ?celex ?date ?concept ?language ?title WHERE {{
  VALUES ?celex {{ {numbers} }}
  ?work cdm:resource_legal_id_celex ?celex .
  {{ ?work cdm:work_date_document ?date }}
  UNION {{ ?work cdm:work_is_about_concept_eurovoc ?concept }}
  UNION {{
    ?expression cdm:expression_belongs_to_work ?work ;
                cdm:expression_uses_language ?language ;
                cdm:expression_title ?title .
  }}
}}"""
_NUMBER_OF = "SELECT DISTINCT ?celex WHERE {{ {work} ?work cdm:resource_legal_id_celex ?celex }}"
_ITEMS = """SELECT DISTINCT ?format ?item WHERE {{
  ?work cdm:resource_legal_id_celex {number} .
  ?expression cdm:expression_belongs_to_work ?work ; cdm:expression_uses_language <{language}> .
  ?manifestation cdm:manifestation_manifests_expression ?expression ;
                 cdm:manifestation_type ?format .
  ?item cdm:item_belongs_to_manifestation ?manifestation .
}}"""


@dataclass
class Record:
    date: str = ""
    descriptors: set[str] = field(default_factory=set)
    titles: dict[str, str] = field(default_factory=dict)
    """By the three-letter code of the language."""


class Catalogue:
    def __init__(self) -> None:
        self.client = Client(SECONDS_BETWEEN)
        self._endpoint = Endpoint(f"{service()}/webapi/rdf/sparql", _SECONDS_A_QUERY, self.client)

    def numbers(self, selection: Selection) -> Iterator[str]:
        """The CELEX numbers of a selection, in order."""
        query = partial(_NUMBERS.format, conditions="\n  ".join(conditions(selection)), page=_PAGE)
        fault = Refused("Cellar's SPARQL endpoint sent the same page twice")
        return paged_values(lambda after: self._rows(query(after=after)), "celex", fault)

    def number(self, reference: ActReference) -> str | None:
        """The CELEX number of the one act that a reference names, if Cellar knows it."""
        for pattern in _patterns(reference):
            found = sorted(row["celex"] for row in self.select(_NUMBER_OF.format(work=pattern)))
            if found:  # A work may have several numbers.
                return found[0]
        known = self.records(reference.guesses) if reference.guesses else {}
        return next(iter(known)) if len(known) == 1 else None

    def records(self, numbers: Iterable[str]) -> dict[str, Record]:
        found: dict[str, Record] = {}
        for row in self.select(_RECORDS.format(numbers=" ".join(map(_string, numbers)))):
            record = found.setdefault(row["celex"], Record())
            if "date" in row:
                record.date = min(record.date or "9999", row["date"][:10])
            if "concept" in row:
                record.descriptors.add(row["concept"])
            if "title" in row:
                record.titles[row["language"].rpartition("/")[2].lower()] = row["title"]
        return found

    def items(self, celex: str, language: str) -> dict[str, list[str]]:
        """The addresses of an act's files, by format."""
        rows = self.select(_ITEMS.format(number=_string(celex), language=language_iri(language)))
        found: dict[str, list[str]] = {}
        for row in sorted(rows, key=lambda row: (len(row["item"]), row["item"])):
            found.setdefault(row["format"], []).append(row["item"])
        return found

    def select(self, query: str) -> list[dict[str, str]]:
        return retried(lambda: self.select_once(query))

    def select_once(self, query: str) -> list[dict[str, str]]:
        rows = self._endpoint.select_once(_PREFIXES + query)
        return [{name: term.value for name, term in row.items()} for row in rows]

    def _rows(self, query: str) -> list[Row]:
        return retried(lambda: self._endpoint.select_once(_PREFIXES + query))


def retried(ask: Callable[[], T]) -> T:
    """The result of `ask`, which queries Cellar. If it keeps failing, the error names Cellar."""
    fault = "Cellar's SPARQL endpoint failed"
    try:
        return with_retries(ask, known_host=True)
    except Unavailable as error:
        raise Unavailable(f"{fault}: {error}", error.wait) from error
    except Refused as error:
        raise Refused(f"{fault}: {error}") from error


def _string(text: str) -> str:
    return f"{json.dumps(text)}^^xsd:string"


def one_of(variable: str, iris: Sequence[str]) -> str:
    return f"VALUES ?{variable} {{ {' '.join(f'<{iri}>' for iri in iris)} }}"


def _patterns(reference: ActReference) -> Iterator[str]:
    """SPARQL patterns that bind ?work, the most reliable first."""
    for name in reference.names:
        iri = f"<{IRI_BASE}/resource/{name}>"
        system, _, identifier = name.partition("/")
        if system == "cellar":
            yield one_of("work", [iri[1:-1]])
        elif system == "uriserv":
            yield f"?expression owl:sameAs {iri} ; cdm:expression_belongs_to_work ?work ."
        elif system == "ecli":
            yield f"?work cdm:case-law_ecli {_string(identifier)} ."
        elif system == "eli":
            eli = f'"http://data.europa.eu/{name}"^^xsd:anyURI'
            yield f"{{ ?work cdm:resource_legal_eli {eli} }} UNION {{ ?work owl:sameAs {iri} }}"
        else:
            yield f"?work owl:sameAs {iri} ."


def conditions(selection: Selection) -> Iterator[str]:
    """SPARQL patterns that limit ?work to the selection."""
    if selection.descriptors:
        yield one_of("concept", selection.descriptors)
        yield "?work cdm:work_is_about_concept_eurovoc ?concept ."
    if selection.types:
        yield one_of("type", [f"{_AUTHORITY}/resource-type/{code}" for code in selection.types])
        yield "?work cdm:work_has_resource-type ?type ."
    if selection.since or selection.until:
        yield "?work cdm:work_date_document ?date ."
    for operator, day in ((">=", selection.since), ("<=", selection.until)):
        if day:
            yield f'FILTER(?date {operator} "{day}"^^xsd:date)'
