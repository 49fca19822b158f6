"""The thesaurus as it was loaded, with a revision worked in."""

from collections import defaultdict
from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg.audit.hierarchy import ancestors
from eurovoc_kg.audit.revision import Revision
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.namespaces import DCT, PREFIXES, RDF, Namespace

_SKOS = Namespace(
    "skos",
    [
        "Concept",
        "altLabel",
        "broader",
        "broaderTransitive",
        "editorialNote",
        "hasTopConcept",
        "hiddenLabel",
        "inScheme",
        "narrower",
        "narrowerTransitive",
        "prefLabel",
        "related",
        "topConceptOf",
    ],
)
_DEPRECATED = NamedNode(PREFIXES["owl"] + "deprecated")
_LABELS = (_SKOS.prefLabel, _SKOS.altLabel, _SKOS.hiddenLabel)
_PROVISIONAL = Literal(
    "The label is provisional: it was made from the documents' words.", language="en"
)


def revised_triples(contents: Contents, revision: Revision) -> Iterator[Triple]:
    segments = contents.state.layers["thesaurus"].segments
    graph = _Graph(
        [quad.triple for segment in segments for quad in contents.objects.quads(segment)]
    )
    _relink(graph, revision)
    for iri, (text, language) in revision.created.items():
        graph.add(iri, RDF.type, _SKOS.Concept)
        graph.add(iri, _SKOS.prefLabel, Literal(text, language=language))
        graph.add(iri, _SKOS.editorialNote, _PROVISIONAL)
    _refile(graph, revision)
    for old, new in revision.merged.items():
        known = {label for kind in _LABELS for label in graph.values(new, kind)}
        for label in sorted(
            {x for kind in _LABELS[:2] for x in graph.values(old, kind)} - known, key=str
        ):
            graph.add(new, _SKOS.altLabel, label)
    for old, heirs in revision.successors.items():
        graph.values(old, _DEPRECATED).clear()
        graph.add(old, _DEPRECATED, Literal(True))
        for heir in heirs:
            graph.add(old, DCT.isReplacedBy, NamedNode(heir))
    return graph.triples()


class _Graph:
    """Triples by subject and predicate, in the order they came."""

    def __init__(self, triples: list[Triple]) -> None:
        self._facts: dict[str, dict[NamedNode, dict[object, None]]] = defaultdict(dict)
        for triple in triples:
            self.add(str(triple.subject)[1:-1], triple.predicate, triple.object)

    def values(self, subject: str, predicate: NamedNode) -> dict[object, None]:
        return self._facts[subject].setdefault(predicate, {})

    def add(self, subject: str, predicate: NamedNode, value: object) -> None:
        self.values(subject, predicate)[value] = None

    def link(
        self, subject: str, predicate: NamedNode, other: str, inverse: NamedNode, present: bool
    ) -> None:
        for start, name, end in ((subject, predicate, other), (other, inverse, subject)):
            if present:
                self.add(start, name, NamedNode(end))
            else:
                self.values(start, name).pop(NamedNode(end), None)

    def drop_everywhere(self, predicate: NamedNode) -> None:
        for facts in self._facts.values():
            facts.pop(predicate, None)

    def subjects(self, predicate: NamedNode, value: NamedNode) -> list[str]:
        return [
            subject for subject, facts in self._facts.items() if value in facts.get(predicate, ())
        ]

    def triples(self) -> Iterator[Triple]:
        for subject, facts in self._facts.items():
            for predicate, values in facts.items():
                yield from (Triple(NamedNode(subject), predicate, value) for value in values)  # type: ignore[arg-type]


def _relink(graph: _Graph, revision: Revision) -> None:
    for pair in sorted(revision.broader ^ revision.broader_before):
        graph.link(pair[0], _SKOS.broader, pair[1], _SKOS.narrower, pair in revision.broader)
    for pair in sorted(revision.related ^ revision.related_before):
        graph.link(pair[0], _SKOS.related, pair[1], _SKOS.related, pair in revision.related)
    if revision.moved:
        # A file's own closure of the hierarchy would now be wrong; it follows from the rest.
        graph.drop_everywhere(_SKOS.broaderTransitive)
        graph.drop_everywhere(_SKOS.narrowerTransitive)


def _refile(graph: _Graph, revision: Revision) -> None:
    """Give each moved concept, and all under it, the schemes of its new parents."""
    parents = revision.parents

    def heads(iri: str) -> list[str]:
        stated = [str(scheme)[1:-1] for scheme in graph.values(iri, _SKOS.topConceptOf)]
        return sorted({*stated, *graph.subjects(_SKOS.hasTopConcept, NamedNode(iri))})

    headed = {iri: heads(iri) for iri in sorted(revision.moved)}
    for iri in headed:
        before = revision.takes_place_of.get(iri, iri)
        is_top = not parents[iri] and iri not in revision.successors
        for scheme in headed.get(before, []) if is_top else headed[iri]:
            graph.link(iri, _SKOS.topConceptOf, scheme, _SKOS.hasTopConcept, is_top)
        if is_top:
            graph.values(iri, _SKOS.inScheme).update(graph.values(before, _SKOS.inScheme))
    moved = {iri for iri in revision.moved if parents[iri]}
    above = {iri: ancestors(iri, parents) for iri in parents}
    below = [iri for iri in above if iri in moved or above[iri] & moved]
    for iri in sorted(below, key=lambda iri: (len(above[iri]), iri)):
        kinds = (_SKOS.inScheme, _SKOS.topConceptOf)
        schemes = {
            s: None for parent in parents[iri] for kind in kinds for s in graph.values(parent, kind)
        }
        if schemes:
            graph.values(iri, _SKOS.inScheme).clear()
            graph.values(iri, _SKOS.inScheme).update(schemes)
