"""Turns the glyphs that were drawn into the characters that a reader sees."""

import ctypes
from itertools import pairwise
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from octavo.sources.pdf import native
from octavo.sources.pdf.advances import restore_advances
from octavo.sources.pdf.composition import compose
from octavo.sources.pdf.decoding.decode import decode
from octavo.sources.pdf.fonts import is_missing_cjk_font
from octavo.sources.pdf.glyphs import NO_SPACE, REAL_SPACE, Glyphs
from octavo.sources.pdf.native import Floats, Ints
from octavo.sources.pdf.objects import Layer
from octavo.sources.pdf.visual_order import to_visual_order

_MAX_OVERPRINT_SHIFT = 0.12  # ems: faked bold draws the text again within this distance
_MIN_OVERPRINT_SHIFT = 0.01  # points: a repeat exactly in place thickens nothing
_LINE_STEP = 1  # points between baselines that are searched apart for overprints
_STROKE_WIDTH = 0.1  # points: any width will do
_NUDGE = 0.001  # points: a move makes pdfium measure the object again
_MAX_BLANK_WIDTH = 0.01  # points
_FIRST_SPREAD_SCRIPT = 0x2E80  # CJK text is padded with spaces that part no words
_SAME_BOX = 0.02  # points: a repeat has its original's width and height on the page, to within rounding
_MIN_LETTER_ADVANCE = 0.25  # of its width: a repeat moved further is the next letter
_OVERPRINT_SEARCH = 1.5  # points: no overprint lies further from its original, in either direction
_MAX_OVERPRINT_WIDTH_SHARE = 0.4  # of a glyph's width, so that the two letters of "ll" stay two


def widen_undrawable(layers: list[Layer]) -> None:
    """Give a width to text whose font has no glyphs on this machine.

    Call it before loading the text: pdfium skips an object of no width. Stroking gives it one, which outlasts the
    stroke.
    """
    for layer in layers:
        if not (texts := layer.of_type(pdfium.FPDF_PAGEOBJ_TEXT)):
            continue
        fonts = native.ask(native.text_font, texts)
        missing = [font for font in set(fonts.tolist()) if is_missing_cjk_font(font)]
        for index in np.flatnonzero(np.isin(fonts, missing)).tolist() if missing else ():
            text = ctypes.cast(texts[index], pdfium.FPDF_PAGEOBJECT)
            mode = pdfium.FPDFTextObj_GetTextRenderMode(text)
            pdfium.FPDFTextObj_SetTextRenderMode(text, pdfium.FPDF_TEXTRENDERMODE_STROKE)
            pdfium.FPDFPageObj_SetStrokeWidth(text, _STROKE_WIDTH)
            pdfium.FPDFPageObj_Transform(text, 1, 0, 0, 1, _NUDGE, 0)
            pdfium.FPDFTextObj_SetTextRenderMode(text, mode)


def repair(glyphs: Glyphs, layers: list[Layer]) -> Glyphs:
    """Return the glyphs as they appear: none clipped or overprinted, symbols decoded and accents composed."""
    glyphs = _drop_clipped(glyphs, layers)
    if len(glyphs.codes):
        restore_advances(glyphs)
        glyphs = decode(glyphs)
    if len(glyphs.codes):
        glyphs = to_visual_order(compose(_drop_overprints(_restore_skipped(glyphs, layers))))
    return glyphs


def _drop_clipped(glyphs: Glyphs, layers: list[Layer]) -> Glyphs:
    """Drop text that lies outside the crop box, or is clipped out of a placed drawing."""
    window: Any = layers[0].visible
    if placed := {text: layer.visible for layer in layers[1:] for text in layer.of_type(pdfium.FPDF_PAGEOBJ_TEXT)}:
        window = np.array([placed.get(text, window) for text in glyphs.handles.tolist()]).T.take(glyphs.owners, axis=1)
    left, top, right, bottom = window
    boxes = glyphs.boxes
    seen = (boxes[:, 2] >= left) & (boxes[:, 0] <= right) & (boxes[:, 3] >= top) & (boxes[:, 1] <= bottom)
    return glyphs if seen.all() else glyphs.take(seen)


def _restore_skipped(glyphs: Glyphs, layers: list[Layer]) -> Glyphs:
    """Restore what pdfium leaves out of a page's text: objects that are only a space, and those that seem repeats."""
    shown = set(glyphs.handles.tolist())
    for layer in layers:
        texts = layer.of_type(pdfium.FPDF_PAGEOBJ_TEXT)
        if shown.issuperset(texts):
            continue
        pairs = [(one, other) for one, other in pairwise(texts) if other not in shown and one in shown]
        if not pairs:
            continue
        before, skipped = np.array(pairs).T
        boxes = layer.boxes(skipped.tolist())
        blank = boxes[:, 2] - boxes[:, 0] < _MAX_BLANK_WIDTH
        if blank.any():
            _restore_spaces(glyphs, before[blank], boxes[blank, 0])
        if not blank.all():
            originals = before[~blank]
            glyphs = _restore_repeats(glyphs, originals, layer.boxes(originals.tolist()), boxes[~blank])
    return glyphs


def _restore_spaces(glyphs: Glyphs, before: Ints, places: Floats) -> None:
    """Note a written space after each of these objects, if the space stands between it and the next glyph."""
    by_handle = np.argsort(glyphs.handles)
    owners = by_handle[np.searchsorted(glyphs.handles, before, sorter=by_handle)]
    rows = np.minimum(np.searchsorted(glyphs.owners, owners, side="right"), len(glyphs.codes) - 1)
    between = (glyphs.boxes[rows - 1, 0] < places) & (places < glyphs.boxes[rows, 0])
    narrow = np.maximum(glyphs.codes[rows - 1], glyphs.codes[rows]) < _FIRST_SPREAD_SCRIPT
    glyphs.spaces[rows[between & narrow]] = REAL_SPACE


def _restore_repeats(glyphs: Glyphs, originals: Ints, boxes: Floats, repeats: Floats) -> Glyphs:
    """Restore the objects that pdfium hid for overlapping an equal one just before them.

    Drawn almost in place, the repeat makes the text bold. Drawn beside it, it is a real letter, as in italic "ff".
    """
    shifts, sides = repeats - boxes, boxes[:, 2:] - boxes[:, :2]
    distance = np.abs(shifts).max(axis=1)
    overprinted = (distance > _MIN_OVERPRINT_SHIFT) & (distance < _MAX_OVERPRINT_SHIFT * sides[:, 1])
    if overprinted.any():
        glyphs.restyle(np.flatnonzero(np.isin(glyphs.handles, originals[overprinted])), bold=True)
    same_shape = (np.abs(shifts[:, 0] - shifts[:, 2]) < _SAME_BOX) & (np.abs(shifts[:, 1::2]).max(axis=1) < _SAME_BOX)
    beside = same_shape & ~overprinted & (shifts[:, 0] > _MIN_LETTER_ADVANCE * sides[:, 0])
    for index in np.flatnonzero(beside).tolist():
        glyphs = _repeat_glyph(glyphs, originals[index], shifts[index, 0])
    return glyphs


def _repeat_glyph(glyphs: Glyphs, handle: int, shift: float) -> Glyphs:
    """Insert a copy of a one-character object, `shift` points to its right."""
    rows = np.flatnonzero(glyphs.handles[glyphs.owners] == handle)
    if len(rows) != 1:
        return glyphs
    glyphs = glyphs.take(np.insert(np.arange(len(glyphs.codes)), rows[0], rows[0]))
    glyphs.boxes[rows[0] + 1, ::2] += shift
    glyphs.spaces[rows[0] + 1] = NO_SPACE
    return glyphs


def _drop_overprints(glyphs: Glyphs) -> Glyphs:
    """Merge a character that other objects draw again in nearly the same place into one bold character."""
    x, baselines = glyphs.boxes[:, 0], glyphs.origins[:, 1]
    levels = np.sort(baselines)  # not np.unique, whose first call imports for 20 ms
    lines = levels[1:][levels[1:] - levels[:-1] > _LINE_STEP].searchsorted(baselines, side="right")
    # One key sorts by line, then code, then x: Unicode ends below 0x110000, and a page below 16384 points.
    keys = ((lines * 0x110000)[glyphs.owners] + glyphs.codes) * 16384.0 + x
    ordered = np.sort(keys)  # several times faster than finding the order, which few pages need
    if not (ordered[1:] - ordered[:-1] < _OVERPRINT_SEARCH).any():
        return glyphs
    y, order = baselines[glyphs.owners], np.argsort(keys)
    one, other = order[:-1], order[1:]
    close = np.flatnonzero(np.abs(np.diff(x[order])) < _OVERPRINT_SEARCH)
    one, other = one[close], other[close]
    reach = np.minimum(
        _MAX_OVERPRINT_SHIFT * glyphs.sizes[glyphs.owners[one]],
        _MAX_OVERPRINT_WIDTH_SHARE * (glyphs.boxes[one, 2] - x[one]),
    )
    twins = (glyphs.codes[one] == glyphs.codes[other]) & (glyphs.owners[one] != glyphs.owners[other])
    twins &= (np.abs(x[one] - x[other]) < reach) & (np.abs(y[one] - y[other]) < _OVERPRINT_SEARCH)
    twins &= np.abs(glyphs.boxes[one, 1] - glyphs.boxes[other, 1]) < _OVERPRINT_SEARCH
    if not twins.any():
        return glyphs
    one, other = one[twins], other[twins]
    shifted = np.abs(glyphs.boxes[one] - glyphs.boxes[other]).max(axis=1) > _MIN_OVERPRINT_SHIFT
    glyphs.restyle(np.unique(glyphs.owners[np.minimum(one, other)[shifted]]), bold=True)
    chains = np.cumsum(np.concatenate(([True], one[1:] != other[:-1]))) - 1
    earliest = np.full(chains[-1] + 1, len(x))
    np.minimum.at(earliest, chains, np.minimum(one, other))
    keep = np.ones(len(x), bool)
    keep[one] = keep[other] = False
    keep[earliest] = True
    return glyphs.take(keep)
