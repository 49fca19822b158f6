import pytest
import simplemma

from eurovoc_kg.text.dictionaries import Dictionary


@pytest.mark.parametrize("language", ["en", "ro"])
def test_a_kept_dictionary_answers_as_simplemma_does(language):
    words = ["children", "turkey", "april", "ţările", "țările", "legilor", "zzyzx", "a"]
    expected = [
        (simplemma.is_known(x, language, True), simplemma.lemmatize(x, language, low_memory=True))
        for x in words
    ]
    assert {is_known for is_known, _ in expected} == {True, False}
    for kept in Dictionary(language), Dictionary(language):  # The second is read from the cache.
        assert [(kept.has(x), kept.lemma(x)) for x in words] == expected
