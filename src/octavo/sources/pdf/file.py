"""Opens a PDF, and gives each page's canvas and pixels."""

import ctypes
import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from octavo import limits
from octavo.errors import InputError, LimitError, PasswordError
from octavo.schema.canvas import Annotation, Canvas
from octavo.schema.draft import Bookmark, FileFacts
from octavo.schema.geometry import Rect
from octavo.schema.public import Box
from octavo.sources.base import Pixels, SourceFile, SourcePage, rendering_size
from octavo.sources.pdf.annotations import add_annotations, read_string
from octavo.sources.pdf.glyphs import Glyphs
from octavo.sources.pdf.graphics import add_graphics, picture_resolution
from octavo.sources.pdf.inks import measure_inks
from octavo.sources.pdf.objects import Layer, read_layers
from octavo.sources.pdf.redactions import mark_redactions
from octavo.sources.pdf.repairs import repair, widen_undrawable
from octavo.sources.pdf.runs import glyphs_to_runs
from octavo.sources.pdf.space import Transform
from octavo.sources.pdf.strikes import mark_struck_text
from octavo.sources.pdf.surfaces import read_surfaces
from octavo.sources.pdf.suspects import Suspects
from octavo.sources.pdf.tags import read_tagged_headings
from octavo.sources.pdf.text_page import read_glyphs
from octavo.sources.pdf.visibility import find_hidden
from octavo.sources.registry import HEAD_BYTES

_MAX_BOOKMARKS = 50_000
_CATALOG_BYTES = 1 << 20  # a file's catalog is written near its start or its end
# pdfium keeps every object that it has parsed until the file is closed. These estimate how many it holds. An index page
# may have a thousand links, each with an action and a target, and a scan's one object is megabytes.
_MAX_PARSED_OBJECTS = 3000
_OBJECTS_PER_PAGE, _OBJECTS_PER_ANNOTATION, _OBJECTS_PER_BOOKMARK, _OBJECTS_PER_SCAN = 25, 2, 10, 500
_SCAN_PIXELS = 500_000  # a rendering this large is of most of a page, and parses all of its pictures

_NOTICE_HEIGHT = 10  # points

_UNSUPPORTED_FEATURES: set[int] = set()  # of the file being opened. Only so does pdfium say that one is a portfolio
_handler = pypdfium2.PdfUnspHandler.SINGLETON or pypdfium2.PdfUnspHandler()
_handler.handlers["octavo"] = _UNSUPPORTED_FEATURES.add
if _handler is not pypdfium2.PdfUnspHandler.SINGLETON:
    _handler.setup(add_default=False)


class PdfPage(SourcePage):
    def __init__(self, document: Any, page: Any, number: int, *, has_optional_content: bool) -> None:
        self._has_optional_content = has_optional_content
        self._document, self._page, self.number = document, page, number
        self.width, self.height = page.get_size()
        self.notice: str | None = None  # a line that goes before the page's content, as an annotation
        self._largest_rendering = 0  # pixels

    @property
    def parsed_objects(self) -> int:
        """An estimate of what this page has added to pdfium's memory."""
        pictures = _OBJECTS_PER_SCAN if self._largest_rendering > _SCAN_PIXELS else 0
        return (
            _OBJECTS_PER_PAGE + pictures + _OBJECTS_PER_ANNOTATION * int(pdfium.FPDFPage_GetAnnotCount(self._page.raw))
        )

    def canvas(self) -> Canvas:
        page = self._page.raw
        space = self._space()
        canvas = Canvas(self.width, self.height)
        layers = read_layers(page, space, self.width, self.height)
        widen_undrawable(layers)
        text_page = pdfium.FPDFText_LoadPage(page)
        if not text_page:
            raise InputError("the page's text cannot be loaded")
        try:
            count = pdfium.FPDFText_CountChars(text_page)
            if count > limits.MAX_PAGE_CHARACTERS:
                raise LimitError(f"{count:,} characters; the limit for a page is {limits.MAX_PAGE_CHARACTERS:,}")
            if count > 0 and (glyphs := read_glyphs(self._document.raw, text_page, count, space)):
                self._add_text(canvas, glyphs, layers)
        finally:
            pdfium.FPDFText_ClosePage(text_page)
        add_graphics(canvas, layers)
        mark_redactions(canvas)
        mark_struck_text(canvas, self.render)
        if pdfium.FPDFCatalog_IsTagged(self._document.raw):
            canvas.tagged_headings = read_tagged_headings(page, layers[0])
        form = self._document.formenv
        add_annotations(canvas, self._document.raw, page, form.raw if form else None, space)
        if self.notice:
            canvas.annotations.insert(0, Annotation(0, 0, self.width, _NOTICE_HEIGHT, "typed", self.notice))
        return canvas

    def _add_text(self, canvas: Canvas, glyphs: Glyphs, layers: list[Layer]) -> None:
        """Add the glyphs that show to the canvas's runs, and the others to its hidden text."""
        surfaces = read_surfaces(self._page.raw, layers)
        suspects = Suspects(glyphs, layers, surfaces, has_optional_content=self._has_optional_content)
        if hidden := find_hidden(glyphs, layers, suspects, self.render):
            for reason, rows in hidden.items():
                canvas.hidden[reason] = glyphs_to_runs(repair(glyphs.take(rows), layers), self.width, self.height)
            glyphs = glyphs.take(~np.logical_or.reduce(list(hidden.values())))
        glyphs = repair(glyphs, layers)
        canvas.runs, canvas.inks = glyphs_to_runs(glyphs, self.width, self.height), measure_inks(glyphs)

    def label(self) -> str | None:
        return read_string(pdfium.FPDF_GetPageLabel, self._document.raw, self.number - 1) or None

    def own_dpi(self, box: Box) -> float | None:
        layers = read_layers(self._page.raw, self._space(), self.width, self.height)
        return picture_resolution(layers, Rect(*box))

    def render(self, box: Box, dpi: float, *, annotations: bool = True) -> Pixels:
        scale, width, height = rendering_size(box, dpi)
        self._largest_rendering = max(self._largest_rendering, width * height)
        place = [round(length * scale) for length in (-box.left, -box.top, self.width, self.height)]
        flags = pdfium.FPDF_ANNOT * annotations | pdfium.FPDF_REVERSE_BYTE_ORDER
        pixels = np.full((height, width, 3), 255, np.uint8)
        bitmap = pdfium.FPDFBitmap_CreateEx(width, height, pdfium.FPDFBitmap_BGR, pixels.ctypes.data, 3 * width)
        try:
            pdfium.FPDF_RenderPageBitmap(bitmap, self._page, *place, 0, flags)
            if self._document.formenv:
                pdfium.FPDF_FFLDraw(self._document.formenv, bitmap, self._page, *place, 0, flags)
        finally:
            pdfium.FPDFBitmap_Destroy(bitmap)
        return pixels

    def _space(self) -> Transform:
        return Transform.to_viewer(self._page.get_bbox(), self._page.get_rotation())


class PdfFile(SourceFile):
    """An open PDF. It is not safe for threads, like pdfium itself."""

    def __init__(self, load: Callable[[bytes | None], Any], password: str | None, ends: bytes) -> None:
        """`load` opens the document with a password, and `ends` is the start and the end of its bytes."""
        _UNSUPPORTED_FEATURES.clear()
        if not (raw := load(password.encode(errors="replace") if password else None)):
            raise _opening_error(pdfium.FPDF_GetLastError(), password)
        self.is_portfolio = pdfium.FPDF_UNSP_DOC_PORTABLECOLLECTION in _UNSUPPORTED_FEATURES
        self._load = load  # which keeps a file in memory alive
        self._document = pypdfium2.PdfDocument(raw)
        self._parsed_objects = 0
        self._has_optional_content = b"/OCProperties" in ends  # pdfium obeys layers, but does not tell of them
        if len(self._document) < 1:
            self._document.close()
            raise InputError("the PDF has no pages")
        if self._document.get_formtype() != pdfium.FORMTYPE_NONE:
            self._document.init_forms()

    @classmethod
    def from_path(cls, path: bytes, password: str | None) -> Self:
        with Path(os.fsdecode(path)).open("rb") as file:
            head = file.read(_CATALOG_BYTES)
            file.seek(max(file.seek(0, os.SEEK_END) - _CATALOG_BYTES, len(head)))
            return cls(partial(pdfium.FPDF_LoadDocument, path), password, head + file.read())

    @classmethod
    def from_bytes(cls, data: bytes, password: str | None) -> Self:
        if b"%PDF-" not in data[:HEAD_BYTES]:
            raise InputError("it is not a PDF; save it from the portfolio, and convert it by itself")
        return cls(partial(pdfium.FPDF_LoadMemDocument64, data, len(data)), password, data)

    def attachment_names(self) -> list[str]:
        """Return the name of each embedded file, less the folder number that a portfolio puts before it."""
        count = self._document.count_attachments()
        files = (pdfium.FPDFDoc_GetAttachment(self._document.raw, index) for index in range(count))
        return [re.sub(r"^<\d+>", "", read_string(pdfium.FPDFAttachment_GetName, file)) for file in files]

    def attachment(self, index: int) -> bytes:
        """Return the content of an embedded file."""
        try:
            return bytes(self._document.get_attachment(index).get_data())
        except pypdfium2.PdfiumError:
            raise InputError("it is empty or damaged") from None

    @property
    def should_reopen(self) -> bool:
        return self._parsed_objects >= _MAX_PARSED_OBJECTS

    def facts(self) -> FileFacts:
        title = read_string(pdfium.FPDF_GetMetaText, self._document.raw, b"Title")
        bookmarks = list(self._bookmarks())
        self._parsed_objects += _OBJECTS_PER_BOOKMARK * len(bookmarks)
        return FileFacts(len(self._document), title or None, bookmarks)

    def _bookmarks(self) -> Iterator[Bookmark]:
        document, seen = self._document.raw, set[int]()
        pending = [(pdfium.FPDFBookmark_GetFirstChild(document, None), 1)]
        while pending and len(seen) < _MAX_BOOKMARKS:
            mark, level = pending.pop()
            if not mark or ctypes.addressof(mark.contents) in seen:
                continue
            seen.add(ctypes.addressof(mark.contents))
            target = pdfium.FPDFBookmark_GetDest(document, mark)
            index = pdfium.FPDFDest_GetDestPageIndex(document, target) if target else -1
            title = " ".join(read_string(pdfium.FPDFBookmark_GetTitle, mark).split())
            yield Bookmark(level, title, index + 1 if index >= 0 else None)
            pending.append((pdfium.FPDFBookmark_GetNextSibling(document, mark), level))
            pending.append((pdfium.FPDFBookmark_GetFirstChild(document, mark), level + 1))

    @contextmanager
    def page(self, number: int) -> Iterator[PdfPage]:
        try:
            page = self._document[number - 1]
        except pypdfium2.PdfiumError:
            raise InputError("the page is missing from the file, or damaged") from None
        with closing(page):
            opened = PdfPage(self._document, page, number, has_optional_content=self._has_optional_content)
            try:
                yield opened
            finally:
                self._parsed_objects += opened.parsed_objects

    def close(self) -> None:
        self._document.close()


def _opening_error(code: int, password: str | None) -> InputError:
    if code == pdfium.FPDF_ERR_PASSWORD:
        return PasswordError("the password is wrong" if password else "the file is locked: it needs a password")
    if code == pdfium.FPDF_ERR_SECURITY:
        return InputError("the file is locked by a scheme that is not supported, such as a certificate or DRM")
    if code == pdfium.FPDF_ERR_FILE:
        return InputError("the file can no longer be read")
    return InputError("the PDF is damaged or truncated, and cannot be opened")
