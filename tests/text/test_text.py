import pytest
from scipy.stats import chi2_contingency

from eurovoc_kg import Document, InputError
from eurovoc_kg.base import matrices as m
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.keyness import log_likelihood
from eurovoc_kg.text.lemmas import general_stop_words
from eurovoc_kg.text.relevance import Terms
from eurovoc_kg.text.tagging import paper_cleaning
from eurovoc_kg.text.terms import TermFinder
from eurovoc_kg.text.tokens import token_spans, tokenize
from eurovoc_kg.text.vocabulary import choose_terms, content_lemmas, corpus_stop_words

# Frequency in a text of 300 words, frequency in 100 million, and keyness (Steinberger et al. 2003).
SLIDES = [
    (3, 5, 65.26),
    (7, 11231, 59.81),
    (3, 22, 57.50),
    (4, 2342, 42.17),
    (3, 437, 39.94),
    (3, 752, 36.69),
    (4, 12738, 28.69),
    (4, 18418, 25.78),
    (2, 443, 24.95),
]


@pytest.mark.parametrize(("count", "reference", "published"), SLIDES)
def test_the_slides_keyness_table(count, reference, published):
    assert log_likelihood(count, 300, reference, 10**8) == pytest.approx(published, rel=0.025)


def test_keyness_is_the_g_test_with_a_sign():
    expected = chi2_contingency([[9, 91], [20, 980]], correction=False, lambda_="log-likelihood")
    assert log_likelihood(9, 100, 20, 1000) == pytest.approx(expected.statistic)
    assert log_likelihood(20, 1000, 9, 100) == pytest.approx(-expected.statistic)


def lemmas(*texts, language="en"):
    return content_lemmas(tokenize(texts), language, general_stop_words(language))


def test_lemmas_without_stop_words():
    assert lemmas("They are Transporting the 12 vessels (a) of 1408/71").phrases() == [
        "transport vessel 1408/71"
    ]
    assert lemmas("Les pêcheurs", language="fr").phrases() == ["pêcheur"]
    assert lemmas("Sajd", language="mt").phrases() == ["sajd"]


def test_terms_do_not_cross_punctuation_or_texts():
    finder = TermFinder(["plant", "power plant", "nuclear power plant"])
    texts = ["A nuclear power-plant.", "power, plant power", "plant"]
    tokens = tokenize(texts)
    found, whole = finder.find_in_order(tokens)
    assert tokens.owners(found.positions).tolist() == [0, 0, 0, 1, 2]
    assert found.terms.tolist() == [2, 1, 0, 0, 0]
    assert whole.tolist() == [True, False, False, True, True]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("At COP28 a cop spoke of Euro 6.", ["COP28"]),
        ("Euro 5 engines, and Euro 5 cars at COP27", ["Euro 5"]),
        ("Freedom, security and justice", ["freedom, security and justice"]),
        ("The sea fish market", ["sea fish", "fish market"]),
        ("", []),
    ],
)
def test_followed_terms_keep_their_digits_and_commas(text, terms):
    wanted = ["COP28", "Euro 5", "freedom, security and justice", "sea fish", "fish market", "&"]
    assert Terms([*wanted, "fish"], "en").relevance(Document("x", text)).terms == terms


def test_positions_lead_back_to_characters():
    text = "İn 1994, the power plant."
    found = TermFinder(["power plant"]).find(tokenize([text]))
    spans, start = token_spans(text), found.positions[0]
    assert text[spans[start][0] : spans[start + 1][1]] == "power plant"


def test_multi_word_terms_come_from_the_corpus_and_the_thesaurus():
    texts = ["nautical miles"] * 5 + ["simplification of formalities"] * 2 + ["red car"] * 2
    terms = choose_terms(lemmas(*texts), {"simplification formality": 2, "seen once": 1})
    assert [term for term in terms if " " in term] == ["nautical mile", "simplification formality"]


def test_corpus_stop_words():
    counts = m.from_rows([[0, 1]] * 30 + [[0]] * 70, 2)
    assert corpus_stop_words(m.column_counts(counts), 100).tolist() == [True, False]


@pytest.mark.slow
def test_the_papers_cleaning_with_the_real_pipeline():
    pytest.importorskip("en_core_web_sm")
    text = "The old vessels quickly landed 12 tonnes of fish in Spain under point b of annex R2D2."
    (cleaned,) = paper_cleaning(BatchedDocuments.of([Document("x", text, "en")])).phrases()
    assert cleaned.startswith("old vessel quickly tonne fish point")
    assert not {"b", "r", "spain"} & set(cleaned.split())


def test_the_papers_cleaning_is_for_english():
    with pytest.raises(InputError, match="documents in fr"):
        paper_cleaning(BatchedDocuments.of([Document("x", "texte", "fr")]))
