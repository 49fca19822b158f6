"""The cost of `setup`, downloads aside: `python benchmarks/setup.py THESAURUS CORPUS...`.

It makes a model of the corpora, asks for it again, and then makes one of the corpora and 300,000
synthetic titles. Those are made from the corpora's titles, and are no test of accuracy.
"""

import json
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import command, measure


def write_titles(corpora: list[str], count: int, file: Path) -> None:
    from synthetic import synthetic_acts

    from eurovoc_kg import Corpus

    real = [
        replace(x, text="")
        for x in Corpus(corpora)
        if x.title and x.subjects and x.language == "en"
    ]
    with file.open("w", encoding="utf-8") as lines:
        for number, x in enumerate(synthetic_acts(real, count)):
            record = {"id": x.id, "language": "en", "title": x.title, "subjects": x.subjects}
            print(json.dumps(record | {"date": f"{2015 + number % 12}-06-01"}), file=lines)


def main(thesaurus: str, corpora: list[str], titles: int, encoder: str | None) -> None:
    options = ["--encoder", encoder] if encoder else []
    with TemporaryDirectory() as folder:
        model, synthetic = Path(folder, "model.zip"), Path(folder, "synthetic.jsonl")

        def run(name: str, *more: Path) -> None:
            setup = command("setup", thesaurus, *corpora, *more, "--output", model, *options)
            cost = measure(setup)
            print(f"{name}: {cost}, model {model.stat().st_size / 1e6:,.0f} MB", flush=True)

        run("the corpora")
        run("the same again")
        if titles:
            # In another process, since this one's memory would count towards the next peak.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_titles, corpora, titles, synthetic).result()
            run(f"with {titles:,} synthetic titles", synthetic)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("thesaurus")
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--titles", type=int, default=300_000, help="0 leaves that run out")
    parser.add_argument("--encoder", help="as for setup; have it in the cache first")
    main(**vars(parser.parse_args()))
