from dataclasses import replace

import pytest

from eurovoc_kg import Document, KnowledgeGraph
from tests.support import column, write_turtle

NOTE = Document("note", "Germany applies Regulation (EU) 2016/679 from 25 May 2018.", "en", "Note")


@pytest.fixture(scope="session")
def full(sample_folder, made_once, tmp_path_factory):
    """The sample with every layer that needs no network. For reading only."""

    def make(graph):
        other = ':x skos:prefLabel "pay"@en ; skos:broader :y . :y skos:prefLabel "money"@en .'
        other += ':z skos:prefLabel "offshore aquaculture"@en .'  # It is queued for review.
        graph.link(write_turtle(tmp_path_factory.mktemp("other") / "other.ttl", other))
        graph.reject_link("pay", "urn:other")
        graph.check()
        graph.accept(column(graph.query("proposal-queue"), "code")[0])
        graph.propose("new-concept", "sea cage", "aquaculture", variants=["pen"], note="Common.")
        graph.propose("synonym", "take-home pay", "pay")
        graph.add(replace(graph.document("demo-001"), id="twin"), NOTE)
        graph.relate()
        graph.evaluate(Document("unseen", "Wages rise.", "en", subjects=("pay",)))
        graph.store_profiles("note")
        graph.summary("demo-089", "fish stock", store=True)
        graph.synonym("pay", "wage", language="en")
        graph.document_map()
        graph.confirm("demo-002", ["pay", "aquaculture"])
        graph.judge("demo-001", {"pay": "bad", "1021": "good"}, comments={"pay": "not the subject"})

    return KnowledgeGraph(made_once("full", make, sample_folder))
