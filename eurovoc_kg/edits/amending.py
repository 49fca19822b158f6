"""Changes made from what an editor types."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from eurovoc_kg.audit.changes import KINDS, Change
from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.base.language_tags import closest, same_language
from eurovoc_kg.edits.proposal_edits import proposal_code
from eurovoc_kg.sources.tidy import one_line
from eurovoc_kg.text.languages import language_tag
from eurovoc_kg.thesaurus.lookup import Lookup
from eurovoc_kg.thesaurus.thesaurus import Kind

NAMES = {
    "new-concept": ("label", "parent"),
    "synonym": ("label", "descriptor"),
    "merge": ("descriptor", "descriptor to keep"),
    "split": ("descriptor", "label", "label"),
    "move": ("descriptor", "parent"),
    "related": ("descriptor", "descriptor"),
    "deprecate": ("descriptor", "successor"),
}
"""What an own proposal of each kind names, in order."""
LAST_IS_OPTIONAL = ("new-concept", "deprecate")
# Several times EuroVoc's longest label and note.
LONGEST_LABEL, LONGEST_TEXT = 500, 5000


class Amendment(NamedTuple):
    """What to alter in a change. None leaves a field as it is."""

    labels: Sequence[str] | None = None
    parent: str | None = None
    synonym_of: str | None = None
    reverse: bool = False
    definition: str | None = None
    variants: Sequence[str] | None = None
    equivalents: Mapping[str, str] | None = None


def own_change(lookup: Lookup, kind: str, names: Sequence[str], language: str) -> Change:
    """The change of this kind that `NAMES` describes. New labels are in `language`."""
    if kind not in NAMES:
        raise not_one_of("kind", kind, KINDS)
    roles, given = NAMES[kind], list(names)
    if kind in LAST_IS_OPTIONAL and not "".join(given[1:]).strip():
        roles, given = roles[:1], given[:1]
    if len(given) != len(roles) or not all(map(str.strip, given)):
        optional = " The last may be left out." if kind in LAST_IS_OPTIONAL else ""
        raise InputError(f"For {kind}, give: {', '.join(NAMES[kind])}.{optional}")
    named = list(zip(roles, given, strict=True))
    labels = [_label(name) for role, name in named if role == "label"]
    iris = [_descriptor(lookup, name, language) for role, name in named if role != "label"]
    concept, other, *_ = [*[""] * (kind == "new-concept"), *iris, "", ""]
    code = proposal_code(kind, concept, other, "".join(labels[:1]))
    return _checked(Change(code, kind, concept, other, labels, language=language))


def amended(change: Change, amendment: Amendment, lookup: Lookup, language: str) -> Change:
    """The change as the editor wants it. Descriptors are looked up in `language` first."""
    if amendment.labels is not None:
        count = 2 if change.kind == "split" else 1
        _require(change.adds_labels, change, "label")
        if len(labels := _as_list(amendment.labels)) != count:
            raise InputError(f"Give {'two labels' if count == 2 else 'one label'} for this change.")
        change = replace(change, labels=list(map(_label, labels)))
    change = _placed(change, amendment, lookup, language)
    if amendment.reverse and change.kind == "split":
        change = replace(change, labels=change.labels[::-1], works=change.works[::-1])
    elif amendment.reverse:
        _require(change.kind in ("merge", "move"), change, "direction")
        change = replace(change, concept=change.other, other=change.concept)
    return _checked(_described(change, amendment, lookup))


def equivalents_in(pairs: Iterable[str]) -> dict[str, str]:
    """The labels by language, from texts such as fr=hydrogène."""
    found: dict[str, str] = {}
    for pair in filter(str.strip, pairs):
        language, sign, label = map(str.strip, pair.partition("="))
        if not (sign and language and label):
            raise InputError(f"Write an equivalent as in fr=hydrogène, not {pair!r}.")
        if found.setdefault(language_tag(language), label) != label:
            raise InputError(f"Give only one equivalent in {language}.")
    return found


def typed_text(written: str, what: str, longest: int = LONGEST_TEXT) -> str:
    if len(written) > longest:
        raise InputError(f"A {what} has at most {longest:,} characters.")
    return one_line(written)


def _placed(change: Change, amendment: Amendment, lookup: Lookup, language: str) -> Change:
    """A parent makes a term a new concept, and `synonym_of` makes it a synonym."""
    parent, synonym_of = amendment.parent, amendment.synonym_of
    if synonym_of is not None:
        _require(change.is_term, change, "term to make a synonym of")
        if parent is not None:
            raise InputError("A term has a parent or is a synonym, not both.")
        concept = _descriptor(lookup, synonym_of, language)
        return replace(change, kind="synonym", concept=concept, other="")
    if parent is None:
        return change
    if change.is_term:
        other = _descriptor(lookup, parent, language) if parent.strip() else ""
        return replace(change, kind="new-concept", concept="", other=other)
    _require(change.kind == "move", change, "parent")
    return replace(change, other=_descriptor(lookup, parent, language))


def _described(change: Change, amendment: Amendment, lookup: Lookup) -> Change:
    if amendment.definition is not None:
        _require(change.kind == "new-concept", change, "definition")
        change = replace(change, definition=typed_text(amendment.definition, "definition"))
    if amendment.variants is not None:
        _require(change.kind == "new-concept", change, "variants")
        variants = map(_label, filter(str.strip, _as_list(amendment.variants)))
        change = replace(change, variants=list(dict.fromkeys(variants)))
    if amendment.equivalents is not None:
        _require(change.kind == "new-concept", change, "equivalents")
        tags = {language_tag(x): _label(label) for x, label in amendment.equivalents.items()}
        if any(same_language(tag, change.language) for tag in tags):
            raise InputError("An equivalent is in another language. Give this one as a variant.")
        known = lookup.thesaurus.tags
        change = replace(change, equivalents={closest(x, known) or x: y for x, y in tags.items()})
    return change


def _as_list(texts: Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


def _require(is_possible: bool, change: Change, what: str) -> None:
    if not is_possible:
        raise InputError(f"A proposal of the kind {change.kind} has no {what}.")


def _checked(change: Change) -> Change:
    if change.concept and change.concept == change.other:
        raise InputError("Name two different descriptors.")
    if len({label.casefold() for label in change.labels}) < len(change.labels):
        raise InputError("The parts of a split need different labels.")
    return change


def _label(written: str) -> str:
    label = typed_text(written, "label", LONGEST_LABEL)
    if not any(map(str.isalnum, label)):
        raise InputError("A label needs at least one letter or digit.")
    return label


def _descriptor(lookup: Lookup, written: str, language: str) -> str:
    if not (name := typed_text(written, "name", LONGEST_LABEL)):
        raise InputError("Name a descriptor.")
    thesaurus, concept = lookup.thesaurus, lookup.one(name, language)
    if not thesaurus.live[concept]:
        kind = Kind(thesaurus.kinds[concept])
        what = "obsolete" if kind == Kind.OBSOLETE else f"a {kind.name.lower()}"
        raise InputError(f"“{name}” is {what}. Name a live descriptor.")
    return thesaurus.iris[concept]
