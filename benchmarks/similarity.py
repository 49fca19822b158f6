"""How well translations and neighbours are found, with ids hidden.

Run: python benchmarks/similarity.py [translations] [neighbours] [map]
"""

import re
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from measure import DATA, EUROVOC
from sklearn.feature_extraction.text import TfidfVectorizer

from eurovoc_kg import Corpus, Document, KnowledgeGraph
from eurovoc_kg.similarity.collection import Collection
from eurovoc_kg.similarity.vectors import SimilaritySpace, Vectors
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.thesaurus.thesaurus import Thesaurus


def parallel(name: str, digits: bool) -> list[Document]:
    documents = list(Corpus([DATA / "parallel" / f"{name}.jsonl.gz"]))
    np.random.default_rng(0).shuffle(documents)
    if digits:
        return documents
    bare = (" ".join(re.sub(r"\d", "", d.text).split()) for d in documents)
    return [replace(d, title="", text=text) for d, text in zip(documents, bare, strict=True)]


def vectors_of(documents: Sequence[Document], thesaurus: Thesaurus) -> Vectors:
    hidden = [Document("", d.text, d.language, d.title) for d in documents]
    return SimilaritySpace.fit(BatchedDocuments.of(hidden), thesaurus)[1]


def related(documents: Sequence[Document], vectors: Vectors, rows: Sequence[int]) -> Collection:
    keys = [(str(row), documents[row].language) for row in rows]
    collection = Collection(keys, vectors[list(rows)])
    collection.find_translations(np.arange(len(rows)))
    return collection


def translations(thesaurus: Thesaurus) -> None:
    """Each language is related with English alone, so no third language helps."""
    for name in ("en-fr", "jrc-22"):
        for digits in (False, True):
            documents = parallel(name, digits)
            vectors, ids = vectors_of(documents, thesaurus), sorted({d.id for d in documents})
            first, linked, strays = {}, [], []
            for language in sorted({d.language for d in documents} - {"en"}):
                rows = [n for n, d in enumerate(documents) if d.language in (language, "en")]
                collection, hits = related(documents, vectors, rows), []
                for at, row in enumerate(rows):
                    own = documents[row].language
                    other = language if own == "en" else "en"
                    best = collection.matches_of(vectors[[row]], own, 1, other, at)[0]
                    hits.append(documents[rows[best.row]].id == documents[row].id)
                    linked.append(hits[-1] and best.translation)
                first[language] = np.mean(hits)
                # Half of the works in each language: whatever is linked now is wrong.
                english = set(ids[::2])
                apart = [
                    n
                    for n in rows
                    if (documents[n].id in english) == (documents[n].language == "en")
                ]
                strays.append(2 * len(related(documents, vectors, apart).likely) / len(apart))
            worst = min(first, key=first.__getitem__)
            print(
                f"{name}, digits {'kept' if digits else 'removed'}: "
                f"first {np.mean(list(first.values())):.2%} (lowest {worst} {first[worst]:.1%}), "
                f"linked {np.mean(linked):.1%}, linked without having one {np.mean(strays):.1%}"
            )


def neighbours(thesaurus: Thesaurus) -> None:
    documents = list(Corpus([DATA / "eurlex57k" / "dev.jsonl.gz"]))
    subjects, rows = [set(d.subjects) for d in documents], range(len(documents))

    def report(name: str, found: Sequence[Sequence[int]]) -> None:
        shared = [len(subjects[row] & subjects[other]) for row in rows for other in found[row]]
        print(f"dev, {name}: {np.mean(shared):.3f} descriptors shared with a neighbour")

    collection = related(documents, vectors_of(documents, thesaurus), rows)
    report("relate", [[x.row for x in one] for one in collection.matches(np.array(rows), 5)])
    tuned = {"sublinear_tf": True, "stop_words": "english"}
    for name, options in (("TF-IDF", {}), ("TF-IDF, sublinear, without stop words", tuned)):
        vectorizer = TfidfVectorizer(dtype=np.float32, **options)
        matrix = vectorizer.fit_transform(d.full_text for d in documents)
        scores = matrix @ matrix.T.toarray()
        np.fill_diagonal(scores, -1)
        report(name, np.argpartition(-scores, 5, axis=1)[:, :5].tolist())


def document_map(thesaurus: Thesaurus) -> None:
    from scipy.spatial import KDTree

    from eurovoc_kg.maps.layout import lay_out

    documents = parallel("jrc-22", digits=True)
    languages = [document.language for document in documents]
    points = lay_out(vectors_of(documents, thesaurus).weights, languages, seed=0).points
    pairs = KDTree(points).query(points, 2)[1].tolist()
    nearest = [second if first == row else first for row, (first, second) in enumerate(pairs)]
    same = np.mean([documents[n].id == d.id for n, d in zip(nearest, documents, strict=True)])
    print(f"jrc-22: the nearest point is a translation for {same:.1%} of documents")


PARTS = {"translations": translations, "neighbours": neighbours, "map": document_map}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        graph = KnowledgeGraph(Path(folder) / "kg")
        graph.load(EUROVOC)
        for part in sys.argv[1:] or PARTS:
            PARTS[part](graph.thesaurus)
