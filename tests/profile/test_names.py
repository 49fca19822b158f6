from functools import cache
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eurovoc_kg import Document, KnowledgeGraph
from eurovoc_kg.profile import name_pipeline
from eurovoc_kg.profile.names import NameReader
from eurovoc_kg.text.label_matches import LabelMatcher
from tests.support import SMALL_THESAURUS, rows


@pytest.fixture
def no_pipeline(monkeypatch):
    """As on a machine where no spaCy pipeline is installed."""
    monkeypatch.setattr(name_pipeline, "_installed", lambda language: "")


@pytest.fixture(scope="module")
def names(small):
    @cache
    def reader(language):
        return NameReader(small.thesaurus, LabelMatcher(small.thesaurus, language, set()), language)

    def found(language, text, places=()):
        (both,) = reader(language).names([(text, places)], "en")
        return [{x.name: x.count for x in own} for own in both]

    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "text", "people", "organisations"),
    [
        (
            "en",
            "Ursula von der Leyen met Mr Okonkwo (EPP) and Anna Smith. Smith's firm, Haldane & Sons Ltd, thanked von der Leyen.",
            {"Ursula von der Leyen": 2, "Anna Smith": 2, "Okonkwo": 1},
            {"EPP": 1, "Haldane & Sons Ltd": 1},
        ),
        (
            "en",
            "On Monday the Food and Drug Administration (FDA) fixed the total allowable catch (TAC). The FDA wrote to the Ministry of Health on Friday, and the TAC was cut.",
            {},
            {"Food and Drug Administration (FDA)": 2, "Ministry of Health": 1},
        ),
        (
            "en",
            "GENERAL RULES\nUnder Council Regulation (EC) No 1/2003 and the Treaty on European Union, the Member States use the CN code. Mark the box. Banks in Victoria Street close in April.",
            {},
            {},
        ),
        ("en", "For the Council\nThe President\nJ. SANTER", {"J. SANTER": 1}, {"Council": 1}),
        ("en", "Ms Annemarie JORRITSMA is appointed.", {"Annemarie JORRITSMA": 1}, {}),
        ("en", "Anna Berg and Peter Berg spoke.", {"Anna Berg": 1, "Peter Berg": 1}, {}),
        (
            "fr",
            "Selon la ministre Pannier, la Cour des comptes et le groupe Engie ont écrit à l'Agence nationale de sécurité. M. Dupont habite rue Saint Martin.",
            {"Pannier": 1, "Dupont": 1},
            {"Cour des comptes": 1, "Engie": 1, "Agence nationale de sécurité": 1},
        ),
        (
            "de",
            "Der Autokonzern Daimler verliert Geld, sagte Petra Fuchs dem WDR. Die Daimler-Aktie fiel. Fuchs lobte die Deutsche Bank und die Regierung.",
            {"Petra Fuchs": 2},
            {"Daimler": 2, "WDR": 1, "Deutsche Bank": 1},
        ),
        ("de", "Der Siemens-Chef schweigt bei Problemen. Siemens wächst.", {}, {"Siemens": 1}),
        (
            "fr",
            "L'EPA critique Monsanto. Monsanto sera jugé, car on accuse Monsanto.",
            {},
            {"Monsanto": 3, "EPA": 1},
        ),
        (
            "nl",
            "Daarnaast heeft minister Jambon de FOD Financien gehoord. Volgens Infrabel wil de NMBS een plan.",
            {"Jambon": 1},
            {"FOD Financien": 1, "Infrabel": 1, "NMBS": 1},
        ),
        (
            "cs",
            "Včera Andrej Babiš řekl, že Česká národní banka chybuje. Kritizují Andreje Babiše.",
            {"Andrej Babiš": 2},
            {"Česká národní banka": 1},
        ),
        ("fr", "Mme Marine Le Pen interroge Monsieur Le Préfet.", {"Marine Le Pen": 1}, {}),
        (
            "fr",
            "Le ministre Bruno Le Maire reçoit IG Metall. Selon Le Maire, tout va bien. Le Maire de Lyon proteste.",
            {"Bruno Le Maire": 2},
            {"IG Metall": 1},
        ),
        (
            "nl",
            "Gisteren sprak Jan De Koning aan de TU Delft.",
            {"Jan De Koning": 1},
            {"TU Delft": 1},
        ),
        ("de", "Laut IG Metall und IG BCE gelten EU Regeln.", {}, {"IG Metall": 1, "IG BCE": 1}),
        ("fr", "Hier, la Confédération paysanne a manifesté.", {}, {"Confédération paysanne": 1}),
        (
            "nl",
            "Premier Bart De Wever sprak met het lid Van der Plas (BBB) en de minister van Financiën.",
            {"Bart De Wever": 1, "Van der Plas": 1},
            {"BBB": 1},
        ),
        ("en", "Yesterday President von der Leyen spoke.", {"von der Leyen": 1}, {}),
        (
            "en",
            "The European Centre for Disease Prevention and Control (ECDC) said so.",
            {},
            {"European Centre for Disease Prevention and Control (ECDC)": 1},
        ),
        ("en", "Ask the Centre for Disease Control.", {}, {"Centre for Disease Control": 1}),
        ("en", "The Irish Farmers' Association warned.", {}, {"Irish Farmers' Association": 1}),
        ("de", "Das weiß das Friedrich-Loeffler-Institut.", {}, {"Friedrich-Loeffler-Institut": 1}),
        ("es", "La fiebre del Nilo Occidental llegó a Sevilla.", {}, {}),
        # A language without a list of words or a dictionary.
        ("so", "Shalay Maria Lopez waxay booqatay Acme Ltd.", {"Maria Lopez": 1}, {"Acme Ltd": 1}),
    ],
)
def test_names_without_a_pipeline(names, no_pipeline, language, text, people, organisations):
    assert names(language, text) == [people, organisations]


PIECES = [
    "Mr",
    "Anna",
    "Berg",
    "von",
    "the",
    "of",
    "and",
    "Bank",
    "Council",
    "Ltd",
    "said",
    "(",
    ")",
    "FDA",
    "J.",
    "__",
    "́",
    "'",
    "-",
    ",",
    ".",
    "7",
    "Zorg-Chef",
]


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "\n"]), max_size=12).map(" ".join))
def test_every_name_is_written_in_the_text(names, text):
    with patch.object(name_pipeline, "_installed", lambda language: ""):
        people, organisations = names("en", text)
    written = " ".join(text.split())
    assert all(name.removesuffix(" (FDA)") in written for name in people | organisations)


def test_a_place_is_no_name(names, no_pipeline):
    assert names("en", "Yesterday, Tuvalu said no.", {"Tuvalu"}) == [{}, {}]
    assert names("en", "Yesterday, Tuvalu said no.") == [{}, {"Tuvalu": 1}]


@pytest.mark.slow
def test_a_pipeline_adds_the_names_that_nothing_announces(names, monkeypatch):
    pytest.importorskip("en_core_web_sm")
    text = "The shares of Microsoft fell after a visit by Satya Nadella. Nadella left."
    assert names("en", "Analysts at Morgan Stanley disagree. Morgan Stanley sold its shares.") == [
        {},
        {"Morgan Stanley": 2},
    ]
    assert names("en", text) == [{"Satya Nadella": 2}, {"Microsoft": 1}]
    listed = "The Centre for Disease Control (CDC) and Novo Nordisk declined to comment."
    assert names("en", listed)[0] == {}
    monkeypatch.setattr(name_pipeline, "_installed", lambda language: "")
    assert names("en", text) == [{}, {}]


def test_the_names_of_the_jrc_slides(data, eurovoc, no_pipeline):
    profile = eurovoc.profile(data / "samples" / "plutonium.txt")
    assert [x.name for x in profile.people] == ["Martin Schulz", "Papoutsis", "Breyer"]
    assert [(x.name, x.count, x.uri) for x in profile.organisations] == [
        ("Commission", 7, ""),
        ("European institute for transuranium elements (TUI)", 3, ""),
        ("Joint Research Centre", 2, "http://eurovoc.europa.eu/5354"),
        ("PSE", 1, ""),
    ]


def test_the_thesaurus_names_its_own_organisations(eurovoc, no_pipeline):
    text = "The European Commission wrote to NATO (text with EEA relevance). The Commission waits."
    profile = eurovoc.profile(Document("x", text, "en"), label_language="fr")
    assert [(x.name, x.count) for x in profile.organisations] == [
        ("Commission européenne", 2),
        ("OTAN", 1),
    ]


@pytest.mark.slow
def test_a_persons_name_leaves_the_workspace_with_its_document(loaded, no_pipeline, tmp_path):
    graph = loaded(SMALL_THESAURUS)
    graph.add(Document("a", "Mrs Quorvex sells cod.", "en"), Document("b", "Mr Ott buys it.", "en"))
    graph.store_profiles()
    assert ("person", "Quorvex") in rows(graph.query("mentions", id="a"), "kind", "written")
    graph.remove("a")
    KnowledgeGraph(tmp_path / "kg").export(tmp_path / "all.nq")
    exported = (tmp_path / "all.nq").read_text()
    assert '"Ott"' in exported and "Quorvex" not in exported
