"""Vocabularies as other programs write them."""

import pytest
import rdflib

from eurovoc_kg import Document, InputError, KnowledgeGraph
from tests.support import EX, SMALL_THESAURUS, ask, column, files_of, rows, write_turtle

LABELS = """SELECT ?c ?label (LANG(?label) AS ?tag) ?code {
    ?c a ekg:Descriptor ; skos:prefLabel ?label OPTIONAL { ?c skos:notation ?code }
} ORDER BY ?c ?tag"""


def from_file(folder, name, content):
    (folder / name).write_text(content, "utf-8")
    graph = KnowledgeGraph(folder / "kg")
    graph.load(folder / name)
    return graph


def test_concepts_without_a_type_are_kept_and_noted(loaded):
    graph = loaded(
        """:list skos:prefLabel "The list"@en ; dct:publisher :us . :us skos:prefLabel "We"@en .
        :a a skos:Concept ; skos:prefLabel "weir"@en ; skos:inScheme :list ; skos:exactMatch :far .
        :b skos:prefLabel "sluice"@en ; skos:inScheme :list . :c skos:prefLabel "dyke"@en .
        :far skos:prefLabel "Wehr"@de .
        :group skos:prefLabel "Works"@en ; skos:inScheme :list ; skos:member :a ."""
    )
    assert column(graph.query(LABELS), "c") == ["a", "b", "c"]
    graph.check()
    found = rows(graph.query("findings"), "check", "concept")
    assert [concept for check, concept in found if check == "missing-type"] == ["b", "c"]


def test_annifs_tsv(tmp_path):
    lines = f'<{EX}a>\t"Viking" ships\n\n{EX}b\tsails, square\t07.10\n<{EX}gone>\t\n'
    graph = from_file(tmp_path, "v.tsv", lines)
    assert rows(graph.query(LABELS)) == [
        ("a", '"Viking" ships', "", None),
        ("b", "sails, square", "", "07.10"),
    ]
    assert ask(graph, ":gone a ekg:ObsoleteDescriptor")
    [indexed] = graph.suggest(Document("x", "They dug up a Viking ship.", "en"))
    assert [x.uri for x in indexed.suggestions] == [EX + "a"]


@pytest.mark.parametrize("separator", ",;\t")
def test_annifs_csv(tmp_path, separator):
    lines = f'uri|notation|label_en|label_fi\n{EX}a|1|"oars, long"|airot\n{EX}b|||purjeet\n'
    assert rows(from_file(tmp_path, "v.csv", lines.replace("|", separator)).query(LABELS)) == [
        ("a", "oars, long", "en", "1"),
        ("a", "airot", "fi", "1"),
        ("b", "purjeet", "fi", None),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"<{EX}a>\toars\nA text on sails\t<{EX}a>\n", "line 2: 'A text on sails' is not a URI"),
        (f"uri,label_en\n{EX}a,oars, long\n", "line 2 has more than 2 cells"),
    ],
)
def test_a_bad_line_of_a_table_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        from_file(tmp_path, "v.tsv", content)


def test_a_table_beside_rdf_is_no_part_of_the_vocabulary(tmp_path):
    (tmp_path / "v").mkdir()
    (tmp_path / "v" / "changes.csv").write_text("date,change\n")
    write_turtle(tmp_path / "v" / "t.ttl", ':a a skos:Concept ; skos:prefLabel "oars"@en .')
    KnowledgeGraph(tmp_path / "kg").load(tmp_path / "v")
    assert column(KnowledgeGraph(tmp_path / "kg").query(LABELS), "c") == ["a"]


@pytest.mark.parametrize(("suffix", "syntax"), [("ttl", "turtle"), ("nt", "nt"), ("rdf", "xml")])
def test_a_label_typed_as_tagged_that_has_no_tag(tmp_path, suffix, syntax):
    turtle = ':a a skos:Concept ; skos:prefLabel "viol"^^rdf:langString, "viole"@fr .'
    source = rdflib.Graph().parse(write_turtle(tmp_path / "source.ttl", turtle))
    graph = from_file(tmp_path, f"v.{suffix}", source.serialize(format=syntax))
    assert ask(graph, ':a skos:prefLabel "viol", "viole"@fr')


def test_such_a_label_lets_no_other_fault_through(loaded):
    with pytest.raises(InputError, match="Cannot load"):
        loaded('<http://a/%zz> a skos:Concept ; skos:prefLabel "viol"^^rdf:langString .')


@pytest.mark.parametrize("name", ["links.docx", "links.tsv.gz", "missing/links.tsv", "links.tsv"])
def test_link_refuses_a_wrong_output_before_it_reads_anything(loaded, tmp_path, name):
    graph = loaded(SMALL_THESAURUS)
    (tmp_path / "links.tsv").write_text("A text\tcod\n")
    before = files_of(tmp_path)
    with pytest.raises(InputError, match=r"links\."):
        graph.link(tmp_path / "not-read.ttl", output=tmp_path / name)
    assert files_of(tmp_path) == before
