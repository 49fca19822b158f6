"""Fills a new snapshot's caches, so that the first requests need not wait."""

from dataclasses import replace

from eurovoc_kg.base.document import Document
from eurovoc_kg.web.pages import audit, documents, reviews, search
from eurovoc_kg.web.reconciler import scored_matches
from eurovoc_kg.web.snapshot import Snapshot

_OPENING = 2000


def warm_up(graph: Snapshot) -> None:
    browser, language, model = graph.browser, graph.main_language, graph.indexer().model
    for tag in graph.languages:
        graph.thesaurus.label(0, tag)
    graph.concepts("a b")
    scored_matches(graph.contents.lookup, "a b", language, 1)
    sample = Document("sample", graph.thesaurus.label(0, language), language)
    if len(browser):
        first = browser.document_entry(0)
        stored = graph.document(first.id, language=first.language)
        sample = replace(stored, text=stored.text[:_OPENING])
        words = sample.full_text[:40].replace('"', "")
        search.SearchForm(q=words, concept=list(graph.thesaurus.iris[:1])).hits(graph, language)
        reviews.next_to_review(graph, "", language)
    for root in browser.roots()[:1]:
        browser.usage(root, language)
        browser.associates(root, model)
    graph.profile(Document("sample", sample.full_text))
    documents.descriptor_list(graph, sample, language, stored=False)
    _ = audit.proposals(graph.contents), graph.trained_at
