"""What one document says: its profile, and summaries by subject."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, tee
from pathlib import Path

from eurovoc_kg import progress
from eurovoc_kg.api.access import Outcome
from eurovoc_kg.api.indexing import Indexing
from eurovoc_kg.api.profiler import GivenWords, Profiler, Request
from eurovoc_kg.api.relating import COLUMNS, similar_rows
from eurovoc_kg.api.resources import Resourceful, Resources
from eurovoc_kg.base.batches import characters, in_batches
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.workers import spread
from eurovoc_kg.importing.goods import put_goods, stored_goods
from eurovoc_kg.profile.profile import Profile, Summary
from eurovoc_kg.profile.summary import subject_summary
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.sources.goods import read_goods
from eurovoc_kg.steps.profiles import put_profiles, put_summary
from eurovoc_kg.text.languages import language_code

_CHARACTERS_AT_ONCE = 100_000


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
        return next(self._related_profiles([(document, where)], label_language, reference))

    def profile_each(
        self, corpus: Corpus, *, label_language: str | None = None, reference: Sequence[Source] = ()
    ) -> Iterator[Profile]:
        """Profiles as the documents are read."""
        located = ((document, corpus.location) for document in corpus)
        return self._related_profiles(located, label_language, reference)

    def store_profiles(
        self, *ids: str, label_language: str | None = None, reference: Sequence[Source] = ()
    ) -> Outcome:
        """Write the profiles of these works, or of every document, into the graph."""
        self._restore("model")
        resources = self._resources(indexed=True)
        resources.inputs.require("documents")
        works = {resources.stored(id, None).id for id in ids}
        texts = resources.inputs.texts
        rows = [row for row, entry in enumerate(texts.entries()) if not ids or entry.id in works]
        requests = (Request(document, "", True) for document in texts.documents.take(rows))
        made = self._profiles(requests, label_language, reference)
        profiles = progress.track(made, "Profiling", len(rows))
        with self._writing_about(resources) as (draft, outcome):
            # Without a reference, keywords are measured against the other documents.
            used = ("structure", "goods", *(() if reference else ("documents",)))
            put_profiles(draft, profiles, resources.inputs.state.digests(*used))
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
        self._restore("model")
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
                put_summary(draft, summary, resources.inputs.state.digests("structure", "model"))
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
            state = resources.inputs.state
            resources.profiler = Profiler(
                self.indexer(), resources.gazetteer, stored_goods(state), state.mint
            )
        return resources.profiler

    def _profiles(
        self, requests: Iterable[Request], label_language: str | None, reference: Sequence[Source]
    ) -> Iterator[Profile]:
        shown = label_language and self.label_language(label_language)
        sources = [reference] if isinstance(reference, str | Path) else reference
        resources = self._resources(indexed=not sources)
        words = GivenWords(list(Corpus(sources))) if sources else resources.index.word_counts
        batches = in_batches(requests, lambda x: characters(x.document), weight=_CHARACTERS_AT_ONCE)
        work = partial(self._profiler(resources).profiles, words, shown)
        return chain.from_iterable(spread(work, batches))

    def _related_profiles(
        self,
        documents: Iterable[tuple[Document, str]],
        label_language: str | None,
        reference: Sequence[Source],
    ) -> Iterator[Profile]:
        self._restore("model", "similarity")
        resources = self._resources(indexed=not reference)
        shown = label_language and self.label_language(label_language)
        layer = resources.inputs.state.layers.get("similarity")
        requests, again = tee(Request(*x, resources.holds(x[0])) for x in documents)

        def with_related(profile: Profile, request: Request) -> Profile:
            if layer and layer.files:
                rows = similar_rows(
                    resources, request.document, "", None, shown or profile.language
                )
                return replace(profile, related=[dict(zip(COLUMNS, x, strict=True)) for x in rows])
            if resources.versions:
                profile.notes.append("For related documents, run: eurovoc-kg relate")
            return profile

        return map(with_related, self._profiles(requests, label_language, reference), again)


def _location(source: Source | Corpus) -> str:
    if isinstance(source, Corpus):
        return source.location
    return "" if isinstance(source, Document) else str(source)
