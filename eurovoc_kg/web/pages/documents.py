"""A pasted or stored document with all that is known of it, and finding documents."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, HTTPException, Query, Response, UploadFile

from eurovoc_kg.api.edition import Descriptor
from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError
from eurovoc_kg.indexing.explanation import Explanation
from eurovoc_kg.profile.profile import Summary
from eurovoc_kg.web import texts
from eurovoc_kg.web.pages.visit import Visit, Visitor

router = APIRouter()

_SUMMARISED = 6
_SENTENCES = 2
_OTHER_LANGUAGES = 4
_HITS = 10
_CONCEPTS = 6


@router.get("/")
async def home(visit: Visitor) -> Response:
    return _form(visit)


@router.post("/")
def analyse(
    visit: Visitor,
    text: Annotated[str, Form()] = "",
    title: Annotated[str, Form()] = "",
    language: Annotated[str, Form()] = "",
    labels: Annotated[str, Form()] = "",
    file: UploadFile | None = None,
) -> Response:
    visit.choose_language(labels)
    try:
        if file and file.filename:
            document = texts.from_file(file.filename, file.file.read(), language)
        else:
            document = texts.from_text(text, language, title)
        if not document.full_text:
            raise InputError("Paste a text or choose a file.")
        if visit.graph.indexer().objection(document):
            raise InputError(
                f"The text seems to be in {document.language!r}, which the thesaurus lacks. "
                "If it is not, choose its language."
            )
    except (InputError, HTTPException) as error:
        return _form(visit, text, language, getattr(error, "detail", str(error)))
    descriptors = visit.graph.descriptors(document, visit.language, stored=False)
    return visit.page(
        "document",
        document=document,
        view="",
        **_evidence(visit, document, descriptors),
        summaries=_summaries(visit, document, descriptors),
        **_profile(visit, document),
    )


@router.get("/document")
def stored(
    visit: Visitor,
    id: str,
    language: str | None = None,
    view: Literal["descriptors", "summaries", "profile"] = "descriptors",
) -> Response:
    graph, document = visit.graph, held_document(visit, id, language)
    content: dict[str, Any]
    if view == "profile":
        content = _profile(visit, document)
    else:
        descriptors = graph.descriptors(document, visit.language, stored=True)
        if view == "summaries":
            content = {"summaries": _summaries(visit, document, descriptors)}
        else:
            content = _evidence(visit, document, descriptors)
    return visit.page("document", document=document, view=view, **content)


@router.get("/search")
def search(
    visit: Visitor,
    q: Annotated[str, Query(max_length=1000)] = "",
    concept: Annotated[list[str] | None, Query()] = None,
    language: str = "",
    since: str = "",
    until: str = "",
    place: str = "",
    page: Annotated[int, Query(ge=1, le=100_000)] = 1,
) -> Response:
    graph, shown, required = visit.graph, visit.language, concept or []
    filters = {"language": language, "since": since, "until": until, "place": place}
    hits, problem = None, ""
    try:
        if len(graph.catalogue) and (q.strip() or required or any(filters.values())):
            offset = _HITS * (page - 1)
            hits = graph.search(
                q, concepts=required, limit=_HITS, offset=offset, label_language=shown, **filters
            )
    except InputError as error:
        problem = str(error).removeprefix("--")
    return visit.page(
        "search",
        400 if problem else 200,
        q=q,
        filters=filters,
        required=[graph.catalogue.by_iri(iri, shown) for iri in required],
        concepts=graph.concepts_like(q, shown, _CONCEPTS) if page == 1 else [],
        hits=hits,
        problem=problem,
        page=page,
        pages=-(-hits.total // _HITS) if hits else 0,
    )


def held_document(visit: Visit, id: str, language: str | None) -> Document:
    try:
        return visit.graph.document(id, language=language)
    except InputError as error:
        raise HTTPException(404, str(error)) from error


def _form(visit: Visit, text: str = "", language: str = "", problem: str = "") -> Response:
    status, suffixes = 400 if problem else 200, texts.SUFFIXES
    return visit.page(
        "home", status, text=text, language=language, problem=problem, suffixes=suffixes
    )


def _evidence(visit: Visit, document: Document, descriptors: list[Descriptor]) -> dict[str, Any]:
    explanations = visit.graph.explanations(document, descriptors)
    return {
        "descriptors": list(zip(descriptors, explanations, strict=True)),
        "title_pieces": list(_pieces(document.title, "title", explanations)),
        "text_pieces": list(_pieces(document.text, "text", explanations)),
    }


def _pieces(
    text: str, field: str, explanations: Sequence[Explanation | None]
) -> Iterator[tuple[str, str]]:
    """The text in order, each piece with the numbers of the descriptors that it speaks for."""
    spans = [
        (span.start, span.end, number)
        for number, evidence in enumerate(explanations)
        if evidence
        for span in (*evidence.label_matches, *(x for word in evidence.words for x in word.spans))
        if span.field == field
    ]
    cuts = sorted({0, len(text), *(cut for start, end, _ in spans for cut in (start, end))})
    places = {cut: place for place, cut in enumerate(cuts)}
    owners: list[set[int]] = [set() for _ in cuts]
    for start, end, number in spans:
        for place in range(places[start], places[end]):
            owners[place].add(number)
    for (start, end), numbers in zip(pairwise(cuts), owners, strict=False):
        yield text[start:end], " ".join(map(str, sorted(numbers)))


def _profile(visit: Visit, document: Document) -> dict[str, Any]:
    graph = visit.graph
    profile = graph.profile(document, label_language=visit.language)
    # The nearest are mostly in the text's own language, and would hide the others.
    met = {document.language, *(other["language"] for other in profile.related)}
    others = sorted(set(graph.catalogue.languages) - met, key=lambda x: (x != visit.language, x))
    abroad = [
        row
        for tag in (others[:_OTHER_LANGUAGES] if profile.related else ())
        for row in graph.similar(document, in_language=tag, limit=1, label_language=visit.language)
    ]
    return {"profile": profile, "abroad": abroad}


def _summaries(visit: Visit, document: Document, descriptors: list[Descriptor]) -> list[Summary]:
    """For the descriptors that people assigned, and then the best suggestions."""
    graph, ordered = visit.graph, sorted(descriptors, key=lambda x: not x.assigned)
    found = (
        graph.summary(document, x.concept.uri, label_language=visit.language, sentences=_SENTENCES)
        for x in ordered[: max(_SUMMARISED, sum(x.assigned for x in ordered))]
        if not graph.indexer().objection(document)
    )
    return [summary for summary in found if summary.sentences]
