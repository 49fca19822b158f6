"""Whether a term is another name for an existing descriptor."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from eurovoc_kg.audit.terms.candidates import CandidateTerm, CandidateTerms
from eurovoc_kg.audit.terms.indexing import TermIndexing
from eurovoc_kg.audit.terms.known import Stems, parts_of, spelling
from eurovoc_kg.audit.terms.phrases import ABOUT
from eurovoc_kg.audit.terms.quoting import quotes
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.messages import counted
from eurovoc_kg.text.label_vectors import LabelVectors
from eurovoc_kg.text.lemmas import general_stop_words

_USUALLY = 0.5
# For a term and a descriptor to be used as one: the share of the term's texts with the descriptor,
# the share of the descriptor's texts with the term, and the fewest texts.
_OF_TERM, _OF_DESCRIPTOR, _LEAST_TEXTS = 0.7, 0.4, 4
_SAME_MEANING = 0.7
# So few letters stand for many things.
_INITIALS = 4
# A noun of so many labels, such as "product", says nothing.
_VAGUE_NOUN = 25
# Two words may be exchanged if the labels of this many descriptors differ only in them. If the
# indexers do not confirm it, more are needed.
_LEAST_EXCHANGES, _SURE_EXCHANGES = 2, 20


class Synonymy(NamedTuple):
    concept: int
    confidence: float
    reason: str


class Synonyms:
    def __init__(self, found: CandidateTerms, indexing: TermIndexing, vectors: LabelVectors | None):
        self._found, self._known = found, found.known
        self._indexing, self._vectors = indexing, vectors

    def named_by(self, term: Stems) -> int | None:
        """The one descriptor that has this label, however it is spelt."""
        concepts = set(self._known.concepts.get(term) or self._by_spelling.get(spelling(term), []))
        return concepts.pop() if len(concepts) == 1 else None

    def of(self, term: CandidateTerm, label: str) -> Synonymy | None:
        """By the surest evidence, unless reviewers keep rejecting the descriptor for the term."""
        rejected = dict(m.ranked_row(self._indexing.rejected, term.number))
        rejected.update(m.ranked_row(self._indexing.too_general, term.number))
        return next((x for x in self._evidence(term, label) if x.concept not in rejected), None)

    def is_trivial(self, term: CandidateTerm) -> bool:
        """Whether it has only other articles than a label: "renewal of the agreement"."""
        content = self._known.content(term.stems)
        labels = (x for _, x in self._by_words.get(frozenset(content), ()) if x != content)
        return term.stems != content and content in map(self._known.content, labels)

    def is_slip(self, term: CandidateTerm, concept: int) -> bool:
        """Whether only one text has it, and it only drops words from a label of the concept."""
        known = self._known
        words, labels = set(known.content(term.stems)), known.of_concept.get(concept, ())
        is_shortened = any(words < set(known.content(x)) for x in labels)
        return bool(is_shortened and self._found.use.firsts[term.number].nnz < 2)

    def is_new_name(self, term: CandidateTerm) -> bool:
        """Whether it is another name of a body. That needs only one text."""
        shares = self._indexing.shares(term.number)
        is_whole = (
            self._found.use.in_name[term.number] < 0.5 or term.stems in self._found.abbreviations
        )
        found = chain(self._by_abbreviation(term, list(shares)), self._by_former_name(term, shares))
        return bool(is_whole and len(term.stems) > 2 and any(found))

    def through(self, concept: int, label: Stems, confidence: float, how: str) -> Synonymy:
        """`how` begins a sentence that ends with the label of the concept which gave the clue."""
        known = self._known
        if spelling(label) == spelling(known.of_concept[concept][0]):
            return Synonymy(concept, confidence, f"{how} this descriptor's label.")
        # An alternative label may be of something narrower, so the editor has to see it.
        own = (n for n, x in enumerate(known.labels) if x.concept == concept)
        text = next(
            known.labels[n].text for n in own if spelling(known.stems[n]) == spelling(label)
        )
        reason = f"{how} “{text}”, an alternative label of this descriptor."
        return Synonymy(concept, 0.8 * confidence, reason)

    def _evidence(self, term: CandidateTerm, label: str) -> Iterator[Synonymy]:
        known, shares = self._known, self._indexing.shares(term.number)
        usual = [x for x, share in shares.items() if share >= _USUALLY]
        # In other languages, different words share a stem. There, the indexers must agree.
        is_exact = known.language == "en" and term.stems[0] not in general_stop_words("en")
        concept = self.named_by(term.stems)
        if concept is not None and (is_exact or concept in usual):
            yield self.through(concept, term.stems, 0.9, "It is another spelling of")
        short = known.contracted(term.stems)
        if short != term.stems and (concept := self.named_by(short)) is not None:
            yield self.through(concept, short, 0.8, "It writes out the abbreviation in")
        yield from self._by_abbreviation(term, usual)
        if term.is_name:
            yield from self._by_former_name(term, shares)
        content = known.content(term.stems)
        for concept, other in self._by_words.get(frozenset(content), ()):
            # "Research policy" is not "policy research", but it is "policy on research".
            is_reworded = max(len(other), len(term.stems)) > len(content) > 1
            is_list = not known.conjunctions.isdisjoint({*other} ^ {*term.stems})
            is_sure = concept in usual or (is_exact and not term.is_name)
            if (
                is_reworded
                and is_sure
                and not is_list
                and known.head(other) == known.head(term.stems)
            ):
                yield self.through(concept, other, 0.7, "It has the same words as")
        yield from self._by_exchange(term, usual)
        for other in known.longer(term.stems):
            concept, words = known.concepts[other][0], len(known.content(other))
            is_close = words == len(content) + 1 and known.head(other) == known.head(term.stems)
            is_used = self._indexing.labelled[term.number] >= _LEAST_TEXTS
            if is_close and is_used and shares.get(concept, 0) >= _OF_TERM:
                yield self.through(concept, other, 0.6, "Indexers take it as short for")
        if not term.is_name and not term.short:
            yield from self._by_use(term, label, shares)

    def _by_abbreviation(self, term: CandidateTerm, usual: list[int]) -> Iterator[Synonymy]:
        known, stems = self._known, term.stems
        if not (gloss := self._found.abbreviations.get(stems)):
            return
        words, head = set(known.content(stems)), known.head(stems)
        for concept in known.abbreviated.get(gloss.short.upper(), ()):
            labels = known.of_concept[concept]
            shared = words.intersection(x for own in labels for x in own)
            is_alike = len(shared) > len(words) / (4 if concept in usual else 2)
            is_alike &= head in map(known.head, labels)
            # In "the Board of the European Police Office (Europol)", that is not the Board.
            is_own = term.is_name and not any(x in labels for x in parts_of(stems))
            is_used = concept in usual and concept in known.names and len(gloss.short) > _INITIALS
            is_own &= head in known.kinds_of_names
            is_own &= is_used or gloss.short.upper() in known.short_names
            if is_alike or is_own:
                reason = f"Texts shorten it to {gloss.short}, which this descriptor has as a label."
                yield Synonymy(concept, 0.9, reason)

    def _by_former_name(self, term: CandidateTerm, shares: dict[int, float]) -> Iterator[Synonymy]:
        """A body's name that has a new beginning, or has changed a little."""
        known, stems = self._known, term.stems
        words, head = set(known.content(stems)), known.head(stems)
        for concept in (x for x, share in shares.items() if share >= _OF_TERM and x in known.names):
            label = known.of_concept[concept][0]
            own = set(known.content(label))
            is_alike = len(own & words) >= max(3, 0.65 * len(own | words))
            # A name that goes on after the label is of a part of that body, or of its act.
            is_alike &= known.head(label) == head and stems[: len(label)] != label
            if is_alike and not self._is_other_body(term, concept):
                given = self._given(term, shares[concept])
                yield Synonymy(concept, 0.8, f"{given} The names are nearly the same.")

    def _is_other_body(self, term: CandidateTerm, concept: int) -> bool:
        """Whether the name adds words with an "and", or has its noun in another number."""
        known, stems = self._known, term.stems
        label = known.of_concept[concept][0]
        if set(known.content(stems)) <= set(known.content(label)):
            return False
        if not known.conjunctions.isdisjoint({*stems} - {*label}):
            return True
        # In other languages, another ending may be another case.
        if known.language != "en" or not (quoted := quotes(term, self._found)):
            return False
        words = f"{quoted.label} {known.thesaurus.label(concept)}".lower().split()
        return len({x.endswith("s") for x in words if known.stem(x) == known.head(stems)}) > 1

    def _by_exchange(self, term: CandidateTerm, usual: list[int]) -> Iterator[Synonymy]:
        """Labels that differ from the term in a word that other descriptors exchange for it."""
        known, content = self._known, frozenset(self._known.content(term.stems))
        for word in sorted(content) if len(content) > 1 else ():
            is_head = word == known.head(term.stems)
            for other, times in self._exchanges.get(word, ()):
                for concept, label in self._by_words.get(content - {word} | {other}, ()):
                    is_sure = times >= _SURE_EXCHANGES and not is_head
                    is_likely = concept in usual and times >= _LEAST_EXCHANGES + 2 * is_head
                    if (is_sure or is_likely) and (known.head(label) == other) == is_head:
                        how = f"Like the synonyms of {times} descriptors, it changes one word of"
                        yield self.through(concept, label, 0.5 if is_head else 0.75, how)

    def _by_use(
        self, term: CandidateTerm, label: str, shares: dict[int, float]
    ) -> Iterator[Synonymy]:
        indexing = self._indexing
        for concept, times in m.ranked_row(indexing.added, term.number):
            if self._may_be_same(term, concept):
                reason = f"Reviewers added this descriptor to {times:.0f} texts about it."
                yield Synonymy(concept, 0.7, reason)
        texts = indexing.labelled[term.number]
        for concept, share in shares.items():
            if share < _OF_TERM or texts < _LEAST_TEXTS:
                break
            covered = share * texts / indexing.uses[concept]
            is_likely = covered >= _OF_DESCRIPTOR and self._may_be_same(term, concept)
            if is_likely and self._means_same(term, label, concept):
                reason = f"{self._given(term, share)} Its meaning is close to the label's."
                yield Synonymy(concept, 0.5, reason)

    def _means_same(self, term: CandidateTerm, label: str, concept: int) -> bool:
        known, stems = self._known, term.stems
        preferred = known.of_concept[concept][0]
        if len(stems) == 1 and stems[0] in preferred[0]:
            return True  # It is short for a compound.
        has_same_noun = known.head(preferred) == known.head(stems)
        if self._vectors is None:
            # Under a descriptor that has narrower terms, it would be one more of those.
            is_leaf = not known.thesaurus.links("broader")[:, concept].nnz
            return is_leaf and has_same_noun and known.heads[known.head(stems)] < _VAGUE_NOUN
        # The encoder finds "tobacco product" very like "tobacco industry".
        if not has_same_noun and min(len(stems), len(preferred)) > 1:
            return False
        [vector] = self._vectors.of_texts([label])
        return bool(vector @ self._vectors.labels[concept] >= _SAME_MEANING)

    def _may_be_same(self, term: CandidateTerm, concept: int) -> bool:
        """False if the term adds to a label, or if texts are also about the label by its name."""
        found, labels = self._found, self._known.of_concept.get(concept)
        if not labels or self._known.thesaurus.places[concept]:
            return False
        if any("".join(x) in "".join(term.stems) or {*x} < {*term.stems} for x in labels):
            return False
        rows = [term.number, *([found.numbers[labels[0]]] if labels[0] in found.numbers else [])]
        own, *rival = m.at_least(found.weights[rows], ABOUT).getnnz(axis=1)
        return sum(rival) <= min(own / 5, _LEAST_TEXTS)

    def _given(self, term: CandidateTerm, share: float) -> str:
        texts = self._indexing.labelled[term.number]
        indexed = counted(int(texts), "indexed text")
        return f"This descriptor is on {share * texts:.0f} of {indexed} about it."

    @cached_property
    def _by_spelling(self) -> dict[str, list[int]]:
        return grouped((spelling(x), c) for x, own in self._known.concepts.items() for c in own)

    @cached_property
    def _by_words(self) -> dict[frozenset[str], list[tuple[int, Stems]]]:
        labels = ((x, own) for x, own in self._known.concepts.items() if len(set(own)) == 1)
        return grouped((frozenset(self._known.content(x)), (own[0], x)) for x, own in labels)

    @cached_property
    def _exchanges(self) -> dict[str, list[tuple[str, int]]]:
        pairs = ((sorted(pair), times) for pair, times in self._known.exchanges.most_common())
        return grouped((a, (b, times)) for pair, times in pairs for a, b in (pair, pair[::-1]))
