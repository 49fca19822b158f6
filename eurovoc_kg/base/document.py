"""The Document class, which every source yields."""

import hashlib
import json
import re
from dataclasses import dataclass, field

CELEX = re.compile(r"[0-9CE](?P<year>(?:19|20)\d\d)[A-Z]{1,3}[\d/][\dA-Z()/_-]*")


@dataclass(frozen=True)
class Document:
    """One language version of a work. The versions of a work share its `id`.

    >>> act = Document("32016R0679", "Personal data shall be protected.", "en", title="GDPR")
    >>> act.key, act.year
    (('32016R0679', 'en'), 2016)
    """

    id: str
    text: str
    language: str = ""
    """An ISO 639 code; detected when empty."""
    title: str = ""
    date: str = ""
    """ISO 8601: a day, a month or a year."""
    subjects: tuple[str, ...] = ()
    """What people assigned, as they wrote it: IRIs, ids or labels."""
    origin: str = ""
    """Set when the id is only a file's name: a hash that tells such files apart."""
    clears_subjects: bool = field(default=False, compare=False, repr=False)
    """Whether empty `subjects` remove the stored ones. By default, they are kept."""
    guessed: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """Which of title, date and language were worked out; also text, if it is only an abstract."""
    path: str = field(default="", compare=False, repr=False)
    """Where the file was, if `origin` is set."""
    work: str = field(default="", repr=False)
    """The work's own IRI, if an RDF source gave one."""

    @property
    def states_subjects(self) -> bool:
        """Whether adding it replaces the stored subjects."""
        return bool(self.subjects) or self.clears_subjects

    @property
    def key(self) -> tuple[str, str]:
        """The id and the language, which together identify a document."""
        return self.id, self.language

    @property
    def full_text(self) -> str:
        """The title and the text, as they are analysed."""
        if not self.title or self.text.startswith(self.title):
            return self.text
        return f"{self.title}\n{self.text}"

    @property
    def is_celex(self) -> bool:
        """Whether the id is a CELEX number."""
        return CELEX.fullmatch(self.id) is not None

    @property
    def year(self) -> int | None:
        """The year of the date, or else that of the CELEX number."""
        if self.date:
            return int(self.date[:4])
        celex = CELEX.fullmatch(self.id)
        return int(celex["year"]) if celex else None

    @property
    def fingerprint(self) -> str:
        """A hash of the title and text. Results computed from them are valid until it changes."""
        return hashlib.sha256(self.full_text.encode()).hexdigest()[:16]

    @property
    def digest(self) -> str:
        """A hash of the title, date, subjects and text, and of any IRI of the work."""
        work = [self.work] if self.work else []
        content = json.dumps([self.title, self.date, self.subjects, self.text, *work])
        return hashlib.sha256(content.encode()).hexdigest()[:24]
