"""Reads pdfium's text page into glyphs."""

import ctypes
import itertools
import math
from collections import defaultdict
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from octavo.schema.canvas import SLANTED, WHITE, Style
from octavo.sources.pdf import native
from octavo.sources.pdf.code_sets import CodeSet
from octavo.sources.pdf.fonts import Font, describe_font
from octavo.sources.pdf.glyphs import GUESSED_SPACE, NO_SPACE, REAL_SPACE, Glyphs
from octavo.sources.pdf.native import Bools, Floats, Ints
from octavo.sources.pdf.space import Transform

_PDFIUM_HYPHEN = 2  # at the end of a line
_NOT_IN_BULK = 0xFFFE  # stands for that hyphen, and for the code 0, when all the characters are asked for at once
_SOFT_HYPHEN = 0xAD  # some fonts map "-" to it
_STROKED = (pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE, pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE_CLIP)
_MAX_TILT = np.radians(5)  # text further from a quarter turn is slanted
_MIN_SHEAR = 0.15  # the sine of the lean of faked italics, which is usually 10 to 20 degrees
_BLANK = CodeSet(9, 10, 13, 0x20, 0xA0, range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x3000)
_IGNORED = CodeSet(range(0x200B, 0x2010), range(0x202A, 0x202F), 0x2060, 0xFE0E, 0xFE0F, 0xFEFF)

_MAX_BLANK_HEIGHT = 0.05  # points: what pdfium gives to a glyph that draws nothing
_MIN_FONT_SIZE = 0.5  # points: distances are divided by the size, so it is never 0
_TALL_GLYPH_PERCENTILE = 85  # of a font's glyph heights: capitals and ascenders
_TALL_GLYPH_HEIGHT = 0.75  # ems
_LETTER_HEIGHTS = (0.4, 2)  # stated ems: tall glyphs outside this range show that the stated size is wrong
_SIGN_HEIGHTS = (0.03, 4)  # at a usual size the font may hold only a minus, or only tall brackets
_USUAL_SIZES = (4, 30)  # points
_MIN_SOLID_OPACITY = 160  # of 255: more transparent text is faint, as a watermark is
_MIN_FAINT_LEVEL = 0xB0  # of the darkest channel: pale grey is faint
_MIN_WHITE_LEVEL = 0xF8  # white is not, since it usually stands on a dark fill


def read_glyphs(document: Any, text_page: Any, count: int, space: Transform) -> Glyphs | None:
    """Read a text page's `count` characters, or return None if none of them is visible."""
    codes = _read_codes(text_page, count)
    handles = native.ask_chars(native.char_object, text_page, range(count))
    corners = native.char_boxes(text_page, count)
    unmapped = (native.ask_chars(native.char_unmapped, text_page, range(count)) > 0) | (codes == 0)
    blank, ignored = _BLANK.holds(codes), _IGNORED.holds(codes)
    if unmapped.any():  # such a code says nothing: a glyph is a space if it draws nothing
        blank[unmapped], ignored[unmapped] = _draws_nothing(text_page, np.flatnonzero(unmapped)), False
    if not math.isfinite(corners.sum()):
        ignored |= ~np.isfinite(corners).all(axis=1)
    rows = np.flatnonzero(~(blank | ignored) & (handles != 0))
    if not len(rows):
        return None
    spaces = _spaces_before(rows, blank, has_width=corners[:, 0] != corners[:, 2])
    codes, boxes, handles = codes[rows], space.boxes(corners.take(rows, axis=0)), handles[rows]
    edges = _group_edges(handles[1:] != handles[:-1])
    starts = edges[:-1]
    owners = np.arange(len(starts)).repeat(edges[1:] - starts)
    firsts, objects = rows[starts].tolist(), handles[starts].tolist()

    unmapped = unmapped[rows]
    codes[((codes == _PDFIUM_HYPHEN) | (codes == _SOFT_HYPHEN)) & ~unmapped] = ord("-")

    matrices = native.ask_matrices(native.char_matrix, native.address(text_page), firsts)
    stated_sizes = native.ask_floats(native.text_size, objects, 1)
    angles, turns, sizes, sheared = _decompose_matrices(matrices, stated_sizes[:, 0], space)
    font_handles = native.ask(native.text_font, objects)
    fonts = {handle: describe_font(handle) for handle in set(font_handles.tolist())}
    for handle, font in fonts.items():
        if not font.name:
            _correct_type3_sizes(sizes, font_handles == handle, boxes, owners, turns)
    sizes = np.maximum(np.round(sizes, 1), _MIN_FONT_SIZE)
    style_ids, styled_fonts = _distinct_styles(objects, fonts, (font_handles, sizes, sheared))
    return Glyphs(
        document=document,
        text_page=text_page,
        space=space,
        codes=codes,
        indexes=rows,
        boxes=boxes,
        spaces=spaces,
        unmapped=unmapped,
        owners=owners,
        handles=handles[starts],
        font_handles=font_handles,
        frames=matrices[:, :4] * stated_sizes,
        origins=np.column_stack(space.points(matrices[:, 4], matrices[:, 5])),
        angles=angles,
        turns=turns,
        sizes=sizes,
        style_ids=style_ids,
        styles=[style for style, _ in styled_fonts],
        fonts=[font for _, font in styled_fonts],
    )


def _group_edges(differs: Bools) -> Ints:
    """Return where each group begins, and the last ends, given whether each row but the first begins one."""
    return np.flatnonzero(np.concatenate(([True], differs, [True])))


def _draws_nothing(text_page: Any, indexes: Ints) -> Bools:
    inks = native.char_inks(text_page, indexes.tolist())
    empty: Bools = np.abs(inks[:, 2:] - inks[:, :2]).min(axis=1) < _MAX_BLANK_HEIGHT
    return empty


def _spaces_before(rows: Ints, blank: Bools, has_width: Bools) -> Ints:
    """Return the kind of space before each of `rows`. The spaces that pdfium guesses at have no width."""
    blanks = np.flatnonzero(blank)
    following = rows.searchsorted(blanks)
    spaces = np.zeros(len(rows) + 1, np.int64)
    spaces[following] = GUESSED_SPACE
    spaces[following[has_width[blanks]]] = REAL_SPACE
    spaces[0] = NO_SPACE
    return spaces[:-1]


def _decompose_matrices(matrices: Floats, stated_sizes: Floats, space: Transform) -> tuple[Floats, Ints, Floats, Bools]:
    """Return each text object's angle, its quarter turns, its true size, and whether it is sheared."""
    a, b, c, d = matrices[:, :4].T
    if space.a > 0 and not matrices[:, 1:3].any() and (a * stated_sizes).min() > 0:  # all level, as on most pages
        count = len(a)
        sizes = np.abs(stated_sizes * (a * d)) / np.maximum(np.abs(a), 1e-9)
        return np.zeros(count), np.zeros(count, np.int64), sizes, np.zeros(count, bool)
    along_x, along_y = space.vectors(a * np.sign(stated_sizes), b * np.sign(stated_sizes))
    angles = np.arctan2(along_y, along_x)
    quarters = np.rint(angles / (np.pi / 2))
    turns = np.where(np.abs(angles - quarters * np.pi / 2) > _MAX_TILT, SLANTED, quarters % 4).astype(np.int64)
    stretch = np.maximum(np.hypot(a, b), 1e-9)
    sheared = np.abs(a * c + b * d) > _MIN_SHEAR * stretch * np.hypot(c, d)
    return angles, turns, np.abs(stated_sizes * (a * d - b * c)) / stretch, sheared


def _distinct_styles(
    objects: list[int], fonts: dict[int, Font], known: tuple[Ints, Floats, Bools]
) -> tuple[Ints, list[tuple[Style, Font]]]:
    """Return each object's index into the page's styles, and those styles.

    Some files split one font into many subsets, which count as one.
    """
    columns = (*known, native.ask(native.text_mode, objects), *native.ask_colors(native.fill_color, objects))
    edges = _group_edges(np.logical_or.reduce([column[1:] != column[:-1] for column in columns]))
    changes = zip(*[column[edges[:-1]].tolist() for column in columns], strict=True)
    raw_ids: defaultdict[tuple[Any, ...], int] = defaultdict(itertools.count().__next__)
    raw = list(map(raw_ids.__getitem__, changes))
    ids: dict[tuple[Style, Font], int] = {}
    merged = [ids.setdefault((_style(fonts[font], *rest), fonts[font]), len(ids)) for font, *rest in raw_ids]
    return np.array(merged)[raw].repeat(edges[1:] - edges[:-1]), list(ids)


def _read_codes(text_page: Any, count: int) -> Ints:
    """Return the code point of each character, at pdfium's own indexes."""
    buffer = np.zeros(2 * count + 1, np.uint16)
    written = pdfium.FPDFText_GetText(text_page, 0, count, native.pointer_to(buffer, ctypes.c_ushort))
    codes: Ints = buffer[:count].astype(np.int64)
    if written == count + 1 and codes.max() < 0xD800:
        return codes
    if written == count + 1 and not (codes >> 11 == 0xD800 >> 11).any():
        if len(doubtful := np.flatnonzero(codes == _NOT_IN_BULK)):
            codes[doubtful] = native.ask_chars(native.char_code, text_page, doubtful.tolist())
        return codes
    # The bulk call drops control codes and splits astral characters, so its indexes cannot be trusted.
    codes = native.ask_chars(native.char_code, text_page, range(count))
    pairs = np.flatnonzero((codes[:-1] >> 10 == 0xD800 >> 10) & (codes[1:] >> 10 == 0xDC00 >> 10))
    codes[pairs] = 0x10000 + ((codes[pairs] & 0x3FF) << 10) + (codes[pairs + 1] & 0x3FF)
    codes[pairs + 1] = 0xFEFF
    codes[(codes >> 11 == 0xD800 >> 11) | (codes > 0x10FFFF) | (codes == 0xFFFF)] = 0xFFFD
    return codes


def _correct_type3_sizes(sizes: Floats, in_font: Bools, boxes: Floats, owners: Ints, turns: Ints) -> None:
    """Rescale the sizes of one Type 3 font, in place, if its glyphs contradict them.

    Such a font may be drawn at any scale.
    """
    rows = in_font[owners]
    sideways = turns[owners[rows]] % 2 == 1
    heights = np.where(sideways, boxes[rows, 2] - boxes[rows, 0], boxes[rows, 3] - boxes[rows, 1])
    ratio = float(np.percentile(heights / np.maximum(sizes[owners[rows]], 1e-6), _TALL_GLYPH_PERCENTILE))
    is_usual = _USUAL_SIZES[0] < np.median(sizes[in_font]) < _USUAL_SIZES[1]
    low, high = _SIGN_HEIGHTS if is_usual else _LETTER_HEIGHTS
    if ratio > 0 and not low < ratio < high:
        sizes[in_font] *= ratio / _TALL_GLYPH_HEIGHT


def _style(font: Font, size: float, sheared: bool, mode: int, color: int, opacity: int) -> Style:
    return Style(
        size=size,
        font=font.family,
        bold=font.bold or mode in _STROKED,
        italic=font.italic or (sheared and not font.math),
        mono=font.mono,
        math=font.math,
        color=0 if mode in (*_STROKED, pdfium.FPDF_TEXTRENDERMODE_STROKE) and color == WHITE else color,
        faint=opacity < _MIN_SOLID_OPACITY or _MIN_FAINT_LEVEL <= min(color.to_bytes(3)) < _MIN_WHITE_LEVEL,
        invisible=mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE or opacity == 0,
    )
