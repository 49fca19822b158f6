"""A query says so when a parameter is missing, is ambiguous or matches nothing."""

import logging

import pytest

from eurovoc_kg import InputError


def test_a_parameter_without_a_default_is_needed_in_any_query(small):
    with pytest.raises(InputError, match="needs --param concept"):
        small.query("SELECT * { VALUES ?concept { } ?below skos:broader ?concept }")


@pytest.mark.parametrize(
    ("query", "parameters", "note"),
    [
        ("subtree", {"concept": "5641"}, "also fits 5641 produce"),
        ("document", {"id": "z"}, "no document with the id 'z'"),
        ("SELECT * { ?d a ekg:Documnet }", {}, "Did you mean ekg:Document?"),
        ("subtree", {"concept": "cod"}, ""),
    ],
)
def test_notes(small, caplog, query, parameters, note):
    with caplog.at_level(logging.INFO, "eurovoc_kg"):
        small.query(query, **parameters)
    assert note in caplog.text and bool(note) == bool(caplog.text)
