"""A text as a string with one letter for each word, so that rules for names are patterns.

    T title      R office     E agent      V verb        L legal form   I initials
    H head       B body       h either, in lower case    k kind of organisation
    G given name              g given name that is also a word          K thing
    N other name              C capitalised word         c noun, by German or a compound
    P place
    A abbreviation            U word of a heading in capitals           O already taken
    d article    o of         f for        a and         i in           j adjective
    x other function word     w other word               0 figure

Punctuation stands for itself, and every quotation mark is ". `name_lists/words.toml` has the words.
"""

import lzma
import re
import tomllib
from collections.abc import Iterable, Set
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path

from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.language_tags import code_of
from eurovoc_kg.profile.citations import names_an_act
from eurovoc_kg.profile.place_names import locale
from eurovoc_kg.text.common_words import is_common_word
from eurovoc_kg.text.lemmas import general_stop_words, lemmatizer
from eurovoc_kg.text.passages import Span
from eurovoc_kg.text.stems import stemmer

_LISTS = Path(__file__).with_name("name_lists")
# An apostrophe inside a word only parts it, except in O'Neill.
_TOKEN = re.compile(
    r"((?:[^\W\d_]\.)+(?!\w\w)|(?:[OD]['’](?=[A-Z]))?\w+(?:[-&]\w+)*"
    r"|(?<!\w)['’]|['’](?!\w)|[^\w\s'’]|\n)"
)
_QUOTES = "\"'‘’“”„«»"
_FUNCTION_WORDS = {"articles": "d", "of": "o", "for": "f", "and": "a", "in": "i"}
_ANY_CASE = {"titles": "T", "offices": "R", "agents": "E", "verbs": "V"}
_WITH_A_CAPITAL = {"bodies": "B", "heads": "H", "things": "K"}
_IN_LOWER_CASE = {"kinds": "k", "bodies": "h", "heads": "h", "adjectives": "j"}
_WILDCARDS = {"*": r"[\w-]*", "+": r"[\w-]+", "?": r"\w?", ".": r"\.", " ": "|"}
_ROMAN = re.compile(r"[IVXL]+[a-z]?")
_GERMAN_NOUN = re.compile(r".{3,}(ung|heit|keit|schaft|tion|tät|nis|ismus)(en|se)?|.{13,}")
_OPENING = re.compile(r"(?:^|[\n.!?:;•|–—-]|[\n.:]\(?[0xw]\))\"?([CgHN])")
_OPENS_A_NAME = re.compile("N|Cj*[CNP]*[HL]|[gH][CNGgPjof]")
_CAPITALS_IN_A_ROW = re.compile(r"[AU][AU0,]*[AU]")
_LONGEST_ABBREVIATION, _LONGEST_WORD = 8, 60


@cache
def _lists() -> dict[str, dict[str, str]]:
    return tomllib.loads((_LISTS / "words.toml").read_text("utf-8"))


@cache
def word_list(name: str) -> frozenset[str]:
    """One of the lists that hold in every language."""
    return frozenset(_lists()["all"][name].split())


@cache
def _given_names() -> frozenset[str]:
    names = lzma.decompress((_LISTS / "given_names.txt.xz").read_bytes()).decode()
    return frozenset(folded(names).split())


def _classifier(letters: dict[str, str], languages: Iterable[str]) -> re.Pattern[str]:
    """A pattern for folded words. The name of the group that matches starts with their letter."""
    groups = []
    for name, letter in letters.items():
        words = " ".join(_lists().get(x, {}).get(name, "") for x in languages).split()
        pattern = "".join(_WILDCARDS.get(x, x) for x in folded(" ".join(words)))
        groups.append(f"(?P<{letter}{name}>{pattern})")
    return re.compile("|".join(groups))


class WordClasses:
    """Gives each word of one language its letter."""

    def __init__(self, language: str, label_words: Set[str], regions: Set[str]) -> None:
        """Both are folded: the ordinary words of a thesaurus's labels, and its place names."""
        self.language = code = code_of(language)
        self._label_words, self._stop_words = label_words, general_stop_words(language)
        self._regions = regions
        own = _lists().get(code, {})
        self._function_words = {
            word: letter
            for name, letter in _FUNCTION_WORDS.items()
            for word in own.get(name, "").split()
        }
        self._any_case = _classifier(_ANY_CASE, ("all", code))
        self._capital = [_classifier(_WITH_A_CAPITAL, x) for x in (("all", code), ("en",))]
        self._lower = _classifier(_IN_LOWER_CASE, (code,))
        calendar = locale(language).months, locale(language).days
        self._dates = {folded(x) for names in calendar for x in names["format"]["wide"].values()}
        self._given_stems = frozenset(
            () if code in ("de", "en", "es", "fr", "it", "nl", "pt") else _given_stems(language)
        )
        self.letter = lru_cache(maxsize=1 << 16)(self._letter)

    def _letter(self, word: str) -> str:
        if not word[0].isalnum():
            return '"' if word in _QUOTES else "a" if word == "&" else word[0]
        if len(word) > _LONGEST_WORD:
            return "w"
        if len(word) == 1 and word.lower() in self._function_words:
            return self._function_words[word.lower()]
        # Le, La and Im look like the number in Annex Ia.
        is_roman = _ROMAN.fullmatch(word) and word.lower() not in self._function_words
        if is_roman or any(map(str.isdigit, word)):
            return "0"
        if word in word_list("legal_forms"):
            return "L"
        key = folded(word)
        if len(word) > 1 and word.isupper() and not word.endswith("."):
            return self._in_capitals(word, key)
        if letter := self._function_words.get(word.lower()):
            return letter
        if found := self._any_case.fullmatch(key):
            return str(found.lastgroup)[0]
        if word.endswith(".") or len(word) == 1:
            return "I" if word.isupper() and word.endswith(".") else "x"
        lower = self._lower.fullmatch(key)
        letter = str(lower.lastgroup)[0] if lower else ""
        if word.islower():
            return "x" if word in self._stop_words and letter in "j" else letter or "w"
        return self._capitalised(word, key, letter)

    def _in_capitals(self, word: str, key: str) -> str:
        if (found := self._any_case.fullmatch(key)) and found.lastgroup == "Eagents":
            return "E"
        if key in _lists().get(self.language, {}).get("heads", "").split() and len(key) == 3:
            return "H"  # The Belgian FOD.
        if key in _lists().get(self.language, {}).get("kinds", "").split():
            return "k"  # ONG
        is_word = word.lower() in self._stop_words or (len(word) > 4 and self.is_common(word))
        return "U" if is_word or len(word) > _LONGEST_ABBREVIATION else "A"

    def _capitalised(self, word: str, key: str, in_lower_case: str) -> str:
        if self.language == "de" and in_lower_case == "k":
            return "k"
        if word.startswith("non-") or (
            word.endswith("s") and len(word) > 3 and word[:-1].isupper()
        ):
            return "w"
        if word.rpartition("-")[2].islower() and word.partition("-")[0].isupper():
            return "c"  # NMBS-personeel
        if found := next(filter(None, (x.fullmatch(key) for x in self._capital)), None):
            return str(found.lastgroup)[0]
        is_given = all(x in _given_names() for x in key.split("-"))
        if names_an_act(word) or (key in self._dates and not is_given):
            return "K"
        if word.lower() in self._stop_words and not (is_given and len(word) > 3):
            return "x"
        if is_given:  # Dictionaries have too many of them as words: anna, peter.
            is_word = key in self._label_words or key in self._dates
            return "g" if is_word or word.lower() in self._stop_words else "G"
        if key in self._regions:
            return "P"
        is_common = self.is_common(word)
        if not is_common and stemmer(self.language)(key) in self._given_stems:
            return "G"
        if self.language == "de":
            return "C" if in_lower_case == "j" else "c" if is_common else "N"
        return "C" if is_common else "N"

    def is_common(self, word: str) -> bool:
        """Whether it is an ordinary word. Of a compound with a hyphen, the last part decides."""
        last = word.rpartition("-")[2]
        if folded(last) in self._label_words:
            return True
        if self.language != "de":
            return is_common_word(last, self.language)
        # The German dictionary has names too, but no plurals of them.
        lemma, lower = lemmatizer("de"), last.lower()
        plurals = (lower + ending for ending in ("e", "en", "es", "n"))
        has_plural = any(is_common_word(x, "de") and lemma(x) == lower for x in plurals)
        is_inflected = is_common_word(lower, "de") and lemma(lower) != lower
        return has_plural or is_inflected or bool(_GERMAN_NOUN.fullmatch(last))


def _given_stems(language: str) -> Iterable[str]:
    """For the languages that inflect names."""
    return (stem for stem in map(stemmer(language), _given_names()) if len(stem) > 3)


def _offices_as_surnames(words: list[str], letters: str) -> list[int]:
    """Where Le Maire is a surname: after a given name, and then wherever no "of" follows."""
    offices = (found.start() for found in re.finditer("(?<=[do0])[RE]", letters))
    pairs = {
        at: (words[at - 1], words[at])
        for at in offices
        if words[at - 1].istitle()
        and words[at].istitle()
        and words[at - 1].lower() in word_list("particles")
    }
    named = {at: pair for at, pair in pairs.items() if letters[at - 2 : at - 1] in ("G", "g")}
    surnames = set(named.values())
    return [
        at
        for at, x in pairs.items()
        if x in surnames and (at in named or letters[at + 1 : at + 2] != "o")
    ]


class LetteredText:
    """A text's words, and a letter for each. In `plain_letters`, no word is ever taken."""

    def __init__(self, text: str, classes: WordClasses, places: Set[str]) -> None:
        self.text, self.language = text, classes.language
        parts = _TOKEN.split(text)
        offsets = list(accumulate(map(len, parts)))
        self.starts, self._ends = offsets[:-1:2], offsets[1::2]
        self.words = words = parts[1::2]
        letters = list(map(classes.letter, words))
        plain = "".join(letters)
        for run in _CAPITALS_IN_A_ROW.finditer(plain):
            if "U" in run[0]:
                letters[run.start() : run.end()] = run[0].replace("A", "U")
        openings = {found.start(1) for found in _OPENING.finditer(plain)}
        capitals = (x.start() for x in re.finditer("[CgHNA]", plain))
        self.inside = {words[at] for at in capitals if at not in openings}
        """The words whose capital shows something, since they do not only open sentences."""
        for at in openings:
            if words[at] not in self.inside and not _OPENS_A_NAME.match(plain, at):
                letters[at] = "h" if plain[at] == "H" else "w"
        # In German, an article shows that a word is a noun; elsewhere, a use in lower case does.
        nouns = {words[x.start(1)] for x in re.finditer("d[jw]?(N)(?!N)", plain)}
        used = set(words)
        for found in re.finditer("[NGgCcA]", plain):
            word, at = words[found.start()], found.start()
            if word in places:
                letters[at] = "P"
            elif found[0] == "N" and self.language == "de" and word in nouns:
                letters[at] = "c"
            elif letters[at] in "NG" and word.lower() in used:
                letters[at] = "C" if found[0] == "N" else "g"
        # The apostrophe in Farmers' Association is a part of the name.
        for found in re.finditer('(?<=C)(?<!KC)"(?=H)', "".join(letters)):
            start, end = self.starts[found.start()], self._ends[found.start()]
            if text[start - 1 : end] in ("s'", "s’"):
                letters[found.start()] = "C"
        for at in _offices_as_surnames(words, "".join(letters)):
            letters[at] = "N"
        self.letters = self.plain_letters = "".join(letters)

    def written(self, span: Span) -> str:
        """The text from the first of these words to the last."""
        return " ".join(self.text[self.starts[span[0]] : self._ends[span[1] - 1]].split())

    def take(self, spans: Iterable[Span]) -> None:
        """Keep these words from later rules."""
        if spans := list(spans):
            letters = list(self.letters)
            for first, end in spans:
                letters[first:end] = "O" * (end - first)
            self.letters = "".join(letters)
