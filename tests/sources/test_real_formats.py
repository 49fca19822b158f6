"""Every real sample gives its id, language, title, subjects and a clean text."""

import re
from collections import Counter

import pytest

from eurovoc_kg import Corpus, Document, InputError
from tests.samples import read

EV = "http://eurovoc.europa.eu/"
# Path, id, language, part of the title, words that the text has, and words that it has not.
ACTS = [
    (
        "akoma-ntoso/32014L0092.akn",
        "32014L0092",
        "en",
        "comparability of fees",
        "Central Bank,\n",
        "20140723",
    ),
    (
        "akoma-ntoso/DIR-*",
        "DIR-cmcxketrh00ca8x00qxqd29bn-en",
        "en",
        "registration documents",
        "QR code",
        "SJ-024",
    ),
    (
        "eurlex-html/COM*",
        "52025PC0011",
        "en",
        "COUNCIL DECISION on the",
        "1. Subject matter",
        "LW_",
    ),
    (
        "eurlex-html/DOC_1*",
        "32024R0903",
        "en",
        "(Interoperable Europe Act)",
        "(1) It is",
        "Series L",
    ),
    ("eurlex-html/modern*", "32013R0575", "en", "prudential requirements", "G-20", "L 176/1"),
    (
        "eurlex-html/old*",
        "32002R0006",
        "en",
        "on Community designs",
        "Benelux",
        "Approximation of laws",
    ),
    ("eurlex-html/EUHb*", "32002F0584", "de", "Haftbefehl", "Tampere", "Justiz und Inneres"),
    ("formex4/5cca*", "32011R1319", "en", "poultrymeat", "“other origins”", "20111215"),
    (
        "formex4/c008*",
        "32024R0903",
        "en",
        "(Interoperable Europe Act)",
        "COMMON CHECKLIST",
        "20240313",
    ),
    (
        "pdf/GDPR.pdf",
        "02016R0679-20160504",
        "en",
        "(General Data Protection",
        "prevention, investigation",
        "— EN —",
    ),
    ("jrc-acquis-tei/*D1006*", "31958D1006(01)", "en", "Official Journal", "ERHARD", "Downloaded"),
    ("jrc-acquis-tei/*Q1101*", "31958Q1101", "en", "Supply Agency", "THE AGENCY", "JRC-ACQUIS"),
    ("jrc-acquis-tei/*R0001*", "31958R0001", "en", "the languages", "LAROCK", "authentic."),
    ("jrc-acquis-tei/*R0003*", "31958R0003(01)", "en", "Article 24", "BALKE", "wt.jrc.it"),
]
PAGES = [
    ("Eurostat*", "pl", "Polska z", "stopa bezrobocia"),
    ("Finowie*", "pl", "Finowie", "surowy klimat"),
    ("brasil247*", "pt", "Militares", "sistema eleitoral"),
    ("cooperativa*", "es", "Boric", "Punta Arenas"),
    ("dw.com*", "fr", "terres fertiles", "Dakar"),
    ("elpais*", "es", "Antártida", "continente helado"),
    ("francais*", "fr", "ministre de la Santé", "Blesk"),
    ("lastampa*", "it", "Perturbazione", "Abruzzo"),
    ("lopinion*", "fr", "Glyphosate", "pesticides"),
    ("tagesschau*", "de", "Rheinmetall", "Datenleck"),
    ("tagesspiegel*", "de", "Firmen", "Zehlendorf"),
    ("taz*", "de", "Siemens", "Hauptversammlung"),
]
MARKUP = re.compile(r"</?[a-zA-Z]+[ >]|&\w+;|[►▼\ufffd]")


def only(folder, pattern):
    [path] = folder.glob(pattern)
    corpus = Corpus([path])
    [document] = corpus
    assert corpus.left_out == []
    assert not MARKUP.search(document.text)
    return path, document


@pytest.mark.parametrize(
    ("path", "work", "language", "title", "present", "absent"), ACTS, ids=[a[0] for a in ACTS]
)
def test_acts(data, path, work, language, title, present, absent):
    _, act = only(data / "formats", path)
    assert act.key == (work, language)
    assert title in act.title
    assert len(act.title) < 350
    assert present in act.text
    assert absent not in act.text
    expected = {"32002R0006": (9, "designs and models"), "32002F0584": (7, "Auslieferung")}
    count, one = expected.get(work, (0, None))
    assert len(act.subjects) == count
    assert not count or one in act.subjects


@pytest.mark.parametrize(
    ("pattern", "language", "title", "present"), PAGES, ids=[p[0] for p in PAGES]
)
def test_pages(data, pattern, language, title, present):
    path, page = only(data / "pages", pattern)
    assert (page.key, page.subjects) == ((path.stem, language), ())
    assert title in page.title
    assert present in page.text
    assert not re.search("cookie|impressum|copyright|©", page.text, re.IGNORECASE)


def test_eurlex57k(data):
    for path in (data / "formats" / "eurlex57k-json").iterdir():
        [act] = read(path)
        assert act.key == (path.stem, "en")
        assert act.title and act.subjects and "Article" in act.text


def test_multieurlex(data):
    acts = read(data / "formats" / "multieurlex")
    assert (len({act.id for act in acts}), len({act.language for act in acts})) == (30, 23)
    assert all(act.date and act.subjects and 0 < len(act.title) < 1000 for act in acts)
    finnish = next(act for act in acts if act.key == ("32012R0782", "fi"))
    assert finnish.title.endswith("määrittämiseksi")
    assert finnish.subjects[:2] == ("1117", "1118")


@pytest.mark.parametrize("name", ["documents.csv", "documents.jsonl", "documents.tsv"])
def test_annif_tables(data, name):
    path = data / "formats" / "annif" / name
    documents = read(path)
    lines = len(path.read_bytes().splitlines()) - name.endswith("csv")
    assert len({document.id for document in documents}) == lines
    assert documents[1].text == "Oulunlinnan salakäytävä"
    assert documents[1].subjects == ("http://www.yso.fi/onto/yso/p7346",)
    assert Counter(document.language for document in documents)["fi"] > 0.99 * lines


def test_annif_full_texts(data):
    documents = read(data / "formats" / "annif" / "fulltext")
    assert [d.key for d in documents] == [("385445", "fi"), ("388607", "fi"), ("389200", "fi")]
    assert documents[0].subjects[0] == "http://www.yso.fi/onto/yso/p3973"
    assert not any("yso.fi" in document.text for document in documents)


@pytest.mark.parametrize(
    ("name", "encoding", "first", "labelled"),
    [
        ("Search results 20240717.csv", None, ("32023R2844", "2023-12-13"), True),
        ("Search results 20240717 (1).csv", None, ("32023R2844", "2023-12-13"), False),
        ("Searching_housing_2023_EU.csv", "macintosh", ("32023L1791", "2023-09-13"), False),
    ],
)
def test_search_exports(data, name, encoding, first, labelled):
    acts = read(data / "formats" / "eurlex-search-export" / name, encoding=encoding)
    assert (len(acts), acts[0].id, acts[0].date) == (100, *first)
    assert all(act.is_celex and act.language == "en" and act.year > 2000 for act in acts)
    assert any(", " in act.title for act in acts)
    assert ("digitisation" in acts[0].subjects) == labelled


def test_the_export_from_a_mac_shows_which_encoding_it_has(data):
    with pytest.raises(InputError, match="macintosh reads '13 September'"):
        read(data / "formats" / "eurlex-search-export" / "Searching_housing_2023_EU.csv")


def test_notices(data):
    acts = [Document(celex, "Text", "en") for celex in ("32018R0196", "52013PC0937")]
    regulation, proposal = read(data / "formats" / "cellar-notices", *acts)
    assert regulation.subjects == (f"{EV}5498",)
    assert set(proposal.subjects) == {f"{EV}{n}" for n in (4493, 1971, 8469, 560, 2220)}
