"""Mappings as SSSOM TSV: a YAML header in comments, then a table of CURIEs."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import yaml
from pyoxigraph import NamedNode

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.messages import counted, first_few, spreadsheet_text
from eurovoc_kg.linking.mapping import Mapping, Origin, Relation
from eurovoc_kg.linking.skos import SKOS

logger = logging.getLogger(__name__)

_SEMAPV = "https://w3id.org/semapv/vocab/"
_BUILT_IN = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "semapv": _SEMAPV,
    "skos": SKOS,
    "sssom": "https://w3id.org/sssom/",
}
_NO_TERM = _BUILT_IN["sssom"] + "NoTermFound"
_USUAL_PREFIXES = {"http://eurovoc.europa.eu/": "eurovoc", "http://www.wikidata.org/entity/": "wd"}
_RELATIONS = {f"{SKOS}{relation}Match": relation for relation in Relation}
_REQUIRED = ("subject_id", "predicate_id", "object_id")
_COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "object_id", "object_label"),
    *("mapping_justification", "confidence", "comment"),
)
_SEPARATORS = "\t,;"


def write_sssom(mappings: Sequence[Mapping], set_iri: str) -> str:
    prefixes = _Prefixes()
    table = io.StringIO()
    writer = csv.writer(table, delimiter="\t", lineterminator="\n")
    writer.writerow(_COLUMNS)
    for each in mappings:
        subject = prefixes.curie(each.concept, ""), _cell(each.label)
        target = prefixes.curie(each.other, each.source), _cell(each.other_label)
        why = f"semapv:{each.justification}", each.confidence, _cell(each.reason)
        writer.writerow([*subject, each.relation.curie, *target, *why])
    header = {
        "curie_map": dict(sorted(prefixes.namespaces.items())),
        "mapping_set_id": set_iri,
        "license": "https://w3id.org/sssom/license/unspecified",
        "mapping_tool": "eurovoc-kg",
    }
    lines = yaml.safe_dump(header, sort_keys=False, allow_unicode=True).splitlines()
    return "".join(f"# {line}\n" for line in lines) + table.getvalue()


def _cell(text: str) -> str:
    return spreadsheet_text(" ".join(text.split()))


class _Prefixes:
    def __init__(self) -> None:
        self.namespaces = {"semapv": _SEMAPV, "skos": SKOS}
        self._prefixes = {iri: prefix for prefix, iri in self.namespaces.items()}

    def curie(self, iri: str, source: str) -> str:
        end = max(map(iri.rstrip("/#:=").rfind, "/#:=")) + 1
        namespace = iri[:end]
        if namespace not in self._prefixes:
            host = (urlsplit(iri).hostname or "").removeprefix("www.").partition(".")[0]
            wish = _USUAL_PREFIXES.get(namespace) or source or host
            wish = re.sub(r"^[^a-z]+|[^a-z0-9_]", "", wish.lower()) or "ns"
            names = (f"{wish}{number if number > 1 else ''}" for number in count(1))
            prefix = next(x for x in names if x not in self.namespaces and x not in _BUILT_IN)
            self.namespaces[prefix], self._prefixes[namespace] = namespace, prefix
        return f"{self._prefixes[namespace]}:{iri[end:]}"


def read_sssom(text: str, metadata: str = "") -> list[Mapping]:
    """`metadata` is the YAML of a separate file. One bad row raises an error for the whole."""
    lines = io.StringIO(text, newline=None).readlines()
    start = next((n for n, line in enumerate(lines) if _is_table_header(line)), None)
    if start is None:
        raise InputError(f"it has no header row with {', '.join(_REQUIRED)}")
    separator = max(_SEPARATORS, key=lines[start].count)
    header = _metadata(metadata or "\n".join(_comments(lines[:start], separator)))
    namespaces = _BUILT_IN | {str(k): str(v) for k, v in (header.get("curie_map") or {}).items()}
    rows = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    mappings, foreign = [], Counter[str]()
    try:
        columns = list(map(_column, next(rows)))
        for cells in rows:
            row = dict(zip(columns, map(str.strip, cells), strict=False))
            if not any(row.values()) or cells[0].startswith("#") or _column(cells[0]) == columns[0]:
                continue
            subject, predicate, value = (_iri(row, name, namespaces) for name in _REQUIRED)
            if predicate not in _RELATIONS:
                foreign[row["predicate_id"]] += 1
            elif _NO_TERM not in (subject, value):
                mappings.append(_mapping(subject, value, _RELATIONS[predicate], row))
    except (InputError, csv.Error) as error:
        raise InputError(f"line {start + rows.line_num}: {error}") from error
    if foreign:
        rows_left = counted(foreign.total(), "row")
        logger.warning("Passed over %s with no SKOS mapping: %s.", rows_left, first_few([*foreign]))
    return mappings


def _column(written: str) -> str:
    return "_".join(written.lower().split())


def _is_table_header(line: str) -> bool:
    cells = {_column(cell.strip().strip('"')) for cell in re.split(f"[{_SEPARATORS}]", line)}
    return cells.issuperset(_REQUIRED)


def _comments(lines: list[str], separator: str) -> Iterator[str]:
    """The header's lines, without the empty cells and quotes that a spreadsheet adds."""
    for line in lines:
        whole = separator.join(next(csv.reader([line], delimiter=separator), []))
        if whole.startswith("#"):
            yield whole[1:].rstrip(separator)


def _metadata(text: str) -> dict[str, Any]:
    if "curie_map" not in text:
        return {}
    try:
        header = yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise InputError(f"its header is not YAML ({' '.join(str(error).split())})") from error
    if not isinstance(header, dict) or not isinstance(header.get("curie_map") or {}, dict):
        raise InputError("its curie_map is not a list of `prefix: IRI` lines")
    return header


def _iri(row: dict[str, str], column: str, namespaces: dict[str, str]) -> str:
    written = row.get(column, "").removeprefix("<").removesuffix(">")
    prefix, colon, rest = written.partition(":")
    if not colon:
        raise InputError(f"{column} is {written!r}, which is neither a CURIE nor an IRI")
    if prefix not in namespaces and not re.match(r"https?://|urn:", written):
        raise InputError(f"the prefix of {written} is not in the curie_map")
    try:
        return NamedNode(namespaces[prefix] + rest if prefix in namespaces else written).value
    except ValueError as error:
        raise InputError(f"{written!r} is not a valid IRI ({error})") from error


def _mapping(subject: str, value: str, relation: Relation, row: dict[str, str]) -> Mapping:
    is_denied = row.get("predicate_modifier", "").lower() == "not"
    known = re.fullmatch(rf"(?:semapv:|{_SEMAPV})(\w+)", row.get("mapping_justification", ""))
    return Mapping(
        subject,
        value,
        relation,
        Origin.DENIED if is_denied else Origin.PUBLISHED,
        known[1] if known else Mapping.justification,
        _confidence(row.get("confidence", "")),
        row.get("comment", ""),
        label=row.get("subject_label", ""),
        other_label=row.get("object_label", ""),
    )


def _confidence(written: str) -> float | None:
    if not written:
        return None
    try:
        number = float(written.removesuffix("%").replace(",", "."))
    except ValueError:
        number = -1
    number /= 100 if written.endswith("%") else 1
    if not 0 <= number <= 1:
        raise InputError(f"the confidence {written!r} is not a number from 0 to 1")
    return number
