"""Where the folders that ship with the package are: in the wheel, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

QUERIES = _ROOT / "queries"
ONTOLOGIES = _ROOT / "ontologies"
SAMPLE_THESAURUS = _ROOT / "data" / "thesaurus.ttl"
SAMPLE_DOCUMENTS = _ROOT / "data" / "documents.jsonl"
