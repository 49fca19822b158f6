"""Which documents of a whole corpus use each term, and how that changes over the years."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from eurovoc_kg.audit.terms.phrases import ABOUT, IN_TITLE, weights_of
from eurovoc_kg.audit.terms.ranking import NewTerm
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.messages import counted
from eurovoc_kg.text.analysis import Analysis, Chunk
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.keyness import log_likelihood
from eurovoc_kg.text.stems import stemmer
from eurovoc_kg.text.terms import TermFinder
from eurovoc_kg.text.tokens import Case

# G² at 1%, since every year is tried as the turning point.
_SIGNIFICANT = 6.6
_LEAST_TEXTS = 2


def add_uses(terms: Sequence[NewTerm], documents: BatchedDocuments, years: Array) -> None:
    """Give the terms their rows, their years and their use. An unknown year is 0."""
    phrases = [" ".join(x.stems) for x in terms]
    shorts = [x.label.isupper() for x in terms]
    weigh = partial(_weights, phrases, np.array(shorts, dtype=bool))
    weights = m.stacked(documents.map_analysed(weigh, "Counting new terms"), len(terms)).T.tocsr()
    totals = Counter(years[years > 0].tolist())
    for number, term in enumerate(terms):
        texts, own = weights[number].indices, weights[number].data
        order = np.lexsort((-years[texts], -own))
        term.rows = documents.rows[texts[order][: np.sum(own >= ABOUT) or None]].tolist()
        uses = Counter(years[texts].tolist())
        first = min(filter(None, uses), default=np.inf)
        term.years = {x: (uses[x], uses[x] / totals[x]) for x in sorted(totals) if x >= first}
        titles = int(np.sum(own >= IN_TITLE))
        where = f", {titles:,} with it in the title" if titles else ""
        used = f"It is used in {counted(len(texts), 'text')}{where}."
        term.use = f"{used} {_rise(uses, totals)}".strip()


def _weights(phrases: list[str], shorts: Array, analysis: Analysis) -> Sparse:
    """Documents by terms."""
    finder = TermFinder(phrases)

    def rows(chunk: Chunk) -> list[Sparse]:
        positions, _, terms = finder.find(chunk.tokens.rewritten(stemmer(chunk.language)))
        kept = ~shorts[terms] | (chunk.tokens.cases[positions] != Case.LOWER)
        return [weights_of(chunk, terms[kept], positions[kept], len(phrases)).T.tocsr()]

    return analysis.matrices(rows, [len(phrases)])[0]


def _rise(uses: Counter[int], totals: Counter[int]) -> str:
    """A sentence on the year from which the share is most clearly higher, if there is one."""
    years = sorted(totals)
    before, earlier = (np.cumsum([x[year] for year in years]) for x in (uses, totals))
    if len(years) < 2:
        return ""
    since, later = before[-1] - before[:-1], earlier[-1] - earlier[:-1]
    surprise = log_likelihood(since, later, before[:-1], earlier[:-1]) * (since >= _LEAST_TEXTS)
    turn = int(np.argmax(surprise))
    if surprise[turn] < _SIGNIFICANT:
        return ""
    return (
        f"It rose from {_share(before[turn], earlier[turn])} before {years[turn + 1]} "
        f"to {_share(since[turn], later[turn])} since."
    )


def _share(part: int, whole: int) -> str:
    percent = np.format_float_positional(100 * part / whole, 2, fractional=False, trim="-")
    return f"{percent}% of texts ({part:,} of {whole:,})"
