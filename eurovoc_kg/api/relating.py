"""Similar documents and near-duplicates."""

from collections.abc import Callable, Iterable
from typing import Any

from eurovoc_kg.api.documents import is_id, is_stored, one_document, stored
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError, check_limit
from eurovoc_kg.base.folding import folded
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.results import Result
from eurovoc_kg.graph.terms import as_term
from eurovoc_kg.similarity.alignment import Comparison, side_by_side
from eurovoc_kg.similarity.collection import RowMatch
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.sources.tidy import document_id
from eurovoc_kg.steps.duplicates import DUPLICATES
from eurovoc_kg.steps.similarity import stored_collection, stored_space
from eurovoc_kg.text.languages import language_code

COLUMNS = ("id", "language", "score", "translation", "title", "shared")
_Row = tuple[str, str, float, bool, str, str]
_SHARED = 6


def as_result(rows: Iterable[tuple[str | float, ...]]) -> Result:
    terms = [tuple(as_term(x) if x != "" else None for x in row) for row in rows]
    return Result("select", COLUMNS, terms)


def similar_rows(
    contents: Contents, document: Document, in_language: str, limit: int | None, shown: str
) -> list[_Row]:
    """A row for each match, by `COLUMNS`. `shared` names what weighs most in its score."""
    return similar_finder(contents, document, shown)(in_language, limit)


def similar_finder(
    contents: Contents, document: Document, shown: str
) -> Callable[[str, int | None], list[_Row]]:
    """`similar_rows` by language and limit. The text is read once for all calls."""
    space, collection = stored_space(contents), stored_collection(contents)
    row = collection.rows.get(document.key, -1) if is_stored(contents, document) else -1
    vector = collection.vectors[[row]] if row >= 0 else space.vectors([document])
    names = space.names(document, shown)

    def described(match: RowMatch) -> _Row:
        work, language = collection.keys[match.row]
        common = vector.weights.multiply(collection.vectors.weights[match.row]).tocsr()
        found = (names[column] for column, _ in m.ranked_row(common, 0) if column in names)
        node = contents.mint.document((work, language))
        titles = contents.ask("workbench/title", ["documents"], document=node)
        title = next((x["title"] for x in titles), "")
        return work, language, match.score, match.translation, title, _listed(found)

    def rows(in_language: str, limit: int | None) -> list[_Row]:
        check_limit(limit)
        code = in_language and language_code(in_language)
        wanted = limit or contents.state.settings.neighbours
        matches = _stored_edges(contents, document) if row >= 0 and not (code or limit) else []
        matches = matches or collection.matches_of(vector, document.language, wanted, code, row)
        return list(map(described, matches))

    return rows


def duplicates_of(contents: Contents, document: Document) -> list[dict[str, Any]]:
    """The stored near-duplicates, the closest first. A new text has none."""
    if DUPLICATES.layer not in contents.state.layers or not is_stored(contents, document):
        return []
    found = contents.ask("duplicates-of", ["documents", DUPLICATES.layer], id=document.id)
    # The query answers for all versions of the work.
    others = contents.versions[document.id].keys() - {document.language}
    return [row for row in found if row["language"] not in others]


def compare(
    contents: Contents, first: Source | Corpus, second: Source | Corpus | None, language: str | None
) -> Comparison:
    document = one_document(contents, first, language)
    if second is not None:
        held = contents.versions[document_id(str(second))] if is_id(contents, second) else ()
        wanted = language or (document.language if document.language in held else None)
        return side_by_side(document, one_document(contents, second, wanted))
    if not is_stored(contents, document):
        raise InputError("Only a stored document has near-duplicates. Give two texts to compare.")
    DUPLICATES.stored(contents.state)
    if not (found := duplicates_of(contents, document)):
        raise InputError(f"{document.id} has no near-duplicate. Give a second text to compare.")
    return side_by_side(document, stored(contents, found[0]["id"], found[0]["language"]))


def _stored_edges(contents: Contents, document: Document) -> list[RowMatch]:
    edges = contents.ask(
        "similar-documents", ["documents", "similarity"], id=document.id, language=document.language
    )
    rows = stored_collection(contents).rows
    return [RowMatch(rows[x["id"], x["language"]], x["score"], x["translation"]) for x in edges]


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
