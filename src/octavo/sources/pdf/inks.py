"""Measures the ink of the glyphs in maths fonts, whose size and place their baselines do not tell."""

import numpy as np

from octavo.schema.canvas import Ink
from octavo.sources.pdf import native
from octavo.sources.pdf.glyphs import Glyphs


def measure_inks(glyphs: Glyphs) -> list[Ink]:
    """Return the ink of each glyph of a maths font."""
    if not len(rows := np.flatnonzero(glyphs.has_style("math"))):
        return []
    boxes = glyphs.space.boxes(native.char_inks(glyphs.text_page, glyphs.indexes[rows].tolist()))
    places = np.column_stack((boxes, glyphs.boxes[rows, 0], glyphs.origins[glyphs.owners[rows], 1]))
    return [Ink(*place) for place in places.tolist()]
