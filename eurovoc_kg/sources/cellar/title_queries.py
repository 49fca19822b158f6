"""The queries for titles in bulk. Each result is checked against a count.

Virtuoso may cut a result short and still answer 200. No query has a LIMIT or an ORDER BY: it
loses rows when it groups under a limit, and refuses to sort past 10,000.
"""

import json
import zlib
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.net.errors import Unavailable
from eurovoc_kg.sources.cellar.catalogue import Catalogue, conditions, one_of
from eurovoc_kg.sources.cellar.selection import Selection
from eurovoc_kg.sources.identifiers import language_iri
from eurovoc_kg.sources.tidy import document_id, one_line
from eurovoc_kg.text.languages import EU_LANGUAGES

_INCOMPLETE = "it sent fewer titles or descriptors than it had counted"
# Virtuoso compares dates in UTC, so one with a time zone may lie a day outside its period.
_MARGIN = timedelta(days=2)
_INDEXED = """?work cdm:work_date_document ?date .
  FILTER(?date > "{before}"^^xsd:date && ?date < "{after}"^^xsd:date)
  {conditions}
  ?work cdm:work_is_about_concept_eurovoc ?subject ."""
_TITLED = """?expression cdm:expression_belongs_to_work ?work ;
    cdm:expression_uses_language {language} ; cdm:expression_title ?title ."""
_COUNTS = """SELECT ?date (COUNT(DISTINCT ?work) AS ?works) (COUNT(*) AS ?assignments) WHERE {{
  {{ SELECT DISTINCT ?date ?work ?subject WHERE {{ {indexed} {titled} }} }}
}} GROUP BY ?date"""
# Titles stay out of the grouping, where Virtuoso has no room for long values.
_WORKS = """SELECT ?work ?date ?subjects ?title ?celex WHERE {{
  {{
    SELECT ?work ?date (GROUP_CONCAT(DISTINCT STR(?subject); SEPARATOR=" ") AS ?subjects)
    WHERE {{ {indexed} FILTER(SUBSTR(STR(?date), 1, 10) IN ({days})) }} GROUP BY ?work ?date
  }}
  {titled}
  OPTIONAL {{ ?work cdm:resource_legal_id_celex ?celex }}
}}"""
_TRANSLATIONS = """SELECT ?work ?language ?title ?total WHERE {{
  {{ {works} {titled} }} UNION {{ SELECT (COUNT(*) AS ?total) WHERE {{ {works} {titled} }} }}
}}"""


class DayCount(NamedTuple):
    works: int
    assignments: int
    """Of a descriptor to a work."""


class TitledWork(NamedTuple):
    id: str
    """Its CELEX number, or else its IRI in Cellar."""
    subjects: list[str]
    titles: dict[str, str]
    """By language."""


class TitleQueries:
    """About the works of a selection that have descriptors, and a title in `language`."""

    def __init__(self, selection: Selection, language: str, one_in: int) -> None:
        """One work in `one_in` gets its titles in all languages; none for 0."""
        self._catalogue = Catalogue()
        self._conditions = "\n  ".join(conditions(replace(selection, since="", until="")))
        self._language, self._one_in = language, one_in
        self._titled = _TITLED.format(language=f"<{language_iri(language)}>")

    def counts(self, first: str, last: str) -> dict[str, DayCount]:
        """For each day of the period that has works, in order."""
        query = _COUNTS.format(indexed=self._indexed(first, last), titled=self._titled)
        days = grouped((row["date"][:10], row) for row in self._catalogue.select(query))
        return {
            day: DayCount(*(sum(int(row[name]) for row in days[day]) for name in DayCount._fields))
            for day in sorted(days)
            if first <= day <= last
        }

    def works(self, days: Mapping[str, DayCount]) -> dict[str, list[TitledWork]]:
        """The works of each day, without retries. Raises Unavailable if some did not arrive."""
        indexed, listed = self._indexed(min(days), max(days)), ", ".join(map(json.dumps, days))
        query = _WORKS.format(indexed=indexed, days=listed, titled=self._titled)
        rows = grouped(((x["date"], x["work"]), x) for x in self._catalogue.select_once(query))
        found = grouped((day[:10], (iri, self._work(own))) for (day, iri), own in rows.items())
        for day, count in days.items():
            if sum(len(work.subjects) for _, work in found.get(day, ())) < count.assignments:
                raise Unavailable(_INCOMPLETE)
        if sample := {iri: x for day in days for iri, x in found[day] if self._is_sampled(x)}:
            self._add_translations(sample)
        return {day: sorted((work for _, work in found[day]), key=str) for day in days}

    def _work(self, rows: list[dict[str, str]]) -> TitledWork:
        """A work has several rows if it has several numbers or titles."""
        name = min(row.get("celex", row["work"]) for row in rows)
        subjects = sorted(set(rows[0]["subjects"].split()))
        title = max(one_line(row["title"]) for row in rows)
        return TitledWork(document_id(name), subjects, {self._language: title})

    def _is_sampled(self, work: TitledWork) -> bool:
        # By a hash, so that the sample stays the same as Cellar grows.
        return bool(self._one_in) and zlib.crc32(work.id.encode()) % self._one_in == 0

    def _add_translations(self, works: Mapping[str, TitledWork]) -> None:
        query = _TRANSLATIONS.format(
            works=one_of("work", list(works)), titled=_TITLED.format(language="?language")
        )
        rows = self._catalogue.select_once(query)
        titles = [row for row in rows if "title" in row]
        if not titles or [int(x["total"]) for x in rows if "total" in x] != [len(titles)]:
            raise Unavailable(_INCOMPLETE)
        codes = {language_iri(code): code for code in EU_LANGUAGES if code != self._language}
        for row in sorted(titles, key=lambda row: (row["language"], row["title"])):
            if code := codes.get(row["language"]):
                works[row["work"]].titles[code] = one_line(row["title"])

    def _indexed(self, first: str, last: str) -> str:
        before, after = date.fromisoformat(first) - _MARGIN, date.fromisoformat(last) + _MARGIN
        return _INDEXED.format(before=before, after=after, conditions=self._conditions)
