"""What RDF says of a work, and the documents that this gives: one for each language."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from html import unescape
from html.entities import html5
from typing import NamedTuple
from urllib.parse import unquote

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.dates import iso_date
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.rdf_terms import CONTENT
from eurovoc_kg.sources.readers.eurlex import body_text
from eurovoc_kg.sources.readers.fields import split_subjects
from eurovoc_kg.sources.readers.markup import parse_html
from eurovoc_kg.sources.reading import ContentIds, Located, Options, is_address
from eurovoc_kg.sources.stated_language import check_language
from eurovoc_kg.sources.tidy import own_iri
from eurovoc_kg.text.languages import UNDETERMINED, detect_language, language_code

RELATIVE = "http://relative.invalid/"
"""Stands for a file's own address, so that ids do not depend on where the file lies."""
_MARKUP = re.compile(r"</(?:p|div|a|b|i|em|strong|span|li|h\d)>|<br\s*/?>", re.I)
# Only with its semicolon: in an address, "&copy=1" is no entity.
_ENTITY = re.compile(r"&(?:#\d{1,7};|#x[\da-f]{1,6};|(\w+;))", re.I)
_ZONE = re.compile(r"(?<=\d)(?:Z|[+-]\d\d:\d\d)$")


class Statement(NamedTuple):
    """One value of a field. They sort with the one to prefer first."""

    rank: int
    language: str
    """The literal's tag; empty if it has none."""
    text: str


@dataclass
class DescribedWork:
    id: str
    """Empty for a blank node that has no identifier."""
    iri: str = ""
    fields: defaultdict[str, set[Statement]] = field(default_factory=lambda: defaultdict(set))

    def add(self, facts: list[tuple[str, Statement]], languages: Iterable[str]) -> None:
        """Take one node's values. `languages` are stated beside them, as by dct:language."""
        untagged = [x for name, x in facts if name in CONTENT and not _code(x.language)]
        longest = max((x.text for x in untagged), key=len, default="")
        language = longest and _stated_language(longest, languages)
        for name, value in facts:
            if value.text.strip():
                is_untagged = name in CONTENT and value in untagged
                self.fields[name].add(value._replace(language=language) if is_untagged else value)


def documents_of(
    works: Iterable[DescribedWork], location: str, options: Options
) -> Iterator[Located]:
    content_ids = ContentIds()
    for work in works:
        place = f"{location}, {work.iri or work.id or 'a blank node'}"
        try:
            versions = _versions(work, options)
            id = work.id or content_ids(versions[0]).id
            yield from ((place, replace(version, id=id)) for version in versions)
        except InputError as error:
            yield LeftOut(place, str(error))


def identity(name: str) -> tuple[str, str]:
    """A work's id and IRI. One that is relative to its file has only an id."""
    if name.startswith(RELATIVE):
        return unquote(name.removeprefix(RELATIVE)), ""
    return name, own_iri(name.replace(" ", "%20") if is_address(name) else name)


def _versions(work: DescribedWork, options: Options) -> list[Document]:
    titles, texts, abstracts, subjects = (
        grouped((_code(x.language), x) for x in sorted(work.fields[name]))
        for name in (*CONTENT, "subjects")
    )
    tagged = sorted({*titles, *texts, *abstracts} - {""})
    for bodies in (texts, abstracts) if tagged else ():
        for body in bodies.pop("", ()):
            language = detect_language(body.text, next(iter((*options.versions, *tagged))))
            bodies.setdefault(language, []).append(body)
    languages = sorted({*tagged, *texts, *abstracts}) or [""]
    date = _date([_ZONE.sub("", x.text.strip()) for x in sorted(work.fields["date"])], options)

    def version(language: str) -> Document:
        title = titles.get(language) or titles.get("")
        # A label is looked up in the document's language, so those of others are only a stand-in.
        labels = subjects.get(language) or [x for own in subjects.values() for x in own]
        named = sorted({*subjects.get("", ()), *labels})
        return Document(
            work.id,
            _joined(texts.get(language) or abstracts.get(language, [])),
            language,
            _plain(title[0].text) if title else "",
            date,
            tuple(sorted({subject for x in named for subject in _subjects(x.text)})),
            guessed=("text",) if language in abstracts and language not in texts else (),
            work=work.iri,
        )

    return list(map(version, [x for x in languages if x in options.versions] or languages))


def _subjects(written: str) -> tuple[str, ...]:
    is_iri = "://" in written and own_iri(written)
    return (written,) if is_iri else split_subjects(_decoded(written))


def _joined(parts: list[Statement]) -> str:
    """The distinct texts. Of variants such as en and en-GB, only the plainest is taken."""
    tag = min((x.language for x in parts), key=lambda x: (not x, len(x), x), default="")
    return "\n".join(dict.fromkeys(_plain(x.text) for x in parts if x.language in (tag, "")))


def _plain(text: str) -> str:
    return body_text(parse_html(text)) if _MARKUP.search(text) else _decoded(text)


def _decoded(text: str) -> str:
    """With characters for HTML entities, which websites leave in their literals."""
    return _ENTITY.sub(lambda x: html5.get(x[1], x[0]) if x[1] else unescape(x[0]), text)


def _date(dates: list[str], options: Options) -> str:
    """The first that can be read. If none can, the first, so that it is reported."""
    for date in dates:
        with suppress(InputError):
            return iso_date(date, options.day_first)
    return dates[0] if dates else ""


@lru_cache(1000)
def _code(tag: str) -> str:
    """The language of a tag, a name or an authority's IRI; empty if it names none."""
    with suppress(InputError):
        code = language_code(re.split("[/#]", tag.rstrip("/"))[-1]) if tag else ""
        return "" if code in (UNDETERMINED, "mul", "zxx") else code
    return ""


def _stated_language(text: str, languages: Iterable[str]) -> str:
    """The only stated language, unless the text contradicts it: it may be that of a data set."""
    if len(codes := set(filter(None, map(_code, languages)))) == 1:
        with suppress(InputError):
            check_language(text, language := codes.pop())
            return language
    return ""
