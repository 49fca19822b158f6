"""The `profiles` layer: the profiles and summaries that were asked to be kept.

Every node of it points to its document by `ekg:inDocument`, and so goes when that does.
"""

from collections.abc import Iterable, Iterator

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg.base.batches import in_batches
from eurovoc_kg.graph.manifest import OUTDATED, Digests, Recipe, Segment, common_inputs
from eurovoc_kg.graph.namespaces import EKG, RDFS, XSD
from eurovoc_kg.graph.state import Draft
from eurovoc_kg.graph.statements import terms_of
from eurovoc_kg.graph.terms import Value, below, describe, short_hash
from eurovoc_kg.profile.profile import Profile, Summary
from eurovoc_kg.steps.step import Step
from eurovoc_kg.text.passages import Passage

Fact = tuple[NamedNode, Value]
Node = tuple[NamedNode, list[Fact]]
"""A node's class and its facts."""


def put_profiles(draft: Draft, profiles: Iterable[Profile], made_from: Digests) -> None:
    scopes: set[str] = set()

    def triples(batch: list[Profile]) -> Iterator[Triple]:
        for profile in batch:
            document = draft.mint.document((profile.id, profile.language))
            if (scope := f"{document.value}/profile") not in scopes:
                scopes.add(scope)
                yield from _nodes(document, NamedNode(scope), _findings(profile))

    batches = in_batches(profiles, lambda profile: profile.words)
    _replace(
        draft, [draft.objects.put_triples(triples(batch)) for batch in batches], scopes, made_from
    )


def put_summary(draft: Draft, summary: Summary, made_from: Digests) -> None:
    document = draft.mint.document((summary.id, summary.language))
    scope = below(document, "summary", short_hash(summary.uri))
    concept = EKG.concept, NamedNode(summary.uri)
    triples = _nodes(document, scope, _sentences(summary.sentences, concept))
    _replace(draft, [draft.objects.put_triples(triples)], {scope.value}, made_from)


def _replace(draft: Draft, new: list[Segment], scopes: set[str], made_from: Digests) -> None:
    """Put these segments in place of what the nodes under `scopes` said before."""
    objects, held = draft.objects, draft.layers.get("profiles")

    def is_kept(line: str) -> bool:
        return terms_of(line)[0][1:].rpartition("/")[0] not in scopes

    segments, parts = [], {}
    for old in held.segments if held else ():
        is_whole = all(map(is_kept, objects.lines(old.file)))
        kept = old if is_whole else objects.put_statements(filter(is_kept, objects.lines(old.file)))
        if held and kept.triples:
            segments.append(kept)
            parts[kept.file] = held.parts.get(old.file, {"documents": OUTDATED})
    parts |= {segment.file: made_from for segment in new if segment.triples}
    recipe = Recipe(PROFILES.revision, inputs=common_inputs(parts.values()))
    draft.put("profiles", recipe, [*segments, *new], parts=parts)


def _nodes(document: NamedNode, scope: NamedNode, findings: Iterable[Node]) -> Iterator[Triple]:
    for number, (kind, facts) in enumerate(findings, start=1):
        yield from describe(
            NamedNode(f"{scope.value}/{number}"), kind, (EKG.inDocument, document), *facts
        )


def _findings(profile: Profile) -> Iterator[Node]:
    """A profile as typed nodes. Descriptors and related documents are in other layers."""

    def mention(kind: str, label: str, count: int, uri: str, *more: Fact) -> Node:
        return EKG.Mention, [
            (EKG.mentionKind, kind),
            (RDFS.label, label),
            (EKG.occurrences, count),
            (EKG.refersTo, NamedNode(uri) if uri else None),
            *more,
        ]

    yield EKG.Profile, [(EKG.wordCount, profile.words), (EKG.byline, profile.author)]
    for keyword in profile.keywords:
        yield mention("keyword", keyword.word, keyword.count, "", (EKG.score, keyword.keyness))
    for kind, names in (("person", profile.people), ("organisation", profile.organisations)):
        yield from (mention(kind, name.name, name.count, name.uri) for name in names)
    for kind, countries in (("place", profile.places), ("listed", profile.listed_countries)):
        for country in countries:
            within = ((EKG.country, NamedNode(country.uri)), (EKG.standardCode, country.code))
            yield from (mention(kind, x.written, x.count, x.uri, *within) for x in country.mentions)
    yield from (mention("area", x.label, x.count, x.uri) for x in profile.areas)
    for date in profile.dates:
        value = Literal(date.value, datatype=XSD.date if len(date.value) == 10 else XSD.gYearMonth)
        yield mention("date", date.written, date.count, "", (EKG.mentionedDate, value))
    for act in profile.citations:
        yield mention("act", act.written, act.count, act.uri, (EKG.standardCode, act.value))
    for group in profile.goods:
        for written, count in group.mentions.items():
            yield mention("goods", written, count, group.uri, (EKG.standardCode, group.code))
    yield from _sentences(profile.summary)


def _sentences(sentences: Iterable[Passage], *more: Fact) -> Iterator[Node]:
    for x in sentences:
        yield EKG.SummarySentence, [*more, (EKG.exact, x.text), (EKG.start, x.start)]


def _drop_if_empty(draft: Draft) -> None:
    if not any(segment.triples for segment in draft.layers["profiles"].segments):
        del draft.layers["profiles"]


PROFILES = Step(
    "profiles",
    None,
    revision=3,
    command="store-profiles",
    after_write=_drop_if_empty,
)
