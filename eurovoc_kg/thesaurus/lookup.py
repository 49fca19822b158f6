"""Finding the concept that a person means by an IRI, an id or a label."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property

from eurovoc_kg.errors import InputError
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Kind, Role, Thesaurus, local_name
from eurovoc_kg.wording import first_few

_ID = re.compile(r"[\W\d]*|c_[0-9a-f]+(, .*)?")
Table = dict[str, list[int]]


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


def _without_scheme(iri: str) -> str:
    return iri.removeprefix("http://").removeprefix("https://").rstrip("/")


def _table(pairs: Iterable[tuple[str, int]]) -> Table:
    table: Table = {}
    for name, concept in pairs:
        table.setdefault(name, []).append(concept)
    return table


class Lookup:
    def __init__(self, thesaurus: Thesaurus) -> None:
        self._thesaurus = thesaurus
        self._labels: dict[tuple[str, bool], Table] = {}

    def candidates(self, written: str, language: str = "en") -> list[int]:
        """What `written` may mean: none if it is unknown, several if it is ambiguous.

        A live descriptor is meant rather than an obsolete one, and either rather than a
        microthesaurus, whose codes collide with descriptors' ids.
        """
        kinds = self._thesaurus.kinds
        containers: list[int] = []
        for found in self._readings(written.strip().removeprefix("<").removesuffix(">"), language):
            if found:
                best = min(kinds[concept] for concept in found)
                meant = sorted({concept for concept in found if kinds[concept] == best})
                if best <= Kind.OBSOLETE:
                    return meant
                containers = containers or meant
        return containers

    def one(self, written: str, language: str = "en") -> int:
        found = self.candidates(written, language)
        if not found:
            raise InputError(f"The thesaurus has no concept with the IRI, id or label {written!r}.")
        if len(found) > 1:
            choices = first_few([self._thesaurus.iris[concept] for concept in found])
            raise InputError(f"{written!r} names several concepts. Use one of: {choices}.")
        return found[0]

    def _readings(self, written: str, language: str) -> Iterator[list[int]]:
        if "://" in written or written in self._thesaurus.numbers:
            yield self._iris.get(_without_scheme(written), [])
            return
        yield self._ids.get(written, [])
        yield self._codes.get(written, [])
        # An id that is unknown is not worth reading the labels of every language for.
        if _ID.fullmatch(written):
            return
        name = _folded(written)
        for tags in ([language, UNTAGGED], self._thesaurus.languages):
            for preferred in (True, False):
                yield [c for tag in tags for c in self._by_label(tag, preferred).get(name, [])]

    def _by_label(self, language: str, preferred: bool) -> Table:
        if (language, preferred) not in self._labels:
            roles = (Role.PREFERRED,) if preferred else (Role.ALTERNATIVE, Role.HIDDEN)
            labels = (label for label in self._thesaurus.texts(language) if label.role in roles)
            self._labels[language, preferred] = _table((_folded(x.text), x.concept) for x in labels)
        return self._labels[language, preferred]

    @cached_property
    def _iris(self) -> Table:
        return _table((_without_scheme(iri), n) for iri, n in self._thesaurus.numbers.items())

    @cached_property
    def _ids(self) -> Table:
        return _table((local_name(iri), n) for iri, n in self._thesaurus.numbers.items())

    @cached_property
    def _codes(self) -> Table:
        return _table((code, concept) for concept, code in self._thesaurus.codes)
