"""Commands that show what one document says."""

import shutil
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from eurovoc_kg.base.messages import counted, first_few
from eurovoc_kg.cli import options as o
from eurovoc_kg.cli.comparison import print_comparison
from eurovoc_kg.cli.tables import print_rows
from eurovoc_kg.cli.terminal import finish, note, printable
from eurovoc_kg.cli.texts import IdOrSource, TextLanguage, highlighted, source_and_language

if TYPE_CHECKING:
    from eurovoc_kg.base.document import Document
    from eurovoc_kg.profile.profile import Profile

commands = Typer()

_COLUMNS = ("id", "language", "section", "value", "count", "detail", "uri")
_INDENT = 15
_MOST_SHOWN = 15
_ONE_PER_LINE = ("places", "dates", "goods", "summary", "related", "duplicates")
# A name may hold a comma.
_BETWEEN = {"organisations": "; "}
References = Annotated[
    o.Many,
    Option(
        "--reference",
        metavar="SOURCE",
        help="Texts to compare word frequencies with. [default: the workspace's]",
    ),
]


@commands.command()
def profile(
    session: o.BareSession,
    sources: Annotated[
        list[str], Argument(metavar="ID|SOURCE...", help="Ids, files, folders, addresses or -.")
    ],
    language: TextLanguage = None,
    label_language: o.LabelLanguage = None,
    reference: References = None,
    encoding: o.Encoding = None,
    layout: o.Output = o.Format.TABLE,
    scheduler: o.Scheduler = None,
) -> None:
    """Show a document's keywords, names, places, dates and more.

    A profile also has descriptors, cited acts, goods and a summary.

    Example: eurovoc-kg profile demo-089 -w demo-kg
    """
    from eurovoc_kg.api import profiling
    from eurovoc_kg.api.documents import is_id
    from eurovoc_kg.sources.corpus import Corpus

    corpus = Corpus([x for x in sources if not is_id(session.read(), x)], language, encoding)
    stored = (
        profiling.located(session.read(), x, language) for x in sources if is_id(session.read(), x)
    )
    documents = chain(stored, ((x, corpus.location) for x in (corpus if corpus.sources else ())))
    notes: dict[str, None] = {}

    def profiles() -> Iterator["Profile"]:
        for one in profiling.profiles(session, documents, label_language, reference or ()):
            notes.update(dict.fromkeys(one.notes))
            yield one

    if layout == o.Format.TABLE:
        for one in profiles():
            _print_profile(one)
    elif layout == o.Format.CSV:
        print_rows(_COLUMNS, [row for one in profiles() for row in _rows(one)], layout)
    else:
        print_rows((), map(asdict, profiles()), layout)
    for text in notes:
        note(text)
    finish(corpus.left_out)


@commands.command()
def store_profiles(
    graph: o.Graph,
    ids: Annotated[o.Many, Argument(metavar="ID...", help="[default: every document]")] = None,
    label_language: o.LabelLanguage = None,
    reference: References = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Store profiles in the graph, so that queries can use them.

    Example: eurovoc-kg store-profiles demo-089 -w demo-kg
    """
    graph.store_profiles(*ids or (), label_language=label_language, reference=reference or ())
    note("Wrote the profiles layer. Try: eurovoc-kg query most-mentioned")


@commands.command()
def summarise(
    graph: o.Graph,
    source: IdOrSource,
    concept: Annotated[
        list[str], Option("--concept", metavar="CONCEPT", help="A descriptor; may be repeated.")
    ],
    sentences: Annotated[int, Option(metavar="N", help="At most this many.")] = 5,
    store: Annotated[bool, Option("--store", help="Store it in the graph.")] = False,
    language: TextLanguage = None,
    label_language: o.LabelLanguage = None,
    encoding: o.Encoding = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Show the sentences of a text that are about a descriptor.

    Example: eurovoc-kg summarise demo-089 --concept "fish stock" -w demo-kg
    """
    text, language = source_and_language(graph, source, language, encoding)
    document = graph.one_document(text, language)
    summaries = [
        graph.summary(
            document, one, label_language=label_language, sentences=sentences, store=store
        )
        for one in concept
    ]
    if layout == o.Format.JSONL:
        print_rows((), map(asdict, summaries), layout)
    elif layout == o.Format.CSV:
        rows = (
            vars(one) | {"start": x.start, "sentence": x.marked()}
            for one in summaries
            for x in one.sentences
        )
        print_rows(("id", "language", "uri", "label", "start", "sentence"), rows, layout)
    for one in summaries:
        if not one.sentences:
            note(f"No sentence of {one.id} bears on {one.label}.")
        elif layout == o.Format.TABLE:
            print(
                printable(one.label),
                *(f"  - {highlighted(x)}" for x in one.sentences),
                "",
                sep="\n",
            )


@commands.command()
def compare(
    graph: o.Graph,
    first: IdOrSource,
    second: Annotated[
        str | None, Argument(metavar="[ID|SOURCE]", help="[default: the closest near-duplicate]")
    ] = None,
    language: TextLanguage = None,
    encoding: o.Encoding = None,
    layout: o.Output = o.Format.TABLE,
) -> None:
    """Show two texts side by side, with what they share marked.

    Example: eurovoc-kg compare demo-089 demo-090 -w demo-kg
    """

    def text(source: str) -> "str | Document":
        if graph.holds(source):
            return source
        return graph.one_document(*source_and_language(graph, source, language, encoding))

    found = graph.compare(text(first), text(second) if second else None, language=language)
    print_comparison(found, layout)


@commands.command()
def load_goods(
    graph: o.Graph,
    file: Annotated[Path, Argument(help="A table or a SKOS file.")],
    language: Annotated[
        str | None, Option(metavar="CODE", help="For entries that state none. [default: detect]")
    ] = None,
    encoding: o.Encoding = None,
) -> None:
    """Load a list of goods for profiles to find. The Combined Nomenclature is one.

    Example: eurovoc-kg load-goods cn2024.csv -w demo-kg
    """
    headings = graph.load_goods(file, language=language, encoding=encoding)
    note(f"Loaded {counted(headings, 'product group')}.")


def _rows(one: "Profile") -> Iterator[dict[str, Any]]:
    def uses(pairs: Iterable[tuple[str, int]]) -> str:
        return first_few([f"{written} {count}" for written, count in pairs], 8)

    shortened = partial(textwrap.shorten, width=70, placeholder="…")
    facts = {
        "title": one.title,
        "author": one.author,
        "source": one.source,
        "language": one.language_name,
        "date": one.date,
        "words": one.words,
    }
    sections: dict[str, list[tuple[object, int | None, str, str]]] = {
        **{name: [(value, None, "", "")] for name, value in facts.items() if value},
        "keywords": [(x.word, x.count, f"keyness {x.keyness:.1f}", "") for x in one.keywords],
        "descriptors": [
            (x.label, None, "assigned" if x.score is None else f"{x.score:.2f}", x.uri)
            for x in one.descriptors
        ],
        "people": [(x.name, x.count, "", x.uri) for x in one.people],
        "organisations": [(x.name, x.count, "", x.uri) for x in one.organisations],
        "places": [
            (x.label, x.count, uses((y.written, y.count) for y in x.mentions), x.uri)
            for x in one.places
        ],
        "only listed": [(x.label, x.count, "", x.uri) for x in one.listed_countries],
        "areas": [(x.label, x.count, "", x.uri) for x in one.areas],
        "dates": [(x.value, x.count, x.written, "") for x in one.dates],
        "cited acts": [(x.value, x.count, x.written, x.uri) for x in one.citations],
        "goods": [
            (f"{x.code} {shortened(x.label)}", x.count, uses(x.mentions.items()), x.uri)
            for x in one.goods
        ],
        "summary": [(x.text, None, "", "") for x in one.summary],
        "related": [
            (
                f"{x['id']} ({x['language']})",
                None,
                "translation" if x["translation"] else x["title"],
                "",
            )
            for x in one.related
        ],
        "duplicates": [
            (f"{x['id']} ({x['language']})", None, f"{x['kind']}, overlap {x['overlap']:.2f}", "")
            for x in one.duplicates
        ],
    }
    for section, entries in sections.items():
        for entry in entries:
            yield dict(zip(_COLUMNS, (one.id, one.language, section, *entry), strict=True))


def _print_profile(one: "Profile") -> None:
    width = min(shutil.get_terminal_size((100, 24)).columns, 120)
    wrapper = textwrap.TextWrapper(
        width, subsequent_indent=" " * (_INDENT + 2), break_long_words=False
    )
    print(f"{'Id':{_INDENT}}{printable(one.id)}")
    for section, rows in groupby(_rows(one), key=lambda row: row["section"]):
        entries = []
        for row in rows:
            count = f" ({row['count']})" if (row["count"] or 0) > 1 else ""
            entry = f"{row['value']}{count}"
            if section == "keywords":  # It stays on one line.
                entry = f"{row['value']} ({row['count']}, {row['detail']})".replace(" ", "\xa0")
            elif section == "descriptors" and row["detail"] != "assigned":
                entry += f" ({row['detail']})"
            elif section in _ONE_PER_LINE and row["detail"]:
                entry += f": {row['detail']}"
            entries.append(entry)
        if len(entries) > _MOST_SHOWN:
            entries[_MOST_SHOWN:] = [f"and {len(entries) - _MOST_SHOWN:,} more"]
        lines = entries if section in _ONE_PER_LINE else [_BETWEEN.get(section, ", ").join(entries)]
        for number, line in enumerate(lines):
            wrapper.initial_indent = ("" if number else section.capitalize()).ljust(_INDENT)
            print(wrapper.fill(printable(line)).replace("\xa0", " "))
    print()
