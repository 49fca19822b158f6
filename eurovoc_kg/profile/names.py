"""People and organisations: from spaCy where it has a pipeline, and from the thesaurus."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from eurovoc_kg.profile.branches import in_branches
from eurovoc_kg.profile.citations import names_an_act
from eurovoc_kg.text.common_words import is_common_word
from eurovoc_kg.text.label_matches import LabelMatcher
from eurovoc_kg.text.tokens import token_spans, tokenize
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

# EuroVoc's domain of international organisations, and its microthesaurus of EU institutions.
_ORGANISATION_CODES = ("76", "1006")
_WITH_PIPELINES = "ca da de el en es fi fr hr it lt mk nb nl pl pt ro ru sl sv uk"
_PEOPLE = {"PER", "PERSON", "persName", "PRS"}
_ORGANISATIONS = {"ORG", "ORGANIZATION", "orgName"}
_LONGEST_TEXT = 100_000  # Characters. spaCy needs time and memory in proportion.
_BY = {
    "da": "af", "de": "von", "en": "by", "es": "por", "fr": "par", "it": "di", "nl": "door",
    "pl": "przez", "pt": "por", "sv": "av",
}  # fmt: skip
_CAPITAL = "[A-ZÀ-ÖØ-ÞČĎĽŁŘŚŠŞȘŤȚŹŻŽΆ-ΩЀ-Я]"
_CAPITALISED = rf"{_CAPITAL}[\w'’-]+"
_NAME = re.compile(rf"{_CAPITAL}[^\d()\[\]/‘“]{{2,}}")
_ROMAN = re.compile("[IVX]+[a-z]?")
_TITLED = re.compile(
    rf"\b(?:Mr|Mrs|Ms|Dr|Mme|Herrn?|Frau|Sra?)\.? ((?:{_CAPITAL}\. ?)*{_CAPITALISED}"
    rf"(?: {_CAPITALISED})?)"
)


@dataclass(frozen=True)
class Name:
    name: str
    count: int
    uri: str = ""
    """The descriptor, for an organisation that the thesaurus knows."""


@dataclass(frozen=True)
class Names:
    people: list[Name]
    organisations: list[Name]
    note: str
    """How to get the names that are missing, if some are."""


def names_in(
    text: str,
    language: str,
    thesaurus: Thesaurus,
    matcher: LabelMatcher,
    shown: str,
    places: set[str],
) -> Names:
    """The people and organisations in a text. `places` are excluded: spaCy may mistake them."""
    known = list(_known_organisations(text, thesaurus, matcher))
    counts = Counter(concept for concept, _, _ in known)
    organisations = [
        Name(thesaurus.label(x, shown), n, thesaurus.iris[x]) for x, n in counts.items()
    ]
    pipeline = _pipeline(language)
    if not pipeline:
        return Names([], _commonest(organisations), _missing_pipeline_note(language))
    covered = {at for _, start, end in known for at in range(start, end)}
    people, bodies = _entities(pipeline, text[:_LONGEST_TEXT], language, covered)
    organisations += [Name(*found) for found in bodies.items() if found[0] not in places]
    persons = [Name(*found) for found in people.items() if found[0] not in places]
    return Names(_commonest(persons), _commonest(organisations), "")


def _entities(
    pipeline: Any, text: str, language: str, covered: set[int]
) -> tuple[Counter[str], Counter[str]]:
    """Counts of people and organisations, without legal headings, which spaCy takes for names."""
    titled = list(_TITLED.finditer(text))
    people = Counter(found[1] for found in titled)
    bodies: Counter[str] = Counter()
    covered = covered | {at for found in titled for at in range(*found.span())}
    for entity in pipeline(text).ents:
        span = entity[1:] if entity[0].is_stop else entity
        name = re.sub(r"['’]s$", "", span.text.partition("\n")[0].strip(" -–,"))
        if not _NAME.fullmatch(name) or covered & set(range(span.start_char, span.end_char)):
            continue
        words = re.findall(r"\w{2,}", name)
        # In German, the dictionary cannot tell a noun from a name.
        common = [word for word in words if language != "de" and is_common_word(word, language)]
        is_heading = name.isupper() and len(name) > 3 and (common or len(words) > 1)
        if any(map(names_an_act, words)) or is_heading or _ROMAN.fullmatch(name.split()[-1]):
            continue
        if entity.label_ in _PEOPLE:
            is_known = any(name in other.split() for other in people)
            people[name] += is_known or len(words) > max(len(common), 1)
        elif entity.label_ in _ORGANISATIONS and name not in people:
            bodies[name] += 1
    return +people, bodies


def author_of(text: str, language: str) -> str:
    """The name in a byline, or the body that enacts an act; empty if the text gives neither."""
    lines = [line.strip() for line in text.splitlines() if line.strip()][:40]
    for line in lines:
        if line.isupper() and line.endswith(",") and not any(map(str.isdigit, line)):
            return line.removesuffix(",")
    name = rf"(?:{_CAPITALISED} ){{1,3}}{_CAPITALISED}"
    byline = rf"(?:^|\d )(?i:{_BY.get(language, 'by')}) ({name})(?= [(–-]|,|$)"
    found = (re.search(byline, line) for line in lines[:4])
    return next((match[1] for match in found if match), "")


def _commonest(names: list[Name]) -> list[Name]:
    return sorted(names, key=lambda name: -name.count)


def _known_organisations(
    text: str, thesaurus: Thesaurus, matcher: LabelMatcher
) -> Iterator[tuple[int, int, int]]:
    """Concept, start and end of each organisation with a proper name (not "EU institution")."""
    inside = in_branches(thesaurus, _ORGANISATION_CODES)
    matches, spans = matcher.find(tokenize([text])), token_spans(text)
    for at in np.flatnonzero(matches.whole & inside[matches.concepts]).tolist():
        concept, first = int(matches.concepts[at]), matches.positions[at]
        start, end = spans[first][0], spans[first + matches.lengths[at] - 1][1]
        label, written = thesaurus.label(concept).partition(" (")[0], text[start:end]
        is_proper = label[0].isupper() and label.split()[-1][0].isupper()
        # One word may be an acronym that is also a word: IDEA, Eureka, WHO.
        stands_out = written.isupper() or " " in written or written.casefold() == label.casefold()
        if is_proper and written != written.lower() and stands_out:
            yield concept, start, end


@cache
def _pipeline(language: str) -> Any:
    import spacy

    installed = [x for x in spacy.util.get_installed_models() if x.startswith(f"{language}_core")]
    if not installed:
        return None
    unused = ["parser", "tagger", "lemmatizer", "attribute_ruler", "morphologizer"]
    pipeline = spacy.load(min(installed), exclude=unused)
    # The shared encoder takes a third of the time, and most recognisers have their own.
    for name, component in pipeline.pipeline:
        if getattr(component, "listening_components", None) == []:
            pipeline.disable_pipe(name)
    return pipeline


def _missing_pipeline_note(language: str) -> str:
    if language not in _WITH_PIPELINES.split():
        return f"spaCy has no pipeline for {language}, so the only names are the thesaurus's."
    name = "en_core_web_sm" if language == "en" else f"{language}_core_news_sm"
    return f"For people and more organisations, run: python -m spacy download {name}"
