"""XML, by its root element. It declares its own encoding."""

from collections.abc import Iterator

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File
from eurovoc_kg.sources.readers.akoma_ntoso import akoma_ntoso_document
from eurovoc_kg.sources.readers.formex import act_part, is_formex
from eurovoc_kg.sources.readers.markup import read_xml
from eurovoc_kg.sources.readers.tei import tei_document
from eurovoc_kg.sources.reading import ActPart, Located, Options, named


def read(file: File, options: Options) -> Iterator[Located | ActPart]:
    root = read_xml(file)
    if root.tag in ("TEI.2", "TEI"):
        yield named(file, tei_document(root))
    elif root.tag == "akomaNtoso":
        yield named(file, akoma_ntoso_document(root))
    elif is_formex(root):
        yield act_part(file, root)
    elif root.tag in ("rss", "feed"):
        raise InputError("it is a news feed. Give its address to `eurovoc-kg follow`")
    else:
        raise InputError(
            f"it is XML with the root <{root.tag}>, not Formex, Akoma Ntoso, TEI or a Cellar notice"
        )
