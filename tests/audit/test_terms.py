"""New concepts and synonyms, on the sample with some invented texts added."""

import shutil
from collections import Counter
from dataclasses import replace

import pytest

from eurovoc_kg import Corpus, Document, KnowledgeGraph
from eurovoc_kg.audit.terms.definitions import abbreviations, definitions
from eurovoc_kg.audit.terms.indexing import Indexing
from eurovoc_kg.audit.terms.proposing import propose_terms
from eurovoc_kg.audit.terms.trends import _rise
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.graph.terms import short_hash
from eurovoc_kg.steps.terms import TERMS
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.label_vectors import LabelVectors
from tests.encoders import REAL_ENCODER
from tests.support import SAMPLE, ask, column, rows, write_turtle

FRAMES = [
    ("Grants for {} in the north", "Farmers asked about {} at a fair.", "Aides au {} du nord"),
    ("Doubts about {}", "A court heard experts on {} for two days.", "Un procès contre le {}"),
    ("The cost of {} to towns", "Mayors met over {}, and left angry.", "Le {} et les maires"),
    ("Rules on {} from spring", "Inspectors of {} will get tablets.", "Des règles sur le {}"),
    ("A survey of {} in schools", "Pupils wrote on {} in their essays.", "Le {} à l'école"),
    ("Banks and {}", "Lenders to {} want guarantees.", "Les banques face au {}"),
]
MORE = ["pour tous", "en procès", "divise", "sous contrôle", "en classe", "à financer"]
DEFINED = "‘floating wind energy’ means power from turbines that are moored at sea;"


def about(term, subject="", texts=6, language="en"):
    for n, (title, text, _) in enumerate(FRAMES[:texts]):
        yield Document(
            f"{term} {n}",
            text.format(term),
            language,
            title.format(term),
            str(2024 + n // 2),
            (subject,) if subject else (),
        )


def invented():
    first, *others = about("floating wind energy", "wind energy")
    yield from (replace(first, text=f"{first.text}\n{DEFINED}"), *others)
    for n, (*_, title) in enumerate(FRAMES):
        text = f"Un parc flottant {MORE[n]}."
        yield Document(f"floating wind energy {n}", text, "fr", title.format("parc flottant"))
    first, *others = about("AMR", "antimicrobial resistance")
    yield replace(first, text="Vets fear antimicrobial resistance (AMR) in calves.")
    yield from others
    first, *others = about("RTR", "pay")
    yield from (replace(first, text="They like rail transport (RTR)."), *others)
    yield from about("COVID-19", "infectious disease")
    yield from about("night trains", "rail transport")
    yield from about("safety of food", "food safety")
    yield from about("fishing boats", "fishing vessel")
    yield from about("beaches in Spain", "water pollution")
    yield from about("Marta Kowalczyk", "pay")
    for n, fruit in enumerate(["pears", "plums", "figs", "limes", "dates", "melons"]):
        title = f"Order {n} laying down standard entry values for determining duty on {fruit}"
        yield Document(f"formula {n}", "", "en", title, "2025", ("agriculture",))
    for n, start in enumerate(["Bei der", "Mit der", "Nach der", "Aus der", "Von der"]):
        title = f"{start} amtlichen berichtigung, die nicht für uns ist und auch nicht für sie"
        yield Document(f"foreign {n}", f"See page {'x' * n}.", "en", title, "2025", ("waste",))


@pytest.fixture(scope="module")
def folder(made_once):
    def make(graph):
        graph.load(SAMPLE_THESAURUS)
        graph.add(SAMPLE_DOCUMENTS, *invented())
        graph._session.run(TERMS)

    return made_once("terms", make)


@pytest.fixture
def graph(folder, tmp_path):
    return KnowledgeGraph(shutil.copytree(folder, tmp_path / "kg"))


def proposed(graph):
    """By label: the kind, and the label of the descriptor or the parent."""
    found = graph.query(
        """SELECT ?label ?kind ?name {
          ?p ekg:kind ?kind ; ekg:part/rdfs:label ?label
          OPTIONAL { ?p ekg:concept|ekg:other ?c . ?c skos:prefLabel ?name FILTER(LANG(?name) = "en") }
        }"""
    )
    return {label: (kind, name) for label, kind, name in rows(found)}


def values(graph, label, path):
    query = f'SELECT ?x {{ ?p ekg:part/rdfs:label "{label}"@en ; {path} ?x }}'
    return sorted(column(graph.query(query), "x"))


def propose(folder, documents, vectors=None, **corrections):
    """By label. `corrections` give a descriptor to every document that has subjects."""
    thesaurus = KnowledgeGraph(folder).thesaurus
    numbers = {thesaurus.label(n): n for n in range(len(thesaurus))}
    others = [replace(x, subjects=()) for x in Corpus([SAMPLE_DOCUMENTS])]
    documents = [*others, *documents]

    def matrix(labels_of):
        return m.from_rows([[numbers[x] for x in labels_of(d)] for d in documents], len(thesaurus))

    indexing = Indexing.unreviewed(matrix(lambda d: d.subjects))._replace(
        **{key: matrix(lambda d, x=x: [x][: len(d.subjects)]) for key, x in corrections.items()}
    )
    found = propose_terms(BatchedDocuments.of(documents), thesaurus, indexing, vectors)
    return {x.label: x for x in found}, numbers


@pytest.mark.slow
def test_only_whole_new_terms_are_proposed(folder):
    assert proposed(KnowledgeGraph(folder)) == {
        "floating wind energy": ("new-concept", "wind energy"),
        "COVID-19": ("new-concept", None),
        "night trains": ("new-concept", None),
        "AMR": ("synonym", "antimicrobial resistance"),
        "safety of food": ("synonym", "food safety"),
    }


def test_a_term_comes_with_its_evidence(folder):
    graph, term = KnowledgeGraph(folder), "floating wind energy"
    assert values(graph, term, "ekg:code") == [short_hash("new-concept", term)[:10]]
    assert values(graph, term, "ekg:definition") == ["power from turbines that are moored at sea"]
    assert ask(graph, '?p ekg:equivalent "parc flottant"@fr')
    examples = values(graph, term, "ekg:example")
    assert len(examples) == 3
    assert set(examples) < {title.format(term) for title, *_ in FRAMES}
    works = values(graph, term, "ekg:part/ekg:evidence/dct:identifier")
    assert works == [f"{term} {n}" for n in range(6)]
    assert "It rose from 0% of texts (0 of" in values(graph, term, "ekg:reason")[0]
    years = graph.query(
        f"""SELECT ?year ?count ?share (COUNT(?d) AS ?all) {{
          ?p ekg:part/rdfs:label "{term}"@en ; ekg:yearCount ?y .
          ?y ekg:year ?year ; ekg:documentCount ?count ; ekg:share ?share .
          ?d ekg:language "en" ; ekg:year ?year
        }} GROUP BY ?year ?count ?share ORDER BY ?year"""
    )
    assert rows(years, "year", "count") == [(2024, 2), (2025, 2), (2026, 2)]
    for share, texts in rows(years, "share", "all"):
        assert float(share) == pytest.approx(2 / texts, abs=1e-4)


def test_texts_need_no_descriptors_no_dates_and_no_english(folder):
    frames = ["Mit {} nach Bonn", "Streit um {}", "Geld für {}", "{} an Häfen", "{}: ein Bericht"]
    german = [frame.format("Wasserstofftankstellen") for frame in frames]
    documents = [
        *(replace(x, date="") for x in about("floating wind energy")),
        *(Document(f"de {n}", "", "de", title) for n, title in enumerate(german)),
    ]
    found, numbers = propose(folder, documents)
    assert {x: term.language for x, term in found.items()} == {
        "floating wind energy": "en",
        "Wasserstofftankstellen": "de",
    }
    assert found["floating wind energy"].parent == numbers["wind energy"]
    assert found["floating wind energy"].years == {}


@pytest.mark.slow
def test_a_bodys_new_name_is_a_synonym_and_a_like_named_body_is_not(tmp_path):
    body = "European Railway Safety Agency"
    stated = f':agency a skos:Concept ; skos:prefLabel "{body}"@en .'
    KnowledgeGraph(tmp_path / "kg").load(SAMPLE_THESAURUS, write_turtle(tmp_path / "t.ttl", stated))
    renamed, other = "European Union Railway Safety Agency", "European Railway and Safety Agencies"
    documents = [x for name in (renamed, other) for x in about(f"the {name}", body)]
    found, numbers = propose(tmp_path / "kg", documents)
    assert [x for x, term in found.items() if term.concept == numbers[body]] == [renamed]


def test_one_text_is_no_rise():
    totals = Counter({2024: 5000, 2025: 3})
    assert _rise(Counter({2025: 1}), totals) == ""
    assert _rise(Counter({2025: 2}), totals).startswith("It rose from 0% of texts (0 of 5,000)")


def test_a_parent_that_indexers_do_not_use_is_not_offered(folder):
    found, _ = propose(folder, about("neural network", "hospital"))
    assert found["neural network"].parent is None


@pytest.mark.slow
def test_the_encoder_tells_a_synonym_from_a_subject_with_the_same_descriptor(folder):
    try:
        vectors = LabelVectors.of(KnowledgeGraph(folder).thesaurus, "en", REAL_ENCODER)
    except EurovocKgError:
        pytest.skip("needs the default encoder")
    documents = [*about("bee farming", "beekeeping"), *about("desk rental", "teleworking")]
    found, numbers = propose(folder, documents, vectors)
    assert found["bee farming"].concept == numbers["beekeeping"]
    assert found["desk rental"].concept is None


@pytest.mark.parametrize(
    ("corrections", "concept", "parent"),
    [
        ({}, None, None),
        ({"added": "teleworking"}, "teleworking", None),
        ({"added": "teleworking", "rejected": "teleworking"}, None, None),
        ({"too_general": "teleworking"}, None, "teleworking"),
    ],
)
def test_what_reviewers_keep_doing_decides(folder, corrections, concept, parent):
    found, numbers = propose(folder, about("home office", "employment"), **corrections)
    term = found["home office"]
    assert (term.concept, term.parent) == (numbers.get(concept), numbers.get(parent))


@pytest.mark.slow
def test_reviews_and_a_linked_vocabulary_reach_the_proposals(graph, tmp_path):
    for n in range(3):
        graph.judge(f"night trains {n}", {"rail transport": "broader"}, who="Ana")
    vocabulary = f"""
    :disease a skos:Concept ; skos:prefLabel "contagion"@en ; skos:exactMatch <{SAMPLE}{{}}> .
    :covid a skos:Concept ; skos:broader :disease ;
        skos:prefLabel "COVID-19"@en, "Coronavirus-Krankheit"@de, "covid"@xx .
    """.format(
        column(graph.query('SELECT ?c { ?c skos:prefLabel "infectious disease"@en }'), "c")[0]
    )
    graph.link(write_turtle(tmp_path / "other.ttl", vocabulary))
    assert "terms" in {x.layer for x in graph.status() if x.stale}
    graph._session.run(TERMS)
    found = proposed(graph)
    assert found["night trains"] == ("new-concept", "rail transport")
    assert found["COVID-19"] == ("new-concept", "infectious disease")
    assert values(graph, "COVID-19", "ekg:equivalent") == ["Coronavirus-Krankheit"]


@pytest.mark.slow
def test_a_rejected_term_stays_out_of_the_next_audit(graph):
    graph.audit(topics=3)
    graph.reject(*values(graph, "night trains", "ekg:code"))
    graph.add(Document("later", "", "en", "Sleeping on night trains", "2026"))
    graph._session.run(TERMS)
    assert set(column(graph.query("proposals"), "label")) >= {"AMR", "floating wind energy"}
    assert "night trains" not in column(graph.query("proposals"), "label")


def test_a_removed_documents_words_leave_the_graph(graph):
    quoted = '?s ?p ?o FILTER(isLiteral(?o) && CONTAINS(?o, "moored at sea"))'
    assert ask(graph, quoted)
    graph.remove("floating wind energy 0")
    assert not ask(graph, quoted)


@pytest.mark.parametrize("text", ["", "1 2 3", "the of and", "A " * 5000 + "(AAAAAAAAAAB)"])
def test_texts_without_terms_give_nothing(folder, text):
    thesaurus = KnowledgeGraph(folder).thesaurus
    documents = BatchedDocuments.of(Document(str(n), text, "en") for n in range(12))
    indexing = Indexing.unreviewed(m.from_rows([[]] * 12, len(thesaurus)))
    assert propose_terms(documents, thesaurus, indexing) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("by the Office for Fair Rents (‘OFR’)", ("OFR", "Office for Fair Rents", True)),
        ("all light rail vehicles (LRVs) must", ("LRV", "light rail vehicles", True)),
        ("een wijkgezondheidscentrum (WGC)", ("WGC", "wijkgezondheidscentrum", True)),
        ("the Agency for Clean Rivers (AQUA)", ("AQUA", "Agency for Clean Rivers", False)),
        ("the Eastern Energy Code (EEC) No 12/90", None),
        ("a duplicate (DUPL)", None),
        ("rents (see below)", None),
    ],
)
def test_abbreviations(text, expected):
    assert next(abbreviations(text, {"by", "the", "for", "a", "een"}, ()), None) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "(2) ‘cargo bike’ means a cycle built for goods;", "a cycle built for goods"),
        ("fr", "\n2) « vélo cargo »: un cycle conçu pour le fret;", "un cycle conçu pour le fret"),
        ("de", "\n2. „Lastenrad“ ein Fahrrad für den Transport;", "ein Fahrrad für den Transport"),
        ("de", "\na) „Lastenrad“ wird überall durch „Rad“ ersetzt;", None),
    ],
)
def test_definitions(language, text, expected):
    assert [meaning for _, meaning in definitions(text, language)] == [expected] * bool(expected)
