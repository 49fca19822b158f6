"""The choices that steps depend on. A workspace remembers them."""

from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Any, Self

from eurovoc_kg.base.errors import InputError, not_one_of


class Method(StrEnum):
    """An indexer: the ensemble, or one of its parts alone."""

    ENSEMBLE = "ensemble"
    TREE = "tree"
    NEIGHBOURS = "neighbours"
    ASSOCIATES = "associates"
    LABELS = "labels"


class Formula(StrEnum):
    """How a text is compared with an associate list."""

    COSINE = "cosine"
    OKAPI = "okapi"
    SUM_TFIDF = "sum-tfidf"
    MIX = "mix"


class Level(StrEnum):
    """The categories that topics are compared with."""

    DOMAIN = "domain"
    MICROTHESAURUS = "microthesaurus"
    TOP_TERM = "top-term"
    DESCRIPTOR = "descriptor"


class TopicModel(StrEnum):
    GIBBS = "gibbs"
    TOMOTOPY = "tomotopy"
    GENSIM = "gensim"


class Cleaning(StrEnum):
    """How texts are reduced to words for topic modelling."""

    FAST = "fast"
    PAPER = "paper"


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    indexer: Method = Method.ENSEMBLE
    formula: Formula = Formula.MIX
    encoder: str = ""
    """A sentence encoder for the indexer: its name on the Hugging Face hub, or a folder."""
    neighbours: int = 5
    level: Level = Level.TOP_TERM
    topic_model: TopicModel = TopicModel.GIBBS
    cleaning: Cleaning = Cleaning.FAST
    topics: int = 0
    """0 means one topic for each category in use, and at most 500."""
    clusters: int = 0
    """On the document map; 0 lets the size of the collection decide."""

    def __post_init__(self) -> None:
        for name, lowest, highest in _RANGES:
            value = getattr(self, name)
            if not isinstance(value, int) or not lowest <= value <= highest:
                raise InputError(f"{name} must be a whole number from {lowest} to {highest:,}.")

    def changed(self, changes: dict[str, Any]) -> Self:
        """These settings with `changes` applied; None leaves a setting as it is."""
        kinds = {field.name: field.type for field in fields(self)}
        accepted: dict[str, Any] = {}
        for name, value in changes.items():
            if name not in kinds:
                raise not_one_of("setting", name, kinds)
            kind = kinds[name]
            if value is not None and isinstance(kind, type) and issubclass(kind, StrEnum):
                if value not in list(kind):
                    raise not_one_of(name, value, kind)
                accepted[name] = kind(value)
            elif value is not None:
                accepted[name] = value
        return replace(self, **accepted)


_RANGES = (
    ("seed", 0, 2**31 - 1),
    ("neighbours", 1, 100),
    ("topics", 0, 2000),
    ("clusters", 0, 500),
)
