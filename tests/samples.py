"""Small files of each format, written for the tests."""

import io
import zipfile

from eurovoc_kg import Corpus


def read(*sources, **options):
    return list(Corpus(sources, **options))


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def journal_html(text, title="REGULATION (EU) 2020/12|of 3 May 2020|on cod", language="EN"):
    titles = "".join(f'<p class="oj-doc-ti">{line}</p>' for line in title.split("|"))
    return (
        f'<html><head><title>L_2020.xml</title></head><body><table><tr><td><p class="oj-hd-lg">{language}</p></td>'
        f'<td><p class="oj-hd-oj">L 4/1</p></td></tr></table>{titles}<p class="oj-normal">{text}</p></body></html>'
    ).encode()


def formex(root, sequence, body, language="EN"):
    return (
        f'<{root}><BIB.INSTANCE><DOCUMENT.REF FILE="L_2020004{language}.01000101.doc.xml"><COLL>L</COLL></DOCUMENT.REF>'
        f'<DATE ISO="20200503">20200503</DATE><LG.DOC>{language}</LG.DOC><NO.SEQ>{sequence}</NO.SEQ>'
        f"<NO.DOC><NO.CURRENT>12</NO.CURRENT><YEAR>2020</YEAR><COM>EU</COM></NO.DOC></BIB.INSTANCE>{body}</{root}>"
    ).encode()


FORMEX_ACT = formex(
    "ACT",
    "0001",
    "<TITLE><TI><P><HT>Regulation</HT> (EU) 2020/12</P><P>on cod</P></TI></TITLE>"
    '<ALINEA>The <QUOT.START CODE="2018"/>quota<QUOT.END CODE="2019"/><NOTE><P>A note.</P></NOTE> falls.</ALINEA>',
)
FORMEX_ANNEX = formex("ANNEX", "0001.0001", "<TITLE><TI><P>ANNEX</P></TI></TITLE><P>Zones</P>")
FORMEX_TEXT = "Regulation (EU) 2020/12\non cod\nThe ‘quota’ falls.\nA note.\nANNEX\nZones"


def pdf(*pages):
    """A PDF with these lines on each page."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        escaped = (line.replace("(", r"\(").replace(")", r"\)") for line in lines)
        stream = "BT /F1 10 Tf 14 TL 50 780 Td " + " ".join(f"({x}) Tj T*" for x in escaped) + " ET"
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents {len(objects)} 0 R"
            "/Resources<</Font<</F1 3 0 R>>>>>>"
        )
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def news_page(title, text):
    filler = (
        "The committee met on Tuesday and its members talked for several hours about the matter. "
    )
    return (
        f'<!DOCTYPE html><html lang="en"><head><title>{title}</title></head><body>'
        '<nav><a href="/">Home</a> <a href="/sport">Salmon recipes</a></nav>'
        f"<article><h1>{title}</h1><p>{text}</p><p>{filler * 4}</p></article>"
        "<footer>Cookie settings</footer></body></html>"
    ).encode()
