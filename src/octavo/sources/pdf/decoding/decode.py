"""Gives each glyph the text that it shows, from the best evidence that its font offers.

In order: the table of a symbol font, the glyph's name in the font's file, and its shape.
"""

import re
from functools import cached_property

import numpy as np

from octavo.sources.pdf.code_sets import CodeSet
from octavo.sources.pdf.decoding.distinct import DistinctGlyph, distinct_glyphs
from octavo.sources.pdf.decoding.font_program import read_font_program
from octavo.sources.pdf.decoding.glyph_names import text_of_adobe_code
from octavo.sources.pdf.decoding.math_fonts import math_font
from octavo.sources.pdf.decoding.misstated import find_false_signs, find_lost_ligatures, signs_as_letters
from octavo.sources.pdf.decoding.stand_ins import undo_stand_ins
from octavo.sources.pdf.decoding.symbol_fonts import is_dingbat_font, is_pi_font, symbol_for
from octavo.sources.pdf.fonts import Font, font_data, is_embedded
from octavo.sources.pdf.glyphs import Glyphs
from octavo.sources.pdf.native import Bools, Handle, Ints
from octavo.text.scripts import UNREADABLE

# Control codes, private ones and U+FFFD.
_MEANINGLESS = CodeSet(range(0x20), range(0x7F, 0xA0), range(0xE000, 0xF900), ord(UNREADABLE), range(0xF0000, 0x110000))
_MIN_ASCENDER = 0.58  # ems: ϕ has one, and φ has none
_MAX_DRAWN = 400  # distinct glyphs of one font on a page: more are not of an alphabet
_ICON_FONT = re.compile("awesome|icon|material", re.IGNORECASE)
_PLAIN = re.compile("[A-Za-z0-9]")
_OCR_FONT = "GlyphLessFont"  # Tesseract's: it draws nothing, and its codes are Unicode

_ASCII_SAMPLE = 2000  # characters of a font that are tested
_MIN_LOWERCASE = 30  # letters: fewer say little about the share of vowels
_MIN_LOWERCASE_SHARE = 0.4  # of the characters
_MIN_VOWEL_SHARE = 0.27  # of lowercase letters: about 0.4 in words, and 0.2 in arbitrary codes
_MAX_VOWEL_SHARE = 0.55
_SAME_IN_TEX = re.compile(r"[A-Za-z0-9!#%&()*+,\-./:;=?@\[\]]")  # what all of TeX's text fonts keep at ASCII's codes


def decode(glyphs: Glyphs) -> Glyphs:
    """Return the glyphs with their true characters. One that stays unknown is U+FFFD, unless it has a private code."""
    undo_stand_ins(glyphs)
    special = np.array(
        [font.math or bool(is_dingbat_font(font.name) or is_pi_font(font.name)) for font in glyphs.fonts]
    )
    unknown = glyphs.unmapped | _MEANINGLESS.holds(glyphs.codes)
    unlikely = find_lost_ligatures(glyphs) | find_false_signs(glyphs)
    if not (special.any() or unknown.any() or unlikely.any()):
        return glyphs
    rows = np.flatnonzero(unknown | unlikely | special[glyphs.style_ids[glyphs.owners]])
    handles = glyphs.font_handles[glyphs.owners[rows]]
    texts: dict[int, str] = {}
    for handle in dict.fromkeys(handles.tolist()):
        texts |= _FontDecoder(glyphs, handle, rows[handles == handle], unknown, unlikely).texts()
    return glyphs.rewrite(texts) if texts else glyphs


class _FontDecoder:
    """Decodes some rows of one font."""

    def __init__(self, glyphs: Glyphs, handle: Handle, rows: Ints, unknown: Bools, unlikely: Bools) -> None:
        self._glyphs, self._handle, self._owner = glyphs, handle, glyphs.owners[rows[0]]
        self._known, self._unknown = rows[~unknown[rows]], rows[unknown[rows]]
        self._unlikely = self._known[unlikely[self._known]]
        self._font: Font = glyphs.fonts[glyphs.style_ids[self._owner]]
        self._math = math_font(self._font.name) if self._font.math else None

    def texts(self) -> dict[int, str]:
        """Return the text of each row that changes."""
        texts = self._corrected() | self._checked() | self._recovered()
        if self._math and self._math.alphabet:
            texts = {row: self._math.in_alphabet(text) for row, text in texts.items()}
        codes = self._glyphs.codes
        return {row: text for row, text in texts.items() if len(text) != 1 or ord(text) != codes[row]}

    @cached_property
    def _data(self) -> bytes:
        return font_data(self._handle)

    def _corrected(self) -> dict[int, str]:
        """Read the rows whose characters the file states, in a font for which it seldom states the right ones."""
        glyphs, rows = self._glyphs, self._known.tolist()
        if not (self._math or is_dingbat_font(self._font.name)):
            return {}
        texts = dict(zip(rows, map(chr, glyphs.codes[rows].tolist()), strict=True))
        if not self._math:
            return {row: symbol_for(ord(text), self._font.name) or text for row, text in texts.items()}
        if self._math.has_text_names:  # the letters of what was taken for a ligature share one box
            for row in reversed(rows):
                if row - 1 in texts and (glyphs.boxes[row] == glyphs.boxes[row - 1]).all():
                    texts[row - 1], texts[row] = texts[row - 1] + texts[row], ""
        corrected = {text: self._math.corrected(text) or UNREADABLE for text in set(texts.values()) if text}
        texts = {row: corrected.get(text, "") for row, text in texts.items()}
        if phis := [row for row, text in texts.items() if text in ("φ", "ϕ")]:  # files disagree on which is which
            texts |= zip(phis, np.where(glyphs.outlines(phis)[:, 3] > _MIN_ASCENDER, "ϕ", "φ").tolist(), strict=True)
        return texts

    def _checked(self) -> dict[int, str]:
        """Read the rows whose stated characters are unlikely, where the glyph's name or its shape says otherwise."""
        glyphs, rows = self._glyphs, self._known
        signs = signs_as_letters(glyphs, rows, self._font.name)
        odd = self._math.foreign(set(glyphs.codes[rows].tolist())) if self._math else []
        if not (len(signs) or len(self._unlikely) or odd):
            return {}
        rows = np.sort(np.concatenate((signs, self._unlikely, rows[np.isin(glyphs.codes[rows], odd)])))
        distinct = distinct_glyphs(glyphs, rows)
        program = None if len(signs) else read_font_program(self._data)  # a font of signs lies in its names too
        for glyph in distinct:
            names = program.texts(None, glyph.outline) if program else set()
            glyph.text = next(iter(names)) if len(names) == 1 else ""
            glyph.suggested = names or {chr(glyph.code)}
        self._read_shapes([glyph for glyph in distinct if not glyph.text])
        for glyph in distinct:  # no text now means that its shape rules out what the file says, and names nothing
            glyph.text = self._math.corrected(glyph.text) if self._math and glyph.text else glyph.text
            glyph.text = glyph.text or (UNREADABLE if len(signs) and not self._is_ligature(glyph) else "")
        # A shape alone is not enough to overrule a file about one plain letter or digit.
        changed = [glyph for glyph in distinct if glyph.text and not _PLAIN.fullmatch(glyph.text)]
        if len(signs):
            changed = [glyph for glyph in changed if len(glyph.text) == 1]  # a ligature's rows are spelt already
        return {row: glyph.text for glyph in changed if glyph.text != chr(glyph.code) for row in glyph.rows.tolist()}

    def _is_ligature(self, glyph: DistinctGlyph) -> bool:
        """Whether the glyph's row is one of several letters that share a box."""
        boxes, row = self._glyphs.boxes, int(glyph.rows[0])
        return bool((boxes[max(row - 1, 0) : row + 2] == boxes[row]).all(axis=1).sum() > 1)

    def _recovered(self) -> dict[int, str]:
        """Read the rows whose characters the file does not state."""
        glyphs, rows = self._glyphs, self._unknown
        if not len(rows):
            return {}
        distinct = distinct_glyphs(self._glyphs, rows)
        is_ascii = _reads_as_ascii(glyphs.codes[rows[glyphs.unmapped[rows]]][:_ASCII_SAMPLE])
        for glyph in distinct:
            self._read_name(glyph)
            if not glyph.text and is_ascii and glyph.is_own and _SAME_IN_TEX.match(chr(glyph.code)):
                glyph.text = chr(glyph.code)
        self._read_shapes([glyph for glyph in distinct if not glyph.text])
        texts: dict[int, str] = {}
        unknown = "•" if is_dingbat_font(self._font.name) else UNREADABLE
        for glyph in distinct:
            is_private = not glyph.is_own and glyph.code >= 0xE000
            texts |= dict.fromkeys(glyph.rows.tolist(), glyph.text or (chr(glyph.code) if is_private else unknown))
        return texts

    def _read_name(self, glyph: DistinctGlyph) -> None:
        """Give a glyph the text that its font's layout or its own name makes certain, or else what they suggest."""
        name, math, code = self._font.name, self._math, glyph.code
        if math and math.has_text_names:
            glyph.text = math.text_of_code(code) if glyph.is_own else math.corrected(chr(code))
        elif name == _OCR_FONT:
            glyph.text = chr(code) * chr(code).isprintable()
        elif not glyph.is_own:
            glyph.text = symbol_for(code, name) or ("" if _ICON_FONT.search(name) else text_of_adobe_code(code))
        if glyph.text:
            return
        program = read_font_program(self._data)
        texts = program.texts(code if glyph.is_own else None, glyph.outline) if program else set()
        texts = {math.corrections.get(text, text) for text in texts} if math else texts
        usual = (math.text_of_code(code) if math else symbol_for(code, name) or "") if glyph.is_own else ""
        if len(texts) == 1 and not is_dingbat_font(name):
            glyph.text = texts.pop()
        elif usual in texts and math:
            glyph.text = usual
        else:
            glyph.suggested = texts if texts and not is_dingbat_font(name) else {usual} - {""}

    def _read_shapes(self, distinct: list[DistinctGlyph]) -> None:
        """Give these glyphs the text that their shapes show. One that cannot be drawn keeps what is suggested."""
        for glyph in distinct:
            glyph.text = next(iter(glyph.suggested)) if len(glyph.suggested) == 1 else ""
        if not 0 < len(distinct) <= _MAX_DRAWN or not is_embedded(self._handle):
            return
        from octavo.sources.pdf.decoding.by_shape import read_by_shape  # most documents never need it, or Pillow

        if read_by_shape(self._glyphs, distinct, is_type3=not self._data) and not self._math:
            self._glyphs.restyle(np.flatnonzero(self._glyphs.font_handles == self._handle), math=True, italic=False)
        if self._math or is_pi_font(self._font.name):
            for glyph in distinct:
                glyph.text = "−" if glyph.text in ("–", "—") and glyph.text not in glyph.suggested else glyph.text


def _reads_as_ascii(codes: Ints) -> bool:
    """Whether the codes look like words when they are taken for ASCII, as in TeX's bitmap fonts."""
    lowercase = re.findall("[a-z]", "".join(map(chr, codes.tolist())))
    if len(lowercase) < max(_MIN_LOWERCASE, _MIN_LOWERCASE_SHARE * len(codes)):
        return False
    return _MIN_VOWEL_SHARE < sum(letter in "aeiou" for letter in lowercase) / len(lowercase) < _MAX_VOWEL_SHARE
