"""Documents described in RDF, in files and at endpoints."""

import gzip
import json
import re

import pytest
import rdflib
from pyoxigraph import RdfFormat, parse, serialize

from eurovoc_kg import Corpus, Document, EurovocKgError, InputError
from eurovoc_kg.graph.namespaces import PREFIXES
from eurovoc_kg.sources import endpoint
from tests.endpoints import Handler, failing, oxigraph, passed_on
from tests.support import EX, SMALL_THESAURUS, ask, cli, serving, write_turtle

LANGUAGE = "http://publications.europa.eu/resource/authority/language/"
CORPUS = f"""
@prefix schema: <https://schema.org/> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
:catalogue a dcat:Catalog ; dct:title "Open data"@en ; dcat:dataset :landings .
:landings a dcat:Dataset ; dct:title "Landings"@en, "Débarquements"@fr ;
    dct:description "<p>Cod landed by <b>trawlers</b> &amp; boats.</p>"@en-GB ;
    dct:issued "2024-04-15T09:08:02+02:00"^^xsd:dateTime ; dct:modified "2025-01-01" ;
    dcat:theme :cod ; dcat:keyword "ports" ; dcat:distribution :csv ; dct:license :licence ;
    dct:publisher :office ; dct:language <{LANGUAGE}DEU> .
:csv dct:title "As CSV" . :licence dct:title "CC BY" . :office a foaf:Agent ; dct:title "Office" .
:law a eli:LegalResource ; eli:is_about :wheat ; eli:date_document "2021-03-04-05:00"^^xsd:date ;
    eli:is_realized_by :law-de ; eli:cites :older .
:older a eli:LegalResource ; eli:date_document "1990-01-01" .
:law-de eli:language <{LANGUAGE}DEU> ; eli:title "Weizengesetz" ; eli:is_embodied_by :pdf .
:law-hr eli:realizes :law ; eli:title "Zakon o pšenici"@hrv .
:pdf a eli:Format ; dct:title "PDF" .
:cellar cdm:resource_legal_id_celex "32016R0679" ; cdm:work_is_about_concept_eurovoc :fish ;
    cdm:work_date_document "2016-04-27"^^xsd:date .
:cellar-en cdm:expression_belongs_to_work :cellar ; cdm:expression_title "Data protection" ;
    cdm:expression_uses_language <{LANGUAGE}ENG> .
:news a schema:NewsArticle ; schema:headline "Salmon &amp; caf&#233;s&copy=1" ; schema:description "In short." ;
    schema:articleBody "Salmon farms grow." ; schema:inLanguage "en" ; schema:author :writer ;
    schema:datePublished "2023" ; schema:about :salmon .
:writer schema:name "A writer" . :shop a schema:Store ; schema:name "A shop" .
:thesis dc:title "Über den Dorsch" ; dc:language "ger" ; dc:subject "cod; salmon", "639"^^dct:DDC ;
    dc:description "This thesis is about the stocks of cod in the North Sea and how they are counted every year."@en .
"""
ABSTRACT = re.search('"(This thesis.*)"', CORPUS)[1]
EXPECTED = [
    ("32016R0679", "en", "Data protection", "", "2016-04-27", ("fish",)),
    ("landings", "en", "Landings", "Cod landed by trawlers & boats.", "2024-04-15", ("cod",)),
    ("landings", "fr", "Débarquements", "", "2024-04-15", ("cod",)),
    ("law", "de", "Weizengesetz", "", "2021-03-04", ("wheat",)),
    ("law", "hr", "Zakon o pšenici", "", "2021-03-04", ("wheat",)),
    ("news", "en", "Salmon & cafés&copy=1", "Salmon farms grow.", "2023", ("salmon",)),
    ("thesis", "de", "Über den Dorsch", "", "", ("cod", "salmon")),
    ("thesis", "en", "", ABSTRACT, "", ("cod", "salmon")),
]
OWN = """:q1 :asks "Is cod safe?"@en, "Le cabillaud est-il sûr ?"@fr ; :on :cod, :fish ; :day "2020-05-06" .
:q2 :asks "Who grows wheat?"@en ."""
SELECT = f"""PREFIX : <{EX}> # Questions.
SELECT ?id ?title ?subject ?date {{ ?id :asks ?title OPTIONAL {{ ?id :on ?subject ; :day ?date }} }}"""
SELECTED = [
    ("q1", "en", "Is cod safe?", "", "2020-05-06", ("cod", "fish")),
    ("q1", "fr", "Le cabillaud est-il sûr ?", "", "2020-05-06", ("cod", "fish")),
    ("q2", "en", "Who grows wheat?", "", "", ()),
]


def read(*sources, **options):
    corpus = Corpus(sources, **options)
    found = [
        (
            x.id.removeprefix(EX),
            x.language,
            x.title,
            x.text,
            x.date,
            tuple(y.removeprefix(EX) for y in x.subjects),
        )
        for x in corpus
    ]
    assert corpus.left_out == []
    return found


@pytest.fixture
def turtle(tmp_path):
    return write_turtle(tmp_path / "corpus.ttl", CORPUS)


def json_file(folder, value, name="data.jsonld"):
    (folder / name).write_text(json.dumps(value))
    return folder / name


@pytest.mark.parametrize(
    ("name", "syntax"),
    [
        *((f"c.{x}", x) for x in ("ttl", "nt", "nq", "trig", "rdf", "jsonld")),
        *(
            ("c.xml", "rdf"),
            ("c.json", "jsonld"),
            ("c.rdf", "ttl"),
            ("dump", "nt"),
            ("c.nt.gz", "nt"),
        ),
    ],
)
def test_every_vocabulary_in_every_syntax(turtle, name, syntax):
    content = serialize(parse(path=turtle), format=RdfFormat.from_extension(syntax))
    (file := turtle.with_name(name)).write_bytes(
        gzip.compress(content) if "gz" in name else content
    )
    assert read(file) == EXPECTED


def test_one_language_of_several(turtle):
    assert [x[:2] for x in read(turtle, language="fr") if x[0] == "landings"] == [
        ("landings", "fr")
    ]


def test_a_stated_language_may_be_that_of_the_data(tmp_path):
    text = "Die Tabelle zeigt die Anlandungen von Dorsch und Hering in den Häfen der Ostsee nach Jahr und Monat."
    body = f':a dct:title "Fisch" ; dct:description "{text}" ; dct:language "en" .'
    [(_, language, title, found, *_)] = read(write_turtle(tmp_path / "a.ttl", body))
    assert (language, title, found) == ("de", "Fisch", text)


def test_cellar_names_one_act_by_several_iris(tmp_path):
    body = """@base <http://publications.europa.eu/resource/> .
    <cellar/1> owl:sameAs <oj/L1>, <celex/32016R0679> .
    <celex/32016R0679> cdm:work_is_about_concept_eurovoc :cod .
    <oj/L1.ENG> cdm:expression_belongs_to_work <oj/L1> ; cdm:expression_title "Data"@en ."""
    found = read(write_turtle(tmp_path / "notice.ttl", body))
    assert found == [("32016R0679", "en", "Data", "", "", ("cod",))]


def test_no_context_is_fetched(tmp_path):
    asked = []

    class Contexts(Handler):
        def answer(self, body):
            asked.append(self.path)

    article = {
        "@context": "https://schema.org",
        "@type": "Article",
        "url": f"{EX}a",
        "name": "Cod stocks",
        "inLanguage": "en-US",
        "about": [
            {"@type": "DefinedTerm", "name": "cod"},
            {"@type": "Thing", "sameAs": f"{EX}fish"},
        ],
        "publisher": {"@type": "Organization", "name": "A press", "memberOf": {"name": "A group"}},
    }
    expected = [("a", "en", "Cod stocks", "", "", ("cod", "fish"))]
    assert read(json_file(tmp_path, article)) == expected
    assert read(json_file(tmp_path, article, "lines.jsonl")) == expected
    with serving(Contexts) as address:
        work = {
            "id": "b",
            "type": "Work",
            "title_dcterms": {"en": "Cod", "fr": "Cabillaud", "de": None},
        }
        context = [{"data": "@graph", "@base": EX}, f"{address}/context.jsonld"]
        found = read(json_file(tmp_path, {"data": [work], "@context": context}, "api.json"))
    assert [x[:3] for x in found] == [("b", "en", "Cod"), ("b", "fr", "Cabillaud")]
    assert asked == []


def test_works_without_an_absolute_iri(tmp_path):
    body = """<#a> dct:title "Cod"@en . [] dct:title "Fish"@en, "Poisson"@fr .
        [] dct:identifier "n-7" ; dct:title "Wheat"@en ; dcat:landingPage <http://example.org/a b> ."""
    found = list(Corpus([write_turtle(tmp_path / "mine.ttl", body)]))
    assert [x.id for x in found[2:]] == ["mine#a", "n-7"]
    assert found[0].id == found[1].id != ""
    assert {x.work for x in found} == {""}


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        (
            SMALL_THESAURUS + ':m5641 dct:title "Produce" .',
            {},
            "a thesaurus of 9 .*eurovoc-kg load",
        ),
        (OWN, {}, "describes no document.*--select"),
        (':a dct:title "Cut', {}, "truncated or not Turtle"),
        (':a dct:title "A" ; dct:date "01/02/2024" .', {}, "t/a: its date.*--date-order"),
        (OWN, {"select": "SELECT ?a ?b { ?a ?p ?b }"}, r"gives \?a, \?b. It needs \?id"),
        (OWN, {"select": "SELECT ?id { ?id }"}, "not valid SPARQL"),
        (OWN, {"select": "SELECT * { ?id dct:title ?title }"}, "no rows"),
        (OWN, {"select": "ASK { ?a ?b ?c }"}, "takes a SELECT"),
        (OWN, {"select": "missing.rq"}, "a query or its file"),
        (OWN, {"input_format": "sparql"}, "is for addresses"),
    ],
)
def test_bad_input(tmp_path, body, options, message):
    with pytest.raises(InputError, match=message):
        read(write_turtle(tmp_path / "bad.ttl", body), **options)


def test_a_select_on_a_file(tmp_path):
    (tmp_path / "q.rq").write_text(SELECT, "utf-8-sig")
    own = write_turtle(tmp_path / "own.ttl", OWN)
    assert read(own, select=SELECT) == read(own, select=tmp_path / "q.rq") == SELECTED


def test_a_file_at_an_address(turtle):
    class Files(Handler):
        def answer(self, body):
            self.send(turtle.read_bytes(), Content_Type="text/plain")

    with serving(Files) as address:
        assert read(f"{address}/catalog") == EXPECTED


@pytest.mark.slow
def test_an_endpoint_gives_what_the_file_gives_even_if_it_cuts_results_off(turtle, monkeypatch):
    class Capped(Handler):
        def answer(self, body):
            result = passed_on(address, body).json()
            del result["results"]["bindings"][limit:]
            self.send(json.dumps(result).encode())

    monkeypatch.setattr(endpoint, "_BATCH", 7)
    own = write_turtle(turtle.with_name("own.ttl"), OWN)
    with oxigraph(turtle, own) as address, serving(Capped) as capped:
        assert read(f"{address}/query") == EXPECTED
        limit = 10
        assert read(capped, input_format="sparql") == EXPECTED
        limit = 3
        assert read(capped, select=SELECT) == SELECTED


def test_an_endpoint_that_fails():
    with failing("web page") as address, pytest.raises(EurovocKgError, match="Maintenance"):
        read(f"{address}/sparql")


def test_a_description_completes_a_full_text_and_never_replaces_it(loaded, turtle):
    graph = loaded(SMALL_THESAURUS)
    graph.add(Document(f"{EX}landings", "The whole report on cod.", "en"))
    assert graph.add(turtle).documents == {"added": 7, "replaced": 1}
    assert graph.add(turtle).documents == {"unchanged": 8}
    stored = graph.document(f"{EX}landings")
    assert (stored.title, stored.text) == ("Landings", "The whole report on cod.")
    graph.add(Document("32016R0679", "Its text, fetched later.", "en"))
    assert ask(graph, "?a eli:realizes :landings . ?b eli:realizes :cellar, celex:32016R0679")
    graph.export(export := turtle.with_name("export.ttl"))
    assert "added" not in graph.add(export).documents
    assert graph.document(f"{EX}landings") == stored


@pytest.mark.slow
def test_a_corpus_goes_in_is_indexed_and_comes_out_joined_to_its_own_iris(loaded, tmp_path):
    body = ':farms a dcat:Dataset ; dct:title "Farms"@en ; dct:description "Salmon, and more salmon."@en .'
    new = write_turtle(tmp_path / "new.ttl", body)
    labelled = write_turtle(tmp_path / "old.ttl", ':quota dct:title "Cod"@en ; dcat:theme :cod .')
    graph, out = loaded(SMALL_THESAURUS), tmp_path / "out.ttl"
    graph.add(new)
    graph.index()
    assert [x.suggestions[0].label for x in graph.suggest(new)] == ["salmon"]
    assert max(x.value for x in graph.evaluate(labelled).measurements if x.metric == "recall") == 1
    graph.add(labelled, write_turtle(new, body.replace("Farms", "Pens")))

    def joined():
        both = rdflib.Graph().parse(new).parse(labelled).parse(out)
        found = both.query(
            "SELECT ?t ?c { ?w dcterms:title ?t ; dcterms:subject|eli:is_about ?c }",
            initNs=PREFIXES,
        )
        return {(str(title), concept.removeprefix(EX)) for title, concept in found}

    done = cli("export", out, "--subjects", "--with-suggestions", "-w", tmp_path / "kg")
    assert done.returncode == 0, done.stderr
    assert joined() == {("Cod", "cod"), ("Pens", "salmon")}
    graph.export(out, query="export/work-subjects")
    assert joined() == {("Cod", "cod")}
    graph.catalogue(out := tmp_path / "eli.ttl")
    assert joined() == {("Cod", "cod")}
