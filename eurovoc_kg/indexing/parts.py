"""The list of the indexer's parts. `part.py` says how to add one."""

from eurovoc_kg.indexing.associates import AssociateLists
from eurovoc_kg.indexing.citations import Citations
from eurovoc_kg.indexing.context import ContextSignals
from eurovoc_kg.indexing.headings import Headings
from eurovoc_kg.indexing.hierarchy import HierarchyEvidence
from eurovoc_kg.indexing.labels import LabelEvidence
from eurovoc_kg.indexing.meaning import Meaning
from eurovoc_kg.indexing.neighbours import Neighbours
from eurovoc_kg.indexing.part import IndexerPart
from eurovoc_kg.indexing.periods import Periods
from eurovoc_kg.indexing.spelling import Spelling
from eurovoc_kg.indexing.tree import LabelTree

# Parts are asked in this order. The labels explain every descriptor that no earlier part explains.
PARTS: list[type[IndexerPart]] = [
    LabelTree,
    Neighbours,
    AssociateLists,
    LabelEvidence,
    ContextSignals,
    Headings,
    Citations,
    Periods,
    Spelling,
    Meaning,
    HierarchyEvidence,
]

# Models of format 1 do not list their parts and signals. They all have these, in this order.
FORMAT_1_PARTS = ["tree", "neighbours", "associates", "labels", "context"]
FORMAT_1_SIGNALS = """
    tree.score neighbours.score labels.score tree.log_score tree.rank neighbours.sharp_score
    neighbours.count associates.score labels.cosine tree.relative associates.relative
    labels.relative_cosine labels.relative labels.relative_trusted labels.early labels.preferred
    labels.other labels.whole labels.heading labels.phrase labels.heading_coverage labels.coverage
    context.companions context.narrower context.broader context.siblings context.related
    context.microthesaurus context.children context.is_top context.is_place context.length
    context.titled tree.best tree.total neighbours.nearest neighbours.mean_cosine neighbours.total
    context.uses context.recency context.label_matches context.label_precision context.label_recall
    context.heading_matches context.heading_precision context.heading_recall
""".split()  # noqa: SIM905
