"""Reviewing a document's descriptors, and what the reviews add up to."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from eurovoc_kg.api.reviewing import LONGEST_COMMENT
from eurovoc_kg.errors import InputError
from eurovoc_kg.evaluation.reviews import Verdict
from eurovoc_kg.text.folding import folded
from eurovoc_kg.web.pages.documents import held_document
from eurovoc_kg.web.pages.sign_in import Writer, back_to
from eurovoc_kg.web.pages.visit import Visit, Visitor, link, wants_html

router = APIRouter()

_LISTED = 50
_CHOICES = {
    Verdict.GOOD: ("Good", "The descriptor is right"),
    Verdict.BROADER: ("BT", "Too broad: a narrower term would be right"),
    Verdict.NARROWER: ("NT", "Too narrow: a broader term would be right"),
    Verdict.RELATED: ("S", "Wrong, though near in meaning"),
    Verdict.UNSURE: ("?", "Cannot tell"),
    Verdict.BAD: ("Bad", "The descriptor is wrong"),
}


@router.get("/reviews")
def overview(visit: Visitor, blind_only: bool = False) -> Response:
    reviews = visit.graph.reviews()
    return visit.page(
        "reviews",
        scores=visit.graph.review_scores(blind_only=blind_only),
        blind_only=blind_only,
        total=len(reviews),
        own=[review for review in reversed(reviews) if review.is_by(visit.who)][:_LISTED],
    )


@router.get("/reviews.ttl")
def export(visit: Visitor) -> Response:
    return Response(visit.graph.review_graph().to_turtle(), media_type="text/turtle")


@router.get("/reviews/next")
def next_sheet(visit: Visitor, blind: bool = False, after: str = "") -> Response:
    found = visit.graph.next_to_review(visit.who, visit.language, after)
    if not found:
        return back_to("/reviews")
    return back_to(link("/review", id=found.id, language=found.language, blind=blind))


@router.get("/review")
def sheet(visit: Visitor, id: str, language: str | None = None, blind: bool = False) -> Response:
    return _sheet(visit, id, language, blind)


async def _fields(request: Request) -> dict[str, str]:
    async with request.form() as form:
        return {name: str(value) for name, value in form.items()}


@router.post("/review")
def save(
    visit: Writer,
    fields: Annotated[dict[str, str], Depends(_fields)],
    id: str,
    language: str | None = None,
    blind: bool = False,
) -> Response:
    """The fields are `verdict IRI` and `comment IRI`, and `missing` for a descriptor to add."""

    def named(kind: str) -> dict[str, str]:
        return {x.removeprefix(kind): value for x, value in fields.items() if x.startswith(kind)}

    graph, missing = visit.graph, fields.get("missing", "").strip()
    judge = partial(graph.judge, id, language=language, who=visit.who, blind=blind)
    judge(named("verdict "), comments=named("comment "))
    try:
        if missing:
            judge({graph.thesaurus.iris[graph.concept(missing, visit.language)]: Verdict.GOOD})
    except InputError as error:
        if not wants_html(visit.request):
            raise
        return _sheet(visit, id, language, blind, missing, f"{error} Your verdicts are saved.")
    if not wants_html(visit.request):
        return Response(status_code=204)
    if "next" in fields:
        return back_to(link("/reviews/next", after=id, blind=blind))
    return back_to(f"{visit.here()}#missing")


def _sheet(
    visit: Visit, id: str, language: str | None, blind: bool, missing: str = "", problem: str = ""
) -> Response:
    graph, document = visit.graph, held_document(visit, id, language)
    review = graph.review(id, language=language, who=visit.who or "a visitor")
    concepts = [graph.catalogue.by_iri(iri, visit.language) for iri in review.concepts]
    if blind:
        concepts.sort(key=lambda concept: folded(concept.label))
    return visit.page(
        "review",
        400 if problem else 200,
        document=document,
        review=review,
        concepts=concepts,
        blind=blind,
        choices=_CHOICES,
        missing=missing,
        problem=problem,
        longest_comment=LONGEST_COMMENT,
    )
