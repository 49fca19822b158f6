"""How alike the labels of two vocabularies are in one language."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.text.stems import stemmer
from eurovoc_kg.text.words import WORD
from eurovoc_kg.thesaurus.thesaurus import Label, Role, Thesaurus

Pair = tuple[int, int]
"""One of our concepts, and one of the other vocabulary."""
PAIRS_AT_ONCE = 5000

_WORD = re.compile(rf"{WORD.pattern}[+#]*")
_QUALIFIER = re.compile(r"\s*[(\[][^()\[\]]*[)\]]")
# A class's code before its name, as in "V.03.04  Production" or "01.2 Growing of crops".
_CODE = re.compile(r"(?:[A-Z]{0,2}\.?\d+(?:\.\d+)+\s|[A-Z]\.\d+\s|(?:[A-Z]|\d+)\s\s)\s*(?=\S)")
_BRITISH = re.compile(r"(?<=\w{3}[iy])s(?=e$|e[dr]$|ing$|ation)|(?<=\w{2}o)u(?=r)|(?<=gram)me$")
_NEGATION = re.compile("non|anti|de|dis|un")
# Articles, and the words for "of".
_FILLERS = {
    "de": "das der des die von",
    "en": "a an of s the",
    "es": "de del el la las los",
    "fr": "d de des du l la le les",
    "it": "d degli dei del dell della delle dello di il l la",
    "nl": "de het van",
    "pt": "da das de do dos",
}
_LONGEST_ACRONYM = 5
_NEAREST = 5
_LEAST_COSINE = 0.55
# A label that this many concepts share says nothing about any of them.
_MOST_HOMONYMS = 25


class Form(IntEnum):
    """What two labels have in common, from the most to the least."""

    WORDS = 0
    STEMS = 1
    STEMS_WITHOUT_QUALIFIER = 2
    LETTERS = 3


_FORM_WEIGHTS = (1.0, 0.9, 0.7, 0.4)
# By how many of the two labels are not the preferred one.
_ROLE_WEIGHTS = (1.0, 0.7, 0.3)


class LabelAgreement(NamedTuple):
    strength: float
    form: Form
    ours_is_alternative: bool
    theirs_is_alternative: bool
    is_mutual: bool = False
    """Whether each concept has the other's preferred label as an alternative one."""

    @property
    def alternatives(self) -> int:
        return self.ours_is_alternative + self.theirs_is_alternative


class NormalizedLabel(NamedTuple):
    concept: int
    is_alternative: bool
    stems: tuple[str, ...]
    """Without the qualifier."""
    spelling: tuple[str, ...]
    """The words without the qualifier: what homonyms share."""
    keys: tuple[str, str, str]
    """What must be equal for each of the first three values of `Form`."""
    is_acronym: bool
    is_lower: bool


_LabelPair = tuple[NormalizedLabel, NormalizedLabel, Form, float]


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def without_code(label: str) -> str:
    return label[code.end() :] if (code := _CODE.match(label)) else label


def classes(vocabulary: Thesaurus) -> list[bool]:
    """Which concepts have a label that begins with a code, as in a classification."""
    return [bool(_CODE.match(vocabulary.label(concept))) for concept in range(len(vocabulary))]


@lru_cache(maxsize=1 << 16)
def _american(word: str) -> str:
    return _BRITISH.sub(lambda found: "z" if found[0] == "s" else "", folded(word))


def names(vocabulary: Thesaurus, language: str) -> list[NormalizedLabel]:
    stem, fillers = stemmer(language), _FILLERS.get(language, "").split()
    labels = [label for label in vocabulary.labels(language) if vocabulary.live[label.concept]]
    # Some vocabularies write everything in capitals.
    has_case = sum(x.text.isupper() for x in labels) <= max(len(labels) / 2, 1)

    def stems(written: Sequence[str]) -> tuple[str, ...]:
        if language == "en":
            return tuple(map(_american, map(stem, written)))
        return tuple(map(stem, written))

    def essence(written: Sequence[str]) -> tuple[str, ...]:
        """Stems in which "incineration of the waste" is "waste incineration"."""
        if language == "en" and written.count("of") == 1:
            written = [*written[written.index("of") :], *written[: written.index("of")]]
        last = len(written) - 1  # Vitamin A, vitamine D.
        return stems([x for n, x in enumerate(written) if x not in fillers or n == last])

    def name(label: Label) -> NormalizedLabel:
        text = without_code(label.text)
        whole = words(text)
        is_qualified = "(" in text or "[" in text
        spelling = tuple((is_qualified and words(_QUALIFIER.sub(" ", text))) or whole)
        core = essence(whole)
        parts = whole, core, essence(spelling) if is_qualified else core
        # Joined, since compounds are written open, closed and with a hyphen.
        same, stemmed, bare = map((" " if any(map(str.isdigit, text)) else "").join, parts)
        is_acronym = (
            has_case and text.isupper() and text.isalpha() and len(text) <= _LONGEST_ACRONYM
        )
        if is_acronym:
            stemmed = bare = text  # REE is not the stem of reed.
        is_alternative, keys = label.role != Role.PREFERRED, (same, stemmed, bare)
        case = is_acronym, text.islower()
        return NormalizedLabel(
            label.concept, is_alternative, stems(spelling), spelling, keys, *case
        )

    return [found for found in map(name, labels) if found.stems]


def are_opposites(first: NormalizedLabel, second: NormalizedLabel) -> bool:
    """Whether one English label is the other with a negation before it."""
    short, long = sorted((first.keys[Form.STEMS], second.keys[Form.STEMS]), key=len)
    return long.endswith(short) and bool(_NEGATION.fullmatch(long.removesuffix(short)))


def agreements(
    ours: list[NormalizedLabel], theirs: list[NormalizedLabel]
) -> dict[Pair, LabelAgreement]:
    """For each pair of concepts with similar labels, the strongest agreement of two labels."""
    best: dict[Pair, LabelAgreement] = {}
    listed: tuple[set[Pair], set[Pair]] = set(), set()
    for own, other, form, similarity in (*_equal(ours, theirs), *_similar(ours, theirs)):
        alternatives = own.is_alternative + other.is_alternative
        strength = similarity * _FORM_WEIGHTS[form] * _ROLE_WEIGHTS[alternatives]
        pair = own.concept, other.concept
        if alternatives == 1 and form <= Form.STEMS:
            listed[own.is_alternative].add(pair)
        if pair not in best or strength > best[pair].strength:
            best[pair] = LabelAgreement(strength, form, own.is_alternative, other.is_alternative)
    return best | {pair: best[pair]._replace(is_mutual=True) for pair in listed[0] & listed[1]}


def _equal(ours: list[NormalizedLabel], theirs: list[NormalizedLabel]) -> Iterator[_LabelPair]:
    for form in (Form.WORDS, Form.STEMS, Form.STEMS_WITHOUT_QUALIFIER):
        table = grouped((own.keys[form], own) for own in ours)
        for other in theirs:
            if len(equal := table.get(other.keys[form], [])) <= _MOST_HOMONYMS:
                yield from ((x, other, form, 1.0) for x in equal if not _differ_in_case(x, other))


def _differ_in_case(first: NormalizedLabel, second: NormalizedLabel) -> bool:
    """COST is not cost, though NATO is Nato."""
    return (first.is_acronym and second.is_lower) or (second.is_acronym and first.is_lower)


def _similar(ours: list[NormalizedLabel], theirs: list[NormalizedLabel]) -> Iterator[_LabelPair]:
    if not ours or not theirs:
        return
    own, other = _trigrams(ours, theirs)
    cells = m.at_least(m.top_products(other, own.T.tocsr(), _NEAREST), _LEAST_COSINE).tocoo()
    for row, column, cosine in zip(*(x.tolist() for x in (*cells.coords, cells.data)), strict=True):
        if not _differ_in_case(ours[column], theirs[row]):
            yield ours[column], theirs[row], Form.LETTERS, min(cosine, 1.0) ** 2


def spelling_cosines(
    ours: list[NormalizedLabel], theirs: list[NormalizedLabel], pairs: Sequence[Pair]
) -> Array:
    """How alike the letters of each pair's preferred labels are; 0 where one has none."""
    sides = [[name for name in side if not name.is_alternative] for side in (ours, theirs)]
    own, other = ({name.concept: row for row, name in enumerate(side)} for side in sides)
    known = {n: (own[a], other[b]) for n, (a, b) in enumerate(pairs) if a in own and b in other}
    cosines = np.zeros(len(pairs))
    if known:
        left, right = _trigrams(*sides)
        cosines[list(known)] = row_products(left, right, list(known.values()))
    return cosines


def row_products(left: Sparse, right: Sparse, pairs: Sequence[Pair]) -> Array:
    """For each pair, the product of a row on the left and a row on the right."""
    blocks = (np.array(pairs[block]).T for block in m.slices(len(pairs), PAIRS_AT_ONCE))
    products = (m.sums(Sparse(left[a].multiply(right[b])), axis=1) for a, b in blocks)
    return np.concatenate([np.empty(0), *products])


def _trigrams(ours: list[NormalizedLabel], theirs: list[NormalizedLabel]) -> tuple[Sparse, Sparse]:
    """Each label as TF-IDF weights of its letters, each with the letter before and after it."""
    texts = [" ".join(name.stems).lower() for name in (*ours, *theirs)]
    letters = np.frombuffer(f" {' '.join(texts)} ".encode("utf-32-le"), np.uint32).astype(np.int64)
    at = np.flatnonzero(letters != ord(" "))
    codes = letters[at - 1] << 42 | letters[at] << 21 | letters[at + 1]
    distinct, columns = np.unique(codes, return_inverse=True)
    rows = np.repeat(np.arange(len(texts)), [len(text) + 1 for text in texts])[at]
    counts = m.from_cells(rows, columns, (len(texts), len(distinct)))
    vectors = m.unit_rows(m.scale_columns(counts, m.inverse_frequencies(counts)))
    return vectors[: len(ours)], vectors[len(ours) :]
