"""A label that is another label with more words: "marine pollution" is a kind of "pollution"."""

from collections.abc import Iterator

from eurovoc_kg.linking.labels import NormalizedLabel

_HEAD_FIRST = frozenset(("ca", "es", "fr", "ga", "it", "mt", "pt", "ro"))
_COMPOUNDING = frozenset(("da", "de", "et", "fi", "hu", "nb", "nl", "nn", "no", "sv"))
LANGUAGES = _HEAD_FIRST | _COMPOUNDING | {"en"}
"""Those whose word order shows the head."""

_PREPOSITIONS = frozenset(("against", "at", "by", "for", "from", "in", "of", "on", "to", "with"))
# "Oil and gas" is no kind of gas, nor "non-metal" of metal.
_NO_MODIFIERS = frozenset(("and", "or", "non", "anti", "et", "y", "e", "und", "nicht", "no"))
_SHORTEST_PART = 4


def narrower_pairs(
    specific: list[NormalizedLabel], general: list[NormalizedLabel], language: str
) -> set[tuple[int, int]]:
    """Pairs of a specific concept and the general one whose label is the head of its label."""
    table: dict[str, list[int]] = {}
    for name in general:
        if not name.is_alternative:
            table.setdefault("".join(name.stems), []).append(name.concept)
    pairs = set[tuple[int, int]]()
    for name in specific:
        if not name.is_alternative and _NO_MODIFIERS.isdisjoint(name.stems):
            found = next(
                (table[head] for head in _heads(name.stems, language) if head in table), []
            )
            pairs.update((name.concept, concept) for concept in found)
    return pairs


def _heads(stems: tuple[str, ...], language: str) -> Iterator[str]:
    """The longest first."""
    if language in _HEAD_FIRST:
        yield from ("".join(stems[:end]) for end in range(len(stems) - 1, 0, -1))
    elif language in _COMPOUNDING:
        whole = "".join(stems)
        yield from (whole[i:] for i in range(_SHORTEST_PART - 1, len(whole) - _SHORTEST_PART + 1))
    else:
        end = next((i for i, stem in enumerate(stems) if stem in _PREPOSITIONS), len(stems))
        yield from ("".join(stems[start:end]) for start in range(end == len(stems), end))
