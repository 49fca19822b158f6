"""Does the audit find planted faults? `python benchmarks/planted_faults.py WORKDIR [SEED [MODEL]]`

It audits 15,000 acts under the untouched thesaurus. Then it plants 20 twins, 20 fusions and 20
misplaced descriptors, hides a tenth of the RT links between well-used descriptors, and audits
again. Last it shuffles the labels. With a MODEL.zip, the audit has that model's encoder.
"""

import random
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

from measure import DATA, EUROVOC
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from eurovoc_kg import Corpus, Document, KnowledgeGraph
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.graph.namespaces import PREFIXES
from eurovoc_kg.sources.rdf import read_rdf
from eurovoc_kg.thesaurus.thesaurus import Role

DOCUMENTS, FAULTS, WELL_USED, TOP = 15_000, 20, 30, 40
EV = PREFIXES["ev"]


def skos(name: str) -> NamedNode:
    return NamedNode(PREFIXES["skos"] + name)


class Planter:
    def __init__(self, graph: KnowledgeGraph, documents: list[Document], seed: int) -> None:
        self.chance = random.Random(seed)
        self.thesaurus = graph.thesaurus
        self.triples = {triple for file in read_rdf(EUROVOC, EV) for triple in file}
        self.subjects = [{EV + subject for subject in d.subjects} for d in documents]
        uses = Counter(subject for subjects in self.subjects for subject in subjects)
        live = {iri for iri, n in self.thesaurus.numbers.items() if self.thesaurus.live[n]}
        self.well_used = sorted(iri for iri in live if uses[iri] >= WELL_USED)
        self.synonyms = grouped(
            (self.thesaurus.iris[label.concept], Literal(label.text, language="en"))
            for label in self.thesaurus.labels("en")
            if label.role == Role.ALTERNATIVE
        )
        self.untouched = self.chance.sample(self.well_used, len(self.well_used))

    def linked(self, link: str, iri: str) -> set[str]:
        found = self.thesaurus.linked(link, self.thesaurus.numbers[iri])
        return {self.thesaurus.iris[concept] for concept in found}

    def take(self, unrelated_to: str = "", needs: Callable[[str], object] = bool) -> str:
        domains = self.linked("domains", unrelated_to) if unrelated_to else set()
        found = next(
            iri
            for iri in self.untouched
            if domains.isdisjoint(self.linked("domains", iri)) and needs(iri)
        )
        self.untouched.remove(found)
        return found

    def hang(self, iri: str, parent: str) -> None:
        """Refiles its subtree under the parent too, so that the filing gives nothing away."""
        node, thesaurus = NamedNode(iri), self.thesaurus
        subtree = thesaurus.subtrees([thesaurus.numbers[iri]]).nonzero()[0]
        nodes = [NamedNode(thesaurus.iris[concept]) for concept in subtree]
        for old in map(NamedNode, self.linked("broader", iri)):
            self.triples -= {
                Triple(node, skos("broader"), old),
                Triple(old, skos("narrower"), node),
            }
        self.triples.add(Triple(node, skos("broader"), NamedNode(parent)))
        for moved in nodes:
            self.triples -= self.filing(moved, moved.value)
            self.triples |= self.filing(moved, parent)

    def filing(self, node: NamedNode, like: str) -> set[Triple]:
        schemes = self.linked("microthesauri", like)
        return {Triple(node, skos("inScheme"), NamedNode(scheme)) for scheme in schemes}

    def twin(self, number: int) -> set[str]:
        """Promotes a synonym to a descriptor beside its own, with half of that one's acts."""
        original, twin = self.take(needs=self.synonyms.get), f"{EV}twin{number}"
        node, label = NamedNode(twin), self.chance.choice(self.synonyms[original])
        self.triples.remove(Triple(NamedNode(original), skos("altLabel"), label))
        self.triples |= {
            Triple(node, NamedNode(PREFIXES["rdf"] + "type"), skos("Concept")),
            Triple(node, skos("prefLabel"), label),
            *(
                Triple(node, skos("broader"), NamedNode(x))
                for x in self.linked("broader", original)
            ),
            *self.filing(node, original),
        }
        for subjects in self.subjects:
            if original in subjects and self.chance.random() < 0.5:
                subjects ^= {original, twin}
        return {original, twin}

    def fusion(self) -> set[str]:
        kept = self.take()
        absorbed = self.take(unrelated_to=kept)
        for subjects in self.subjects:
            if absorbed in subjects:
                subjects.remove(absorbed)
                subjects.add(kept)
        return {kept}

    def stray(self) -> set[str]:
        iri = self.take(needs=partial(self.linked, "broader"))
        self.hang(iri, self.take(unrelated_to=iri))
        return {iri}

    def hide_links(self) -> list[set[str]]:
        pairs = [
            (a, b) for a, b in combinations(self.well_used, 2) if b in self.linked("related", a)
        ]
        hidden = self.chance.sample(pairs, len(pairs) // 10)
        for pair in hidden:
            self.triples -= {
                Triple(NamedNode(a), skos("related"), NamedNode(b)) for a, b in (pair, pair[::-1])
            }
        return list(map(set, hidden))

    def by_co_occurrence(self, hidden: list[set[str]]) -> list[set[str]]:
        """The baseline: pairs in different trees with no visible link, by Jaccard's index."""
        uses = Counter(subject for subjects in self.subjects for subject in subjects)
        known = [sorted(subjects & self.thesaurus.numbers.keys()) for subjects in self.subjects]
        shared = Counter(pair for subjects in known for pair in combinations(subjects, 2))
        open_pairs = [
            (count / (uses[a] + uses[b] - count), a, b)
            for (a, b), count in shared.items()
            if count >= 3
            and self.linked("top_terms", a).isdisjoint(self.linked("top_terms", b))
            and (b not in self.linked("related", a) or {a, b} in hidden)
        ]
        return [{a, b} for _, a, b in sorted(open_pairs, reverse=True)]


def named(graph: KnowledgeGraph, kind: str) -> list[set[Any]]:
    columns = ("concept", "other") if kind in ("merge", "related") else ("concept",)
    return [{row[column] for column in columns} for row in graph.query("proposals", only=kind)]


def main(folder: Path, seed: int, model: Path | None) -> None:
    graph = KnowledgeGraph(folder / "kg")
    if model:
        graph.load(model)
    graph.load(EUROVOC)
    documents = random.Random(seed).sample(
        list(Corpus([DATA / "eurlex57k/train.jsonl.gz"])), DOCUMENTS
    )
    planter = Planter(graph, documents, seed)
    untouched = list(map(set, planter.subjects))
    planted = {
        "merge": [planter.twin(number) for number in range(FAULTS)],
        "split": [planter.fusion() for _ in range(FAULTS)],
        "move": [planter.stray() for _ in range(FAULTS)],
    }
    hidden = planter.hide_links()
    serialize(sorted(planter.triples, key=str), folder / "planted.nt", RdfFormat.N_TRIPLES)

    def audit(subjects: list[set[str]]) -> None:
        graph.add(
            *(
                replace(d, subjects=tuple(sorted(s)))
                for d, s in zip(documents, subjects, strict=True)
            )
        )
        graph.audit(topics=5)  # These kinds of proposal do not depend on the topics.

    audit(untouched)
    print("untouched:", {kind: len(named(graph, kind)) for kind in planted}, flush=True)
    graph.load(folder / "planted.nt")
    audit(planter.subjects)
    for kind, faults in planted.items():
        top = named(graph, kind)[:TOP]
        print(f"{kind}: {sum(fault in top for fault in faults)} of {FAULTS} in the top {TOP}")
    for name, pairs in (
        ("proposals", named(graph, "related")),
        ("co-occurrence", planter.by_co_occurrence(hidden)),
    ):
        found = sum(link in pairs[:TOP] for link in hidden)
        print(f"hidden RT links in the top {TOP} by {name}: {found} of {len(hidden)}")
    audit(planter.chance.sample(planter.subjects, DOCUMENTS))
    print("with shuffled labels:", {kind: len(named(graph, kind)) for kind in planted})


if __name__ == "__main__":
    main(
        Path(sys.argv[1]),
        int(sys.argv[2]) if sys.argv[2:] else 0,
        Path(sys.argv[3]) if sys.argv[3:] else None,
    )
