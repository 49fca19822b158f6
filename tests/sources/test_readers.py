import gzip
import json
import tarfile
import zipfile

import docx
import pytest
from docx.oxml import parse_xml

from eurovoc_kg import Corpus, Document, InputError, KnowledgeGraph
from eurovoc_kg.base.decoding import MAX_TEXT
from eurovoc_kg.text.celex import celex_from_title
from eurovoc_kg.text.languages import detect_language
from tests.samples import (
    FORMEX_ACT,
    FORMEX_ANNEX,
    FORMEX_TEXT,
    formex,
    journal_html,
    news_page,
    pdf,
    read,
    saved,
    zipped,
)
from tests.support import cli, column

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
AKN = """<akomaNtoso xmlns="http://docs.oasis-open.org/legaldocml/ns/akn/3.0"><act><meta><identification>
<FRBRWork><FRBRthis value="/akn/it/act/2020/1/!main"/><FRBRdate date="2020-05-03"/></FRBRWork>
<FRBRExpression><FRBRlanguage language="ita"/></FRBRExpression></identification>
<classification><keyword href="http://eurovoc.europa.eu/1" value="pesca" showAs="Pesca"/></classification>
<references><TLCReference href="http://eurovoc.europa.eu/5456"/></references><notes><p>Hidden</p></notes></meta>
<preface><p>Legge <docTitle>Sulla pesca</docTitle></p></preface>
<body><num>1.</num><p>Il <b>mer</b>luzzo<authorialNote><p>Nota</p></authorialNote> cala.</p></body></act></akomaNtoso>"""


@pytest.mark.parametrize(
    ("title", "celex"),
    [
        (
            "REGULATION (EU) No 575/2013 of 26 June 2013 amending Regulation (EU) No 648/2012",
            "32013R0575",
        ),
        ("RÈGLEMENT D’EXÉCUTION (UE) 2015/2016 DE LA COMMISSION du 11 novembre 2015", "32015R2016"),
        ("COMMISSION REGULATION (EC) No 2005/2006 of 22 December 2006", "32006R2005"),
        ("COUNCIL REGULATION (EEC) No 1408/71 of 14 June 1971", "31971R1408"),
        ("DIRECTIVE (EU) 2019/1 of 11 December 2018", "32019L0001"),
        ("RICHTLINIE 2014/92/EU vom 23. Juli 2014", "32014L0092"),
        (
            "COMMISSION DECISION of 5 May 2003 amending Directive 2003/12/EC (2003/55/EC)",
            "32003D0055",
        ),
        ("COMMISSION DECISION of 5 May 2003 amending Decision 2003/12/EC", ""),
        ("GUIDELINE (EU) 2020/515 of 7 April 2020 amending Decision (EU) 2020/12", ""),
        ("Corrigendum to Regulation (EU) 2016/679 of 27 April 2016", ""),
        ("DECISION OF THE EEA JOINT COMMITTEE No 12/2023 of 3 February 2023", ""),
    ],
)
def test_an_acts_number_is_taken_only_from_a_title_that_plainly_gives_it(title, celex):
    assert celex_from_title(title) == celex


def test_numbers_from_real_titles_in_23_languages_are_never_wrong(data):
    acts = read(data / "formats" / "multieurlex")
    derived = [(celex_from_title(act.title), act.id) for act in acts]
    assert [pair for pair in derived if pair[0] and pair[0] != pair[1]] == []
    assert sum(bool(number) for number, _ in derived) > 0.8 * len(acts)


@pytest.mark.parametrize(
    "name",
    ["CELEX_32016R0679_FR_TXT.txt", "CELEX%3A32016R0679%3AFR%3ATXT.txt", "32016r0679-fr.txt"],
)
def test_a_file_named_by_eur_lex(tmp_path, name):
    assert read(saved(tmp_path / name, "1 2 3"))[0].key == ("32016R0679", "fr")


@pytest.mark.parametrize("name", ["act.html", "act.XHTML", "act.xml", "DOC_1"])
def test_official_journal_html_under_any_name(tmp_path, name):
    [act] = read(saved(tmp_path / name, journal_html("The <i>quo</i>ta\n falls.")))
    assert act == Document(
        "32020R0012",
        "REGULATION (EU) 2020/12\nof 3 May 2020\non cod\nThe quota falls.",
        "en",
        "REGULATION (EU) 2020/12 of 3 May 2020 on cod",
    )


def test_a_page_saved_from_the_eur_lex_website_leaves_its_descriptors_out_of_the_text(tmp_path):
    page = """<html><head><meta name="WT.z_docID" content="62020CJ0001"></head><body><ul><li>EUROVOC: sea fish</li></ul>
    <div id="document1"><p>The Court rules on the quota.</p></div></body></html>"""
    [ruling] = read(saved(tmp_path / "a.html", page))
    assert (ruling.id, ruling.text) == ("62020CJ0001", "The Court rules on the quota.")


def test_a_pages_encoding(tmp_path):
    page = news_page("Pêche", "Le quota baisse.").decode()
    declared = page.replace("<head>", '<head><meta charset="iso-8859-1">').encode("cp1252")
    stray = page.encode().replace(b"Cookie", b"\xa9")
    for content in (declared, stray, page.encode("utf-16")):
        assert read(saved(tmp_path / "a.html", content))[0].title == "Pêche"
    with pytest.raises(InputError, match="--encoding windows-1252 reads"):
        read(saved(tmp_path / "a.html", page.encode("cp1252")))


def test_the_files_of_a_formex_act_are_one_document_in_any_order(tmp_path):
    french = formex("ACT", "0001", "<TITLE><TI><P>Règlement</P></TI></TITLE>", "FR")
    members = {
        "1.xml": FORMEX_ANNEX,
        "2.xml": french,
        "3.xml": FORMEX_ACT,
        "4.xml": "<DOC><BIB.DOC/></DOC>",
    }
    files = [saved(tmp_path / "act" / name, content) for name, content in members.items()]
    archive = saved(tmp_path / "act.zip", zipped(members))
    for sources in (files, [tmp_path / "act"], [archive], [archive, *files]):
        corpus = Corpus(sources)
        english, other = corpus
        assert english == Document(
            "32020R0012", FORMEX_TEXT, "en", "Regulation (EU) 2020/12 on cod", "2020-05-03"
        )
        assert (other.key, corpus.left_out) == (("32020R0012", "fr"), [])
    assert read(files[0])[0].id == "L_2020004.01000101"


def test_akoma_ntoso(tmp_path):
    assert read(saved(tmp_path / "a.akn", AKN)) == [
        Document(
            "/akn/it/act/2020/1",
            "Legge Sulla pesca\n1. Il merluzzo cala.\nNota",
            "it",
            "Sulla pesca",
            "2020-05-03",
            ("http://eurovoc.europa.eu/1",),
        )
    ]


def test_xml_expands_no_entities_and_reads_no_dtd(tmp_path):
    dtd = saved(tmp_path / "a.dtd", '<!ATTLIST TEI.2 n CDATA "leaked">')
    nested = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 4))
    body = "<TEI.2><text><p>P&ecirc;che&e3;</p></text></TEI.2>"
    [document] = read(
        saved(
            tmp_path / "a.xml", f'<!DOCTYPE TEI.2 SYSTEM "{dtd}" [<!ENTITY e0 "ha">{nested}]>{body}'
        )
    )
    assert (document.id, document.text) == ("a", "Pêche")


def test_pdf_without_its_running_heads(tmp_path):
    bodies = [
        [f"Line {letter} on {topic}." for letter in "abcdef"] for topic in ("cod", "hake", "ling")
    ]
    bodies[0][:0] = ["REGULATION (EU) 2020/12", "of 3 May 2020", "THE COMMISSION,"]
    pages = [[f"L 4/{n} Official Journal", *body, str(n)] for n, body in enumerate(bodies, start=1)]
    [act] = read(saved(tmp_path / "a.pdf", pdf(*pages)))
    assert (act.id, act.title) == ("32020R0012", "REGULATION (EU) 2020/12 of 3 May 2020")
    assert act.text.splitlines() == [line for body in bodies for line in body]


def test_a_memo_about_an_act_does_not_take_its_number(tmp_path):
    [memo] = read(
        saved(tmp_path / "memo.pdf", pdf(["REGULATION (EU) 2020/12 of 3 May 2020", "Our view"]))
    )
    assert memo.id == "memo"


def test_docx_with_tracked_changes_accepted(tmp_path):
    written = docx.Document()
    written.add_heading("La pêche", level=0)
    paragraph = written.add_paragraph("Le quota\tde cabillaud ")
    paragraph._p.append(parse_xml(f"<w:del {WORD}><w:r><w:delText>monte</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {WORD}><w:r><w:t>baisse.</w:t></w:r></w:ins>"))
    written.add_table(1, 1).cell(0, 0).text = "Dans le tableau"
    written.sections[0].header.paragraphs[0].text = "Brouillon"
    written.save(tmp_path / "note.docx")
    [note] = read(tmp_path / "note.docx")
    assert (note.key, note.title) == (("note", "fr"), "La pêche")
    assert note.text == "La pêche\nLe quota de cabillaud baisse.\nDans le tableau"


@pytest.mark.parametrize("name", ["en.cf", "en.txt", "en"])
def test_jex_compact_format(tmp_path, name):
    content = (
        "1006 c_871b5612 # 31990R0001\r\nCod. <P> Hake.\r\n\r\n7 # empty\r\n# b\r\nArticle 5\r\n"
    )
    corpus = Corpus([saved(tmp_path / name, content)], "en")
    assert list(corpus) == [
        Document("31990R0001", "Cod.\nHake.", "en", subjects=("1006", "c_871b5612")),
        Document("b", "Article 5", "en"),
    ]
    assert [record.location[-6:] for record in corpus.left_out] == ["line 4"]


@pytest.mark.parametrize(
    "text", ["2024 Annual Report\nSales rose.\n", "12 May 2020\nDear all,\n", "# Notes\nOn cod.\n"]
)
def test_a_text_that_opens_with_a_number_is_not_jex(tmp_path, text):
    assert read(saved(tmp_path / "a.txt", text))[0].text == text.strip()


def test_multieurlex_gives_each_language_and_only_assigned_descriptors(tmp_path):
    record = {
        "celex_id": "32020R0012",
        "publication_date": "2020-05-03",
        "text": {"en": "Cod", "fr": "Morue", "hr": None},
        "eurovoc_concepts": {"level_1": ["100156"], "all_levels": ["1"]},
    }
    file = saved(tmp_path / "a.jsonl", json.dumps(record))
    assert [(d.language, d.text, d.subjects) for d in read(file)] == [
        ("en", "Cod", ("1",)),
        ("fr", "Morue", ("1",)),
    ]
    assert [d.language for d in read(file, language="fra")] == ["fr"]
    with pytest.raises(InputError, match="no text in hr"):
        read(file, language="hr")


def test_annif_json(tmp_path):
    subjects = [{"uri": "http://x/1", "label": "cod"}, {"label": "hake"}]
    records = [
        {"text": "Cod", "subjects": subjects},
        {"document_id": "d", "metadata": {"title": "Hake"}},
    ]
    first, second = read(saved(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records))))
    assert (first.subjects, second.id, second.title) == (("http://x/1", "hake"), "d", "Hake")
    assert read(saved(tmp_path / "one.json", json.dumps(records[0])))[0].id == "one"


def test_annif_folder_even_in_an_archive_that_lists_the_subjects_last(tmp_path):
    members = {
        "a.txt": "Cod",
        "b.txt": "Hake",
        "a.tsv": "<http://x/1>\tcod\n",
        "a.key": "cod",
        "b.key": "hake\nling\n",
    }
    with tarfile.open(tmp_path / "c.tgz", "w:gz") as archive:
        for name, content in members.items():
            archive.add(saved(tmp_path / "c" / name, content), name)
    for source in ("c", "c.tgz"):
        corpus = Corpus([tmp_path / source])
        assert [(d.id, d.subjects) for d in corpus] == [
            ("a", ("http://x/1",)),
            ("b", ("hake", "ling")),
        ]
        assert corpus.left_out == []


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (b"Plain text about cod.", [], "stdin"),
        (b'{"id": "a", "text": "Cod"}\n', [], "a"),
        (gzip.compress(b'{"id": "a", "text": "Cod"}\n'), [], "a"),
        (zipped({"a.xml": FORMEX_ACT}), [], "32020R0012"),
        (b"no;Abstract\na;Cod\n", ["--input-format", "csv", "--column", "id=no"], "a"),
    ],
    ids=["text", "jsonl", "gzip", "zip", "csv"],
)
def test_standard_input(tmp_path, content, options, expected):
    with saved(tmp_path / "input", content).open("rb") as stream:
        added = cli("add", "-", "--language", "en", *options, cwd=tmp_path, stdin=stream)
    assert added.returncode == 0, added.stderr
    assert column(KnowledgeGraph(tmp_path / "kg").query("unlabelled-documents"), "id") == [expected]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf([], []), "probably a scan"),
        ("a.pdf", b"%PDF-1.4 cut", "damaged"),
        ("a.docx", b"not zipped", "damaged"),
        ("a.docx", zipped({"other": ""}), "not a Word document"),
        ("a.xlsx", zipped({"other": ""}), "not an Excel workbook"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "Save it as DOCX"),
        ("a.png", b"\x89PNG", "format is unknown"),
        ("a.xml", b"<catalogue/>", "root <catalogue>"),
        ("a.xml", b"<ACT><P></ACT>", "not well-formed"),
        ("a.xml", b"<DOC><BIB.DOC/></DOC>", "give their folder"),
        ("a.html", b"<html><body><script>show()</script></body></html>", "no text"),
        ("a.html", b"", "no text"),
        ("a.html", b"<div id='TexteOnly'>" + b"<font>word " * 3000, "limit of 2,000 levels"),
        ("a.csv", b"Inhalt;Jahr\nDer Dorsch;2020\nDer Hering;2021\n", "--column text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(tmp_path / name, content))


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["a.txt", "a.html", "a.xml", "a.jsonl", "a.csv", "a.cf", "word/document.xml"]
)
def test_a_document_over_the_limit_is_refused(tmp_path, name):
    opening = {"a.csv": b"id,text\na,", "a.cf": b"1 # a\n"}.get(name, b"")
    archive = tmp_path / ("a.docx" if "/" in name else "a.zip")
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.writestr(name, opening + b"a" * (MAX_TEXT * (2 if "/" in name else 1) + 9))
    with pytest.raises(InputError, match="longer than the limit"):
        read(archive)


def test_language_detection_on_real_documents(data):
    with gzip.open(data / "parallel" / "jrc-22.jsonl.gz") as lines:
        records = [json.loads(line) for line in lines][::3]
    paragraphs = [(r["language"], max(r["text"].splitlines(), key=len).split()) for r in records]
    assert sum(detect_language(r["text"]) == r["language"] for r in records) >= 0.99 * len(records)
    right = [detect_language(" ".join(words[:12])) == language for language, words in paragraphs]
    assert sum(right) >= 0.95 * len(right)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Верховна Рада ухвалила закон про рибальство у Чорному морі.", "uk"),
        (
            "El govern ha aprovat aquest dimarts un nou decret sobre l'habitatge i els lloguers.",
            "ca",
        ),
        ("Tá an Coimisiún tar éis an Rialachán seo a ghlacadh.", "ga"),
        ("Ova Uredba stupa na snagu dvadesetog dana od dana objave u Službenom listu.", "hr"),
        ("欧洲联盟的渔业政策，以及农业。", "zh"),
        ("어업 정책", "ko"),
    ],
)
def test_languages_beyond_that_corpus(text, language):
    assert detect_language(text) == language
