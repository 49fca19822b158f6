"""Builds document profiles from the thesaurus, the model and the list of goods."""

from collections import Counter
from functools import cache
from itertools import chain
from typing import Any, NamedTuple
from urllib.parse import quote

from eurovoc_kg.base.dicts import grouped, memoized
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.language_tags import code_of, matching, same_language
from eurovoc_kg.graph.namespaces import PREFIXES
from eurovoc_kg.graph.terms import Minter
from eurovoc_kg.importing.goods import group_node
from eurovoc_kg.indexing.indexer import Indexer
from eurovoc_kg.profile.author import author_of
from eurovoc_kg.profile.citations import citations_in
from eurovoc_kg.profile.dates import dates_in
from eurovoc_kg.profile.goods import Goods, GoodsFinder, ProductGroup, headings
from eurovoc_kg.profile.keywords import Forms, Reference, keywords
from eurovoc_kg.profile.names import NameReader, Names
from eurovoc_kg.profile.place_names import locale
from eurovoc_kg.profile.places import FoundPlaces
from eurovoc_kg.profile.profile import Descriptor, Profile, by_area, by_country, counted_mentions
from eurovoc_kg.profile.summary import general_summary
from eurovoc_kg.search.index import WordCounts
from eurovoc_kg.steps.search import Gazetteers
from eurovoc_kg.text.stems import search_stemmer
from eurovoc_kg.text.words import WORD
from eurovoc_kg.thesaurus.lookup import Lookup
from eurovoc_kg.thesaurus.subjects import SubjectResolver

_KEYWORDS = 12
_DESCRIPTORS = 8
_SENTENCES = 3
_LONGEST_TITLE = 300
# A smaller corpus has too few words to say which are rare.
_LEAST_REFERENCE = 100_000


class GivenWords:
    """Texts that the user gave to measure keywords against."""

    def __init__(self, documents: list[Document]) -> None:
        self._documents = documents

    @memoized
    def reference(self, language: str) -> Reference:
        texts = [x.full_text for x in self._documents if same_language(x.language, language)]
        if not texts:
            raise InputError(f"The reference has no text in {language}, the document's language.")
        return Reference.of_texts("the given reference", texts, language)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._documents,)


class Request(NamedTuple):
    document: Document
    source: str
    is_stored: bool
    suggest: bool = True
    """Whether to suggest descriptors if people assigned none."""


class Profiler:
    def __init__(
        self, indexer: Indexer, gazetteer: Gazetteers, goods: list[Goods], mint: Minter
    ) -> None:
        self.indexer = indexer
        self._thesaurus = indexer.model.thesaurus
        self._gazetteer = gazetteer
        self._goods = goods
        self._mint = mint
        self._lookup = Lookup(self._thesaurus)
        self._goods_languages = sorted({entry.language for entry in goods})
        self._goods_finder = cache(lambda x: GoodsFinder(goods, x, self._thesaurus))
        self._headings = cache(lambda language: headings(goods, language))

    def __reduce__(self) -> tuple[Any, ...]:
        indexer = Indexer(self.indexer.model.for_scoring())
        return type(self), (indexer, self._gazetteer, self._goods, self._mint)

    def profiles(
        self, words: WordCounts | GivenWords, shown: str, indexed: bool, requests: list[Request]
    ) -> list[Profile]:
        """A profile for each request. Descriptors need `indexed`; related documents come later."""
        documents = [request.document for request in requests]
        descriptors = self._descriptors(requests, shown) if indexed else [[] for _ in requests]
        places = [self._gazetteer(x.language).read(x.full_text) for x in documents]
        parts = zip(
            requests, descriptors, places, self._names(documents, places, shown), strict=True
        )
        return [
            self._profile(request, subjects, where, who, words, shown or request.document.language)
            for request, subjects, where, who in parts
        ]

    def _names(
        self, documents: list[Document], places: list[FoundPlaces], shown: str
    ) -> list[Names]:
        found: dict[int, Names] = {}
        for language, rows in grouped((x.language, n) for n, x in enumerate(documents)).items():
            texts = [(documents[n].full_text, {x.written for x in chain(*places[n])}) for n in rows]
            names = self._name_reader(language).names(texts, shown or language)
            found.update(zip(rows, names, strict=True))
        return [found[row] for row in range(len(documents))]

    def _profile(
        self,
        request: Request,
        descriptors: list[Descriptor],
        places: FoundPlaces,
        names: Names,
        words: WordCounts | GivenWords,
        shown: str,
    ) -> Profile:
        document, source, *_ = request
        text, language = document.full_text, document.language
        own = Counter(WORD.findall(text))
        reference = self._reference(request, own.total(), words)
        found = keywords(own, language, reference, 2 * _KEYWORDS)
        first_line, _, rest = text.partition("\n")
        objection = self.indexer.objection(document)
        notes = [
            self._goods_note(language),
            objection and f"No descriptors for {document.id}: {objection}.",
        ]
        cited = (x for x in citations_in(text, language) if x[0] != document.id)
        return Profile(
            id=document.id,
            title=document.title
            or (first_line if rest and len(first_line) < _LONGEST_TITLE else ""),
            author=author_of(text, language),
            source=source
            or (PREFIXES["celex"] + quote(document.id, safe="") if document.is_celex else ""),
            language=language,
            language_name=locale(shown).languages.get(language, language),
            date=document.date or str(document.year or ""),
            words=len(text.split()),
            keywords=found[:_KEYWORDS],
            reference=reference.name,
            descriptors=descriptors,
            people=names.people,
            organisations=names.organisations,
            places=by_country(places.named, shown),
            listed_countries=by_country(places.listed, shown),
            areas=by_area(places.areas, shown),
            dates=counted_mentions(dates_in(text, language)),
            citations=counted_mentions(cited, PREFIXES["celex"]),
            goods=self._product_groups(document, shown),
            summary=general_summary(document, found, _SENTENCES),
            related=[],
            duplicates=[],
            notes=[note for note in notes if note],
        )

    @memoized
    def _name_reader(self, language: str) -> NameReader:
        matcher = self.indexer.model.featurizer.space.matcher(language)
        return NameReader(self._thesaurus, matcher, language)

    def _reference(
        self, request: Request, length: int, words: WordCounts | GivenWords
    ) -> Reference:
        """The words to compare with: the other documents', else general ones, else the labels'."""
        document, is_stored = request.document, request.is_stored
        language, stem = document.language, search_stemmer(document.language)
        if isinstance(words, GivenWords):
            return words.reference(language)
        counts, size = words[language], words.size(language) - length * is_stored

        def uses(forms: Forms) -> float:
            key = stem(next(iter(forms)))
            return (counts[key] if key else 0) - sum(forms.values()) * is_stored

        if size >= _LEAST_REFERENCE:
            return Reference("the workspace's documents", size, uses)
        if (general := Reference.general(language)).size:
            return general
        texts = (label.text for label in self._thesaurus.texts(language))
        return Reference.of_texts("the thesaurus's labels and notes", texts, language)

    def _descriptors(self, requests: list[Request], shown: str) -> list[list[Descriptor]]:
        """For each document, those that people assigned, or else the best suggestions."""
        thesaurus, documents = self._thesaurus, [request.document for request in requests]
        resolver = SubjectResolver(thesaurus, self._lookup)
        scored: list[dict[int, float | None]] = [
            dict.fromkeys(resolver.resolve(x.subjects, x.language).descriptors) for x in documents
        ]
        unlabelled = (n for n, x in enumerate(requests) if x.suggest and not scored[n])
        rows = [n for n in unlabelled if not self.indexer.objection(documents[n])]
        indexed = self.indexer.suggest([documents[n] for n in rows], limit=_DESCRIPTORS)
        for row, one in zip(rows, indexed, strict=True):
            scored[row] = {
                thesaurus.numbers[x.uri]: x.score for x in one.suggestions if x.score > 0
            }
        return [
            [
                Descriptor(thesaurus.iris[x], thesaurus.label(x, shown or document.language), score)
                for x, score in own.items()
            ]
            for document, own in zip(documents, scored, strict=True)
        ]

    def _product_groups(self, document: Document, shown: str) -> list[ProductGroup]:
        if not self._goods:
            return []
        groups = []
        for code, uses in self._goods_finder(document.language).find(document.full_text).items():
            heading = self._headings(code_of(shown))[code]
            uri = group_node(heading, self._mint).value
            groups.append(
                ProductGroup(code, heading.description, uri, uses.total(), dict(uses.most_common()))
            )
        return sorted(groups, key=lambda group: (-group.count, group.code))

    def _goods_note(self, language: str) -> str:
        if not self._goods:
            return "For product groups, load a code list: eurovoc-kg load-goods FILE"
        if not matching(language, self._goods_languages):
            return f"The list of goods is not in {language}, so only codes are recognised."
        return ""
