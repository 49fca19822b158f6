"""What changed from one release of a thesaurus to another."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple
from unicodedata import normalize

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.language_tags import code_of, matching
from eurovoc_kg.thesaurus.lookup import Lookup
from eurovoc_kg.thesaurus.subjects import SubjectResolver
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Kind, Role, Thesaurus

KINDS = {
    "added": "Descriptors added",
    "deprecated": "Descriptors deprecated",
    "removed": "Descriptors removed",
    "reinstated": "Descriptors reinstated",
    "successor-added": "Successors added",
    "successor-removed": "Successors removed",
    "moved": "Moved to another parent",
    "broader-added": "Broader terms added",
    "broader-removed": "Broader terms removed",
    "related-added": "Related terms added",
    "related-removed": "Related terms removed",
    "field-added": "Domains and microthesauri added",
    "field-removed": "Domains and microthesauri removed",
    "language-added": "Languages added",
    "language-removed": "Languages removed",
    "relabelled": "Preferred labels changed",
    "label-added": "Preferred labels added",
    "label-removed": "Preferred labels removed",
    "synonym-added": "Synonyms added",
    "synonym-removed": "Synonyms removed",
    "note-added": "Notes added",
    "note-removed": "Notes removed",
}
"""Each kind of change with its heading, in the order of listing."""
_AFFECTING = ("added", "deprecated", "removed", "reinstated", "moved", "relabelled")
_TEXTS: dict[int, str] = {
    Role.PREFERRED: "label",
    Role.ALTERNATIVE: "synonym",
    Role.HIDDEN: "synonym",
    Role.NOTE: "note",
}


class ReleaseChange(NamedTuple):
    kind: str
    """One of `KINDS`."""
    concept: str = ""
    other: str = ""
    """The IRI of the parent, successor or related concept."""
    language: str = ""
    text: str = ""
    """The label, synonym or note that came or went."""
    former: str = ""
    """The earlier label of a relabelled concept, or the IRI of a moved one's earlier parent."""


class AffectedDocument(NamedTuple):
    id: str
    language: str
    change: ReleaseChange


def changes_between(old: Thesaurus, new: Thesaurus, language: str = "") -> list[ReleaseChange]:
    """The changes, with labels and notes in `language` or else in all.

    A descriptor that comes or goes is one change: its own labels and links are not listed too.
    """
    shared = {iri: new.kinds[new.numbers[iri]] for iri in old.iris if iri in new.numbers}
    kept = {iri for iri, kind in shared.items() if kind != Kind.OBSOLETE}
    found = [
        *_of_status(old, new),
        *_of_links(old, new, kept),
        *_of_texts(old, new, kept, language),
    ]
    order = {kind: place for place, kind in enumerate(KINDS)}
    return sorted(found, key=lambda x: (order[x.kind], x.language, x))


def summary(changes: Iterable[ReleaseChange]) -> str:
    """The number of changes of each kind, as in "2 added, 1 moved"."""
    counts = Counter(change.kind for change in changes)
    return ", ".join(f"{n:,} {kind}" for kind, n in counts.items()) or "none"


def affected_documents(
    old: Thesaurus,
    new: Thesaurus,
    changes: Iterable[ReleaseChange],
    subjects: Iterable[tuple[tuple[str, str], Sequence[str]]],
) -> Iterator[AffectedDocument]:
    """The documents that were given a descriptor whose status, parent or label has changed.

    `subjects` are as people wrote them. A new label counts only in the document's language.
    """
    by_concept = grouped((x.concept, x) for x in changes if x.kind in _AFFECTING)
    resolve_old, resolve_new = (SubjectResolver(x, Lookup(x)).resolve for x in (old, new))
    for (id, language), written in subjects if by_concept else ():
        before = resolve_old(written, language)
        after = resolve_new(before.unknown, language)
        iris = {old.iris[x] for x in (*before.descriptors, *before.replaced)}
        iris |= {new.iris[x] for x in (*after.descriptors, *after.replaced)}
        for change in (x for iri in sorted(iris) for x in by_concept.get(iri, ())):
            if change.language in (UNTAGGED, language):
                yield AffectedDocument(id, language, change)


def _of_status(old: Thesaurus, new: Thesaurus) -> Iterator[ReleaseChange]:
    before, after = (dict(zip(x.iris, x.kinds.tolist(), strict=True)) for x in (old, new))
    for iri in before.keys() - after.keys():
        yield ReleaseChange("removed" if before[iri] <= Kind.OBSOLETE else "field-removed", iri)
    for iri, kind in after.items():
        successors = _linked(new, "successors", iri)
        if iri not in before:
            parent, *more = _parents(new, iri) or [""]
            yield ReleaseChange("added" if kind <= Kind.OBSOLETE else "field-added", iri, parent)
            yield from (ReleaseChange("broader-added", iri, x) for x in more)
            yield from _differing("successor", iri, [], successors)
        elif kind == Kind.OBSOLETE != before[iri]:
            yield ReleaseChange("deprecated", iri, *successors[:1])
            yield from _differing("successor", iri, [], successors[1:])
        elif kind == Kind.OBSOLETE:
            yield from _differing("successor", iri, _linked(old, "successors", iri), successors)
        elif before[iri] == Kind.OBSOLETE:
            yield ReleaseChange("reinstated", iri)


def _differing(name: str, iri: str, before: list[str], after: list[str]) -> list[ReleaseChange]:
    return [ReleaseChange(f"{name}-added", iri, x) for x in after if x not in before] + [
        ReleaseChange(f"{name}-removed", iri, x) for x in before if x not in after
    ]


def _of_links(old: Thesaurus, new: Thesaurus, kept: set[str]) -> Iterator[ReleaseChange]:
    for iri in kept:
        before, after = _parents(old, iri), _parents(new, iri)
        # A country that joins one group and leaves another has not moved: it keeps its continent.
        if before and after and set(before).isdisjoint(after):
            yield ReleaseChange("moved", iri, after.pop(0), former=before.pop(0))
        yield from _differing("broader", iri, before, after)
        related = _differing("related", iri, *(_linked(x, "related", iri) for x in (old, new)))
        yield from (x for x in related if x.other not in kept or iri <= x.other)  # Each pair once.


def _of_texts(
    old: Thesaurus, new: Thesaurus, kept: set[str], language: str
) -> Iterator[ReleaseChange]:
    codes = {*old.languages, *new.languages}
    # Some files are published without notes. That is no decision of the editors.
    with_notes = _has_notes(old) and _has_notes(new)
    for code in {*matching(code_of(language), codes), *({UNTAGGED} & codes)} if language else codes:
        if (code in old.languages) != (code in new.languages):
            kind = "language-added" if code in new.languages else "language-removed"
            yield ReleaseChange(kind, language=code)
            continue
        before, after = _texts(old, code), _texts(new, code)
        lost, gained = _by_concept(before - after), _by_concept(after - before)
        for key in lost.keys() | gained.keys():
            if key[0] in kept and (with_notes or key[1] != "note"):
                yield from _rewritten(*key, code, {*lost.get(key, ())}, {*gained.get(key, ())})


def _rewritten(
    iri: str, name: str, language: str, before: set[str], after: set[str]
) -> Iterator[ReleaseChange]:
    lost, gained = sorted(before - after), sorted(after - before)
    if name == "label" and lost and gained:
        yield ReleaseChange("relabelled", iri, "", language, gained.pop(0), lost.pop(0))
    yield from (ReleaseChange(f"{name}-added", iri, "", language, text) for text in gained)
    yield from (ReleaseChange(f"{name}-removed", iri, "", language, text) for text in lost)


def _has_notes(thesaurus: Thesaurus) -> bool:
    texts = chain.from_iterable(map(thesaurus.texts, thesaurus.languages))
    return Role.NOTE in map(itemgetter(1), texts)


def _texts(thesaurus: Thesaurus, language: str) -> set[tuple[str, str, str]]:
    iris = thesaurus.iris
    return {
        (iris[concept], _TEXTS[role], text) for concept, role, text in thesaurus.texts(language)
    }


def _by_concept(texts: set[tuple[str, str, str]]) -> dict[tuple[str, str], list[str]]:
    """Spacing and the Unicode form of accents are no change."""
    return grouped(((iri, name), normalize("NFC", " ".join(x.split()))) for iri, name, x in texts)


def _parents(thesaurus: Thesaurus, iri: str) -> list[str]:
    """The broader terms or, for a top term, its microthesauri."""
    return _linked(thesaurus, "broader", iri) or _linked(thesaurus, "microthesauri", iri)


def _linked(thesaurus: Thesaurus, name: str, iri: str) -> list[str]:
    return [thesaurus.iris[x] for x in thesaurus.linked(name, thesaurus.numbers[iri])]
