"""Does the audit find the terms that a thesaurus lacks? `python benchmarks/new_terms.py WORKDIR`

It hides a third of the narrowest descriptors and of the synonyms of EuroVoc 4.5, and counts those
that are proposed again. With `--later`, it hides nothing, and counts the proposals that are labels
in the thesaurus of 2026. Tune on the first count only.
"""

import argparse
import random
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from measure import DATA, EUROVOC
from recent_sets import THESAURUS as LATER

from eurovoc_kg import KnowledgeGraph
from eurovoc_kg.audit.terms.indexing import Indexing
from eurovoc_kg.audit.terms.proposing import propose_terms
from eurovoc_kg.audit.terms.ranking import NEW_CONCEPT, SYNONYM, NewTerm
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.workspace import Workspace
from eurovoc_kg.text.label_matches import usable_labels
from eurovoc_kg.text.stems import search_stemmer
from eurovoc_kg.text.words import WORD
from eurovoc_kg.thesaurus.thesaurus import Kind, Label, Role, Thesaurus

TOP = {NEW_CONCEPT: 150, SYNONYM: 50}
HIDDEN_SHARE = 1 / 3
_RECENT = ("acts", "act-titles", "commission-papers", "parliament-reports")
CORPORA = {
    "en": [DATA / "eurlex57k/dev.jsonl.gz", *(DATA / f"recent/{x}.jsonl.gz" for x in _RECENT)],
    "nl": [DATA / "recent/belgian-questions.jsonl.gz"],
}


def hide(thesaurus: Thesaurus, subjects: Sparse, language: str) -> tuple[Thesaurus, Sparse]:
    """The thesaurus without some leaves and synonyms. A hidden leaf's texts get its parents."""
    chance, broader = random.Random(0), thesaurus.links("broader")
    is_leaf = (m.column_counts(broader) == 0) & (broader.getnnz(axis=1) > 0)
    is_hidden = is_leaf & thesaurus.live & ~thesaurus.places
    is_hidden &= [chance.random() < HIDDEN_SHARE for _ in is_hidden]
    members = thesaurus.members() | {"kinds": thesaurus.kinds.copy(), "languages": [language]}
    members["kinds"][is_hidden] = Kind.OBSOLETE
    members[f"texts/{language}"] = [
        x
        for x in thesaurus.texts(language)
        if not is_hidden[x.concept] and (x.role == Role.PREFERRED or chance.random() > HIDDEN_SHARE)
    ]
    moved = m.scale_columns(subjects, ~is_hidden) + m.scale_columns(subjects, is_hidden) @ broader
    return Thesaurus(members), m.binary(moved)


def key(label: str, language: str) -> str:
    """Case, hyphens and number make no other label."""
    return " ".join(map(search_stemmer(language), WORD.findall(label)))


def found_again(
    terms: Sequence[NewTerm], given: Thesaurus, whole: Thesaurus, language: str
) -> dict[str, list[tuple[NewTerm, Label]]]:
    """By kind: the best proposals that are labels of `whole`, and not of `given`."""
    known = {key(x.text, language) for x in usable_labels(given, language)}
    labels = {key(x.text, language): x for x in usable_labels(whole, language)}
    found = {}
    for kind, top in TOP.items():
        best = ((x, key(x.label, language)) for x in [x for x in terms if x.kind == kind][:top])
        found[kind] = [(term, labels[x]) for term, x in best if x in labels and x not in known]
    return found


def summary(terms: Sequence[NewTerm], given: Thesaurus, whole: Thesaurus, language: str) -> str:
    def iris(thesaurus: Thesaurus, concepts: Iterable[int | None]) -> set[str]:
        return {thesaurus.iris[x] for x in concepts if x is not None}

    concepts, synonyms = found_again(terms, given, whole, language).values()
    placed = [(term, label.concept) for term, label in concepts if term.parent is not None]
    above = sum(
        iris(given, [x.parent]) <= iris(whole, [own, *whole.linked("ancestors", own)])
        for x, own in placed
    )
    exact = sum(x.label.lower() == y.text.lower() for x, y in (*concepts, *synonyms))
    same = sum(iris(given, [x.concept]) == iris(whole, [label.concept]) for x, label in synonyms)
    return (
        f"{len(concepts)} new concepts ({above} of {len(placed)} parents are right) "
        f"and {len(synonyms)} synonyms ({same} of the right descriptor), "
        f"{exact} of them spelt as the label is"
    )


def main(folder: Path, later: bool) -> None:
    for language in ["en"] if later else CORPORA:
        graph = KnowledgeGraph(folder / language)
        graph.load(EUROVOC)
        graph.add(*CORPORA[language])
        contents = Contents(Workspace(folder / language).read())
        whole, documents = contents.thesaurus, contents.texts.documents
        given, subjects = whole, contents.subjects
        if later:
            (newer := KnowledgeGraph(folder / "later")).load(LATER)
            whole = newer.thesaurus
        else:
            given, subjects = hide(whole, subjects, language)
        documents.tokenize()  # An audit does that once, for all its parts.
        runs = {"labelled": subjects} | ({} if later else {"unlabelled": m.binary(0 * subjects)})
        for name, own in runs.items():
            started = time.process_time()
            terms = propose_terms(documents, given, Indexing.unreviewed(own))
            seconds = time.process_time() - started
            print(f"{language}, {name}: {summary(terms, given, whole, language)}; {seconds:.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--later", action="store_true")
    main(**vars(parser.parse_args()))
