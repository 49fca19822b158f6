"""Finds decisions that cannot be carried out, alone or together.

Whether some decisions conflict does not depend on any other decision. So the order of deciding
makes no difference, and withdrawing a decision never causes a conflict.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

from eurovoc_kg.audit.changes import Change, name_of
from eurovoc_kg.audit.hierarchy import Codes, Hierarchy, Mint, new_iris, pairs, parents_in
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.thesaurus.thesaurus import Thesaurus


class Conflict(NamedTuple):
    codes: Codes
    why: str


class Plan:
    """The accepted and rejected changes to a thesaurus. Messages use labels in `language`."""

    def __init__(
        self,
        thesaurus: Thesaurus,
        accepted: Sequence[Change],
        rejected: Sequence[Change],
        mint: Mint,
        language: str = "en",
    ) -> None:
        self.thesaurus, self.rejected, self.mint = thesaurus, rejected, mint
        self._language = language
        self.broader, self.related = pairs(thesaurus, "broader"), pairs(thesaurus, "related")
        self._parents = parents_in(self.broader)
        self.obstacles = {x.code: why for x in accepted if (why := self._obstacle(x))}
        """By code, why an accepted change cannot be made even alone."""
        self.changes = [change for change in accepted if change.code not in self.obstacles]
        """The other accepted changes."""
        self.hierarchy = Hierarchy(self._parents, self.changes, mint)

    def conflicts(self) -> list[Conflict]:
        """The minimal conflicts: none includes all the decisions of another."""
        found = chain(
            self._overlaps(),
            self._rejected_merges(),
            self._rejected_moves(),
            self._structural_conflicts(self.changes, self.hierarchy),
            self._lost_related_links(),
        )
        smallest: list[Conflict] = []
        for conflict in sorted(found, key=lambda x: (len(x.codes), sorted(x.codes), x.why)):
            if not any(other.codes <= conflict.codes for other in smallest):
                smallest.append(conflict)
        return smallest

    def _obstacle(self, change: Change) -> str:
        numbers = self.thesaurus.numbers
        for iri in change.named:
            if iri not in numbers or not self.thesaurus.live[numbers[iri]]:
                return f"{self._name(iri)} is obsolete or no longer in the thesaurus"
        if change.creates and not change.labels:
            return "the audit has no label for what it would create"
        if any(iri in numbers for iri in new_iris(change, self.mint)):
            return "the thesaurus already has what it would create"
        alone = Hierarchy(self._parents, [change], self.mint)
        return next((x.why for x in self._structural_conflicts([change], alone)), "")

    def _overlaps(self) -> Iterator[Conflict]:
        naming = grouped((iri, change) for change in self.changes for iri in change.named)
        for change in self.changes:
            name = self._name(change.concept)
            for other in naming.get(change.concept, ()):
                if other is change:
                    continue
                codes = frozenset((change.code, other.code))
                if change.deprecates:
                    yield Conflict(codes, f"one deprecates {name}, and the other needs it")
                elif change.kind == other.kind == "move" and change.concept == other.concept:
                    yield Conflict(codes, f"both move {name}")

    def _rejected_merges(self) -> Iterator[Conflict]:
        ends = defaultdict(list)
        for change in self.changes:
            if change.joins:
                ends[change.concept].append((change.other, [change.code]))
        for change in self.rejected:
            if change.joins:
                ways = ([(iri, []), *ends[iri]] for iri in (change.concept, change.other))
                for (one, first), (other, second) in product(*ways):
                    if one == other:
                        names = " and ".join(map(self._name, change.named))
                        codes = frozenset((change.code, *first, *second))
                        yield Conflict(codes, f"{names} would become one")

    def _rejected_moves(self) -> Iterator[Conflict]:
        for change in self.rejected:
            if change.kind == "move" and (change.concept, change.other) not in self.broader:
                for link in self.hierarchy.links(change.concept):
                    if link.to == change.other:
                        why = f"{self._name(change.concept)} would go under {self._name(link.to)}"
                        yield Conflict(link.needs | {change.code}, why)

    def _structural_conflicts(
        self, changes: Sequence[Change], hierarchy: Hierarchy
    ) -> Iterator[Conflict]:
        """Cycles, and accepted RT links between a concept and its ancestor (SKOS S27)."""
        for change in changes:
            if change.kind == "related":
                for below, above in (change.named, change.named[::-1]):
                    if path := hierarchy.path(below, above):
                        yield Conflict(
                            path.needs | {change.code}, self._under_and_related(below, above)
                        )
            elif change.kind != "new-concept":
                # Every link that the change makes starts or ends at one of these.
                for concept in hierarchy.successors(change) or [change.concept]:
                    for path in hierarchy.paths(concept):
                        if path.to == concept and path.needs:
                            yield Conflict(path.needs, "the hierarchy would have a cycle")

    def _lost_related_links(self) -> Iterator[Conflict]:
        """RT links that only several changes together turn into hierarchy. One alone may do so."""
        for below, others in parents_in(self.related).items():
            reached = {path.to for path in self.hierarchy.paths(below)}
            for above in reached.intersection(others):
                alone: Codes = frozenset()
                while (path := self.hierarchy.path(below, above, alone)) and len(path.needs) == 1:
                    alone |= path.needs
                if path and path.needs:
                    yield Conflict(path.needs, self._under_and_related(below, above))

    def _under_and_related(self, below: str, above: str) -> str:
        return f"{self._name(below)} would be both under {self._name(above)} and related to it"

    def _name(self, iri: str) -> str:
        return name_of(iri, self.thesaurus, self._language)
