"""What an installed spaCy pipeline makes of the names that no rule could place."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from eurovoc_kg.profile.name_words import LetteredText
from eurovoc_kg.text.common_words import general_frequencies
from eurovoc_kg.text.passages import Span

_PEOPLE = {"PER", "PERSON", "persName", "PRS"}
_ORGANISATIONS = {"ORG", "ORGANIZATION", "orgName"}
# Capitals with an unknown word among them, and ordinary words on one side at least.
_UNPLACED = re.compile(r"(?<![NGgCAUK0/])(?:[Gg]C|[GgC]{0,2}N[NGgC]{0,2})(?![NGgCAUK0/])")
_PROSE = re.compile("[wxV]")
_AFTER_A_BODY = re.compile(r"[HBL](?:[of][CKNPad]+)?(?:\(A\))?a$")
# spaCy reads 10,000 words a second, so it sees only the words around the first few candidates.
_MOST_CANDIDATES, _AROUND = 30, 12


def recognised(text: LetteredText, doubtful: Iterable[Span]) -> Iterator[tuple[Span, bool]]:
    """The unplaced and `doubtful` names that it takes for people (True) or organisations."""
    if not (name := _installed(text.language)):
        return
    firsts = {text.written(span): span for span in doubtful}
    for found in _UNPLACED.finditer(text.letters):
        if _PROSE.search(text.letters, max(found.start() - 2, 0), found.end() + 2):
            # It would take any rare word for a company: a town, a genus, a foreign term.
            written = text.written(found.span())
            if " " in written or written.casefold() in general_frequencies(text.language):
                firsts.setdefault(written, found.span())
    if not (asked := list(firsts.items())[:_MOST_CANDIDATES]):
        return
    contexts = [
        text.written((max(first - _AROUND, 0), min(end + _AROUND, len(text.words))))
        for _, (first, end) in asked
    ]
    for (written, (first, end)), read in zip(asked, _pipeline(name).pipe(contexts), strict=True):
        for entity in read.ents:
            if _is_same_name(entity.text, written):
                is_person = entity.label_ in _PEOPLE and end - first > 1
                # What is listed with an organisation is seldom a person, whatever it looks like.
                if _AFTER_A_BODY.search(text.plain_letters, max(first - _AROUND, 0), first):
                    is_person = is_person and text.plain_letters[first] in "Gg"
                if is_person or entity.label_ in _ORGANISATIONS:
                    yield (first, end), is_person
                break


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
