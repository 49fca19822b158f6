"""Adding acts from Cellar. Each is saved as it arrives, so an interrupted harvest can resume."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from eurovoc_kg import progress
from eurovoc_kg.base.atomic import write_file
from eurovoc_kg.graph.layout import FINISHED
from eurovoc_kg.graph.manifest import digest_of
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.texts import Texts
from eurovoc_kg.importing.documents import add_documents
from eurovoc_kg.importing.stored_documents import Key
from eurovoc_kg.sources.cellar.harvest import FetchResult, Status, harvested
from eurovoc_kg.sources.corpus import Corpus

_FIELDS = ("id", "language", "title", "date", "text", "subjects")


def harvest_documents(
    draft: Draft, wanted: Sequence[Key], refresh: bool
) -> tuple[list[FetchResult], Counter[str]]:
    draft.spent_notes.update(_file_of(draft, key) for key in wanted)
    stored = set() if refresh else {e.key for e in Texts(draft).entries() if e.has_text}
    results = {key: FetchResult(*key, Status.HELD) for key in wanted if key in stored}
    missing = [key for key in wanted if key not in stored and not _file_of(draft, key).exists()]
    with progress.task("Fetching acts", len(missing)) as advance:
        for result, document in harvested(missing):
            results[result.id, result.language] = result
            if document:
                # What Cellar does not state must not clear what people entered.
                record = {name: value for name in _FIELDS if (value := getattr(document, name))}
                write_file(
                    _file_of(draft, document.key), json.dumps(record, ensure_ascii=False).encode()
                )
            advance(1)
    waiting = {str(_file_of(draft, key)): key for key in wanted if key not in stored}
    files = [file for file in map(Path, waiting) if file.exists()]
    for path in files:
        key, title = waiting[str(path)], json.loads(path.read_bytes()).get("title", "")
        results[key] = FetchResult(*key, Status.FETCHED, title)
    # Read as files, so that the texts are never all in memory.
    corpus = Corpus(files, input_format="json")
    counts = add_documents(draft, corpus) if files else Counter[str]()
    for refused in corpus.left_out:
        key = waiting[refused.location]
        results[key] = FetchResult(*key, Status.FAILED, refused.reason)
    return [results[key] for key in wanted], counts


def _file_of(draft: Draft, key: Key) -> Path:
    """The file that keeps a fetched act until it is stored. It survives a killed run."""
    return draft.root / FINISHED / digest_of(["act", *key])
