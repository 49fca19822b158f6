"""For the commands about one text: its arguments, and passages with highlighted words."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from eurovoc_kg.cli.terminal import printable

if TYPE_CHECKING:
    from eurovoc_kg.api import KnowledgeGraph
    from eurovoc_kg.sources.corpus import Corpus
    from eurovoc_kg.text.passages import Passage

IdOrSource = Annotated[
    str, Argument(metavar="ID|SOURCE", help="An id, a file, an address, or - for standard input.")
]
TextLanguage = Annotated[
    str | None, Option(metavar="CODE", help="Language of the stored version, or of a new text.")
]


def source_and_language(
    graph: "KnowledgeGraph", source: str, language: str | None, encoding: str | None
) -> tuple["str | Corpus", str | None]:
    """The arguments for the API. With an encoding, the source becomes a Corpus that carries it."""
    from eurovoc_kg.sources.corpus import Corpus

    if encoding and not graph.holds(source):
        return Corpus([source], language, encoding), None
    return source, language


def highlighted(passage: "Passage") -> str:
    """The passage with its marked words in bold on a terminal, and between asterisks elsewhere."""
    mark = "\033[1m{}\033[0m" if sys.stdout.isatty() else "**{}**"
    return "".join(
        (mark if is_marked else "{}").format(printable(x)) for x, is_marked in passage.pieces()
    )
