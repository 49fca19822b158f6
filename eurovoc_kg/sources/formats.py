"""Which reader a file needs. Each is imported when its format first turns up."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from io import BytesIO

from eurovoc_kg.base.decoding import decoded_chunks
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.acts import Acts
from eurovoc_kg.sources.files import DECOMPRESSORS, File, LeftOut
from eurovoc_kg.sources.readers import jex, records
from eurovoc_kg.sources.reading import ActPart, Located, Options, named

_SUFFIXES = {
    "docx": ".docx",
    "html": ".html .htm .xhtml",
    "jex": ".cf .jex",
    "json": ".json .jsonld",
    "jsonl": ".jsonl .ndjson",
    "marc": ".mrc .marc .mrc8 .marcxml",
    "parquet": ".parquet .pq",
    "pdf": ".pdf",
    "rdf": ".ttl .nt .nq .trig .n3 .rdf .owl .skos",
    "tables": ".csv .tsv .tab .xlsx .xlsm",
    "text": ".txt .text .md",
    "xml": ".xml .akn .fmx .fmx4 .tei",
}
_KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
INPUT_FORMATS = (
    *("csv", "docx", "html", "jex", "json", "jsonl", "jsonld", "marc", "nq", "nt"),
    *("parquet", "pdf", "rdf", "sparql", "trig", "tsv", "ttl", "txt", "xlsx", "xml"),
)
_SAVE_AS = {
    ".mrk": "MARC 21",
    ".doc": "DOCX",
    ".odt": "DOCX",
    ".rtf": "DOCX",
    ".xls": "XLSX",
    ".ods": "XLSX",
}
_ROOT = re.compile(
    r"\s*(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>)\s*)*+<([\w.:-]+)[\s>/]",
    re.S | re.I,
)
# The start of Turtle or TriG, or a line of N-Triples or N-Quads.
_TURTLE = re.compile(r"(?:\s|#.*)*+@?(?:prefix\s+[\w.-]*:|base)\s*<", re.I)
_STATEMENT = re.compile(r"(?:\s|#.*)*+(?:<\w+:[^<>\s]*>|_:\S+)\s+(?:<\w+:[^<>\s]*>|a)\s")
_NODE = r"(?:<[^<>\s]*>|_:\S+)"
_QUAD = re.compile(rf'(?:\s|#.*)*+(?:{_NODE} ){{2}}(?:{_NODE}|"(?:[^"\\]|\\.)*+"\S*) {_NODE} ?\.')
_PARQUET = b"PAR1\x15"
_MARC = re.compile(rb"\s*\d{5}[a-z ]{2}[ -~]{5}\d{5}[ -~]{7}\d{12}")
_MARCXML = re.compile(r"<(\w+:)?(controlfield|datafield)\s|loc\.gov/MARC21/slim")
_ONE_VALUE = re.compile(r"\s*(\[\s*\{|\{\s*\n\s*\")")
_LINES = re.compile(r"\s*\{.*\}\s*\n\s*\{")
_MARC_ROOTS = ("collection", "record", "records", "oai-pmh", "searchretrieveresponse")
_HTML_ROOTS = ("html", "head", "body", "meta", "title", "div", "p", "h1", "article")


def kind_of(file: File, options: Options) -> str:
    """The name of the file's reader, by its suffix or else its first bytes; empty if unknown."""
    kind = _KINDS.get(file.suffix, "")
    if kind not in ("", "xml", "text", "json", "jsonl"):
        return kind
    head = file.head()
    text = "".join(decoded_chunks(BytesIO(head), options.encoding))
    if kind in ("json", "jsonl"):
        return "json" if _ONE_VALUE.match(text) else "jsonl" if _LINES.match(text) else kind
    if _MARC.match(head):
        return "marc"
    if kind == "text":
        return "jex" if jex.is_compact(text) else kind
    if _rdf_suffix(text):
        return "rdf"
    if root := _ROOT.match(text):
        name = root[1].rpartition(":")[2].lower()
        if name in _MARC_ROOTS and _MARCXML.search(text):
            return "marc"
        if name == "rdf":
            return "rdf"
        return "notices" if name == "notice" else "html" if name in _HTML_ROOTS else "xml"
    if head.startswith(b"%PDF-"):
        return "pdf"
    if head.startswith(_PARQUET):
        return "parquet"
    return kind or ("jex" if jex.is_compact(text) else "")


def without_suffix(name: str) -> str:
    """The id that a file of this name gets; empty if it is not a file's name."""
    stem, dot, suffix = name.rpartition(".")
    return stem if (dot + suffix).lower() in _KINDS and "://" not in name else ""


def with_suffix(file: File, suffix: str | None = None) -> File:
    """The file with `suffix` added to its name, or else the suffix that its first bytes suggest."""
    head = file.head()
    if head.startswith(b"\x1f\x8b"):
        unzipped = replace(file, opener=lambda: DECOMPRESSORS[".gz"](file.opener()))
        return with_suffix(unzipped, suffix)
    return replace(file, name=file.name.with_name(file.name.name + (suffix or _suffix(head))))


def _suffix(head: bytes) -> str:
    if head.startswith(b"PK\x03\x04"):
        return ".docx" if b"word/" in head else ".xlsx" if b"xl/work" in head else ".zip"
    if head.startswith(b"%PDF-"):
        return ".pdf"
    if head.startswith(_PARQUET):
        return ".parquet"
    if _MARC.match(head):
        return ".mrc"
    if head[257:262] == b"ustar":
        return ".tar"
    text = "".join(decoded_chunks(BytesIO(head))).lstrip()
    if suffix := _rdf_suffix(text):
        return suffix
    if _ROOT.match(text):
        return ".xml"
    if re.match(r'\{[ \t]*"', text):
        return ".jsonl"
    return ".json" if re.match(r'(\[\s*)?\{\s*"', text) else ".txt"


def _rdf_suffix(text: str) -> str:
    """The suffix of Turtle and its kin; empty for other texts."""
    return (
        ".nq"
        if _QUAD.match(text)
        else ".trig"
        if _TURTLE.match(text) or _STATEMENT.match(text)
        else ""
    )


def _as_rdf(file: File, options: Options) -> File:
    """The file under the suffix of the syntax that it has: Turtle is often saved as .rdf."""
    text = "".join(decoded_chunks(BytesIO(file.head()), options.encoding))
    suffix = _rdf_suffix(text) or (".rdf" if _ROOT.match(text) and "xmlns" in text else "")
    is_told = not suffix or (suffix == ".trig" and file.suffix in (".ttl", ".nt", ".nq", ".n3"))
    return file if is_told else replace(file, name=file.name.with_suffix(suffix))


def read_files(files: Iterable[File | LeftOut], options: Options) -> Iterator[Located]:
    """The documents of some files. Those that span several of them come last."""
    acts = Acts()
    for file in files:
        items = [file] if isinstance(file, LeftOut) else read_file(file, options)
        yield from acts.keeping_parts(items)
    yield from acts.joined()


def read_file(file: File, options: Options) -> Iterator[Located | ActPart]:
    try:
        yield from _read(file, kind_of(file, options), options)
    except InputError as error:
        yield LeftOut(file.location, str(error))
    except RecursionError:  # In trafilatura.
        yield LeftOut(file.location, "its lists are nested deeper than the limit of 400 levels")


def _read(file: File, kind: str, options: Options) -> Iterable[Located | ActPart]:
    if not kind:
        if file.suffix in _SAVE_AS:
            raise InputError(f"its format is not supported. Save it as {_SAVE_AS[file.suffix]}")
        raise InputError(
            f"its format is unknown. If it is one of {', '.join(INPUT_FORMATS)}, "
            "say which with --input-format"
        )
    built_in = {"text": _read_plain, "json": records.read_json, "jsonl": records.read_json_lines}
    read = built_in.get(kind) or import_module(f"eurovoc_kg.sources.readers.{kind}").read
    items: Iterable[Located | ActPart] = read(
        _as_rdf(file, options) if kind == "rdf" else file, options
    )
    return map(_as_guessed, items) if kind in ("docx", "html", "pdf", "xml") else items


def _read_plain(file: File, options: Options) -> Iterator[Located]:
    yield named(file, Document("", file.text(file.charset or options.encoding)))


def _as_guessed(item: Located | ActPart) -> Located | ActPart:
    """Marks the title and date as guessed, so that those from a record or table replace them."""
    if isinstance(item, LeftOut) or item[1] is None:
        return item
    document = replace(item[1], guessed=("title", "date"))
    return item._replace(document=document) if isinstance(item, ActPart) else (item[0], document)
