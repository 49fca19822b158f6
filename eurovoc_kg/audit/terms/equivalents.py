"""A term in another language: the phrase that stands in the same paragraphs of parallel texts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from eurovoc_kg.audit.terms.known import KnownLabels, Stems, parts_of
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.text.parallel_text import TextPair
from eurovoc_kg.text.terms import TermFinder
from eurovoc_kg.text.tokens import Tokens, token_spans, tokenize

_LEAST_PAIRS, _PAIRS_READ = 3, 12
_LEAST_DICE, _NEARLY = 0.75, 0.85
_LONGEST_RUN = 40
_FIGURES = re.compile(r"\d+")


def equivalents(
    terms: Sequence[Stems], pairs: Iterable[TextPair], source: KnownLabels, target: KnownLabels
) -> Iterator[tuple[Stems, str]]:
    """Each term for which one phrase of the target language is clearly the best."""
    # A paragraph that many acts repeat is evidence only once.
    distinct = list({_FIGURES.sub("", x.source): x for x in pairs if x.source != x.target}.values())
    ours = _uses(terms, tokenize(x.source for x in distinct).rewritten(source.stem))
    theirs = tokenize(x.target for x in distinct).rewritten(target.stem)
    offered = {}
    for number in np.flatnonzero(ours.getnnz(axis=1) >= _LEAST_PAIRS).tolist():
        lines = ours[number].indices[:_PAIRS_READ].tolist()
        offered[number] = _shared_phrases(theirs, lines, target, 3 * len(terms[number]) + 3)
    phrases = {x: n for n, x in enumerate(sorted(set().union(*offered.values())))}
    uses = _uses(list(phrases), theirs)
    for number, own in offered.items():
        rows, lines = uses[[phrases[x] for x in own]], ours[number]
        dice = 2 * m.sums(rows @ lines.T, axis=1) / (rows.getnnz(axis=1) + lines.nnz)
        if dice.max(initial=0) >= _LEAST_DICE:
            # The words of a term are as typical as the term, so the longest of the best is taken.
            near = np.flatnonzero(dice >= _NEARLY * dice.max()).tolist()
            best = max(near, key=lambda x: (len(own[x]), dice[x]))
            if _is_as_long(source.content(terms[number]), target.content(own[best])):
                texts = (distinct[x].target for x in rows[best].multiply(lines).indices.tolist())
                yield terms[number], _written(own[best], list(texts)[:_PAIRS_READ], target)


def _is_as_long(term: Stems, phrase: Stems) -> bool:
    """A phrase that is not has more than the term, or is only a word that goes with it."""
    ratio = len("".join(phrase)) / len("".join(term))
    has_words = (
        len(phrase) > len(term) / 2 or len(max(phrase, key=len)) > len(max(term, key=len)) + 3
    )
    return has_words and len(phrase) <= len(term) + 1 and 0.5 <= ratio <= 2


def _uses(terms: Sequence[Stems], lines: Tokens) -> Sparse:
    """Terms by the lines that have them."""
    found = TermFinder([" ".join(x) for x in terms]).find(lines)
    shape = len(terms), len(lines)
    return m.binary(m.from_cells(found.terms, lines.owners(found.positions), shape))


def _shared_phrases(tokens: Tokens, lines: list[int], known: KnownLabels, most: int) -> list[Stems]:
    """Those in most of the lines, if they neither begin nor end with a function word."""
    words = [
        [tokens.words[n] for n in tokens.numbers[tokens.starts[x] : tokens.starts[x + 1]].tolist()]
        for x in lines
    ]
    least = _LEAST_DICE * len(lines)
    common = {x for x, n in Counter(x for own in words for x in set(own)).items() if n >= least}
    seen = Counter[Stems]()
    for own in words:
        runs = (
            run.split() for run in " ".join(x if x and x in common else "|" for x in own).split("|")
        )
        seen.update({x for run in runs for x in parts_of(tuple(run[:_LONGEST_RUN]))})
    return sorted(
        x
        for x, n in seen.items()
        if n >= least
        and len(x) <= most
        and all(len(y) > 1 and y not in known.links for y in (x[0], x[-1]))
    )


def _written(phrase: Stems, texts: list[str], known: KnownLabels) -> str:
    """The shortest of the ways in which the texts write it, which is usually the singular."""
    tokens = tokenize(texts).rewritten(known.stem)
    positions = TermFinder([" ".join(phrase)]).find(tokens).positions
    forms = Counter[str]()
    for text, at in zip(tokens.owners(positions), tokens.offsets(positions), strict=True):
        spans = token_spans(texts[text])
        forms[" ".join(texts[text][spans[at][0] : spans[at + len(phrase) - 1][1]].split())] += 1
    return min(forms, key=lambda x: (x.isupper(), len(x), -forms[x]))
