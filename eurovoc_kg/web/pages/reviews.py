"""Reviewing a document's descriptors, and what the reviews add up to."""

from functools import partial

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.responses import JSONResponse

from eurovoc_kg.api.reviewing import LONGEST_COMMENT
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.base.folding import folded
from eurovoc_kg.evaluation.reviews import Review, ReviewEdit, Verdict, reviewer_key
from eurovoc_kg.web.guards import same_origin
from eurovoc_kg.web.pages.documents import held_document
from eurovoc_kg.web.pages.sheets import Shown, field_values, judgement_fields
from eurovoc_kg.web.pages.sign_in import back_to, require_writer
from eurovoc_kg.web.pages.visit import Fields, Visit, Visitor, link, wants_html
from eurovoc_kg.web.problems import described
from eurovoc_kg.web.site import site_of

router = APIRouter()

_LISTED = 50
_TEXT_CHANGED = "The text has changed since this sheet was opened. Check your verdicts, and save."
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
        return visit.keeping_language(back_to("/reviews"))
    address = link("/review", id=found.id, language=found.language, blind=blind)
    return visit.keeping_language(back_to(address))


@router.get("/review")
def sheet(
    visit: Visitor, id: str, language: str | None = None, blind: bool = False, missing: str = ""
) -> Response:
    document = held_document(visit, id, language)
    return _sheet(visit, document, visit.graph.sheet(document, visit.who), blind, missing=missing)


@router.post("/review", dependencies=[Depends(same_origin)])
def save(
    visit: Visitor, fields: Fields, id: str, language: str | None = None, blind: bool = False
) -> Response:
    """The fields are `sheet`, `verdict IRI`, `comment IRI`, and `missing` for a descriptor to add.

    A page that cannot be saved comes back with all that was entered.
    """
    graph, is_page = visit.graph, wants_html(visit.request)
    visit.choose_language(fields.get("labels", ""))
    if "sheet" not in fields:
        require_writer(visit)
    document, missing = held_document(visit, id, language), fields.get("missing", "").strip()
    packed = fields.get("sheet")
    shown = Shown.unpacked(packed) if packed else Shown.of(graph.sheet(document, visit.who))
    review = shown.review(document)
    again = partial(_sheet, visit, document, blind=blind, missing=missing)
    is_blind = blind and not _saw_ranks(visit, review)
    try:
        require_writer(visit)
        if not graph.is_of_held_text(review):
            raise HTTPException(409, _TEXT_CHANGED)
        changes = shown.changes(fields, site_of(visit.request), graph.next_moment(review))
        overruling = graph.save_sheet(review, changes, is_blind)
    except (EurovocKgError, HTTPException) as error:
        if not is_page:
            raise
        status, problem = described(error)
        unsaved = shown.changed(fields)
        if problem == _TEXT_CHANGED:
            review = graph.sheet(document, review.who)
            return again(review, status=status, problem=problem, unsaved=unsaved)
        values = judgement_fields(fields)
        return again(review, status=status, problem=problem, unsaved=unsaved, sent=(shown, values))
    try:
        if missing and "relabel" not in fields:
            concept = graph.thesaurus.iris[graph.concept(missing, visit.language)]
            added = ReviewEdit(concept, "verdict", Verdict.GOOD, graph.next_moment(review))
            graph.save_sheet(review, [added], is_blind)
    except InputError as error:
        if not is_page:
            raise
        problem = f"{error} Your verdicts are saved."
        return again(graph.sheet(document, review.who), status=400, problem=problem)
    if not is_page:
        newer = {f"{x.part} {x.concept}": x.value for x in overruling}
        return JSONResponse(newer) if newer else Response(status_code=204)
    if "relabel" in fields:
        address = visit.here(missing=missing)
    elif "next" in fields:
        address = link("/reviews/next", after=id, blind=blind)
    else:
        address = f"{visit.here(missing='')}#missing"
    return visit.keeping_language(back_to(address))


def _saw_ranks(visit: Visit, review: Review) -> bool:
    return (
        review.saw_ranks
        or (reviewer_key(review.who), review.id) in site_of(visit.request).ranks_seen
    )


def _sheet(
    visit: Visit,
    document: Document,
    review: Review,
    blind: bool,
    *,
    status: int = 200,
    problem: str = "",
    missing: str = "",
    unsaved: dict[str, str] | None = None,
    sent: tuple[Shown, dict[str, str]] | None = None,
) -> Response:
    """`sent` is a sheet and its fields, to be shown again as they were."""
    shown, values = sent or (Shown.of(review), field_values(review) | (unsaved or {}))
    iris = dict.fromkeys([*review.concepts, *(name.partition(" ")[2] for name in values)])
    concepts = [visit.graph.catalogue.by_iri(iri, visit.language) for iri in iris]
    if blind:
        concepts.sort(key=lambda concept: folded(concept.label))
    else:
        visit.note_ranks_seen(document.id)
    response = visit.page(
        "review",
        status,
        document=document,
        review=review,
        shown=shown,
        values=values,
        unsaved=unsaved or {},
        concepts=concepts,
        blind=blind,
        saw_ranks=_saw_ranks(visit, review),
        is_locked=bool(visit.refusal) and not sent,
        choices=_CHOICES,
        missing=missing,
        problem=problem,
        longest_comment=LONGEST_COMMENT,
    )
    response.headers["Cache-Control"] = "no-store"  # Back must show the verdicts as they are now.
    return response
