"""The review sheet of a document, and the scores of all reviews."""

from bisect import bisect_left
from functools import partial

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.responses import JSONResponse

from eurovoc_kg.api import reviewing
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.base.folding import folded
from eurovoc_kg.evaluation.reviews import Review, ReviewEdit, Verdict, reviewer_key
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.graph.terms import short_hash
from eurovoc_kg.web.browsing import DocumentEntry
from eurovoc_kg.web.guards import same_origin
from eurovoc_kg.web.pages import sheets
from eurovoc_kg.web.pages.context import Context, Fields, PageContext, link, wants_html
from eurovoc_kg.web.pages.descriptors import listing
from eurovoc_kg.web.pages.documents import stored_document
from eurovoc_kg.web.pages.sheets import SheetState
from eurovoc_kg.web.pages.sign_in import require_writer
from eurovoc_kg.web.problems import status_and_message
from eurovoc_kg.web.snapshot import Snapshot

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
def overview(context: Context, blind_only: bool = False) -> Response:
    reviews = context.graph.reviews()
    return context.render(
        "reviews",
        scores=context.graph.review_scores(blind_only=blind_only),
        blind_only=blind_only,
        total=len(reviews),
        own=[review for review in reversed(reviews) if review.is_by(context.who)][:_LISTED],
    )


@router.get("/reviews.ttl")
def export(context: Context) -> Response:
    return Response(context.graph.review_graph().to_turtle(), media_type="text/turtle")


@router.get("/reviews/next")
def next_sheet(context: Context, blind: bool = False, after: str = "") -> Response:
    found = next_to_review(context.graph, context.who, context.language, after)
    if not found:
        return context.redirect("/reviews")
    return context.redirect(link("/review", id=found.id, language=found.language, blind=blind))


@router.get("/review")
def sheet(
    context: Context, id: str, language: str | None = None, blind: bool = False, missing: str = ""
) -> Response:
    document = stored_document(context, id, language)
    review = reviewing.sheet(context.graph.session, document, context.who)
    return _sheet(context, document, review, blind, missing=missing)


@router.post("/review", dependencies=[Depends(same_origin)])
def save(
    context: Context, fields: Fields, id: str, language: str | None = None, blind: bool = False
) -> Response:
    """The fields are `sheet`, `verdict IRI`, `comment IRI`, and `missing` for a descriptor to add.

    A page that cannot be saved comes back with all that was entered.
    """
    graph, is_page = context.graph, wants_html(context.request)
    context.choose_language(fields.get("labels", ""))
    if "sheet" not in fields:
        require_writer(context)
    document, missing = stored_document(context, id, language), fields.get("missing", "").strip()
    packed, review_by = fields.get("sheet"), partial(reviewing.sheet, graph.session, document)
    shown = SheetState.unpacked(packed) if packed else SheetState.of(review_by(context.who))
    review = shown.review(document)
    again = partial(_sheet, context, document, blind=blind, missing=missing)
    is_blind = blind and not _saw_ranks(context, review)
    try:
        require_writer(context)
        if not sheets.has_same_text(graph, review):
            raise HTTPException(409, _TEXT_CHANGED)
        now = sheets.stored_review(graph, review).next_moment()
        changes = shown.changes(fields, context.site, now)
        overruling = sheets.save_changes(graph, review, changes, is_blind)
    except (EurovocKgError, HTTPException) as error:
        if not is_page:
            raise
        status, problem = status_and_message(error)
        unsaved = shown.changed(fields)
        if problem == _TEXT_CHANGED:
            review = review_by(review.who)
            return again(review, status=status, problem=problem, unsaved=unsaved)
        values = sheets.judgement_fields(fields)
        return again(review, status=status, problem=problem, unsaved=unsaved, sent=(shown, values))
    try:
        if missing and "relabel" not in fields:
            concept = graph.thesaurus.iris[graph.concept(missing, context.language)]
            now = sheets.stored_review(graph, review).next_moment()
            added = ReviewEdit(concept, "verdict", Verdict.GOOD, now)
            sheets.save_changes(graph, review, [added], is_blind)
    except InputError as error:
        if not is_page:
            raise
        problem = f"{error} Your verdicts are saved."
        return again(review_by(review.who), status=400, problem=problem)
    if not is_page:
        newer = {f"{x.part} {x.concept}": x.value for x in overruling}
        return JSONResponse(newer) if newer else Response(status_code=204)
    if "relabel" in fields:
        return context.redirect(context.here(missing=missing))
    if "next" in fields:
        return context.redirect(link("/reviews/next", after=id, blind=blind))
    return context.redirect(f"{context.here(missing='')}#missing")


def next_to_review(
    graph: Snapshot, who: str, language: str, after: str = ""
) -> DocumentEntry | None:
    """The next work that `who` has not reviewed, in `language` if it has such a version."""
    done = {x.id for x in graph.reviews() if x.is_by(who) and x.is_complete} | {after}
    works = _shuffled_works(graph.contents)
    start = bisect_left(works, short_hash(after), key=short_hash) if graph.versions(after) else 0
    for work in (works[place] for place in range(start - len(works), start)):
        if work not in done:
            return graph.browser.work_entry(work, language)
    return None


@cached
def _shuffled_works(contents: Contents) -> list[str]:
    """All reviewers get this order, so that they review the same random sample."""
    return sorted(contents.versions, key=short_hash)


def _saw_ranks(context: PageContext, review: Review) -> bool:
    return review.saw_ranks or (reviewer_key(review.who), review.id) in context.site.ranks_seen


def _sheet(
    context: PageContext,
    document: Document,
    review: Review,
    blind: bool,
    *,
    status: int = 200,
    problem: str = "",
    missing: str = "",
    unsaved: dict[str, str] | None = None,
    sent: tuple[SheetState, dict[str, str]] | None = None,
) -> Response:
    """`sent` is a sheet and its fields, to be shown again as they were."""
    shown, values = sent or (SheetState.of(review), sheets.field_values(review) | (unsaved or {}))
    iris = [*review.concepts, *(name.partition(" ")[2] for name in values)]
    # Evidence would tell which descriptors the indexer suggested.
    found = listing(context.graph, document, iris, context.language, explained=not blind)
    if blind:
        found["rows"].sort(key=lambda row: folded(row.concept.label))
    else:
        context.note_ranks_seen(document.id)
    response = context.render(
        "review",
        status,
        document=document,
        review=review,
        shown=shown,
        values=values,
        unsaved=unsaved or {},
        found=found,
        blind=blind,
        saw_ranks=_saw_ranks(context, review),
        is_locked=bool(context.refusal) and not sent,
        choices=_CHOICES,
        missing=missing,
        problem=problem,
        longest_comment=reviewing.LONGEST_COMMENT,
    )
    response.headers["Cache-Control"] = "no-store"  # Back must show the verdicts as they are now.
    return response
