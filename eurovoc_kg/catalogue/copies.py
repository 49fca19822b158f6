"""Copies of a library's own MARC records and Akoma Ntoso files, with subjects written in."""

import io
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from pymarc import Field, Record, marc8_mapping

from eurovoc_kg.base.decoding import MAX_TEXT, TOO_LONG
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.catalogue.entries import CatalogueEntry, Heading
from eurovoc_kg.catalogue.marc import LONGEST_RECORD, subject_fields
from eurovoc_kg.catalogue.xml_editing import NewElement, XmlEditor
from eurovoc_kg.sources.files import File, LeftOut
from eurovoc_kg.sources.formats import kind_of
from eurovoc_kg.sources.readers import akoma_ntoso, marc, marc_records
from eurovoc_kg.sources.readers.markup import Element, elements
from eurovoc_kg.sources.reading import PROGRAM, ContentIds, Options, named

_END_OF_FIELD = b"\x1e"
_LEADER, _DIRECTORY_ENTRY = 24, 12


@dataclass
class Copier:
    entry_of: Callable[[Document], CatalogueEntry | None]
    """Finds the entry for the document that a record describes."""
    iris_of: Callable[[Sequence[str], str], list[str]]
    """The descriptors that some names in a language stand for."""
    found: list[CatalogueEntry] = field(default_factory=list)
    unread: list[LeftOut] = field(default_factory=list)
    """Records that are copied as they are, because they cannot be read or have no room."""

    def copy(self, file: File) -> bytes | None:
        """The file with the subjects; None if it is neither MARC nor Akoma Ntoso."""
        kind = kind_of(file, Options())
        if kind == "marc" and not marc.is_xml(file):
            return b"".join(self._binary(file))
        if kind != "marc" and not (kind == "xml" and b"akomaNtoso" in file.head()):
            return None
        if len(content := file.read(MAX_TEXT + 1)) > MAX_TEXT:
            raise InputError(TOO_LONG)
        editor = XmlEditor(content)
        if kind == "marc":
            self._marcxml(editor)
        elif editor.root.tag == "akomaNtoso":
            self._akoma_ntoso(editor, file)
        else:
            return None
        return editor.edited()

    def _entry(self, *documents: Document) -> CatalogueEntry | None:
        entry = next(filter(None, map(self.entry_of, documents)), None)
        self.found += [entry] if entry else []
        return entry

    def _changes(self, record: Record, content_ids: ContentIds) -> tuple[list[Field], list[Field]]:
        """The fields to remove from a record, and those to add."""
        if not marc.is_bibliographic(record):
            return [], []
        document = marc.marc_document(record, content_ids)
        addresses = (x for field in record.get_fields("856") for x in field.get_subfields("u"))
        entry = self._entry(document, *(replace(document, id=x) for x in addresses))
        if not entry:
            return [], []
        provenance = [x for x in record.get_fields("883") if x.get("a") == PROGRAM]
        guesses = _links(x for x in provenance if x.indicator1 == marc.FULLY_MACHINE)
        gone, present = [], []
        for heading in record.get_fields(*marc.HEADINGS):
            iris = self.iris_of(marc.names_in(heading), entry.document.language)
            if entry.is_dropped(iris) or guesses & _links([heading]):
                gone.append(heading)
            else:
                present.append(iris)
        unused = _links(gone) - _links(x for x in record if x.tag != "883" and x not in gone)
        gone += [x for x in record.get_fields("883") if unused & _links([x])]
        last_link = max(map(int, _links(x for x in record if x not in gone)), default=0)
        return gone, subject_fields(entry.missing_from(present), entry.day, last_link)

    def _binary(self, file: File) -> Iterator[bytes]:
        content_ids = ContentIds()
        with file.open() as stream:
            for number, (padding, content) in enumerate(marc_records.split_records(stream), 1):
                try:
                    content = content and self._binary_record(content, content_ids)
                except InputError as error:
                    self.unread.append(LeftOut(f"{file.location}, record {number}", str(error)))
                yield padding + content

    def _binary_record(self, content: bytes, content_ids: ContentIds) -> bytes:
        record = marc_records.binary_record(content, "utf-8")
        gone, new = self._changes(record, content_ids)
        if not gone and not new:
            return content
        pairs = zip(record.fields, _field_contents(content), strict=True)
        fields = [(x.tag, raw) for x, raw in pairs if x not in gone]
        is_marc8 = marc_records.encoding_of(content, "utf-8") == marc_records.MARC8
        for x in new:
            raw = _marc8(x.as_marc("utf-8").decode()) if is_marc8 else x.as_marc("utf-8")
            fields.insert(_place(x.tag, [tag for tag, _ in fields]), (x.tag, raw))
        return _assembled(content[:_LEADER], fields)

    def _marcxml(self, editor: XmlEditor) -> None:
        content_ids = ContentIds()
        for element in editor.root.iter("record"):
            if children := marc_records.field_elements(element):
                record = marc_records.xml_record(element)
                gone, new = self._changes(record, content_ids)
                kept = []
                for old, child in zip(record.fields, children, strict=True):
                    editor.remove(child) if old in gone else kept.append(child)
                tags = [child.get("tag", "") for child in kept]
                for x in new:
                    editor.add_after(kept[max(_place(x.tag, tags), 1) - 1], [_datafield(x)])

    def _akoma_ntoso(self, editor: XmlEditor, file: File) -> None:
        entry = self._entry(named(file, akoma_ntoso.akoma_ntoso_document(editor.root))[1])
        if not entry:
            return
        # The schema puts classifications after these.
        before = elements(editor.root, "*/meta/*[self::identification or self::publication]")
        if not before:
            raise InputError("it has no <identification> in <meta>, after which subjects go")
        present = []
        for group in elements(editor.root, "*/meta/classification"):
            names = {x: [akoma_ntoso.subject_of(x)] for x in group.iter("keyword")}
            iris = {x: self.iris_of(names[x], entry.document.language) for x in names}
            gone = [x for x in iris if entry.is_dropped(iris[x]) and not _is_foreign(x)]
            is_ours = group.get("source") in (akoma_ntoso.OUR_SUBJECTS, akoma_ntoso.OUR_SUGGESTIONS)
            if is_ours or (gone and len(gone) == len(iris)):
                editor.remove(group)
                continue
            before.append(group)
            present += [iris[x] for x in iris if x not in gone and not _is_foreign(x)]
            for keyword in gone:
                editor.remove(keyword)
        if new := entry.missing_from(present):
            editor.add_after(before[-1], [_classification(new)])


def _links(fields: Iterable[Field]) -> set[str]:
    return {link for x in fields for link in marc.links_of(x)}


def _place(tag: str, tags: Sequence[str]) -> int:
    """After the last field whose tag is not higher, in a record that may not be in order."""
    lower = [at for at, other in enumerate(tags) if other <= tag]
    return max(lower, key=lambda at: (tags[at], at), default=-1) + 1


def _field_contents(record: bytes) -> Iterator[bytes]:
    """Each field's own bytes: pymarc would repair or recode them."""
    base = int(record[12:17])
    for at in range(_LEADER, base - 1, _DIRECTORY_ENTRY):
        start = base + int(record[at + 7 : at + 12])
        yield record[start : start + int(record[at + 3 : at + 7])]


def _assembled(leader: bytes, fields: list[tuple[str, bytes]]) -> bytes:
    directory, data = io.BytesIO(), io.BytesIO()
    for tag, content in fields:
        directory.write(b"%s%04d%05d" % (tag.encode(), len(content), data.tell()))
        data.write(content)
    base = _LEADER + directory.tell() + 1
    if (length := base + data.tell() + 1) > LONGEST_RECORD:
        raise InputError(f"its subjects would make it longer than {LONGEST_RECORD:,} bytes")
    leader = b"%05d%s%05d%s" % (length, leader[5:12], base, leader[17:])
    parts = (leader, directory.getvalue(), _END_OF_FIELD, data.getvalue())
    return b"".join(parts) + marc_records.END_OF_RECORD


def _marc8(text: str) -> bytes:
    """In MARC-8's Latin sets. Other characters become references, as the standard allows."""
    encoded = bytearray()
    for character in unicodedata.normalize("NFC", text):
        parts = character if character in _ansel() else unicodedata.normalize("NFD", character)
        letter, accents = parts[0], parts[1:]
        codes = [ord(x) if x.isascii() else _ansel().get(x) for x in (*accents, letter)]
        is_known = all(codes) and not unicodedata.combining(letter)
        encoded += bytes(filter(None, codes)) if is_known else b"&#x%04X;" % ord(character)
    return bytes(encoded)


@cache
def _ansel() -> dict[str, int]:
    return {chr(point): code for code, (point, _) in marc8_mapping.CODESETS[0x45].items()}


def _datafield(new: Field) -> NewElement:
    attributes = {"tag": new.tag, "ind1": new.indicator1, "ind2": new.indicator2}
    subfields = [NewElement("subfield", {"code": code}, value) for code, value in new.subfields]
    return NewElement("datafield", attributes, subfields)


def _is_foreign(keyword: Element) -> bool:
    """Whether it is only a word from another dictionary, which may equal a label of ours."""
    return "://" not in akoma_ntoso.subject_of(keyword) and (
        marc.EUROVOC not in keyword.get("dictionary", "").casefold()
    )


def _classification(headings: list[Heading]) -> NewElement:
    def keyword(heading: Heading) -> NewElement:
        dictionary = marc.EUROVOC if marc.is_eurovoc(heading.iri) else marc.LOCAL
        names = {"href": heading.iri, "value": heading.iri, "showAs": heading.label}
        return NewElement("keyword", {**names, "dictionary": f"#{dictionary}"})

    is_guess = headings[0].score is not None
    source = akoma_ntoso.OUR_SUGGESTIONS if is_guess else akoma_ntoso.OUR_SUBJECTS
    return NewElement("classification", {"source": source}, list(map(keyword, headings)))
