"""Reviewing the links to other vocabularies."""

import threading
from collections import Counter
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import APIRouter, Depends, Form, Query, Response
from pydantic.dataclasses import dataclass

from eurovoc_kg.api import linking
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.folding import folded
from eurovoc_kg.linking.mapping import Mapping, Origin, Relation
from eurovoc_kg.steps.links import linked_sources
from eurovoc_kg.steps.mappings import JOURNAL_AREA, linked_vocabularies
from eurovoc_kg.thesaurus.thesaurus import Role, Thesaurus, local_name
from eurovoc_kg.web.pages.context import Context, PageContext, back_to
from eurovoc_kg.web.pages.sign_in import Writer

router = APIRouter()

_PAGE = 20
_DECIDING = threading.Lock()


@dataclass
class _Filter:
    source: str = ""
    status: Origin = Origin.QUEUED
    relation: Relation | Literal[""] = ""
    q: str = ""
    start: Annotated[int, Query(ge=0)] = 0


_Chosen = Annotated[_Filter, Depends()]


class _End(NamedTuple):
    """One of a link's two concepts, as a reviewer needs to see it."""

    label: str
    parents: list[str]
    synonyms: list[str]
    note: str


@router.get("/links")
def page(context: Context, chosen: _Chosen) -> Response:
    return _page(context, chosen)


@router.get("/links/mappings.tsv")
def download(context: Context, source: str = "") -> Response:
    contents = context.graph.contents
    text = linking.as_sssom(contents, source, linking.selected(contents, source or None, None))
    headers = {"Content-Disposition": 'attachment; filename="mappings.sssom.tsv"'}
    return Response(text, headers=headers, media_type="text/tab-separated-values")


@router.post("/links")
def decide(
    context: Writer,
    chosen: _Chosen,
    concept: Annotated[str, Form()],
    other: Annotated[str, Form()],
    decision: Annotated[Relation | Literal["reject", "withdraw"], Form()],
    shown: Annotated[str, Form()],
    place: Annotated[int, Form()] = 0,
    in_place: Annotated[bool, Form()] = False,
) -> Response:
    """`shown` is the version of the link in the form. With `in_place`, only its card is sent."""
    session, ends, problem = context.graph.session, (concept, other), ""
    with _DECIDING:
        try:
            if shown != _version(linking.named(context.graph.contents, *ends)):
                raise InputError("This link has changed meanwhile. Nothing was recorded.")
            if decision == "withdraw":
                linking.withdraw(session, *ends, context.who)
            elif decision == "reject":
                linking.decide(session, *ends, None, Origin.REJECTED, context.who)
            else:
                linking.decide(session, *ends, decision, Origin.ACCEPTED, context.who)
        except InputError as error:
            problem = str(error)
    if in_place:
        return _page(context, chosen, problem, only=ends)
    return _page(context, chosen, problem) if problem else back_to(f"{context.here()}#link-{place}")


def _page(
    context: PageContext, chosen: _Filter, problem: str = "", only: tuple[str, str] | None = None
) -> Response:
    contents = context.graph.contents
    of_source = linking.of_source(contents, chosen.source or None)
    found = [x for x in of_source if chosen.relation in ("", x.relation)]
    if wanted := folded(chosen.q.strip()):
        found = [x for x in found if wanted in folded(" ".join(_names(context, x)))]
    # A queue pays best from the top. Of what holds already, the doubtful needs a look most.
    sign = -1 if chosen.status == Origin.QUEUED else 1
    listed = [x for x in found if x.origin == chosen.status]
    listed.sort(key=lambda x: sign * (x.confidence or 0))
    start = chosen.start if chosen.start < len(listed) else 0
    shown = listed[start : start + _PAGE]
    if only:
        shown = [x for x in of_source if (x.concept, x.other) == only][:1]
    entries = {entry.key: entry for entry in contents.state.journal.latest(JOURNAL_AREA)}
    return context.render(
        "links",
        409 if problem else 200,
        chosen=chosen,
        sources=list(linked_sources(contents.state)),
        counts=Counter(x.origin for x in found),
        has_links=bool(of_source),
        cards=[_card(context, x) | {"entry": entries.get(x.key)} for x in shown],
        start=start,
        total=len(listed),
        page_size=_PAGE,
        problem=problem,
    )


def _version(link: Mapping) -> str:
    return f"{link.origin} {link.relation}"


def _ends(context: PageContext, link: Mapping) -> list[tuple[Thesaurus, int]]:
    """Our concept, and theirs if its vocabulary was read."""
    ours, others = context.graph.thesaurus, linked_vocabularies(context.graph.contents)
    knowing = [
        (x, x.numbers[link.other]) for x in others if link.other in x.numbers and x.languages
    ]
    return [(ours, ours.numbers[link.concept]), *knowing[:1]]


def _names(context: PageContext, link: Mapping) -> list[str]:
    shown = (side.label(concept, context.language) for side, concept in _ends(context, link))
    return [link.label, link.other_label, *shown]


def _card(context: PageContext, link: Mapping) -> dict[str, Any]:
    unread = _End(link.other_label or local_name(link.other), [], [], "")
    ours, theirs, *_ = *(_end(*x, context.language) for x in _ends(context, link)), unread
    return {"link": link, "ours": ours, "theirs": theirs, "version": _version(link)}


def _end(vocabulary: Thesaurus, concept: int, language: str) -> _End:
    tags = language, "en", *vocabulary.languages
    described = ([x for x in vocabulary.texts(tag) if x.concept == concept] for tag in tags)
    texts = next(filter(None, described), [])
    above = vocabulary.linked("broader", concept) or vocabulary.linked("microthesauri", concept)
    return _End(
        vocabulary.label(concept, language),
        [vocabulary.label(parent, language) for parent in above],
        [x.text for x in texts if x.role == Role.ALTERNATIVE],
        next((x.text for x in texts if x.role == Role.NOTE), ""),
    )
