"""Finds decisions that cannot be carried out, alone or together.

Whether some decisions conflict does not depend on any other decision. So the order of deciding
makes no difference, and withdrawing a decision never causes a conflict.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, product
from typing import NamedTuple

from eurovoc_kg.audit.changes import Change, labels_like, name_of
from eurovoc_kg.audit.hierarchy import Codes, Hierarchy, Mint, new_iris, pairs, parents_in
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.thesaurus.lookup import Lookup
from eurovoc_kg.thesaurus.thesaurus import Role


class Conflict(NamedTuple):
    codes: Codes
    why: str


class Plan:
    """The accepted and rejected changes to a thesaurus. Messages use labels in `language`."""

    def __init__(
        self,
        lookup: Lookup,
        accepted: Sequence[Change],
        rejected: Sequence[Change],
        mint: Mint,
        language: str = "en",
    ) -> None:
        self.lookup, self.rejected, self.mint = lookup, rejected, mint
        self.thesaurus = thesaurus = lookup.thesaurus
        self._language = language
        self.broader, self.related = pairs(thesaurus, "broader"), pairs(thesaurus, "related")
        self._parents = parents_in(self.broader)
        self.obstacles = {x.code: why for x in accepted if (why := self._obstacle(x))}
        """By code, why an accepted change cannot be made even alone."""
        self.changes = [change for change in accepted if change.code not in self.obstacles]
        """The other accepted changes."""
        self.hierarchy = self._hierarchy(self.changes)

    def conflicts(self) -> list[Conflict]:
        """The minimal conflicts: none includes all the decisions of another."""
        found = chain(
            self._overlaps(),
            self._repeated_labels(),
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
        if change.adds_labels and not change.labels:
            return "it has no label"
        if self._is_made(change):
            return "the thesaurus already has what it would create"
        if _has_no_successor(change) and any(
            parent == change.concept and self.thesaurus.live[numbers[child]]
            for child, parent in self.broader
        ):
            return "it has narrower descriptors, so it needs a successor that takes them"
        conflicts = self._structural_conflicts([change], self._hierarchy([change]))
        return next(chain(self._taken_labels(change), (x.why for x in conflicts)), "")

    def _hierarchy(self, changes: Sequence[Change]) -> Hierarchy:
        return Hierarchy(self._parents, list(filter(_relinks, changes)), self.mint)

    def _is_made(self, change: Change) -> bool:
        if change.creates:
            return any(iri in self.thesaurus.numbers for iri in new_iris(change, self.mint))
        if change.kind == "move":
            return self._parents.get(change.concept) == [change.other]
        return change.kind == "related" and (change.concept, change.other) in self.related

    def _taken_labels(self, change: Change) -> Iterator[str]:
        """A synonym may become a descriptor, and a part may keep the label of what is split."""
        for text in change.labels:
            for label in labels_like(self.lookup, text, change.language):
                holder = self.thesaurus.iris[label.concept]
                if not change.creates or (
                    label.role == Role.PREFERRED and holder != change.concept
                ):
                    yield f"“{text}” is already a label of {self._name(holder)}"

    def _repeated_labels(self) -> Iterator[Conflict]:
        adding = grouped(
            ((text.casefold(), x.language), (x.code, text))
            for x in self.changes
            for text in x.labels
        )
        for found in adding.values():
            for (one, text), (other, _) in combinations(found, 2):
                if one != other:
                    yield Conflict(frozenset((one, other)), f"both add “{text}”")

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
            elif _relinks(change) and change.kind != "new-concept":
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


def _has_no_successor(change: Change) -> bool:
    return change.kind == "deprecate" and not change.other


def _relinks(change: Change) -> bool:
    """Whether the change can give a live concept a parent."""
    return change.kind != "synonym" and not _has_no_successor(change)
