"""How texts write a term, and sentences that use it."""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from eurovoc_kg.audit.terms.candidates import CandidateTerm, CandidateTerms
from eurovoc_kg.audit.terms.known import KnownLabels
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.linking.head_nouns import COMPOUNDING
from eurovoc_kg.text.common_words import is_common_word
from eurovoc_kg.text.languages import EU_LANGUAGES
from eurovoc_kg.text.lemmas import general_stop_words, lemmatizer
from eurovoc_kg.text.passages import sentence_spans
from eurovoc_kg.text.tokens import Case
from eurovoc_kg.text.words import LETTERS, WORD

_TEXTS_READ = 8
_EXAMPLES = 3
_REACH, _LONGEST_EXAMPLE = 500, 320
_GAP = r"(?:-?[^\S\n]+|[-‑'’])"
# Tokens end at hyphens, but "e-commerce" and "COVID-19" do not.
_BEFORE, _AFTER = re.compile(r"(?:\w+[-‑])*$"), re.compile(r"(?:[-‑]\w+|\d+)*")


class Quotes(NamedTuple):
    label: str
    spellings: list[str]
    """Others that differ in more than case or inflection."""
    examples: list[str]


class _Use(NamedTuple):
    written: str
    sentence: str
    is_opening: bool
    """Whether its capital may be only that of a sentence."""


def quotes(term: CandidateTerm, found: CandidateTerms) -> Quotes | None:
    """None if the words do not stand together as a term, or stand in text of another language."""
    firsts, language = dict(m.ranked_row(found.use.firsts, term.number)), found.known.language
    about = [text for text, _ in m.ranked_row(found.weights, term.number) if text in firsts]
    # Texts of different series come first.
    series = found.series.indices
    distinct = {series[text]: text for text in reversed(about or list(firsts))}
    varied = [text for text in about or firsts if distinct[series[text]] == text]
    texts = list(dict.fromkeys([*varied, *about]))[:_TEXTS_READ]
    uses = [x for text in texts if (x := _use(found, text, int(firsts[text]) - 1, len(term.stems)))]
    uses = [x for x in uses if not _is_foreign(x.sentence, language)]
    if 2 * len(uses) <= len(texts):
        return None
    written = Counter(x.written for x in uses)
    inside = Counter(x.written for x in uses if not x.is_opening or term.is_name)
    label = _citation_form(inside or written, language, term.is_name)
    first = LETTERS.findall(label)[0]
    is_plain = language in COMPOUNDING or is_common_word(first, language)
    if not inside and first.istitle() and is_plain and language != "de":
        label = label[0].lower() + label[1:]
    rewritten = (x for x in written if len(WORD.findall(x)) == len(WORD.findall(label)))
    spellings = [x for x in rewritten if ("-" in x) != ("-" in label)]
    sentences = dict.fromkeys(x.sentence for x in uses if len(x.sentence) > len(x.written) + 10)
    return Quotes(label, spellings[:1], list(sentences)[:_EXAMPLES])


def _use(found: CandidateTerms, number: int, offset: int, length: int) -> _Use | None:
    tokens, text = found.chunk.tokens, found.chunk.documents[number].full_text
    first = tokens.starts[number] + offset
    words = (re.escape(tokens.words[n]) for n in tokens.numbers[first : first + length].tolist())
    for match in re.finditer(rf"{_GAP.join(words)}(?![^\W\d])", text, re.IGNORECASE):
        start, end = match.span()
        if not text[start - 1 : start].isalpha():
            before, after = _BEFORE.search(text, max(start - 20, 0), start), _AFTER.match(text, end)
            start, end = before.start() if before else start, after.end() if after else end
            written, is_opening = (
                " ".join(text[start:end].split()),
                tokens.cases[first] == Case.OPENING,
            )
            return _Use(written, _sentence(text, start, end), is_opening)
    return None


def _sentence(text: str, start: int, end: int) -> str:
    """The sentence around a span. Of a long one, the words nearest to the span."""
    origin = max(start - _REACH, 0)
    spans = [(origin + a, origin + b) for a, b in sentence_spans(text[origin : end + _REACH])]
    first, last = next(((a, b) for a, b in spans if b >= end), (start, end))
    left = min(start, max(first, min(start - _LONGEST_EXAMPLE // 2, last - _LONGEST_EXAMPLE)))
    right = min(last, max(end + 1, left + _LONGEST_EXAMPLE))
    words = text[left:right].split()
    if left > first:
        words[0] = "…"
    if right < last:
        words[-1] = "…"
    return " ".join(words)


def _citation_form(written: Counter[str], language: str, is_name: bool) -> str:
    """The commonest spelling, but without the capitals of a heading, and singular if any is."""
    lemma, lengths = lemmatizer(language), Counter(len(WORD.findall(x)) for x in written.elements())

    def order(form: str) -> tuple[object, ...]:
        words = WORD.findall(form.lower())
        nouns = words[-1:] if language == "en" else words  # Elsewhere, adjectives agree.
        capitals = 0 if is_name else sum(map(str.isupper, form[1:]))
        inflected = not is_name and sum(lemma(x) != x for x in nouns)
        return -lengths[len(words)], form.isupper(), capitals, inflected, -written[form]

    return min(written, key=order)


def as_labels_are(term: str, known: KnownLabels) -> str:
    """An English term with its noun in the singular, if that is how the labels have this noun."""
    [stems] = known.stems_of([term])
    noun, is_plain = known.head(stems), known.language == "en" and known.nucleus(stems) == stems
    for word in LETTERS.findall(term) if is_plain and known.conjunctions.isdisjoint(stems) else ():
        is_plural = word.endswith("s") and known.stem(word) == noun
        singulars = known.last_words[noun] or noun in known.words
        if is_plural and singulars > 2 * known.last_words[word]:
            return re.sub(rf"\b{word}\b", noun, term, count=1)
    return term


def _is_foreign(sentence: str, language: str) -> bool:
    """Whether another language's stop words are clearly the commoner in it."""
    words = [word for word in LETTERS.findall(sentence) if len(word) > 1 and word.islower()]
    own = general_stop_words(language)
    foreign = Counter(x for word in words if word not in own for x in _stop_lists().get(word, ()))
    return max(foreign.values(), default=0) > 1 + sum(word in own for word in words)


@cache
def _stop_lists() -> dict[str, list[str]]:
    return grouped((word, x) for x in EU_LANGUAGES for word in general_stop_words(x))
