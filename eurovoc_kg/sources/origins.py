"""What a SOURCE names: a path, standard input, an address, a public corpus or an act."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.sources import downloads, eurlex_dataset
from eurovoc_kg.sources.cellar.references import NamedAct, named_act
from eurovoc_kg.sources.files import (
    DECOMPRESSORS,
    File,
    LeftOut,
    Spool,
    existing,
    files_in,
    unwrapped,
)
from eurovoc_kg.sources.formats import with_suffix, without_suffix
from eurovoc_kg.sources.reading import STANDARD_INPUT, is_address
from eurovoc_kg.text.languages import EU_LANGUAGES, language_code

Files = Iterable[File | LeftOut]
_SPLITS = ("train", "dev", "test")
_CORPUS_LANGUAGES = {
    "eurlex57k": ("en",),
    "jrc-acquis": tuple(code for code in EU_LANGUAGES if code not in ("ga", "hr")),
    "multieurlex": tuple(code for code in EU_LANGUAGES if code != "ga"),
}


@dataclass(frozen=True)
class FileSource:
    files: Callable[[], Files]
    """Lists the files. It may be called more than once."""
    is_public_corpus: bool = False
    versions: tuple[str, ...] = ()
    to_download: Callable[[], list[downloads.Download]] = list


class SparqlSource(NamedTuple):
    address: str


def is_endpoint(source: object, suffix: str | None, has_select: bool) -> bool:
    """Whether the format or the address says so. With a SELECT, any address but a file's is one."""
    if suffix == ".sparql" and not is_address(source):
        raise InputError(f"--input-format sparql is for addresses, and {str(source)!r} is none.")
    if suffix or not is_address(source):
        return suffix == ".sparql"
    path, _, parameters = str(source).partition("?")
    if re.search(r"(?:^|&)(?!default-graph-uri=|$)", parameters):
        return False
    name = path.rstrip("/").rpartition("/")[2].lower()
    is_file = name.endswith(tuple(DECOMPRESSORS)) or name.endswith(".zip") or without_suffix(name)
    return name in ("sparql", "query") or (has_select and not is_file)


def origin_of(source: str | Path, language: str, suffix: str | None) -> FileSource | NamedAct:
    """The files or the act that a source names. `suffix` overrides the detected format."""
    if source == "-":
        return _stream(cache(lambda: Spool(sys.stdin.buffer)), suffix)
    if isinstance(source, str) and (is_address(source) or not Path(source).exists()):
        if source.partition(":")[0].lower() in _CORPUS_LANGUAGES:
            return _public_corpus(source.lower(), language)
        if source.partition(":")[0].lower() == eurlex_dataset.NAME:
            days = cache(partial(eurlex_dataset.listed, eurlex_dataset.years_in(source)))
            return FileSource(lambda: eurlex_dataset.files(days()), True, to_download=days)
        if named := named_act(source):
            return NamedAct(named.act, language or named.language or "en")
        if is_address(source):
            from eurovoc_kg.sources.web import fetched_file

            return FileSource(partial(_unpacked, cache(partial(fetched_file, source, suffix))))
    path = existing(source)
    if not path.is_file() and not path.is_dir():
        return _stream(cache(partial(_spooled, path)), suffix)
    return FileSource(partial(_files_with_suffix, path, suffix))


def _files_with_suffix(path: Path, suffix: str | None) -> Files:
    for file in files_in(path):
        if suffix and isinstance(file, File):
            file = replace(file, name=file.name.with_suffix(suffix))
        yield file


def _spooled(pipe: Path) -> Spool:
    with pipe.open("rb") as stream:
        return Spool(stream)


def _stream(spool: Callable[[], Spool], suffix: str | None) -> FileSource:
    file = File(PurePosixPath("stdin"), STANDARD_INPUT, lambda: spool().open())
    return FileSource(partial(_unpacked, lambda: with_suffix(file, suffix)))


def _unpacked(get: Callable[[], File | LeftOut]) -> Files:
    file = get()
    return [file] if isinstance(file, LeftOut) else unwrapped(file)


def _public_corpus(written: str, language: str) -> FileSource:
    """The corpus for a name with optional parts and languages, as in `multieurlex:de,fr:test`."""
    name, *choices = filter(None, re.split("[:,]", written))
    parts = () if name == "jrc-acquis" else _SPLITS
    splits = tuple(choice for choice in choices if choice in parts) or _SPLITS
    offered = _CORPUS_LANGUAGES[name]
    languages = []
    for choice in [c for c in choices if c not in parts] or [language if len(offered) > 1 else ""]:
        try:
            code = language_code(choice or "en")
        except InputError:
            code = choice
        if code not in offered:
            raise not_one_of(f"part or language of {name}", choice, (*parts, *offered))
        languages.append(code)
    if name == "jrc-acquis":
        archives = list(map(downloads.jrc_acquis, dict.fromkeys(languages)))
        return FileSource(partial(_jrc_acquis, archives), True, to_download=lambda: archives)
    download = downloads.EURLEX57K if name == "eurlex57k" else downloads.MULTIEURLEX
    versions = tuple(dict.fromkeys(languages))
    return FileSource(partial(_split_files, download, splits), True, versions, lambda: [download])


def _jrc_acquis(archives: list[downloads.Download]) -> Iterator[File | LeftOut]:
    for archive in archives:
        files = files_in(downloads.fetch(archive))
        yield from (f for f in files if isinstance(f, LeftOut) or f.suffix == ".xml")


def _split_files(download: downloads.Download, splits: tuple[str, ...]) -> Iterator[File | LeftOut]:
    for file in files_in(downloads.fetch(download)):
        if isinstance(file, LeftOut) or {file.name.stem, file.name.parent.name} & set(splits):
            yield file
