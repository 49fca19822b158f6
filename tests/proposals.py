"""Workspaces whose audit holds proposals that a test chose, and revised thesauri as plain sets."""

from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, parse

from eurovoc_kg import Document, KnowledgeGraph
from eurovoc_kg.graph.namespaces import EKG, RDFS
from eurovoc_kg.graph.terms import below, describe, owned
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.steps.audit import AUDIT
from tests.support import EX, write_turtle

WORKS = ["work-one", "work-two"]


def write_thesaurus(path, concepts, broader, related):
    lines = [':scheme a skos:ConceptScheme ; skos:prefLabel "scheme"@en .']
    for name in concepts:
        place = "inScheme" if any(child == name for child, _ in broader) else "topConceptOf"
        lines.append(
            f':{name} a skos:Concept ; skos:prefLabel "{name}"@en ; skos:{place} :scheme .'
        )
    lines += [f":{a} skos:broader :{b} ." for a, b in sorted(broader)]
    lines += [f":{a} skos:related :{b} ." for a, b in sorted(related)]
    return write_turtle(path, "\n".join(lines))


def workspace(folder, concepts, broader, related):
    graph = KnowledgeGraph(folder / "kg")
    graph.load(write_thesaurus(folder / "thesaurus.ttl", concepts, broader, related))
    graph.add(*(Document(id, f"The text of {id}.", "en") for id in WORKS))
    return folder / "kg"


def propose(folder, codes, **named):
    """Replace the audit. A code spells its proposal: `merge_cod_fish`, `new-concept__fish`."""
    with Workspace(folder).write() as draft:
        triples = []
        for code, spelt in ({code: code for code in codes} | named).items():
            kind, concept, other = [*spelt.split("_"), ""][:3]
            node = draft.mint("proposal", code)
            triples += describe(
                node,
                EKG.Proposal,
                (EKG.code, code),
                (EKG.kind, kind),
                (EKG.concept, NamedNode(EX + concept) if concept else None),
                (EKG.other, NamedNode(EX + other) if other else None),
                (EKG.score, 0.5),
                (EKG.stability, 0.5),
                (EKG.reason, "Many works name Ottokar."),
            )
            for n in range({"split": 2, "new-concept": 1}.get(kind, 0)):
                label = Literal(f"Brunhilde {n} {concept or other}", language="en")
                work = draft.mint.document((WORKS[n], "en"))
                part = below(node, "part", n)
                triples += owned(node, EKG.part, part, (RDFS.label, label), (EKG.evidence, work))
        draft.put("audit", AUDIT.recipe(draft), [draft.objects.put_triples(triples)])


class Links(NamedTuple):
    broader: set
    related: set
    replaced: set
    labels: set


def links_in(file):
    """By the concepts' short names. RT links are unordered."""
    found = {name: set() for name in ("broader", "related", "isReplacedBy", "prefLabel")}
    for quad in parse(path=file):
        name = quad.predicate.value.replace("#", "/").split("/")[-1]
        pair = quad.subject.value.split("/")[-1], quad.object.value.split("/")[-1]
        if name in found:
            found[name].add(frozenset(pair) if name == "related" else pair)
    return Links(*found.values())


def errors_in(file):
    """What `check` finds wrong with a thesaurus."""
    graph = KnowledgeGraph(file.with_suffix(".kg"))
    graph.load(file)
    graph.check()
    return graph.query(
        'SELECT ?check ?c { ?f ekg:check ?check ; ekg:concept ?c . ?check ekg:severity "error" }'
    ).terms
