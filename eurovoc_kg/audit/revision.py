"""The thesaurus as it would be after the proposals that editors accepted."""

from collections.abc import Iterable

from eurovoc_kg.audit.changes import Change
from eurovoc_kg.audit.conflicts import Plan
from eurovoc_kg.audit.hierarchy import Pair, ancestors, new_iris, parents_in


class Revision:
    """The links, new concepts and successors that result from a plan without conflicts."""

    def __init__(self, plan: Plan) -> None:
        self.applied, hierarchy = plan.changes, plan.hierarchy
        self.broader_before, self.related_before = plan.broader, plan.related
        self.successors = {x.concept: hierarchy.successors(x) for x in self.applied if x.deprecates}
        self.merged = {x.concept: x.other for x in self.applied if x.kind == "merge"}
        self.created: dict[str, tuple[str, str]] = {}
        """A new concept's provisional label, and that label's language."""
        self._works: dict[str, set[str]] = {}
        self._additions: list[str] = []
        for change in self.applied:
            iris = new_iris(change, plan.mint)
            for iri, label, works in zip(iris, change.labels, change.works, strict=True):
                self.created[iri], self._works[iri] = (label, change.language), set(works)
            self._additions += iris if change.kind == "new-concept" else []
        self.broader = {
            (concept, link.to)
            for concept in hierarchy.concepts()
            for link in hierarchy.links(concept)
            if not link.unless
        }
        self.parents = parents_in(self.broader)
        before = parents_in(plan.broader)
        self.takes_place_of = {
            iri: min(changes, key=lambda x: len(ancestors(x.concept, before))).concept
            for iri, changes in hierarchy.replacing.items()
        }
        self.moved = {child for child, _ in self.broader ^ self.broader_before}
        self.moved |= {*self.successors, *self.created}
        self.related = self._related(plan)

    def relabelled(self, work: str, subjects: Iterable[str]) -> list[tuple[str | None, str]]:
        """A work's old and new descriptors, where they differ. An added one has no old."""
        changed = [
            (old, new)
            for old in subjects
            if old in self.successors
            for new in self._successors_for(work, old)
        ]
        return [*changed, *((None, new) for new in self._additions if work in self._works[new])]

    def _related(self, plan: Plan) -> set[Pair]:
        """A successor takes over RT links, unless an editor rejected the link that would result."""
        first = {old: new[0] for old, new in self.successors.items()}
        carried = {(first.get(a, a), first.get(b, b)) for a, b in plan.related}
        accepted, rejected = _related_pairs(self.applied), _related_pairs(plan.rejected)
        links = carried - (rejected - plan.related) | accepted
        # SKOS forbids RT between a concept and its ancestor, which a change can bring about.
        for concept, other in list(links):
            above = {concept} | ancestors(concept, self.parents)
            touched = (concept, other) not in plan.related or not self.moved.isdisjoint(above)
            if other in above and touched:
                links -= {(concept, other), (other, concept)}
        return links

    def _successors_for(self, work: str, concept: str) -> list[str]:
        # A work that came after a split was accepted belongs to neither part, and gets both.
        successors = self.successors[concept]
        return [new for new in successors if work in self._works.get(new, ())] or successors


def _related_pairs(changes: Iterable[Change]) -> set[Pair]:
    pairs = {(change.concept, change.other) for change in changes if change.kind == "related"}
    return pairs | {(other, concept) for concept, other in pairs}
