"""What a SOURCE names: a path, standard input, an address, a public corpus or an act."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path, PurePosixPath

from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.sources import downloads
from eurovoc_kg.sources.cellar.references import named_act
from eurovoc_kg.sources.files import File, LeftOut, Spool, existing, files_in, unwrapped
from eurovoc_kg.sources.formats import with_suffix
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
class Origin:
    files: Callable[[], Files]
    """May be called again, for another pass."""
    is_public_corpus: bool = False
    versions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Act:
    """To be fetched from Cellar."""

    celex: str
    """Or an address for which Cellar knows the number."""
    language: str


def origin_of(source: str | Path, language: str, suffix: str | None) -> Origin | Act:
    """`suffix` overrides the format that a file's name or content suggests."""
    if isinstance(source, str) and not _is_path(source):
        if source == "-":
            return _stream(cache(lambda: Spool(sys.stdin.buffer)), suffix)
        if source.partition(":")[0].lower() in _CORPUS_LANGUAGES:
            return _public_corpus(source.lower(), language)
        if named := named_act(source):
            return Act(named.act, language or named.language or "en")
        if is_address(source):
            return Origin(partial(_unpacked, cache(partial(_downloaded, source, suffix))))
    path = existing(source)
    if not path.is_file() and not path.is_dir():
        return _stream(cache(partial(_spooled, path)), suffix)
    return Origin(partial(_renamed, path, suffix))


def _is_path(source: str) -> bool:
    return source != "-" and not is_address(source) and Path(source).exists()


def _renamed(path: Path, suffix: str | None) -> Files:
    for file in files_in(path):
        if suffix and isinstance(file, File):
            file = replace(file, name=file.name.with_suffix(suffix))
        yield file


def _spooled(pipe: Path) -> Spool:
    with pipe.open("rb") as stream:
        return Spool(stream)


def _stream(spool: Callable[[], Spool], suffix: str | None) -> Origin:
    file = File(PurePosixPath("stdin"), STANDARD_INPUT, lambda: spool().open())
    return Origin(partial(_unpacked, lambda: with_suffix(file, suffix)))


def _unpacked(get: Callable[[], File | LeftOut]) -> Files:
    file = get()
    return [file] if isinstance(file, LeftOut) else unwrapped(file)


def _downloaded(address: str, suffix: str | None) -> File | LeftOut:
    from eurovoc_kg.sources.web import fetched_file

    return fetched_file(address, suffix)


def _public_corpus(written: str, language: str) -> Origin:
    """A name, then any parts and languages: `multieurlex:de,fr:test`."""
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
        return Origin(partial(_jrc_acquis, languages), True)
    return Origin(partial(_split_files, name, splits), True, tuple(dict.fromkeys(languages)))


def _jrc_acquis(languages: list[str]) -> Iterator[File | LeftOut]:
    for language in dict.fromkeys(languages):
        files = files_in(downloads.fetch(downloads.jrc_acquis(language)))
        yield from (f for f in files if isinstance(f, LeftOut) or f.suffix == ".xml")


def _split_files(name: str, splits: tuple[str, ...]) -> Iterator[File | LeftOut]:
    download = downloads.EURLEX57K if name == "eurlex57k" else downloads.MULTIEURLEX
    for file in files_in(downloads.fetch(download)):
        if isinstance(file, LeftOut) or {file.name.stem, file.name.parent.name} & set(splits):
            yield file
