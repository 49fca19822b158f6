"""A Cellar and a news feed on loopback, for commands that run in other processes."""

from contextlib import contextmanager, suppress
from html import escape

from tests.cellar import Cellar, handler_for
from tests.samples import journal_html, news_page
from tests.support import serving


class Websites:
    def __init__(self):
        self.address = ""
        self._cellar, self._pages = Cellar(), {}

    @property
    def feed(self):
        return f"{self.address}/news/feed"

    @property
    def environment(self):
        return {"EUROVOC_KG_CELLAR": self.address}

    def publish(self, celex, title, text):
        """As an act, and as an article."""
        self._cellar.work(celex, "2020-05-03", "REG", [])
        self._cellar.text(celex, "eng", title, "xhtml", journal_html(escape(text)))
        self._pages[f"/news/{len(self._pages)}"] = news_page(escape(title), escape(text))

    def answer(self, path, headers, body):
        if path in self._pages:
            return 200, {"Content-Type": "text/html; charset=utf-8"}, self._pages[path]
        if path == "/news/feed":
            items = "".join(f"<item><link>{self.address}{x}</link></item>" for x in self._pages)
            return 200, {}, f'<rss version="2.0"><channel>{items}</channel></rss>'.encode()
        return self._cellar.answer(path, headers, body)


@contextmanager
def websites():
    sites = Websites()

    class Handler(handler_for(sites.answer)):
        def handle(self):
            with suppress(ConnectionError, KeyError):  # The client was killed while it asked.
                super().handle()

    with serving(Handler) as sites.address:
        yield sites
