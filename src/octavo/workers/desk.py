"""Answers requests. This is the part of a worker that holds files open and runs the readers."""

from collections.abc import Iterator

import msgspec

from octavo.errors import LimitError, OctavoError
from octavo.readers.text import read_page
from octavo.sources.pdf import PdfFile
from octavo.workers.failures import failed_page
from octavo.workers.messages import FileRef, Inspect, Inspected, PageRead, Pixels, ReadPages, Refused, Reply, Request

# pdfium keeps every object that it has parsed until the file is closed. An index page may have a thousand links.
_OBJECTS_PER_OPENING = 3000
_OBJECTS_PER_PAGE = 25


class Desk:
    def __init__(self) -> None:
        self._ref: FileRef | None = None
        self._file: PdfFile | None = None
        self._parsed = 0

    def answer(self, request: Request) -> Iterator[Reply]:
        try:
            if isinstance(request, Inspect):
                facts = self._open(request.file).facts()
                self._parsed += 10 * len(facts.bookmarks)
                yield Inspected(facts)
            elif isinstance(request, ReadPages):
                for number in request.pages:
                    yield self._read(self._open(request.file), number, request.dpi)
            else:
                with self._open(request.file).page(request.page) as page:
                    yield Pixels(*page.pixels(request.dpi))
        except OctavoError as error:
            yield Refused(error.code, str(error))

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._ref = self._file = None

    def _open(self, ref: FileRef) -> PdfFile:
        if self._file is None or ref != self._ref or self._parsed >= _OBJECTS_PER_OPENING:
            self.close()
            self._file, self._ref, self._parsed = PdfFile(ref.path, ref.password), ref, 0
        self._parsed += _OBJECTS_PER_PAGE
        return self._file

    def _read(self, file: PdfFile, number: int, dpi: float | None) -> PageRead:
        try:
            with file.page(number) as page:
                self._parsed += page.annotation_count
                draft, pictures = read_page(page, dpi)
            return PageRead(number, msgspec.msgpack.encode(draft), draft.failure is not None, pictures)
        except OctavoError as error:
            return failed_page(number, "limit" if isinstance(error, LimitError) else "damaged", str(error))
        except Exception as error:  # a fault of ours on one page must not cost the others
            return failed_page(number, "crashed", f"reading it raised {type(error).__name__}: {error}")
