"""The `search` layer: no triples, but an index file for each batch of documents.

A file is named after the texts and the thesaurus that it was made from, so it is never used
for other texts, and adding a batch leaves the other files as they are.
"""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import chain, islice
from typing import Any

from eurovoc_kg import progress
from eurovoc_kg.base.archive import archived
from eurovoc_kg.base.batches import characters, in_batches
from eurovoc_kg.base.dicts import memoized
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.workers import share, spread
from eurovoc_kg.graph.contents import Contents, cached, cached_by
from eurovoc_kg.graph.manifest import digest_of
from eurovoc_kg.graph.objects import ARCHIVE
from eurovoc_kg.graph.texts import Batch
from eurovoc_kg.profile.places import Gazetteer
from eurovoc_kg.search.index import Members, SearchIndex, index_members
from eurovoc_kg.steps.step import Output, Step
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_REVISION = 3
_CHARACTERS_AT_ONCE = 1_000_000


class Gazetteers:
    """A gazetteer for each language, made on first use."""

    def __init__(self, thesaurus: Thesaurus) -> None:
        self._thesaurus = thesaurus

    @memoized
    def __call__(self, language: str) -> Gazetteer:
        return Gazetteer(self._thesaurus, language)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._thesaurus,)


def _name(contents: Contents, batch: Batch) -> str:
    thesaurus = contents.state.layers["structure"].files["view"]
    return f"index/{digest_of([_REVISION, batch.texts, thesaurus])}"


def _stored(contents: Contents, batch: Batch) -> str:
    layer = contents.state.layers.get("search")
    return layer.files.get(_name(contents, batch), "") if layer else ""


def _places(gazetteer: Gazetteers, documents: Iterable[Document]) -> list[Counter[int]]:
    found = (gazetteer(x.language).read(x.full_text) for x in documents)
    return [Counter(x.place.geoname for x in chain(*mentions)) for mentions in found]


def _file(item: tuple[Iterable[Document], list[Counter[int]]]) -> bytes:
    return archived(index_members(list(item[0]), item[1]))


def _index(contents: Contents) -> Output:
    files = {_name(contents, batch): _stored(contents, batch) for batch in contents.texts.batches}
    new = [batch for batch in contents.texts.batches if not _stored(contents, batch)]
    # Finding places takes longest, so it is cut finely enough to share even a single batch.
    documents = chain.from_iterable(map(contents.texts.read, new))
    parts = in_batches(documents, characters, weight=_CHARACTERS_AT_ONCE)
    found = chain.from_iterable(share(partial(_places, gazetteers(contents)), parts))
    places = iter(list(progress.track(found, "Finding places", sum(len(x.entries) for x in new))))
    items = ((contents.texts.read(x), list(islice(places, len(x.entries)))) for x in new)
    made = spread(_file, items, "Indexing words", len(new))
    for batch, content in zip(new, made, strict=True):
        files[_name(contents, batch)] = contents.objects.put_content(content, ARCHIVE)
    return Output([], files)


SEARCH = Step(
    "search",
    _index,
    ("structure", "documents"),
    revision=_REVISION,
    every_write=True,
    on_request=True,
)


@cached_by("structure")
def gazetteers(contents: Contents) -> Gazetteers:
    return Gazetteers(contents.thesaurus)


@cached
def unindexed_documents(contents: Contents) -> int:
    contents.require("structure")
    return sum(len(x.entries) for x in contents.texts.batches if not _stored(contents, x))


@cached
def search_index(contents: Contents) -> SearchIndex:
    """The index of all documents. A batch that has no file is indexed in memory."""

    def members(batch: Batch) -> Members:
        if file := _stored(contents, batch):
            return contents.objects.closed_archive(file)
        return contents.shared(_members_in_memory, ("structure",), batch.texts)

    return SearchIndex(list(map(members, contents.texts.batches)))


def _members_in_memory(contents: Contents, texts: str) -> Members:
    batch = next(x for x in contents.texts.batches if x.texts == texts)
    documents = list(contents.texts.read(batch))
    return index_members(documents, _places(gazetteers(contents), documents))
