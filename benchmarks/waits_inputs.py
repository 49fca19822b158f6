"""The files and stand-in servers that the rows of `waits.py` name, at a small and a large size.

This runs in a process of its own, whose memory counts for no row, and which hosts the servers.
"""

import csv
import gzip
import random
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from corpora import average_acts, write_documents
from measure import DATA, EUROVOC

CONCEPTS = [
    *("olive oil", "State aid", "catch quota", "import licence", "animal disease", "wine"),
    *("anti-dumping duty", "cereals", "tariff quota", "sugar", "plant health legislation"),
]
_SINGLE_TEXTS = 200
_SERVERS = ExitStack()


class Inputs(NamedTuple):
    counts: dict[str, int]
    """The size of each kind of input."""
    values: dict[str, Any]
    ids: list[str]
    """Of stored acts that no value names."""
    texts: list[str]
    """Files of new acts of average length."""

    def numbered(self, number: int) -> dict[str, Any]:
        """The values, with an id, a text and a concept that change with the number."""
        changing = {"id": self.ids, "text": self.texts, "concept": CONCEPTS}
        return self.values | {name: x[number % len(x)] for name, x in changing.items()}


def prepare(folder: Path, sizes: dict[str, int], sources: Sequence[Path]) -> dict[str, Inputs]:
    """The smaller set of acts is a random part of the larger. Too few real ones are made up for."""
    from synthetic import synthetic_acts

    from eurovoc_kg import Corpus

    real, largest = list(Corpus(sources)), max(sizes.values())
    random.Random(0).shuffle(real)
    new, real = real[:1000], real[1000:]
    if len(real) < largest:
        print(f"{largest - len(real):,} of the acts are synthetic.")
        real += synthetic_acts(real[:], largest - len(real))
    (folder / "texts").mkdir(parents=True, exist_ok=True)
    texts = []
    for act in average_acts(new[500:], _SINGLE_TEXTS):
        (file := folder / "texts" / f"{len(texts)}.txt").write_text(act.full_text, "utf-8")
        texts.append(str(file))
    return {
        name: _inputs(folder / name, real[:size], real[::-1][: size // 10], new[:500], texts)
        for name, size in sizes.items()
    }


def stop_servers() -> None:
    _SERVERS.close()


def _inputs(home: Path, acts: list, many: list, new: list, texts: list[str]) -> Inputs:
    from tests.encoders import write_encoder
    from tests.endpoints import oxigraph
    from tests.websites import websites

    (folder := home / "inputs").mkdir(parents=True, exist_ok=True)
    size = len(acts)
    sets = {"acts": acts, "tenth": acts[: size // 10], "texts": many, "few": new[: size // 100]}
    values = {name: str(folder / f"{name}.jsonl") for name in sets}
    for name, documents in sets.items():
        write_documents(Path(values[name]), documents)
    sites, pages = _SERVERS.enter_context(websites()), new[-max(size // 500, 1) :]
    celex = [f"32031R{number + 1:04}" for number in range(len(pages))]
    for number, act in zip(celex, pages, strict=True):
        sites.publish(number, act.title, act.text)
    counts = {name: len(x) for name, x in sets.items()} | {
        "pages": len(pages),
        "concepts": _write_vocabulary(folder / "gemet.ttl", size // 10),
        "goods": _write_goods(folder / "goods.csv", size // 10),
    }
    _write_vocabulary(folder / "few.ttl", 20)
    values |= {
        "eurovoc": str(EUROVOC),
        "later": str(DATA / "eurovoc" / "eurovoc-2026-composite-skos.zip"),
        "vocabulary": str(folder / "gemet.ttl"),
        "few_concepts": str(folder / "few.ttl"),
        "goods": str(folder / "goods.csv"),
        "encoder": str(write_encoder(folder / "encoder")),
        "sheet": str(home / "checked.csv"),
        "model": str(home / "standard.zip"),
        "own": acts[0].id,
        "ids": [act.id for act in acts[1 : 1 + counts["few"]]],
        "other": "https://example.org/other/7",
        "store": f"{_SERVERS.enter_context(oxigraph())}/store",
        "feed": sites.feed,
        "celex": celex,
        "environment": sites.environment | {"EUROVOC_KG_CACHE": str(home / "cache")},
    }
    return Inputs(counts, values, [act.id for act in acts[: size // 2 : -1][:500]], texts)


def _write_vocabulary(file: Path, count: int) -> int:
    """GEMET's first concepts. Each is a paragraph of its file."""
    whole = gzip.decompress((DATA / "thesauri" / "gemet.ttl.gz").read_bytes())
    prefixes, *concepts = whole.split(b" .\n\n")
    file.write_bytes(b" .\n\n".join([prefixes, *(chosen := concepts[:-1][:count]), b""]))
    return len(chosen)


def _write_goods(file: Path, count: int) -> int:
    with (DATA / "goods" / "harmonized-system-2022.csv").open("rb") as source:
        file.write_bytes(b"".join(lines := list(islice(source, count + 1))))
    return len(lines) - 1


def check_rows(sheet: Path, target: Path, count: int) -> None:
    """A copy of a sheet in which someone has checked the first rows."""
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with target.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows([*(row | {"checked": "x"} for row in rows[:count]), *rows[count:]])
