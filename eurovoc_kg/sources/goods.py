"""A list of goods codes, such as the Combined Nomenclature: a table, or the official SKOS."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pyoxigraph import Literal

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.folding import folded
from eurovoc_kg.profile.goods import Goods
from eurovoc_kg.sources.files import File, readable_files_in
from eurovoc_kg.sources.rdf import read_rdf
from eurovoc_kg.sources.readers.missing import MISSING
from eurovoc_kg.sources.readers.rows import HEADER_WITHIN, sheets
from eurovoc_kg.sources.tidy import one_line
from eurovoc_kg.text.languages import EU_LANGUAGES, detect_language

_TABLES = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm"}
_CODE_COLUMN = re.compile(r"(hs|cn|nc|kn|goods|product|commodity|taric)?(code)?\d{0,4}|notation")
_LANGUAGE = f"({'|'.join(EU_LANGUAGES)})"
_TEXT_COLUMN = re.compile(
    rf"(?:description|name|label|dm|text|libelle|bezeichnung){_LANGUAGE}?|{_LANGUAGE}"
)
_SKOS = "http://www.w3.org/2004/02/skos/core#"


def read_goods(path: Path, language: str = "", encoding: str = "utf-8") -> list[Goods]:
    """`language` is for descriptions that do not state theirs; it is detected if empty."""
    tables = [file for file in readable_files_in(path) if file.suffix in _TABLES]
    try:
        found = [goods for file in tables for goods in _table(file, encoding)]
    except InputError as error:
        raise InputError(f"Cannot load {path}: {str(error).rstrip('.')}.") from error
    found = [x for x in (found if tables else _skos(path)) if len(x.code) >= 4 and x.description]
    if not found:
        raise InputError(f"{path} has no goods with a code of four digits or more.")
    unstated = " ".join(goods.description for goods in found[:300] if not goods.language)
    usual = language or detect_language(unstated)
    return sorted({goods._replace(language=goods.language or usual) for goods in found})


def _code(written: str) -> str:
    digits = re.sub(r"[\s.']", "", re.sub(r"(?<=^\d{3})\.0$|(?<=\d{4})\.0$", "", written.strip()))
    if not (digits.isascii() and digits.isdigit()):
        return ""
    # Codes have an even number of digits. A spreadsheet drops a leading zero: 101 was 0101.
    code = digits.zfill(len(digits) + len(digits) % 2)
    return "" if code[2:4] == "00" else code


def _table(file: File, encoding: str) -> Iterator[Goods]:
    def columns(cells: list[str]) -> tuple[int, dict[int, str]]:
        names = [re.sub(r"[\W_]", "", folded(cell)) for cell in cells]
        codes = [at for at, x in enumerate(names) if x[:1].isalpha() and _CODE_COLUMN.fullmatch(x)]
        matches = enumerate(map(_TEXT_COLUMN.fullmatch, names))
        texts = {at: x[1] or x[2] or "" for at, x in matches if x}
        return (codes[0], texts) if codes else (0, {})

    any_header = False
    for sheet in sheets(file, encoding, lambda cells: 2 * len(columns(cells)[1])):
        header = next((x.cells for x in islice(sheet, HEADER_WITHIN) if columns(x.cells)[1]), [])
        code_at, texts = columns(header)
        any_header = any_header or bool(header)
        for location, cells, fault in sheet if header else ():
            padded = [*cells, *[""] * len(header)]
            if any(cell.strip() for cell in cells[len(header) :]):
                fault = fault or "there are more cells than in the header"
            if re.fullmatch(r"[\d.,]+E\+\d+", padded[code_at].strip()):
                fault = fault or "a spreadsheet has rounded the code; save it as text"
            if fault:
                raise InputError(f"at {location}, {fault}")
            for at, language in texts.items():
                yield Goods(_code(padded[code_at]), language, _plain(padded[at]))
    if not any_header:
        raise InputError(
            "it needs a header with the columns code and description (or description_fr, ...)"
        )


def _skos(path: Path) -> Iterator[Goods]:
    codes: dict[str, str] = {}
    labels = []
    for triples in read_rdf(path, path.resolve().as_uri()):
        for subject, predicate, value in triples:
            if isinstance(value, Literal) and predicate.value == f"{_SKOS}notation":
                codes[subject.value] = _code(value.value)
            elif isinstance(value, Literal) and predicate.value == f"{_SKOS}prefLabel":
                labels.append((subject, value))
    for subject, label in labels:
        language = (label.language or "").partition("-")[0]
        uri = subject.value if str(subject).startswith("<") else ""
        description = re.sub(r"^(\d{4}(\s\d\d)*\s)", "", label.value)
        yield Goods(codes.get(subject.value, ""), language, _plain(description), uri)


def _plain(description: str) -> str:
    """The description without the leading dashes that show its level in the list."""
    text = one_line(description).lstrip("-–— ")
    return "" if text in MISSING else text
