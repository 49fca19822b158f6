import gzip
import json
import os
import tarfile
import zipfile

import pytest

from eurovoc_kg import Document, InputError, KnowledgeGraph
from eurovoc_kg.sources.corpus import Corpus
from tests.support import column, files_of, rows, write_jsonl

RECORD = {"id": "x", "text": "La pêche.", "language": "fr", "title": "Été", "subjects": ["1"]}
EXPECTED = Document("x", "La pêche.", "fr", "Été", subjects=("1",))
TEI = """<TEI.2 id="jrc31990R0001_01-fr" n="31990R0001(01)" lang="fr"><teiHeader lang="en">
<fileDesc><titleStmt><title>JRC-ACQUIS</title><title>Titre</title></titleStmt></fileDesc>
<profileDesc><textClass><classCode scheme="eurovoc">
  1006 </classCode><classCode scheme="other">9</classCode></textClass></profileDesc></teiHeader>
<text><body><head n="1">Titre</head><div type="body"><p n="2">Un <hi>texte</hi>.</p></div>
<div type="annex"><p n="3">Annexe</p></div></body></text></TEI.2>"""


def read(*sources, **options):
    return list(Corpus(sources, **options))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_jsonl_as_editors_save_it(tmp_path, encoding, newline):
    lines = ["", json.dumps(RECORD, ensure_ascii=False), " ", json.dumps({**RECORD, "id": 7})]
    (tmp_path / "c.JSONL").write_bytes(newline.join(lines).encode(encoding))
    first, second = read(tmp_path / "c.JSONL")
    assert (first, second.id) == (EXPECTED, "7")


def test_reading_sets_only_left_out_and_location(tmp_path):
    (tmp_path / "a.csv").write_text("id,Abstract\na,Cod\nb,\n")
    sources, columns = [tmp_path / "a.csv", EXPECTED], {"text": "Abstract"}
    corpus = Corpus(sources, "fr", columns=columns)
    before = {name: repr(value) for name, value in vars(corpus).items()}
    for _ in range(2):
        assert [document.id for document in corpus] == ["a", "x"]
        assert [record.reason for record in corpus.left_out] == ["it has no text"]
    changed = {name for name, value in vars(corpus).items() if repr(value) != before.get(name)}
    assert changed == {"left_out", "location"}
    assert (sources, columns) == ([tmp_path / "a.csv", EXPECTED], {"text": "Abstract"})


def test_a_legacy_encoding_is_named_and_can_be_given(tmp_path):
    (tmp_path / "a.txt").write_bytes("La pêche à la ligne".encode("cp1252"))
    with pytest.raises(InputError, match="--encoding"):
        read(tmp_path / "a.txt")
    assert read(tmp_path / "a.txt", encoding="windows-1252")[0].text == "La pêche à la ligne"


@pytest.mark.parametrize("written", ["FR", "fr-BE", "fr_FR", "fra", "fre"])
def test_language_spellings(written):
    assert read(Document("x", "text", written))[0].language == "fr"


def test_language_is_detected_unless_given():
    german = Document("x", "Die Fischerei in der Ostsee wird im nächsten Jahr eingeschränkt.")
    assert read(german)[0].language == "de"
    assert read(german, language="nl")[0].language == "nl"


@pytest.mark.parametrize(
    "written",
    [
        "2020-03-14",
        "2020/3/14",
        "14.03.2020",
        "14/03/2020",
        "3/14/2020",
        "14 March 2020",
        "2020-03-14T10:00:00Z",
    ],
)
def test_date_spellings(written):
    assert read(Document("x", "text", "en", date=written))[0].date == "2020-03-14"


@pytest.mark.parametrize(
    ("written", "cause"),
    [("01/02/2020", "two ways"), ("2020-02-30", "not exist"), ("soon", "not understood")],
)
def test_a_doubtful_date_is_not_guessed(written, cause):
    with pytest.raises(InputError, match=cause):
        read(Document("x", "text", "en", date=written))


def test_bad_records_are_named_and_the_rest_is_read(tmp_path):
    lines = ["{broken", json.dumps(RECORD), "[1]", '{"id": "y"}', '{"text": "no id"}']
    (tmp_path / "c.jsonl").write_text("\n".join(lines))
    corpus = Corpus([tmp_path / "c.jsonl"])
    assert list(corpus) == [EXPECTED]
    assert [record.location[-6:] for record in corpus.left_out] == [
        f"line {n}" for n in (1, 3, 4, 5)
    ]


def test_tei(tmp_path):
    (tmp_path / "a.xml").write_text(TEI)
    assert read(tmp_path / "a.xml") == [
        Document("31990R0001(01)", "Titre\nUn texte.\nAnnexe", "fr", "Titre", subjects=("1006",))
    ]


def test_xml_does_not_read_other_files(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE TEI.2 [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    (tmp_path / "a.xml").write_text(doctype + TEI.replace("Annexe", "Annexe&e;"))
    assert read(tmp_path / "a.xml")[0].text == "Titre\nUn texte.\nAnnexe"


def test_folders_and_archives_give_the_same_documents(tmp_path):
    folder = tmp_path / "corpus"
    (folder / "sub").mkdir(parents=True)
    (folder / "sub" / "note.txt").write_text("Plain English text about fishing boats.")
    (folder / "a.jsonl.gz").write_bytes(gzip.compress(json.dumps(RECORD).encode()))
    (folder / ".DS_Store").write_bytes(b"\0")
    with (
        zipfile.ZipFile(tmp_path / "c.zip", "w") as zipped,
        tarfile.open(tmp_path / "c.tar.gz", "w:gz") as tarred,
    ):
        for path in sorted(folder.rglob("*.*")):
            zipped.write(path, path.relative_to(folder))
            tarred.add(path, str(path.relative_to(folder)))
    for source in ("corpus", "c.zip", "c.tar.gz"):
        corpus = Corpus([tmp_path / source])
        assert [d.key for d in corpus] == [("x", "fr"), ("sub/note", "en")]
        assert corpus.left_out == []


def test_real_layouts(data):
    originals = read(data / "formats" / "eurlex57k-json")
    assert (len(originals), originals[0].id) == (10, "31960D0712")
    assert originals[0].subjects == ("1086", "1196", "2002")
    lines = read(data / "formats" / "eurlex57k-jsonl")
    assert all(d.subjects and d.title and "Article" in d.text for d in lines)
    tei = read(data / "formats" / "jrc-acquis-tei")
    assert [d.id for d in tei] == ["31958D1006(01)", "31958Q1101", "31958R0001", "31958R0003(01)"]
    assert not any("Downloaded from" in d.text for d in tei)


def test_the_same_id_and_language_replaces(tmp_path):
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.add(Document("a", "one", "en", "First"), Document("a", "un", "fr", "Premier"))
    outcome = graph.add(Document("a", "two", "en", "Second"), Document("a", "un", "fr", "Premier"))
    assert outcome.documents == {"replaced": 1, "unchanged": 1}
    assert column(graph.query("document", id="a"), "title") == ["Second", "Premier"]


def test_two_records_with_one_id_in_one_run_are_not_merged_silently(tmp_path):
    file = write_jsonl(tmp_path / "c.jsonl", [RECORD, RECORD, {**RECORD, "text": "Autre."}])
    outcome = KnowledgeGraph(tmp_path / "kg").add(file)
    assert [record.location[-6:] for record in outcome.left_out] == ["line 3"]


def test_files_with_the_same_name_do_not_overwrite_each_other(tmp_path):
    graph = KnowledgeGraph(tmp_path / "kg")
    for folder, text in [("a", "first"), ("b", "second"), ("a", "edited"), ("b", "also edited")]:
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "report.txt").write_text(text)
        outcome = graph.add(tmp_path / folder / "report.txt", language="en")
        assert outcome.documents == {"replaced" if "edited" in text else "added": 1}
    assert len(graph.query("unlabelled-documents")) == 2


def test_any_id_gets_its_own_valid_iri(tmp_path):
    ids = ["déjà vu #1", "a/b", "a%2Fb", "..", "%2E%2E", "<x>", '"q"', "a?b=c"]
    graph = KnowledgeGraph(tmp_path / "kg", base_iri="https://data.example.org/lib")
    graph.add(*(Document(name, "text", "en") for name in ids))
    found = dict(rows(graph.query("SELECT ?d ?id { ?d dct:identifier ?id }")))
    assert sorted(found.values()) == sorted(ids)
    assert "https://data.example.org/lib/document/d%C3%A9j%C3%A0%20vu%20%231/en" in found


def test_a_celex_number_bare_or_as_an_iri(tmp_path):
    iri = "http://publications.europa.eu/resource/celex/32019H1115%2801%29"
    graph = KnowledgeGraph(tmp_path / "kg")
    graph.add(Document(iri, "text", "en"), Document("32019H1115(01)", "texte", "fr"))
    found = graph.query(
        "SELECT DISTINCT ?id ?w ?y { ?d dct:identifier ?id ; eli:realizes ?w ; ekg:year ?y }"
    )
    assert rows(found) == [("32019H1115(01)", iri, 2019)]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.jsonl", b""), ("a.jsonl", b"{"), ("a.bin", b"x"), ("a.txt", b" "), ("a.zip", b"PK")],
)
def test_a_corpus_without_a_document_changes_nothing(copy, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "new.ttl").write_text(
        "<http://a> a <http://www.w3.org/2004/02/skos/core#Concept> ."
    )
    before = files_of(copy)
    with pytest.raises(InputError, match="no readable document"):
        KnowledgeGraph(copy).build(tmp_path / "new.ttl", tmp_path / name)
    assert files_of(copy) == before


def test_json_and_jsonl_under_each_others_name(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps([RECORD], indent=1))
    (tmp_path / "b.json").write_text(f"{json.dumps(RECORD)}\n{{broken\n")
    assert read(tmp_path / "a.jsonl") == read(tmp_path / "b.json") == [EXPECTED]


def test_a_workspace_inside_the_folder_is_not_read(tmp_path):
    write_jsonl(tmp_path / "c.jsonl", [RECORD])
    KnowledgeGraph(tmp_path / "kg").add(tmp_path)
    outcome = KnowledgeGraph(tmp_path / "kg").add(tmp_path)
    assert (outcome.documents, outcome.left_out) == ({"unchanged": 1}, [])


def test_bare_titles_in_several_languages(tmp_path):
    titles = {
        "Fishing quotas": "en", "Data protection": "en", "Solar energy": "en", "Minimum wage": "en",
        "Quotas de pêche": "fr", "Protection des données": "fr", "Windenergie und Netze": "de",
        "Solarstrom vom Balkon": "de", "Organic farming": "en", "Air pollution": "en",
    }  # fmt: skip
    file = write_jsonl(
        tmp_path / "titles.jsonl", [{"id": title, "text": title} for title in titles]
    )
    assert {document.id: document.language for document in read(file)} == titles


@pytest.mark.slow
def test_a_truncated_archive_gives_the_records_before_the_cut(tmp_path):
    lines = ({"id": n, "language": "en", "text": "cod " * 250} for n in range(2000))
    with tarfile.open(tmp_path / "acts.tar", "w") as archive:
        archive.add(write_jsonl(tmp_path / "acts.jsonl", lines), "acts.jsonl")
    os.truncate(tmp_path / "acts.tar", 1_500_000)
    corpus = Corpus([tmp_path / "acts.tar"])
    assert 1000 < len(list(corpus)) < 1500
    assert "truncated" in corpus.left_out[0].reason


def test_a_compressed_archive_is_never_rewound_for_a_member(tmp_path, monkeypatch):
    with tarfile.open(tmp_path / "acts.tgz", "w:gz") as archive:
        (tmp_path / "act.txt").write_text("The cod quota falls. " * 5000)
        for number in range(30):
            archive.add(tmp_path / "act.txt", f"{number}.txt")
    rewinds, rewind = [], gzip._GzipReader._rewind
    monkeypatch.setattr(gzip._GzipReader, "_rewind", lambda x: rewinds.append(rewind(x)))
    assert len(list(Corpus([tmp_path / "acts.tgz"], "en"))) == 30
    assert len(rewinds) < 5
