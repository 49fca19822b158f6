"""The people in a text. The patterns are over the letters of `name_words`."""

import re
from collections.abc import Iterator

from eurovoc_kg.profile.name_words import LetteredText, word_list
from eurovoc_kg.text.passages import Span

# `p` is a particle, as in Ursula von der Leyen.
_REST = r"(?:I*p{0,2}[NG]){0,3}"
_NOT_A_THING = r"(?![KHBL])"
_RULES = [
    rf"T\.?(?P<name>I*p{{0,2}}(?:[Gg]+[CcPA]|[NGgCcPAU]){_REST}(?:p{{0,2}}[AU]){{0,2}})",
    r"(?<![^\n])(?P<name>[Gg][Ggp]*N?[AU]{1,3})(?![^\n])",  # A signature: Ray MAC SHARRY
    rf"(?<!K)(?P<name>G[Gg]?I*(?:p{{0,2}}[NG]|[gcPAU]|C(?!C)){_REST}+){_NOT_A_THING}",
    rf"(?<![KC])(?P<name>gI*[NG]{_REST}+){_NOT_A_THING}",
    rf"R(?P<name>I*p{{0,2}}(?:g[CP]|[NG]){_REST}+){_NOT_A_THING}",
    rf"[REV]j?,?(?P<name>[Ng]p{{0,2}}N{_REST}+){_NOT_A_THING}",
    rf"(?<![KCof])(?P<name>[Ng]p{{0,2}}N{_REST}+)(?=V|,[dx]?[jwP]?[RE])",
    r"R,?\n?(?P<name>(?:I+|[Gg]+)p{0,2}[NGAU]{1,2})(?![^\n])",  # A signature.
]
_PATTERNS = list(map(re.compile, _RULES))
# Elsewhere, what has an article is a thing that is named after someone.
_ARTICLE_BEFORE_PEOPLE = {"el", "pt"}


def people_in(text: LetteredText) -> Iterator[Span]:
    """The names that a title, an office, a given name or a verb of speech shows to be people's."""
    letters = _with_particles(text)
    # Two unknown words are a person's name if the second comes back alone and speaks.
    speakers = {
        text.words[x.start()] for x in re.finditer("(?<=V)N(?!N)|(?<!N)N(?=V)", text.letters)
    }
    for found in re.finditer("(?<![CNKH])NN(?![CNKHL])", text.letters):
        if text.words[found.start() + 1] in speakers:
            letters[found.start()] = "G"
    for pattern in _PATTERNS:
        for found in pattern.finditer("".join(letters)):
            first, end = found.span("name")
            before = text.letters[first - 1 : first]
            if before not in ("T", "R") and text.words[end - 1].lower() in word_list("directions"):
                continue
            if before != "d" or text.language in _ARTICLE_BEFORE_PEOPLE:
                letters[first:end] = "O" * (end - first)
                yield first, end


def _with_particles(text: LetteredText) -> list[str]:
    """The letters, with `p` for particles, and `N` for a word that one shows to be a surname."""
    particles, letters = word_list("particles"), list(text.letters)
    for found in re.finditer("(?<=[TRGgNI])(?=([^\nO]{1,2}?)([NGAUCcg]))", text.letters):
        first, end = found.span(1)
        if not all(word.lower() in particles for word in text.words[first:end]):
            continue
        before, word = text.letters[first - 1], text.words[first]
        if found[2] in "Ccg":
            # Bart De Wever, but not Monsieur Le Préfet.
            if not word.istitle() or (before == "T" and word in ("Le", "La")):
                continue
            letters[end] = "N"
        # In its own language, a particle after an office means "of": minister van Financiën.
        if not (before == "R" and word.islower() and found[1][0] in "odx"):
            letters[first:end] = "p" * (end - first)
    return letters
