"""Acts that are named by their type, an ELI or an address."""

import socket

import pytest

from eurovoc_kg import InputError, KnowledgeGraph
from tests.cellar import PO, Cellar, handler_for
from tests.samples import journal_html, read
from tests.support import serving

LEX, SAME = "https://eur-lex.europa.eu", "<http://www.w3.org/2002/07/owl#sameAs>"
UUID = "0a1b2c3d-1111-2222-3333-01aa75ed71a1"
ACTS = {
    "32016R0012": "REG",
    "32016R0012R(01)": "CORRIGENDUM",
    "02016R0012-20200101": "CONS_TEXT",
    "32024R0077": "REG_IMPL",
    "32024D0078": "DEC_IMPL",
    "31999D0005": "DEC_ENTSCHEID",
    "32010D0001(01)": "DEC",
    "52020DC0069": "COMMUNIC",
    "62012CJ0131": "JUDG",
}


@pytest.fixture(scope="module")
def address():
    cellar = Cellar()
    for celex, kind in ACTS.items():
        cellar.work(celex, "2020-05-03", kind, ["7"])
        for language in ("eng", "fra"):
            cellar.text(celex, language, f"{celex} {language}", "xhtml", journal_html("Text"))
    eli = 'cdm:resource_legal_eli "http://data.europa.eu/eli/{}"^^<http://www.w3.org/2001/XMLSchema#anyURI>'
    cellar.name("32010D0001(01)", eli.format("dec/2010/1(1)/oj"))
    cellar.name("32016R0012R(01)", eli.format("reg/2016/12/corrigendum/2018-05-23/oj"))
    cellar.name(
        "32016R0012",
        f"{SAME} <{PO}/resource/oj/JOL_2016_009_R_0001_01>, <{PO}/resource/eli/reg/2016/12/oj> . "
        f"EXPRESSION {SAME} <{PO}/resource/uriserv/OJ.L_.2016.009.01.0001.01.ENG>",
    )
    cellar.name("32024R0077", f"{SAME} <{PO}/resource/oj/L_202400077>")
    cellar.name(
        "62012CJ0131",
        'cdm:case-law_ecli "ECLI:EU:C:2014:317" . '
        f'<{PO}/resource/cellar/{UUID}> cdm:resource_legal_id_celex "52020DC0069"',
    )
    with serving(handler_for(cellar.answer)) as address:
        yield address


@pytest.fixture
def graph(address, tmp_path, monkeypatch):
    def on_loopback(host, *rest, look_up=socket.getaddrinfo, **options):
        assert host == "127.0.0.1"
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", on_loopback)
    monkeypatch.setenv("EUROVOC_KG_CELLAR", address)
    return KnowledgeGraph(tmp_path / "kg")


ADDRESSES = {
    "http://data.europa.eu/eli/reg/2016/12/oj": "32016R0012 eng",
    f"{LEX}/eli/reg/2016/12/oj/fra/pdf": "32016R0012 fra",
    f"{LEX}/eli/reg/2016/12?locale=fr": "32016R0012 fra",
    f"{LEX}/eli/reg/2016/12/art_5/oj": "32016R0012 eng",
    f"{LEX}/eli/reg/2016/12/2020-01-01/fra": "02016R0012-20200101 fra",
    f"{LEX}/eli/reg/2016/12/corrigendum/2018-05-23/oj": "32016R0012R(01) eng",
    f"{LEX}/eli/dec/2010/1%281%29/oj": "32010D0001(01) eng",
    f"{LEX}/eli/dec/1999/5/oj": "31999D0005 eng",
    f"{LEX}/legal-content/FR/TXT/PDF/?uri=OJ:L_202400077": "32024R0077 fra",
    f"{LEX}/legal-content/EN/TXT/?qid=1&uri=OJ%3AL_202400078#art_1": "32024D0078 eng",
    f"{LEX}/legal-content/EN/TXT/?uri=OJ:JOL_2016_009_R_0001_01&from=EN": "32016R0012 eng",
    f"{LEX}/legal-content/EN/TXT/?uri=uriserv%3AOJ.L_.2016.009.01.0001.01.ENG&toc=OJ%3AL%3A2016%3A009%3ATOC": "32016R0012 eng",
    f"{LEX}/LexUriServ/LexUriServ.do?uri=OJ:L:2016:009:0001:0008:FR:PDF": "32016R0012 fra",
    f"{LEX}/LexUriServ/LexUriServ.do?uri=CELEX:31999D0005:FR:HTML": "31999D0005 fra",
    f"{LEX}/LexUriServ/LexUriServ.do?uri=CONSLEG:2016R0012:20200101:EN:PDF": "02016R0012-20200101 eng",
    f"{LEX}/legal-content/EN/TXT/?uri=COM:2020:69:FIN": "52020DC0069 eng",
    f"{LEX}/resource.html?uri=cellar:{UUID}.0001.02/DOC_1&format=PDF": "52020DC0069 eng",
    f"{LEX}/legal-content/EN/TXT/?uri=ecli:ECLI%3AEU%3AC%3A2014%3A317": "62012CJ0131 eng",
}


def test_harvest_takes_addresses_and_fetches_each_act_once(graph):
    issue = f"{LEX}/legal-content/EN/TXT/?uri=OJ:L:2016:009:TOC"
    *fetched, missed = graph.harvest(issue, *ADDRESSES).fates
    assert [fate.detail for fate in fetched] == list(dict.fromkeys(ADDRESSES.values()))
    assert (missed.id, missed.status) == (issue, "unknown")
    [again] = graph.harvest(f"{LEX}/eli/reg/2016/12/oj/fra", languages=["en"]).fates
    assert again[:3] == ("32016R0012", "en", "already held")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("decision", ["31999D0005", "32010D0001(01)", "32024D0078"]),
        ("Regulations", ["32016R0012", "32024R0077"]),
        ("case-law,DEC", ["32010D0001(01)", "62012CJ0131"]),
    ],
)
def test_a_plain_name_covers_all_its_types(graph, written, expected):
    assert [fate.id for fate in graph.harvest(types=[written]).fates] == expected


def test_a_misspelt_type_is_not_an_empty_result(graph):
    with pytest.raises(InputError, match="Did you mean decision"):
        graph.harvest(types=["decison"])


@pytest.mark.parametrize("written", ADDRESSES)
def test_an_address_as_a_source_comes_from_cellar(graph, written):
    [document] = read(written)
    assert document.title == ADDRESSES[written]
    assert document.subjects == ("http://eurovoc.europa.eu/7",)
