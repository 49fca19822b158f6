"""EuroVoc's obsolete descriptors, which its SKOS Core file does not mark."""

import re
from pathlib import Path

from eurovoc_kg import KnowledgeGraph
from tests.endpoints import oxigraph
from tests.support import ask, column, write_jsonl, write_turtle

EV = "http://eurovoc.europa.eu/"
LABELS = {
    "1": "Aarhus county",
    "5668": "fisheries guidance instrument",
    "452085": "old fisheries fund",
    "c_4e3beee2": "new fisheries fund",
    "1279": "food hygiene",
    "6569": "food safety",
}
CORE = "".join(
    f'ev:{name} a skos:Concept ; skos:inScheme ev:100141 ; skos:prefLabel "{label}"@en .\n'
    for name, label in LABELS.items()
)
LISTED = {"1", "5668", "452085", "1279"}


def obsolete(graph):
    found = graph.query("SELECT ?c { ?c a ekg:ObsoleteDescriptor }")
    return {iri.removeprefix(EV) for iri in column(found, "c")}


def test_they_are_never_suggested_and_stand_as_their_successors(loaded, tmp_path):
    graph = loaded(CORE)
    text = f"On {', '.join(LABELS.values())}."
    record = {"id": "a", "language": "en", "text": text, "subjects": ["5668", "1"]}
    corpus = write_jsonl(tmp_path / "a.jsonl", [record])
    [found] = graph.suggest(corpus)
    assert {x.label for x in found.suggestions} == {"new fisheries fund", "food safety"}
    graph.add(corpus)
    # The successor of ev:1 is not in this file, so the document keeps what it was given.
    assert ask(graph, "?d dct:subject ev:c_4e3beee2, ev:1 ; ekg:replacedSubject ev:5668")
    assert not ask(graph, "ev:1 dct:isReplacedBy ?missing")


def test_the_status_survives_an_export(loaded, tmp_path):
    loaded(CORE).export(tmp_path / "all.ttl")
    again = KnowledgeGraph(tmp_path / "again")
    again.load(tmp_path / "all.ttl")
    assert obsolete(again) == LISTED
    assert ask(again, "ev:1279 owl:deprecated true ; dct:isReplacedBy ev:6569")


def test_what_a_file_states_is_believed(loaded):
    assert obsolete(loaded(CORE + "ev:1 owl:deprecated true .")) == {"1"}
    edited = CORE + "ev:6569 owl:deprecated true . ev:1279 owl:deprecated false ."
    assert obsolete(loaded(edited)) == {"1", "5668", "452085", "6569"}


def test_no_link_is_computed_to_one(loaded, tmp_path):
    graph = loaded(
        ':a skos:prefLabel "food hygiene"@en . :b skos:prefLabel "food safety"@en . :a skos:related :b . :b skos:related :a .'
    )
    found = graph.link(write_turtle(tmp_path / "core.ttl", CORE))
    assert {x.other for x in found} == {f"{EV}6569"}


def test_the_manuals_way_to_a_newer_status(loaded, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "thesauri.md").read_text("utf-8")
    query = re.search(r"```sparql\n#.*\n(CONSTRUCT[^`]*)```", manual)[1]
    status = (
        "euvoc:status <http://publications.europa.eu/resource/authority/concept-status/DEPRECATED>"
    )
    today = f"{CORE} ev:1 {status} . ev:6569 {status} ; dct:isReplacedBy ev:1279 ."
    graph = loaded(CORE)
    with oxigraph(write_turtle(tmp_path / "today.ttl", today)) as address:
        answer = graph.query(re.sub("<https:.*?>", f"<{address}/query>", query))
    (tmp_path / "status.ttl").write_text(answer.to_turtle(), "utf-8")
    graph.load(tmp_path / "thesaurus.ttl", tmp_path / "status.ttl")
    assert obsolete(graph) == {"1", "6569"}
    assert ask(graph, "ev:6569 ekg:successor ev:1279")


def test_the_list_agrees_with_a_release_that_marks_its_own(eurovoc, loaded):
    pairs = "SELECT ?c ?s { ?c dct:isReplacedBy ?s }"
    official = {(row["c"], row["s"]) for row in eurovoc.query(pairs)}
    concepts = {iri for pair in official for iri in pair}
    graph = loaded("".join(f"<{iri}> a skos:Concept ." for iri in concepts))
    assert {(row["c"], row["s"]) for row in graph.query(pairs)} == official
    assert len(obsolete(eurovoc)) == 90
