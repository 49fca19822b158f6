"""A change to the thesaurus that an editor accepts or rejects."""

from dataclasses import dataclass, field

from eurovoc_kg.base.language_tags import same_language
from eurovoc_kg.base.messages import counted
from eurovoc_kg.thesaurus.lookup import Lookup, name_keys
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Kind, Label, Role, Thesaurus, local_name

KINDS = ("new-concept", "synonym", "merge", "split", "move", "related", "deprecate")
"""In the order that pages show them. Stored decisions may also be of the kind rarely-used."""


@dataclass(frozen=True)
class Change:
    """Concepts are IRIs, so that it stays valid after the audit. An absent one is empty."""

    code: str
    kind: str
    concept: str
    other: str
    labels: list[str] = field(default_factory=list)
    """The label of the new concept, the synonym, or the label of each part of a split."""
    works: list[list[str]] = field(default_factory=list)
    """For each of those labels, the ids of its works."""
    language: str = "en"
    definition: str = ""
    variants: list[str] = field(default_factory=list)
    equivalents: dict[str, str] = field(default_factory=dict)
    """By language. Only a new concept takes the definition, the variants and these."""

    @property
    def creates(self) -> bool:
        return self.kind in ("split", "new-concept")

    @property
    def is_term(self) -> bool:
        return self.kind in ("new-concept", "synonym")

    @property
    def adds_labels(self) -> bool:
        return self.creates or self.is_term

    @property
    def joins(self) -> bool:
        """Whether `other` replaces `concept`."""
        return self.kind in ("merge", "deprecate", "rarely-used") and bool(self.other)

    @property
    def deprecates(self) -> bool:
        return self.joins or self.kind in ("split", "deprecate")

    @property
    def named(self) -> list[str]:
        return [iri for iri in (self.concept, self.other) if iri]

    def in_words(self, thesaurus: Thesaurus | None, language: str = "en") -> str:
        """Describes the change, such as: merge “pay” into “wages”."""
        concept, other = (name_of(iri, thesaurus, language) for iri in (self.concept, self.other))
        new = " and ".join(f"“{label}”" for label in self.labels)
        return {
            "merge": f"merge {concept} into {other}",
            "split": f"split {concept}" + (f" into {new}" if new else ""),
            "move": f"move {concept} under {other}",
            "related": f"link {concept} and {other} as related",
            "new-concept": f"add {new or 'a concept'}" + (f" under {other}" if self.other else ""),
            "synonym": f"add {new or 'a term'} as a synonym of {concept}",
        }.get(self.kind, f"deprecate {concept}" + (f" for {other}" if self.other else ""))

    def effect(self, lookup: Lookup, language: str = "en") -> str:
        """What follows from the change, in a sentence or two."""
        thesaurus = lookup.thesaurus
        concept, other = (name_of(iri, thesaurus, language) for iri in (self.concept, self.other))
        if self.kind == "new-concept":
            return self._new_concept_effect(lookup, language)
        if self.kind == "move":
            return self._move_effect(thesaurus, language)
        heir = f"{other} takes its links and documents" if self.other else "nothing replaces it"
        return {
            "merge": f"{concept} is deprecated, and {other} takes its labels, links and documents.",
            "split": f"{concept} is deprecated. The parts take its place and documents, and the "
            "first takes its narrower and related descriptors." + self._untranslated(thesaurus),
            "related": "Each gets an RT link to the other.",
            "synonym": f"It becomes a non-preferred label in one language ({self.language}).",
        }.get(self.kind, f"{concept} is no longer used, and {heir}.")

    def promoted_from(self, lookup: Lookup) -> list[Label]:
        """The non-preferred labels of other descriptors that would become descriptors."""
        texts = self.labels if self.creates else ()
        found = (x for text in texts for x in labels_like(lookup, text, self.language))
        iris = lookup.thesaurus.iris
        return [x for x in found if x.role != Role.PREFERRED and iris[x.concept] != self.concept]

    def _move_effect(self, thesaurus: Thesaurus, language: str) -> str:
        def names(link: str, iri: str) -> str:
            number = thesaurus.numbers.get(iri)
            ends = [] if number is None else thesaurus.linked(link, number)
            iris = (thesaurus.iris[x] for x in ends)
            return " and ".join(name_of(x, thesaurus, language) for x in iris if x != self.other)

        left = names("broader", self.concept) or "the top level"
        effect = f"It leaves {left}, together with all that is under it."
        old, new = (names("microthesauri", iri) or "none" for iri in (self.concept, self.other))
        return effect + (f" Its microthesaurus changes from {old} to {new}." if old != new else "")

    def _untranslated(self, thesaurus: Thesaurus) -> str:
        others = [x for x in thesaurus.languages if x and not same_language(x, self.language)]
        if not others:
            return ""
        return (
            f" The parts are labelled in one language only ({self.language}), which leaves "
            f"{counted(len(others), 'other language')} without a live term."
        )

    def _new_concept_effect(self, lookup: Lookup, language: str) -> str:
        given = (("definition", self.definition), ("variants", self.variants))
        carried = [name for name, value in (*given, ("equivalents", self.equivalents)) if value]
        listed = " and ".join(filter(None, (", ".join(carried[:-1]), *carried[-1:])))
        holders = {lookup.thesaurus.label(x.concept, language) for x in self.promoted_from(lookup)}
        is_unfiled = not self.other and Kind.MICROTHESAURUS in lookup.thesaurus.kinds
        return (
            f"It becomes a {'descriptor' if self.other else 'top term'}"
            + (f", with its {listed}." if carried else ".")
            + (" Without a parent, it is in no microthesaurus." if is_unfiled else "")
            + "".join(f" It is then no longer a synonym of “{name}”." for name in sorted(holders))
        )


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def name_of(iri: str, thesaurus: Thesaurus | None, language: str = "en") -> str:
    """A concept's label in quotation marks, or its id if the thesaurus lacks it."""
    if thesaurus is None or iri not in thesaurus.numbers:
        return f"“{local_name(iri)}”"
    return f"“{thesaurus.label(thesaurus.numbers[iri], language)}”"


def labels_like(lookup: Lookup, text: str, language: str) -> list[Label]:
    """The labels of live descriptors that differ from `text` at most in case."""
    [key], found = name_keys([text]), []
    for labels, _, positions in map(lookup.labels, dict.fromkeys((language, UNTAGGED))):
        found += [labels[at] for at in positions.get(key, ())]
    live = lookup.thesaurus.live
    return [x for x in found if live[x.concept] and x.text.casefold() == text.casefold()]
