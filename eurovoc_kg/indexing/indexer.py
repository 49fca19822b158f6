"""The public indexer, which takes documents and returns suggestions with their labels."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.atomic import check_content, check_ending, replacing
from eurovoc_kg.base.batches import characters, in_batches
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError, check_limit
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.base.settings import Method, Settings
from eurovoc_kg.base.workers import share
from eurovoc_kg.indexing.explanation import Explanation
from eurovoc_kg.indexing.local.explanation import explainer_of
from eurovoc_kg.indexing.local.model import HouseModel, can_read
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.indexing.model_file import ModelFile, is_model_file, write_model
from eurovoc_kg.indexing.selection import padded, select
from eurovoc_kg.text.languages import UNDETERMINED, language_tag
from eurovoc_kg.thesaurus.lookup import Lookup

Outcome = TypeVar("Outcome")

# Smaller batches repeat work on the model's side, and larger ones leave a core idle at the end.
_SHARE_DOCUMENTS, _SHARE_CHARACTERS = 1000, 4_000_000


class _Request(NamedTuple):
    allowed: Array
    limit: int
    """0 lets the model choose how many."""
    languages: list[str]
    explain: bool


@dataclass(frozen=True)
class Suggestion:
    uri: str
    label: str
    score: float
    labels: dict[str, str]
    """The label in each language that was asked for."""
    explanation: Explanation | None


@dataclass(frozen=True)
class Indexed:
    document: Document
    suggestions: list[Suggestion]
    """The best first."""


class Indexer:
    """Suggests descriptors. Once it is saved, it works without a workspace.

    >>> from eurovoc_kg import Document, Indexer, KnowledgeGraph
    >>> KnowledgeGraph("demo-kg").indexer().save("model.zip")
    >>> note = Document("note", "Salmon farms and aquaculture.", "en")
    >>> (indexed,) = Indexer.load("model.zip").suggest([note], limit=1)
    >>> indexed.suggestions[0].label
    'aquaculture'
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self._lookup = Lookup(model.thesaurus)

    @classmethod
    def load(cls, file: str | Path) -> Self:
        """Open a file that `save` wrote."""
        return cls(ModelFile(Path(file).expanduser()).model())

    def save(self, file: str | Path) -> None:
        """Write the model and its thesaurus as one .zip file. It holds no document's text."""
        with replacing(model_target(file)) as output:
            write_model(output, self.model)

    def using(self, indexer: str | None = None, formula: str | None = None) -> "Indexer":
        """The same model, set to use one of its parts alone, or another formula."""
        own = Settings(indexer=self.model.method, formula=self.model.formula)
        chosen = own.changed({"indexer": indexer, "formula": formula})
        if chosen.indexer == Method.ENSEMBLE != own.indexer:
            raise InputError(
                "This model has no ensemble. Run `eurovoc-kg train --indexer ensemble`."
            )
        return Indexer(replace(self.model, method=chosen.indexer, formula=chosen.formula))

    def objection(self, document: Document) -> str | None:
        """The reason why this document cannot be indexed, or None if it can."""
        if document.language == UNDETERMINED or can_read(self.model, document.language):
            return None
        languages = ", ".join(sorted(self.model.thesaurus.languages))
        return (
            f"its language is {document.language!r}, and the thesaurus has only "
            f"{languages}. If it was misread, give --language"
        )

    def suggest(
        self,
        documents: Iterable[Document],
        *,
        limit: int | None = None,
        exclude: Sequence[str] = (),
        exclude_subtrees: Sequence[str] = (),
        label_languages: Sequence[str] = (),
        explain: bool = False,
    ) -> Iterator[Indexed]:
        """Exactly `limit` descriptors a document, or as many as the model chooses.

        Labels are in the text's language unless `label_languages` says otherwise.
        """
        check_limit(limit)
        self.model.featurizer.space.check_not_rewritten()
        languages = list(map(language_tag, label_languages))
        for language in languages:
            self.model.thesaurus.label_language(language)
        request = _Request(self._allowed(exclude, exclude_subtrees), limit or 0, languages, explain)
        model = self.model if explain else self.model.for_scoring()
        for batch, found in in_shares(partial(_suggestions, model, request), documents):
            yield from map(Indexed, batch, found)

    def _allowed(self, concepts: Sequence[str], subtrees: Sequence[str]) -> Array:
        thesaurus = self.model.thesaurus
        excluded = thesaurus.subtrees(map(self._lookup.one, subtrees))
        for concept in map(self._lookup.one, concepts):
            # Excluding a domain or microthesaurus excludes the descriptors in it.
            inside = not thesaurus.live[concept]
            excluded[thesaurus.subtrees([concept]) if inside else concept] = True
        usable = self.model.rules.allowed if isinstance(self.model, HouseModel) else thesaurus.live
        return usable & ~excluded


def model_target(file: str | Path) -> Path:
    """The path to write a model to. It is refused if another kind of file is there."""
    target = Path(file).expanduser()
    check_ending(target, ".zip")
    check_content(target, "a model", is_model_file)
    return target


def in_shares(
    work: Callable[[list[Document]], Outcome], documents: Iterable[Document]
) -> Iterator[tuple[list[Document], Outcome]]:
    """Each batch of the documents, with the outcome of a model's work on it. Few are held."""
    held: deque[list[Document]] = deque()

    def batches() -> Iterator[list[Document]]:
        for batch in in_batches(documents, characters, _SHARE_DOCUMENTS, _SHARE_CHARACTERS):
            held.append(batch)
            yield batch

    return ((held.popleft(), outcome) for outcome in share(work, batches()))


def _suggestions(model: Model, request: _Request, batch: list[Document]) -> list[list[Suggestion]]:
    allowed, limit, languages, explain = request
    commonest = np.argsort(-model.usage.frequencies, kind="stable")
    fallback = commonest[allowed[commonest]]
    features = model.featurizer.features(batch)
    scores = model.scores(features, allowed, limit)
    scores = scores if limit else select(model, scores)
    label, found = cache(model.thesaurus.label), []
    for row, document in enumerate(batch):
        ranking, shown = m.ranked_row(scores, row), languages or [document.language]
        explainer = explainer_of(model, document, features[row : row + 1]) if explain else None
        suggestions = []
        for concept, score in padded(ranking, limit, fallback) if limit else ranking:
            labels = {language: label(concept, language) for language in shown}
            uri = model.thesaurus.iris[concept]
            why = explainer.explain(concept) if explainer else None
            suggestions.append(Suggestion(uri, labels[shown[0]], round(score, 4), labels, why))
        found.append(suggestions)
    return found
