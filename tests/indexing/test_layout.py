import pytest

from eurovoc_kg import Document
from eurovoc_kg.indexing.layout import as_laid_out

PROSE = "Die Wehrpflicht kehrt zurück, und alle jungen Männer werden wieder gemustert."


def test_a_headline_becomes_the_title_unless_there_is_one():
    text = f"Gesetz über den Wehrdienst\n{PROSE}"
    assert as_laid_out(Document("x", text)).title == "Gesetz über den Wehrdienst"
    assert as_laid_out(Document("x", text, title="Entwurf")).title == "Entwurf"


@pytest.mark.parametrize("contact", ["Tel.: 030 227-0", "+49 30 227 0", "post@example.org"])
def test_a_letterhead_loses_its_addresses_and_keeps_the_rest(contact):
    text = f"Ausschuss\nPlatz der Republik 1\n11011 Berlin\n{contact}\nHaushalt 2027\n{PROSE}"
    assert as_laid_out(Document("x", text, title="t")).text == f"Ausschuss\nHaushalt 2027\n{PROSE}"


@pytest.mark.parametrize(
    "text",
    [
        f"Haushalt 2027\nArtikel 1\n{PROSE}",
        f"Haushalt 2027\n{PROSE}\nTel. 030 227-0\n",
        f"Die Beratung für 2027 ist unter www.example.org zu finden.\n{PROSE}",
    ],
)
def test_other_lines_with_figures_stay(text):
    assert as_laid_out(Document("x", text, title="t")).text == text
