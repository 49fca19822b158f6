"""The reviews of removed documents: kept in the journal, but encrypted with their text's hash.

So nothing readable speaks of a removed document, and adding the same text brings them back.
"""

import base64
import hashlib
import json

from cryptography.fernet import Fernet

from eurovoc_kg.edits.review_entries import AREA, Key, Ties, document_of
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.journal import SEALED, JournalEntry
from eurovoc_kg.graph.manifest import digest_of
from eurovoc_kg.graph.state import State


def seal_reviews(state: State) -> None:
    """Encrypt the entries about documents that `state` does not hold."""
    entries = state.journal.entries(AREA)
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
        state.journal.rewrite(AREA, lambda stored: map(sealed, stored))


def unseal_reviews(contents: Contents) -> None:
    """Decrypt the entries about the texts that are held."""
    by_tag = {_tag(*held): held for held in contents.fingerprints.items()}

    def unsealed(entry: JournalEntry) -> JournalEntry:
        for tag in entry.content.keys() & by_tag.keys() if entry.key == SEALED else ():
            key, content = json.loads(_cipher(*by_tag[tag]).decrypt(entry.content[tag]))
            return entry._replace(key=key, content=content)
        return entry

    contents.state.journal.rewrite(AREA, lambda stored: map(unsealed, stored))


def _tag(key: Key, fingerprint: str) -> str:
    return digest_of(["tag", key, fingerprint])


def _cipher(key: Key, fingerprint: str) -> Fernet:
    secret = hashlib.sha256(json.dumps(["key", key, fingerprint]).encode()).digest()
    return Fernet(base64.urlsafe_b64encode(secret))
