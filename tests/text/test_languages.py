"""Languages match by closeness, and neighbours do not match."""

import pytest

from eurovoc_kg import Document, InputError, KnowledgeGraph
from tests.support import EX, column, rows, write_turtle

VARIANTS = """
:grey a skos:Concept ; skos:prefLabel "shade of ash"@en, "grey"@en-GB, "gray"@en-US .
:lift a skos:Concept ; skos:prefLabel "lift"@en-GB, "elevator"@en-US, "ascenseur"@fre .
:mail a skos:Concept ; skos:prefLabel "post"@en, "courriel"@fr-CA, "correio"@pt-BR .
"""
NORWEGIAN = """
:boat a skos:Concept ; skos:prefLabel "fiskebåt"@nb-NO .
:school a skos:Concept ; skos:prefLabel "skole"@nb-NO, "school"@en .
"""
BOATS = "Fiskebåtene ligger ved kaia fordi det blåser for mye, og ingen vet når de kan gå ut igjen."


def load(folder, turtle):
    graph = KnowledgeGraph(folder / "kg")
    graph.load(write_turtle(folder / "t.ttl", turtle))
    return graph


@pytest.fixture(scope="module")
def variants(tmp_path_factory):
    return load(tmp_path_factory.mktemp("variants"), VARIANTS)


@pytest.fixture(scope="module")
def norwegian(tmp_path_factory):
    graph = load(tmp_path_factory.mktemp("norwegian"), NORWEGIAN)
    graph.add(
        Document("detected", BOATS),
        Document("stated", f"{BOATS} Skolen er stengt.", "nb"),
        Document("danish", "Fiskebådene ligger ved kajen, fordi det blæser.", "da"),
    )
    return graph


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["shade of ash", "elevator", "post"]),
        ("en-US", ["gray", "elevator", "post"]),
        ("en_gb", ["grey", "lift", "post"]),
        ("en-AU", ["grey", "lift", "post"]),
        ("fr-BE", ["shade of ash", "ascenseur", "courriel"]),
        ("pt", ["shade of ash", "elevator", "correio"]),
    ],
)
def test_the_closest_tag_is_shown(variants, language, expected):
    iris, text = [EX + x for x in ("grey", "lift", "mail")], Document("x", "A grey lift.", "en")
    [indexed] = variants.suggest(text, limit=3, label_languages=[language])
    assert {x.uri: x.label for x in indexed.suggestions} == dict(zip(iris, expected, strict=True))
    assert [variants.concepts(x, label_language=language)[0].label for x in iris] == expected
    unused = variants.query("unused-descriptors", labelLanguage=language)
    assert [label for _, label in sorted(rows(unused))] == expected


def test_a_text_may_use_the_labels_of_any_variant(variants):
    [indexed] = variants.suggest(Document("x", "The elevator is grey.", "en-GB"), limit=2)
    assert {x.uri for x in indexed.suggestions if x.score} == {EX + "grey", EX + "lift"}


def test_a_text_detected_as_a_macrolanguage_is_indexed_in_its_member(norwegian):
    [indexed] = norwegian.suggest(Document("x", BOATS))
    assert indexed.document.language == "no"
    assert [x.label for x in indexed.suggestions] == ["fiskebåt"]
    assert column(norwegian.query("labels", concept="skole"), "label") == ["school", "skole"]
    shown = norwegian.query("unused-descriptors", labelLanguage="no")
    assert sorted(column(shown, "label")) == ["fiskebåt", "skole"]


@pytest.mark.parametrize("language", ["no", "nb", "nob", "nb-NO"])
@pytest.mark.slow
def test_filters_and_versions_take_the_same_language_under_another_code(norwegian, language):
    assert {hit.id for hit in norwegian.search(language=language)} == {"detected", "stated"}
    assert norwegian.document("detected", language=language).language == "no"
    assert norwegian.document("stated", language=language).language == "nb"
    assert [hit.label for hit in norwegian.concepts("sko", language=language)] == ["skole"]
    norwegian.relate()
    for id, other in [("detected", "stated"), ("stated", "detected")]:
        assert column(norwegian.similar(id, in_language=language), "id") == [other]
        assert other in column(norwegian.query("similar-documents", id=id, language=language), "id")


@pytest.mark.parametrize(
    ("held", "asked"), [("no", "da"), ("nb", "nn"), ("cs", "sk"), ("hr", "bs"), ("en", "cy")]
)
def test_a_neighbouring_language_is_no_match(loaded, held, asked):
    graph = loaded(f':a a skos:Concept ; skos:prefLabel "radio"@{held} .')
    assert graph.indexer().objection(Document("x", "radio", asked))
    with pytest.raises(InputError, match="no labels in"):
        graph.concepts("radio", label_language=asked)


def test_a_version_is_removed_by_a_close_code_and_no_other_with_it(loaded):
    graph = loaded(NORWEGIAN)
    graph.add(*(Document(id, BOATS, x) for id, x in [("a", "no"), ("b", "nb"), ("b", "nn")]))
    graph.remove("a", "b", language="nb")
    assert rows(graph.query("languages"), "language") == [("nn",)]


def test_vocabularies_are_linked_across_codes_of_one_language(loaded, tmp_path):
    other = '<urn:o:1> a skos:Concept ; skos:prefLabel "fiskebåter"@no .'
    found = loaded(NORWEGIAN).link(write_turtle(tmp_path / "other.ttl", other))
    assert [(x.concept, x.other) for x in found] == [(EX + "boat", "urn:o:1")]
