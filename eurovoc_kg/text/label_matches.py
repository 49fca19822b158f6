"""Where a thesaurus's labels occur in texts, in any inflection."""

import re
from typing import NamedTuple

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.text.stems import stemmer
from eurovoc_kg.text.terms import TermFinder
from eurovoc_kg.text.tokens import Tokens, tokenize
from eurovoc_kg.thesaurus.thesaurus import Label, Role, Thesaurus

_QUALIFIER = re.compile(r"\s*\(.*?\)")
_SHORTEST_LABEL = 3


class Matches(NamedTuple):
    """One entry for each descriptor at each place where one of its labels occurs."""

    positions: Array
    lengths: Array
    concepts: Array
    preferred: Array
    whole: Array
    """False inside a longer match, as "energy" is in "solar energy"."""


def usable_labels(thesaurus: Thesaurus, language: str) -> list[Label]:
    """Labels without qualifiers like "(EU)". An obsolete descriptor's go to its successors."""
    labels, live = [], thesaurus.live.tolist()
    for concept, role, text in thesaurus.labels(language):
        bare = _QUALIFIER.sub("", text) if "(" in text else text
        if live[concept]:
            labels.append(Label(concept, role, bare))
        else:
            successors = thesaurus.linked("successors", concept)
            labels += [Label(x, Role.ALTERNATIVE, bare) for x in successors]
    return labels


class LabelMatcher:
    """A `TermFinder` for the labels of one language, which answers with their descriptors."""

    def __init__(self, thesaurus: Thesaurus, language: str) -> None:
        self._stem = stemmer(language)
        self.labels = usable_labels(thesaurus, language)
        self.label_tokens = tokenize(label.text for label in self.labels)
        keys: dict[str, int] = {}
        roles: dict[tuple[int, int], int] = {}
        stems = self.label_tokens.rewritten(self._stem).phrases()
        for (concept, role, text), key in zip(self.labels, stems, strict=True):
            # Texts are lower-cased and figures dropped: WHO would be "who", and "Euro 5" "euro".
            is_acronym = len(text) <= _SHORTEST_LABEL and text.isupper() and role > Role.PREFERRED
            loses_figures = " " not in key and any(map(str.isdigit, text))
            if len(key) >= _SHORTEST_LABEL and not is_acronym and not loses_figures:
                cell = keys.setdefault(key, len(keys)), concept
                roles[cell] = min(role, roles.get(cell, role))
        self._finder = TermFinder(list(keys))
        cells = np.array(list(roles), dtype=np.int32).reshape(-1, 2)
        values = np.array(list(roles.values()), dtype=np.float32) + 1
        self._roles = m.from_cells(cells[:, 0], cells[:, 1], (len(keys), len(thesaurus)), values)

    def find(self, tokens: Tokens) -> Matches:
        (positions, lengths, keys), whole = self._finder.find_in_order(tokens.rewritten(self._stem))
        named = self._roles[keys]
        place = m.cell_rows(named)
        preferred = named.data == Role.PREFERRED + 1
        return Matches(positions[place], lengths[place], named.indices, preferred, whole[place])
