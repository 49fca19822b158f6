"""What a text itself says about its terms: their abbreviations and their definitions."""

import re
from collections.abc import Container, Iterator, Sequence, Set
from typing import NamedTuple

from eurovoc_kg.base.folding import folded

_OPEN, _CLOSE = "‘'\"“„«‚", "’'\"”“»‘"
_BRACKETS = re.compile(
    rf"\((?:[a-z]+:? ){{0,5}}[{_OPEN}]?(?:[a-z]+ )?"
    rf"(?P<short>[^\W\d_][\w-]{{2,11}})[{_CLOSE}]?\)(?! (?:[Nn]\w?[.°]? )?\d)"
)  # Not the "(EEC)" before the number of an act.
_WORDS_BACKWARDS = re.compile(r"[^\W\d_]+(?:(?: -?|[-'’])[^\W\d_]+)*")
_SEPARATOR = re.compile(r"[ '’-]+")
_LONGEST_NAME, _MOST_LETTERS, _LONG_COMPOUND = 120, 4, 15
_QUOTED = rf"[{_OPEN}]\s?(?P<term>[^\W\d_][\w -]{{2,70}}?)\s?[{_CLOSE}]"
_MEANING = r"(?P<meaning>[^\n;]{15,600}?)(?=[;\n]|\.\s|\.?$)"
_ENGLISH = re.compile(rf"{_QUOTED}(?: \([^()\n]{{2,20}}\))? (?:means|shall mean) {_MEANING}")
# Other languages list definitions without a verb. An amendment has a second quotation instead.
_LISTED = re.compile(rf"\n(?:\(?\w{{1,3}}[.)°]\s+)?{_QUOTED}[:,]? (?![^\n]{{0,40}}[“„«]){_MEANING}")


class Abbreviation(NamedTuple):
    short: str
    term: str
    is_spelt_out: bool
    """False if the term is only the name before the brackets, and has other initials."""


def definitions(text: str, language: str) -> Iterator[tuple[str, str]]:
    """Each term that the text defines, with what it means."""
    if language != "en" or " mean" in text:
        for found in (_ENGLISH if language == "en" else _LISTED).finditer(text):
            if not found["meaning"].rstrip().endswith(":"):
                yield found["term"], found["meaning"].strip()


def abbreviations(
    text: str, function_words: Set[str], names: Container[str]
) -> Iterator[Abbreviation]:
    """Those that stand in brackets after their terms. `names`, in capitals, count in any case."""
    for found in _BRACKETS.finditer(text):
        short = found["short"]
        if 2 * sum(map(str.isupper, short)) >= max(len(short), 4) or short.upper() in names:
            before = text[max(found.start() - _LONGEST_NAME, 0) : found.start()].rstrip(
                " " + _CLOSE
            )
            if abbreviation := _abbreviation(short, before, function_words):
                yield abbreviation


def _abbreviation(short: str, before: str, function_words: Set[str]) -> Abbreviation | None:
    if not (last := _WORDS_BACKWARDS.match(before[::-1])):
        return None
    phrase, short = last[0][::-1], short.removesuffix("s")
    starts = [0, *(gap.end() for gap in _SEPARATOR.finditer(phrase))]
    words, letters = _SEPARATOR.split(phrase), "".join(filter(str.isalpha, folded(short)))
    plain, name = [folded(word) for word in words], ""
    skipped = {folded(word) for word in words if word.lower() in function_words}
    if words[-1] in function_words:
        return None
    is_name = words[-1].istitle()
    for at in reversed(range(len(words))):
        is_word = plain[at] not in skipped and phrase[starts[at] - 1 : starts[at]] != "-"
        # Only a long compound has an abbreviation by itself. Other words have codes.
        is_long = len(words[at:]) > 1 or len(words[at]) >= _LONG_COMPOUND
        if is_word and is_long and _spells(letters, plain[at:], skipped):
            return Abbreviation(short, phrase[starts[at] :], True)
        is_name &= words[at][0].isupper() or plain[at] in skipped
        name = phrase[starts[at] :] if is_name and is_word else name
    return Abbreviation(short, name, False) if name.count(" ") > 1 else None


def _spells(letters: str, words: Sequence[str], skipped: Set[str]) -> bool:
    """Whether each word gives the letters its initial, and perhaps some more of its own."""
    spelt = {0}
    for word in words:
        before, spelt = spelt, {*spelt} if word in skipped else set()
        for start in before:
            reached = 0
            for end, letter in enumerate(letters[start : start + _MOST_LETTERS], start + 1):
                if not (reached := word.find(letter, reached, len(word) if reached else 1) + 1):
                    break
                spelt.add(end)
        if not spelt:
            return False
    return len(letters) in spelt
