"""An export's description of itself, in VoID, DCAT and PROV."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from pyoxigraph import NamedNode, Triple

from eurovoc_kg.graph.namespaces import DCT, EKG, PREFIXES, PROV, RDF, RDFS, Namespace
from eurovoc_kg.graph.terms import Minter, Value, below, describe, short_hash

_DCAT = Namespace("dcat", ["Dataset", "Distribution", "distribution"])
_VOID = Namespace(
    "void",
    [
        *("Dataset", "Linkset", "linkPredicate", "objectsTarget", "subjectsTarget", "subset"),
        *("triples", "uriSpace", "vocabulary"),
    ],
)
_LINKING = "|".join(
    [
        re.escape(PREFIXES["skos"]) + "(?:exact|close|broad|narrow|related)Match",
        *(re.escape(PREFIXES[x] + y) for x, y in (("dct", "subject"), ("dct", "language"))),
        *(re.escape(PREFIXES[x] + y) for x, y in (("eli", "realizes"), ("ekg", "eli"))),
    ]
)
_LINK = re.compile(rf"^<(\S+)> <({_LINKING})> <(\S+)> \.$", re.MULTILINE)
_ELI = "http://data.europa.eu/eli/"
_NO_LICENCE = (
    "The publisher has named no licence. The terms of the thesaurus and the documents apply."
)


class Description:
    def __init__(self, mint: Minter, licence: NamedNode | None, title: str | None) -> None:
        self._mint, self._licence, self._title = mint, licence, title
        self.node = mint("dataset")
        self._triples: Counter[str] = Counter()
        """By layer; those of a query are in none."""
        self._links: Counter[tuple[str, str, str]] = Counter()

    def count(self, lines: Sequence[str], layer: str = "") -> None:
        self._triples[layer] += len(lines)
        for subject, predicate, value in _LINK.findall("".join(lines)):
            self._links[self._space(subject), predicate, self._space(value)] += 1

    def triples(self, used: Sequence[str], parameters: Sequence[str]) -> Iterator[Triple]:
        """The description. Read it after all other triples have been counted.

        It names neither the syntax nor the time, so every export of one state has the same triples.
        """
        run, file = (NamedNode(f"{self.node.value}/{part}") for part in ("run", "distribution"))
        licence = self._licence or NamedNode(f"{self.node.value}/licence")
        layers = {self._mint.layer(name): n for name, n in sorted(self._triples.items()) if name}
        yield from describe(
            self.node,
            EKG.Export,
            (RDF.type, _VOID.Dataset),
            (RDF.type, _DCAT.Dataset),
            (DCT.title, self._title or "Knowledge graph of a thesaurus and its documents"),
            (DCT.description, f"Made by eurovoc-kg from the layers {', '.join(used)}."),
            (DCT.license, licence),
            (_DCAT.distribution, file),
            (_VOID.uriSpace, self._mint.base),
            (_VOID.vocabulary, NamedNode(PREFIXES["ekg"])),
            (_VOID.triples, self._triples.total()),
            (PROV.wasGeneratedBy, run),
            *((PROV.wasDerivedFrom, self._mint.layer(name)) for name in used),
            *((_VOID.subset, part) for part in (*layers, *map(self._linkset, sorted(self._links)))),
        )
        yield from describe(
            run,
            EKG.Run,
            (EKG.version, version("eurovoc-kg")),
            *((EKG.parameter, parameter) for parameter in parameters),
        )
        yield from describe(file, _DCAT.Distribution, (DCT.license, licence))
        if not self._licence:
            yield from _detail(licence, DCT.LicenseDocument, (RDFS.comment, _NO_LICENCE))
        for layer, size in layers.items():
            yield from describe(layer, _VOID.Dataset, (_VOID.triples, size))
        yield from self._linksets()

    def _linksets(self) -> Iterator[Triple]:
        spaces = sorted({space for source, _, target in self._links for space in (source, target)})
        datasets = {space: below(self.node, "target", short_hash(space)) for space in spaces}
        for space, dataset in datasets.items():
            if space != self._mint.base:
                yield from _detail(dataset, _VOID.Dataset, (_VOID.uriSpace, space))
        datasets[self._mint.base] = self.node
        for (source, predicate, target), size in sorted(self._links.items()):
            yield from _detail(
                self._linkset((source, predicate, target)),
                _VOID.Linkset,
                (_VOID.subjectsTarget, datasets[source]),
                (_VOID.linkPredicate, NamedNode(predicate)),
                (_VOID.objectsTarget, datasets[target]),
                (_VOID.triples, size),
            )

    def _linkset(self, key: tuple[str, str, str]) -> NamedNode:
        return below(self.node, "linkset", short_hash(*key))

    def _space(self, iri: str) -> str:
        for known in (self._mint.base, _ELI):
            if iri.startswith(known):
                return known
        return iri[: max(map(iri.rstrip("/#").rfind, "/#:")) + 1]


def _detail(node: NamedNode, kind: NamedNode, *facts: tuple[NamedNode, Value]) -> Iterator[Triple]:
    """A node's triples, typed as ours so that `load` leaves them out."""
    return describe(node, kind, (RDF.type, EKG.ExportDetail), *facts)
