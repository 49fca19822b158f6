"""Parts of EuroVoc, by the codes of their domains and microthesauri."""

from functools import lru_cache

from eurovoc_kg.base.matrices import Array
from eurovoc_kg.thesaurus.thesaurus import Thesaurus


@lru_cache(maxsize=2)
def in_branches(thesaurus: Thesaurus, codes: tuple[str, ...]) -> Array:
    """A mask of the concepts in these domains or microthesauri. Descriptors' ids are ignored."""
    return thesaurus.subtrees(
        x for x, code in thesaurus.codes if code in codes and not thesaurus.live[x]
    )
