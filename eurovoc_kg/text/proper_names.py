"""Which words of a text are names, judged by their capitals and their neighbours."""

import re
from collections.abc import Set

import numpy as np

from eurovoc_kg.base.matrices import Array
from eurovoc_kg.text.stems import stemmer
from eurovoc_kg.text.tokens import BREAK, Case, Tokens

# German capitalises every noun. There, an article shows that a word is no name.
_GERMAN_ARTICLES = frozenset(
    """der die das des dem den ein eine eines einem einen einer kein keine am im vom beim zum zur
    ins""".split()  # noqa: SIM905
)
# German measures and adjectives also stand before a capital: "Tonnen Kohle".
_GIVEN_NAME = re.compile(r".{2,10}(?<!en|ng)(?<!eit|ion)(?<!sche)(?<!sche[mrs])")
# A longer word with a capital is more likely a stressed topic or a ministry than a name.
_LONGEST_LONE_NAME = 7
# So is a word after one of these.
_ABOUT = frozenset({"on", "about", "sur", "over", "sobre", "sul", "sulla", "om"})
# In "Rents in Cork", only knowing the town tells it from "Women in Science".
_TOWNS_SPELT_AS_WORDS = frozenset(
    """cork bath sale deal reading rugby battle wells mold orange lens tours cognac bergen putten
    leiden huizen houten split most prato potenza massa cuenca león granada toro faro
    guarda""".split()  # noqa: SIM905
)


class NameFinder:
    def __init__(self, language: str, stop_words: Set[str], stems: Tokens, places: Array) -> None:
        """`stems` are those of a thesaurus's labels, and `places` says which name a place."""
        self.of_nouns = language == "de"
        """Whether the language capitalises nouns too."""
        self._stop_words, self._stem = stop_words, stemmer(language)
        of_place = places[stems.owners(np.arange(len(stems.numbers)))]
        is_proper = (stems.cases > Case.LOWER) & (of_place | (not self.of_nouns))
        self._in_labels = set(stems.words)
        self._places = {stems.words[n] for n in set(stems.numbers[of_place & is_proper])}
        self._ordinary = self._in_labels - {stems.words[n] for n in set(stems.numbers[is_proper])}

    def find(self, tokens: Tokens) -> tuple[Array, Array]:
        """For every token: whether it is a name; and if so, whether it looks like a label's word.

        A word is a name throughout a text if it is written as one once, and never as a common noun.
        """
        stems = [word and self._stem(word) for word in tokens.words]
        is_stop = np.array([word in self._stop_words for word in tokens.words])
        named = self._after_given_name(tokens, stems, is_stop)
        if self.of_nouns:
            is_article = np.array([word in _GERMAN_ARTICLES for word in tokens.words])
            common = np.roll(is_article[tokens.numbers], 1)
        else:
            named = np.union1d(named, _lone_capitals(tokens, is_stop, self._may_be_listed(stems)))
            is_town = np.array([word in _TOWNS_SPELT_AS_WORDS for word in tokens.words])
            capitals = np.flatnonzero(tokens.cases == Case.CAPITAL)
            named = np.union1d(named, capitals[is_town[tokens.numbers[capitals]]])
            common = tokens.cases == Case.LOWER
        suspect = np.zeros(len(tokens.words), dtype=bool)
        suspect[tokens.numbers[named]] = True
        uses = np.flatnonzero(suspect[tokens.numbers])
        in_text = tokens.words_by_text

        certain = np.setdiff1d(in_text(named), in_text(uses[common[uses]]))
        names = np.zeros(len(tokens.numbers), dtype=bool)
        names[uses[np.isin(in_text(uses), certain)]] = True
        return names, names & np.array([stem in self._ordinary for stem in stems])[tokens.numbers]

    def _may_be_listed(self, stems: list[str]) -> Array:
        """Which words could be the other name in "Cork and Galway"."""
        return np.array([stem in self._places or stem not in self._in_labels for stem in stems])

    def _after_given_name(self, tokens: Tokens, stems: list[str], is_stop: Array) -> Array:
        """Capitalised words right after one that no label has, such as "Joe" or "Mrs"."""
        may_be_given = [
            stem not in self._in_labels and bool(_GIVEN_NAME.fullmatch(word))
            for word, stem in zip(tokens.words, stems, strict=True)
        ]
        second = np.flatnonzero(tokens.cases == Case.CAPITAL)
        first, third = second - 1, second + 1
        given = (np.array(may_be_given) & ~is_stop)[tokens.numbers[first]]
        given &= np.isin(tokens.cases[first], (Case.CAPITAL, Case.OPENING))
        # In a longer run of capitals, as in a headline, the capitals tell nothing.
        return second[
            given & (tokens.cases[third] == Case.LOWER) & ~is_stop[tokens.numbers[second]]
        ]


def _lone_capitals(tokens: Tokens, is_stop: Array, listed: Array) -> Array:
    """Capitalised words among lower-case ones, function words and `listed` names aside."""
    content = np.flatnonzero(~is_stop[tokens.numbers])
    middle = np.flatnonzero(tokens.cases[content] == Case.CAPITAL)
    around = content[[middle - 1, middle + 1]]
    lower, numbers = tokens.cases[around] == Case.LOWER, tokens.numbers[around]
    apart = np.abs(around - content[middle]) > 1
    plain = (lower | apart & listed[numbers] & (tokens.cases[around] == Case.CAPITAL)).all(axis=0)
    has_word = (lower & (numbers != BREAK)).any(axis=0)
    short = np.array([1 < len(word) <= _LONGEST_LONE_NAME for word in tokens.words])
    lone = content[middle[plain & has_word]]
    is_about = np.array([word in _ABOUT for word in tokens.words])
    return lone[short[tokens.numbers[lone]] & ~is_about[tokens.numbers[lone - 1]]]
