"""Adding and taking back a house's synonyms and bans."""

from collections.abc import Sequence

from eurovoc_kg.api.session import Session
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.indexing.local.rules import HouseRule
from eurovoc_kg.sources.tidy import one_line
from eurovoc_kg.steps.house_rules import HOUSE_RULES, journal_entry, standing_rules
from eurovoc_kg.steps.suggestions import SUGGESTIONS
from eurovoc_kg.text.languages import language_code
from eurovoc_kg.text.words import LETTERS

_LONGEST_TERM = 200


def synonym(
    session: Session,
    concept: str,
    terms: Sequence[str],
    language: str | None,
    undo: bool,
    who: str | None,
) -> list[str]:
    code = language_code(language) if language else ""
    iri = _descriptor(session.read(), concept, code or "en", undo)
    rules = [HouseRule(iri, one_line(term), code) for term in terms]
    if not rules or not all(LETTERS.search(x.term) and len(x.term) <= _LONGEST_TERM for x in rules):
        raise InputError(f"A synonym is a word or a phrase of up to {_LONGEST_TERM} characters.")
    if undo and not code:  # In whichever languages it was added.
        standing = standing_rules(session.read().state).values()
        rules = [
            found
            for rule in rules
            for found in [x for x in standing if x._replace(language="").key == rule.key] or [rule]
        ]
    return _record(session, rules, undo, who)


def ban(session: Session, concepts: Sequence[str], undo: bool, who: str | None) -> list[str]:
    if not concepts:
        raise InputError("Name at least one descriptor.")
    rules = [HouseRule(_descriptor(session.read(), x, "en", undo)) for x in concepts]
    return _record(session, rules, undo, who)


def _descriptor(contents: Contents, written: str, language: str, undo: bool) -> str:
    # A rule can be taken back even if a new release has dropped its descriptor.
    if undo and any(x.concept == written for x in standing_rules(contents.state).values()):
        return written
    concept, thesaurus = contents.lookup.one(written, language), contents.thesaurus
    if not undo and not thesaurus.live[concept]:
        raise InputError(f"{thesaurus.label(concept)} is not a descriptor that is in use.")
    return thesaurus.iris[concept]


def _record(session: Session, rules: list[HouseRule], undo: bool, who: str | None) -> list[str]:
    """Put the rules in the journal, and bring stored suggestions into line with them."""
    contents = session.read()
    standing = standing_rules(contents.state)
    steps = [SUGGESTIONS] if SUGGESTIONS.layer in contents.state.layers else []
    words = [_in_words(contents, rule) for rule in rules]
    del contents  # So that the write can clear this state.
    for rule, text in zip(rules, words, strict=True):
        if undo and rule.key not in standing:
            message = f"There is no {text}. `eurovoc-kg query house-rules` lists the rules."
            raise session.nothing_to_undo(message, *steps)
    entries = [journal_entry(rule, not undo) for rule in rules]
    session.record(HOUSE_RULES.journal, entries, who, *steps)
    return [f"{'Took back' if undo else 'Added'} the {text}." for text in words]


def _in_words(contents: Contents, rule: HouseRule) -> str:
    concept = contents.thesaurus.numbers.get(rule.concept)
    label = rule.concept if concept is None else contents.thesaurus.label(concept)
    where = f" in {rule.language}" if rule.language else ""
    return f"synonym “{rule.term}” of {label}{where}" if rule.term else f"ban on {label}"
