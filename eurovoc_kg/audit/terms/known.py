"""What the thesaurus's labels in one language say about words and terms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.linking.head_nouns import COMPOUNDING, HEAD_FIRST
from eurovoc_kg.text.common_words import is_common_word
from eurovoc_kg.text.label_matches import usable_labels
from eurovoc_kg.text.lemmas import general_stop_words
from eurovoc_kg.text.stems import stemmer
from eurovoc_kg.text.tokens import tokenize
from eurovoc_kg.thesaurus.thesaurus import Role, Thesaurus

Stems = tuple[str, ...]
"""A term without its inflection. Two spellings with the same stems are one term."""

_SHORTEST_PART = 4
# Rarer words of the stop lists, such as "against" and "serious", do change the meaning.
_JOINING = 0.005
_OWN_NAME = 6
_SOME, _MANY = 4, 20
_AND = {
    "bg": "и", "cs": "a", "da": "og", "de": "und", "el": "και", "en": "and or", "es": "y e",
    "et": "ja", "fi": "ja", "fr": "et", "hr": "i", "hu": "és", "it": "e ed", "lt": "ir",
    "lv": "un", "nl": "en", "pl": "i", "pt": "e", "ro": "și", "sk": "a", "sl": "in", "sv": "och",
}  # fmt: skip


class KnownLabels:
    def __init__(self, thesaurus: Thesaurus, language: str) -> None:
        self.thesaurus, self.language, self.stem = thesaurus, language, stemmer(language)
        self.labels = usable_labels(thesaurus, language)
        written = [x.split() for x in tokenize(x.text for x in self.labels).phrases()]
        self.words = Counter(word for words in written for word in words)
        self.stems = [tuple(map(self.stem, words)) for words in written]
        """Of each of `labels`."""
        self.concepts = grouped(zip(self.stems, (x.concept for x in self.labels), strict=True))
        # Obsolete descriptors without a successor, domains and microthesauri are not new either.
        others = (x.text for x in thesaurus.labels(language) if not thesaurus.live[x.concept])
        self._taken = self.concepts.keys() | self.stems_of(others)
        # Stop lists also hold words of terms, such as "third". Those often begin or end a label.
        self.edges = Counter(word for words in written for word in {*words[:1], *words[-1:]})
        self.function_words = frozenset(
            word
            for word in (x.strip("'’") for x in general_stop_words(language))
            if self.edges[word] < max(3, self.words[word] / 4) or len(word) < 3
        )
        # A stem may also be that of a noun, as the French "parce" has that of "parc".
        stems = {self.stem(x) for x in self.function_words if x in self.words or self.stem(x) == x}
        long = [x for x in self.concepts if len(x) > 1]
        uses = Counter(stem for x in long for stem in stems.intersection(x))
        self.links = {stem: uses[stem] / max(len(long), 1) for stem in stems}
        """For each function word, the share of the labels of several words that have it."""

    def __contains__(self, term: Stems) -> bool:
        return term in self._taken

    def is_verb(self, word: str) -> bool:
        """Whether a word looks like a participle or an adverb. Only English shows that plainly."""
        is_form = word.endswith(("ing", "ed")) and self.stem(word) != word
        return self.language == "en" and (is_form or word.endswith("ly"))

    def longer(self, term: Stems) -> list[Stems]:
        """The labels that the term is a part of."""
        return self._by_part.get(term, [])

    @cached_property
    def _by_part(self) -> dict[Stems, list[Stems]]:
        return grouped((part, label) for label in self.concepts for part in parts_of(label))

    def has_place(self, term: Stems) -> bool:
        return not self.places.isdisjoint(parts_of(term))

    def stems_of(self, texts: Iterable[str]) -> list[Stems]:
        return [tuple(x.split()) for x in tokenize(texts).rewritten(self.stem).phrases()]

    def content(self, term: Stems) -> Stems:
        """The term without the function words that usually join the words of a label."""
        return tuple(stem for stem in term if self.links.get(stem, 0) < _JOINING)

    def nucleus(self, term: Stems) -> Stems:
        """The term up to its first complement: "European agency" in "European agency for rail"."""
        for at, stem in enumerate(term[1:], start=1):
            if stem in self.links and stem not in self.conjunctions:
                return term[:at]
        return term

    def head(self, term: Stems) -> str:
        """The noun that says what kind of thing the term is. Of a compound, its known ending."""
        head = self._head_word(term)
        if self.language in COMPOUNDING and head not in self.heads:
            endings = (head[at:] for at in range(3, len(head) - _SHORTEST_PART + 1))
            return next((ending for ending in endings if ending in self.heads), head)
        return head

    def _head_word(self, term: Stems) -> str:
        return self.nucleus(term)[0 if self.language in HEAD_FIRST else -1]

    @cached_property
    def conjunctions(self) -> set[str]:
        return {self.stem(word) for word in _AND.get(self.language, "").split()}

    @cached_property
    def heads(self) -> Counter[str]:
        """How many labels have each head noun, apart from the names of places."""
        pairs = zip(self.labels, self.stems, strict=True)
        places = self.thesaurus.places
        return Counter(self._head_word(x) for label, x in pairs if x and not places[label.concept])

    @cached_property
    def stem_uses(self) -> Counter[str]:
        return Counter(stem for label in self.concepts for stem in label)

    def contracted(self, term: Stems) -> Stems:
        """With a label's initials for its words, where many labels have those: "EU law"."""
        for at, end in combinations(range(len(term) + 1), 2):
            if at + 1 < end < at + len(term) and term[at:end] in self.concepts:
                initials = "".join(stem[0] for stem in self.content(term[at:end]))
                if self.stem_uses[initials] >= _MANY and initials not in self.links:
                    return (*term[:at], self.stem(initials), *term[end:])
        return term

    @cached_property
    def last_words(self) -> Counter[str]:
        """Of the preferred labels, as they are written."""
        preferred = (x.text.split() for x in self.labels if x.role == Role.PREFERRED)
        return Counter(words[-1] for words in preferred if words)

    @cached_property
    def first_words(self) -> set[str]:
        """Those that many labels begin with, such as "European"."""
        return {x for x, n in Counter(x[0] for x in self.concepts if x).items() if n >= _MANY}

    @cached_property
    def places(self) -> set[Stems]:
        return {x for x, own in self.concepts.items() if self.thesaurus.places[own[0]]}

    @cached_property
    def names(self) -> set[int]:
        """The descriptors whose preferred labels have several words with a capital."""
        pairs = zip(self.labels, self.stems, strict=True)
        preferred = (label for label, stems in pairs if label.role == Role.PREFERRED and stems)
        return {x.concept for x in preferred if sum(map(str.istitle, x.text.split())) > 1}

    @cached_property
    def kinds_of_names(self) -> set[str]:
        """The nouns of which the thesaurus names many: agency, fund, treaty."""
        named = (x for x in self.names if not self.thesaurus.places[x])
        nouns = Counter(self.head(self.of_concept[x][0]) for x in named)
        return {noun for noun, names in nouns.items() if names >= _SOME}

    @cached_property
    def abbreviated(self) -> dict[str, list[int]]:
        """The descriptors of each label of one word with a capital, by that word in capitals."""
        words = (x for x in self.labels if " " not in x.text and not x.text.islower())
        return grouped((x.text.upper(), x.concept) for x in words)

    @cached_property
    def short_names(self) -> set[str]:
        """Labels such as EUROPOL. Bodies share their initials, but not such a name."""
        places, language = self.thesaurus.places, self.language
        return {
            name
            for name, [concept, *_] in self.abbreviated.items()
            if len(name) >= _OWN_NAME and not places[concept]
            if self.words[name.lower()] < _SOME and not is_common_word(name, language)
        }

    @cached_property
    def of_concept(self) -> dict[int, list[Stems]]:
        """Each descriptor's labels, the preferred one first."""
        pairs = sorted(zip(self.labels, self.stems, strict=True), key=lambda x: x[0].role)
        return grouped((label.concept, stems) for label, stems in pairs if stems)

    @cached_property
    def exchanges(self) -> Counter[frozenset[str]]:
        """For two words, such as aid and support: how many descriptors have a label with each."""
        pairs = Counter[frozenset[str]]()
        for labels in self.of_concept.values():
            contents = {self.content(label) for label in labels}
            pairs.update({x for a, b in combinations(contents, 2) if (x := difference(a, b))})
        return pairs


def spelling(term: Stems) -> str:
    """The same for "cyber security" and "cybersecurity", and for -ise and -ize."""
    return "".join(term).replace("iz", "is")


def parts_of(term: Stems) -> Iterator[Stems]:
    """Each run of its words, and the term itself."""
    return (term[a:b] for a, b in combinations(range(len(term) + 1), 2))


def difference(first: Sequence[str], second: Sequence[str]) -> frozenset[str]:
    """The two words in which terms of several words differ. Empty if they differ otherwise."""
    differing = frozenset(first) ^ frozenset(second)
    is_one_each = len(differing) == 2 and len(set(first)) == len(set(second)) > 1
    return differing if is_one_each else frozenset()
