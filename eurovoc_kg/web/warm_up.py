"""Fills a new snapshot's caches, so that the first requests need not wait."""

from collections.abc import Iterator

from eurovoc_kg.edits.proposal_list import audit_proposals
from eurovoc_kg.text.languages import identifier
from eurovoc_kg.web.pages import documents, reviews, search
from eurovoc_kg.web.pages.context import compile_templates, language_name
from eurovoc_kg.web.profile_worker import profile_content
from eurovoc_kg.web.reconciler import scored_matches
from eurovoc_kg.web.snapshot import Snapshot


def warm_up(graph: Snapshot, with_profiles: bool) -> Iterator[None]:
    """In short steps, the most wanted first. After the first, texts are indexed at full speed."""
    browser, language, sample = graph.browser, graph.main_language, graph.sample
    identifier()
    ((offer, features),) = documents.suggested([sample], graph.indexer())
    yield
    for tag in graph.label_tags:
        language_name(tag)
    yield
    documents.descriptor_list(graph, sample, language, offer, [], features)
    if meaning := graph.indexer().model.meaning:
        yield
        meaning.encoder.encode([sample.text])
    yield
    documents.summaries(graph, sample, list(offer.scores)[:1], language)
    if with_profiles:
        yield
        profile_content(graph, sample, language)
    for tag in graph.languages:
        yield
        graph.thesaurus.label(0, tag)
        graph.contents.lookup.labels(tag)
    graph.concepts("a b")
    scored_matches(graph.contents.lookup, "a b", language, 1)
    for root in browser.roots()[:1]:
        yield
        browser.usage(root, language)
        browser.associates(root, graph.indexer().model)
    if len(browser):
        yield
        words = sample.full_text[:40].replace('"', "")
        search.SearchForm(q=words, concept=list(graph.thesaurus.iris[:1])).hits(graph, language)
        yield
        reviews.next_to_review(graph, "", language)
    yield from compile_templates()
    _ = audit_proposals(graph.contents), graph.trained_at
