"""Index documents with EuroVoc, audit the thesaurus, and query both as a knowledge graph."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import EurovocKgError, InputError

if TYPE_CHECKING:
    from eurovoc_kg.api import KnowledgeGraph
    from eurovoc_kg.api.standard_model import setup
    from eurovoc_kg.base.workers.cluster import on_cluster
    from eurovoc_kg.indexing.indexer import Indexer
    from eurovoc_kg.sources.corpus import Corpus

__all__ = [
    "Corpus",
    "Document",
    "EurovocKgError",
    "Indexer",
    "InputError",
    "KnowledgeGraph",
    "on_cluster",
    "setup",
]

# Imported on first use, so that `--help` does not wait for NumPy and the store.
_HEAVY = {
    "Corpus": "eurovoc_kg.sources.corpus",
    "Indexer": "eurovoc_kg.indexing.indexer",
    "KnowledgeGraph": "eurovoc_kg.api",
    "on_cluster": "eurovoc_kg.base.workers.cluster",
    "setup": "eurovoc_kg.api.standard_model",
}


def __getattr__(name: str) -> Any:
    if name not in _HEAVY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HEAVY[name]), name)
