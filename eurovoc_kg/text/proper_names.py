"""Which words of a text are names, judged by their capitals and their neighbours."""

import re
from collections.abc import Set

import numpy as np

from eurovoc_kg.base.matrices import Array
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
        self._stop_words = stop_words
        of_place = places[stems.owners(np.arange(len(stems.numbers)))]
        is_proper = (stems.cases > Case.LOWER) & (of_place | (not self.of_nouns))
        self._in_labels = set(stems.words)
        self._places = {stems.words[n] for n in set(stems.numbers[of_place & is_proper])}
        self._ordinary = self._in_labels - {stems.words[n] for n in set(stems.numbers[is_proper])}

    def find(self, tokens: Tokens, stems: Tokens) -> tuple[Array, Array]:
        """For every token: whether it is a name; and if so, whether it looks like a label's word.

        A word is a name throughout a text if it is written as one once, and never as a common noun.
        """
        stem_of = np.zeros(len(tokens.words), dtype=np.int32)
        stem_of[tokens.numbers] = stems.numbers
        is_stop, in_labels = tokens.among(self._stop_words), stems.among(self._in_labels)[stem_of]
        capitals = np.flatnonzero(tokens.cases == Case.CAPITAL)
        named = _after_given_name(tokens, capitals, is_stop, in_labels)
        if self.of_nouns:
            common = np.roll(tokens.among(_GERMAN_ARTICLES).take(tokens.numbers), 1)
        else:
            # These could be the other name in "Cork and Galway".
            listed = stems.among(self._places)[stem_of] | ~in_labels
            towns = capitals[tokens.among(_TOWNS_SPELT_AS_WORDS)[tokens.numbers[capitals]]]
            named = np.concatenate([named, _lone_capitals(tokens, is_stop, listed), towns])
            common = tokens.cases == Case.LOWER
        suspect = np.zeros(len(tokens.words), dtype=bool)
        suspect[tokens.numbers[named]] = True
        uses = np.flatnonzero(suspect.take(tokens.numbers))
        in_text = tokens.words_by_text

        certain = np.setdiff1d(in_text(named), in_text(uses[common[uses]]))
        uses = uses[np.isin(in_text(uses), certain)]
        names, misleading = np.zeros((2, len(tokens.numbers)), dtype=bool)
        names[uses], misleading[uses] = True, stems.among(self._ordinary)[stems.numbers[uses]]
        return names, misleading


def _after_given_name(tokens: Tokens, capitals: Array, is_stop: Array, in_labels: Array) -> Array:
    """Capitalised words right after one that no label has, such as "Joe" or "Mrs"."""
    firsts = tokens.numbers[capitals - 1]
    given = np.isin(tokens.cases[capitals - 1], (Case.CAPITAL, Case.OPENING))
    given &= ~(is_stop | in_labels)[firsts] & ~is_stop[tokens.numbers[capitals]]
    # In a longer run of capitals, as in a headline, the capitals tell nothing.
    given &= tokens.cases[capitals + 1] == Case.LOWER
    given[given] = [bool(_GIVEN_NAME.fullmatch(tokens.words[x])) for x in firsts[given].tolist()]
    return capitals[given]


def _lone_capitals(tokens: Tokens, is_stop: Array, listed: Array) -> Array:
    """Capitalised words among lower-case ones, function words and `listed` names aside."""
    content = np.flatnonzero((~is_stop).take(tokens.numbers))
    middle = np.flatnonzero(tokens.cases[content] == Case.CAPITAL)
    around = content[[middle - 1, middle + 1]]
    lower, numbers = tokens.cases[around] == Case.LOWER, tokens.numbers[around]
    apart = np.abs(around - content[middle]) > 1
    plain = (lower | apart & listed[numbers] & (tokens.cases[around] == Case.CAPITAL)).all(axis=0)
    has_word = (lower & (numbers != BREAK)).any(axis=0)
    short = (tokens.word_lengths > 1) & (tokens.word_lengths <= _LONGEST_LONE_NAME)
    lone = content[middle[plain & has_word]]
    return lone[short[tokens.numbers[lone]] & ~tokens.among(_ABOUT)[tokens.numbers[lone - 1]]]
