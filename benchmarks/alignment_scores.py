"""Scoring an alignment against published links, and the baseline that it must beat."""

import csv
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from eurovoc_kg.thesaurus.thesaurus import Role, Thesaurus

Pair = tuple[str, str]
"""The IRIs of a EuroVoc concept and of another."""
Gold = dict[Pair, str]

_SEEN_FROM_EUROVOC = {
    "skos:exactMatch": "exact",
    "skos:broadMatch": "narrow",
    "skos:narrowMatch": "broad",
}


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float

    def __str__(self) -> str:
        return f"P {self.precision:.3f}  R {self.recall:.3f}  F1 {self.f1:.3f}"


def gold_links(file: Path) -> Gold:
    with file.open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    return {(x["object_id"], x["subject_id"]): _SEEN_FROM_EUROVOC[x["predicate_id"]] for x in rows}


def score(found: set[Pair], gold: Gold, relation: str = "exact") -> Score:
    """Over the other vocabulary's concepts that have a published link of any kind."""
    judged = {other for _, other in gold}
    claimed = {pair for pair in found if pair[1] in judged}
    true = {pair for pair in gold if gold[pair] == relation}
    hits = len(claimed & true)
    return Score(
        hits / max(len(claimed), 1), hits / len(true), 2 * hits / (len(claimed) + len(true))
    )


def calibration(outcomes: list[tuple[float, bool]]) -> str:
    """A table of how often links were right, by their confidence."""
    lines = ["confidence    links   mean  right"]
    for low, high in pairwise((0.3, 0.5, 0.75, 0.9, 1.0)):
        if band := [(stated, is_right) for stated, is_right in outcomes if low <= stated < high]:
            mean, right = (sum(column) / len(band) for column in zip(*band, strict=True))
            lines.append(f"{low:.2f} to {high:.2f} {len(band):6} {mean:6.2f} {right:6.2f}")
    return "\n".join(lines)


def label_vote(ours: Thesaurus, theirs: Thesaurus) -> set[Pair]:
    """Each language votes for the descriptors with an equal label; preferred ones break ties."""
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for language in theirs.languages:
        table = defaultdict(list)
        for label in ours.labels(language):
            if ours.live[label.concept]:
                table[label.text.casefold()].append(label)
        for label in theirs.labels(language):
            for own in table[label.text.casefold()]:
                votes[label.concept][own.concept] += 100 + (own.role == Role.PREFERRED)
    return {(ours.iris[x.most_common(1)[0][0]], theirs.iris[other]) for other, x in votes.items()}
