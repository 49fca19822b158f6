"""The countries that a profile names, against those that indexers assigned.

Run: python benchmarks/places.py [--tuning]
The rules were tuned on the sets of --tuning, which share no document with the others. To score
another checkout, put it first in PYTHONPATH.
"""

import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from functools import cache
from itertools import islice
from pathlib import Path

from babel import Locale
from measure import DATA
from recent_sets import THESAURUS

from eurovoc_kg import Corpus, KnowledgeGraph
from eurovoc_kg.profile.places import Gazetteer
from eurovoc_kg.thesaurus.subjects import SubjectResolver

# Each has its file, and the first of the documents that are taken and the step between them.
REPORTED = {
    "EURLEX57K dev": ("eurlex57k/dev", 0, 6),
    "Recent acts": ("recent/acts", 1, 2),
    "Recent titles": ("recent/act-titles", 1, 3),
    "Belgian questions": ("recent/belgian-questions", 1, 2),
}
TUNING = {
    "EURLEX57K train": ("eurlex57k/train", 0, 56),
    "Recent acts": ("recent/acts", 0, 2),
    "Recent titles": ("recent/act-titles", 0, 3),
    "Belgian questions": ("recent/belgian-questions", 0, 2),
}


def country_descriptors(thesaurus) -> dict[int, str]:
    """The country of each descriptor that is one, or that heads its regions.

    It uses none of the gazetteer's names, so that every checkout has the same answers to meet.
    """
    codes = {name: code for code, name in Locale("en").territories.items() if code.isalpha()}
    codes = {
        re.sub(r" \(.*| SAR .*", "", x).replace("&", "and").replace("St.", "Saint"): code
        for x, code in codes.items()
    }
    codes |= {"Turkey": "TR", "Czech Republic": "CZ", "Palestine": "PS", "Congo": "CG"}
    codes |= {"Democratic Republic of the Congo": "CD", "Myanmar/Burma": "MM", "Faroes": "FO"}
    found = {}
    for concept, _, label in sorted(thesaurus.labels("en"), key=lambda x: -x.role):
        name = re.sub("^regions (and communities )?of (the )?", "", label)
        if name in codes and name not in ("European Union", "Eurozone", "United Nations"):
            found[concept] = codes[name]
    return found


def report(name: str, documents: list, thesaurus, gazetteer) -> None:
    countries, resolver = country_descriptors(thesaurus), SubjectResolver(thesaurus)
    counts, seconds = Counter(), 0.0
    for document in documents:
        concepts = resolver.resolve(document.subjects, document.language).descriptors
        above = (x for own in concepts for x in (own, *thesaurus.linked("ancestors", own)))
        assigned = {countries[x] for x in above if x in countries}
        own, start = gazetteer(document.language), time.process_time()
        named = {x.place.country for x in own.find(document.full_text)}
        seconds += time.process_time() - start
        listed = own.read(document.full_text).listed if hasattr(own, "read") else []
        listed = {x.place.country for x in listed}
        counts.update(
            assigned=len(assigned),
            right=len(named & assigned),
            wrong=len(named - assigned),
            belgium="BE" in named - assigned,
            listed=len(listed),
            listed_right=len(listed & assigned),
        )
    right, wrong = counts["right"], counts["wrong"]
    print(
        f"{name}, {len(documents):,} documents: precision {right / (right + wrong):.1%}, "
        f"recall {right / counts['assigned']:.1%}; {right:,} right, {wrong:,} not assigned "
        f"({counts['belgium']:,} Belgium); {counts['listed']:,} only listed "
        f"({counts['listed_right']} assigned); {1000 * seconds / len(documents):.1f} ms CPU each",
        flush=True,
    )


def report_languages(gazetteer, half: int) -> None:
    """How far the countries of a translation agree with those of the English text."""
    found = defaultdict(dict)
    documents = list(Corpus([DATA / "parallel" / "jrc-22.jsonl.gz"]))
    taken = set(sorted({x.id for x in documents})[half::2])
    for x in documents:
        if x.id in taken:
            own = gazetteer(x.language)
            listed = own.read(x.full_text).listed if hasattr(own, "read") else []
            found[x.language][x.id] = {y.place.country for y in own.find(x.full_text) + listed}
    english, scores = found.pop("en"), {}
    for language, own in sorted(found.items()):
        shared = sum(len(own[x] & english[x]) for x in own if x in english)
        scores[language] = (
            2 * shared / sum(len(own[x]) + len(english[x]) for x in own if x in english)
        )
    each = ", ".join(f"{language} {100 * score:.0f}" for language, score in scores.items())
    mean = 100 * sum(scores.values()) / len(scores)
    print(f"Agreement with English (F1), {len(taken)} acts: mean {mean:.1f}; {each}")


def main(folder: Path, is_tuning: bool) -> None:
    graph = KnowledgeGraph(folder)
    graph.load(THESAURUS)
    thesaurus, start = graph.thesaurus, time.process_time()
    gazetteer = cache(lambda language: Gazetteer(thesaurus, language))
    gazetteer("en").find("Trawlers from Hamburg landed in Denmark.")
    print(f"The first text: {time.process_time() - start:.2f} s CPU")
    for name, (file, first, step) in (TUNING if is_tuning else REPORTED).items():
        documents = list(islice(Corpus([DATA / f"{file}.jsonl.gz"]), first, None, step))
        report(name, documents, thesaurus, gazetteer)
    report_languages(gazetteer, 0 if is_tuning else 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch) / "kg", "--tuning" in sys.argv)
