import pytest

from eurovoc_kg import KnowledgeGraph
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.document_subjects import document_subjects
from eurovoc_kg.graph.workspace import Workspace

EXPECTED = """SELECT ?id ?language ?concept ?score {
  ?document dct:identifier ?id ; ekg:language ?language .
  { ?document dct:subject ?concept BIND(1 AS ?score) } UNION {
    ?document ekg:suggestion [ ekg:selected true ; ekg:concept ?concept ; ekg:score ?score ] .
    FILTER NOT EXISTS { ?document dct:subject ?any }
    FILTER NOT EXISTS { ?confirmation ekg:confirmed ?document }
  }
}"""


def found_and_expected(folder):
    contents = Contents(Workspace(folder).read())
    keys, iris = list(contents.fingerprints), contents.thesaurus.iris
    cells = document_subjects(contents).todok().items()
    found = {(*keys[row], iris[x], round(float(score), 4)) for (row, x), score in cells}
    return found, {tuple(row.values()) for row in KnowledgeGraph(folder).query(EXPECTED)}


@pytest.mark.slow
def test_suggestions_count_until_people_have_spoken_also_in_a_stale_layer(copy):
    before, expected = found_and_expected(copy)
    assert before == expected
    first, second, *_ = sorted({(id, language) for id, language, _, score in before if score < 1})
    graph = KnowledgeGraph(copy)
    graph.confirm(first[0], [], language=first[1])
    graph.remove(max(id for id, *_ in before if id not in (first[0], second[0])))
    after, expected = found_and_expected(copy)
    assert after == expected
    assert {row[:2] for row in after} & {first, second} == {second}
