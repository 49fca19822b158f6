"""A first look, on the bundled sample."""

import shlex
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import typer

from eurovoc_kg.base.bundled_files import SAMPLE_DOCUMENTS, SAMPLE_THESAURUS
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.tables import print_rows

commands = typer.Typer()
_UNLABELLED = "demo-163"
_TRANSLATED = "demo-089"


@commands.command()
def demo(workspace: o.Workspace = Path("demo-kg")) -> None:
    """Build a small sample, show results and what to try next."""
    graph = o.open_graph(workspace)
    if graph.exists and not graph.query(f'ASK {{ ?document dct:identifier "{_UNLABELLED}" }}'):
        raise InputError(f"{workspace} holds your own work. Give the demo another folder with -w.")
    graph.build(SAMPLE_THESAURUS, SAMPLE_DOCUMENTS)
    title = next(iter(graph.query("document", id=_UNLABELLED)))["title"]
    best = [next(found) for _, found in groupby(graph.query("proposals"), itemgetter("kind"))]
    sections = (
        (
            f"Descriptors for “{title}”",
            graph.query("suggestions", id=_UNLABELLED),
            ("label", "score"),
        ),
        (
            f"Documents like {_TRANSLATED}",
            graph.similar(_TRANSLATED),
            ("id", "language", "translation", "title"),
        ),
        ("The best proposal of each kind", best, ("kind", "reason")),
    )
    print("The sample is model-written and model-labelled.")
    for heading, result, columns in sections:
        print(f"\n{heading}\n")
        print_rows(columns, list(result)[:6], o.Format.TABLE)
    where = f"-w {shlex.quote(str(workspace))}"
    print(
        "\nTry next\n",
        "  eurovoc-kg query",
        f"  eurovoc-kg query documents-about --param concept=aquaculture {where}",
        f"  eurovoc-kg report {where}",
        f"  eurovoc-kg export demo.ttl {where}",
        "  eurovoc-kg build eurovoc eurlex57k",
        sep="\n",
    )
