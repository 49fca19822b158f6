"""Product groups: the four-digit headings whose goods a text names, or whose codes it gives."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eurovoc_kg.profile.place_names import locale
from eurovoc_kg.search.words import search_stemmer
from eurovoc_kg.sources.goods import Goods
from eurovoc_kg.text.common_words import general_frequencies
from eurovoc_kg.text.folding import shared_start
from eurovoc_kg.text.lemmas import general_stop_words
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[^\w\s-]|\n")
_PIECE = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|\d+|[,:]")
_CODE = re.compile(r"(?<![\d/.,])(?<!\d )(\d{4})[ \xa0](\d\d)(?:[ \xa0]\d\d)*(?![\d/])")
_EXCLUSION = re.compile(
    r"\b(other than|excl|except|not\b|n\.e\.[cs]|autres? que|sauf|à l.exclusion|non\b"
    r"|ausg|ander\w+ als"
    r"|nicht|m\.u\.v|andere dan|esclus|divers\w da"
    r"|exceto|z wyłącz|inn\w+ niż|undtagen|utom|ei kuitenkaan).*",
    re.IGNORECASE,
)
# EuroVoc's domains of agriculture, food, energy and industry.
_PRODUCT_DOMAINS = {"56", "60", "66", "68"}
_LONGEST_NAME = 4
# What a description opens with is its subject.
_LEADING, _LISTED = 3, 1
_LEAST_SHARE = 0.5
# A word more frequent than this in general text names a product only if the thesaurus agrees.
_RARE = 6e-6

Name = tuple[str, ...]


@dataclass(frozen=True)
class ProductGroup:
    code: str
    label: str
    uri: str
    count: int
    mentions: dict[str, int]


def headings(goods: Sequence[Goods], language: str) -> dict[str, Goods]:
    """For each heading, its own entry or else its first: in `language` where the list has it."""
    order = sorted(
        goods,
        key=lambda x: (
            len(x.code.rstrip("0")) > 4,
            x.language != language,
            x.language != "en",
            x.code,
        ),
    )
    return {entry.code[:4]: entry for entry in reversed(order)}


class GoodsFinder:
    """Product names are the items of a description's lists that point to one heading."""

    def __init__(self, goods: Sequence[Goods], language: str, thesaurus: Thesaurus) -> None:
        self._stem = search_stemmer(language)
        self._stop_words = general_stop_words(language)
        patterns = locale(language).list_patterns
        self._conjunctions = {
            x for style in ("standard", "or") for x in patterns[style]["end"].split()
        }
        self._subheadings = {entry.code[:6] for entry in goods if len(entry.code) >= 6}
        weights: dict[Name, Counter[str]] = {}
        written: dict[Name, set[str]] = {}
        for entry in goods:
            for words, weight in (
                self._items(entry.description) if entry.language == language else ()
            ):
                for form in {
                    tuple(" ".join(words).replace("-", " ").split()),
                    tuple(x.replace("-", "") for x in words),
                }:
                    name = tuple(map(self._stem, form))
                    weights.setdefault(name, Counter())[entry.code[:4]] += weight
                    written.setdefault(name, set()).add(form[-1])
        roots = (
            x for x, code in thesaurus.codes if code in _PRODUCT_DOMAINS and not thesaurus.live[x]
        )
        is_product = thesaurus.subtrees(roots)
        products = {self._stem(x.text) for x in thesaurus.labels(language) if is_product[x.concept]}
        frequencies = general_frequencies(language)
        self._names: dict[Name, str] = {}
        self._forms = written
        for name, uses in weights.items():
            heading, weight = uses.most_common(1)[0]
            is_rare = max(frequencies.get(x, 0) for x in (*written[name], name[0])) < _RARE
            is_participle = language == "en" and all(
                x.endswith(("ed", "ly", "ing")) and not x.endswith(("seed", "weed"))
                for x in written[name]
            )
            is_known = len(name) == 1 and name[0] in products
            is_telling = len(name) > 1 or is_rare
            is_clear = weight >= _LEAST_SHARE * uses.total()
            if is_clear and (is_known or (is_telling and not is_participle)):
                self._names[name] = heading

    def find(self, text: str) -> dict[str, Counter[str]]:
        """By heading, how the text names its goods. The longest name at each place counts."""
        found: dict[str, Counter[str]] = {}
        tokens = _TOKEN.findall(text.lower())
        stems, at = list(map(self._stem, tokens)), 0
        while at < len(tokens):
            names = (tuple(stems[at : at + n]) for n in range(_LONGEST_NAME, 0, -1))
            name = next((x for x in names if x in self._names), ())
            if (
                name
                and tokens[at] not in self._stop_words
                and self._is_noun(name, tokens[at + len(name) - 1])
            ):
                found.setdefault(self._names[name], Counter())[
                    " ".join(tokens[at : at + len(name)])
                ] += 1
            at += len(name) or 1
        for code in _CODE.finditer(text):
            if code[1] + code[2] in self._subheadings:
                found.setdefault(code[1], Counter())[code[0]] += 1
        return found

    def _is_noun(self, name: Name, last: str) -> bool:
        """The listed form, give or take a plural: "seals" are goods, and "sealed" is not."""
        return any(
            (
                shared_start(last, form) >= max(len(last), len(form)) - 3
                and last[-2:] not in ("ed", "ng")
            )
            or last == form
            for form in self._forms[name]
        )

    def _items(self, description: str) -> Iterator[tuple[list[str], int]]:
        for number, part in enumerate(re.sub(r"\([^()]*\)|\"", "", description.lower()).split(";")):
            weight, words, is_cut = _LISTED if number else _LEADING, list[str](), False
            for piece in [*_PIECE.findall(_EXCLUSION.sub("", part)), ","]:
                if piece in ",:" or piece in self._conjunctions:
                    if words and len(words) <= _LONGEST_NAME and len("".join(words)) > 2:
                        yield words, weight
                    weight, words, is_cut = min(weight, _LISTED), [], False
                elif piece in self._stop_words or piece.isdigit() or len(piece) == 1:
                    is_cut = True
                elif not is_cut:
                    words.append(piece)
