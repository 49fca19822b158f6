"""The `house-rules` layer: the synonyms and bans of the journal, and those of the base model."""

from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.namespaces import DCT, EKG, PROV, RDFS, XSD
from eurovoc_kg.graph.state import State
from eurovoc_kg.graph.terms import describe, short_hash
from eurovoc_kg.indexing.local.rules import HouseRule, HouseRules
from eurovoc_kg.indexing.model_file import ModelFile
from eurovoc_kg.steps.step import Output, Step
from eurovoc_kg.thesaurus.lookup import Lookup

BASE = "base"
"""The layer that holds the base model, as it was loaded."""


def base_file(state: State) -> ModelFile:
    file = state.objects.folder / state.layers[BASE].files["model"]
    remedy = "Load the model again, or restore the file from a backup."
    return ModelFile(file, EurovocKgError(f"The base model {file} is missing or damaged. {remedy}"))


def journal_entry(rule: HouseRule, holds: bool) -> tuple[str, object]:
    stated = {"concept": rule.concept, "term": rule.term, "language": rule.language}
    return rule.key, stated if holds else None


def standing_rules(state: State) -> dict[str, HouseRule]:
    """The rules by key, from the journal, which may be ahead of the layer."""
    rules = {rule.key: rule for rule in base_file(state).rules} if BASE in state.layers else {}
    for key, stated, who, time in state.journal.latest(HOUSE_RULES.journal):
        rules.pop(key, None)
        if stated:
            rules[key] = HouseRule(**stated, who=who, time=time)
    return rules


def stored_rules(state: State) -> list[HouseRule]:
    layer = state.layers.get(HOUSE_RULES.layer)
    return [HouseRule(*x) for x in state.objects.records(layer.files["rules"])] if layer else []


def house_lookup(contents: Contents) -> Lookup:
    """Finds concepts by the house's synonyms too."""
    rules = HouseRules(stored_rules(contents.state), contents.thesaurus)
    return Lookup(rules.with_synonyms()) if rules.synonyms else contents.lookup


def rules_layer(contents: Contents) -> Output:
    rules = standing_rules(contents.state).values()

    def triples() -> Iterator[Triple]:
        for rule in rules:
            yield from describe(
                contents.mint("rule", short_hash(rule.key)),
                EKG.Synonym if rule.term else EKG.Ban,
                (EKG.concept, NamedNode(rule.concept)),
                (RDFS.label, rule.term and Literal(rule.term, language=rule.language or None)),
                (DCT.creator, rule.who),
                (PROV.generatedAtTime, rule.time and Literal(rule.time, datatype=XSD.dateTime)),
            )

    objects = contents.objects
    return Output([objects.put_triples(triples())], {"rules": objects.put_records(rules)})


HOUSE_RULES = Step("house-rules", rules_layer, optional=(BASE,), journal="rules", every_write=True)
