"""A document's subjects, as people wrote them, turned into descriptors."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from eurovoc_kg.base.messages import counted, first_few
from eurovoc_kg.thesaurus.lookup import Lookup
from eurovoc_kg.thesaurus.thesaurus import Kind, Thesaurus


class Resolved(NamedTuple):
    descriptors: list[int]
    replaced: list[int]
    """Obsolete descriptors whose successors are in `descriptors`."""
    unknown: list[str]


class SubjectResolver:
    """Finds the descriptors that subjects name, and collects the failures for one report."""

    def __init__(self, thesaurus: Thesaurus, lookup: Lookup | None = None) -> None:
        self._thesaurus = thesaurus
        self._lookup = lookup or Lookup(thesaurus)
        self._candidates = cache(self._descriptors)
        self._successors = cache(partial(thesaurus.linked, "successors"))
        self._unknown: Counter[str] = Counter()
        self._ambiguous: dict[str, list[int]] = {}
        self._any_known = False

    def resolve(self, subjects: Iterable[str], language: str) -> Resolved:
        descriptors: set[int] = set()
        replaced: set[int] = set()
        unknown = []
        for written in self._rejoined(list(subjects), language):
            found = self._candidates(written, language)
            if len(found) == 1:
                successors = self._successors(found[0])
                descriptors.update(successors or found)
                replaced.update(found if successors else ())
                continue
            unknown.append(written)
            if len(found) > 1:
                self._ambiguous[written] = found
            else:
                self._unknown[written] += 1
        self._any_known |= bool(descriptors)
        return Resolved(sorted(descriptors), sorted(replaced), unknown)

    def _descriptors(self, written: str, language: str) -> list[int]:
        found = self._lookup.candidates(written, language)
        return [concept for concept in found if self._thesaurus.kinds[concept] <= Kind.OBSOLETE]

    def _rejoined(self, subjects: list[str], language: str) -> Iterator[str]:
        """The subjects, with labels that were split at a comma joined again."""
        position = 0
        while position < len(subjects):
            first, length = subjects[position], 1
            if not self._candidates(first, language):
                joined = {n: ", ".join(subjects[position : position + n]) for n in (3, 2)}
                length = next((n for n, x in joined.items() if self._candidates(x, language)), 1)
            yield ", ".join(subjects[position : position + length])
            position += length

    def problems(self) -> Iterator[str]:
        if self._unknown:
            names = first_few([name for name, _ in self._unknown.most_common()])
            opening = (
                f"The thesaurus has no descriptor for {counted(len(self._unknown), 'subject')}, "
                f"used {counted(self._unknown.total(), 'time')}"
                if self._any_known
                else "No subject of these documents is in the thesaurus. Is it the right one? "
                "Unknown"
            )
            yield f"{opening}: {names}."
        if self._ambiguous:
            iris = self._thesaurus.iris
            choices = [
                f"{written!r} ({' or '.join(iris[concept] for concept in found)})"
                for written, found in self._ambiguous.items()
            ]
            yield f"Write an id for subjects that name several descriptors: {first_few(choices)}."
