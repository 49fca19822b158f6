import shutil

import pytest

from eurovoc_kg import Document, KnowledgeGraph
from tests.support import write_turtle

EV = "http://eurovoc.europa.eu/"
THESAURUS = """
ev:100155 a skos:Concept ; skos:inScheme ev:domains ; skos:notation "72" ; skos:prefLabel "72 GEOGRAPHY"@en .
ev:100277 a skos:ConceptScheme ; skos:notation "7206" ; skos:prefLabel "7206 Europe"@en .
ev:1 a skos:Concept ; skos:prefLabel "fisheries"@en, "pêche"@fr, "рибарство"@bg ; skos:altLabel "fishing"@en .
ev:2 a skos:Concept ; skos:broader ev:1 ; skos:prefLabel "cod"@en, "cabillaud"@fr, "dorsz łowiony"@pl .
ev:3 a skos:Concept ; skos:prefLabel "wheat"@en, "blé"@fr .
ev:4 a skos:Concept ; owl:deprecated true ; dct:isReplacedBy ev:3 ; skos:prefLabel "corn"@en .
ev:5 a skos:Concept ; skos:topConceptOf ev:100277 ; skos:prefLabel "Norway"@en, "Norvège"@fr .
ev:6 a skos:Concept ; skos:prefLabel "oils, fats; R&D"@en .
"""
DOCUMENTS = [
    Document("a", "The cod quota falls.", "en", "Cod <quota> & hake", "2020-01-31", ("cod",)),
    Document("a", "Le quota baisse.", "fr", "Quota de l'été", "2020-01-31", ("cod",)),
    Document("0012", "The wheat harvest is good.", "en", "=1+1", "2021-06", ("corn", "whales")),
    Document("3-4", "Wheat, wheat and more wheat.", "en"),
    Document("32016R0001", "Norway and its cod.", "en", "Regulation (EU) 2016/1 on cod", "2016"),
]


@pytest.fixture(scope="session")
def library_folder(made_once, tmp_path_factory):
    def make(graph):
        graph.load(write_turtle(tmp_path_factory.mktemp("library") / "t.ttl", THESAURUS))
        graph.add(*DOCUMENTS)

    return made_once("library", make)


@pytest.fixture
def library(library_folder, tmp_path):
    """A small workspace with EuroVoc's IRIs, to write in."""
    return KnowledgeGraph(shutil.copytree(library_folder, tmp_path / "kg"))


def subjects(graph):
    """The ids of each document's dct:subject, by id and language."""
    found = {}
    pattern = "?d dct:identifier ?id ; ekg:language ?language ; dct:subject ?c"
    for row in graph.query(f"SELECT * {{ {pattern} }} ORDER BY ?c"):
        found.setdefault(f"{row['id']} {row['language']}", []).append(row["c"].removeprefix(EV))
    return found
