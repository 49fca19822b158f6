"""Reviews and confirmations of removed documents, encrypted in the journal with their text's hash.

So nothing readable speaks of a removed document, and adding the same text brings them back.
"""

import base64
import hashlib
import json

from cryptography.fernet import Fernet

from eurovoc_kg.edits import confirmations, review_entries
from eurovoc_kg.edits.review_entries import Key, Ties, document_of, tie_to_texts
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.journal import SEALED, JournalEntry
from eurovoc_kg.graph.manifest import digest_of
from eurovoc_kg.graph.state import Draft, State


def follow_documents(draft: Draft, contents: Contents, area: str) -> bool:
    """Make an area of the journal follow texts that return, are corrected or are removed.

    Returns whether there was anything to follow.
    """
    is_changed = draft.digests("documents") != draft.published.digests("documents")
    if not (is_changed and draft.journal.length(area)):
        return False
    _unseal(contents, area)
    tie_to_texts(draft, contents, area)
    draft.afterwards.append(seal_entries)
    return True


def seal_entries(state: State) -> None:
    """Encrypt the entries about documents that `state` does not hold."""
    for area in (review_entries.AREA, confirmations.AREA):
        _seal(state, area)


def _seal(state: State, area: str) -> None:
    entries = state.journal.entries(area)
    held, ties = Contents(state).fingerprints if entries else {}, Ties(entries)

    def sealed(entry: JournalEntry) -> JournalEntry:
        if entry.key == SEALED or (key := document_of(entry)) in held:
            return entry
        plain = json.dumps([entry.key, entry.content]).encode()
        tokens = {
            _tag(key, text): _cipher(key, text).encrypt(plain).decode()
            for text in ties.texts_of(entry)
        }
        return entry._replace(key=SEALED, content=tokens)

    if any(document_of(entry) not in held for entry in entries):
        state.journal.rewrite(area, lambda stored: map(sealed, stored))


def _unseal(contents: Contents, area: str) -> None:
    """Decrypt the entries about the texts that are held."""
    by_tag = {_tag(*held): held for held in contents.fingerprints.items()}

    def unsealed(entry: JournalEntry) -> JournalEntry:
        for tag in entry.content.keys() & by_tag.keys() if entry.key == SEALED else ():
            key, content = json.loads(_cipher(*by_tag[tag]).decrypt(entry.content[tag]))
            return entry._replace(key=key, content=content)
        return entry

    contents.state.journal.rewrite(area, lambda stored: map(unsealed, stored))


def _tag(key: Key, fingerprint: str) -> str:
    return digest_of(["tag", key, fingerprint])


def _cipher(key: Key, fingerprint: str) -> Fernet:
    secret = hashlib.sha256(json.dumps(["key", key, fingerprint]).encode()).digest()
    return Fernet(base64.urlsafe_b64encode(secret))
