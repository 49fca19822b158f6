"""The matcher alone."""

import pytest
from pyoxigraph import RdfFormat, parse

from benchmarks.alignment_scores import gold_links, label_vote, score
from eurovoc_kg import InputError
from eurovoc_kg.graph.namespaces import PREFIXES
from eurovoc_kg.linking.matcher import align
from eurovoc_kg.linking.skos import Statements
from eurovoc_kg.sources.rdf import read_rdf


def vocabulary(turtle):
    head = "".join(f"@prefix {p}: <{iri}> ." for p, iri in {**PREFIXES, "": "urn:x:"}.items())
    return Statements(q.triple for q in parse(head + turtle, RdfFormat.TURTLE)).vocabulary(())


def aligned(ours, theirs):
    found = align(vocabulary(ours), vocabulary(theirs))
    return {(x.concept[6:], str(x.relation), x.other[6:]) for x in found}


def concept(name, label, parent=None):
    return f':{name} skos:prefLabel "{label}"@en' + (
        f"; skos:broader :{parent} ." if parent else "."
    )


@pytest.mark.parametrize(
    "theirs",
    [
        ':b skos:prefLabel "Waste Water"@en-GB .',
        ':b skos:prefLabel "wastewaters"@en .',
        ':b skos:prefLabel "waste-water" .',
        ':b skos:prefLabel "sewage"@en .',
        ':b skos:prefLabel "eaux usées"@fr .',
        ':b skos:prefLabel "eau usée"@fr .',
        ':b skos:prefLabel "effluent"@en ; skos:altLabel "waste water"@en .',
        ':b skosxl:prefLabel [ skosxl:literalForm "waste water"@en ] .',
    ],
)
def test_ways_to_say_the_same(theirs):
    ours = ':a skos:prefLabel "waste water"@en, "eaux usées"@fr ; skos:altLabel "sewage"@en .'
    assert aligned(ours, theirs) == {("a", "exact", "b")}


METALS = concept("metals", "heavy metal") + concept("lead", "lead", "metals")
PLANETS = concept("planets", "planet") + concept("venus", "Venus", "planets")
BOTH = METALS + PLANETS + concept("m1", "mercury", "metals") + concept("m2", "Mercury", "planets")


@pytest.mark.parametrize(("field", "meant"), [(METALS, "m1"), (PLANETS, "m2")])
def test_context_chooses_among_homonyms_on_either_side(field, meant):
    one = field + concept("x", "mercury", field[1:].split()[0])
    assert {x for x in aligned(BOTH, one) if x[2] == "x"} == {(meant, "exact", "x")}
    assert {x for x in aligned(one, BOTH) if x[0] == "x"} == {("x", "exact", meant)}


def test_a_lone_namesake_in_alien_surroundings_is_a_doubtful_close_match():
    ours = vocabulary(METALS + concept("a", "mercury", "metals"))
    [found] = align(ours, vocabulary(PLANETS + concept("b", "Mercury", "planets")))
    assert (found.relation, found.confidence < 0.5) == ("close", True)
    assert "nothing in common" in found.reason


def test_other_languages_outvote_a_homonym():
    ours = """:a skos:prefLabel "seal"@en, "sceau"@fr, "Siegel"@de .
              :b skos:prefLabel "seal"@en, "phoque"@fr, "Robbe"@de ."""
    assert aligned(ours, ':x skos:prefLabel "seal"@en, "phoque"@fr .') == {("b", "exact", "x")}


def test_a_plural_twin_is_no_homonym():
    theirs = concept("x", "oxide") + concept("y", "oxides")
    assert aligned(concept("a", "oxide"), theirs) == {("a", "exact", "x"), ("a", "exact", "y")}


def test_a_qualifier_in_every_language_makes_a_match_close():
    ours = ':a skos:prefLabel "sanction (EU)"@en, "sanction (UE)"@fr .'
    theirs = ':b skos:prefLabel "sanction"@en, "sanction"@fr .'
    assert aligned(ours, theirs) == {("a", "close", "b")}


def test_broad_and_narrow_point_the_right_way():
    ours = concept("a", "pollution") + concept("b", "tax on fuel")
    theirs = concept("x", "marine pollution") + concept("y", "tax") + concept("z", "fuel")
    assert aligned(ours, theirs) == {("a", "narrow", "x"), ("b", "broad", "y")}


def test_a_child_of_an_exact_match_is_narrower():
    theirs = concept("x", "insect") + concept("y", "earwig", "x")
    assert aligned(concept("a", "insects"), theirs) == {("a", "exact", "x"), ("a", "narrow", "y")}


@pytest.mark.parametrize(
    ("own", "other"),
    [("metal", "non-metal"), ("gas", "oil and gas"), ("REE", "reed"), ("C", "C++")],
)
def test_lookalikes_are_neither_the_same_nor_kinds(own, other):
    assert {x[1] for x in aligned(concept("a", own), concept("b", other))} <= {"close"}


def test_obsolete_concepts_are_not_matched():
    assert not aligned(concept("a", "cod"), concept("b", "cod") + ":b owl:deprecated true .")


def test_no_shared_language_is_named():
    with pytest.raises(InputError, match="no language in common"):
        aligned(concept("a", "cod"), ':b skos:prefLabel "turska"@fi .')


def test_gemet(eurovoc, data):
    [triples] = read_rdf(data / "thesauri" / "gemet.ttl.gz", "urn:x:")
    ours, gemet = eurovoc.thesaurus, Statements(triples).vocabulary(())
    gold = gold_links(data / "thesauri" / "gemet-eurovoc-gold.tsv")
    exact = {(x.concept, x.other) for x in align(ours, gemet) if x.relation == "exact"}
    assert score(exact, gold).f1 >= max(0.92, score(label_vote(ours, gemet), gold).f1)
