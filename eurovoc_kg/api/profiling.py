"""What one document says: its profile, and summaries by subject."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import starmap
from pathlib import Path

from eurovoc_kg import progress
from eurovoc_kg.api.access import Outcome
from eurovoc_kg.api.indexing import Indexing
from eurovoc_kg.api.relating import COLUMNS, similar_rows
from eurovoc_kg.api.resources import Resourceful, Resources
from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError
from eurovoc_kg.profile.keywords import Reference
from eurovoc_kg.profile.profile import Profile, Summary
from eurovoc_kg.profile.summary import subject_summary
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.sources.goods import read_goods
from eurovoc_kg.steps.goods import put_goods
from eurovoc_kg.steps.profiler import Profiler
from eurovoc_kg.steps.profiles import put_profiles, put_summary
from eurovoc_kg.text.languages import language_code


class Profiling(Indexing, Resourceful):
    def profile(
        self,
        source: Source | Corpus,
        *,
        language: str | None = None,
        label_language: str | None = None,
        reference: Sequence[Source] = (),
    ) -> Profile:
        """Of a stored document (by its id) or a new text. Labels are in the text's language.

        Keywords are measured against the `reference` sources, or else the workspace's documents.
        """
        document = self.one_document(source, language)
        where = "" if self._is_id(source) else _location(source)
        return next(self._profiles([(document, where)], label_language, reference, related=True))

    def profile_each(
        self, corpus: Corpus, *, label_language: str | None = None, reference: Sequence[Source] = ()
    ) -> Iterator[Profile]:
        """Profiles as the documents are read."""
        located = ((document, corpus.location) for document in corpus)
        return self._profiles(located, label_language, reference, related=True)

    def store_profiles(
        self, *ids: str, label_language: str | None = None, reference: Sequence[Source] = ()
    ) -> Outcome:
        """Write the profiles of these works, or of every document, into the graph."""
        resources = self._resources(indexed=True)
        resources.inputs.require("documents")
        works = {resources.stored(id, None).id for id in ids}
        texts = resources.inputs.texts
        documents = progress.track(texts.with_ids(works) if ids else texts.documents(), "Profiling")
        located = ((document, "") for document in documents)
        profiles = self._profiles(located, label_language, reference, related=False)
        with self._writing_about(resources) as (draft, outcome):
            put_profiles(draft, profiles)
        return outcome

    def summary(
        self,
        source: Source | Corpus,
        concept: str,
        *,
        language: str | None = None,
        label_language: str | None = None,
        sentences: int = 5,
        store: bool = False,
    ) -> Summary:
        """The sentences that bear on a descriptor; none if the text does not touch on it."""
        if sentences < 1:
            raise InputError("A summary needs at least 1 sentence.")
        resources, document = self._resources(), self.one_document(source, language)
        shown = self.label_language(label_language) if label_language else document.language
        number, indexer = resources.concept(concept), self._profiler(resources).indexer
        if objection := indexer.objection(document):
            raise InputError(f"Cannot summarise {document.id}: {objection}.")
        if store and not resources.holds(document):
            raise InputError("Only a stored document's summary can be kept. Add it first.")
        thesaurus = resources.inputs.thesaurus
        found = subject_summary(document, number, indexer.model, sentences)
        summary = Summary(
            *document.key, thesaurus.iris[number], thesaurus.label(number, shown), found
        )
        if store:
            with self._writing_about(resources) as (draft, _):
                put_summary(draft, summary)
        return summary

    def load_goods(
        self, file: str | Path, *, language: str | None = None, encoding: str | None = None
    ) -> int:
        """Replace the list of goods with a table or SKOS file; return how many headings it has."""
        Corpus([], language, encoding)  # It checks both.
        path = Path(file).expanduser()
        goods = read_goods(path, language_code(language) if language else "", encoding or "utf-8")
        with self._writing(creating=True) as (draft, _):
            put_goods(draft, goods)
        return len({entry.code[:4] for entry in goods})

    def _profiler(self, resources: Resources) -> Profiler:
        if not resources.profiler:
            resources.profiler = Profiler(resources.inputs, self.indexer(), resources.gazetteer)
        return resources.profiler

    def _profiles(
        self,
        documents: Iterable[tuple[Document, str]],
        label_language: str | None,
        reference: Sequence[Source],
        related: bool,
    ) -> Iterator[Profile]:
        shown = label_language and self.label_language(label_language)
        sources = [reference] if isinstance(reference, str | Path) else reference
        others = list(Corpus(sources)) if sources else []
        resources = self._resources(indexed=not others)
        profiler = self._profiler(resources)

        @cache
        def given(language: str) -> Reference:
            texts = [other.full_text for other in others if other.language == language]
            if not texts:
                raise InputError(
                    f"The reference has no text in {language}, the document's language."
                )
            return Reference.of_texts("the given reference", texts, language)

        def one(document: Document, where: str) -> Profile:
            if others:
                against = given(document.language)
            else:
                against = profiler.reference(document, resources.index, resources.holds(document))
            labels = shown or document.language
            profile = profiler.profile(document, where, against, labels)
            layer = resources.inputs.state.layers.get("similarity")
            if related and layer and layer.files:
                rows = similar_rows(resources, document, "", None, labels)
                return replace(profile, related=[dict(zip(COLUMNS, x, strict=True)) for x in rows])
            if resources.versions:
                profile.notes.append("For related documents, run: eurovoc-kg relate")
            return profile

        return starmap(one, documents)


def _location(source: Source | Corpus) -> str:
    if isinstance(source, Corpus):
        return source.location
    return "" if isinstance(source, Document) else str(source)
