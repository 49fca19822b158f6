"""Browsing the thesaurus."""

from fastapi import APIRouter, HTTPException, Response

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.report.figures import bar_chart
from eurovoc_kg.thesaurus.thesaurus import Role
from eurovoc_kg.web.browsing import Named
from eurovoc_kg.web.pages.visit import Visitor

router = APIRouter()

_LONGEST_PERIOD = 80


@router.get("/browse")
def browse(visit: Visitor) -> Response:
    catalogue, language = visit.graph.catalogue, visit.language
    roots = catalogue.in_order(catalogue.roots(), language)
    numbers = catalogue.thesaurus.numbers
    branches = [
        (x, catalogue.in_order(catalogue.children(numbers[x.uri]), language)) for x in roots
    ]
    return visit.page("browse", branches=branches)


@router.get("/concept")
def concept(visit: Visitor, iri: str) -> Response:
    graph, language = visit.graph, visit.language
    catalogue, thesaurus = graph.catalogue, graph.thesaurus
    try:
        number = graph.concept(iri, language)
    except InputError as error:
        raise HTTPException(404, str(error)) from error

    def named(concepts: list[int]) -> list[Named]:
        return catalogue.in_order(concepts, language)

    usage, children = catalogue.usage(number, language), named(catalogue.children(number))
    last = max(usage.by_year, default=-1)
    years = range(max(min(usage.by_year, default=0), last - _LONGEST_PERIOD), last + 1)
    return visit.page(
        "concept",
        concept=catalogue.named(number, language),
        path=[catalogue.named(above, language) for above in catalogue.path(number)],
        notations=catalogue.notations(number),
        notes=catalogue.texts(number, language, Role.NOTE),
        alternatives=catalogue.texts(number, language, Role.ALTERNATIVE),
        relations={
            ("USE", "Replaced by"): named(thesaurus.linked("successors", number)),
            ("MT", "Microthesaurus"): named(thesaurus.linked("microthesauri", number)),
            ("BT", "Broader"): named(thesaurus.linked("broader", number)),
            ("RT", "Related"): named(thesaurus.linked("related", number)),
            ("", "Replaces"): named(catalogue.predecessors(number)),
        },
        children=[(x, named(catalogue.children(thesaurus.numbers[x.uri]))) for x in children],
        translations=[
            (tag, thesaurus.label(number, tag))
            for tag in sorted(graph.languages)
            if catalogue.texts(number, tag, Role.PREFERRED)
        ],
        mappings=catalogue.mappings(number),
        associates=catalogue.associates(number, graph.indexer().model),
        usage=usage,
        years=bar_chart([(str(year), usage.by_year.get(year, 0)) for year in years]),
    )
