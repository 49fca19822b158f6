"""Synthetic acts, made from real ones, for measuring cost. They are no test of accuracy.

Each is a real act in which every other paragraph comes from an act that shares a descriptor.
Figures are new, and so are a few words, since a larger corpus has a larger vocabulary.
"""

import random
import re
from collections.abc import Iterator, Sequence

from eurovoc_kg import Document

_FIGURES = re.compile(r"\d+")
_LONG_WORD = re.compile(r"[a-z]{7,}")
_NEW_WORDS = 4
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


def synthetic_acts(real: Sequence[Document], count: int, seed: int = 0) -> Iterator[Document]:
    chance = random.Random(seed)
    carrying: dict[str, list[Document]] = {}
    for act in real:
        for subject in act.subjects:
            carrying.setdefault(subject, []).append(act)
    for number in range(count):
        act = chance.choice(real)
        other = chance.choice(carrying[chance.choice(act.subjects)])
        lines, theirs = act.text.split("\n"), other.text.split("\n")
        for at in range(chance.randrange(2), min(len(lines), len(theirs)), 2):
            lines[at] = theirs[at]
        title, _, text = _varied("\n".join([act.title, *lines]), chance).partition("\n")
        subjects = chance.sample(act.subjects, len(act.subjects))
        subjects[-1] = chance.choice(other.subjects)
        date = str(act.year or "")
        yield Document(f"synthetic-{number}", text, "en", title, date, tuple(sorted(set(subjects))))


def _varied(text: str, chance: random.Random) -> str:
    digits = str.maketrans("123456789", "".join(chance.sample("123456789", 9)))
    # Short figures number articles, and four digits are mostly years.
    text = _FIGURES.sub(lambda x: x[0] if len(x[0]) in (1, 4) else x[0].translate(digits), text)
    words = _LONG_WORD.findall(text)
    for word in chance.sample(words, min(_NEW_WORDS, len(words))):
        text = text.replace(word, "".join(chance.choices(_SYLLABLES, k=4)), 1)
    return text
