"""The class that has a method for each command."""

from collections import abc
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from eurovoc_kg.api import (
    auditing,
    cataloguing,
    checking,
    confirming,
    documents,
    editing,
    harvesting,
    house_rules,
    indexing,
    linking,
    monitoring,
    profiling,
    querying,
    relating,
    releases,
    reviewing,
    searching,
    sheets,
    suggesting,
)
from eurovoc_kg.api.cataloguing import Catalogued
from eurovoc_kg.api.checking import Checked, Finding, LayerStatus
from eurovoc_kg.api.final_subjects import CatalogueChoice
from eurovoc_kg.api.harvesting import Harvest
from eurovoc_kg.api.monitoring import News
from eurovoc_kg.api.releases import Differences
from eurovoc_kg.api.revising import AcceptedChanges
from eurovoc_kg.api.session import Outcome
from eurovoc_kg.audit.experiment import Learnability
from eurovoc_kg.base.atomic import write_page
from eurovoc_kg.base.document import Document
from eurovoc_kg.edits.amending import Amendment
from eurovoc_kg.edits.confirmations import Confirmation, confirmations
from eurovoc_kg.edits.review_entries import reviews
from eurovoc_kg.edits.sealing import seal_entries
from eurovoc_kg.evaluation.evaluator import Evaluation
from eurovoc_kg.evaluation.reviews import Review, ReviewScores
from eurovoc_kg.graph.journal import reviewer_name
from eurovoc_kg.graph.queries import Argument
from eurovoc_kg.graph.results import Result
from eurovoc_kg.importing.thesaurus import load_thesaurus
from eurovoc_kg.indexing.indexer import Indexed, Indexer, model_target
from eurovoc_kg.linking.mapping import Mapping, Origin
from eurovoc_kg.maps.data import DocumentMap, PlaceMap
from eurovoc_kg.maps.page import page
from eurovoc_kg.profile.profile import Profile, Summary
from eurovoc_kg.search.concepts import ConceptHit
from eurovoc_kg.search.engine import Hits
from eurovoc_kg.similarity.alignment import Comparison
from eurovoc_kg.sources.cellar.selection import Selection
from eurovoc_kg.sources.corpus import Corpus, Source
from eurovoc_kg.sources.files import existing
from eurovoc_kg.sources.tidy import document_id
from eurovoc_kg.steps import attached, links, pipeline
from eurovoc_kg.steps.audit import AUDIT
from eurovoc_kg.steps.checks import CHECKS
from eurovoc_kg.steps.duplicates import DUPLICATES
from eurovoc_kg.steps.house_rules import BASE
from eurovoc_kg.steps.mappings import MAPPINGS, warn_of_missing_concepts
from eurovoc_kg.steps.model import MODEL, stored_model
from eurovoc_kg.steps.news import Feed, Watchlist
from eurovoc_kg.steps.positions import MAP, stored_map
from eurovoc_kg.steps.reviews import review_triples
from eurovoc_kg.steps.similarity import SIMILARITY, place_new_documents
from eurovoc_kg.steps.suggestions import SUGGESTIONS
from eurovoc_kg.steps.terms import TERMS
from eurovoc_kg.thesaurus.thesaurus import Thesaurus


class KnowledgeGraph:
    """A workspace: a thesaurus, documents, and all that was computed from them.

    A call that writes publishes all of its work or none. The workspace remembers settings such as
    `seed`; None leaves one as it is. The default folder is `kg`; if there is no workspace in it,
    `suggest` and `evaluate` use the standard model.

    >>> graph = KnowledgeGraph("demo-kg")
    >>> (indexed,) = graph.suggest(Document("note", "Salmon farms and aquaculture."), limit=1)
    >>> indexed.suggestions[0].label
    'aquaculture'
    """

    def __init__(self, workspace: str | Path | None = None, *, base_iri: str | None = None) -> None:
        self._session = suggesting.open_session(workspace, base_iri)

    @property
    def exists(self) -> bool:
        """Whether the folder holds a workspace."""
        return self._session.workspace.manifest() is not None

    @property
    def thesaurus(self) -> Thesaurus:
        """The loaded thesaurus, with its concepts numbered."""
        return self._session.read().thesaurus

    def label_language(self, written: str) -> str:
        """The closest language tag that the thesaurus has labels in."""
        return self._session.read().label_language(written, "en")

    # Building

    def build(
        self,
        thesaurus: str | Path | None = None,
        *corpus: Source | Corpus,
        language: str | None = None,
        seed: int | None = None,
        indexer: str | None = None,
        formula: str | None = None,
        neighbours: int | None = None,
        level: str | None = None,
        topic_model: str | None = None,
        cleaning: str | None = None,
        topics: int | None = None,
    ) -> Outcome:
        """Load, add, train, index, relate and audit. Without arguments, redo what is stale."""
        given = Corpus.of(corpus, language)
        with self._session.writing(
            creating=thesaurus is not None,
            seed=seed,
            indexer=indexer,
            formula=formula,
            neighbours=neighbours,
            level=level,
            topic_model=topic_model,
            cleaning=cleaning,
            topics=topics,
        ) as (draft, outcome, steps):
            steps += pipeline.drop_damaged(draft)
            draft.afterwards.append(seal_entries)  # A removal may have been killed before this.
            if thesaurus is not None:
                load_thesaurus(draft, [thesaurus])
            if given.sources:
                outcome.documents = sheets.add_with_sheets(draft, given)
            if thesaurus is not None or "documents" in draft.layers:
                steps += pipeline.due(draft, every_write=False)
        outcome.left_out = given.left_out + indexing.unindexed(self._session, outcome)
        return outcome

    def load(self, *thesauri: str | Path) -> Outcome:
        """Replace the thesaurus with these SKOS files. The name "eurovoc" downloads EuroVoc.

        An exported model, or "standard", gives its thesaurus and becomes the workspace's base.
        """
        with self._session.writing(creating=True) as write:
            load_thesaurus(write.draft, thesauri)
        return write.outcome

    def diff(
        self, old: str | Path, new: str | Path, *, label_language: str | None = None
    ) -> Differences:
        """What changed between two releases, and which stored documents that affects.

        It needs no workspace. With `label_language`, labels are compared only in that language.
        """
        return releases.diff(self._session, old, new, label_language)

    def status(self) -> list[LayerStatus]:
        """Each layer with its size, and why it is stale."""
        return checking.status(self._session.read().state)

    def check(self) -> Checked:
        """Test the thesaurus, and write the findings to the `checks` layer."""
        self._session.run(CHECKS)
        return Checked([Finding(*row.values()) for row in self.query("findings")])

    def validate(self) -> list[Finding]:
        """Test our own layers against the shapes and the ontology. Needs the `check` extra."""
        return checking.validate(self._session.read().state)

    # Documents

    def add(self, *sources: Source | Corpus, language: str | None = None) -> Outcome:
        """Add documents. Of a stored one, a record replaces only the fields that it states."""
        corpus = Corpus.of(sources, language)
        with self._session.writing(creating=True) as (draft, outcome, _):
            outcome.documents = sheets.add_with_sheets(draft, corpus)
        outcome.left_out += corpus.left_out
        return outcome

    def remove(self, *ids: str, language: str | None = None) -> Outcome:
        """Remove works, or one language version of them, and all that is said about them."""
        return documents.remove(self._session, ids, language)

    def document(self, id: str, *, language: str | None = None) -> Document:
        """A stored document with its text. Of several versions, the default is the English one."""
        return documents.stored(self._session.read(), id, language)

    def holds(self, id: str) -> bool:
        """Whether the workspace has a document with this id."""
        return document_id(id) in self._session.read().versions

    def one_document(self, source: Source | Corpus, language: str | None = None) -> Document:
        """A stored document by its id, or else the only document of a source."""
        return documents.one_document(self._session.read(), source, language)

    def harvest(
        self,
        *acts: str,
        since: str | None = None,
        until: str | None = None,
        types: Sequence[str] = (),
        about: Sequence[str] = (),
        languages: Sequence[str] = (),
        limit: int | None = None,
        refresh: bool = False,
        titles: bool = False,
    ) -> Harvest:
        """Add acts with their official descriptors. Those already held are not fetched again.

        `acts` are CELEX numbers, ELIs, EUR-Lex addresses, or files that list them. Without any, the
        acts are those that meet all of `since`, `until`, `types` and `about`. With `titles`, only
        their titles and descriptors are fetched, thousands to a request.
        """
        iris = harvesting.eurovoc_iris(self._session, about)
        selection = Selection.of(since, until, harvesting.split_values(types), iris)
        return harvesting.harvest(self._session, acts, selection, languages, limit, refresh, titles)

    def follow(
        self,
        *addresses: str | Path,
        about: Sequence[str] = (),
        words: Sequence[str] = (),
        min_score: float = 0.0,
    ) -> Outcome:
        """Remember feeds or pages, and the descriptors and words to look for there.

        With neither, every page is kept. Following an address again replaces its subject.
        """
        return monitoring.follow(self._session, addresses, about, words, min_score)

    def unfollow(self, *addresses: str | Path) -> Outcome:
        """Stop following feeds. The articles that were kept stay."""
        return monitoring.unfollow(self._session, addresses)

    def feeds(self) -> list[Feed]:
        """The feeds that the workspace follows."""
        return list(Watchlist(self._session.read().state).feeds.values())

    def monitor(self, *, limit: int = 200) -> News:
        """Read up to `limit` new pages of each feed, and add those that match as documents."""
        return monitoring.monitor(self._session, limit)

    # Indexing

    def train(
        self,
        *,
        seed: int | None = None,
        indexer: str | None = None,
        formula: str | None = None,
        encoder: str | Path | None = None,
    ) -> Outcome:
        """Learn from the documents that have descriptors; over a base, only a local layer.

        `encoder` is a sentence encoder's name on the Hugging Face hub, its folder, or "none".
        """
        return indexing.train(self._session, seed, indexer, formula, encoder)

    def synonym(
        self,
        concept: str,
        *terms: str,
        language: str | None = None,
        undo: bool = False,
        who: str | None = None,
    ) -> list[str]:
        """Have a descriptor suggested where these terms occur. Returns each change in words."""
        return house_rules.synonym(self._session, concept, terms, language, undo, who)

    def ban(self, *concepts: str, undo: bool = False, who: str | None = None) -> list[str]:
        """Never have these descriptors suggested. Returns each change in words."""
        return house_rules.ban(self._session, concepts, undo, who)

    def index(self) -> Outcome:
        """Write suggestions for every document, each from a model that did not see it."""
        outcome = self._session.run(SUGGESTIONS)
        outcome.left_out = indexing.unindexed(self._session, outcome)
        return outcome

    def suggest(
        self,
        *sources: Source | Corpus,
        language: str | None = None,
        limit: int | None = None,
        exclude: Sequence[str] = (),
        exclude_subtrees: Sequence[str] = (),
        label_languages: Sequence[str] = (),
        explain: bool = False,
        model: str | Path | None = None,
        indexer: str | None = None,
        formula: str | None = None,
    ) -> list[Indexed]:
        """Each document's descriptors: exactly `limit`, or as many as fit. Stores nothing."""
        chosen = self.indexer(model).using(indexer, formula)
        texts = indexing.readable(sources, language, chosen, allow_empty=True)
        return list(
            chosen.suggest(
                texts,
                limit=limit,
                exclude=exclude,
                exclude_subtrees=exclude_subtrees,
                label_languages=label_languages,
                explain=explain,
            )
        )

    def suggest_each(
        self,
        corpus: Corpus,
        *,
        limit: int | None = None,
        exclude: Sequence[str] = (),
        exclude_subtrees: Sequence[str] = (),
        label_languages: Sequence[str] = (),
        explain: bool = False,
        model: str | Path | None = None,
        indexer: str | None = None,
        formula: str | None = None,
    ) -> Iterator[Indexed]:
        """The results of `suggest`, one by one as the documents are read."""
        return suggesting.suggest_each(
            self._session,
            corpus,
            limit=limit,
            exclude=exclude,
            exclude_subtrees=exclude_subtrees,
            label_languages=label_languages,
            explain=explain,
            model=model,
            indexer=indexer,
            formula=formula,
        )

    def evaluate(
        self,
        *sources: Source | Corpus,
        language: str | None = None,
        folds: int | None = None,
        from_year: int | None = None,
        model: str | Path | None = None,
        indexer: str | None = None,
        formula: str | None = None,
    ) -> Evaluation:
        """Score the model on the documents' own descriptors, and keep the figures in the graph.

        With `folds` or `from_year`, models are trained and tested on splits instead: of the
        sources, or else of the workspace's documents.
        """
        return indexing.evaluate(
            self._session, sources, language, folds, from_year, model, indexer, formula
        )

    def indexer(self, model: str | Path | None = None) -> Indexer:
        """An exported model or "standard", else the workspace's, else one of the thesaurus."""
        return indexing.chosen_indexer(self._session, model)

    def export_model(self, file: str | Path) -> None:
        """Write the model and the thesaurus as one .zip file, for `model=` or `Indexer.load`.

        A local layer first learns from any new subjects.
        """
        target = model_target(file)
        if BASE in self._session.read().state.layers:
            self._session.try_to_run(MODEL)
        Indexer(stored_model(self._session.read(MODEL))).save(target)

    # Confirming

    def confirm(
        self,
        id: str,
        subjects: Sequence[str],
        *,
        language: str | None = None,
        who: str | None = None,
    ) -> list[Confirmation]:
        """Make these descriptors the final subjects of a work, or of one language version."""
        keys = confirming.versions(self._session.read(), id, language)
        names = [subjects] if isinstance(subjects, str) else list(subjects)
        return confirming.confirm(self._session, dict.fromkeys(keys, names), who)

    def unconfirm(self, *ids: str, language: str | None = None, who: str | None = None) -> None:
        """Undo confirmations. The documents have their source's subjects again."""
        confirming.unconfirm(self._session, ids, language, who)

    def confirmations(self) -> list[Confirmation]:
        """The standing confirmations, in the order in which they were first made."""
        return list(confirmations(self._session.read()).values())

    # Cataloguing

    def catalogue(
        self,
        file: str | Path,
        since: str | None = None,
        with_suggestions: bool = False,
        *,
        label_language: str | None = None,
        records: str | Path | None = None,
    ) -> Catalogued:
        """Write each document's final subjects as .xlsx, .csv, .mrc, .xml (MARCXML) or .ttl (ELI).

        `since` keeps the documents confirmed from that day on. With `records`, a MARC or Akoma
        Ntoso file or a folder of them, `file` becomes a copy of it that has the subjects.
        """
        choice = CatalogueChoice(since, with_suggestions, label_language)
        return cataloguing.write_catalogue(self._session, file, choice, records)

    def write_sheet(
        self, file: str | Path, indexed: Iterable[Indexed], *sources: Source | Corpus
    ) -> int:
        """Write suggestions as a .xlsx or .csv to correct and `add`. Returns its number of rows.

        With the `sources` that they came from, `add` finds documents that it does not hold yet.
        """
        return cataloguing.write_suggestions(self._session, file, indexed, Corpus.of(sources))

    # Reviewing

    def review(self, id: str, *, language: str | None = None, who: str | None = None) -> Review:
        """Someone's review of a document so far, or else the sheet for a new one."""
        return reviewing.sheet(
            self._session, self.document(id, language=language), reviewer_name(who)
        )

    def judge(
        self,
        id: str,
        verdicts: abc.Mapping[str, str],
        *,
        comments: abc.Mapping[str, str] | None = None,
        language: str | None = None,
        who: str | None = None,
        blind: bool = False,
    ) -> Review:
        """Record verdicts and comments on descriptors. To add a descriptor, judge it good.

        An empty verdict or comment clears the earlier one.
        """
        review = self.review(id, language=language, who=who)
        reviewing.judge(self._session, review, verdicts, comments or {}, blind)
        return self.review(review.id, language=review.language, who=review.who)

    def reviews(self) -> list[Review]:
        """The reviews of the texts that the workspace holds."""
        return [review for review in reviews(self._session.read()) if review.judgements]

    def review_scores(self, *, blind_only: bool = False) -> ReviewScores:
        """The suggestions' precision and recall as judged, and how far reviewers agree."""
        return ReviewScores.of([x for x in self.reviews() if x.blind or not blind_only])

    def review_graph(self) -> Result:
        """The reviews as triples, including those not yet written to the `reviews` layer."""
        triples = review_triples(self.reviews(), self._session.read().mint)
        return Result("graph", ("subject", "predicate", "object"), list(map(tuple, triples)))

    # Finding and understanding

    def search(
        self,
        text: str = "",
        *,
        concepts: Sequence[str] = (),
        language: str | None = None,
        since: str | int | None = None,
        until: str | int | None = None,
        place: str | Sequence[str] | None = None,
        cluster: int | None = None,
        assigned_only: bool = False,
        newest_first: bool = False,
        facets: bool = False,
        limit: int = 10,
        offset: int = 0,
        label_language: str | None = None,
    ) -> Hits:
        """Documents with these words, about all these concepts or their narrower terms.

        A `text` that is a descriptor's label, in any language, also finds the documents about it.
        `language` is that of the documents, `place` one or more countries or cities that they
        mention, and `cluster` a number on the map. With `assigned_only`, suggestions do not count.
        """
        return searching.search(
            self._session,
            text,
            concepts,
            language,
            (since, until),
            place,
            limit,
            offset,
            label_language,
            cluster=cluster,
            assigned_only=assigned_only,
            newest_first=newest_first,
            facets=facets,
        )

    def concepts(
        self,
        text: str,
        *,
        language: str | None = None,
        label_language: str | None = None,
        limit: int = 10,
    ) -> list[ConceptHit]:
        """Concepts by a label in `language` or part of one, an id or an IRI. Exact ones first."""
        return searching.concepts(self._session.read(), text, language, label_language, limit)

    def relate(self, *, full: bool = False, neighbours: int | None = None) -> Outcome:
        """Link each document to its translations, nearest neighbours and near-duplicates.

        In a large collection, only new documents are placed unless `full` is set.
        """
        with self._session.writing(neighbours=neighbours) as write:
            if full or not place_new_documents(write.draft):
                write.steps.extend([SIMILARITY, DUPLICATES])
        return write.outcome

    def similar(
        self,
        source: Source | Corpus,
        *,
        language: str | None = None,
        in_language: str | None = None,
        limit: int | None = None,
        label_language: str | None = None,
    ) -> Result:
        """Translations, then neighbours, of a stored document (by its id) or of a new text."""
        contents, document = self._session.read(SIMILARITY), self.one_document(source, language)
        shown = contents.label_language(label_language, document.language)
        rows = relating.similar_rows(contents, document, in_language or "", limit, shown)
        return relating.as_result(rows)

    def compare(
        self,
        first: Source | Corpus,
        second: Source | Corpus | None = None,
        *,
        language: str | None = None,
    ) -> Comparison:
        """Two texts side by side. `second` defaults to the closest near-duplicate of `first`."""
        return relating.compare(self._session.read(), first, second, language)

    def profile(
        self,
        source: Source | Corpus,
        *,
        language: str | None = None,
        label_language: str | None = None,
        reference: Sequence[Source] = (),
    ) -> Profile:
        """The profile of a stored document (by its id) or of a new text.

        Keywords are measured against the `reference` sources, or else the workspace's documents.
        """
        located = [profiling.located(self._session.read(), source, language)]
        return next(profiling.profiles(self._session, located, label_language, reference))

    def profile_each(
        self, corpus: Corpus, *, label_language: str | None = None, reference: Sequence[Source] = ()
    ) -> Iterator[Profile]:
        """Profiles, one by one as the documents are read."""
        located = ((document, corpus.location) for document in corpus)
        return profiling.profiles(self._session, located, label_language, reference)

    def store_profiles(
        self, *ids: str, label_language: str | None = None, reference: Sequence[Source] = ()
    ) -> Outcome:
        """Write the profiles of these works, or of every document, into the graph."""
        return profiling.store_profiles(self._session, ids, label_language, reference)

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
        document = self.one_document(source, language)
        return profiling.summary(self._session, document, concept, label_language, sentences, store)

    def load_goods(
        self, file: str | Path, *, language: str | None = None, encoding: str | None = None
    ) -> int:
        """Replace the list of goods with a table or SKOS file. Returns its number of headings."""
        return profiling.load_goods(self._session, Path(file).expanduser(), language, encoding)

    def document_map(
        self, *, clusters: int | None = None, label_language: str | None = None
    ) -> DocumentMap:
        """Every document's position and cluster. The `map` layer is written if it is stale."""
        read = self._session.read
        shown = read().label_language(label_language, "en")
        while not MAP.is_current(read().state) or clusters not in (
            None,
            read().state.settings.clusters,
        ):
            self._session.run(MAP, clusters=clusters)
        return stored_map(read(), shown)

    def place_map(self, *, label_language: str | None = None) -> PlaceMap:
        """The countries and cities that the documents mention."""
        return searching.place_map(self._session, label_language)

    def write_map(self, map: DocumentMap | PlaceMap, file: str | Path) -> None:
        """Write one HTML file that opens offline. It holds the documents' ids and titles."""
        write_page(file, lambda: page(map))

    # Auditing

    def audit(
        self,
        *,
        seed: int | None = None,
        level: str | None = None,
        topic_model: str | None = None,
        cleaning: str | None = None,
        topics: int | None = None,
    ) -> Outcome:
        """Find topics, link them to the thesaurus, and write metrics and proposals."""
        return self._session.run(
            *(AUDIT, TERMS),
            seed=seed,
            level=level,
            topic_model=topic_model,
            cleaning=cleaning,
            topics=topics,
        )

    def propose(
        self,
        kind: str,
        *names: str,
        definition: str | None = None,
        variants: Sequence[str] | None = None,
        equivalents: abc.Mapping[str, str] | None = None,
        note: str | None = None,
        language: str | None = None,
        who: str | None = None,
    ) -> str:
        """Make your own proposal, and return its code. `names` are as for the command."""
        wording = Amendment(definition=definition, variants=variants, equivalents=equivalents)
        return editing.propose(self._session, kind, names, wording, note, language, who)

    def edit(
        self,
        code: str,
        *,
        labels: Sequence[str] | None = None,
        parent: str | None = None,
        synonym_of: str | None = None,
        reverse: bool = False,
        definition: str | None = None,
        variants: Sequence[str] | None = None,
        equivalents: abc.Mapping[str, str] | None = None,
        note: str | None = None,
        discard: bool = False,
        who: str | None = None,
    ) -> str:
        """Alter a proposal or your note on it, and return its change in words.

        `discard` drops all edits, or a proposal that an editor made.
        """
        altered = Amendment(labels, parent, synonym_of, reverse, definition, variants, equivalents)
        return editing.edit(self._session, code, altered, note, discard, who)

    def accept(self, *codes: str, note: str | None = None, who: str | None = None) -> list[str]:
        """Accept proposals, and return each change in words. On a conflict, none is recorded."""
        return editing.decide(self._session, "accept", codes, who, note)

    def reject(self, *codes: str, note: str | None = None, who: str | None = None) -> list[str]:
        """Reject proposals. Later audits may find them again, but no longer list them."""
        return editing.decide(self._session, "reject", codes, who, note)

    def withdraw(self, *codes: str, who: str | None = None) -> list[str]:
        """Take back decisions, so that their proposals are open again."""
        return editing.decide(self._session, "withdraw", codes, who)

    def export_revised(self, file: str | Path) -> Path:
        """Write the thesaurus with the accepted proposals applied, as SKOS.

        Returns the path of the table beside it, which gives the documents' new descriptors.
        """
        return AcceptedChanges(self._session.read()).write_thesaurus(Path(file).expanduser())

    def change_set(
        self, target: str | Path, *, graph: str | None = None, label_language: str | None = None
    ) -> int:
        """Write the accepted changes into a folder or a .zip file, and return their number.

        It holds added and removed triples, a sheet, and a SPARQL Update for the named `graph`.
        """
        changes = AcceptedChanges(self._session.read(), label_language)
        return changes.write_change_set(Path(target).expanduser(), graph)

    def experiment(self) -> list[Learnability]:
        """How well topics, categories and descriptors can be learnt. Stores the figures."""
        return auditing.experiment(self._session)

    def report(
        self, file: str | Path = "report.html", *, label_language: str | None = None
    ) -> None:
        """Write the audit as one HTML file that opens offline."""
        write_page(file, lambda: auditing.report(self._session.read(AUDIT, TERMS), label_language))

    # Linking

    def link(
        self,
        other: str | Path,
        *,
        name: str | None = None,
        output: str | Path | None = None,
        scheme: str | None = None,
        timeout: int = 60,
        contact: str | None = None,
        refresh: bool = False,
    ) -> list[Mapping]:
        """Link a vocabulary or an alignment in place of any of that `name`. Returns its mappings.

        `other` is a file, a SPARQL endpoint, "wikidata", or the name of an official alignment.
        """
        from eurovoc_kg.importing.vocabularies import read_linked

        target = linking.target_of(self._session.read().state, output, other)
        linked = read_linked(other, self._session.read(), scheme, timeout, contact, refresh)
        with self._session.writing(MAPPINGS) as write:
            links.put_link(write.draft, name := name or links.name_of(other, scheme), linked)
        return linking.selected(self._session.read(), name, target)

    def unlink(self, name: str) -> None:
        """Drop a source and its mappings. Those that people accepted stay."""
        with self._session.writing(MAPPINGS) as write:
            links.remove_link(write.draft, name)

    def mappings(
        self, name: str | None = None, *, output: str | Path | None = None
    ) -> list[Mapping]:
        """The mappings that hold, for one source or all. `output` is an SSSOM .tsv, or RDF."""
        contents = self._session.read()
        warn_of_missing_concepts(contents)
        return linking.selected(contents, name, linking.target_of(contents.state, output))

    def queued_links(self, name: str | None = None) -> list[Mapping]:
        """The computed links that are too doubtful to hold unreviewed, the likeliest first."""
        return linking.queued(self._session.read(), name)

    def accept_link(
        self, concept: str, other: str, relation: str | None = None, *, who: str | None = None
    ) -> Mapping:
        """Confirm a mapping, change its relation, or add one. It outranks all others."""
        return linking.decide(self._session, concept, other, relation, Origin.ACCEPTED, who)

    def reject_link(self, concept: str, other: str, *, who: str | None = None) -> Mapping:
        """Rule out any mapping between these two concepts, whatever is linked later."""
        return linking.decide(self._session, concept, other, None, Origin.REJECTED, who)

    def withdraw_link(self, concept: str, other: str, *, who: str | None = None) -> Mapping:
        """Take back the decision on these two concepts. Returns it."""
        return linking.withdraw(self._session, concept, other, who)

    def attach(self, file: str | Path, *, name: str | None = None) -> str:
        """Load RDF as a layer, in place of one of that name. Returns the layer's name."""
        with self._session.writing() as write:
            return attached.attach(write.draft, name or links.name_of(file), existing(file))

    def detach(self, name: str) -> None:
        """Drop a layer that was attached."""
        with self._session.writing() as write:
            attached.detach(write.draft, name)

    # Querying and exporting

    def query(self, query: str | Path, /, **parameters: Argument) -> Result:
        """Run a named query, a file or a SPARQL text over all layers."""
        return querying.answer(self._session.read(), query, parameters)

    def query_within(
        self, seconds: float | None, query: str | Path, /, **parameters: Argument
    ) -> Result:
        """`query` with a time limit. By default only a query with SERVICE has one, of 60 s."""
        return querying.answer(self._session.read(), query, parameters, seconds)

    def export(
        self,
        file: str | Path,
        *,
        layers: Sequence[str] = (),
        min_score: float | None = None,
        query: str | Path | None = None,
        parameters: abc.Mapping[str, Argument] | None = None,
        licence: str | None = None,
        title: str | None = None,
        described: bool = True,
    ) -> int:
        """Write RDF in the syntax of the file's ending. Returns the number of triples.

        A CONSTRUCT `query` sees the chosen `layers`. With `described`, the file describes itself.
        """
        choice = querying.Export(layers, min_score, query, parameters, licence, title, described)
        return choice.write(self._session.read(), Path(file).expanduser())

    def push(
        self,
        address: str,
        *,
        graph: str | None = None,
        timeout: float | None = None,
        layers: Sequence[str] = (),
        min_score: float | None = None,
        query: str | Path | None = None,
        parameters: abc.Mapping[str, Argument] | None = None,
        licence: str | None = None,
        title: str | None = None,
        described: bool = True,
    ) -> tuple[int, str]:
        """Replace one graph of a Graph Store with what `export` would write.

        `graph` is an IRI or "default". Returns the number of triples, and the graph's name.
        """
        choice = querying.Export(layers, min_score, query, parameters, licence, title, described)
        return choice.push(self._session.read(), address, graph, timeout)
