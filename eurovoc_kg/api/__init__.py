"""The Python API: `KnowledgeGraph`, and a module for each area with the work behind it."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eurovoc_kg.api.knowledge_graph import KnowledgeGraph

__all__ = ["KnowledgeGraph"]


def __getattr__(name: str) -> Any:
    """It is imported on first use, so that one area can be used without waiting for all."""
    if name != "KnowledgeGraph":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from eurovoc_kg.api.knowledge_graph import KnowledgeGraph

    return KnowledgeGraph
