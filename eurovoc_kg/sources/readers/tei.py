"""JRC-Acquis documents, which are TEI."""

from eurovoc_kg.base.document import Document
from eurovoc_kg.sources.readers.markup import Element, first, strings


def tei_document(root: Element) -> Document:
    lines = strings(root, "text//*[self::head or self::p][not(ancestor::p)]")
    # The first title of the header only repeats the corpus's name and the CELEX number.
    stated = first(
        root,
        "text/body/head",
        "teiHeader/fileDesc/titleStmt/title[not(starts-with(normalize-space(), 'JRC-ACQUIS'))]",
    )
    opening = next((line for line in lines if any(map(str.isalpha, line))), "")
    codes = "teiHeader//classCode[translate(@scheme, 'EUROVC', 'eurovc') = 'eurovoc']"
    return Document(
        id=first(root, "@n", "@id"),
        text="\n".join(lines),
        language=first(root, "@lang", "@xml:lang", "text/@xml:lang"),
        title=stated or (opening if len(opening) < 500 else ""),
        subjects=tuple(strings(root, codes)),
    )
