import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from eurovoc_kg import Document, InputError, KnowledgeGraph
from eurovoc_kg.graph.journal import Journal
from eurovoc_kg.linking.sssom import read_sssom
from eurovoc_kg.sources.identifiers import eli
from tests.support import (
    EX,
    SMALL_DOCUMENTS,
    SMALL_THESAURUS,
    ask,
    cli,
    column,
    files_of,
    json_lines,
    rows,
    write_jsonl,
    write_turtle,
)

OUT = "http://example.org/sea/"
SEA = f"""@prefix s: <{OUT}> .
s:life a skos:Concept ; skos:prefLabel "marine life"@en .
s:fish a skos:Concept ; skos:broader s:life ; skos:prefLabel "Fish"@en, "poissons"@fr .
s:cod a skos:Concept ; skos:broader s:fish ; skos:prefLabel "cod"@en .
s:eel a skos:Concept ; skos:broader s:fish ; skos:prefLabel "=eel"@en .
"""
COMPUTED = {("fish", "exact", "fish"), ("cod", "exact", "cod"), ("fish", "narrow", "eel")}
HEAD = f"# curie_map:\n#   s: {OUT}\n#   t: {EX}\n"
COLUMNS = "subject_id\tpredicate_id\tobject_id\tconfidence\tpredicate_modifier\n"
TWICE = "ASK { GRAPH ?a { ?s ?p ?o } GRAPH ?b { ?s ?p ?o } FILTER(?a != ?b) }"


def short(mappings):
    return {(x.concept.removeprefix(EX), x.relation, x.other.removeprefix(OUT)) for x in mappings}


@pytest.fixture
def graph(loaded, tmp_path):
    graph = loaded(SMALL_THESAURUS)
    graph.add(write_jsonl(tmp_path / "documents.jsonl", SMALL_DOCUMENTS))
    graph.link(write_turtle(tmp_path / "sea.ttl", SEA))
    return graph


def published(graph, tmp_path, lines):
    (tmp_path / "theirs.sssom.tsv").write_text(HEAD + COLUMNS + lines)
    return graph.link(tmp_path / "theirs.sssom.tsv")


def test_mappings_are_skos_in_a_layer_of_their_own(graph):
    assert short(graph.mappings()) == COMPUTED
    layer = "GRAPH <https://example.org/kg/layer/mappings>"
    assert ask(graph, f"{layer} {{ :cod skos:exactMatch <{OUT}cod> }}")
    assert not ask(graph, f"<{OUT}cod> skos:broader|skos:prefLabel ?anything")
    [found] = graph.query("links-of", concept="cod")
    assert (found["label"], found["origin"]) == ("cod", "computed")
    assert found["reason"].startswith("Same preferred label (en).")


def test_documents_are_found_through_the_mapping(graph):
    def about(other):
        return sorted(set(column(graph.query("documents-about-outside", other=other), "id")))

    assert about(OUT + "cod") == about("Poissons") == about("marine life") == ["a", "b"]
    assert about(OUT + "eel") == about("wheat") == []
    assert rows(graph.query("outside-usage")) == [(OUT + "cod", "cod", 2)]
    graph.reject_link("cod", "cod")
    assert about(OUT + "cod") == []


def test_published_mappings_outrank_computed_ones(graph, tmp_path):
    published(
        graph, tmp_path, "s:cod\tskos:exactMatch\tt:salmon\ns:fish\tskos:broadMatch\tt:fish\n"
    )
    expected = {("salmon", "exact", "cod"), ("fish", "narrow", "fish"), ("fish", "narrow", "eel")}
    assert short(graph.link(tmp_path / "sea.ttl")) == expected
    assert ask(graph, f"<{OUT}fish> skos:broadMatch :fish . :fish skos:narrowMatch <{OUT}fish>")
    graph.unlink("theirs")
    assert short(graph.mappings()) == COMPUTED


def test_a_published_denial_removes_a_guess(graph, tmp_path):
    published(graph, tmp_path, "t:cod\tskos:exactMatch\ts:cod\t\tNot\n")
    assert short(graph.mappings()) == COMPUTED - {("cod", "exact", "cod")}


@pytest.mark.slow
def test_decisions_survive_reruns_and_a_new_thesaurus(graph, tmp_path):
    graph.reject_link("cod", "sea:cod")
    graph.accept_link("fish", OUT + "eel", "related")
    graph.accept_link("wheat", OUT + "kelp", "close")
    graph.unlink("sea")
    published(graph, tmp_path, "t:cod\tskos:exactMatch\ts:cod\n")
    graph.link(tmp_path / "sea.ttl")
    more = ':life a skos:Concept ; skos:prefLabel "marine life"@en .'
    graph.load(write_turtle(tmp_path / "new.ttl", SMALL_THESAURUS + more))
    assert short(graph.mappings()) == {
        ("life", "exact", "life"),
        ("fish", "exact", "fish"),
        ("fish", "related", "eel"),
        ("wheat", "close", "kelp"),
    }
    assert not ask(graph, ":cod skos:exactMatch|^skos:exactMatch ?anything")
    graph.accept_link("cod", OUT + "cod")
    assert ask(graph, f":cod skos:exactMatch <{OUT}cod>")


def test_a_decision_needs_no_linked_source(loaded):
    graph = loaded(SMALL_THESAURUS)
    graph.accept_link("cod", OUT + "cod")
    assert short(graph.mappings()) == {("cod", "exact", "cod")}


def test_what_the_thesaurus_states_is_not_repeated(graph, tmp_path):
    graph.load(
        write_turtle(tmp_path / "t.ttl", f"{SMALL_THESAURUS} :cod skos:exactMatch <{OUT}cod> .")
    )
    assert not graph.query(TWICE)


def test_linking_again_changes_nothing(graph, tmp_path):
    before = (tmp_path / "kg" / "manifest.json").read_bytes()
    graph.link(tmp_path / "sea.ttl")
    assert (tmp_path / "kg" / "manifest.json").read_bytes() == before


@pytest.mark.slow
def test_the_sssom_package_validates_the_output_and_we_read_it_back(graph, tmp_path):
    graph.accept_link("wheat", "urn:isbn:123")
    graph.accept_link("farming", "https://www.example.com/terms#a-1", "broad")
    assert cli("mappings", "-w", tmp_path / "kg", "--output", tmp_path / "out.tsv").returncode == 0
    text = (tmp_path / "out.tsv").read_text("utf-8")
    assert short(read_sssom(text)) == short(graph.mappings())
    assert "\t'=eel\t" in text
    program = os.environ.get("EUROVOC_KG_SSSOM") or shutil.which("sssom")
    if not program:
        pytest.skip("needs the sssom command: set EUROVOC_KG_SSSOM")
    checked = subprocess.run([program, "validate", tmp_path / "out.tsv"], capture_output=True)
    # It drops the rows that it finds malformed, and only warns.
    assert (checked.returncode, checked.stderr) == (0, b"")


@pytest.mark.parametrize("separator", "\t;,")
def test_sssom_as_a_spreadsheet_saves_it(graph, tmp_path, separator):
    lines = (HEAD + COLUMNS + "\ns:kelp\tskos:closeMatch\tt:wheat\t0,75\n").splitlines()
    with Path(tmp_path, "saved.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL)
        writer.writerows((line.split("\t") + [""] * 5)[:5] for line in lines)
    [found] = graph.link(tmp_path / "saved.csv")
    assert (short([found]), found.confidence) == ({("wheat", "close", "kelp")}, 0.75)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "from\tto\n", "no header row"),
        ("a.tsv", HEAD + COLUMNS + "x:1\tskos:exactMatch\tt:cod", "line 5: the prefix of x:1"),
        ("a.tsv", HEAD + COLUMNS + "s:1\tskos:exactMatch", "line 5: object_id is ''"),
        ("a.tsv", HEAD + COLUMNS + "s:1\tskos:exactMatch\tt:cod\t85", "not a number from 0 to 1"),
        ("a.tsv", HEAD + COLUMNS + "s:1\tskos:exactMatch\ts:2", "nor a SKOS mapping"),
        ("a.ttl", "<urn:a> <urn:b> <urn:c> .", "neither labelled SKOS concepts"),
        ("a.ttl", "<urn:a> <urn:b", "truncated"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(graph, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    before = files_of(tmp_path / "kg")
    with pytest.raises(InputError, match=message):
        graph.link(tmp_path / name, name="sea")
    assert files_of(tmp_path / "kg") == before


def test_an_output_that_cannot_be_written_changes_nothing(graph, tmp_path):
    with pytest.raises(InputError, match="folder that exists"):
        graph.link(tmp_path / "sea.ttl", name="again", output=tmp_path / "no" / "out.tsv")
    assert not ask(graph, '?source rdfs:label "again"')


@pytest.mark.slow
def test_commands(graph, tmp_path):
    workspace = ("-w", tmp_path / "kg")
    assert cli("reject-link", "cod", "cod", *workspace).returncode == 0
    listed = json_lines(cli("mappings", "sea", "--format", "jsonl", *workspace))
    assert [(x["label"], x["relation"], x["other_label"]) for x in listed] == [
        ("fish", "narrow", "=eel"),
        ("fish", "exact", "Fish"),
    ]


def test_a_published_alignment_loads_as_it_is(eurovoc_folder, data, tmp_path):
    graph = KnowledgeGraph(shutil.copytree(eurovoc_folder, tmp_path / "kg"))
    found = graph.link(data / "thesauri" / "data-theme-to-eurovoc.rdf")
    assert (len(found), {x.origin for x in found}) == (125, {"published"})


def test_attached_rdf_joins_and_never_repeats_another_layer(graph, tmp_path):
    mine = ':cod :price [ :euros 7 ] ; skos:broader :fish ; skos:altLabel "torsk"@sv .'
    assert graph.attach(write_turtle(tmp_path / "Prices.ttl", mine)) == "user-prices"
    assert ask(graph, '?d dct:identifier "a" ; dct:subject/:price/:euros 7')
    assert not graph.query(TWICE)
    changed = SMALL_THESAURUS.replace("skos:broader :fish ;", 'skos:altLabel "torsk"@sv ;')
    graph.load(write_turtle(tmp_path / "new.ttl", changed))
    assert ask(graph, ":cod skos:broader :fish")
    assert not graph.query(TWICE)
    graph.detach("prices")
    assert not ask(graph, ":cod :price ?price")


@pytest.mark.parametrize(
    ("celex", "title", "expected"),
    [
        ("32016R0679", "Regulation (EU) 2016/679 of the European Parliament", "reg/2016/679"),
        ("31995L0046", "", "dir/1995/46"),
        ("32019R0947", "Commission Implementing Regulation (EU) 2019/947", "reg_impl/2019/947"),
        ("32019R0945", "Règlement délégué (UE) 2019/945 de la Commission", "reg_del/2019/945"),
        ("32019R0947", "Durchführungsverordnung (EU) 2019/947", "reg_impl/2019/947"),
        ("32012D0001", "2012/1/EU: Commission Decision of 3 May 2012 implementing X", "dec/2012/1"),
        ("32019R0947", "", None),
        ("32019H1115(01)", "Recommendation", None),
    ],
)
def test_eli(celex, title, expected):
    iri = expected and f"http://data.europa.eu/eli/{expected}/oj"
    assert eli(Document(celex, "", title=title)) == iri


def test_documents_link_to_the_eus_identifiers(graph):
    graph.add(Document("31995L0046", "Daten", "de"))
    assert ask(
        graph,
        """?d eli:realizes celex:31995L0046 ; ekg:eli <http://data.europa.eu/eli/dir/1995/46/oj> ;
        dct:language <http://publications.europa.eu/resource/authority/language/DEU>""",
    )


def test_an_export_loaded_as_a_thesaurus_keeps_no_computed_mapping(graph, tmp_path):
    graph.accept_link("wheat", OUT + "kelp", "close")
    published(graph, tmp_path, "t:salmon\tskos:exactMatch\ts:lax\n")
    graph.export(tmp_path / "all.ttl")
    again = KnowledgeGraph(tmp_path / "again")
    again.load(tmp_path / "all.ttl")
    found = again.query(f'SELECT ?o {{ ?s ?p ?o FILTER(STRSTARTS(STR(?o), "{OUT}")) }} ORDER BY ?o')
    assert column(found, "o") == [OUT + "kelp", OUT + "lax"]


def test_an_attached_file_may_say_something_of_a_triple(graph, tmp_path):
    graph.attach(write_turtle(tmp_path / "said.ttl", ":cod :price 7 {| :source :survey |} ."))
    assert ask(graph, "?claim rdf:reifies <<( :cod :price 7 )>> ; :source :survey")


@pytest.mark.slow
def test_the_api_imports_no_http_client_until_it_links():
    code = "import sys, eurovoc_kg.api; print({'httpx', 'SPARQLWrapper'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(("who", "name"), [(None, "login"), ("Ann\x1b \n Lee", "Ann Lee")])
def test_a_decision_has_a_printable_name(graph, tmp_path, monkeypatch, who, name):
    monkeypatch.setenv("LOGNAME", "login")
    graph.reject_link("cod", "cod", who=who)
    assert [entry.who for entry in Journal(tmp_path / "kg").latest("mappings")] == [name]


def test_mappings_that_were_read_for_another_thesaurus_are_stale(loaded, tmp_path):
    stated = f":cod skos:exactMatch <{OUT}cod> . :kelp skos:exactMatch <{OUT}kelp> ."
    loaded(SMALL_THESAURUS).link(alignment := write_turtle(tmp_path / "both.ttl", stated))
    graph = loaded(SMALL_THESAURUS + ":kelp a skos:Concept .")
    assert {x.layer: x.stale for x in graph.status()}["links"] == "structure changed"
    assert len(graph.link(alignment)) == 2
    assert not any(layer.stale for layer in graph.status())


def test_an_accepted_link_is_named_while_its_concept_is_missing(loaded, caplog):
    kelp = ":kelp a skos:Concept ."
    loaded(SMALL_THESAURUS + kelp).accept_link("kelp", OUT + "kelp")
    assert loaded(SMALL_THESAURUS).mappings() == []
    note = f"Left out 1 accepted link for as long as the thesaurus lacks {EX}kelp."
    assert caplog.messages.count(note) == 2
    assert short(loaded(SMALL_THESAURUS + kelp).mappings()) == {("kelp", "exact", "kelp")}
    assert caplog.messages.count(note) == 2


def test_an_attached_hierarchy_is_not_taken_for_the_thesaurus(graph, tmp_path):
    before = graph.check()
    mine = ":mine a skos:Concept ; skos:broader :x, :y . :cod skos:broader :farming, :mine ."
    graph.attach(write_turtle(tmp_path / "mine.ttl", mine))
    assert rows(graph.query("polyhierarchy"), "concept", "parents") == [("salmon", 2)]
    graph.load(write_turtle(tmp_path / "new.ttl", f'{SMALL_THESAURUS} :cod skos:note "Again" .'))
    assert graph.check() == before
