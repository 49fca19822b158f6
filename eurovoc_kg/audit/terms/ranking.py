"""The best new concepts and synonyms in some texts of one language."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from eurovoc_kg.audit.terms.candidates import CandidateTerm, CandidateTerms
from eurovoc_kg.audit.terms.indexing import Indexing, TermIndexing
from eurovoc_kg.audit.terms.known import KnownLabels, Stems, parts_of, spelling
from eurovoc_kg.audit.terms.parents import Parents
from eurovoc_kg.audit.terms.quoting import as_labels_are, quotes
from eurovoc_kg.audit.terms.synonyms import Synonyms, Synonymy
from eurovoc_kg.audit.terms.vocabularies import LinkedTerms
from eurovoc_kg.base import matrices as m
from eurovoc_kg.text.analysis import Chunk
from eurovoc_kg.text.label_vectors import LabelVectors
from eurovoc_kg.text.lemmas import lemmatizer

NEW_CONCEPT, SYNONYM = "new-concept", "synonym"
MOST = {NEW_CONCEPT: 200, SYNONYM: 100}
"""More than an editor will read."""
LEAST_SCORE = 0.04
_LEAST_WHOLENESS = 0.3
# The least wholeness of a body's new name, and the least form of a reworded label.
_RENAMED, _REWORDED = 0.8, 0.4
# A term is only a piece of a longer one that has this share of its texts.
_MOSTLY = 0.6


@dataclass
class NewTerm:
    """A proposal. It is of a synonym if it has a `concept`, and else of a new concept."""

    label: str
    language: str
    stems: Stems
    score: float
    reasons: list[str]
    concept: int | None = None
    parent: int | None = None
    variants: list[str] = field(default_factory=list)
    definition: str = ""
    examples: list[str] = field(default_factory=list)
    equivalents: dict[str, str] = field(default_factory=dict)
    """By language."""
    use: str = ""
    """Says in words how often it is used, and whether that has risen."""
    rows: list[int] = field(default_factory=list)
    """The documents that are about it, the best first. If there is none, those that use it."""
    years: dict[int, tuple[int, float]] = field(default_factory=dict)
    """How many documents of each year use it, and their share of those in its language."""

    @property
    def reason(self) -> str:
        return " ".join([self.use, *self.reasons])

    @property
    def kind(self) -> str:
        return NEW_CONCEPT if self.concept is None else SYNONYM


class Ranking:
    def __init__(
        self,
        chunk: Chunk,
        indexing: Indexing,
        known: KnownLabels,
        linked: LinkedTerms,
        vectors: LabelVectors | None,
    ) -> None:
        self._known, self._linked = known, linked
        self._found = found = CandidateTerms(chunk, indexing.subjects, known)
        self._indexing = TermIndexing(found.weights, indexing)
        self._synonyms = Synonyms(found, self._indexing, vectors)
        self._parents = Parents(known, self._indexing)

    def best(self) -> list[NewTerm]:
        everything = {x.stems: x for x in self._found}
        new = [self._with_support(x) for x in everything.values() if x.stems not in self._known]
        whole = sorted((x for x in new if x.wholeness >= _LEAST_WHOLENESS), key=lambda x: -x.score)
        labels = [x for x in everything.values() if x.stems in self._known]
        pieces = self._pieces([*(x for x in whole if x.form >= _LEAST_WHOLENESS), *labels])
        proposed = [*self._abbreviations(everything)]
        concepts = 0
        for term in (x for x in whole if x.stems not in pieces):
            if proposal := self._proposal(term, concepts < 1.2 * MOST[NEW_CONCEPT]):
                proposed.append(proposal)
                concepts += proposal.concept is None
        return list(self._without_repeats(x for x in proposed if x.score >= LEAST_SCORE))

    def _with_support(self, term: CandidateTerm) -> CandidateTerm:
        """Raised by what lies outside the texts: a label, a linked vocabulary, or reviewers."""
        if term.is_name and term.wholeness < _RENAMED and self._synonyms.is_new_name(term):
            term = replace(term, wholeness=_RENAMED)
        if term.stems in self._linked and term.wholeness:
            term = replace(term, wholeness=term.wholeness**0.5)
        indexing, number = self._indexing, term.number
        corrections = (indexing.added, indexing.rejected, indexing.too_general)
        if any(x.indptr[number] < x.indptr[number + 1] for x in corrections):
            term = replace(term, importance=term.importance**0.5)
        return term

    def _pieces(self, terms: list[CandidateTerm]) -> set[Stems]:
        texts = self._found.use.firsts.getnnz(axis=1)
        own = {x.stems: texts[x.number] for x in terms if not x.short}
        return {
            part
            for term in terms
            for part in parts_of(term.stems)
            if part != term.stems and texts[term.number] >= _MOSTLY * own.get(part, np.inf)
        }

    def _abbreviations(self, terms: dict[Stems, CandidateTerm]) -> Iterator[NewTerm]:
        """Those of existing labels."""
        found, known = self._found, self._known
        shorts = list(found.meanings)
        for short, stems in zip(shorts, known.stems_of(shorts), strict=True):
            spelt_out = found.meanings[short]
            concept = self._synonyms.named_by(spelt_out)
            is_free = short.upper() not in known.abbreviated and stems not in known
            if concept is None or not is_free or stems not in terms:
                continue
            term = replace(terms[stems], is_name=True)
            # Without the initials to show it, only the indexers can tell what the brackets mean.
            share = self._indexing.shares(term.number).get(concept, 0)
            is_sure = found.abbreviations[spelt_out].is_spelt_out or share >= _MOSTLY
            # One text does not show what the others mean by it, unless their indexers agree.
            is_confirmed = share >= _MOSTLY and self._indexing.labelled[term.number] > 1
            is_sure &= bool(found.explained[short, spelt_out] > 1 or is_confirmed)
            if is_sure and (quoted := quotes(term, found)) and quoted.label.startswith(short):
                same = self._synonyms.through(concept, spelt_out, 1, "Texts spell it out as")
                score, reason = _synonym_score(term.importance, same.confidence), same.reason
                yield NewTerm(
                    short, known.language, stems, score, [reason], concept, examples=quoted.examples
                )

    def _proposal(self, term: CandidateTerm, may_be_concept: bool) -> NewTerm | None:
        known = self._known
        if known.longer(term.stems) and (term.is_name or len(term.stems) == 1):
            return None
        if self._synonyms.is_trivial(term):
            return None
        same = self._linked.same(term.stems) or self._synonyms.of(term, " ".join(term.stems))
        if same and self._synonyms.is_slip(term, same.concept):
            return None
        if not same and not (may_be_concept and self._is_concept(term)):
            return None
        quoted = quotes(term, self._found)
        if not quoted or self._is_label(quoted.label):
            return None
        is_free = term.short and term.short.upper() not in known.abbreviated
        proposal = NewTerm(
            quoted.label,
            known.language,
            term.stems,
            term.score,
            [],
            variants=[*([term.short] if is_free else []), *quoted.spellings],
            definition=term.definition,
            examples=quoted.examples,
            equivalents=self._linked.equivalents(term.stems),
        )
        if same:
            score = term.wholeness * term.importance * max(term.form, _REWORDED)
            return as_synonym(replace(proposal, score=score), same)
        if not term.is_name:
            proposal.label = as_labels_are(proposal.label, known)
            proposal.variants = [as_labels_are(x, known) for x in proposal.variants]
        if parent := self._linked.parent(term.stems) or self._parents.of(term, proposal.label):
            proposal.parent = parent[0]
            proposal.reasons.append(parent[1])
        for _, times in m.ranked_row(self._indexing.rejected, term.number)[:1]:
            proposal.reasons.append(
                f"Reviewers rejected one descriptor for {times:.0f} texts about it."
            )
        if term.stems in self._linked:
            proposal.reasons.append("A linked vocabulary has it.")
        return proposal

    def _is_concept(self, term: CandidateTerm) -> bool:
        """False for a place, a subject that is only narrowed to one, and a piece of a label."""
        known = self._known
        if known.longer(term.stems):
            return False
        is_ad_hoc = known.has_place(term.stems) and not (term.is_name and term.short)
        is_state = term.is_name and known.has_place(term.stems[-3:]) and len(term.stems) < 7
        is_term = term.score >= LEAST_SCORE and term.wholeness * term.form >= _LEAST_WHOLENESS
        return is_term and not is_ad_hoc and not is_state

    def _is_label(self, written: str) -> bool:
        """Also where the stemmer misses a plural, or the term is written with a prefix."""
        known, lemma = self._known, lemmatizer(self._known.language)
        *first, last = written.lower().split()
        forms = [written, " ".join([*first, lemma(last)])]
        return any(
            x in known or (len(x) == 1 and x[0] in known.heads) for x in known.stems_of(forms)
        )

    def _without_repeats(self, terms: Iterable[NewTerm]) -> Iterator[NewTerm]:
        """The best first. Another spelling of a better new concept becomes a variant of that."""
        known, kept = self._known, dict[str, NewTerm]()
        for term in sorted(terms, key=lambda x: (-x.score, x.label)):
            keys = [term.label.lower()]
            if term.concept is None:
                keys.append(spelling(known.content(known.contracted(term.stems))))
                shorts = [x.lower() for x in term.variants if x.isupper()]
                keys += (f"{short} {known.head(term.stems)}" for short in shorts)
                for short in shorts:
                    kept.setdefault(short, term)
            same = next((kept[x] for x in keys if kept.get(x, term) is not term), None)
            if same is None:
                kept.update(dict.fromkeys(keys, term))
                yield term
            elif same.label.lower() != term.label.lower():
                same.variants.append(term.label)


def as_synonym(term: NewTerm, same: Synonymy) -> NewTerm:
    score = _synonym_score(term.score, same.confidence)
    return replace(term, concept=same.concept, parent=None, score=score, reasons=[same.reason])


def _synonym_score(score: float, confidence: float) -> float:
    """A synonym costs an editor little, so being right counts for more than being frequent."""
    return float(confidence * score**0.4)
