"""Reads a page from its own text layer."""

import hashlib
import time

from msgspec.structs import replace

from octavo.canvas import Canvas, Rect
from octavo.draft import DraftBlock, DraftPage, walk
from octavo.layout.page import lay_out
from octavo.model import Box, Failure
from octavo.readers.hidden import take_hidden_text
from octavo.readers.tally import tally
from octavo.readers.trust import count_unreadable, has_ocr_layer, judge
from octavo.sources.pdf import PdfPage

_CROP_PADDING = {"figure": 1.0, "formula": 4.0, "annotation": 2.0}  # points


def read_page(page: PdfPage, dpi: float | None) -> tuple[DraftPage, dict[str, bytes]]:
    """The page, and its pictures by file name. With no `dpi`, none are rendered."""
    started = time.perf_counter()
    canvas = page.canvas()
    extracted = time.perf_counter()
    draft = DraftPage(page.number, page.width, page.height, reader="text", label=page.label())
    if verdict := judge(canvas, page.brightness):
        draft.failure = Failure(page.number, *verdict)
        draft.reader_reason = "no other reader is available"
        if draft.failure.reason == "garbled":
            canvas = replace(canvas, runs=[])
        canvas = Canvas(canvas.width, canvas.height, canvas.runs, notes=canvas.notes)
    else:
        draft.reader_reason = "its text layer is sound" if canvas.runs else "it has no text"
        draft.warnings = _warnings(canvas)
    layer = [run.text for run in canvas.runs]
    hidden = take_hidden_text(canvas, page.brightness)
    draft.blocks = lay_out(canvas) + hidden
    _hint_levels(draft.blocks, canvas)
    if not draft.failure:
        draft.characters, draft.numbers = tally(layer, draft.blocks)
    laid_out = time.perf_counter()
    pictures = _crop(page, draft.blocks, dpi) if dpi else {}
    seconds = {
        "extract": extracted - started,
        "layout": laid_out - extracted,
        "pictures": time.perf_counter() - laid_out,
    }
    draft.timings = {stage: round(duration, 4) for stage, duration in seconds.items()}
    return draft, pictures


def _warnings(canvas: Canvas) -> list[str]:
    warnings = []
    if has_ocr_layer(canvas):
        warnings.append("the text comes from the scan's hidden OCR layer, and may hold its errors")
    if canvas.pictures and not canvas.runs:
        warnings.append("the page is only a picture, in which no writing was seen")
    if unreadable := count_unreadable("".join([run.text for run in canvas.runs])):
        warnings.append(f"characters with no Unicode meaning: {unreadable}")
    return warnings


def _hint_levels(blocks: list[DraftBlock], canvas: Canvas) -> None:
    for place, level in canvas.tagged_headings:
        for block in blocks:
            if block.setting and Rect(*block.box).holds(place):
                block.level_hint = level


def _crop(page: PdfPage, blocks: list[DraftBlock], dpi: float) -> dict[str, bytes]:
    pictures = {}
    for block in walk(blocks):
        if block.kind in _CROP_PADDING and (block.kind != "annotation" or block.handwritten or not block.spans):
            pad, box = _CROP_PADDING[block.kind], block.box
            padded = Box(
                max(box.left - pad, 0),
                max(box.top - pad, 0),
                min(box.right + pad, page.width),
                min(box.bottom + pad, page.height),
            )
            data, suffix = page.picture(padded, dpi)
            block.image = hashlib.sha256(data).hexdigest()[:16] + suffix
            pictures[block.image] = data
    return pictures
