"""The corpus `eurlex`, from a stand-in for the Hugging Face hub on loopback."""

import hashlib
import json
from types import SimpleNamespace

import duckdb
import pytest

from eurovoc_kg import Corpus, EurovocKgError, InputError
from eurovoc_kg.net import retry
from tests.cellar import handler_for
from tests.support import serving

TREE = "/api/datasets/do-me/EUR-LEX/tree/main/"
FILES = "/datasets/do-me/EUR-LEX/resolve/main/"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    files = {}

    def publish(day, *works):
        file = tmp_path / "day.parquet"
        duckdb.execute(
            f"""COPY (SELECT unnest({list(works)}::VARCHAR[]) AS celex, 'Cod' AS title, 'ENG' AS lang,
            'The quota falls.' AS text, '{day}' AS date, ['cod'] AS eurovoc_concepts,
            ['11'] AS eurovoc_concepts_ids) TO '{file}'"""
        )
        files[f"files/{day[:4]}/dataset_{day}_eng.parquet"] = file.read_bytes()

    def entry(name, content):
        git, lfs = hashlib.sha1(content).hexdigest(), hashlib.sha256(content).hexdigest()
        return {"type": "file", "path": name, "size": len(content), "oid": git, "lfs": {"oid": lfs}}

    def answer(path, headers, body):
        if reply := next((x for part, x in hub.faults.items() if path.startswith(part)), None):
            return reply
        if path.startswith(FILES):
            hub.downloads += 1
            return 200, {}, files[path.removeprefix(FILES)]
        found = [entry(*x) for x in files.items() if x[0].startswith(path.removeprefix(TREE))]
        missing = 404, {"X-Error-Code": "EntryNotFound"}, b""
        return (200, {}, json.dumps(found).encode()) if found else missing

    hub = SimpleNamespace(publish=publish, files=files, faults={}, downloads=0)
    publish("2020-05-03", "32020R0001")
    publish("2022-01-02")
    publish("2022-01-03", "32022R0001")
    publish("2023-01-03", "32023R0001")
    monkeypatch.setattr(retry, "BACK_OFF", ())
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path / "cache"))
    with serving(handler_for(answer)) as address:
        monkeypatch.setenv("HF_ENDPOINT", address)
        yield hub


def test_years_are_downloaded_once_and_a_rewritten_day_again(hub, tmp_path):
    corpus = Corpus(["eurlex:2020-2022"])
    size = sum(len(content) for name, content in hub.files.items() if "2023" not in name)
    assert (corpus.download_sizes(), hub.downloads) == ({"eurlex:2020-2022": size}, 0)
    assert [(x.id, x.text, x.subjects) for x in corpus] == [
        ("32020R0001", "The quota falls.", ("11",)),
        ("32022R0001", "The quota falls.", ("11",)),
    ]
    assert (corpus.left_out, hub.downloads) == ([], 3)
    hub.publish("2022-01-02", "32022R0002")
    assert [x.id for x in Corpus(["EURLEX:2022,2020"])] == [
        "32020R0001",
        "32022R0002",
        "32022R0001",
    ]
    assert hub.downloads == 4
    assert len(list((tmp_path / "cache").rglob("*.parquet"))) == 3


@pytest.mark.parametrize(
    "name", ["eurlex", "eurlex:24", "eurlex:2024-2020", "eurlex:2999", "eurlex:fr", "eurlex:2021"]
)
def test_a_name_without_years_that_it_has_downloads_nothing(hub, name):
    with pytest.raises(InputError, match="years"):
        list(Corpus([name]))
    assert hub.downloads == 0


@pytest.mark.parametrize(
    ("part", "reply", "message"),
    [
        (TREE, (503, {}, b""), "Hugging Face hub: .*503"),
        (TREE, (404, {}, b""), "Hugging Face hub: .*404"),
        (TREE, (200, {}, b"<html>"), "list of files"),
        (FILES, (200, {}, b"PAR1"), "checksum"),
    ],
)
def test_a_failure_is_named_and_the_cache_is_not_passed_off_as_current(hub, part, reply, message):
    list(Corpus(["eurlex:2020"]))
    hub.publish("2020-05-04", "32020R0002")
    hub.faults[part] = reply
    with pytest.raises(EurovocKgError, match=message):
        list(Corpus(["eurlex:2020"]))
