"""MARC, ELI and Akoma Ntoso. YAZ writes the MARC that we read, and reads the MARC that we write."""

import datetime
import re
import shutil
import subprocess
import unicodedata

import pytest
import rdflib
from lxml import etree

from eurovoc_kg import Corpus, Document, InputError
from tests.catalogue.conftest import EV, subjects

pytestmark = pytest.mark.skipif(not shutil.which("yaz-marcdump"), reason="needs Debian's yaz")

TODAY = f"{datetime.date.today():%Y%m%d}"
EXPORT = f"""00000nam a2200000 i 4500
001 r1
008 190312s2019    fr            000 0 fre d
245 14 $a Les pêcheurs : $b rapport d'été / $c Sénat.
520    $a Les quotas de cabillaud baissent pour les pêcheurs.
650  0 $a Wheat.
650  7 $a pêche. $2 eurovocfr $0 (FR-X)3
650  7 $a cabillaud $0 (uri){EV}2 $2 EUROVOC
650  7 $a blé $2 ram $0 https://data.example/3
650  4 $a blé
650  7 $8 1\\p $a blé $0 {EV}3 $2 eurovoc
651  7 $a Norvège $2 eurovoc
883 0  $8 1\\p $a annif
952    $a Dépôt

00000nam a2200000 i 4500
008 190312nuuuuuuuuxx            000 0 ||| d
035    $a (X)77
041 1  $a pol $h eng
245 00 $a Połowy dorsza.
264  1 $c [c2004]
650    $a wheat

00000dam a2200000 i 4500
001 deleted
245 00 $a Gone.
"""
EXPECTED = [
    Document("r1", "Les quotas de cabillaud baissent pour les pêcheurs.", "fr", "Les pêcheurs : rapport d'été", "2019", ("pêche", f"{EV}2", "Norvège")),
    Document("(X)77", "", "pl", "Połowy dorsza", "2004", ("wheat",)),
]  # fmt: skip
FORMS = {
    "utf8.mrc": ["-o", "marc"],
    "marc8.mrc": ["-o", "marc", "-f", "utf8", "-t", "marc8", "-l", "9=32"],
    "mislabelled.dat": ["-o", "marc", "-l", "9=32"],
    "records.xml": ["-o", "marcxml"],
}
AKN = """<?xml version='1.0' encoding='ISO-8859-1'?>\r
<!-- <meta> -->\r
<an:akomaNtoso xmlns:an="http://docs.oasis-open.org/legaldocml/ns/akn/3.0"><an:bill>\r
\t<an:meta>\r
\t\t<an:identification source='#a>b'>\r
\t\t\t<an:FRBRWork><an:FRBRthis value="/akn/fr/bill/1/!main" /></an:FRBRWork>\r
\t\t\t<an:FRBRExpression><an:FRBRlanguage language="fra"/></an:FRBRExpression>\r
\t\t</an:identification>\r
\t\t<an:publication name="JO"/>\r
\t\t<an:references source="#a"/>\r
\t</an:meta>\r
\t<an:body><an:p>Le blé &#233;t&amp; le blé <![CDATA[<x>]]></an:p></an:body>\r
</an:bill></an:akomaNtoso>""".encode("latin-1")


def yaz(*arguments):
    process = subprocess.run(["yaz-marcdump", *arguments], capture_output=True, check=True)
    assert process.stderr == b""
    return process.stdout


def exported(folder, name, lines=EXPORT, options=None):
    (folder / "lines").write_text(lines, "utf-8")
    (folder / name).write_bytes(yaz("-i", "line", *(options or FORMS[name]), folder / "lines"))
    return folder / name


def fields(path):
    """Each record's fields, as YAZ prints them."""
    options = ["-i", "marcxml"] if path.suffix == ".xml" else []
    options += ["-f", "marc8", "-t", "utf8"] if "marc8" in path.name else []
    text = unicodedata.normalize("NFC", yaz(*options, path).decode())
    return [record.splitlines()[1:] for record in text.strip().split("\n\n")]


@pytest.mark.parametrize("name", FORMS)
def test_records_as_libraries_export_them(tmp_path, name):
    corpus = Corpus([exported(tmp_path, name)])
    assert (list(corpus), corpus.left_out) == (EXPECTED, [])


def test_records_in_an_oai_reply_and_with_line_breaks_or_damage(tmp_path):
    records = re.findall(
        r"<record>.*?</record>", exported(tmp_path, "records.xml").read_text(), re.S
    )
    prefixed = (re.sub(r"<(/?)", r"<\1m:", record) for record in records)
    body = "".join(f"<record><header/><metadata>{x}</metadata></record>" for x in prefixed)
    (reply := tmp_path / "oai.xml").write_text(
        f'\n<OAI-PMH xmlns="urn:o" xmlns:m="urn:m">{body}</OAI-PMH>'
    )
    assert list(Corpus([reply])) == EXPECTED
    path = exported(tmp_path, "utf8.mrc")
    content = path.read_bytes()
    path.write_bytes(content[:90] + b"\x1d" + content.replace(b"\x1d", b"\x1d\r\n") + content[:90])
    corpus = Corpus([path])
    assert list(corpus) == EXPECTED
    assert [x.location[-8:] for x in corpus.left_out] == ["record 1", "record 5"]


def test_what_cannot_be_guessed_is_explained(tmp_path):
    first = EXPORT.partition("\n\n")[0] + "\n"
    latin = exported(
        tmp_path, "l.mrc", first, ["-o", "marc", "-f", "utf8", "-t", "latin1", "-l", "9=32"]
    )
    with pytest.raises(InputError, match="neither MARC-8 nor UTF-8"):
        list(Corpus([latin]))
    assert list(Corpus([latin], encoding="latin1")) == EXPECTED[:1]
    with pytest.raises(InputError, match="UNIMARC"):
        list(Corpus([exported(tmp_path, "utf8.mrc", first.replace("245", "200"))]))
    [document] = Corpus([exported(tmp_path, "utf8.mrc", first)], columns={"subjects": "lcsh"})
    assert document.subjects == ("Wheat",)


def test_a_summary_in_the_librarys_language_is_not_refused(tmp_path):
    summary = (
        "Het verslag beschrijft de gevolgen van de nieuwe quota voor de vissers in de Noordzee."
    )
    lines = re.sub(r"520 .*", f"520    $a {summary}", EXPORT)
    assert next(iter(Corpus([exported(tmp_path, "utf8.mrc", lines)]))).language == "nl"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["out.mrc", "out.xml"])
def test_a_marc_catalogue(library, tmp_path, name):
    library.catalogue(sheet := tmp_path / "s.csv", with_suggestions=True)
    text = sheet.read_text("utf-8-sig")
    sheet.write_text(re.sub(r"(on cod,)[^,]*", r"\1Norway; fisheries", text), "utf-8")
    library.add(sheet)
    library.catalogue(path := tmp_path / name)
    assert len(fields(path)[3]) == 4  # No subject, and no suggestion.
    library.catalogue(path, with_suggestions=True)
    _, french, _, guessed, act = fields(path)
    assert french[:3] == [
        "001 a-fr",
        f"008 {TODAY[2:]}e20200131xx {'|' * 17}fre d",
        "245 00 $a Quota de l'été",
    ]
    assert f"650  7 $a cabillaud $0 {EV}2 $2 eurovoc" in french
    assert guessed[3] == f"650  7 $8 1\\p $a wheat $0 {EV}3 $2 eurovoc"
    assert re.fullmatch(rf"883 0  \$8 1\\p \$a eurovoc-kg \$c [01]\.\d\d \$d {TODAY}", guessed[4])
    assert act[4:8] == [
        f"650  7 $a fisheries $0 {EV}1 $2 eurovoc",
        f"651  7 $8 1\\p $a Norway $0 {EV}5 $2 eurovoc",
        "856 40 $u http://data.europa.eu/eli/reg/2016/1/oj",
        f"883 1  $8 1\\p $a eurovoc-kg $d {TODAY}",
    ]
    before = subjects(library)
    outcome = library.add(path)
    assert (outcome.documents["added"], outcome.left_out, subjects(library)) == (0, [], before)
    assert library.document("3-4") == Document("3-4", "Wheat, wheat and more wheat.", "en")


def test_since_a_day(library, tmp_path):
    library.confirm("a", ["Norway"], language="fr")
    today, path = datetime.date.today(), tmp_path / "out.xml"
    assert library.catalogue(path, str(today + datetime.timedelta(1))).documents == {}
    library.catalogue(path, str(today))
    assert [record[0] for record in fields(path)] == ["001 a-fr"]
    with pytest.raises(InputError, match="not a date"):
        library.catalogue(path, "yesterday")


def test_eli(library, tmp_path):
    library.confirm("32016R0001", ["Norway"])
    for _ in range(2):
        library.catalogue(tmp_path / "out.ttl", with_suggestions=True)
    graph = rdflib.Graph().parse(tmp_path / "out.ttl")

    def answer(pattern):
        return sorted(tuple(map(str, row)) for row in graph.query(f"SELECT ?x ?y {{ {pattern} }}"))

    about = answer("[] a eli:LegalResource ; eli:id_local ?x ; eli:is_about ?y")
    assert about == [("0012", f"{EV}3"), ("32016R0001", f"{EV}5"), ("a", f"{EV}2")]
    assert answer(f"?x eli:is_about <{EV}5> ; eli:is_realized_by/eli:title ?y") == [
        ("http://data.europa.eu/eli/reg/2016/1/oj", "Regulation (EU) 2016/1 on cod")
    ]
    assert answer("[] eli:realizes/eli:id_local ?x ; ekg:suggestion/ekg:concept ?y") == [
        ("3-4", f"{EV}3")
    ]


@pytest.mark.parametrize("name", FORMS)
def test_a_copy_of_marc_records_differs_only_in_its_subjects(library, tmp_path, name):
    own, copy, again = (
        exported(tmp_path, name),
        tmp_path / f"copy-{name}",
        tmp_path / f"again-{name}",
    )
    original = own.read_bytes()
    library.add(own)
    library.confirm("r1", ["pêche", "Norvège", "6"])
    library.confirm("(X)77", ["2"])
    for _ in range(2):
        assert library.catalogue(copy, records=own).documents == {"confirmed": 2}
    # YAZ writes, from these lines, the very bytes that we must.
    lines = re.sub(r"650  7 \$a cabillaud .*\n", "", EXPORT)
    lines = lines.replace("651", f"650  7 $a oils, fats; R&D $0 {EV}6 $2 eurovoc\n651")
    lines = lines.replace("$a wheat\n", f"$a wheat\n650  7 $a dorsz łowiony $0 {EV}2 $2 eurovoc\n")
    assert own.read_bytes() == original
    assert (
        copy.read_bytes() == exported(tmp_path, f"expected-{name}", lines, FORMS[name]).read_bytes()
    )
    library.catalogue(again, records=copy)
    assert again.read_bytes() == copy.read_bytes()


def test_marc8_gets_accents_and_other_scripts(library, tmp_path):
    own = exported(tmp_path, "marc8.mrc")
    library.add(own)
    library.confirm("(X)77", ["1", "5"])
    library.catalogue(copy := tmp_path / "copy-marc8.mrc", records=own, label_language="fr")
    assert f"651  7 $a Norvège $0 {EV}5 $2 eurovoc" in fields(copy)[1]
    library.catalogue(copy, records=own, label_language="bg")
    assert b"\x1fa&#x0440;&#x0438;" in copy.read_bytes()


@pytest.mark.parametrize("name", ["utf8.mrc", "records.xml"])
def test_suggestions_in_a_copy_give_way_to_the_confirmed_subjects(library, tmp_path, name):
    lines = "00000nam a2200000 i 4500\n001 3-4\n245 00 $a Wheat.\n650  0 $8 1\\p $a Wheat.\n999    $c 1\n"
    own, first, second = (
        exported(tmp_path, name, lines),
        tmp_path / f"1{name}",
        tmp_path / f"2{name}",
    )
    library.catalogue(first, with_suggestions=True, records=own)
    assert [x[:14] for x in fields(first)[0][3:]] == [
        "650  7 $8 2\\p ",
        "883 0  $8 2\\p ",
        "999    $c 1",
    ]
    assert [x.subjects for x in Corpus([first], "en")] == [()]
    library.confirm("3-4", ["cod"])
    library.catalogue(second, records=first)
    assert fields(second)[0][2:] == [
        "650  0 $8 1\\p $a Wheat.",
        f"650  7 $a cod $0 {EV}2 $2 eurovoc",
        "999    $c 1",
    ]


def test_a_copy_never_replaces_another_file(library, tmp_path):
    own = exported(tmp_path, "utf8.mrc")
    other = exported(tmp_path, "other.mrc", EXPORT.replace("Dépôt", "Salle"), FORMS["utf8.mrc"])
    for target, reason in (
        (own, "must not replace"),
        (tmp_path, "must not replace"),
        (other, "is not a copy of"),
        (tmp_path / "copy.xml", r"end it in \.mrc"),
    ):
        with pytest.raises(InputError, match=reason):
            library.catalogue(target, records=own)
    with pytest.raises(InputError, match="not a catalogue of ours"):
        library.catalogue(own)


def test_copies_of_akoma_ntoso(library, tmp_path):
    (own := tmp_path / "bills" / "2026").mkdir(parents=True)
    (own / "bill.xml").write_bytes(AKN)
    (own / "notes.txt").write_text("Not a bill.")
    library.add(own / "bill.xml")
    copy = tmp_path / "out" / "2026" / "bill.xml"
    library.catalogue(tmp_path / "out", with_suggestions=True, records=own.parent)
    assert b'source="#eurovoc-kg-suggestions"' in copy.read_bytes()
    assert [x.subjects for x in Corpus([tmp_path / "out"])] == [()]
    library.confirm("/akn/fr/bill/1", ["pêche"])
    library.catalogue(tmp_path / "out", records=own.parent)
    new = (
        '\r\n\t\t<an:classification source="#eurovoc-kg">\r\n\t\t  <an:keyword '
        f'href="{EV}1" value="{EV}1" showAs="pêche" dictionary="#eurovoc"/>\r\n\t\t</an:classification>'
    )
    assert copy.read_bytes() == AKN.replace(b'"JO"/>', b'"JO"/>' + new.encode("latin-1"))
    library.catalogue(again := tmp_path / "again.xml", records=copy)
    assert again.read_bytes() == copy.read_bytes()
    assert [x.subjects for x in Corpus([again])] == [(f"{EV}1",)]


@pytest.mark.parametrize("name", ["32014L0092.akn", "DIR-cmcxketrh00ca8x00qxqd29bn-en.xml"])
def test_copies_of_real_akoma_ntoso(library, data, tmp_path, name):
    [own] = (data / "formats").glob(f"*/{name}")
    library.add(shutil.copy(own, tmp_path / f"{own.stem}.xml"))  # As on the desk.
    (tmp_path / f"{own.stem}.xml").unlink()
    library.confirm(next(iter(Corpus([own]))).id, ["cod"])
    library.catalogue(copy := tmp_path / name, records=own)
    assert [
        x.get("href") for x in etree.parse(copy).iterfind(".//{*}meta/{*}classification/*")
    ] == [f"{EV}2"]
    added = rb"\s*<(\w+:)?classification .*?classification>"
    assert re.sub(added, b"", copy.read_bytes(), count=1, flags=re.S) == own.read_bytes()
