"""Whether the words around a place's name make it that of something else."""

import re

from eurovoc_kg.base.folding import folded
from eurovoc_kg.profile.place_matches import SENTENCE_BREAK, PlaceMatch, SplitText
from eurovoc_kg.profile.place_names import PlaceKind, given_names
from eurovoc_kg.profile.place_readings import PlaceReading
from eurovoc_kg.profile.place_words import PlaceWords
from eurovoc_kg.text.common_words import is_common_word
from eurovoc_kg.text.lemmas import general_stop_words

_CONTINENT_PARTS = re.compile(r"latino?|north|nord|south|sud|centr(al|o)|pan|inter|native")
_IN_A_LANGUAGE = {"in", "into", "en", "em", "auf", "pa", "po", "het"}
# 6 December 1985; den 6. Dezember 1985; 1985. gada 6. decembrī; 6.12.1985. Then a sentence's end.
_DATE = re.compile(
    r"[,.]? ?(?:[^\W\d]{1,4}'?[ ,-]){0,2}"
    r"(?:\d\d?[^\n\d]{2,24}\d{4}|\d{4}[^\n\d]{2,18}\d\d?(?!\d)|\d\d?\. ?\d\d?\. ?\d{4})"
    r"(?P<end>(?:[ .-]{1,2}[^\W\d]{1,10})? ?(?:[.\n]|$| [A-ZÀ-ÞΑ-ΩА-Я]))?"
)
# After the place: ", March 4 (Reuters) -", or only "(AP) -".
_DATELINE = re.compile(r"(?P<date>,[^\n(]{0,16}\d[^\n(]{0,20})? ?\([A-Z][^\n()]{1,24}\) ?[-–—]")
_END_OF_A_RUN = re.compile(rf"\d|{SENTENCE_BREAK.pattern}")
_SPACES = re.compile(r"[^\S\n]+([,.]?)")
_NEARBY = 12  # Words: enough for a date, or for the title of an act of accession.
_NAME_WORDS = 4  # How far from the place an organisation's main word may stand.


class PlaceContext:
    """The rules for the names in one text."""

    def __init__(self, text: SplitText, words: PlaceWords) -> None:
        self._text, self._words = text, words
        self._is_german = words.language == "de"

    def follows_locative(self, match: PlaceMatch) -> bool:
        return self._start_of(self._words.locatives, match) >= 0

    def follows_article(self, match: PlaceMatch) -> bool:
        return self._before(match.start) in self._words.articles

    def names_a_region(self, match: PlaceMatch) -> bool:
        """Whether a word such as "province" goes with it."""
        beside = [self._after(match.end), self._linked(match)]
        # "County Clare" is a region, but "State Duma" is no town.
        follows_capital = self._text.before(match.start).istitle() and not self._is_german
        if not follows_capital or any(x.place.kind == PlaceKind.REGION for x in match.readings):
            beside.append(self._before(match.start))
        if match.end - match.start > 1:
            beside += map(folded, self._text.words[match.start : match.end])
        return any(map(self._words.regions.fullmatch, beside))

    def is_stop_word(self, word: str) -> bool:
        return word.lower() in general_stop_words(self._words.language)

    def is_surely_common(self, word: str) -> bool:
        """Whether it is a stop word, or the text has it in lower case too."""
        return word.lower() in self._text.distinct or self.is_stop_word(word)

    def is_common(self, word: str) -> bool:
        return self.is_surely_common(word) or is_common_word(word, self._words.language)

    def are_coordinated(self, first: PlaceMatch, second: PlaceMatch) -> bool:
        """Whether only commas, articles or "and" stand between them."""
        if second.start - first.end > _NAME_WORDS:
            return False
        between = set(map(folded, self._text.words[first.end : second.start]))
        if not all(map(self._words.states.fullmatch, between - self._words.joining)):
            return False
        return not _END_OF_A_RUN.search("".join(self._text.gaps[first.end : second.start + 1]))

    def are_no_places(self, run: list[PlaceMatch]) -> bool:
        """Whether coordinated names are in an act's title, languages, or where it was signed."""
        first, last = run[0], run[-1]
        opening = " ".join(self._text.words[max(0, first.start - _NEARBY) : first.start])
        closing = " ".join(self._text.words[last.end : last.end + 2])
        if self._words.accession_before.search(folded(opening)):
            return True
        if self._words.accession_after.match(folded(closing)):
            return True
        if all(any(x.is_adjective for x in match.readings) for match in run):
            return self._are_languages(first, last)
        are_cities = not any(all(x.is_country for x in y.readings) for y in run)
        # The last may be the month: March is a town too.
        return are_cities and any(self._is_signing_formula(first, x) for x in run[-2:])

    def _are_languages(self, first: PlaceMatch, last: PlaceMatch) -> bool:
        # English is the adjective of no country, so one more word may belong to the run.
        words = self._words
        start = first.start - 2 * (self._before(first.start) in words.conjunctions)
        end = last.end + 2 * (self._after(last.end) in words.conjunctions)
        if any(map(words.languages.fullmatch, (self._before(start), self._after(end)))):
            return True
        if not all(x.is_adjective or x.is_inflected for x in last.readings):
            return False
        # "In French:", but not "in French waters", nor "en eaux françaises".
        after = self._after(end)
        is_bare = not after or self.is_stop_word(after)
        return is_bare and self._before(start) in _IN_A_LANGUAGE

    def _is_signing_formula(self, first: PlaceMatch, last: PlaceMatch) -> bool:
        """Whether it is "Done at Brussels", a dateline, or a place and a date by themselves."""
        text, following = self._text, slice(last.end, last.end + _NEARBY)
        pieces = zip(text.gaps[following], [*text.words[following], ""], strict=False)
        rest = _SPACES.sub(lambda x: x[1] or " ", "".join(map("".join, pieces)))
        date, dateline = _DATE.match(rest), _DATELINE.match(rest)
        is_dated = bool(date and date["end"] is not None)
        for word in text.words[max(0, first.start - 3) : first.start]:
            if self._words.signed.fullmatch(folded(word)):
                return bool(date) or word[0].isupper()
            if is_dated and word[0].isupper() and self._words.given.fullmatch(folded(word)):
                return True
        if dateline and (dateline["date"] or text.words[first.start].isupper()):
            return text.opens_sentence(first.start)
        return is_dated and text.opens_sentence(first.start - self.follows_locative(first))

    def is_person(self, match: PlaceMatch, reading: PlaceReading) -> bool:
        """Mr Santos, Jack London, Milan Kováč."""
        text, words, start = self._text, self._words, match.start
        is_country = reading.is_country
        is_titled = start > 0 and folded(text.words[start - 1]) in words.titles
        if is_titled and text.gaps[start].strip() in ("", ".") and not is_country:
            return True
        before, after = self._capitalised_neighbours(match)
        if not (before or after):
            return False
        # In "Anna Saksassa", the ending says where she is.
        is_where = reading.is_inflected and (is_country or words.head_last)
        if folded(before) in given_names() and not (is_where or self.is_surely_common(before)):
            return True
        if not after or self.follows_locative(match):
            return False
        if (is_country or self._is_german) and self.is_common(after):
            return False
        return folded(text.written(match)) in given_names()

    def is_in_a_name(self, match: PlaceMatch, reading: PlaceReading) -> bool:
        """Whether it is part of the name of a disease, a product, a treaty or an organisation."""
        text, words = self._text, self._words
        before, after = self._before(match.start), self._after(match.end)
        if text.gaps[match.end].startswith("$"):
            return True
        heads = [after if words.head_last else before]
        if not reading.is_adjective:
            heads.append(self._linked(match))
        elif reading.place.country == "US" and _CONTINENT_PARTS.fullmatch(before):
            return True
        elif words.has_cases:  # Slavic adjectives stand on either side.
            heads.append(after)
        is_country = reading.is_country
        if not is_country and any(map(words.namesakes.fullmatch, heads)):
            return True
        # "In Spain flu is spreading", but not "in US dollars".
        is_where = is_country and not reading.is_adjective and self.follows_locative(match)
        is_where = is_where and not text.words[match.start].isupper()
        is_kind = not is_where and any(map(words.kinds.fullmatch, heads))
        return is_kind or self._is_organisation(match, reading)

    def _is_organisation(self, match: PlaceMatch, reading: PlaceReading) -> bool:
        text, words, start = self._text, self._words, match.start
        # The EU-Ukraine Association Council is about Ukraine.
        if not text.words[start][0].isupper() or text.gaps[start] in ("-", "/", "–"):
            return False
        reach = 1 if self._is_german or self.is_in_heading(match) else _NAME_WORDS
        around = []
        for at in range(match.end, match.end + reach):
            if not text.after(at)[:1].isupper():
                break
            around.append(text.words[at])
        if not words.legal_forms.isdisjoint(around):
            return True
        linked = text.before(self._link_start(match))
        if reading.place.kind == PlaceKind.AREA and linked.istitle() and not self._is_german:
            return not text.opens_sentence(self._link_start(match) - 1)  # The Council of Europe.
        around += [text.before(start), linked]
        return any(x[:1].isupper() and words.bodies.fullmatch(folded(x)) for x in around)

    def is_in_unknown_name(self, match: PlaceMatch, reading: PlaceReading) -> bool:
        """Whether another word with a capital adjoins it: Boston Consulting, Tomen France."""
        text = self._text
        if self._is_german or reading.is_adjective or text.words[match.start].isupper():
            return False
        before, after = self._capitalised_neighbours(match)
        if not (before or after):
            return False
        is_name = bool(before) and (before.isupper() or not self.is_common(before))
        if not reading.is_local:
            is_bare = not (self.follows_locative(match) or self.follows_article(match))
            is_surname = after.istitle() and folded(after) not in self._words.titles
            if is_bare and is_surname and folded(text.written(match)) in given_names():
                return True  # Chad Smith
            # A country is often followed by its leader's name, and stands after any word.
            return is_name and not self._words.has_cases
        if is_name or (before and not text.opens_sentence(match.start - 1)):
            return True
        return after.istitle() and not self.follows_locative(match)

    def is_in_heading(self, match: PlaceMatch) -> bool:
        """Whether its line is short, and all the longer words there have a capital."""
        text, line = self._text, []
        for step, at in ((-1, match.start), (1, match.end)):
            for gap in range(at, at + _NEARBY * step, step):
                if not 0 < gap < len(text.words) or "\n" in text.gaps[gap]:
                    break
                line.append(text.words[gap - (step < 0)])
            else:
                return False
        longer = [word for word in line if len(word) > 3]
        is_list = "," in text.gaps[match.start - 1] + text.gaps[min(match.end + 1, len(text.words))]
        return len(longer) > 3 and not is_list and all(word[0].isupper() for word in longer)

    def _capitalised_neighbours(self, match: PlaceMatch) -> tuple[str, str]:
        """The words on either side if they have a capital, other than North, Airport and such."""

        def kept(word: str, gap: str) -> str:
            if not (word[:1].isupper() and gap.isspace()):
                return ""
            key, words = folded(word), self._words
            is_part = bool(words.parts.fullmatch(key) or words.regions.fullmatch(key))
            return "" if is_part or key in words.locatives or key in words.articles else word

        text, (start, end, _) = self._text, match
        return kept(text.before(start), text.gaps[start]), kept(text.after(end), text.gaps[end])

    def _before(self, at: int) -> str:
        return folded(self._text.before(at))

    def _after(self, end: int) -> str:
        return folded(self._text.after(end))

    def _link_start(self, match: PlaceMatch) -> int:
        """Where the "of" before it is, or 0."""
        return max(self._start_of(self._words.links, match), 0)

    def _start_of(self, wanted: set[str], match: PlaceMatch) -> int:
        """Where one of these words stands before it, with at most an article between; or -1."""
        before = self._before(match.start)
        if before in wanted:
            return match.start - 1
        is_further = before in self._words.articles and self._before(match.start - 1) in wanted
        return match.start - 2 if is_further else -1

    def _linked(self, match: PlaceMatch) -> str:
        """The word before "of": the treaty of Rome."""
        return self._before(self._link_start(match))
