"""Decides which pairs of concepts are exact, close, broad or narrow matches, and how surely."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.linking.candidates import Candidate, CandidateFinder
from eurovoc_kg.linking.confidence import LEAST_QUEUED, LEAST_WRITTEN, Narrowness, Sameness
from eurovoc_kg.linking.evidence import EvidenceFinder, PairEvidence
from eurovoc_kg.linking.labels import Form, Pair, classes
from eurovoc_kg.linking.mapping import Mapping, Origin, Relation
from eurovoc_kg.text.label_vectors import LabelVectors
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

# A plural or a second spelling changes a label score by less than this.
_CLEARLY_BETTER = 0.1
# Descriptors are meant to differ, so a concept is seldom the same as a second one too.
_MOST_FOR_A_SECOND = 0.5
_REASONS = {
    Form.WORDS: "same {} label",
    Form.STEMS: "same {} label but for inflection",
    Form.STEMS_WITHOUT_QUALIFIER: "same {} label but for a qualifier",
    Form.LETTERS: "similar {} label",
}

_Ancestors = dict[int, list[tuple[int, int]]]


class _Link(NamedTuple):
    pair: Pair
    relation: Relation
    probability: float
    reasons: list[str]
    justification: str = "LexicalMatching"
    basis: Pair | None = None

    @property
    def is_written(self) -> bool:
        return round(self.probability, 2) >= LEAST_WRITTEN


def align(ours: Thesaurus, theirs: Thesaurus, vectors: LabelVectors | None = None) -> list[Mapping]:
    """Computed and queued mappings between live concepts, at most one for a pair.

    A concept of `theirs` has at most one exact match. `vectors` are those of our labels.
    """
    return _Matcher(CandidateFinder(ours, theirs), vectors).mappings()


class _Matcher:
    def __init__(self, finder: CandidateFinder, vectors: LabelVectors | None) -> None:
        self._finder = finder
        self._sides = finder.ours, finder.theirs
        self._is_class = classes(finder.theirs)
        self._ancestors = [_ancestors(side) for side in self._sides]
        found = finder.candidates()
        self._evidence = EvidenceFinder(finder, found, vectors)
        self._candidates = {each.pair: each for each in found}
        self._heads = [finder.by_head_noun(ours_is_general=x) for x in (False, True)]
        for pair in self._evidence.meanings.nearest if self._evidence.meanings else ():
            self._candidates.setdefault(pair, Candidate(*pair, {}, 0))
        for pair in list(filter(finder.are_opposites, self._candidates)):
            del self._candidates[pair]

    def mappings(self) -> list[Mapping]:
        same = list(self._same())
        links = [*same, *self._narrower(same, side=1), *self._narrower(same, side=0)]
        best = {link.pair: link for link in sorted(links, key=lambda link: link.probability)}
        return [self._mapping(best[x]) for x in sorted(best) if best[x].probability >= LEAST_QUEUED]

    def _same(self) -> Iterator[_Link]:
        """Each of their concepts with its best descriptor, and with others of the same name."""
        best: dict[int, Sameness] = {}
        named = (x for x in self._candidates.values() if x.preferred)
        with_term = {x.ours for x in named if not self._is_class[x.theirs]}
        for each in self._without_homonyms(self._ranked()):
            found, probability = each.candidate, each.probability
            reasons = [*_label_reason(found), *each.evidence.remarks]
            # A class gathers a subject field, and a qualifier makes a difference.
            is_class_only = found.ours in with_term and self._is_class[found.theirs]
            forms = {agreement.form for agreement in found.shared.values()}
            is_close = is_class_only or forms == {Form.STEMS_WITHOUT_QUALIFIER}
            if best.setdefault(found.theirs, each) is not each:
                if not found.preferred:
                    continue
                is_close, probability = True, probability * _MOST_FOR_A_SECOND
                reasons.append("Another descriptor fits it better.")
            if each.is_taken:
                reasons.append("Another of its concepts fits this descriptor better.")
            how = "LexicalMatching" if found.agreements else "SemanticSimilarityThresholdMatching"
            relation = Relation.CLOSE if is_close else Relation.EXACT
            yield _Link(found.pair, relation, probability, reasons, how)

    def _ranked(self) -> list[Sameness]:
        rivals = grouped((each.ours, each) for each in self._candidates.values() if each.shared)
        found = []
        for pair, evidence, spelling in self._with_evidence(list(self._candidates)):
            each = self._candidates[pair]
            least = each.label_score + _CLEARLY_BETTER
            better = {x.theirs for x in rivals.get(each.ours, ()) if x.label_score > least}
            better = {x for x in better if self._is_class[x] == self._is_class[each.theirs]}
            is_under = any(x in better for x, _ in self._ancestors[1][each.theirs])
            is_modified = not each.preferred and any(each.pair in heads for heads in self._heads)
            flags = self._finder.have_synonyms, is_modified, bool(better), is_under
            found.append(Sameness(each, evidence, spelling, *flags))
        return sorted(found, key=lambda each: -each.log_odds)

    def _with_evidence(self, pairs: list[Pair]) -> Iterator[tuple[Pair, PairEvidence, float]]:
        """Each pair with its evidence, and how alike its labels are spelt."""
        spellings = self._finder.spellings(pairs).tolist()
        return zip(pairs, self._evidence.of(pairs), spellings, strict=True)

    def _without_homonyms(self, ranked: list[Sameness]) -> Iterator[Sameness]:
        """Of several concepts with one name, only the one that fits best is the other's match."""
        language = self._finder.languages[0]
        own, other = (
            {name.concept: name.spelling for name in side[language] if not name.is_alternative}
            for side in (self._finder.own_names, self._finder.other_names)
        )
        claimed: set[object] = set()
        for each in ranked:
            ours, theirs = each.candidate.pair
            claims = {
                ("ours", ours, other.get(theirs, theirs), self._is_class[theirs]),
                ("theirs", theirs, own.get(ours, ours)),
            }
            if claimed.isdisjoint(claims):
                claimed |= claims
                yield each

    def _narrower(self, same: list[_Link], side: int) -> Iterator[_Link]:
        """The best broader concept for each without a match, on our `side` (0) or theirs (1)."""
        vocabulary, relation = self._sides[side], (Relation.BROAD, Relation.NARROW)[side]
        matched = grouped((link.pair[side], link) for link in same if link.is_written)
        sameness = {link.pair: link.probability for link in same}
        # The Federated States of Micronesia are no kind of State, nor Austria-Hungary of Hungary.
        heads = {x: n for x, n in self._heads[side].items() if not self._sides[0].places[x[0]]}
        listed = {pair for pair, each in self._candidates.items() if _is_listed(each, side)}
        above = _matched_above(self._ancestors[side], matched, side)
        proposed = (
            {*heads, *listed, *above} if side else self._broad({*heads, *listed}, above, same)
        )
        pairs = sorted(pair for pair in proposed if pair[side] not in matched)
        links = []
        for pair, evidence, spelling in self._with_evidence(pairs):
            steps, basis = above.get(pair, (0, None))
            by_labels = heads.get(pair, 0), sameness.get(pair, 0), pair in listed
            signs = Narrowness(
                evidence, spelling, steps, basis.probability if basis else 1, *by_labels
            )
            reasons = _narrower_reasons(signs, vocabulary.label(basis.pair[side]) if basis else "")
            how = "StructuralMatching" if basis else "LexicalMatching"
            link = _Link(pair, relation, signs.probability, reasons, how, basis and basis.pair)
            links.append((pair[side], link))
        for rivals in grouped(links).values():
            yield max(rivals, key=lambda link: link.probability)

    def _broad(self, by_labels: set[Pair], above: Collection[Pair], same: list[_Link]) -> set[Pair]:
        """The pairs that our hierarchy confirms, and those that link a concept not yet reached.

        That hierarchy is in the graph already, so it proposes nothing by itself.
        """
        placed = {ours for ours, _ in above}
        matched = {link.pair[1] for link in same if link.is_written}
        return {
            (ours, theirs)
            for ours, theirs in by_labels
            if (ours, theirs) in above or ours not in placed or theirs not in matched
            if not self._is_class[theirs]
        }

    def _mapping(self, link: _Link) -> Mapping:
        origin = Origin.COMPUTED if link.is_written else Origin.QUEUED
        basis = " ".join(self._iris(link.basis)) if link.basis else ""
        concept, other = self._iris(link.pair)
        why = link.justification, round(link.probability, 2), " ".join(link.reasons)
        return Mapping(concept, other, link.relation, origin, *why, basis=basis)

    def _iris(self, pair: Pair) -> tuple[str, str]:
        return self._sides[0].iris[pair[0]], self._sides[1].iris[pair[1]]


def _matched_above(
    ancestors: _Ancestors, matched: dict[int, list[_Link]], side: int
) -> dict[Pair, tuple[int, _Link]]:
    """Each concept paired with the matches of its ancestors, with the distance and the match."""
    above: dict[Pair, tuple[int, _Link]] = {}
    for concept, found in ancestors.items():
        for ancestor, steps in found:
            for link in matched.get(ancestor, ()):
                pair = (link.pair[0], concept) if side else (concept, link.pair[1])
                above.setdefault(pair, (steps, link))
    return above


def _ancestors(vocabulary: Thesaurus) -> _Ancestors:
    """Each concept's parents and grandparents, with their distance."""
    is_class = classes(vocabulary)
    # A class files the terms of a subject field, which are not all kinds of it.
    parents = [
        [x for x in vocabulary.linked("broader", child) if is_class[child] or not is_class[x]]
        for child in range(len(vocabulary))
    ]
    return {
        child: [*((x, 1) for x in near), *((x, 2) for parent in near for x in parents[parent])]
        for child, near in enumerate(parents)
        if vocabulary.live[child]
    }


def _is_listed(candidate: Candidate, side: int) -> bool:
    """Whether the preferred label on this `side` is only an alternative one on the other."""
    roles = {(x.ours_is_alternative, x.theirs_is_alternative) for x in candidate.shared.values()}
    return roles - {(True, True)} == {(bool(side), not side)}


def _narrower_reasons(signs: Narrowness, ancestor: str) -> list[str]:
    said = {
        f"The narrower one lies under {ancestor}, which is a match.": signs.steps_up,
        "One label is the other with a modifier.": signs.head_languages,
        "The broader one has the narrower one's label as an alternative.": signs.is_listed,
        "Their surroundings have nothing in common.": signs.evidence.is_alien,
    }
    return [text for text, applies in said.items() if applies]


def _label_reason(candidate: Candidate) -> list[str]:
    languages: dict[str, list[str]] = {}
    for tag, each in (candidate.shared or candidate.agreements).items():
        how = _REASONS[each.form].format("alternative" if each.alternatives else "preferred")
        languages.setdefault(how, []).append(tag or "untagged")
    text = "; ".join(f"{how} ({', '.join(tags)})" for how, tags in languages.items())
    return [f"{text[0].upper()}{text[1:]}."] if text else []
