"""Finds and reads the formulas of a scan, step by step."""

import re
from typing import NamedTuple

import numpy as np

from octavo.math.page import Formula, find_formulas
from octavo.math.symbols import Symbol
from octavo.ocr.formulas.bars import as_minus
from octavo.ocr.formulas.glyphs import GlyphReader
from octavo.ocr.formulas.grammar import is_well_formed
from octavo.ocr.formulas.hints import Hints
from octavo.ocr.formulas.network import CLASSES, Viewer
from octavo.ocr.formulas.pieces import EM, Piece, find_pieces, ink_cover, with_faint_ink, without_grain
from octavo.ocr.formulas.prose import split_prose
from octavo.ocr.formulas.signs import type_size
from octavo.ocr.formulas.strays import parts_around, with_strays
from octavo.ocr.formulas.symbols import to_symbols
from octavo.ocr.pixels import Image, grey
from octavo.ocr.scan import Scan
from octavo.schema.geometry import Rect, scaled

_MIN_EM = 15  # pixels: in smaller type the scripts cannot be read
_MAX_PIXELS = 40e6  # of the scaled page
_SAMPLE = 96  # pieces that are measured for the size of the type
_MIN_SAMPLE, _MIN_SAMPLE_SURENESS, _SAMPLE_QUANTILE = 8, 0.5, 0.6  # the last is high, to pass over the scripts
_MAX_SIZE_ERROR = 0.06
_UNREAD_WEIGHT = 0.25  # of a glyph in an unread formula, against one in a formula that was read
_MIN_UNSEEN = 4  # glyphs of a formula where the recognizer found nothing
_NUMBER, _SURE_NUMBER = re.compile(r"\d[\d.,]+"), 0.9
_MAX_PIECES = 5000  # more are a halftone or dirt

# In ems.
_MAX_HEIGHT, _MAX_WIDTH = 9, 35  # of a bracket, and of a bar
_MAX_INK = 0.3  # of a large piece, spread along its width and its height
_MIN_PICTURE_HEIGHT = 7  # a lower picture may be a formula that the line detector passed over


class Reading(NamedTuple):
    """The formulas of a scan, and all the symbols that they were told from. Both are in points."""

    formulas: list[Formula]
    symbols: list[Symbol]


def read_formulas(scan: Scan) -> Reading:
    """Return the formulas in a scan that has been read by OCR."""
    luma = grey(scan.image)
    em = type_size(scan)
    if em < _MIN_EM or luma.size * (EM / em) ** 2 > _MAX_PIXELS:
        return Reading([], [])
    cover, pieces = _ink(luma, em)
    if abs((ratio := _measured_size(cover, pieces) / EM) - 1) > _MAX_SIZE_ERROR:  # formulas mislead the recognizer
        cover, pieces = _ink(luma, em := em * ratio)
    zoom = EM / em
    unit = zoom * scan.scale  # pixels to a point
    pictures = [Rect(*scaled(picture, unit)) for picture in scan.canvas.pictures]
    pictures = [picture for picture in pictures if picture.height > _MIN_PICTURE_HEIGHT * EM]
    words, pieces = split_prose(scan.lines, with_faint_ink(pieces, cover), zoom)
    pieces = [piece for piece in pieces if not any(picture.holds(piece) for picture in pictures)]
    if len(pieces) > _MAX_PIECES:
        return Reading([], [])
    symbols, bars = to_symbols(GlyphReader(cover, Hints(scan.lines, zoom)).read(pieces), words, zoom)
    for symbol in symbols:
        symbol.left, symbol.top, symbol.right, symbol.bottom = map(float, scaled(symbol, 1 / unit))
        symbol.baseline, symbol.size = float(symbol.baseline / unit), float(symbol.size / unit)
    bars = [Rect(*map(float, scaled(bar, 1 / unit))) for bar in bars]
    formulas = _parsed(symbols, bars, float(EM / unit))
    formulas = [formula for formula in formulas if _is_print(formula, scan)]
    # Where most are unread, the print is too poor or is no mathematics, and the few that were read are chance.
    sizes = [len(formula.sources) * (1 if formula.latex else -_UNREAD_WEIGHT) for formula in formulas]
    return Reading(formulas if sum(sizes) > 0 else [], symbols)


def _parsed(symbols: list[Symbol], bars: list[Rect], em: float) -> list[Formula]:
    """Return the formulas. A short bar that proves to be no fraction's is added to the symbols, as a minus sign."""
    formulas = find_formulas(symbols, bars, em)
    used = {source for formula in formulas for source in formula.sources}
    spare = [bar for bar in bars if bar not in used and not parts_around(bar, symbols, em)]
    if signs := {bar: sign for bar in spare if (sign := as_minus(bar, symbols, em))}:
        symbols += signs.values()
        bars = [bar for bar in bars if bar not in signs]
        formulas = find_formulas(symbols, bars, em)
    formulas = with_strays(formulas, symbols, bars, em)
    for formula in formulas:
        if formula.latex and not is_well_formed(formula.tree):
            formula.spoil([])
    return formulas


def _is_print(formula: Formula, scan: Scan) -> bool:
    """Return whether a formula is no scribble, ornament or misread number, by what the recognizer saw there."""
    symbols = [source for source in formula.sources if isinstance(source, Symbol)]
    if len(symbols) < len(formula.sources):  # it has a bar
        return True
    place = Rect(*scaled(formula.place, scan.scale))
    seen = [word for line in scan.lines for word in line.words if place.touches(word)]
    if not seen:
        return bool(formula.latex) and len(symbols) >= _MIN_UNSEEN
    is_number = len(seen) == 1 and _NUMBER.fullmatch(seen[0].text) and seen[0].confidences.min() > _SURE_NUMBER
    is_level = len({symbol.baseline for symbol in symbols}) == 1
    return not (is_number and is_level and len(symbols) <= len(seen[0].text))


def _ink(luma: Image, em: float) -> tuple[Image, list[Piece]]:
    cover = without_grain(ink_cover(luma, em))
    return cover, list(filter(_may_be_type, find_pieces(cover)))


def _may_be_type(piece: Piece) -> bool:
    """Return whether a piece is no frame, drawing or patch of a picture. A long one is a bar, with a little on it."""
    if piece.height > _MAX_HEIGHT * EM or piece.width > _MAX_WIDTH * EM:
        return False
    return min(piece.width, piece.height) < EM or piece.mass < _MAX_INK * EM * (piece.width + piece.height)


def _measured_size(cover: Image, pieces: list[Piece]) -> float:
    """Return the size of the page's letters and digits as the network measures it."""
    likely = [piece for piece in pieces if EM / 4 < piece.height < 1.5 * EM and piece.width < 1.5 * EM]
    guesses = Viewer(cover).guesses(likely[:: len(likely) // _SAMPLE + 1])
    named = [
        (CLASSES[guess.classes.argmax()], guess) for guess in guesses if guess.classes.max() > _MIN_SAMPLE_SURENESS
    ]
    sizes = [guess.size for name, guess in named if len(name) == 1 and name.isalnum()]
    return float(np.quantile(sizes, _SAMPLE_QUANTILE)) if len(sizes) >= _MIN_SAMPLE else EM
