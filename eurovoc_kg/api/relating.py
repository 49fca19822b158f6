"""Similar documents."""

from collections.abc import Iterable
from typing import Any

from eurovoc_kg.api.access import Outcome
from eurovoc_kg.api.resources import Resourceful, Resources
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.folding import folded
from eurovoc_kg.graph.results import Result
from eurovoc_kg.graph.terms import as_term
from eurovoc_kg.similarity.collection import Match
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.steps import pipeline
from eurovoc_kg.steps.duplicates import DUPLICATES
from eurovoc_kg.steps.similarity import RELATE, place_new_documents
from eurovoc_kg.text.languages import language_code

COLUMNS = ("id", "language", "score", "translation", "title", "shared")
_SHARED = 6


class Relating(Resourceful):
    def relate(self, *, full: bool = False, **settings: Any) -> Outcome:
        """Link each document to its translations, nearest neighbours and near-duplicates.

        In a large collection, only new documents are placed unless `full` is set, and
        near-duplicates wait for that.
        """
        with self._writing(settings) as (draft, outcome):
            placed = not full and place_new_documents(draft)
            pipeline.refresh(draft, [] if placed else [RELATE, DUPLICATES])
        return outcome

    def similar(
        self,
        source: Source | Corpus,
        *,
        language: str | None = None,
        in_language: str | None = None,
        limit: int | None = None,
        label_language: str | None = None,
    ) -> Result:
        """Translations, then neighbours, of a stored document (by its id) or of a new text.

        The column `shared` names the words, descriptors and figures that weigh most in a score.
        """
        if limit is not None and limit < 1:
            raise InputError("The limit must be at least 1.")
        self._restore("similarity")
        resources = self._resources()
        resources.inputs.require("similarity")
        wanted = language_code(in_language) if in_language else ""
        shown = label_language and self.label_language(label_language)
        document = self.one_document(source, language)
        rows = similar_rows(resources, document, wanted, limit, shown or document.language)
        terms = [tuple(as_term(x) if x != "" else None for x in row) for row in rows]
        return Result("select", COLUMNS, terms)


def similar_rows(
    resources: Resources, document: Document, in_language: str, limit: int | None, shown: str
) -> list[tuple[str, str, float, bool, str, str]]:
    inputs, space = resources.inputs, resources.similarity.space
    collection = resources.similarity.collection
    row = collection.rows.get(document.key, -1) if resources.holds(document) else -1
    vector = collection.vectors[[row]] if row >= 0 else space.vectors([document])
    wanted = limit or inputs.state.settings.neighbours
    matches: list[Match] = []
    if row >= 0 and not in_language and not limit:
        matches = _stored_edges(resources, document)
    matches = matches or collection.matches_of(vector, document.language, wanted, in_language, row)
    names, rows = space.names(document, shown), []
    for match in matches:
        work, language = collection.keys[match.row]
        common = vector.weights.multiply(collection.vectors.weights[match.row]).tocsr()
        found = (names[column] for column, _ in m.ranked_row(common, 0) if column in names)
        about = inputs.ask("document", ["documents"], id=work)
        title = next((x["title"] for x in about if x["language"] == language), None)
        rows.append((work, language, match.score, match.translation, title or "", _listed(found)))
    return rows


def _stored_edges(resources: Resources, document: Document) -> list[Match]:
    edges = resources.inputs.ask(
        "similar-documents", ["documents", "similarity"], id=document.id, language=document.language
    )
    rows = resources.similarity.collection.rows
    return [Match(rows[x["id"], x["language"]], x["score"], x["translation"]) for x in edges]


def _listed(names: Iterable[str]) -> str:
    """The first few, without those that only repeat an earlier one's words."""
    kept: list[str] = []
    seen: set[str] = set()
    for name in names:
        roots = {word[:5] for word in folded(name).split()}
        if not roots <= seen:
            kept.append(name)
            seen |= roots
        if len(kept) == _SHARED:
            break
    return ", ".join(kept)
