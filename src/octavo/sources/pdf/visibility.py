"""Finds the glyphs that a viewer does not show: covered, clipped, on a layer that is off, or in their ground's colour.

The drawing instructions only raise suspicion, since a picture may be transparent and a path may have holes. The
suspects are then rendered, and those that change no pixel are hidden.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pypdfium2.raw as pdfium

from octavo.schema.canvas import HiddenReason
from octavo.schema.public import Box
from octavo.sources.base import Pixels
from octavo.sources.pdf import native
from octavo.sources.pdf.fonts import is_missing_cjk_font
from octavo.sources.pdf.glyphs import NO_SPACE, Glyphs, enclosing_boxes
from octavo.sources.pdf.native import Bools, Floats, Handle, Ints
from octavo.sources.pdf.objects import Layer
from octavo.sources.pdf.suspects import Suspects

Render = Callable[[Box, float], Pixels]

_DPI = 72
_MIN_CHANGE = 8  # of 255, in any pixel of a word that shows
_MAX_LETTER_GAP = 0.5  # ems between two glyphs of one word
_SLIVER, _LONG_WORD = 0.3, 1.5  # of a word's height: what may show at either end of a word of this length
_INSET = 0.1  # of a word's height, all round, to leave out the ink of its neighbours
_MIN_PRINT_TEXTURE = 4  # of 255: the mean step from pixel to pixel in a picture of words
_MAX_GROUPS = 12  # layers that are rendered apart; any more are rendered together


def find_hidden(glyphs: Glyphs, layers: list[Layer], suspects: Suspects, render: Render) -> dict[HiddenReason, Bools]:
    """Return the rows of the hidden glyphs, by reason. Text drawn in the invisible mode is not among them."""
    if not suspects.by_reason:
        return {}
    suspected = np.logical_or.reduce(list(suspects.by_reason.values()))
    is_painted = ~glyphs.has_style("invisible")
    suspected &= is_painted & _is_on_page(glyphs.boxes, layers[0].visible)
    hidden = np.zeros(len(suspected), bool)
    groups = np.minimum(suspects.groups, _MAX_GROUPS)[glyphs.owners]
    for group in set(groups[suspected].tolist()):  # apart, since two layers may fill the same place
        hidden |= _confirm(
            glyphs, layers, np.flatnonzero(suspected & (groups == group)), suspects.under_picture, render
        )
    # A font that this machine cannot draw changes no pixel, so only the instructions can tell.
    hidden &= ~_is_undrawable(glyphs) | suspects.under_rectangle | suspects.by_reason.get("clipped", False)
    found = {}
    for reason, rows in suspects.by_reason.items():
        if (rows & hidden).any():
            found[reason], hidden = rows & hidden, hidden & ~rows
    return found


def _confirm(glyphs: Glyphs, layers: list[Layer], rows: Ints, under_picture: Bools, render: Render) -> Bools:
    """Return which glyphs are among `rows` and in a word that changes no pixel."""
    firsts = _word_starts(glyphs, rows)
    boxes = _without_cut_edges(glyphs, rows)
    words = enclosing_boxes(boxes, firsts)
    area = Box(*np.floor(words[:, :2].min(axis=0)).tolist(), *np.ceil(words[:, 2:].max(axis=0)).tolist())
    texts = [text for layer in layers for text in layer.of_type(pdfium.FPDF_PAGEOBJ_TEXT)]
    others = set(glyphs.handles.tolist()).difference(glyphs.handles[glyphs.owners[rows]].tolist())
    with _switched_off(list(others)):  # pdfium's dropped repeats stay on
        shown = render(area, _DPI)
    with _switched_off(texts):
        ground = render(area, _DPI)
    changed = (np.abs(shown.astype(np.int16) - ground) >= _MIN_CHANGE).any(axis=2)
    windows = _windows(words, area, shown.shape[1] / (area.right - area.left))
    is_hidden = np.array([_is_blank(changed[window]) for window in windows])

    pictured = np.flatnonzero(is_hidden & under_picture[rows[firsts]]).tolist()
    if sum(_shows_print(ground[windows[word]]) for word in pictured) > len(pictured) / 2:
        is_hidden[pictured] = False  # the text transcribes the picture, as under a scan
    hidden = np.zeros(len(glyphs.codes), bool)
    hidden[rows] = np.repeat(is_hidden, np.diff(firsts, append=len(rows)))
    return hidden


def _without_cut_edges(glyphs: Glyphs, rows: Ints) -> Floats:
    """Return the glyphs' boxes, less the half of each that lies where a word is cut, since a sliver of it may show.

    A lone glyph keeps its box: it may be the last digit of a number, and it counts as shown if any of it is.
    """
    boxes, is_joined = glyphs.boxes[rows], np.append(glyphs.spaces <= NO_SPACE, False)
    middles = (boxes[:, 0] + boxes[:, 2]) / 2
    is_first, is_last = np.diff(rows, prepend=-1) > 1, np.diff(rows, append=len(glyphs.codes) + 1) > 1
    after_shown, before_shown = is_first & ~is_last & is_joined[rows], is_last & ~is_first & is_joined[rows + 1]
    boxes[after_shown, 0], boxes[before_shown, 2] = middles[after_shown], middles[before_shown]
    return boxes


def _word_starts(glyphs: Glyphs, rows: Ints) -> Ints:
    """Return the indexes into `rows` at which a word begins."""
    boxes, sizes = glyphs.boxes[rows], glyphs.sizes[glyphs.owners[rows]]
    gaps = np.maximum(boxes[1:, :2] - boxes[:-1, 2:], boxes[:-1, :2] - boxes[1:, 2:]).max(axis=1)
    same_line = np.abs(np.diff(boxes[:, :2], axis=0)).min(axis=1) < _MAX_LETTER_GAP * sizes[1:]
    joined = (np.diff(rows) == 1) & (glyphs.spaces[rows[1:]] <= NO_SPACE) & (gaps < _MAX_LETTER_GAP * sizes[1:])
    return np.flatnonzero(np.concatenate(([True], ~(joined & same_line))))


def _windows(words: Floats, area: Box, scale: float) -> list[tuple[slice, slice]]:
    """Return the pixels of each word, in a rendering of `area`."""
    insets = _INSET * (words[:, 2:] - words[:, :2]).min(axis=1, keepdims=True) * (1, 1, -1, -1)
    edges = np.rint((words + insets - (area.left, area.top) * 2) * scale).astype(int).clip(0)
    return [(slice(top, bottom), slice(left, right)) for left, top, right, bottom in edges.tolist()]


def _is_blank(changed: Bools) -> bool:
    """Whether a word's pixels are unchanged, but for a sliver at the edge of a box that was drawn too short."""
    height, width = changed.shape
    sliver = int(_SLIVER * height) if width > _LONG_WORD * height else 0
    return bool(changed.size) and not changed[:, sliver : width - sliver].any()


def _shows_print(pixels: Pixels) -> bool:
    """Whether these pixels have the fine, sharp texture of letters."""
    steps = np.abs(np.diff(pixels[:, :, 1].astype(np.int16), axis=1))
    return bool(steps.size and steps.mean() > _MIN_PRINT_TEXTURE)


@contextmanager
def _switched_off(handles: list[Handle]) -> Iterator[None]:
    try:
        native.ask(native.set_active, handles, False)
        yield
    finally:
        native.ask(native.set_active, handles, True)


def _is_on_page(boxes: Floats, page: Box) -> Bools:
    return np.asarray(((boxes[:, :2] >= page[:2]) & (boxes[:, 2:] <= page[2:])).all(axis=1))


def _is_undrawable(glyphs: Glyphs) -> Bools:
    fonts = native.ask(native.text_font, glyphs.handles.tolist())
    return np.isin(fonts, list(filter(is_missing_cjk_font, set(fonts.tolist()))))[glyphs.owners]
