"""Undoes the stand-ins that Chinese typesetting systems, Founder's above all, give for Latin letters and digits."""

import numpy as np

from octavo.sources.pdf.code_sets import CodeSet
from octavo.sources.pdf.glyphs import Glyphs

# GBK's row A0 holds rare Han characters, each of which is used for the ASCII letter 0x80 below its second byte.
_LETTERS = bytes([*range(ord("A"), ord("Z") + 1), *range(ord("a"), ord("z") + 1)])
_HAN_FOR_LATIN = {ord(bytes([0xA0, letter + 0x80]).decode("gbk")): letter for letter in _LETTERS}
_STAND_INS = CodeSet(*_HAN_FOR_LATIN, range(0xFF01, 0xFF5F))
_TELLING = CodeSet(*_HAN_FOR_LATIN, range(0xFF10, 0xFF1A), range(0xFF21, 0xFF3B), range(0xFF41, 0xFF5B))  # not signs
_FULL_WIDTH_SHIFT = 0xFEE0
_MAX_LATIN_WIDTH = 0.8  # ems, for the middle one of a font's letters: Han and true full-width forms are an em wide


def undo_stand_ins(glyphs: Glyphs) -> None:
    """Give ASCII codes, in place, to the full-width forms and rare Han characters that a font draws as narrow Latin."""
    codes = glyphs.codes
    if not _TELLING.holds(codes).any():
        return
    rows = np.flatnonzero(_STAND_INS.holds(codes) & ~glyphs.unmapped & (glyphs.turns[glyphs.owners] == 0))
    plain = np.array([_HAN_FOR_LATIN.get(code, code - _FULL_WIDTH_SHIFT) for code in codes[rows].tolist()])
    telling = _TELLING.holds(codes[rows])
    fonts = glyphs.font_handles[glyphs.owners[rows]]
    widths = (glyphs.boxes[rows, 2] - glyphs.boxes[rows, 0]) / glyphs.sizes[glyphs.owners[rows]]
    for font in set(fonts[telling].tolist()):
        if np.median(widths[telling & (fonts == font)]) < _MAX_LATIN_WIDTH:
            narrow = (fonts == font) & (telling | (widths < _MAX_LATIN_WIDTH) | (plain == ord("%")))
            codes[rows[narrow]] = plain[narrow]
