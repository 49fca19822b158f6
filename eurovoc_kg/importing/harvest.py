"""Adding acts from Cellar, so that a harvest that is cut short loses none of them."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from eurovoc_kg import progress
from eurovoc_kg.base.atomic import replacing
from eurovoc_kg.graph.manifest import FINISHED, digest_of
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.texts import Texts
from eurovoc_kg.importing.documents import Key, add_documents
from eurovoc_kg.sources.cellar.harvest import Fate, Status, harvested
from eurovoc_kg.sources.corpus import Corpus

_FIELDS = ("id", "language", "title", "date", "text", "subjects")


def harvest_documents(
    draft: Draft, wanted: Sequence[Key], refresh: bool
) -> tuple[list[Fate], Counter[str]]:
    draft.spent_notes.update(_note(draft, key) for key in wanted)
    held = set() if refresh else {e.key for e in Texts(draft).entries() if e.has_text}
    fates = {key: Fate(*key, Status.HELD) for key in wanted if key in held}
    missing = [key for key in wanted if key not in held and not _note(draft, key).exists()]
    with progress.task("Fetching acts", len(missing)) as advance:
        for fate, document in harvested(missing):
            fates[fate.id, fate.language] = fate
            if document:
                # What Cellar does not state must not clear what people entered.
                record = {name: value for name in _FIELDS if (value := getattr(document, name))}
                with replacing(_note(draft, document.key)) as file:
                    file.write(json.dumps(record, ensure_ascii=False).encode())
            advance(1)
    waiting = {str(_note(draft, key)): key for key in wanted if key not in held}
    notes = [note for note in map(Path, waiting) if note.exists()]
    for note in notes:
        key = waiting[str(note)]
        fates[key] = Fate(*key, Status.FETCHED, json.loads(note.read_bytes()).get("title", ""))
    # Read as files, so that the texts are never all in memory.
    corpus = Corpus(notes, input_format="json")
    counts = add_documents(draft, corpus) if notes else Counter[str]()
    for refused in corpus.left_out:
        key = waiting[refused.location]
        fates[key] = Fate(*key, Status.FAILED, refused.reason)
    return [fates[key] for key in wanted], counts


def _note(draft: Draft, key: Key) -> Path:
    """Where a fetched act waits, among the finished work that outlasts a killed run."""
    return draft.root / FINISHED / digest_of(["act", *key])
