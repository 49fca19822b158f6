"""A document on the desk: its list to correct and confirm, and the way to the next one."""

import time
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Response
from pydantic import BaseModel

from eurovoc_kg.api import confirming
from eurovoc_kg.api.final_subjects import final_subjects
from eurovoc_kg.api.queue import Order, waiting_works
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.edits.confirmations import Confirmation, confirmations
from eurovoc_kg.evaluation.reviews import reviewer_key
from eurovoc_kg.graph.terms import short_hash
from eurovoc_kg.web.guards import same_origin
from eurovoc_kg.web.pages.context import Context, PageContext, link, wants_html
from eurovoc_kg.web.pages.descriptors import TickedList, listing
from eurovoc_kg.web.pages.documents import stored_document
from eurovoc_kg.web.pages.sign_in import require_writer
from eurovoc_kg.web.problems import status_and_message
from eurovoc_kg.web.snapshot import Snapshot

router = APIRouter()

_SKIPS_KEPT = 40
_SECONDS_FOR_LEARNING = 10
_SECONDS_RESERVED = 600


class Place(BaseModel):
    """Where someone is in the queue. It is passed from page to page."""

    order: Order = "oldest"
    skipped: list[str] = []
    last: str = ""
    """The work that was confirmed before this one."""

    def link(self, path: str, **changes: Any) -> str:
        order = self.order if self.order != "oldest" else ""
        return link(path, **{**self.model_dump(), "order": order, **changes})

    def skipping(self, work: str) -> list[str]:
        return [*(x for x in self.skipped if x != work), work][-_SKIPS_KEPT:]


def _place(
    order: Order = "oldest", skipped: Annotated[list[str] | None, Query()] = None, last: str = ""
) -> Place:
    return Place(order=order, skipped=skipped or [], last=last)


_Place = Annotated[Place, Depends(_place)]


class DeskForm(TickedList):
    action: Literal["confirm", "undo", "remove"] = "confirm"
    text: str = ""
    """The fingerprint of the text that was shown."""
    seen: str = ""
    """The hash of the confirmation that was shown."""
    warning: str = ""
    """The warning that was shown. Sending it back overrules it."""
    labels: str = ""
    relabel: str = ""


@router.get("/desk/next")
def next_document(context: Context, place: _Place) -> Response:
    """Open the first work in the queue. Skipped ones, and those that others have open, go last."""
    works = [x for x in waiting_works(context.graph.contents, place.order) if x != place.last]
    if not works:
        return context.redirect("/desk")
    own, since = reviewer_key(context.who), time.monotonic() - _SECONDS_RESERVED
    opened = context.site.opened.copy().items()
    taken = {work for who, (at, held) in opened if who != own and at > since for work in held}
    skipped = {work: number for number, work in enumerate(place.skipped)}
    work = min(works, key=lambda x: (skipped.get(x, -1), x in taken))
    entry = context.graph.browser.work_entry(work, context.language)
    return context.redirect(place.link("/desk/document", id=work, language=entry.language))


@router.get("/desk/document")
def show(
    context: Context, place: _Place, id: str, language: str | None = None, learnt: bool = False
) -> Response:
    """With `learnt`, the page waits a little until the latest confirmations have been learnt."""
    if learnt:
        context.graph = context.site.reloader.wait_until_learnt(_SECONDS_FOR_LEARNING)
    return _page(context, place, stored_document(context, id, language))


@router.post("/desk/document", dependencies=[Depends(same_origin)])
def save(
    context: Context,
    place: _Place,
    form: Annotated[DeskForm, Form()],
    id: str,
    language: str | None = None,
) -> Response:
    """A page that cannot be saved comes back with all that was entered."""
    context.choose_language(form.labels)
    document, is_page = stored_document(context, id, language), wants_html(context.request)
    try:
        if form.relabel:
            return _page(context, place, document, form)
        require_writer(context)
        if form.action == "confirm" and form.missing.strip():
            return _page(context, place, document, form.with_missing(context))
        target = _act(context, place, document, form)
    except (EurovocKgError, HTTPException) as error:
        if not is_page:
            raise
        return _page(context, place, document, form, *status_and_message(error))
    return context.redirect(target) if is_page else Response(status_code=204)


def _act(context: PageContext, place: Place, document: Document, form: DeskForm) -> str:
    """Do what the form asks. Returns the address to go on to."""
    contents = context.graph.contents
    if form.text != document.fingerprint:
        raise InputError("The text has changed since this page was opened. Open it again.")
    warning = _warning(form, confirmations(contents).get(document.key))
    if warning and warning != form.warning:
        raise HTTPException(409, warning)
    keys = confirming.versions(contents, document.id, None)
    if form.action == "remove":
        if document.id not in waiting_works(contents):
            raise InputError("Only a document that waits can be removed here.")
        with context.site.reloader.writing() as graph:
            graph.remove(document.id)
        return place.link("/desk/next")
    if form.action == "undo":
        confirming.record_undoing(contents, keys, context.who)
        return place.link("/desk/document", id=document.id, language=document.language, last="")
    offered = dict.fromkeys(keys, form.offer(context.graph))
    confirming.record(contents, dict.fromkeys(keys, form.subject), context.who, offered)
    return place.link("/desk/next", last=document.id)


def _warning(form: DeskForm, standing: Confirmation | None) -> str:
    if form.action == "remove":
        return "This erases the document, in all its languages. Press again to do so."
    if standing and _hash(standing) != form.seen and set(standing.subjects) != set(form.subject):
        return (
            f"{standing.who} has confirmed other subjects since you opened this. Reload to see "
            "them, or press again to overrule them."
        )
    if form.action == "confirm" and not form.subject:
        return "Nothing is ticked. Confirm again to leave this document without subjects."
    return ""


def _hash(standing: Confirmation | None) -> str:
    return short_hash(*standing.subjects) if standing else ""


def _given(graph: Snapshot, document: Document) -> list[str]:
    """The subjects that the document has, or else those of another version of its work."""
    languages = [document.language, *graph.versions(document.id)]
    confirmed = confirmations(graph.contents)
    found = (final_subjects(graph.contents, (document.id, x), confirmed) for x in languages)
    return next(filter(None, found), [])


def _page(
    context: PageContext,
    place: Place,
    document: Document,
    sent: DeskForm | None = None,
    status: int = 200,
    problem: str = "",
) -> Response:
    graph, is_learning = context.graph, context.site.reloader.is_learning
    standing = confirmations(graph.contents).get(document.key)
    (offer,) = confirming.offers(graph.indexer().model, [document])
    given = list(standing.subjects) if standing else _given(graph, document)
    form = sent or DeskForm(
        subject=given if standing or given else list(offer.selected),
        suggested=list(offer.scores),
        selected=list(offer.selected),
        text=document.fingerprint,
        seen=_hash(standing),
    )
    context.note_ranks_seen(document.id)
    if who := reviewer_key(context.who):  # The open work, and the one that is fetched ahead.
        _, before = context.site.opened.get(who, (0, []))
        context.site.opened[who] = time.monotonic(), [*dict.fromkeys([document.id, *before])][:2]
    iris = [
        *given,
        *(x for x in form.suggested if x in form.selected),
        *form.suggested,
        *form.subject,
    ]
    waiting = waiting_works(graph.contents)
    has_last = place.last != document.id and graph.versions(place.last)
    response = context.render(
        "desk_document",
        status,
        document=document,
        found=listing(graph, document, iris, context.language, offer.scores),
        form=form,
        place=place,
        standing=standing,
        has_subjects=bool(given),
        waiting=sum(work != place.last or work == document.id for work in waiting),
        is_waiting=document.id in waiting,
        last=graph.browser.work_entry(place.last, context.language) if has_last else None,
        is_learning=is_learning,
        is_unreadable=bool(graph.indexer().objection(document)),
        problem=problem,
    )
    response.headers["Cache-Control"] = "no-store"  # Back must show the subjects as they are now.
    return response
