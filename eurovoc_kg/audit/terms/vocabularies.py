"""What linked vocabularies know of a term: its other languages, and its place in ours."""

from collections.abc import Iterable, Sequence

from eurovoc_kg.audit.terms.known import KnownLabels, Stems
from eurovoc_kg.audit.terms.synonyms import Synonymy
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.linking.mapping import Mapping, Origin, Relation
from eurovoc_kg.thesaurus.thesaurus import Role, Thesaurus

# Computed mappings are often wrong below this confidence.
_SURE = 0.9


class LinkedTerms:
    def __init__(
        self, known: KnownLabels, vocabularies: Sequence[Thesaurus], mappings: Iterable[Mapping]
    ) -> None:
        self._ours = ours = known.thesaurus
        self._entries: dict[Stems, tuple[Thesaurus, int]] = {}
        for vocabulary in vocabularies:
            # Only preferred labels: an alternative one often names something narrower.
            labels = [
                x
                for x in vocabulary.labels(known.language)
                if x.role == Role.PREFERRED and vocabulary.live[x.concept]
            ]
            pairs = zip(known.stems_of(x.text for x in labels), labels, strict=True)
            for stems, [label, *homonyms] in grouped(pairs).items():
                if not homonyms:
                    self._entries.setdefault(stems, (vocabulary, label.concept))
        self._language = known.language
        self._mapped = {
            (x.other, x.relation): ours.numbers[x.concept]
            for x in mappings
            if x.holds and (x.origin != Origin.COMPUTED or (x.confidence or 0) >= _SURE)
            if x.concept in ours.numbers and ours.live[ours.numbers[x.concept]]
        }

    def __contains__(self, term: Stems) -> bool:
        return term in self._entries

    def same(self, term: Stems) -> Synonymy | None:
        if term not in self:
            return None
        vocabulary, entry = self._entries[term]
        concept = self._mapped.get((vocabulary.iris[entry], Relation.EXACT))
        reason = "A linked vocabulary has it for a concept that exactly matches this descriptor."
        return None if concept is None else Synonymy(concept, 0.9, reason)

    def parent(self, term: Stems) -> tuple[int, str] | None:
        if term not in self:
            return None
        vocabulary, entry = self._entries[term]
        above = ((vocabulary.iris[x], Relation.EXACT) for x in vocabulary.linked("broader", entry))
        for key in ((vocabulary.iris[entry], Relation.NARROW), *above):
            if key in self._mapped:
                return self._mapped[key], "A linked vocabulary puts it under the parent's match."
        return None

    def equivalents(self, term: Stems) -> dict[str, str]:
        """By language, in those of our thesaurus."""
        if term not in self:
            return {}
        vocabulary, entry = self._entries[term]
        languages = (x for x in self._ours.languages if x and x != self._language)
        return {
            language: label.text
            for language in filter(vocabulary.has_language, languages)
            for label in vocabulary.texts(language)
            if label.concept == entry and label.role == Role.PREFERRED
        }
