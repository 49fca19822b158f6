"""What is kept in the cache, or known by a short cut, is what the libraries would give."""

from itertools import product
from string import ascii_lowercase

import numpy as np
import pytest
import simplemma
from langcodes.data_dicts import MACROLANGUAGES

from eurovoc_kg.base.language_tags import code_of, same_language, standard_tag
from eurovoc_kg.text import label_tables
from eurovoc_kg.text.common_words import general_frequencies, general_frequency
from eurovoc_kg.text.label_matches import LabelMatcher
from eurovoc_kg.text.lemmas import lemmatizer
from eurovoc_kg.text.letter_sequences import LabelSequences
from eurovoc_kg.text.terms import TermFinder
from eurovoc_kg.text.tokens import tokenize

WORDS = ["fisheries", "geese", "germans", "cafés", "reindexing", "zzxq", "a"]


@pytest.mark.slow
def test_lemmas_and_frequencies_are_the_libraries_own():
    for word in WORDS:
        assert lemmatizer("en")(word) == simplemma.lemmatize(word, "en").lower()
        assert general_frequency("en")(word) == general_frequencies("en").get(word, 0)


def test_kept_tables_of_labels_match_as_new_ones_do(sample, tmp_path, monkeypatch):
    def found(language):
        matcher = LabelMatcher(sample.thesaurus, language, {"of"})
        text = tokenize(["Fishing vessels and aquaculture. Aquakultur und Fischerei."])
        cosines = LabelSequences(matcher.label_tokens, {"of"}).cosines(text, 5)
        return matcher.find(text).concepts.tolist(), cosines.toarray().tolist()

    expected = [found("en"), found("de")]
    assert expected[0][0]
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path))
    monkeypatch.setattr(label_tables, "FEWEST_KEPT", 0)
    assert [found(x) for x in ("en", "de", "en", "de")] == 2 * expected
    assert len(list(tmp_path.glob("tables/labels-*"))) == 4


def test_a_stored_finder_of_terms_still_finds_them():
    hashes = np.array(
        [5060344594790676698, 7008277607313669082, 7662067563551148539], dtype=np.uint64
    )
    finder = TermFinder(["power plant", "café"])
    assert np.array_equal(finder.arrays[0], hashes)
    stored = TermFinder.load([hashes, *finder.arrays[1:]])
    assert stored.find(tokenize(["A café by the power plant, plant power."])).terms.tolist() == [
        1,
        0,
    ]
    assert not len(TermFinder([]).find(tokenize(["power"])).terms)


def test_every_two_letter_code_is_the_language_that_langcodes_says():
    for code in map("".join, product(ascii_lowercase, repeat=2)):
        usual = code_of(standard_tag(code))
        for other in {usual, MACROLANGUAGES.get(code), MACROLANGUAGES.get(usual)} - {None}:
            assert same_language(code, other), (code, other)
    assert not same_language("hr", "sr")
