"""Writes a revision's labels as the thesaurus writes its own: in SKOS, in SKOS-XL or in both."""

from collections.abc import Iterator

from pyoxigraph import Literal

from eurovoc_kg.audit.changes import Change
from eurovoc_kg.audit.revision import Revision
from eurovoc_kg.base.language_tags import closest
from eurovoc_kg.edits.skos_graph import SkosGraph, term
from eurovoc_kg.graph.terms import Minter, short_hash

_PREFERRED, _ALTERNATIVE, _HIDDEN = _ROLES = ("prefLabel", "altLabel", "hiddenLabel")
_FORM = term("skosxl:literalForm")


class LabelWriter:
    def __init__(self, graph: SkosGraph, revision: Revision, mint: Minter) -> None:
        self._graph, self._revision, self._mint = graph, revision, mint
        plain = [
            label
            for node, label in graph.pairs(term("skos:prefLabel"))
            if node[1:-1] in revision.plan.thesaurus.numbers
        ]
        self._is_extended = graph.uses(term("skosxl:prefLabel"))
        self._is_plain = bool(plain) or not self._is_extended
        labels = (*plain, *(label for _, label in graph.pairs(_FORM)))
        self._tags = sorted({x.rpartition('"')[2][1:] for x in labels if x[-1] not in '">'})

    def write(self) -> None:
        revision = self._revision
        for change in revision.applied:
            self._take_promoted(change)
        for iri, (label, change) in revision.created.items():
            self._add(iri, _PREFERRED, self._literal(label, change.language))
            for language, text in revision.further_labels(change):
                role = _ALTERNATIVE if language == change.language else _PREFERRED
                self._add(iri, role, self._literal(text, language))
            if change.definition:
                definition = self._literal(change.definition, change.language)
                self._graph.put(f"<{iri}>", term("skos:definition"), definition)
        for change in revision.applied:
            if change.kind == "synonym":
                self._add(
                    change.concept, _ALTERNATIVE, self._literal(change.labels[0], change.language)
                )
        for old, new in revision.merged.items():
            for label in sorted(set(self._labels(old, _PREFERRED, _ALTERNATIVE))):
                self._add(new, _ALTERNATIVE, label)

    def _literal(self, text: str, language: str) -> str:
        """With the tag that the file uses for this language, such as en-gb."""
        tag = closest(language, self._tags) or language
        return str(Literal(text, language=tag if tag and self._tags else None))

    def _labels(self, iri: str, *roles: str) -> Iterator[str]:
        for role in roles:
            yield from self._graph.values(f"<{iri}>", term(f"skos:{role}"))
            for node in self._graph.values(f"<{iri}>", term(f"skosxl:{role}")):
                yield from self._graph.values(node, _FORM)

    def _add(self, iri: str, role: str, label: str) -> None:
        if label in self._labels(iri, *_ROLES):  # SKOS allows a text only one role.
            return
        if self._is_plain:
            self._graph.put(f"<{iri}>", term(f"skos:{role}"), label)
        if self._is_extended:
            node = str(self._mint("label", short_hash(iri, label)))
            self._graph.put(f"<{iri}>", term(f"skosxl:{role}"), node)
            self._graph.put(node, term("rdf:type"), term("skosxl:Label"))
            self._graph.put(node, _FORM, label)

    def _take_promoted(self, change: Change) -> None:
        """Remove the synonyms that become descriptors."""
        graph, plan = self._graph, self._revision.plan
        for concept, _, text in change.promoted_from(plan.lookup):
            holder = f"<{plan.thesaurus.iris[concept]}>"
            written = {self._literal(text, change.language), str(Literal(text))}
            for role in (_ALTERNATIVE, _HIDDEN):
                for label in written:
                    graph.put(holder, term(f"skos:{role}"), label, False)
                for node in graph.values(holder, link := term(f"skosxl:{role}")):
                    if written.intersection(graph.values(node, _FORM)):
                        graph.put(holder, link, node, False)
                        if not any(graph.subjects(term(f"skosxl:{x}"), node) for x in _ROLES):
                            graph.drop(node)
