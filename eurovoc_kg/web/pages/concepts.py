"""Browsing the thesaurus."""

from fastapi import APIRouter, HTTPException, Response

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.report.figures import bar_chart
from eurovoc_kg.thesaurus.thesaurus import Role
from eurovoc_kg.web.browsing import ConceptEntry
from eurovoc_kg.web.pages.context import Context

router = APIRouter()

_LONGEST_PERIOD = 80


@router.get("/browse")
def browse(context: Context) -> Response:
    browser, language = context.graph.browser, context.language
    roots = browser.in_order(browser.roots(), language)
    numbers = browser.thesaurus.numbers
    branches = [(x, browser.in_order(browser.children(numbers[x.uri]), language)) for x in roots]
    return context.render("browse", branches=branches)


@router.get("/concept")
def concept(context: Context, iri: str) -> Response:
    graph, language = context.graph, context.language
    browser, thesaurus = graph.browser, graph.thesaurus
    try:
        number = graph.concept(iri, language)
    except InputError as error:
        raise HTTPException(404, str(error)) from error

    def named(concepts: list[int]) -> list[ConceptEntry]:
        return browser.in_order(concepts, language)

    usage, children = browser.usage(number, language), named(browser.children(number))
    last = max(usage.by_year, default=-1)
    years = range(max(min(usage.by_year, default=0), last - _LONGEST_PERIOD), last + 1)
    return context.render(
        "concept",
        concept=browser.entry(number, language),
        path=[browser.entry(above, language) for above in browser.path(number)],
        notations=browser.notations(number),
        notes=browser.texts(number, language, Role.NOTE),
        alternatives=browser.texts(number, language, Role.ALTERNATIVE),
        relations={
            ("USE", "Replaced by"): named(thesaurus.linked("successors", number)),
            ("MT", "Microthesaurus"): named(thesaurus.linked("microthesauri", number)),
            ("BT", "Broader"): named(thesaurus.linked("broader", number)),
            ("RT", "Related"): named(thesaurus.linked("related", number)),
            ("", "Replaces"): named(browser.predecessors(number)),
        },
        children=[(x, named(browser.children(thesaurus.numbers[x.uri]))) for x in children],
        translations=[
            (tag, thesaurus.label(number, tag))
            for tag in sorted(graph.languages)
            if browser.texts(number, tag, Role.PREFERRED)
        ],
        mappings=browser.mappings(number),
        associates=browser.associates(number, graph.indexer().model),
        usage=usage,
        years=bar_chart([(str(year), usage.by_year.get(year, 0)) for year in years]),
    )
