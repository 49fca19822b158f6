"""Two documents side by side."""

from itertools import groupby

from fastapi import APIRouter, Response

from eurovoc_kg.api.relating import duplicates_of
from eurovoc_kg.web.pages.context import Context
from eurovoc_kg.web.pages.documents import stored_document

router = APIRouter()


@router.get("/compare")
def compare(
    context: Context,
    id: str,
    language: str | None = None,
    other: str = "",
    other_language: str | None = None,
) -> Response:
    """Without `other`, the document is shown beside its closest near-duplicate."""
    graph, document = context.graph, stored_document(context, id, language)
    duplicates = duplicates_of(graph.contents, document)
    if not other.strip() and duplicates:
        other, other_language = duplicates[0]["id"], duplicates[0]["language"]
    found, runs = None, []
    if other.strip():
        held = document.language if document.language in graph.versions(other) else None
        found = graph.compare(document, stored_document(context, other, other_language or held))
        runs = [(same, list(run)) for same, run in groupby(found.passages, lambda x: x.same)]
    return context.render(
        "comparison", document=document, duplicates=duplicates, found=found, runs=runs
    )
