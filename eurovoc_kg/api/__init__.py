"""The Python API: `KnowledgeGraph`, and a module for each area with the work behind it."""

from eurovoc_kg.api.knowledge_graph import KnowledgeGraph

__all__ = ["KnowledgeGraph"]
