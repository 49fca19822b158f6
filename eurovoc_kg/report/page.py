"""The report, made from the named queries that users run, and the sheet of accepted changes."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.messages import counted
from eurovoc_kg.base.workers.threads import on_all_cores
from eurovoc_kg.report.figures import Row, bar_chart, link_graph, metric_chart

_QUERIES = (
    *("most-grouped-documents", "topics", "topic-evidence", "proposal-evidence"),
    *("categories", "topic-links", "levels", "languages", "metrics"),
)
_METRICS = {
    "degree-error-1": "categories with more than one topic",
    "degree-error-2": "categories with no topic",
    "convergence": "mean of 1 / degree",
}
_SECTIONS = {
    "new-concept": "New descriptors",
    "synonym": "New synonyms",
    "merge": "Merges",
    "split": "Splits",
    "move": "Moves",
    "related": "New related links",
}


def templates_of(package: str) -> Environment:
    """A package's HTML templates. Values are escaped, and an undefined name is an error."""
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def render_changes(rows: list[Row], remarks: list[str], back: str) -> str:
    """The sheet of accepted changes."""
    sections = grouped((_SECTIONS.get(row["kind"], "Deprecations"), row) for row in rows)
    template = templates_of("eurovoc_kg.report").get_template("changes.html")
    return template.render(
        rows=rows, sections=sections, remarks=remarks, back=back, counted=counted
    )


def render(
    query: Callable[[str], Iterable[Row]], proposals: list[Row], staleness: str, back: str
) -> str:
    # The store answers without the GIL.
    answers = dict(zip(_QUERIES, on_all_cores(lambda x: list(query(x)), _QUERIES), strict=True))
    metrics, categories = answers["metrics"], answers["categories"]
    levels = [(str(row["level"]), row["shallowest"]) for row in answers["levels"]]
    most_grouped = [(row["id"], row["groups"]) for row in answers["most-grouped-documents"]]
    cosine = [row for row in metrics if row["method"] == "cosine"]
    by_metric = _grouped(cosine, "metric")
    curves = [(name, text, metric_chart(by_metric[name])) for name, text in _METRICS.items()]
    template = templates_of("eurovoc_kg.report").get_template("report.html")
    return template.render(
        staleness=staleness,
        documents=sum(row["documents"] for row in answers["languages"]),
        levels=bar_chart(levels),
        grouped=bar_chart(most_grouped),
        curves=curves if cosine else [],
        correlation=[row for row in metrics if row["method"] == "correlation"],
        categories=categories,
        fits=_grouped(categories, "fit"),
        graph=link_graph(answers["topic-links"]),
        topics=answers["topics"],
        topic_evidence=_grouped(answers["topic-evidence"], "topic"),
        proposals=proposals,
        kinds=_grouped(proposals, "kind"),
        back=back,
        evidence=_grouped(answers["proposal-evidence"], "code"),
    )


def _grouped(rows: Iterable[Row], column: str) -> dict[Any, list[Row]]:
    return defaultdict(list, grouped((row[column], row) for row in rows))
