"""The `words` layer: no triples, but for each batch of documents how often it uses each stem.

Keywords are measured against these counts. The search index has them too, but it takes ten times
as long to make, so this layer is written only where that is missing.
"""

from collections import Counter
from collections.abc import Iterable

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.workers import spread
from eurovoc_kg.graph.contents import Contents, cached
from eurovoc_kg.graph.manifest import digest_of
from eurovoc_kg.graph.texts import Batch
from eurovoc_kg.profile.keywords import stem_counts
from eurovoc_kg.search.index import WordCounts
from eurovoc_kg.steps.search import search_index, unindexed_documents
from eurovoc_kg.steps.step import Output, Step

_REVISION = 1


def _name(batch: Batch) -> str:
    return f"counts/{digest_of([_REVISION, batch.texts])}"


def _stored(contents: Contents, batch: Batch) -> str:
    layer = contents.state.layers.get("words")
    return layer.files.get(_name(batch), "") if layer else ""


def _counts(documents: Iterable[Document]) -> dict[str, Counter[str]]:
    """By language. Like the search index, it counts each text's end as an empty word."""
    texts = grouped((x.language, x.full_text) for x in documents)
    return {x: stem_counts(own, x) + Counter({"": len(own)}) for x, own in texts.items()}


def _count(contents: Contents) -> Output:
    files = {_name(batch): _stored(contents, batch) for batch in contents.texts.batches}
    new = [batch for batch in contents.texts.batches if not _stored(contents, batch)]
    made = spread(_counts, map(contents.texts.read, new), "Counting words", len(new))
    for batch, counts in zip(new, made, strict=True):
        files[_name(batch)] = contents.objects.put_archive({"counts": counts})
    return Output([], files)


WORDS = Step("words", _count, ("documents",), revision=_REVISION, every_write=True, on_request=True)


def uncounted_documents(contents: Contents) -> int:
    batches = contents.texts.batches if unindexed_documents(contents) else []
    return sum(len(batch.entries) for batch in batches if not _stored(contents, batch))


@cached
def word_counts(contents: Contents) -> WordCounts:
    """Those of all documents. A batch that has no file is counted in memory."""
    if not unindexed_documents(contents):
        return search_index(contents).word_counts
    totals: dict[str, Counter[str]] = {}
    for batch in contents.texts.batches:
        if file := _stored(contents, batch):
            counts = contents.objects.archive(file)["counts"]
        else:
            counts = _counts(contents.texts.read(batch))
        for language, own in counts.items():
            totals.setdefault(language, Counter()).update(own)
    return WordCounts((), totals)
