"""The list of descriptors beside a text, which several pages share, and its type-ahead."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Annotated, Any, NamedTuple, Self

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from eurovoc_kg.api.confirming import Offer, descriptor
from eurovoc_kg.base.document import Document
from eurovoc_kg.indexing.explanation import Explainer, Explanation
from eurovoc_kg.indexing.features import Features
from eurovoc_kg.thesaurus.thesaurus import Role
from eurovoc_kg.web.browsing import ConceptEntry
from eurovoc_kg.web.pages.context import Context, PageContext
from eurovoc_kg.web.reconciler import scored_matches
from eurovoc_kg.web.snapshot import Snapshot

router = APIRouter()

_OPTIONS = 10
_SHORTEST_MISSPELT = 4
_ALIKE = "similar spelling"


class DescriptorRow(NamedTuple):
    concept: ConceptEntry
    notes: list[str]
    relations: dict[str, list[ConceptEntry]]
    """By their usual signs: USE, MT, BT, NT and RT."""
    score: float | None = None
    evidence: Explanation | None = None


class TickedList(BaseModel):
    """A list as its form sends it. Concepts are IRIs."""

    subject: list[str] = []
    """Those that are ticked."""
    suggested: list[str] = []
    selected: list[str] = []
    missing: str = ""
    """What is typed in the box for another descriptor."""

    def offer(self, graph: Snapshot) -> Offer:
        """What the list had suggested."""
        known = [iri for iri in self.suggested if iri in graph.thesaurus.numbers]
        return Offer(dict.fromkeys(known, 0.0), tuple(x for x in known if x in self.selected))

    def with_missing(self, context: PageContext) -> Self:
        """The list with the typed descriptor ticked."""
        iri = descriptor(context.graph.contents, self.missing, context.language)
        return self.model_copy(update={"subject": [*self.subject, iri], "missing": ""})


@router.get("/descriptors")
def options(
    context: Context, q: Annotated[str, Query(max_length=300)] = "", around: str = ""
) -> Response:
    """The descriptors that fit what was typed, or those `around` one, each with a remark."""
    graph, language = context.graph, context.language
    if around:
        relations = described(graph, around, language).relations
        signs = ("USE", "BT", "NT", "RT")
        found = {x.uri: sign for sign in signs for x in relations.get(sign, ())}
    else:
        found = _like(graph, q, language)
    rows = [(described(graph, iri, language), remark) for iri, remark in found.items()]
    offered = [x for x in rows if x[0].concept.kind == "descriptor"]
    return context.render("options", options=offered, are_guesses=_ALIKE in found.values())


def _like(graph: Snapshot, typed: str, language: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for hit in graph.concepts_like(typed, language, 2 * _OPTIONS):
        if hit.kind == "descriptor":
            is_synonym = hit.match != "id" and hit.matched != hit.label
            found.setdefault(hit.uri, f"for {hit.matched}" if is_synonym else "")
        for heir in hit.successors:
            found.setdefault(heir, f"for {hit.label}")
    if not found and len(typed) >= _SHORTEST_MISSPELT:
        alike = scored_matches(graph.contents.lookup, typed, language, _OPTIONS)
        found = {graph.thesaurus.iris[x.concept]: _ALIKE for x in alike}
    return dict(list(found.items())[:_OPTIONS])


def described(graph: Snapshot, iri: str, language: str) -> DescriptorRow:
    """A descriptor with its scope notes and its neighbours in the thesaurus."""
    browser, thesaurus = graph.browser, graph.thesaurus
    entry, number = browser.by_iri(iri, language), thesaurus.numbers.get(iri)
    if number is None:
        return DescriptorRow(entry, [], {})
    linked = {
        "USE": thesaurus.linked("successors", number),
        "MT": thesaurus.linked("microthesauri", number),
        "BT": thesaurus.linked("broader", number),
        "NT": browser.children(number),
        "RT": thesaurus.linked("related", number),
    }
    # Many notes were never translated.
    notes = (browser.texts(number, x, Role.NOTE) for x in (language, graph.main_language))
    relations = {sign: browser.in_order(found, language) for sign, found in linked.items() if found}
    return DescriptorRow(entry, next(filter(None, notes), []), relations)


def listing(
    graph: Snapshot,
    document: Document,
    iris: Iterable[str],
    language: str,
    scores: Mapping[str, float] | None = None,
    explained: bool = True,
    features: Features | None = None,
) -> dict[str, Any]:
    """A row for each descriptor, and the title and text cut into pieces for marking evidence."""
    indexer, numbers = graph.indexer(), graph.thesaurus.numbers
    explainer = None
    if explained and not indexer.objection(document):
        features = features or indexer.model.featurizer.features([document])
        explainer = Explainer(indexer.model, document, features)
    rows = [
        described(graph, iri, language)._replace(
            score=(scores or {}).get(iri),
            evidence=explainer.explain(numbers[iri]) if explainer and iri in numbers else None,
        )
        for iri in dict.fromkeys(iris)
    ]
    explanations = [row.evidence for row in rows]
    return {
        "rows": rows,
        "title_pieces": list(_pieces(document.title, "title", explanations)),
        "text_pieces": list(_pieces(document.text, "text", explanations)),
    }


def _pieces(
    text: str, field: str, explanations: Sequence[Explanation | None]
) -> Iterator[tuple[str, str]]:
    """The text in order, each piece with the numbers of the descriptors that it is evidence for."""
    spans = [
        (span.start, span.end, number)
        for number, found in enumerate(explanations)
        if found
        for span in (*found.label_matches, *(x for word in found.words for x in word.spans))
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
