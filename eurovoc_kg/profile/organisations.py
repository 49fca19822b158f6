"""The organisations in a text that no thesaurus lists. Patterns are over `name_words`' letters."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from functools import cache

from babel.numbers import is_currency

from eurovoc_kg.base.folding import folded
from eurovoc_kg.profile.name_words import LetteredText, word_list
from eurovoc_kg.text.passages import Span

# These give every word of a name a capital. The others may write "Evropská komise".
_ALL_CAPITALS = {"de", "en", "nl"}
# In these, a capital after the head starts another name: Council Regulation, Union Customs Code.
_HEAD_LAST = {"en", "et", "fi", "hu", "lt", "lv"}
# In these, a word before the head is mostly its possession: Rezoluția Consiliului.
_HEAD_FIRST = {"ga", "ro"}
_COMPANY = re.compile(r"(?:[NCcGgPAUHK]a?){0,4}[NCcGgPAUH](?:\(P\))?,?L(?:[.,a]{0,2}L)*(?![0/])")
_PREFIXED = re.compile(r"(?=([AN](?:[NCcAP]|G(?!N))))")
_OF_THE = {"des", "du", "dei", "degli", "delle", "della", "dos", "das"}
_TITLE = re.compile(r"K(?:[of]d?[CH]++){1,2}(?![BNA])")
_IN_BRACKETS = re.compile(r'\("?([AN])"?[),]')
_SPELT_OUT = re.compile(
    r"(?:(?<=d)(?:C,)?[CN]a)?(?:[CPN]j*){0,5}[HBh](?:[jCN]*[of]d?(?:[wjhkCcNP,a]|KC){1,7})?[jCNw]?$"
)
_AFTER_ITS_KIND = re.compile(r'[khH]j?P?"?(?P<name>[NA][NACP]{0,2}+)(?![-/0KHB])')
_AFTER_AN_AGENT = re.compile(r"Eod?(?P<name>[NA][NA]?+)(?![CKHB])")
_BESIDE_A_VERB = re.compile(r"(?<=V)[NA](?![NGgCcPAKH0/])|(?<![NGgCPAKHTRI/])[NA](?=V)")
_ALONE = re.compile(r"(?<![NGgCPAKH])N(?![NGgCPAKH0])")
_SUBJECT = re.compile(r"(?:^|[.!?:\n])\"?d?(N)[wxV]")
_RECURRING = 3
_WITH_AN_ARTICLE = re.compile(r"(?<=d)A(?![-/0CKNA])")
_SHORTEST_ABBREVIATION = 3
_LONGEST_NAME = 14


def named_by_head(text: LetteredText) -> Iterator[Span]:
    """Names with a legal form (Ltd), a word such as Ministry, or an abbreviation of one (TU)."""
    for found in _COMPANY.finditer(text.letters):
        if re.search("[NAU]|[CcH].*[CcHP]", found[0]):
            yield found.span()
    prefixes = word_list("prefixes")
    yield from (
        x.span(1) for x in _PREFIXED.finditer(text.letters) if text.words[x.start()] in prefixes
    )
    for found in _head_pattern(text.language).finditer(text.letters):
        if span := _name_around(found, text):
            yield span


@cache
def _head_pattern(language: str) -> re.Pattern[str]:
    adjective = "" if language in _ALL_CAPITALS else "j"
    noun = "c" if language == "de" else "C"
    # A person's name may follow at once: the head of the Bank of Italy Mario Rossi.
    word = rf"(?:(?!G[NG])[CNGgP{adjective}])"
    further = rf"{word}{{0,3}}+"
    listing = rf"(?:(?:,{noun}{further}){{0,3}}a{noun}{further}(?![KBHo]))?"
    before = rf"(?:(?<=d)(?:C,)?[CN]a)?(?:[CNGgPA]{adjective and 'j{0,2}'}){{0,4}}"
    before = "[NGA]{0,3}" if language in _HEAD_FIRST else before
    after = "" if language in _HEAD_LAST else rf"(?:{word}{further}(?:aj++|{listing}))?"
    # A thing may be a body's subject: the Centre for Disease Prevention.
    opening = rf"(?:[CNGgP{noun}]|(?<!f)(?<!fd)H|(?<=f)KC)"
    complement = rf"(?:[of]d?{opening}{further}H?+{listing}(?![K0])){{0,2}}"
    return re.compile(rf"({before})([HB]+|h)({after})({complement})")


def _name_around(found: re.Match[str], text: LetteredText) -> Span | None:
    before, head, after, more = found.groups()
    first, end = found.span()
    following, has_all_capitals = text.letters[end : end + 4], text.language in _ALL_CAPITALS
    if following.startswith(("C", "K") if text.language in _HEAD_LAST else "K"):
        return None
    if head == "h":
        if before.startswith(("C", "P")) and not has_all_capitals:
            return first, found.end(2)
        is_named = text.language != "en" and re.match("j?[of]d?C", after + more)
        return (found.start(2), end) if is_named else None
    if head == "B" and not before and not re.match("od?[CH]|f[Cc]", more):
        return first, found.end(3)  # "The Commission for the Netherlands"
    if more and re.match("odK[^0]", following):  # For the Exploration of the Sea.
        return first, end + 3
    plain = None if has_all_capitals or more else re.match("[of]d?wj?", following)
    if plain and (after.endswith("j") or text.words[end] in _OF_THE):  # Cour des comptes
        return first, end + plain.end()
    parts = text.words[first].split("-")
    is_compound = len(parts) > 2 and all(map(str.istitle, parts))  # Max-Planck-Institut
    return (first, end) if before or after or more or len(head) > 1 or is_compound else None


def titles_of_texts(text: LetteredText) -> Iterator[Span]:
    """Such as "Treaty on European Union", which names no organisation."""
    return (found.span() for found in _TITLE.finditer(text.letters))


def abbreviated(text: LetteredText) -> Iterator[tuple[Span | None, int]]:
    """Each abbreviation in brackets, with the organisation that is spelt out before it, if any."""
    for found in _IN_BRACKETS.finditer(text.letters):
        end, at = found.start(), found.start(1)
        name = _SPELT_OUT.search(text.letters, max(end - _LONGEST_NAME, 0), end)
        letters = folded(text.words[at])
        initials = "".join(
            folded(word)[:1] for word in text.words[max(end - len(letters), 0) : end]
        )
        # In "the Council fixes the total allowable catch (TAC)", it stands for the last words.
        is_tail = name and initials == letters and not re.search("[HBh]", name[0][-len(letters) :])
        if found[1] == "N" and not (name and letters[0] == folded(text.words[name.start()])[0]):
            continue  # It is a word, unless it is like (Aemet).
        is_proper = name and not text.written((name.start(), end)).islower()
        fits = name and is_proper and not is_tail and abbreviates(text, name.span(), at)
        yield name.span() if name and fits else None, at


def abbreviates(text: LetteredText, name: Span, at: int) -> bool:
    """Whether the word at `at` could stand for the name. It may come from another language."""
    letters, written = set(folded(text.words[at])), folded(text.written(name))
    return len(letters - set(written)) <= 1 and any(x[0] in letters for x in written.split())


def named_by_neighbours(text: LetteredText, other_things: Set[str]) -> Iterator[Span]:
    """Bare names and abbreviations: "the carmaker Fiat", "Fiat said", "told the NDR".

    `other_things` are the abbreviations that are known to mean something else.
    """
    letters, words = text.letters, text.words
    acting = text.inside - {words[found.end()] for found in re.finditer("i(?=N)", letters)}
    # What is counted, has a plural or is defined as some other thing is no organisation.
    common = {words[found.start()] for found in re.finditer('(?<=0)A|(?<=")A"[)]', letters)}
    common |= {word[:-1] for word in set(words) if word[-1] == "s" and word[:-1].isupper()}
    spans = [
        x.span("name") for y in (_AFTER_ITS_KIND, _AFTER_AN_AGENT) for x in y.finditer(letters)
    ]
    spans += [x.span() for x in _BESIDE_A_VERB.finditer(letters) if words[x.start()] in acting]
    # A name that keeps coming back by itself, also as a sentence's subject, is an actor's.
    alone = Counter(words[found.start()] for found in _ALONE.finditer(letters))
    for found in _SUBJECT.finditer(letters):
        if words[at := found.start(1)] in acting and alone[words[at]] >= _RECURRING:
            spans.append(found.span(1))
    # Siemens-Chef, VW-Tochter
    owners = {words[x.start()].partition("-")[0] for x in re.finditer("[Ek]", letters)}
    owners -= {words[x.end()] for x in re.finditer("d(?=c)", letters)}
    spans += [x.span() for x in re.finditer("[NAc]", letters) if words[x.start()] in owners]
    for found in _WITH_AN_ARTICLE.finditer(letters):
        # English puts it before a noun: the CN code.
        is_attribute = text.language == "en" and letters[found.end() : found.end() + 1] in "wh"
        if not is_attribute or "".join(words[found.end() : found.end() + 1]).endswith("ed"):
            spans.append(found.span())
    for first, end in spans:
        word = words[first]
        is_other = word in other_things or word in word_list("abbreviations") or word in common
        is_short = len(word) < _SHORTEST_ABBREVIATION and "N" not in letters[first + 1 : end]
        is_compound = "-" in word and not word.rpartition("-")[2].isupper()
        if not (is_other or is_short or is_compound or (word.isupper() and is_currency(word))):
            yield first, end
