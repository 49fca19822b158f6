"""The matcher alone."""

import pytest
from pyoxigraph import RdfFormat, parse

from benchmarks.alignment_scores import gold_links, score
from eurovoc_kg import EurovocKgError, InputError
from eurovoc_kg.graph.namespaces import PREFIXES
from eurovoc_kg.linking.matcher import align
from eurovoc_kg.linking.skos import Statements
from eurovoc_kg.sources.rdf import read_rdf
from eurovoc_kg.text.label_vectors import LabelVectors
from tests.encoders import REAL_ENCODER
from tests.support import EX


def vocabulary(turtle):
    head = "".join(f"@prefix {p}: <{iri}> ." for p, iri in {**PREFIXES, "": "urn:x:"}.items())
    return Statements(q.triple for q in parse(head + turtle, RdfFormat.TURTLE)).vocabulary(())


def aligned(ours, theirs, holding=True, vectors=None):
    """The links that are written, or else those that are queued."""
    found = align(vocabulary(ours), vocabulary(theirs), vectors)
    return {(x.concept[6:], str(x.relation), x.other[6:]) for x in found if x.holds == holding}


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
        ':b skos:prefLabel "WASTE WATER"@en .',
        ':b skos:prefLabel "W.04.02  Waste water"@en .',
        ':b skos:prefLabel "eaux usées"@fr .',
        ':b skos:prefLabel "eau usée"@fr .',
        ':b skos:prefLabel "sewage"@en ; skos:altLabel "waste water"@en .',
        ':b skosxl:prefLabel [ skosxl:literalForm "waste water"@en ] .',
    ],
)
def test_ways_to_say_the_same(theirs):
    ours = ':a skos:prefLabel "waste water"@en, "eaux usées"@fr ; skos:altLabel "sewage"@en .'
    assert aligned(ours, theirs) == {("a", "exact", "b")}


@pytest.mark.parametrize(
    ("own", "other"),
    [
        ("labour organisation", "Labor organization"),
        ("incineration of waste", "waste incineration"),
        ("Côte d'Ivoire", "Cote d'Ivoire"),
        ("NATO", "Nato"),
    ],
)
def test_spellings_of_one_term(own, other):
    assert aligned(concept("a", own), concept("b", other)) == {("a", "exact", "b")}


def test_an_alternative_label_alone_is_queued_and_three_languages_are_written():
    ours = """:a skos:prefLabel "littoral"@en, "littoral"@fr, "Küstenstreifen"@de ;
                 skos:altLabel "coast"@en, "côte"@fr, "Küste"@de ."""
    assert aligned(ours, concept("b", "coast"), holding=False) == {("a", "exact", "b")}
    theirs = vocabulary(':b skos:prefLabel "coast"@en, "côte"@fr, "Küste"@de .')
    [found] = align(vocabulary(ours), theirs)
    assert (found.holds, found.confidence) == (True, 0.85)


METALS = concept("metals", "heavy metal") + concept("lead", "lead", "metals")
PLANETS = concept("planets", "planet") + concept("venus", "Venus", "planets")
BOTH = METALS + PLANETS + concept("m1", "mercury", "metals") + concept("m2", "Mercury", "planets")


@pytest.mark.parametrize(("field", "meant"), [(METALS, "m1"), (PLANETS, "m2")])
def test_context_chooses_among_homonyms_on_either_side(field, meant):
    one = field + concept("x", "mercury", field[1:].split()[0])
    assert {x for x in aligned(BOTH, one) if x[2] == "x"} == {(meant, "exact", "x")}
    assert {x for x in aligned(one, BOTH) if x[0] == "x"} == {("x", "exact", meant)}


def test_a_lone_namesake_in_alien_surroundings_is_queued():
    ours = vocabulary(METALS + concept("a", "mercury", "metals"))
    [found] = align(ours, vocabulary(PLANETS + concept("b", "Mercury", "planets")))
    assert found.origin == "queued"
    assert "nothing in common" in found.reason


def test_the_neighbours_mappings_support_a_link():
    def confidence(parent):
        ours = METALS + PLANETS + concept("a", "mercury", "metals")
        theirs = concept("p", "things") + concept("q", parent, "p") + concept("x", "mercury", "p")
        [found] = (x for x in align(vocabulary(ours), vocabulary(theirs)) if x.other == "urn:x:x")
        return found.confidence, "neighbours are mapped nearby" in found.reason

    (near, is_said), (far, is_said_too) = confidence("lead"), confidence("Venus")
    assert (near > 0.9 > far, is_said, is_said_too) == (True, True, False)


@pytest.mark.slow
def test_the_encoder_queues_a_synonym_that_shares_no_word():
    try:
        assert REAL_ENCODER.width
    except EurovocKgError as error:
        pytest.skip(str(error))
    ours = concept("a", "physician") + concept("b", "wheat")
    theirs = concept("x", "doctor") + concept("y", "bicycle")
    vectors = LabelVectors.of(vocabulary(ours), "en", REAL_ENCODER)
    assert aligned(ours, theirs, holding=False) == aligned(ours, theirs, vectors=vectors) == set()
    assert aligned(ours, theirs, holding=False, vectors=vectors) == {("a", "exact", "x")}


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
    assert aligned(ours, theirs, holding=False) == {("a", "close", "b")}


def test_broad_and_narrow_point_the_right_way():
    ours = concept("a", "pollution") + concept("b", "tax on fuel")
    theirs = concept("x", "marine pollution") + concept("y", "tax") + concept("z", "fuel")
    assert aligned(ours, theirs, holding=False) >= {("a", "narrow", "x"), ("b", "broad", "y")}
    assert aligned(ours, theirs) == set()


def test_our_hierarchy_confirms_a_head_noun():
    ours = concept("a", "milk") + concept("b", "skimmed milk", "a") + concept("c", "whey", "a")
    assert aligned(ours, concept("x", "Milk")) == {("a", "exact", "x"), ("b", "broad", "x")}


def test_a_class_is_close_to_its_term_and_its_members_are_not_kinds():
    theirs = concept("class", "N.07  Psychology") + concept("term", "Psychology", "class")
    theirs += concept("member", "Pattern recognition", "class")
    expected = {("a", "exact", "term"), ("a", "close", "class")}
    assert aligned(concept("a", "psychology"), theirs) == expected


def test_a_country_is_not_its_people():
    ours = ':a skos:prefLabel "Spain"@en, "Spanien"@de .'
    theirs = ours.replace(":a", ":x") + ':y skos:prefLabel "Spaniards"@en, "Spanier"@de .'
    assert aligned(ours, theirs) == {("a", "exact", "x")}


def test_an_opposite_is_no_match_though_the_thesaurus_lists_it():
    ours = """:a skos:prefLabel "decentralisation"@en, "décentralisation"@fr, "Dezentralisierung"@de ;
                 skos:altLabel "centralisation"@en, "centralisation"@fr, "Zentralisierung"@de ."""
    theirs = ':b skos:prefLabel "centralization"@en, "centralisation"@fr, "Zentralisierung"@de .'
    assert aligned(ours, theirs) == set()


def test_a_child_of_an_exact_match_is_narrower():
    theirs = concept("x", "insect") + concept("y", "earwig", "x")
    assert aligned(concept("a", "insects"), theirs) == {("a", "exact", "x"), ("a", "narrow", "y")}


@pytest.mark.parametrize(
    ("own", "other"),
    [
        ("metal", "non-metal"),
        ("gas", "oil and gas"),
        ("REE", "reed"),
        ("COST", "cost"),
        ("C", "C++"),
    ],
)
def test_lookalikes_are_neither_the_same_nor_kinds(own, other):
    assert align(vocabulary(concept("a", own)), vocabulary(concept("b", other))) == []


def test_obsolete_concepts_are_not_matched():
    assert not aligned(concept("a", "cod"), concept("b", "cod") + ":b owl:deprecated true .")


def test_no_shared_language_is_named():
    with pytest.raises(InputError, match="no language in common"):
        aligned(concept("a", "cod"), ':b skos:prefLabel "turska"@fi .')


def test_gemet(eurovoc, data):
    [triples] = read_rdf(data / "thesauri" / "gemet.ttl.gz", "urn:x:")
    ours, gemet = eurovoc.thesaurus, Statements(triples).vocabulary(())
    gold = gold_links(data / "thesauri" / "gemet-eurovoc-gold.tsv")
    exact = {(x.concept, x.other) for x in align(ours, gemet) if x.relation == "exact" and x.holds}
    found = score(exact, gold)
    assert (found.f1 >= 0.91, found.precision >= 0.95) == (True, True)


def test_a_country_is_no_kind_of_state_nor_close_to_its_adjective(loaded):
    ours = loaded(
        """:72 a euvoc:Domain, skos:Concept ; skos:prefLabel "72 GEOGRAPHY"@en .
        :7226 a skos:ConceptScheme ; euvoc:domain :72 ; skos:prefLabel "7226 World"@en .
        :fm a skos:Concept ; skos:inScheme :7226 ;
            skos:prefLabel "Federated States of Micronesia"@en .
        :by a skos:Concept ; skos:inScheme :7226 ;
            skos:prefLabel "Belarus"@en, "Belarus"@de ; skos:altLabel "Weißrussland"@de .
        :federal a skos:Concept ; skos:prefLabel "federal State"@en ."""
    ).thesaurus
    theirs = """:state skos:prefLabel "State"@en, "Staat"@de .
        :by skos:prefLabel "Belarus"@en, "Belarus"@de ; skos:altLabel "Weißrussland"@de .
        :adjective skos:prefLabel "Belarusian"@en, "Belarussisch"@de ."""
    found = align(ours, vocabulary(theirs))
    assert [(x.relation, x.other) for x in found if x.holds] == [("exact", "urn:x:by")]
    assert [x.concept for x in found if x.other == "urn:x:state"] == [EX + "federal"]
