"""Reads a document's pages into a store, and then finishes them as a whole."""

import hashlib
import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import msgspec

from octavo import limits
from octavo.errors import LimitError
from octavo.options.reading import Options
from octavo.quality.report import ReportBuilder
from octavo.readers.settings import ModelUse, ReaderSettings
from octavo.schema.draft import DraftPage, FileFacts
from octavo.schema.public import Page, Source
from octavo.sources.inputs import Input, InputFile, open_input
from octavo.structure.assembly import Assembly
from octavo.util.spool import Spool
from octavo.version import __version__
from octavo.workers.dispatcher import Dispatcher
from octavo.workers.messages import FileRef, PageRead, ReadPages
from octavo.workers.store import PageStore
from octavo.workers.window import Window
from octavo.writers.formats import Result

if TYPE_CHECKING:
    from octavo.vlm.client import ModelInfo

Progress = Callable[[int, int], None]  # pages done, and pages in all

_MIN_WINDOW = 4  # fewer pages do not repay starting another worker
_PAGES_AHEAD_OF_MODEL = 32  # for each page that it can hold. A page that waits for it keeps its draft in memory


class Pipeline:
    """One open file, and its two passes. The file is opened first, so a password is checked before a store is used."""

    def __init__(
        self,
        file: InputFile,
        options: Options,
        dispatcher: Dispatcher,
        facts: FileFacts | None = None,
        *,
        formula_pictures: bool = True,
    ) -> None:
        """With `facts`, which an earlier pipeline found, the file is not opened until a page is read."""
        self.ref = FileRef(os.fsencode(file.path), file.sha256, options.password, file.stamp)
        self.facts = facts or dispatcher.inspect(self.ref)
        if self.facts.page_count > limits.MAX_PAGES:
            raise LimitError(f"the file has {self.facts.page_count:,} pages; the limit is {limits.MAX_PAGES:,}")
        self.source = Source(file.name, file.sha256, self.facts.page_count, self.facts.title)
        self.numbers = options.select_pages(self.facts.page_count)
        self.resumed = 0
        self._options, self._dispatcher, self._selected = options, dispatcher, set(self.numbers)
        self._model = dispatcher.providers.model.info if dispatcher.providers.uses_model else None
        model_use = _model_use(self._model, options) if self._model else None
        self._settings = ReaderSettings.of(options, model_use, formula_pictures=formula_pictures)

    @property
    def store_key(self) -> str:
        """A hash of everything that shapes a stored page."""
        page_count = self.facts.page_count  # an Office file's depends on the fonts at hand
        return hashlib.sha256(
            msgspec.json.encode([__version__, self.ref.sha256, page_count, self._settings])
        ).hexdigest()

    def window_size(self, pages: int) -> int:
        """Return how many of this many pages go in one window."""
        if self._model and (stride := self._model.pages - 1):
            return stride * math.ceil(self._options.window_size / stride)  # whole requests, each with its overlap
        return min(self._options.window_size, max(math.ceil(pages / max(self._dispatcher.size, 1)), _MIN_WINDOW))

    def read_window(self, pages: list[int], keep: Callable[[PageRead], None]) -> Window:
        """Start to read these pages. `keep` is called on another thread, once for each."""
        previous = pages[0] - 1 if pages[0] - 1 in self._selected else None
        return self._dispatcher.read(ReadPages(self.ref, pages, self._settings), keep, previous)

    def read(self, store: PageStore, progress: Progress | None = None, ahead: int | None = None) -> Iterator[list[int]]:
        """Run pass 1. Yield each window in order once it is stored, while at most `ahead` later ones are being read."""
        finished = store.finished()
        unread = [number for number in self.numbers if number not in finished]
        self.resumed = len(self.numbers) - len(unread)
        done = iter(range(self.resumed + 1, len(self.numbers) + 1))

        def keep(page: PageRead) -> None:
            store.put(page)
            if progress:
                progress(next(done), len(self.numbers))

        size = self.window_size(len(unread))
        if ahead is None and self._model:
            held = self._model.concurrency * self._model.pages
            ahead = max(_PAGES_AHEAD_OF_MODEL * held // size, self._dispatcher.size)
        started: deque[Window] = deque()
        try:
            for start in range(0, len(unread), size):
                started.append(self.read_window(unread[start : start + size], keep))
                if ahead is not None and len(started) > ahead:
                    yield _await_first(started)
            while started:
                yield _await_first(started)
        except Exception:
            for window in started:
                window.abandon()
            for window in started:
                window.wait()
            raise

    def run(self, store: PageStore, progress: Progress | None = None, *, use_outline: bool = True) -> Result:
        """Run both passes. The result's pages and pictures stay on disk, and last as long as the store is open.

        Without `use_outline`, the file's bookmarks and structure tags are hidden from the heading tree.
        """
        deque(self.read(store, progress), maxlen=0)
        return self.assemble(store, use_outline=use_outline)

    def assemble(self, store: PageStore, *, use_outline: bool = True) -> Result:
        """Run pass 2 on a store that has every page."""
        if use_outline:
            self.assembly = Assembly(lambda: store.pages(self.numbers), self.facts.bookmarks)
        else:
            self.assembly = Assembly(lambda: map(_without_tags, store.pages(self.numbers)), [])
        report, pages = ReportBuilder(), Spool(Page)
        for draft in store.pages(self.numbers):
            report.add(draft)
            pages.append(self.assembly.finish(draft))
        tree = self.assembly.tree
        return Result(
            self.source,
            report.result(tree.numbering_gaps, tree.missing_headings, self.assembly.doubtful_joins),
            pages,
            store.picture,
        )


@contextmanager
def open_pipeline(source: Input, options: Options, dispatcher: Dispatcher) -> Iterator[tuple[Pipeline, PageStore]]:
    """Open an input, its pipeline and a temporary store."""
    with open_input(source, options.password, dispatcher.check_cancelled) as file, closing(PageStore()) as store:
        yield Pipeline(file, options, dispatcher), store


def _model_use(model: "ModelInfo", options: Options) -> ModelUse:
    needs_boxes = options.images or options.output_format != ("markdown",)
    return ModelUse(model.dialect, model.takes_drafts, needs_boxes, model.fingerprint)


def _await_first(started: deque[Window]) -> list[int]:
    started[0].result()
    return started.popleft().request.pages


def _without_tags(page: DraftPage) -> DraftPage:
    for block in page.blocks:
        block.level_hint = None
    return page
