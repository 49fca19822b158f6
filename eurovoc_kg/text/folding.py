from eurovoc_kg.folding import folded, shared_start

__all__ = ["folded", "shared_start"]
