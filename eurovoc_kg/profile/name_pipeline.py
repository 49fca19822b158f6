"""What an installed spaCy pipeline makes of the names that no rule could place."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from eurovoc_kg.profile.name_words import LetteredText
from eurovoc_kg.text.common_words import general_frequency
from eurovoc_kg.text.passages import Span

_PEOPLE = {"PER", "PERSON", "persName", "PRS"}
_ORGANISATIONS = {"ORG", "ORGANIZATION", "orgName"}
# Capitals with an unknown word among them, and ordinary words on one side at least.
_UNPLACED = re.compile(r"(?<![NGgCAUK0/])(?:[Gg]C|[GgC]{0,2}N[NGgC]{0,2})(?![NGgCAUK0/])")
_PROSE = re.compile("[wxV]")
_AFTER_A_BODY = re.compile(r"[HBL](?:[of][CKNPad]+)?(?:\(A\))?a$")
# spaCy reads 10,000 words a second, so it sees only the words around the first few candidates.
_MOST_CANDIDATES, _AROUND = 30, 12


def recognised(
    texts: Sequence[tuple[LetteredText, Iterable[Span]]], language: str
) -> list[list[tuple[Span, bool]]]:
    """For each text and its doubtful names: those of them, and of the unplaced ones, that the
    pipeline takes for people (True) or organisations."""
    name = _installed(language)
    asked = [dict(_candidates(*text)) if name else {} for text in texts]
    # One call for all is twice as fast, and acts repeat each other's words.
    contexts = list(dict.fromkeys(x for own in asked for x in own.values()))
    read = dict(zip(contexts, _pipeline(name).pipe(contexts) if contexts else (), strict=True))
    return [
        [found for span, x in own.items() for found in _verdict(text, span, read[x].ents)]
        for (text, _), own in zip(texts, asked, strict=True)
    ]


def _candidates(text: LetteredText, doubtful: Iterable[Span]) -> Iterator[tuple[Span, str]]:
    """The first use of each name to ask about, with the words around it."""
    firsts = {text.written(span): span for span in doubtful}
    for found in _UNPLACED.finditer(text.letters):
        if _PROSE.search(text.letters, max(found.start() - 2, 0), found.end() + 2):
            # It would take any rare word for a company: a town, a genus, a foreign term.
            written = text.written(found.span())
            if " " in written or general_frequency(text.language)(written.casefold()):
                firsts.setdefault(written, found.span())
    for first, end in list(firsts.values())[:_MOST_CANDIDATES]:
        around = max(first - _AROUND, 0), min(end + _AROUND, len(text.words))
        yield (first, end), text.written(around)


def _verdict(text: LetteredText, span: Span, entities: Iterable[Any]) -> list[tuple[Span, bool]]:
    """The span and whether it is a person's name; nothing if it is no organisation's either."""
    (first, end), written = span, text.written(span)
    label = next((x.label_ for x in entities if _is_same_name(x.text, written)), "")
    is_person = label in _PEOPLE and end - first > 1
    # What is listed with an organisation is seldom a person, whatever it looks like.
    if _AFTER_A_BODY.search(text.plain_letters, max(first - _AROUND, 0), first):
        is_person = is_person and text.plain_letters[first] in "Gg"
    return [(span, is_person)] if is_person or label in _ORGANISATIONS else []


def _is_same_name(found: str, written: str) -> bool:
    """Whether it is the written name, apart from an article or a possessive."""
    before, name, after = found.rpartition(written)
    return bool(name) and before in ("", "The ", "the ") and after in ("", "'s", "’s")


@cache
def _installed(language: str) -> str:
    """The name of a pipeline for the language, or "". Importing spaCy to ask takes seconds."""
    names = entry_points(group="spacy_models").names
    return min((name for name in names if name.startswith(f"{language}_core")), default="")


@cache
def _pipeline(name: str) -> Any:
    import spacy

    unused = ["parser", "tagger", "lemmatizer", "attribute_ruler", "morphologizer", "senter"]
    pipeline = spacy.load(name, exclude=unused)
    # The shared encoder takes a third of the time, and most recognisers have their own.
    for part, component in pipeline.pipeline:
        if getattr(component, "listening_components", None) == []:
            pipeline.disable_pipe(part)
    return pipeline
