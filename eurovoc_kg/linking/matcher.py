"""Decides which candidate pairs are exact, close, broad or narrow matches."""

from eurovoc_kg.linking.candidates import Candidate, CandidateFinder
from eurovoc_kg.linking.labels import Form, Pair
from eurovoc_kg.linking.mapping import Mapping, Origin, Relation
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_LEAST_EXACT = 0.12
_LEAST_CLOSE = 0.3
_LEAST_WITH_SAME_WORDS = 0.07
_LEAST_PARENT_SCORE = 0.6
_LEAST_CONTEXT = 0.005
_SIMILAR_CONTEXT = 0.04
# A close match ranks no higher than an exact match by alternative labels.
_MOST_CLOSE_CONFIDENCE = 0.75
_REASONS = {
    Form.WORDS: "same {} label",
    Form.STEMS: "same {} label but for inflection",
    Form.STEMS_WITHOUT_QUALIFIER: "same {} label but for a qualifier",
    Form.LETTERS: "similar {} label",
}


def align(ours: Thesaurus, theirs: Thesaurus) -> list[Mapping]:
    """Mappings between live concepts. A concept of `theirs` has at most one exact match."""
    return _Matcher(CandidateFinder(ours, theirs)).mappings()


class _Matcher:
    def __init__(self, finder: CandidateFinder) -> None:
        self._finder = finder
        self._ours, self._theirs = finder.ours, finder.theirs
        self._candidates = self._without_homonyms(finder.candidates())
        self._exact: dict[int, Candidate] = {}
        """By the concept of the other vocabulary."""
        for candidate in filter(self._may_be_exact, self._candidates):
            self._exact.setdefault(candidate.theirs, candidate)
        self._found: dict[Pair, Mapping] = {}

    def mappings(self) -> list[Mapping]:
        for match in self._exact.values():
            # Thesauri also list narrower terms as alternative labels: pineapple, of tropical fruit.
            is_preferred = any(not each.alternatives for each in match.shared.values())
            confidence = 0.5 + min(match.score, 1) / (2 if is_preferred else 4)
            self._add((match.ours, match.theirs), Relation.EXACT, confidence, _reason(match))
        self._add_by_head_noun()
        self._add_close()
        self._add_children()
        return [self._found[pair] for pair in sorted(self._found)]

    def _without_homonyms(self, candidates: list[Candidate]) -> list[Candidate]:
        """Of several concepts with one name, only the one that fits best is the other's match."""
        language = self._finder.languages[0]
        own, other = (
            {name.concept: name.spelling for name in side[language] if not name.is_alternative}
            for side in (self._finder.own_names, self._finder.other_names)
        )
        claimed: set[object] = set()
        kept = []
        for each in candidates:
            claims = {
                ("ours", each.ours, other.get(each.theirs, each.theirs)),
                ("theirs", each.theirs, own.get(each.ours, each.ours)),
            }
            if claimed.isdisjoint(claims):
                kept.append(each)
                claimed |= claims
        return kept

    def _may_be_exact(self, candidate: Candidate) -> bool:
        shared = {tag: each for tag, each in candidate.shared.items() if each.alternatives < 2}
        loosest = Form.STEMS
        if len(self._finder.languages) == 1:
            loosest = Form.STEMS_WITHOUT_QUALIFIER
        elif len(shared) == 1 and "en" not in shared:
            loosest = Form.WORDS  # Stems, unlike English lemmas, join unrelated words.
        return (
            candidate.score >= _LEAST_EXACT
            and any(each.form <= loosest for each in shared.values())
            # What only one language says may be a homonym.
            and (len(shared) > 1 or self._fits(candidate, _LEAST_CONTEXT))
        )

    def _fits(self, candidate: Candidate, least: float) -> bool:
        """Whether the contexts are similar enough. True if either concept has no parent."""
        sides = (self._ours, candidate.ours), (self._theirs, candidate.theirs)
        have_parents = all(side.linked("broader", concept) for side, concept in sides)
        return candidate.context >= least or not have_parents

    def _add_by_head_noun(self) -> None:
        """Put a concept without an exact match under the one that its head noun names."""
        own = {match.ours for match in self._exact.values()}
        for relation, placed in ((Relation.NARROW, set(self._exact)), (Relation.BROAD, own)):
            for each in self._finder.by_head_noun(ours_is_general=relation == Relation.NARROW):
                specific = each.theirs if relation == Relation.NARROW else each.ours
                if specific not in placed and self._fits(each, _SIMILAR_CONTEXT):
                    placed.add(specific)
                    confidence = 0.3 + min(each.score, 1) / 2
                    reason = "One label is the other with a modifier."
                    self._add((each.ours, each.theirs), relation, confidence, reason)

    def _add_close(self) -> None:
        placed = self._placed()
        for each in self._candidates:
            has_same_words = any(form == Form.WORDS for _, form, _ in each.shared.values())
            if each.theirs in placed:
                is_close = has_same_words and each.score >= _LEAST_CLOSE
            elif has_same_words:
                is_close = each.score >= _LEAST_WITH_SAME_WORDS
            else:
                is_close = each.score >= _LEAST_CLOSE and self._fits(each, _SIMILAR_CONTEXT)
            if is_close:
                placed.add(each.theirs)
                reason, confidence = _reason(each), min(each.score, _MOST_CLOSE_CONFIDENCE)
                if not self._fits(each, _LEAST_CONTEXT):
                    reason += " Their surroundings have nothing in common."
                    confidence /= 2
                self._add((each.ours, each.theirs), Relation.CLOSE, confidence, reason)

    def _add_children(self) -> None:
        """Make a concept without a match narrower than the exact match of its parent."""
        placed = self._placed()
        for child in range(len(self._theirs)):
            if child in placed or not self._theirs.live[child]:
                continue
            for parent in self._theirs.linked("broader", child):
                if (match := self._exact.get(parent)) and match.score >= _LEAST_PARENT_SCORE:
                    reason = f"Its parent, {self._theirs.label(parent)}, is an exact match."
                    pair, confidence = (match.ours, child), 0.6 * min(match.score, 1)
                    self._add(pair, Relation.NARROW, confidence, reason, inferred=True)

    def _placed(self) -> set[int]:
        return {theirs for (_, theirs), x in self._found.items() if x.relation != Relation.BROAD}

    def _add(
        self, pair: Pair, relation: Relation, confidence: float, reason: str, inferred: bool = False
    ) -> None:
        iris = self._ours.iris[pair[0]], self._theirs.iris[pair[1]]
        how = "StructuralMatching" if inferred else "LexicalMatching"
        mapping = Mapping(*iris, relation, Origin.COMPUTED, how, round(confidence, 3), reason)
        self._found.setdefault(pair, mapping)


def _reason(candidate: Candidate) -> str:
    languages: dict[str, list[str]] = {}
    for tag, (_, form, alternatives) in (candidate.shared or candidate.agreements).items():
        how = _REASONS[form].format("alternative" if alternatives else "preferred")
        languages.setdefault(how, []).append(tag or "untagged")
    text = "; ".join(f"{how} ({', '.join(tags)})" for how, tags in languages.items())
    return f"{text[0].upper()}{text[1:]}."
