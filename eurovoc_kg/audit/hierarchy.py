"""The hierarchy after any subset of some changes. Each link lists the changes it depends on."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from eurovoc_kg.audit.changes import Change
from eurovoc_kg.base.dicts import memoized
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

Pair = tuple[str, str]
Codes = frozenset[str]
Mint = Callable[[str], str]


class UpwardPath(NamedTuple):
    """A path up to a concept. It needs all changes in `needs` and none in `unless`."""

    to: str
    needs: Codes = frozenset()
    unless: Codes = frozenset()

    def then(self, link: "UpwardPath") -> "UpwardPath":
        return UpwardPath(link.to, self.needs | link.needs, self.unless | link.unless)

    @property
    def is_possible(self) -> bool:
        return self.needs.isdisjoint(self.unless)


def pairs(thesaurus: Thesaurus, link: str) -> set[Pair]:
    iris = thesaurus.iris
    return {(iris[a], iris[b]) for a, b in zip(*thesaurus.links(link).nonzero(), strict=True)}


def parents_in(broader: set[Pair]) -> defaultdict[str, list[str]]:
    found = defaultdict(list)
    for child, parent in sorted(broader):
        found[child].append(parent)
    return found


def ancestors(concept: str, parents: Mapping[str, list[str]]) -> set[str]:
    found: set[str] = set()
    edge = {concept}
    while edge := {parent for child in edge for parent in parents.get(child, ())} - found:
        found |= edge
    return found


def new_iris(change: Change, mint: Mint) -> list[str]:
    return [mint(f"{change.code}-{n}") for n in range(1, len(change.labels) + 1)]


class Hierarchy:
    """All the links that the changes can give, in whatever order they are made."""

    def __init__(
        self, parents: Mapping[str, list[str]], changes: Sequence[Change], mint: Mint
    ) -> None:
        self._before, self._mint = parents, mint
        self._deprecating: dict[str, list[Change]] = defaultdict(list)
        self._moving: dict[str, list[Change]] = defaultdict(list)
        self.replacing: dict[str, list[Change]] = defaultdict(list)
        """By concept, the changes that give it the position of the concept that they deprecate."""
        self._added: dict[str, Change] = {}
        for change in changes:
            if change.deprecates:
                self._deprecating[change.concept].append(change)
            if change.kind == "move":
                self._moving[change.concept].append(change)
            elif change.kind == "new-concept":
                self._added |= dict.fromkeys(new_iris(change, mint), change)
            elif change.kind == "split":
                for part in new_iris(change, mint):
                    self.replacing[part].append(change)
            elif change.joins and change.concept in ancestors(change.other, parents):
                self.replacing[change.other].append(change)
        self._inverting = _codes([x for found in self.replacing.values() for x in found if x.joins])

    def successors(self, change: Change) -> list[str]:
        """The concepts that replace the one that a change deprecates. The first gets its links."""
        return [change.other] if change.joins else new_iris(change, self._mint)

    def concepts(self) -> list[str]:
        """The concepts that may have a parent."""
        return list({*self._before, *self._moving, *self.replacing, *self._added})

    @memoized
    def links(self, concept: str) -> list[UpwardPath]:
        """The link to each parent that a concept may have."""
        found = (own.then(x) for own in self._stated(concept) for x in self._resolved(own.to))
        return [x for x in found if x.is_possible and not (x.to == concept and x.needs)]

    def paths(self, concept: str, without: Codes = frozenset()) -> Iterator[UpwardPath]:
        """Paths to each ancestor that a concept may have; those needing fewest changes first."""
        order = count()
        queue = [(0, next(order), UpwardPath(concept, unless=without))]
        followed: set[UpwardPath] = set()
        while queue:
            _, number, prefix = heappop(queue)
            if number:
                yield prefix
            # There are too many paths to follow all. Two paths to one concept are equivalent,
            # unless they differ in a change that merges a concept into its own descendant.
            key = UpwardPath(
                prefix.to, prefix.needs & self._inverting, prefix.unless & self._inverting
            )
            if key not in followed:
                followed.add(key)
                for path in map(prefix.then, self.links(prefix.to)):
                    if path.is_possible:
                        heappush(queue, (len(path.needs), next(order), path))

    def path(self, below: str, above: str, without: Codes = frozenset()) -> UpwardPath | None:
        """The path from one concept up to another that needs the fewest changes."""
        return next((path for path in self.paths(below, without) if path.to == above), None)

    def _stated(self, concept: str) -> Iterator[UpwardPath]:
        """A concept's links, before deprecated parents are replaced by their successors."""
        if (added := self._added.get(concept)) and added.other:
            yield UpwardPath(added.other, _codes([added]))
        gone, moves = _codes(self._deprecating.get(concept, [])), self._moving.get(concept, [])
        for move in moves:
            yield UpwardPath(move.other, _codes([move]), gone | _codes(moves) - {move.code})
        replacing = self.replacing.get(concept, [])
        places = [(concept, _codes([])), *((x.concept, _codes([x])) for x in replacing)]
        for place, needs in places:
            for parent in self._before.get(place, ()):
                # It leaves a parent that is, or is under, the concept that it replaces.
                above = {parent} | ancestors(parent, self._before) if replacing else ()
                leaving = [change for change in replacing if change.concept in above]
                yield UpwardPath(parent, needs, gone | _codes([*moves, *leaving]))

    def _resolved(self, concept: str) -> Iterator[UpwardPath]:
        """The concept itself, or the successor that takes its links."""
        changes = self._deprecating.get(concept, [])
        yield UpwardPath(concept, unless=_codes(changes))
        for change in changes:
            others = _codes(changes) - {change.code}
            yield UpwardPath(self.successors(change)[0], _codes([change]), others)


def _codes(changes: Sequence[Change]) -> Codes:
    return frozenset(change.code for change in changes)
