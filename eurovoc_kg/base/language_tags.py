"""Which language tags stand for the same language, and which of them is the closest."""

from collections.abc import Iterable
from functools import lru_cache

_FARTHEST = 1000
# Macrolanguages and old codes. Of other two-letter codes, no two are one language.
_STAND_FOR_OTHERS = frozenset({"ak", "in", "iw", "ji", "jw", "mo", "ms", "no", "sh"})


@lru_cache(maxsize=1024)
def standard_tag(tag: str) -> str:
    """The usual tag in lower case: eng-GB is en-gb. Of a malformed tag, only the first part."""
    from langcodes import Language

    try:
        return Language.get(tag).prefer_macrolanguage().to_tag().lower()
    except ValueError:
        start, dash, _ = tag.partition("-")
        return standard_tag(start) if dash else start.lower()


def code_of(tag: str) -> str:
    """The language without its region or script."""
    return tag.partition("-")[0]


@lru_cache(maxsize=1 << 14)
def same_language(first: str, second: str) -> bool:
    """True for variants of one language, and for a macrolanguage and a member, as no and nb.

    A distance cannot decide this: by that measure, Danish is closer to no than Nynorsk is.
    """
    if first == second or not (first and second):
        return first == second
    codes = {first.lower(), second.lower()}
    if len(first) == len(second) == 2 and codes.isdisjoint(_STAND_FOR_OTHERS):
        return len(codes) == 1  # Importing langcodes takes as long as indexing a text.
    from langcodes.data_dicts import MACROLANGUAGES

    ours, theirs = ({code_of(x).lower(), code_of(standard_tag(x))} for x in (first, second))
    return any(
        a in (b, MACROLANGUAGES.get(b)) or b == MACROLANGUAGES.get(a) for a in ours for b in theirs
    )


def matching(wanted: str, tags: Iterable[str]) -> list[str]:
    """Those of `tags` that are in the wanted language, the closest first."""
    found = [tag for tag in tags if same_language(wanted, tag)]
    return sorted(found, key=lambda tag: _distance(wanted, tag)) if len({*found}) > 1 else found


def closest(wanted: str, tags: Iterable[str]) -> str | None:
    """The closest of `tags` in the wanted language, if there is one."""
    return next(iter(matching(wanted, tags)), None)


def _distance(wanted: str, tag: str) -> tuple[bool, int, int, str]:
    from langcodes import tag_distance

    try:
        distance = tag_distance(wanted, tag)
    except ValueError:
        distance = _FARTHEST
    return tag != wanted.lower(), distance, tag.count("-"), tag
