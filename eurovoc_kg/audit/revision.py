"""The thesaurus as it would be after the proposals that editors accepted."""

from collections.abc import Iterable

from eurovoc_kg.audit.changes import Change, labels_like
from eurovoc_kg.audit.conflicts import Plan
from eurovoc_kg.audit.hierarchy import Pair, ancestors, new_iris, parents_in
from eurovoc_kg.thesaurus.thesaurus import Role


class Revision:
    """The links, new concepts and successors that result from a plan without conflicts."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.applied, hierarchy = plan, plan.changes, plan.hierarchy
        self.broader_before, self.related_before = plan.broader, plan.related
        self.successors = {x.concept: hierarchy.successors(x) for x in self.applied if x.deprecates}
        self.merged = {x.concept: x.other for x in self.applied if x.kind == "merge"}
        self.created: dict[str, tuple[str, Change]] = {}
        """A new concept's label, and the change that makes it."""
        self._works: dict[str, set[str]] = {}
        for change in self.applied:
            for iri, label in zip(self.created_by(change), change.labels, strict=False):
                self.created[iri] = label, change
            self._works.update(zip(self.created_by(change), map(set, change.works), strict=False))
        self._additions = [x for x in self._works if self.created[x][1].kind == "new-concept"]
        self.broader = {
            (concept, link.to)
            for concept in hierarchy.concepts()
            for link in hierarchy.links(concept)
            if not link.unless and self.successors.keys().isdisjoint((concept, link.to))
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

    def created_by(self, change: Change) -> list[str]:
        return new_iris(change, self.plan.mint) if change.creates else []

    def further_labels(self, change: Change) -> list[Pair]:
        """The language and text of each variant and equivalent that a new concept gets."""
        taken = self.taken_labels(change)
        return [label for label in _offered_labels(change) if label not in taken]

    def taken_labels(self, change: Change) -> dict[Pair, str]:
        """Those that it does not get, each with the descriptor whose preferred label it is."""
        return {
            (language, text): self.plan.thesaurus.iris[label.concept]
            for language, text in _offered_labels(change)
            for label in labels_like(self.plan.lookup, text, language)
            if label.role == Role.PREFERRED
        }

    def relabelled(self, work: str, subjects: Iterable[str]) -> list[Pair]:
        """A work's old and new descriptors, where they differ. Either may be empty."""
        changed = [
            (old, new)
            for old in subjects
            if old in self.successors
            for new in self._successors_for(work, old) or [""]
        ]
        return [*changed, *(("", new) for new in self._additions if work in self._works[new])]

    def _related(self, plan: Plan) -> set[Pair]:
        """A successor takes over RT links, unless an editor rejected the link that would result."""
        first = {old: next(iter(new), "") for old, new in self.successors.items()}
        carried = set(filter(all, ((first.get(a, a), first.get(b, b)) for a, b in plan.related)))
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


def _offered_labels(change: Change) -> list[Pair]:
    return [*((change.language, text) for text in change.variants), *change.equivalents.items()]


def _related_pairs(changes: Iterable[Change]) -> set[Pair]:
    pairs = {(change.concept, change.other) for change in changes if change.kind == "related"}
    return pairs | {(other, concept) for concept, other in pairs}
