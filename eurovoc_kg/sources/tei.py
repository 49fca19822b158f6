"""JRC-Acquis documents, which are TEI."""

from collections.abc import Iterator

from lxml import etree

from eurovoc_kg.decoding import MAX_TEXT, TOO_LONG
from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError
from eurovoc_kg.sources.files import File
from eurovoc_kg.sources.records import Located


def read_tei(file: File, encoding: str) -> Iterator[Located]:
    """XML declares its own encoding, so `encoding` plays no part."""
    with file.open() as stream:
        content = stream.read(MAX_TEXT + 1)
    if len(content) > MAX_TEXT:
        raise InputError(TOO_LONG)
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"it is not well-formed XML ({error.msg})") from error
    if etree.QName(root).localname not in ("TEI.2", "TEI"):
        raise InputError(f"it is XML with the root <{etree.QName(root).localname}>, not TEI")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    blocks = root.iterfind("{*}text//*")
    titles = [
        *root.findall("{*}text/{*}body/{*}head"),
        # The first title of the header only repeats the corpus's name and the CELEX number.
        *root.findall("{*}teiHeader/{*}fileDesc/{*}titleStmt/{*}title")[1:],
    ]
    codes = root.iterfind("{*}teiHeader//{*}classCode")
    document = Document(
        id=root.get("n") or root.get("id") or "",
        text="\n".join(_text(e) for e in blocks if etree.QName(e).localname in ("head", "p")),
        language=root.get("lang", ""),
        title=_text(titles[0]) if titles else "",
        subjects=tuple(_text(e) for e in codes if e.get("scheme", "").lower() == "eurovoc"),
    )
    yield file.location, document


def _text(element: etree._Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())
