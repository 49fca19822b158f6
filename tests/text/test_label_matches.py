"""A label is matched in its inflections, but not by a name, a function word or a relative."""

import pytest

from eurovoc_kg.text.label_matches import LabelMatcher
from eurovoc_kg.text.lemmas import general_stop_words
from eurovoc_kg.text.tokens import Case, tokenize
from eurovoc_kg.thesaurus.thesaurus import LINKS, Kind, Role, TextColumns, Thesaurus

LABELS = {
    "en": ["cork", "rent", "housing", "house", "sturgeon", "AIDS", "turkey", "implement"],
    "de": ["Käse", "Kohle", "Kohl", "Wald", "Stärke", "Fähre", "Fuchs", "Tonne"],
    "es": ["losa", "región", "pienso", "sal"],
    "fr": ["présentateur", "recensement", "conseil", "journal", "ferme", "son", "vent"],
    "it": ["tornio", "comune", "governo", "banca"],
    "nl": ["mesten", "school", "meer"],
    "pl": ["szkoła", "wino"],
    "pt": ["passa", "eleição"],
}
PLACES = {"en": ["Turkey", "Marches"], "fr": ["Réunion"]}


def matcher(language):
    labels = [*LABELS[language], *PLACES.get(language, [])]
    kinds = {f"x:{label}": Kind.DESCRIPTOR for label in labels} | {"x:72": Kind.DOMAIN}
    links = dict.fromkeys(LINKS, ()) | {
        "domains": [(f"x:{place}", "x:72") for place in PLACES.get(language, [])]
    }
    texts = [(f"x:{label}", Role.PREFERRED, language, label) for label in labels]
    texts.append(("x:72", Role.PREFERRED, "en", "72 GEOGRAPHY"))
    thesaurus = Thesaurus.of(kinds, links, [], TextColumns.of(texts))
    return thesaurus, LabelMatcher(thesaurus, language, general_stop_words(language))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "The rents in Cork have risen.", "rent"),
        ("en", "Cork is cut from oaks.", "cork"),
        ("en", "Exports of Cork fell, as cork is dear.", "cork cork"),
        ("en", "Rents in Cork City", "rent"),
        ("en", "A report on Housing in rural areas", "housing"),
        ("en", "HEARING AIDS", ""),
        ("en", "Turkey farms cull every turkey.", "turkey turkey"),
        ("en", "Access to Housing", "housing"),
        ("en", "A speech by Nicola Sturgeon on houses", "house"),
        ("en", "It aids people with AIDS.", "AIDS"),
        ("en", "We sell turkeys to Turkey.", "turkey Turkey"),
        ("en", "Rules of 3 March implementing it", ""),
        ("de", "Firmenchef Joe Kaeser setzt auf Kohle. Kaeser schweigt.", "Kohle"),
        ("de", "Ein Bericht von Christian Fuchs über Wälder", "Wald"),
        ("de", "Wir fahren stark dafür, dass der Fuchs Käse frisst.", "Fuchs Käse"),
        ("de", "Sie fördern Millionen Tonnen Kohle im Jahr.", "Tonne Kohle"),
        ("es", "Los vecinos de las regiones piensan en la salida.", "región"),
        ("es", "Las losas del patio", "losa"),
        ("fr", "La présente loi charge le Conseil de recenser les journaux.", "journal"),
        ("fr", "Son magasin de vente est fermé pour une réunion.", ""),
        ("it", "Il governo comunica che tornerà dalle banche.", "governo banca"),
        ("nl", "Er is meer mest bij de scholen.", "school"),
        ("pl", "Handel winami w szkołach", "wino szkoła"),
        ("pt", "Ele passou pelas eleições.", ""),
    ],
)
def test_what_is_matched(language, text, expected):
    thesaurus, own = matcher(language)
    found = own.find(tokenize([text])).concepts
    assert " ".join(thesaurus.label(concept, language) for concept in found) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "The rents in Cork and in Galway have risen.", ["cork"]),
        ("de", "Firmenchef Joe Kaeser setzt auf Kohle.", ["kaeser"]),
        ("nl", "Er ligt mest op het land.", ["mest"]),
    ],
)
def test_a_word_that_only_looks_like_a_label_is_not_read_at_all(language, text, expected):
    tokens = tokenize([text])
    misleading = matcher(language)[1].find(tokens).misleading
    assert [tokens.words[number] for number in tokens.numbers[misleading]] == expected


def test_a_text_that_is_read_twice_is_matched_once_and_the_next_by_itself():
    thesaurus, found = matcher("en")
    first, again, other = (found.find(tokenize([x])) for x in ("High rent", "High rent", "A house"))
    assert again is first
    assert [thesaurus.label(x.concepts[0]) for x in (again, other)] == ["rent", "house"]


def test_a_capital_that_opens_a_sentence_says_nothing():
    tokens = tokenize(["Why? Cork, said Joe of the EU.Then “Rent” came", "Next"])
    capitals = [
        (tokens.words[n], Case(x).name)
        for n, x in zip(tokens.numbers, tokens.cases, strict=True)
        if x
    ]
    assert {word for word, case in capitals if case == "OPENING"} == {
        "why",
        "cork",
        "then",
        "rent",
        "next",
    }
    assert [x for x in capitals if x[1] != "OPENING"] == [("joe", "CAPITAL"), ("eu", "UPPER")]
