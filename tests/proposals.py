"""Workspaces whose audit holds proposals that a test chose, and revised thesauri as plain sets."""

import re
from typing import NamedTuple

import pytest
from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from eurovoc_kg import Document, KnowledgeGraph
from eurovoc_kg.graph.namespaces import EKG, PREFIXES, RDFS
from eurovoc_kg.graph.terms import below, describe, owned
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.steps.audit import AUDIT
from tests.support import EX, write_turtle

WORKS = ["work-one", "work-two"]
TERM = "new-concept__fish"
WORDING = f"""
p:{TERM} ekg:definition "A fish that Ottokar sells."@en ; ekg:variant "BH"@en ;
    ekg:equivalent "hareng"@fr ; ekg:example "Brunhilde swims."@en ; ekg:evidence d:work-one ;
    ekg:yearCount p:early, p:late .
p:early ekg:year 2019 ; ekg:documentCount 1 ; ekg:share 0.01 .
p:late ekg:year 2021 ; ekg:documentCount 4 ; ekg:share 0.04 .
p:merge_fish_seafood ekg:evidence d:work-one ; ekg:otherEvidence d:work-two .
"""
CONCEPTS = ["food", "fish", "cod", "seafood", "catch", "trade", "quota", "tariff", "ship"]
BROADER = {
    *((child, "food") for child in ("fish", "seafood", "catch")),
    *((child, "trade") for child in ("quota", "tariff")),
    ("cod", "fish"),
}
RELATED = {("fish", "quota")}
_MORE = """
:ship skos:prefLabel "Schiff"@de ; skos:altLabel "vessel"@en .
:cod skos:prefLabel "Kabeljau"@de . :tariff skos:prefLabel "Zoll"@de .
:sloop a skos:Concept ; skos:prefLabel "sloop"@en ; owl:deprecated true ; dct:isReplacedBy :ship .
"""


@pytest.fixture(scope="session")
def fisheries(tmp_path_factory):
    """A workspace with a proposal of most kinds, beside its thesaurus.ttl. Copy it to write."""
    folder = tmp_path_factory.mktemp("fisheries")
    file = write_thesaurus(folder / "thesaurus.ttl", CONCEPTS, BROADER, RELATED)
    file.write_text(file.read_text() + _MORE)
    graph = KnowledgeGraph(folder / "kg")
    graph.load(file)
    subjects = zip(WORKS, (("catch",), ("catch", "quota")), strict=True)
    graph.add(*(Document(id, f"The text of {id}.", "en", subjects=own) for id, own in subjects))
    codes = [TERM, "synonym_cod", "merge_fish_seafood", "move_ship_trade", "split_catch"]
    propose(folder / "kg", codes, WORDING)
    return folder / "kg"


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


def propose(folder, codes, more="", **named):
    """Replace the audit. A code spells its proposal: `merge_cod_fish`, `new-concept__fish`.

    `more` is Turtle, in which p:CODE is a proposal and d:ID a document.
    """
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
                (EKG.reason, "Many works name Ottokar."),
            )
            for n in range({"split": 2, "new-concept": 1, "synonym": 1}.get(kind, 0)):
                label = Literal(f"Brunhilde {n} {concept or other}", language="en")
                work = draft.mint.document((WORKS[n], "en"))
                part = below(node, "part", n)
                triples += owned(node, EKG.part, part, (RDFS.label, label), (EKG.evidence, work))
        prefixes = {"p": f"{draft.mint.base}proposal/", "ekg": PREFIXES["ekg"]}
        turtle = "".join(f"@prefix {name}: <{iri}> ." for name, iri in prefixes.items())
        turtle += re.sub(r"\bd:([\w-]+)", lambda x: str(draft.mint.document((x[1], "en"))), more)
        triples += (quad.triple for quad in parse(turtle, RdfFormat.TURTLE))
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
