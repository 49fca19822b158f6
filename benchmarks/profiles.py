"""How often a summary is found for a right and for a random descriptor, and names to judge.

Run: python benchmarks/profiles.py WORKSPACE
The workspace needs a model with the encoder that has seen no Belgian question. It is only read.
"""

import random
import sys
from dataclasses import replace

from measure import DATA

from eurovoc_kg import Corpus, Document, KnowledgeGraph
from eurovoc_kg.profile.summary import subject_summary

# The earlier records were used to set rules and thresholds.
FIRST_QUESTION, FIRST_ACT = 1200, 300


def summaries(graph: KnowledgeGraph, questions: list[Document]) -> None:
    model, chance = graph.indexer().model, random.Random(0)
    numbers = model.thesaurus.numbers
    pool = [iri for question in questions for iri in question.subjects]
    plain = replace(model, parts=[part for part in model.parts if part is not model.meaning])
    sample = questions[::18]
    pairs = {
        "assigned": [(x, iri) for x in sample for iri in x.subjects],
        "random": [(x, y) for x in sample for y in chance.sample(pool, 4) if y not in x.subjects],
    }
    for name, used in (("without the encoder", plain), ("with the encoder", model)):
        for kind, own in pairs.items():
            found = [bool(subject_summary(x, numbers[y], used, 3)) for x, y in own if y in numbers]
            print(f"{name}: {sum(found) / len(found):.0%} of {len(found)} {kind} descriptors")


def names(graph: KnowledgeGraph, documents: list[Document]) -> None:
    for profile in graph.profile_each(Corpus(documents)):
        for kind in ("people", "organisations"):
            if found := getattr(profile, kind):
                print(profile.id, kind, "; ".join(x.name for x in found), sep="\t")


if __name__ == "__main__":
    workspace = KnowledgeGraph(sys.argv[1])
    later = list(Corpus([DATA / "recent" / "belgian-questions.jsonl.gz"]))[FIRST_QUESTION:]
    acts = list(Corpus([DATA / "recent" / "acts.jsonl.gz"]))[FIRST_ACT:]
    summaries(workspace, later)
    names(workspace, [*later[9::11], *[x for x in acts if len(x.text) < 25_000][2::9]])
