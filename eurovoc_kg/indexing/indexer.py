"""The indexer as users meet it: documents in, labelled suggestions out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from eurovoc_kg import matrices as m
from eurovoc_kg.archive import Archive, prefixed, write_archive
from eurovoc_kg.atomic import replacing
from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError
from eurovoc_kg.indexing.explanation import Explainer, Explanation
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.indexing.selection import padded, select
from eurovoc_kg.matrices import Array
from eurovoc_kg.settings import Method, Settings
from eurovoc_kg.text.analysis import Analysis
from eurovoc_kg.text.languages import UNDETERMINED, language_code
from eurovoc_kg.thesaurus.lookup import Lookup
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_BATCH = 6000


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
    def __init__(self, model: Model) -> None:
        self.model = model
        self._lookup = Lookup(model.thesaurus)

    @classmethod
    def load(cls, file: str | Path) -> Self:
        """Open a file that `save` wrote."""
        damage = InputError(f"{file} is missing, or not a complete model from `export-model`.")
        archive = Archive(Path(file).expanduser(), on_damage=damage)
        return cls(Model.load(archive.under("model"), Thesaurus(archive.under("thesaurus"))))

    def save(self, file: str | Path) -> None:
        """One file with the model and its thesaurus. It holds no document's text."""
        model, thesaurus = self.model.members(), self.model.thesaurus.members()
        with replacing(Path(file).expanduser()) as output:
            write_archive(output, prefixed("model", model) | prefixed("thesaurus", thesaurus))

    def using(self, indexer: str | None = None, formula: str | None = None) -> "Indexer":
        """The same model, answering by one of its parts or by another formula."""
        own = Settings(indexer=self.model.method, formula=self.model.formula)
        chosen = own.changed({"indexer": indexer, "formula": formula})
        if chosen.indexer == Method.ENSEMBLE != own.indexer:
            raise InputError(
                "This model has no ensemble. Run `eurovoc-kg train --indexer ensemble`."
            )
        return Indexer(replace(self.model, method=chosen.indexer, formula=chosen.formula))

    def objection(self, document: Document) -> str | None:
        """Why this document cannot be indexed, if it cannot."""
        space = self.model.featurizer.space
        if document.language == UNDETERMINED or space.can_read(document.language):
            return None
        return (
            f"its language is {document.language!r}, and the thesaurus has only "
            f"{', '.join(sorted(space.thesaurus.languages))}. If it was misread, give --language"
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
        """Exactly `limit` descriptors a document, or as many as the indexer thinks right.

        Labels are in the text's language unless `label_languages` says otherwise.
        """
        if limit is not None and limit < 1:
            raise InputError("The limit must be at least 1.")
        model, thesaurus = self.model, self.model.thesaurus
        languages = list(map(language_code, label_languages))
        for language in languages:
            thesaurus.require_language(language)
        allowed = self._allowed(exclude, exclude_subtrees)
        commonest = np.argsort(-model.parts.usage.frequencies, kind="stable")
        fallback = commonest[allowed[commonest]]
        remaining = iter(documents)
        while batch := list(islice(remaining, _BATCH)):
            features = model.featurizer.features(Analysis.of(batch))
            scores = model.scores(features, allowed, limit or 0)
            scores = scores if limit else select(model, scores)
            for row, document in enumerate(batch):
                ranking = m.ranked_row(scores, row)
                explainer = Explainer(model, document, features[row : row + 1]) if explain else None
                suggestions = [
                    self._suggestion(concept, score, languages or [document.language], explainer)
                    for concept, score in (padded(ranking, limit, fallback) if limit else ranking)
                ]
                yield Indexed(document, suggestions)

    def _allowed(self, concepts: Sequence[str], subtrees: Sequence[str]) -> Array:
        thesaurus = self.model.thesaurus
        excluded = thesaurus.subtrees(map(self._lookup.one, subtrees))
        for concept in map(self._lookup.one, concepts):
            # A domain or microthesaurus can only mean what is in it.
            inside = not thesaurus.live[concept]
            excluded[thesaurus.subtrees([concept]) if inside else concept] = True
        return thesaurus.live & ~excluded

    def _suggestion(
        self, concept: int, score: float, languages: list[str], explainer: Explainer | None
    ) -> Suggestion:
        thesaurus = self.model.thesaurus
        labels = {language: thesaurus.label(concept, language) for language in languages}
        explanation = explainer.explain(concept) if explainer else None
        return Suggestion(
            thesaurus.iris[concept], labels[languages[0]], round(score, 4), labels, explanation
        )
