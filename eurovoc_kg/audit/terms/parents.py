"""The descriptor that a new concept is a kind of. In doubt there is none."""

from collections import Counter

from eurovoc_kg.audit.terms.candidates import CandidateTerm
from eurovoc_kg.audit.terms.indexing import TermIndexing
from eurovoc_kg.audit.terms.known import KnownLabels
from eurovoc_kg.base import matrices as m
from eurovoc_kg.linking.head_nouns import LANGUAGES, NO_MODIFIERS, heads

_USUALLY = 0.5
_LEAST_SIBLINGS = 3


class Parents:
    def __init__(self, known: KnownLabels, indexing: TermIndexing) -> None:
        self._known, self._indexing, thesaurus = known, indexing, known.thesaurus
        self._by_label = {
            "".join(x): own[0] for x, own in known.concepts.items() if len({*own}) < 2
        }
        self._families = Counter(
            (parent, known.head(labels[0]))
            for concept, labels in known.of_concept.items()
            for parent in thesaurus.linked("broader", concept)
        )

    def of(self, term: CandidateTerm, label: str) -> tuple[int, str] | None:
        """The parent, and a sentence that says why."""
        known, indexing = self._known, self._indexing
        for concept, times in m.ranked_row(indexing.too_general, term.number):
            return (
                concept,
                f"Reviewers found the parent too general for {times:.0f} texts about it.",
            )
        if known.language not in LANGUAGES:
            return None
        first, *rest = label.split()
        if len(rest) == 1 and first.endswith("ing") and known.is_verb(first):
            return None  # Combating terrorism is no kind of terrorism.
        shares = indexing.shares(term.number)
        usual = [x for x, y in shares.items() if y >= _USUALLY and not known.thesaurus.places[x]]
        if NO_MODIFIERS.isdisjoint(term.stems) and known.nucleus(term.stems) == term.stems:
            for head in heads(term.stems, known.language):
                if head in self._by_label:
                    concept = self._by_label[head]
                    # One word has many senses, so only the indexers can confirm it.
                    preferred = known.of_concept[concept][0]
                    is_plain = len(preferred) > 1 and "".join(preferred) == head and not shares
                    if concept in usual or (is_plain and not term.is_name):
                        return concept, "It narrows a label of the parent."
        head = known.head(term.stems)
        above = (x for concept in usual for x in known.thesaurus.linked("broader", concept))
        for concept in (*usual, *above):
            siblings = self._families[concept, head]
            if siblings >= _LEAST_SIBLINGS and known.head(known.of_concept[concept][0]) == head:
                return concept, f"The parent has {siblings} narrower terms with the same noun."
        return None
