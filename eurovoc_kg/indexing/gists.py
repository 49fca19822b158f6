"""The few words that say what a document is about. Encoding all of it would take far longer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eurovoc_kg.base.dicts import RecentResults, grouped
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.indexing.features import Featurizer
from eurovoc_kg.indexing.genres import formalities
from eurovoc_kg.indexing.layout import SHORT_LINE
from eurovoc_kg.indexing.reading import SURE, covered, minor_words, read, runs_with
from eurovoc_kg.text.analysis import Chunk
from eurovoc_kg.text.common_words import general_frequency
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.text.tokens import Case, token_spans
from eurovoc_kg.text.words import LETTERS

GISTS_KEPT = 4000
_LONGEST_HEADING, _LONGEST_TEXT = 600, 8000
_OPENING_CHARACTERS = 300
_LETTERHEAD_LINES = 3
_SHORTEST_TEXT = 80
_KEYWORDS = 10
# The IDF of a word in one heading of 50: "amending", "certain", "relevance".
_FORMULA_IDF = 4.9
_NAME_WEIGHT = 0.2
_HALF_WEIGHT = 300


class Gist(NamedTuple):
    topic: str
    """The heading without its formulae: the kind of text, its authors, numbers and dates."""
    keywords: str
    """The text's most telling words, as written. Empty for a bare title."""


_Finder = Callable[[list[Document], Featurizer], list[str]]


def gists_of(documents: Sequence[Document], featurizer: Featurizer) -> list[Gist]:
    keywords = _remembered(_keywords, documents, featurizer)
    return list(map(Gist, topics_of(documents, featurizer), keywords))


def topics_of(documents: Sequence[Document], featurizer: Featurizer) -> list[str]:
    """Only the gists' topics, which take a fifth of the time."""
    return _remembered(_topics, documents, featurizer)


def _remembered(find: _Finder, documents: Sequence[Document], featurizer: Featurizer) -> list[str]:
    def by_language(new: list[Document]) -> list[str]:
        found: dict[Document, str] = {}
        for own in grouped((x.language, x) for x in new).values():
            found.update(zip(own, find(own, featurizer), strict=True))
        return [found[x] for x in new]

    openings = [
        Document("", x.text[:_LONGEST_TEXT], x.language, x.title[:_LONGEST_HEADING])
        for x in documents
    ]
    return _recent(featurizer.space, find).of(openings, by_language)


@lru_cache(maxsize=2)
def _recent(space: TermSpace, find: _Finder) -> RecentResults[Document, str]:
    return RecentResults(GISTS_KEPT)


def _topics(documents: list[Document], featurizer: Featurizer) -> list[str]:
    headings = [x.title or _opening(x.text) for x in documents]
    space, language = featurizer.space, documents[0].language
    chunk = Chunk.of([Document("", heading, language) for heading in headings])
    tokens, (matches, mentions, genre) = chunk.tokens, read(space, chunk)
    spans = list(map(token_spans, headings))
    starts = (text[a : a + 1] for text, own in zip(headings, spans, strict=True) for a, _ in own)
    figure = np.array([start.isdigit() for start in starts])
    common = (mentions.weights > SURE) & (featurizer.idf[1][mentions.terms] < _FORMULA_IDF)
    formula = np.zeros(len(figure), dtype=bool)
    formula[mentions.firsts[common & (mentions.firsts == mentions.lasts)]] = True
    formula &= ~covered(matches, ~formalities(space.thesaurus)[matches.concepts])
    # A run of such words is dropped if it names a genre, or has two that are not minor.
    members = minor_words(space, chunk) | formula | genre | figure
    dropped = runs_with(tokens, members, 2 * genre + (formula | figure), least=2)
    return list(map(_without, headings, spans, np.split(dropped, tokens.starts[1:-1])))


def _opening(text: str) -> str:
    """The start of a text, after its letterhead if it has one."""
    lines = list(filter(str.strip, text.splitlines()))
    prose = (n for n, line in enumerate(lines) if len(line) > SHORT_LINE and not line.isupper())
    first = next(prose, 0)
    return "\n".join(lines[first if first >= _LETTERHEAD_LINES else 0 :])[:_OPENING_CHARACTERS]


def _without(text: str, spans: list[tuple[int, int]], dropped: Array) -> str:
    """The text without these tokens, unless no word would be left."""
    cuts = [0, *(end for at in np.flatnonzero(dropped) for end in spans[at]), len(text)]
    pieces = (text[a:b] for a, b in zip(cuts[::2], cuts[1::2], strict=True))
    rest = " ".join(" ".join(filter(LETTERS.search, pieces)).split()) or text
    return (
        rest.lower() if rest.isupper() and " " in rest else rest
    )  # The encoder misreads capitals.


def _keywords(documents: list[Document], featurizer: Featurizer) -> list[str]:
    space, language = featurizer.space, documents[0].language
    texts = [x.text if len(x.text) >= _SHORTEST_TEXT else "" for x in documents]
    if not any(texts):
        return texts
    stop_words, frequency = space.stop_words(language), general_frequency(language)
    chunk = Chunk.of([replace(x, text=text) for x, text in zip(documents, texts, strict=True)])
    tokens, (matches, mentions, genre) = chunk.tokens, read(space, chunk)
    # A word must be rare both in everyday language and in the training documents.
    usable = np.array([len(x) > 3 and x.isalpha() and x not in stop_words for x in tokens.words])
    shares = np.array(list(map(frequency, tokens.words)))
    rarities = (usable * -np.log10(1000 * np.maximum(shares, 3e-7)))[tokens.numbers]
    single = (mentions.firsts == mentions.lasts) & (mentions.weights > SURE)
    in_corpus = 0.8 * (featurizer.idf[0][mentions.terms[single]] - 1.5)
    np.minimum.at(rarities, mentions.firsts[single], in_corpus)
    weights = 1 / (1 + tokens.offsets(np.arange(len(rarities))) / _HALF_WEIGHT)
    weights *= np.where(tokens.cases == Case.CAPITAL, 1 if language == "de" else _NAME_WEIGHT, 1)
    weights[matches.names] *= _NAME_WEIGHT if language == "de" else 1
    weights[matches.misleading | genre] = 0
    keywords = []
    for text, a, b in zip(texts, tokens.starts, tokens.starts[1:], strict=False):
        words, first, word = np.unique(tokens.numbers[a:b], return_index=True, return_inverse=True)
        scores = np.log1p(np.bincount(word, weights[a:b])) * rarities[a:b][first]
        best = np.lexsort((first, -scores))[: min(_KEYWORDS, np.sum(scores > 0))]
        keywords.append(text and ", ".join(tokens.words[n] for n in words[best]))
    return keywords
