"""Finds narrower concepts by a label's head noun: "marine pollution" is under "pollution"."""

from collections.abc import Iterator

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.linking.labels import NormalizedLabel, Pair

_HEAD_FIRST = frozenset(("ca", "es", "fr", "ga", "it", "mt", "pt", "ro"))
_COMPOUNDING = frozenset(("da", "de", "et", "fi", "hu", "nb", "nl", "nn", "no", "sv"))
LANGUAGES = _HEAD_FIRST | _COMPOUNDING | {"en"}
"""The languages in which the word order shows the head noun."""

_PREPOSITIONS = frozenset(
    (
        *("about", "against", "among", "as", "at", "before", "between", "by", "for", "from", "in"),
        *("into", "of", "on", "over", "through", "to", "under", "with", "within", "without"),
    )
)
# "Oil and gas" is not a kind of gas, and "non-metal" is not a kind of metal.
_NO_MODIFIERS = frozenset(("and", "or", "non", "anti", "et", "y", "e", "und", "nicht", "no"))
_SHORTEST_PART = 4


def narrower_pairs(
    specific: list[NormalizedLabel], general: list[NormalizedLabel], language: str
) -> set[Pair]:
    """Pairs of a specific concept and the general one whose label is the head of its label."""
    # A real estate fund is no "fund (EU)", and a labour cost no COST.
    plain = (x for x in general if x.keys[1] == x.keys[2] and not x.is_acronym)
    table = grouped(("".join(x.stems), x.concept) for x in plain if not x.is_alternative)
    pairs = set[Pair]()
    for name in specific:
        if not name.is_alternative and _NO_MODIFIERS.isdisjoint(name.stems):
            heads = _heads(name.stems, language)
            found = next((table[head] for head in heads if head in table), [])
            pairs.update((name.concept, concept) for concept in found)
    return pairs


def _heads(stems: tuple[str, ...], language: str) -> Iterator[str]:
    """The parts of a label that may be its head noun, the longest first."""
    if language in _HEAD_FIRST:
        yield from ("".join(stems[:end]) for end in range(len(stems) - 1, 0, -1))
    elif language in _COMPOUNDING:
        whole = "".join(stems)
        yield from (whole[i:] for i in range(_SHORTEST_PART - 1, len(whole) - _SHORTEST_PART + 1))
    else:
        end = next((i for i, stem in enumerate(stems) if stem in _PREPOSITIONS), len(stems))
        yield from ("".join(stems[start:end]) for start in range(end == len(stems), end))
