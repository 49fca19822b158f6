"""The search page, with its facets."""

import math
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from eurovoc_kg.api import searching
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.search.engine import Hits
from eurovoc_kg.search.facets import FacetValue
from eurovoc_kg.steps.positions import is_drawn, stored_map
from eurovoc_kg.web.pages.context import Context, PageContext, language_name, link
from eurovoc_kg.web.snapshot import Snapshot

router = APIRouter()

_HITS = 10
_CONCEPTS = 6


class SearchForm(BaseModel):
    """A search as its address gives it."""

    q: str = Field(default="", max_length=1000)
    concept: list[str] = Field(default=[], max_length=50)
    place: list[str] = Field(default=[], max_length=50)
    language: str = ""
    since: str = ""
    until: str = ""
    cluster: int | None = None
    assigned: bool = False
    newest: bool = False
    page: int = Field(default=1, ge=1, le=100_000)

    def hits(self, graph: Snapshot, label_language: str) -> Hits:
        return searching.search(
            graph.session,
            self.q,
            self.concept,
            self.language,
            (self.since, self.until),
            self.place,
            _HITS,
            _HITS * (self.page - 1),
            label_language,
            cluster=self.cluster,
            assigned_only=self.assigned,
            newest_first=self.newest,
            facets=True,
        )

    def address(self, **changes: object) -> str:
        """The first page of this search, with these changes."""
        return link("/search", **self.model_dump(exclude={"page"}) | changes)

    def narrowed(self, facet: str, found: FacetValue) -> str:
        if facet == "year":  # A period that begins or ends within the year stays as it is.
            ends = {"since": self.since, "until": self.until}
            year = found.value
            return self.address(**{x: end if year in end else year for x, end in ends.items()})
        if facet == "language":
            return self.address(language=found.value)
        if facet == "place":
            return self.address(place=[*self.place, found.value])
        return self.address(concept=[*self.concept, found.value])


class _Chip(NamedTuple):
    kind: str
    label: str
    without: str
    """The address of the search without this filter."""


@router.get("/search")
def search(context: Context, form: Annotated[SearchForm, Query()]) -> Response:
    graph, shown = context.graph, context.language
    hits, problem = None, ""
    form.place = list(dict.fromkeys(filter(str.strip, form.place)))
    written = dict.fromkeys(filter(str.strip, form.concept))
    try:
        # In the address a concept is then its IRI, which holds in any label language.
        form.concept = list(dict.fromkeys(_iri(context, x) for x in written))
        hits = form.hits(graph, shown) if len(graph.browser) else None
    except InputError as error:
        problem = str(error)
    return context.render(
        "search",
        400 if problem else 200,
        form=form,
        chips=_chips(context, form),
        concepts=graph.concepts_like(form.q, shown, _CONCEPTS) if form.page == 1 else [],
        hits=hits,
        problem=problem,
        pages=math.ceil(hits.total / _HITS) if hits else 0,
    )


def _iri(context: PageContext, written: str) -> str:
    """The concept's IRI. A name that means none is kept, for the search to refuse."""
    found = context.graph.contents.lookup.candidates(written, context.language)
    return context.graph.thesaurus.iris[found[0]] if len(found) == 1 else written


def _chips(context: PageContext, form: SearchForm) -> list[_Chip]:
    graph, shown, chips = context.graph, context.language, []
    for iri in form.concept:
        without = form.address(concept=[x for x in form.concept if x != iri])
        chips.append(_Chip("About", graph.browser.by_iri(iri, shown).label, without))
    for place in form.place:
        without = form.address(place=[x for x in form.place if x != place])
        chips.append(_Chip("Mentions", searching.place_name(graph.contents, place, shown), without))
    if form.language:
        chips.append(_Chip("In", language_name(form.language), form.address(language="")))
    if form.since or form.until:
        period = form.since if form.since == form.until else f"{form.since}–{form.until}"
        chips.append(_Chip("Dated", period, form.address(since="", until="")))
    if form.cluster is not None:
        clusters = (
            stored_map(graph.contents, shown).clusters if is_drawn(graph.contents.state) else []
        )
        name = next((x.name for x in clusters if x.number == form.cluster), "")
        chips.append(_Chip("Cluster", name or str(form.cluster), form.address(cluster=None)))
    if form.assigned:
        chips.append(_Chip("Subjects", "only from people", form.address(assigned=False)))
    return chips
