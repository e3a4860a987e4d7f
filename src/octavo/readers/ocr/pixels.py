"""Reads a page, or a part of one, from its pixels."""

import re
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from octavo.layout.page import lay_out
from octavo.layout.text.line_finding import runs_to_lines
from octavo.layout.text.lines import text_by_rows
from octavo.ocr.engine import load_engine
from octavo.ocr.formulas.signs import may_have_formulas
from octavo.ocr.low_confidence import find_doubts
from octavo.ocr.pixels import grown, resized, window
from octavo.ocr.scan import Scan
from octavo.ocr.weights import Weights
from octavo.readers.base import OpenPage
from octavo.readers.math.reader import unread_formulas
from octavo.readers.ocr.mending import fill_gaps
from octavo.readers.ocr.other_scripts import report_scripts
from octavo.readers.ocr.picture_text import is_plain_content, replace_figure
from octavo.readers.ocr.rendering import scan_box
from octavo.schema.canvas import Annotation, Canvas, Run
from octavo.schema.draft import DraftBlock, DraftDoubt, DraftPage, Projection, walk
from octavo.schema.geometry import Rect, project_box, scaled
from octavo.schema.public import Box, Span, Word
from octavo.sources.base import Pixels
from octavo.text.bidi import logical_in_ltr
from octavo.text.scripts import reading_length

_MIN_FIGURE_TEXT = 24  # letters. Less is a logo's, or a sign in a photograph
_MIN_FIGURE_CONFIDENCE = 0.7  # of its median line. Lower is texture, taken for text
_MIN_MENDING_CONFIDENCE = 0.8
_RUN_PADDING = 0.12  # type sizes around a run's crop
_RUN_PIXELS = 40  # to a type size in that crop, which is near the recognizer's own
_INSIDE_SHARE = 0.5  # of a block's area, for it to lie in a doubtful region
_PROSE = re.compile(r"[a-z]{4,} [a-z]{2,}|[\u4e00-\u9fff]{3}")


class PixelReader:
    """OCR for one page."""

    def __init__(self, page: OpenPage, weights: Weights, device: str, threads: int) -> None:
        self._source, self._settings = page.source, page.settings
        self._engine, self._threads = load_engine(weights, device).expecting(page.settings.ocr_language), threads

    def read_page(self, annotations: list[Annotation], reason: str) -> tuple[DraftPage, Callable[[Box], Pixels]]:
        """Return an upright draft, however the sheet lay, and a function that cuts a box from the upright image."""
        source = self._source
        scan, to_viewer = scan_box(source, source.box, self._settings, self._engine, self._threads)
        from_viewer = np.linalg.inv(to_viewer).ravel().tolist()
        for annotation in annotations:
            box = project_box(from_viewer, annotation.box)
            scan.canvas.annotations.append(annotation.moved_to(scan.bend.to_flat(box) if scan.bend else box))
        draft = DraftPage(source.number, scan.canvas.width, scan.canvas.height, reader="ocr", reader_reason=reason)
        draft.from_scan, draft.words = True, _words(scan)
        draft.blocks, draft.doubts = scan_to_blocks(scan, math=self._settings.math, is_excerpt=False)
        report_scripts(draft, scan.lines, self._settings.ocr_language)
        draft.projection = Projection(source.width, source.height, to_viewer.ravel().tolist(), scan.bend)
        shrink = min(self._settings.picture_dpi / 72 / scan.scale, 1)

        def render(box: Box) -> Pixels:
            part = scan.image[window(Rect(*scaled(box, scan.scale)))]
            return resized(part, part.shape[1] * shrink, part.shape[0] * shrink)

        return draft, render

    def read_figure(self, draft: DraftPage, figure: DraftBlock) -> None:
        """Replace a picture of text or of a table with its blocks. A chart or a diagram stays, and gains its words."""
        scan, to_viewer = scan_box(self._source, figure.box, self._settings, self._engine, self._threads)
        report_scripts(draft, scan.lines, self._settings.ocr_language, is_whole=False)
        text = text_by_rows(runs_to_lines(scan.canvas.runs))
        confidence = np.median([line.confidence for line in scan.lines] or 0)
        if reading_length(text) < _MIN_FIGURE_TEXT or confidence < _MIN_FIGURE_CONFIDENCE:
            return
        matrix = to_viewer.ravel().tolist()
        draft.words += [replace(word, box=project_box(matrix, word.box)) for word in _words(scan)]
        draft.reader_reason = "its text layer is sound, and OCR read its pictures"
        blocks, doubts = scan_to_blocks(scan, math=self._settings.math, is_excerpt=True)
        if not is_plain_content(blocks, scan.canvas):
            figure.spans = [Span("\n".join(filter(None, (text, figure.text))))]
            return
        draft.doubts += [replace(doubt, box=project_box(matrix, doubt.box)) for doubt in doubts]
        for block in walk(blocks):
            block.project(matrix)
        if figure.spans:
            blocks.append(DraftBlock("paragraph", figure.box, figure.spans))
        replace_figure(draft, figure, blocks)

    def mend_runs(self, runs: list[Run]) -> None:
        """Give each run's unknown characters what the page shows there. Those that OCR is unsure of stay unknown."""
        for run in runs:
            size = run.style.size
            line = self._engine.read_line(
                self._source.render(grown(run, _RUN_PADDING * size).box, 72 * _RUN_PIXELS / size)
            )
            is_sure = line.confidence > _MIN_MENDING_CONFIDENCE and not line.script.sure_frames
            if is_sure and (text := fill_gaps(run.text, line.text.strip())):
                if len(text) != len(run.text):
                    run.edges = Run.spread(text, run, run.style, run.order).edges
                run.text = text


def _words(scan: Scan) -> list[Word]:
    words = [word for line in scan.lines for word in line.words if word.text.strip(".")]
    return [
        Word(logical_in_ltr(word.text), scaled(word, 1 / scan.scale), round(float(word.confidences.min()), 3))
        for word in words
    ]


def scan_to_blocks(scan: Scan, *, math: bool, is_excerpt: bool) -> tuple[list[DraftBlock], list[DraftDoubt]]:
    """Return a scan's blocks, with its formulas as LaTeX if `math` asks for that, and its doubtful regions."""
    canvas = scan.canvas
    if math and may_have_formulas(scan):
        from octavo.readers.math.scanned import with_scanned_formulas  # other scans never load the parser

        canvas = with_scanned_formulas(scan)
    doubts = find_doubts(scan, [Rect(*scaled(run, scan.scale)) for run in canvas.runs if run.formula])
    blocks = _lay_out(canvas, doubts, is_excerpt=is_excerpt)
    return blocks, doubts + unread_formulas(blocks, canvas)


def _lay_out(canvas: Canvas, doubts: list[DraftDoubt], *, is_excerpt: bool) -> list[DraftBlock]:
    """Lay out a scan, marking the blocks that lie in its formulas and its handwriting."""
    formulas = [Rect(*doubt.box) for doubt in doubts if doubt.reason == "formula"]
    for run in canvas.runs:
        if not run.formula and any(formula.holds(run) for formula in formulas):
            run.style = replace(run.style, math=True, bold=False)
    blocks = lay_out(canvas, is_excerpt=is_excerpt)
    if not doubts:
        return blocks
    written = [Rect(*doubt.box) for doubt in doubts if doubt.reason == "handwriting"]
    for block in walk(blocks):
        block.handwritten |= block.metrics is not None and _lies_in(block, written)
        block.in_formula = _lies_in(block, formulas)
        is_read = any(span.math for span in block.spans)
        if block.kind == "paragraph" and block.in_formula and not (is_read or _PROSE.search(block.text)):
            block.kind, block.metrics = "formula", None
    return blocks


def _lies_in(block: DraftBlock, regions: list[Rect]) -> bool:
    place = Rect(*block.box)
    return sum(map(place.shared_area, regions)) > _INSIDE_SHARE * place.area
