"""Finds the glyphs whose stated characters are unlikely, so that only those are checked against their fonts."""

import re

import numpy as np

from octavo.sources.pdf.code_sets import CodeSet
from octavo.sources.pdf.decoding.symbol_fonts import is_pi_font
from octavo.sources.pdf.glyphs import NO_SPACE, Glyphs
from octavo.sources.pdf.native import Bools, Ints

_MIN_LIGATURE_WIDTH = 0.48  # ems
_SAME_WIDTH = 0.005  # ems
_HAS_TI_LIGATURE = re.compile("Calibri|Carlito|Candara|Corbel|Constantia|Lato").search
_IS_TEX_TEXT = re.compile(r"CM(?:R|BX|TI|SL|SS)").match
_ARROWS_AND_DINGBATS = CodeSet(range(0x2190, 0x27C0))  # macOS gives some to the codes below 32 of TeX's fonts
_RARE_LETTERS = range(0x180, 0x1CD)  # Calibri's ligatures have these numbers, which some programs take for Unicode
_MAX_PI_GLYPHS = 24  # distinct ones on a page, in a font of signs
_WORD = re.compile("[A-Za-z]{4}|[0-9]{3}")


def find_lost_ligatures(glyphs: Glyphs) -> Bools:
    """Mark the glyphs that are as wide as a ligature and stand inside words, as in "informa6on" and "informaƟon"."""
    codes = glyphs.codes
    found = np.zeros(len(codes), bool)
    if not any(_HAS_TI_LIGATURE(font.name) for font in glyphs.fonts):
        return found
    lower = (codes >= ord("a")) & (codes <= ord("z"))
    rows = np.flatnonzero(lower[:-2] & ~lower[1:-1] & lower[2:]) + 1
    rows = rows[(glyphs.spaces[rows] == NO_SPACE) & (glyphs.spaces[rows + 1] == NO_SPACE) & ~glyphs.unmapped[rows]]
    widths = (glyphs.boxes[:, 2] - glyphs.boxes[:, 0]) / glyphs.sizes[glyphs.owners]
    for row in rows[widths[rows] > _MIN_LIGATURE_WIDTH].tolist():
        code, owner = int(codes[row]), glyphs.owners[row]
        is_stand_in = code < 0x80 or code in _RARE_LETTERS or code == ord("Ō")
        if is_stand_in and not found[row] and _HAS_TI_LIGATURE(glyphs.fonts[glyphs.style_ids[owner]].name):
            in_font = glyphs.font_handles[glyphs.owners] == glyphs.font_handles[owner]
            found |= in_font & (codes == code) & (np.abs(widths - widths[row]) < _SAME_WIDTH)
    return found


def find_false_signs(glyphs: Glyphs) -> Bools:
    """Mark the arrows and dingbats in TeX's text fonts, which have none, as in "di↵erent"."""
    signs = _ARROWS_AND_DINGBATS.holds(glyphs.codes)
    if signs.any():
        signs &= np.array([bool(_IS_TEX_TEXT(font.name)) for font in glyphs.fonts])[glyphs.style_ids[glyphs.owners]]
    return signs


def signs_as_letters(glyphs: Glyphs, rows: Ints, font_name: str) -> Ints:
    """Return those of a font's rows that may be signs passed off as letters, such as "¼" for "=" and "m" for "μ"."""
    codes = glyphs.codes[rows]
    if not is_pi_font(font_name) or len(set(codes.tolist())) > _MAX_PI_GLYPHS:
        return rows[:0]
    apart = ((np.diff(rows, prepend=0) > 1) | (glyphs.spaces[rows] != NO_SPACE)).tolist()
    text = "".join([" " * gap + chr(code) for gap, code in zip(apart, codes.tolist(), strict=True)])
    spells_words = any(len(set(word)) > 2 for word in _WORD.findall(text))
    return rows[:0] if spells_words else rows[codes < _RARE_LETTERS.start]
