import gzip
import random
import zipfile

import pytest
import rdflib

from eurovoc_kg import Document, InputError, KnowledgeGraph
from tests.support import EX, SMALL_THESAURUS, ask, column, files_of, rows, write_turtle

LEVELS = "SELECT ?c ?level { ?c a ekg:Descriptor OPTIONAL { ?c ekg:level ?level } }"
SMALL_LEVELS = {
    "fisheries": 3,
    "farming": 3,
    "fish": 4,
    "cod": 5,
    "salmon": 4,
    "wheat": 4,
    "corn": None,
}


def levels(graph):
    return dict(rows(graph.query(LEVELS)))


def test_eurovoc_has_the_official_levels(eurovoc):
    assert rows(eurovoc.query("levels")) == [
        (3, 538, 538),
        (4, 3932, 3932),
        (5, 2126, 2249),
        (6, 436, 466),
        (7, 27, 30),
        (8, 6, 6),
    ]
    found = list(levels(eurovoc).values())
    assert (len(found), found.count(None)) == (7083, 18)


@pytest.mark.parametrize(
    ("file", "descriptors"),
    [
        ("eurovoc/official-2021-core-partial.zip", 1895),
        ("eurovoc/fragment-4.24.ttl", 4),
        ("eurovoc/fragment-ap-eu-skosxl.rdf", 2),
        ("thesauri/gemet.ttl.gz", 5220),
        ("thesauri/stw.ttl.gz", 7633),
        ("thesauri/data-theme-to-eurovoc.rdf", 13),
    ],
)
def test_real_vocabularies_load_whole(data, tmp_path, file, descriptors):
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(data / file)
    assert len(levels(graph)) == descriptors
    assert not ask(
        graph, "?c a ekg:Descriptor MINUS { ?c ekg:level ?l } MINUS { ?c a ekg:ObsoleteDescriptor }"
    )


def test_several_files_make_one_thesaurus(data, tmp_path):
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(
        *(data / "eurovoc" / f"fragment-{n}.rdf" for n in ("4.6-top-levels", "ap-eu-skosxl"))
    )
    assert sorted(levels(graph).values()) == [3, 4]


@pytest.mark.parametrize("packing", ["", ".gz", ".zip"])
@pytest.mark.parametrize(
    ("suffix", "syntax"),
    [
        ("ttl", "turtle"),
        ("nt", "nt"),
        ("rdf", "xml"),
        ("xml", "pretty-xml"),
        ("jsonld", "json-ld"),
        ("trig", "trig"),
        ("n3", "n3"),
    ],
)
def test_every_syntax_and_packing(tmp_path, suffix, syntax, packing):
    source = rdflib.Graph().parse(write_turtle(tmp_path / "source.ttl", SMALL_THESAURUS))
    content = source.serialize(format=syntax, encoding="utf-8")
    file = tmp_path / f"T.{suffix.upper()}{packing}"
    if packing == ".zip":
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("readme.txt", "not RDF")
            archive.writestr(f"folder/t.{suffix}", content)
    else:
        file.write_bytes(gzip.compress(content) if packing else content)
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(file)
    assert levels(graph) == SMALL_LEVELS


@pytest.mark.parametrize(
    ("suffix", "encoding"),
    [("rdf", "iso-8859-1"), ("rdf", "utf-16"), ("ttl", "utf-16"), ("ttl", "utf-8-sig")],
)
def test_declared_encodings(tmp_path, suffix, encoding):
    source = rdflib.Graph().parse(write_turtle(tmp_path / "source.ttl", SMALL_THESAURUS))
    text = source.serialize(format="xml" if suffix == "rdf" else "turtle")
    (tmp_path / f"t.{suffix}").write_text(text.replace("utf-8", encoding), encoding)
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(tmp_path / f"t.{suffix}")
    assert ask(graph, ':fisheries skos:prefLabel "pêche"@fr')


def test_links_are_completed_and_each_fact_is_there_once(loaded):
    graph = loaded(
        """:a a skos:Concept ; skos:narrower :b, :c . :c a skos:Concept ; skos:related :b .
           :b a skos:Concept ; skos:broader :a ."""
    )
    assert ask(graph, ":c skos:broader :a . :b skos:related :c")
    assert not graph.query("SELECT ?s { ?s ?p ?o } GROUP BY ?s ?p ?o HAVING (COUNT(*) > 1)")


def test_the_path_from_domain_to_concept(small):
    assert ask(small, ":cod ekg:topTerm :fisheries ; ekg:microthesaurus :m5641 ; ekg:domain :d56")
    assert ask(small, ":salmon ekg:topTerm :fisheries, :farming ; ekg:levelReached 4, 5")
    assert not ask(small, ":d56 a ekg:Descriptor")


def test_skos_xl_gives_the_same_labels(loaded):
    graph = loaded(':a a skos:Concept ; skosxl:prefLabel [ skosxl:literalForm "cod"@en ] .')
    assert rows(graph.query("labels", concept="cod")) == [("en", "preferred", "cod")]


def test_names_fall_back_to_untagged_labels_then_ids(loaded):
    graph = loaded(
        """:a a skos:Concept ; skos:prefLabel "plain" . :b a skos:Concept .
           :c a skos:Concept ; skos:prefLabel "Dorsch"@de ."""
    )
    assert column(graph.query("unused-descriptors"), "label") == ["plain", "b", "Dorsch"]


def test_dangling_links_lose_nothing(loaded):
    graph = loaded(
        """:a a skos:Concept ; skos:broader :missing ; skos:narrower :absent .
           :b a skos:Concept ; skos:broader :a . :c a skos:Concept ; skos:broader :absent ."""
    )
    assert levels(graph) == {"a": 1, "b": 2, "c": 3}
    assert rows(graph.query("levels")) == [(1, 1, 1), (2, 1, 1), (3, 1, 1)]


def test_cycles_end_and_are_reported(loaded, caplog):
    graph = loaded(
        """:top a skos:Concept . :a a skos:Concept ; skos:broader :top, :b .
           :b a skos:Concept ; skos:broader :a . :self a skos:Concept ; skos:broader :self .
           :x a skos:Concept ; skos:broader :y . :y a skos:Concept ; skos:broader :x ."""
    )
    assert levels(graph) == {"top": 1, "a": 2, "b": 3, "self": 1, "x": None, "y": None}
    assert f"2 descriptors without a level: {EX}x, {EX}y" in caplog.text


@pytest.mark.parametrize("seed", range(8))
def test_levels_of_random_hierarchies_are_breadth_first_distances(loaded, seed):
    chance = random.Random(seed)
    parents = {
        n: set(chance.sample(range(30), chance.choice([0, 1, 1, 2]))) - {n} for n in range(30)
    }
    graph = loaded(
        "".join(
            f":{n} a skos:Concept . " + "".join(f":{n} skos:broader :{p} . " for p in above)
            for n, above in parents.items()
        )
    )
    expected = {n: 1 for n, above in parents.items() if not above}
    for level in range(1, 30):
        reached = {n for n, depth in expected.items() if depth == level}
        expected = {n: level + 1 for n in parents if parents[n] & reached} | expected
    assert levels(graph) == {str(n): expected.get(n) for n in parents}


def test_an_obsolete_subject_counts_for_its_successors(loaded):
    graph = loaded(
        """:old a skos:Concept ; owl:deprecated true ; dct:isReplacedBy :older, :one .
           :older a skos:Concept ; dct:isReplacedBy :two ;
             euvoc:status <http://publications.europa.eu/resource/authority/concept-status/DEPRECATED> .
           :one a skos:Concept . :two a skos:Concept ."""
    )
    graph.add(Document("x", "text", "en", subjects=("old",)))
    assert ask(graph, "?d dct:subject :one, :two ; ekg:group :one, :two ; ekg:replacedSubject :old")
    assert column(graph.query("concept", concept=EX + "old"), "other") == ["one", "two"]


def test_subjects_by_iri_id_code_and_label_with_one_summary(loaded, caplog):
    graph = loaded(SMALL_THESAURUS + ':other a skos:Concept ; skos:prefLabel "farming"@en .')
    written = [f"<{EX}cod>", "salmon", "5641", "Poisson", "FISHING", "farming", "whales", "d56"]
    graph.add(
        *(Document(str(n), "text", "en", subjects=(s, "whales")) for n, s in enumerate(written))
    )
    found = graph.query("SELECT ?id ?c { ?d dct:identifier ?id ; dct:subject ?c } ORDER BY ?id")
    assert column(found, "c") == ["cod", "salmon", "wheat", "fish", "fisheries", "farming"]
    assert caplog.text.count("whales") == 1
    assert "2 subjects, used 9 times: whales, d56" in caplog.text


def test_an_ambiguous_label_is_named_not_guessed(loaded, caplog):
    graph = loaded(
        ':a a skos:Concept ; skos:prefLabel "bank"@en . :b a skos:Concept ; skos:prefLabel "bank"@en .'
    )
    graph.add(Document("x", "text", "en", subjects=("bank",)))
    assert not ask(graph, "?d dct:subject ?c")
    assert f"'bank' ({EX}a or {EX}b)" in caplog.text


def test_subjects_unknown_today_resolve_under_a_later_thesaurus(loaded):
    loaded(":a a skos:Concept .").add(Document("x", "text", "en", subjects=("b",)))
    assert ask(loaded(":b a skos:Concept ."), "?d dct:subject :b")


def test_an_export_loads_as_its_vocabulary_alone(small, tmp_path):
    small.export(tmp_path / "all.ttl")
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.load(tmp_path / "all.ttl")
    assert levels(graph) == SMALL_LEVELS
    assert not ask(
        graph, "{ ?d a ekg:Document } UNION { ?m dqv:value ?v } UNION { ?n ekg:score ?s }"
    )


RDF_START = f"""<rdf:RDF xmlns:rdf="{rdflib.RDF}" xmlns:skos="{rdflib.SKOS}">
<skos:Concept rdf:about="{EX}a"/>""".encode()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("missing.ttl", None, "no file"),
        ("empty.ttl", b"", "empty.ttl is empty"),
        ("other.ttl", b"<http://a> <http://b> <http://c> .", "no descriptor"),
        ("empty.rdf", b"", "empty"),
        ("empty.zip", b"", "truncated"),
        ("cut.rdf", RDF_START, "truncated"),
        ("cut.ttl", b"<http://a> <http://b> ", "truncated"),
        ("cut.ttl.gz", gzip.compress(b"<http://a> <http://b> 1 ." * 99, mtime=0)[:-9], "truncated"),
        ("other.ttl", b"<http://a> <http://b> 1 .", "SKOS"),
        ("page.rdf", b"<html><body>Moved</body></html>", "RDF/XML"),
        ("table.csv", b"a,b", "not an RDF file"),
    ],
)
def test_a_bad_thesaurus_changes_nothing(copy, tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    before = files_of(copy)
    for folder in (copy, tmp_path / "new"):
        with pytest.raises(InputError, match=message):
            KnowledgeGraph(folder).load(tmp_path / name)
    assert files_of(copy) == before
    assert not (tmp_path / "new").exists()


def test_a_label_that_a_list_cut_at_its_comma_is_put_together(loaded):
    graph = loaded(
        ':a a skos:Concept ; skos:prefLabel "salt, pepper and spices"@en . :b a skos:Concept .'
    )
    graph.add(Document("x", "text", "en", subjects=("salt", "pepper and spices", "b")))
    assert ask(graph, "?d dct:subject :a, :b FILTER NOT EXISTS { ?d ekg:unknownSubject ?u }")


@pytest.mark.slow
def test_a_thesaurus_that_is_all_one_cycle_builds(loaded):
    graph = loaded(":a a skos:Concept ; skos:broader :b . :b a skos:Concept ; skos:broader :a .")
    graph.add(*(Document(str(n), "cod quota", "en", subjects=("a",)) for n in range(3)))
    assert "audit" in graph.build().layers
