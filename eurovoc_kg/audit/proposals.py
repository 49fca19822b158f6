"""The best proposals of each kind, in parts that can run side by side."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from eurovoc_kg.audit import gaps
from eurovoc_kg.audit.concept_similarity import ConceptSimilarity
from eurovoc_kg.audit.merges import propose_merges
from eurovoc_kg.audit.moves import propose_moves
from eurovoc_kg.audit.relations import propose_relations
from eurovoc_kg.audit.splits import propose_splits
from eurovoc_kg.audit.topic_profiles import TopicProfile
from eurovoc_kg.audit.usage import Proposal, ThesaurusUsage
from eurovoc_kg.base.matrices import Sparse

MOST_OF_A_KIND = 200
# Countries go with every subject and with each other, and would fill any list.
_MOST_PLACES = 10


def splits(usage: ThesaurusUsage) -> list[Proposal]:
    return list(_best(propose_splits(usage), usage))


def merges(usage: ThesaurusUsage) -> list[Proposal]:
    return list(_best(propose_merges(usage), usage))


def moves_and_relations(usage: ThesaurusUsage) -> list[Proposal]:
    similarity = ConceptSimilarity(usage)
    kinds = (propose_moves(usage, similarity), propose_relations(usage, similarity))
    return [found for kind in kinds for found in _best(kind, usage)]


def gaps_and_rarities(
    usage: ThesaurusUsage, profiles: Sequence[TopicProfile], shares: Sparse
) -> list[Proposal]:
    kinds = (
        chain(gaps.propose_phrases(usage), gaps.propose_topics(usage, profiles, shares)),
        gaps.propose_rarely_used(usage),
    )
    return [found for kind in kinds for found in _best(kind, usage)]


def _best(proposals: Iterable[Proposal], usage: ThesaurusUsage) -> Iterator[Proposal]:
    places = usage.thesaurus.places
    kept: set[tuple[int | None, int | None, str]] = set()
    about_places = 0
    for proposal in sorted(proposals, key=lambda found: -found.score):
        key = (proposal.concept, proposal.other, proposal.label)
        is_place = any(places[concept] for concept in key[:2] if concept is not None)
        if (
            len(kept) < MOST_OF_A_KIND
            and key not in kept
            and not (is_place and about_places == _MOST_PLACES)
        ):
            kept.add(key)
            about_places += is_place
            yield proposal
