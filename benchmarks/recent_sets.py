"""The data on which indexers are compared for recent texts."""

from measure import DATA

THESAURUS = DATA / "eurovoc" / "eurovoc-2026-composite-skos.zip"
_EU = ("acts", "act-titles", "commission-papers", "parliament-reports")
TRAINING = [
    DATA / "eurlex57k" / "train.jsonl.gz",
    *(DATA / "recent" / f"{name}.jsonl.gz" for name in _EU),
    DATA / "parallel" / "en-fr.jsonl.gz",
]

_KEPT_BACK = DATA / "acceptance"
# Each has its file and the language that is scored.
EU_TESTS = {name: (_KEPT_BACK / "recent" / f"{name}.jsonl.gz", "en") for name in _EU} | {
    "major acts": (_KEPT_BACK / "parallel" / "en-fr.jsonl.gz", "en")
}
TESTS = EU_TESTS | {
    "EURLEX57K test": (_KEPT_BACK / "eurlex57k" / "test.jsonl.gz", "en"),
    "Belgian questions": (_KEPT_BACK / "recent" / "belgian-questions.jsonl.gz", "nl"),
}
PARALLEL_TESTS = [_KEPT_BACK / "parallel" / f"{name}.jsonl.gz" for name in ("en-fr", "jrc-22")]
