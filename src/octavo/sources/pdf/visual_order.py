"""Puts right-to-left text in the order in which it is seen, from the left."""

import numpy as np

from octavo.sources.pdf.code_sets import CodeSet
from octavo.sources.pdf.glyphs import NEVER_SPACE, NO_SPACE, REAL_SPACE, Glyphs

_RIGHT_TO_LEFT = CodeSet(range(0x590, 0x900), range(0xFB1D, 0xFE00), range(0xFE70, 0xFEFD))
_LAM, _ALEFS = 0x644, (0x622, 0x623, 0x625, 0x627)
_LINE_STEP = 0.6  # ems: a baseline that moves further begins another line
_MIN_WORD_GAP = 0.12  # ems
_MIN_WRITTEN_SPACE_SHARE = 0.08  # of Arabic characters: with fewer spaces than this, the file does not write them


def to_visual_order(glyphs: Glyphs) -> Glyphs:
    """Put each line that has right-to-left text in left-to-right order; pdfium's own reordering is only partial."""
    rtl = _RIGHT_TO_LEFT.holds(glyphs.codes)
    if not rtl.any():
        return glyphs
    sizes, baselines = glyphs.sizes[glyphs.owners], glyphs.origins[glyphs.owners, 1]
    lines = np.cumsum(np.abs(np.diff(baselines, prepend=baselines[0])) > _LINE_STEP * sizes)
    affected = np.isin(lines, lines[rtl]) & (glyphs.turns[glyphs.owners] == 0)
    centers = (glyphs.boxes[:, 0] + glyphs.boxes[:, 2]) / 2
    glyphs = glyphs.take(np.lexsort((np.where(affected, centers, 0), lines)))
    codes, boxes = glyphs.codes, glyphs.boxes
    gaps = boxes[:, 0] - np.roll(np.maximum(boxes[:, 2], np.roll(boxes[:, 2], 1) * (lines == np.roll(lines, 1))), 1)
    spaces = np.where(gaps > _MIN_WORD_GAP * sizes, REAL_SPACE, NO_SPACE)
    # Justified Arabic stretches its joins with strokes that are not text. Where spaces are written, only they count.
    arabic, written = codes >> 8 == 0x06, np.roll(glyphs.spaces, 1) == REAL_SPACE
    if written[arabic].sum() > _MIN_WRITTEN_SPACE_SHARE * arabic.sum():
        spaces[arabic & np.roll(arabic, 1) & ~written] = NEVER_SPACE
    glyphs.spaces[affected] = spaces[affected]
    # Seen from the left, the lam-alef ligature begins with its alef.
    for row in np.flatnonzero((codes[:-1] == _LAM) & np.isin(codes[1:], _ALEFS) & (boxes[:-1, 0] == boxes[1:, 0])):
        codes[row], codes[row + 1] = codes[row + 1], _LAM
    return glyphs
