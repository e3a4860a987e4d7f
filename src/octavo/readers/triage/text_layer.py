"""Tells whether a page's text layer says what the page shows."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from octavo.readers.triage.gibberish import confuses_case, is_gibberish, misread_share
from octavo.readers.triage.ink import count_print, shows_writing
from octavo.schema.canvas import SLANTED, Canvas, Graphic, Run
from octavo.schema.public import FailureReason
from octavo.sources.base import Pixels
from octavo.text.margins import TEXT_MARGIN
from octavo.text.scripts import UNREADABLE, reading_length

# Shares of the page that pictures cover.
_LONE_PICTURE = 0.05  # with no text at all, even a small picture may be the page's content
_BARE_PICTURE = 0.4  # with text only in the margins
_STAMPED_SCAN = 0.6  # with a little text over it
_SCAN_WITH_LAYER = 0.8
_WHOLE_PAGE = 0.85
_COVER_GRID = 32  # cells each way, to measure that

_SIDE_MARGIN = 0.06  # of the page's width
_MIN_BODY, _MAX_STAMP = 12, 600  # letters
_MIN_UNACCOUNTED = 80  # letters that the pixels show beyond the text layer's: several lines
_MAX_UNREADABLE_SHARE = 0.25  # of a page's characters
_MIN_SOUND_LETTERS = 200  # prose that is worth keeping, with OCR only for the broken fonts around it
_MAX_MENDED_SHARE = 0.75  # beyond it, reading the whole page costs about the same
_DOUBTFUL_LAYER, _JUNK_LAYER = 0.045, 0.35  # shares of a hidden OCR layer that are misread
_MISSPELT_LAYER = 0.01  # the share of its words that are common ones misread. OCR here leaves about a fifth as many
_CHECKED_PIXELS = 1000  # along the longer side of the page

_SEGMENTS_PER_LETTER, _MIN_LETTER_SEGMENTS = 18, 8
_MIN_LETTER_HEIGHT, _MAX_LETTER_HEIGHT = 3, 30  # points
_PARAGRAPH_SEGMENTS = 40  # for each point of height, in one path that draws many lines
_MARKER_SHARE, _MIN_MARKERS = 0.25, 4  # a shape that recurs more often than both is a chart's marker
_OUTLINES_PER_LETTER = 4  # of real text, for the page to count as drawn

_PRIVATE = "\ue000-\uf8ff\U000f0000-\U0010ffff"
_NO_MEANING = re.compile(f"[{UNREADABLE}{_PRIVATE}]")
_LOST = re.compile(rf"{UNREADABLE}|[\w{_PRIVATE}][{_PRIVATE}][\w{_PRIVATE}]")


class Verdict(NamedTuple):
    """Why a text layer is unusable."""

    reason: FailureReason
    message: str


BARE_PICTURE = Verdict("scanned", "it is a picture with no text layer")


def check_text_layer(canvas: Canvas, render_gray: Callable[[float], Pixels]) -> Verdict | None:
    """Return why the page cannot be read from its text layer, or None if it can."""
    text = " ".join([run.text for run in canvas.runs if not run.field])
    if _is_mostly_unreadable(text):
        return Verdict("garbled", "its fonts do not say which characters their glyphs are")
    if is_gibberish(" ".join([run.text for run in canvas.runs if not run.style.mono and not run.style.math])):
        return Verdict("garbled", "its text layer is not the text that it shows")
    if has_ocr_layer(canvas) and misread_share(text) > _JUNK_LAYER:
        return Verdict("garbled", "it is a scan whose hidden OCR text is full of errors")
    dpi = 72 * _CHECKED_PIXELS / max(canvas.width, canvas.height)
    if _is_bare_picture(canvas):
        return BARE_PICTURE if shows_writing(render_gray(dpi)) else None
    if _is_overprinted_picture(canvas) and _shows_more_print(canvas, render_gray(dpi)):
        return Verdict("scanned", "it is a scan whose text layer holds only a stamp or a note")
    if _is_drawn_text(canvas):
        return Verdict("outlines", "its text is drawn as shapes")
    return None


def is_whole_picture(canvas: Canvas) -> bool:
    """Whether the page is a scan, even one with so little on it that it would pass for blank."""
    return _is_bare_picture(canvas) and _picture_cover(canvas) > _WHOLE_PAGE


def has_ocr_layer(canvas: Canvas) -> bool:
    """Whether the page is a scan under mostly invisible text."""
    if not canvas.pictures or not canvas.runs or _picture_cover(canvas) < _SCAN_WITH_LAYER:
        return False
    return sum(run.style.invisible for run in canvas.runs) > len(canvas.runs) / 2


def has_doubtful_ocr_layer(canvas: Canvas) -> bool:
    """Whether a hidden OCR layer is worse than reading the scan again, though better than nothing."""
    if not has_ocr_layer(canvas):
        return False
    from octavo.ocr.misspellings import misspelt_share  # few documents have such a layer

    text = " ".join([run.text for run in canvas.runs])
    return misread_share(text) > _DOUBTFUL_LAYER or confuses_case(text) or misspelt_share(text) > _MISSPELT_LAYER


def count_unreadable(text: str) -> int:
    """Count the characters that have no Unicode meaning."""
    return 0 if text.isascii() else len(_NO_MEANING.findall(text))


def has_lost_text(text: str) -> bool:
    """Whether a character is unknown. A private one that stands alone is an icon or a bullet, and loses nothing."""
    return not text.isascii() and _LOST.search(text) is not None


def count_outlined_letters(drawn: list[Graphic]) -> float:
    """Estimate how many letters these shapes draw. Letters vary; a chart's markers are one shape over and over."""
    shapes = Counter((shape.segments, round(shape.width), round(shape.height)) for shape in filter(_may_be_text, drawn))
    most = max(_MARKER_SHARE * shapes.total(), _MIN_MARKERS)
    return sum(segments * count for (segments, *_), count in shapes.items() if count <= most) / _SEGMENTS_PER_LETTER


def _is_mostly_unreadable(text: str) -> bool:
    if not (unreadable := count_unreadable(text)):
        return False
    has_prose = reading_length("".join(filter(str.isalpha, text))) >= _MIN_SOUND_LETTERS
    return unreadable > (_MAX_MENDED_SHARE if has_prose else _MAX_UNREADABLE_SHARE) * (len(text) - text.count(" "))


def _may_be_text(shape: Graphic) -> bool:
    if not shape.filled or shape.segments < _MIN_LETTER_SEGMENTS:
        return False
    return _MIN_LETTER_HEIGHT < shape.height < _MAX_LETTER_HEIGHT or shape.segments > _PARAGRAPH_SEGMENTS * shape.height


def _is_drawn_text(canvas: Canvas) -> bool:
    if not canvas.shapes:
        return False
    return count_outlined_letters(canvas.shapes) > max(_MIN_BODY, _OUTLINES_PER_LETTER * _body_length(canvas))


def _is_bare_picture(canvas: Canvas) -> bool:
    min_cover = _BARE_PICTURE if canvas.runs else _LONE_PICTURE
    return bool(canvas.pictures) and _picture_cover(canvas) > min_cover and _body_length(canvas) < _MIN_BODY


def _is_overprinted_picture(canvas: Canvas) -> bool:
    return bool(canvas.pictures) and _picture_cover(canvas) > _STAMPED_SCAN and _body_length(canvas) < _MAX_STAMP


def _shows_more_print(canvas: Canvas, gray: Pixels) -> bool:
    """Whether the pixels show several lines more than the text layer accounts for."""
    scale, paper = gray.shape[1] / canvas.width, np.median(gray[::8, ::8])
    runs = [run for run in canvas.runs if run.turn != SLANTED and not run.style.faint]
    for run in runs:
        left, top, right, bottom = (max(round(edge * scale), 0) for edge in run.box)
        gray[max(top - 2, 0) : bottom + 3, max(left - 2, 0) : right + 3] = paper
    return count_print(gray) > _MIN_UNACCOUNTED + sum(len(run.text) for run in runs)


def _body_length(canvas: Canvas) -> int:
    """Count the letters that could be neither a header over a scan nor a watermark."""

    def in_body(run: Run) -> bool:
        across, down = run.center_x / canvas.width, run.center_y / canvas.height
        inside = TEXT_MARGIN < down < 1 - TEXT_MARGIN and _SIDE_MARGIN < across < 1 - _SIDE_MARGIN
        return inside and not run.style.faint and run.turn != SLANTED

    return sum(reading_length(run.text) for run in canvas.runs if in_body(run))


def _picture_cover(canvas: Canvas) -> float:
    """Return the share of the page under pictures. Scanners cut a page into layers, so overlaps count once."""
    covered = np.zeros((_COVER_GRID, _COVER_GRID), bool)
    across, down = _COVER_GRID / canvas.width, _COVER_GRID / canvas.height
    for picture in canvas.pictures:
        covered[
            round(picture.top * down) : round(picture.bottom * down),
            round(picture.left * across) : round(picture.right * across),
        ] = True
    return float(covered.mean())
