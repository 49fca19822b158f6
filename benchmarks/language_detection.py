"""Language detection on JRC-Acquis in 22 languages: whole documents, and 12-word snippets.

Run: python benchmarks/language_detection.py
"""

import random
from collections import Counter

from measure import DATA

from eurovoc_kg import Corpus, InputError
from eurovoc_kg.sources.stated_language import check_language
from eurovoc_kg.text.languages import EU_LANGUAGES, detect_language

WORDS = 12
SNIPPETS_A_DOCUMENT = 3


def snippets(text: str, chance: random.Random) -> list[str]:
    """Of running text: from one paragraph, and three quarters of the words have letters."""
    paragraphs = [line.split() for line in text.splitlines()]
    runs = [p[at : at + WORDS] for p in paragraphs for at in range(0, len(p) - WORDS + 1, WORDS)]
    running = [run for run in runs if sum(any(map(str.isalpha, w)) for w in run) >= 0.75 * WORDS]
    return [" ".join(run) for run in chance.sample(running, min(SNIPPETS_A_DOCUMENT, len(running)))]


def score(name: str, cases: list[tuple[str, str]]) -> None:
    totals = Counter(language for language, _ in cases)
    right = Counter(language for language, text in cases if detect_language(text) == language)
    worst = min(totals, key=lambda language: right[language] / totals[language])
    print(
        f"{name}: {right.total():,} of {totals.total():,} ({right.total() / totals.total():.2%}); "
        + ", ".join(f"{code} {right[code] / totals[code]:.1%}" for code in ("mt", worst))
        + " (the worst)"
    )
    chance = random.Random(0)
    wrong = [(chance.choice([x for x in EU_LANGUAGES if x != true]), text) for true, text in cases]
    print(
        f"  Refused: {refused(cases)} if rightly stated, {refused(wrong) / len(cases):.1%} if not"
    )


def refused(cases: list[tuple[str, str]]) -> int:
    count = 0
    for language, text in cases:
        try:
            check_language(text, language)
        except InputError:
            count += 1
    return count


def main() -> None:
    documents, chance = list(Corpus([DATA / "parallel" / "jrc-22.jsonl.gz"])), random.Random(0)
    score("Documents", [(d.language, d.text) for d in documents])
    score("Snippets", [(d.language, s) for d in documents for s in snippets(d.text, chance)])


if __name__ == "__main__":
    main()
