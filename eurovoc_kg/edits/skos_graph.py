"""The loaded thesaurus as statements that can be changed, with a record of what has changed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from eurovoc_kg.graph.namespaces import PREFIXES
from eurovoc_kg.graph.statements import terms_of

Statement = tuple[str, str, str]


def term(name: str) -> str:
    """A prefixed name as N-Triples writes it."""
    prefix, _, local = name.partition(":")
    return f"<{PREFIXES[prefix]}{local}>"


class SkosGraph:
    """Terms are written as in N-Triples, since parsing all of EuroVoc would take much longer."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._facts: dict[str, dict[str, dict[str, None]]] = defaultdict(dict)
        """By predicate, then subject."""
        self._subjects: dict[str, None] = {}
        for subject, predicate, value in map(terms_of, lines):
            self._subjects[subject] = None
            self._facts[predicate].setdefault(subject, {})[value] = None
        self.added: set[Statement] = set()
        self.removed: set[Statement] = set()

    def values(self, subject: str, *predicates: str) -> list[str]:
        return [value for x in predicates for value in self._facts[x].get(subject, ())]

    def pairs(self, predicate: str) -> Iterator[tuple[str, str]]:
        return ((x, value) for x, values in self._facts[predicate].items() for value in values)

    def subjects(self, predicate: str, value: str) -> list[str]:
        return [x for x, values in self._facts[predicate].items() if value in values]

    def uses(self, predicate: str) -> bool:
        return any(self._facts[predicate].values())

    def put(self, subject: str, predicate: str, value: str, present: bool = True) -> None:
        values = self._facts[predicate].setdefault(subject, {})
        if (value in values) == present:
            return
        if present:
            values[value] = self._subjects[subject] = None
        else:
            del values[value]
        done, undone = (self.added, self.removed) if present else (self.removed, self.added)
        statement = subject, predicate, value
        if statement in undone:
            undone.remove(statement)
        else:
            done.add(statement)

    def replace(self, subject: str, predicate: str, values: Collection[str]) -> None:
        for value in [*self.values(subject, predicate), *values]:
            self.put(subject, predicate, value, value in values)

    def drop(self, subject: str) -> None:
        for predicate in list(self._facts):
            self.replace(subject, predicate, ())

    def statements(self) -> Iterator[Statement]:
        """All of them, by subject."""
        for subject in self._subjects:
            for predicate, facts in self._facts.items():
                for value in facts.get(subject, ()):
                    yield subject, predicate, value
