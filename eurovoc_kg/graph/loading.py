"""Loading segments into a store beside other work. Given bytes, Oxigraph releases the GIL."""

import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from io import BytesIO
from itertools import chain

from pyoxigraph import NamedNode, RdfFormat, Store, parse

from eurovoc_kg import progress
from eurovoc_kg.base.workers.local import cores
from eurovoc_kg.graph.manifest import Segment
from eurovoc_kg.graph.objects import Objects, blocks_of

Segments = set[tuple[NamedNode, Segment]]
"""Segments, each with its graph."""

SMALLEST_BULK_LOAD = 5_000
"""A bulk load writes new files for every index, which does not pay for a few triples."""
_SMALLEST_SHARE = 20_000
# A load holds about a kilobyte for each triple.
_LARGEST_LOAD = 300_000
_MOST_THREADS = 4


def size_of(segments: Segments) -> int:
    return sum(segment.triples for _, segment in segments)


class StoreLoader:
    """It leaves one core to the caller, whose thread joins in at `finish`."""

    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._loads: list[tuple[Future[None], Callable[[], None]]] = []
        self._pool: ThreadPoolExecutor | None = None

    def start(self, store: Store, segments: Segments, shared: bool) -> None:
        """Cut the segments into equal loads: if `shared`, some for each thread."""
        total, most = size_of(segments), min(cores(), _MOST_THREADS)
        self._pool = self._pool or ThreadPoolExecutor(max(most - 1, 1))
        threads = max(min(most, total // _SMALLEST_SHARE), 1) if shared else 1
        number = threads * math.ceil(total / (threads * _LARGEST_LOAD))
        parts, reading = self._parts(segments, number), threading.Lock()

        def load() -> None:
            with reading:
                quads = next(parts, b"")
            _load(store, quads, total)

        self._loads += [(self._pool.submit(load), load) for _ in range(number)]

    def exchange(self, store: Store, old: Segments, new: Segments) -> None:
        """Put `new` in the place of `old`, now. What they share stays, which is often most."""
        before, after = (set(chain(*map(BytesIO, self._blocks(x)))) for x in (old, new))
        removed, added = before - after, after - before
        for quad in parse(b"".join(removed), RdfFormat.N_QUADS, lenient=True):
            store.remove(quad)
        # The store takes 1.5 and 1.50 for one value, so removing either line removes both.
        if starts := {_before_literal(line) for line in removed if b'"^^' in line}:
            added.update(line for line in after if _before_literal(line) in starts)
        _load(store, b"".join(added), len(added))

    def finish(self) -> None:
        loads, self._loads = self._loads, []
        if not loads:
            return
        # From the last one back, so that this thread takes what the others have not begun.
        for future, load in progress.track(loads[::-1], "Loading the store"):
            if future.cancel():
                load()
            else:
                future.result()

    def cancel(self) -> None:
        """Afterwards no thread refers to the store, so that it can be closed."""
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._pool, self._loads = None, []

    def _parts(self, segments: Segments, number: int) -> Iterator[bytes]:
        """N-Quads, in at most `number` parts. Each is read only when its turn has come."""
        ends = [size_of(segments) * (part + 1) / number for part in range(number - 1)]
        blocks, lines = [], 0
        for block in self._blocks(segments):
            blocks.append(block)
            lines += block.count(b"\n")
            if ends and lines >= ends[0]:
                part, blocks, ends = b"".join(blocks), [], ends[1:]
                yield part
        yield b"".join(blocks)

    def _blocks(self, segments: Segments) -> Iterator[bytes]:
        for graph, segment in sorted(segments, key=lambda pair: (pair[0].value, pair[1].file)):
            for block in blocks_of(self._objects.content(segment.file)):
                yield block.replace(b".\n", f"{graph} .\n".encode())


def _before_literal(line: bytes) -> bytes:
    return line.partition(b'"')[0]


def _load(store: Store, quads: bytes, count: int) -> None:
    into = store.bulk_load if count >= SMALLEST_BULK_LOAD else store.load
    into(quads, RdfFormat.N_QUADS, lenient=True)
