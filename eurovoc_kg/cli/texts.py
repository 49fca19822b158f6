"""What the commands about one text share: naming it, and showing its marked words."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from eurovoc_kg.cli.terminal import printable

if TYPE_CHECKING:
    from eurovoc_kg.api import KnowledgeGraph
    from eurovoc_kg.sources.corpus import Corpus
    from eurovoc_kg.text.passages import Passage

IdOrSource = Annotated[
    str,
    typer.Argument(
        metavar="ID|SOURCE",
        help="A stored document, or a file, an address or - for standard input.",
    ),
]
TextLanguage = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="Which stored version is meant, or a new text's language."),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of a text file that is not Unicode.")
]


def named_text(
    graph: "KnowledgeGraph", source: str, language: str | None, encoding: str | None
) -> tuple["str | Corpus", str | None]:
    """The source and language to pass on. Only a Corpus can carry an encoding."""
    from eurovoc_kg.sources.corpus import Corpus

    if encoding and not graph.holds(source):
        return Corpus([source], language, encoding), None
    return source, language


def highlighted(passage: "Passage") -> str:
    """In bold on a terminal, and between asterisks elsewhere."""
    mark = "\033[1m{}\033[0m" if sys.stdout.isatty() else "**{}**"
    return "".join(
        (mark if is_marked else "{}").format(printable(x)) for x, is_marked in passage.pieces()
    )
