"""Groups glyphs into runs."""

import numpy as np

from octavo.schema.canvas import ASCENT, DESCENT, SLANTED, Run
from octavo.sources.pdf.code_sets import CodeSet
from octavo.sources.pdf.glyphs import NEVER_SPACE, REAL_SPACE, Glyphs, enclosing_boxes, of_previous
from octavo.sources.pdf.native import Bools, Floats, Ints
from octavo.sources.pdf.word_spaces import find_spaces

# Distances are in ems.
_RUN_GAP = 0.45  # a wider gap may part two cells or columns, so it ends the run
_WIDE_SPACE = 0.32  # added to the run gap where a space is that much wider: typewriter and CJK fonts
_BASELINE_SHIFT = 0.1  # a larger one begins another line, or a superscript
_MAX_BACKSTEP = 0.3  # a glyph may begin this far before the last one, as an accent does
_MAX_JOINED_GAP = 1.5  # the longest stretched join inside an Arabic word
_COLUMN_STEP = 1.2  # twice the sideways move that begins another column of vertical text
_MAX_VERTICAL_DRIFT = 0.3  # sideways, from one glyph to the next
_MIN_VERTICAL_STEP = 0.5
_MAX_VERTICAL_STEP = 1.14  # lines of one character each, as in a narrow cell, are set further apart

_WIDE = CodeSet(range(0x2E80, 0xA000), range(0xFE30, 0xFE50), range(0xFF00, 0x10000))  # full-width CJK characters
_LOWERCASE = CodeSet(range(ord("a"), ord("z") + 1))


def glyphs_to_runs(glyphs: Glyphs, width: float, height: float) -> list[Run]:
    """Group consecutive glyphs of one style and baseline into runs, on a page of this size."""
    count = len(glyphs.codes)
    if not count:
        return []
    sizes, style_ids = glyphs.sizes[glyphs.owners], glyphs.style_ids[glyphs.owners]
    wide = _WIDE.holds(glyphs.codes)
    turns, starts, ends, baselines = _along_the_line(glyphs, wide, sizes, width, height)

    gaps = np.zeros(count)
    gaps[1:] = (starts[1:] - ends[:-1]) / sizes[1:]
    same_line = np.zeros(count, bool)
    same_line[1:] = (np.abs(baselines[1:] - baselines[:-1]) < _BASELINE_SHIFT * sizes[1:]) & (turns[1:] == turns[:-1])
    same_line[1:] &= starts[1:] > starts[:-1] - _MAX_BACKSTEP * sizes[1:]
    after_wide = of_previous(wide)
    latin = ~(wide | after_wide)
    spaced = find_spaces(glyphs, gaps, same_line, latin, turns != SLANTED)

    lowercase = _LOWERCASE.holds(glyphs.codes)
    is_justified = lowercase & of_previous(lowercase) & (glyphs.spaces == REAL_SPACE)
    roomy = glyphs.has_style("mono") | is_justified | (wide & after_wide) | (turns == SLANTED) | (latin & ~spaced)
    is_apart = (gaps > _RUN_GAP + _WIDE_SPACE) | ((gaps > _RUN_GAP) & ~roomy)
    breaks = ~same_line | (is_apart & ((glyphs.spaces != NEVER_SPACE) | (gaps > _MAX_JOINED_GAP)))
    breaks[1:] |= style_ids[1:] != style_ids[:-1]
    firsts = np.flatnonzero(breaks)
    text, edges, places = _with_spaces(glyphs.codes, starts, ends, np.flatnonzero(spaced & ~breaks), firsts)

    boxes = enclosing_boxes(glyphs.boxes, firsts)
    _normalise_heights(boxes, turns[firsts], baselines[firsts], sizes[firsts], width, height)
    offsets = places.tolist()
    columns = (boxes, baselines[firsts], style_ids[firsts], spaced[firsts], turns[firsts])
    rows = zip(offsets, [*offsets[1:], len(text)], *(column.tolist() for column in columns), strict=True)
    styles = glyphs.styles
    return [
        Run(left, top, right, bottom, text[start:stop], baseline, styles[style], edges[start:stop], start, space, turn)
        for start, stop, (left, top, right, bottom), baseline, style, space, turn in rows
    ]


def _with_spaces(codes: Ints, starts: Floats, ends: Floats, spaced: Ints, firsts: Ints) -> tuple[str, Floats, Ints]:
    """Return the text with a space before each of `spaced`, each character's edges, and where `firsts` are in it."""
    counts = np.ones(len(codes), np.int64)
    counts[spaced] = 2
    sources, spaces = np.arange(len(codes)).repeat(counts), spaced + np.arange(len(spaced))
    characters, lefts, rights = codes.astype(np.uint32)[sources], starts[sources], ends[sources]
    characters[spaces], lefts[spaces], rights[spaces] = ord(" "), ends[spaced - 1], starts[spaced]
    return characters.tobytes().decode("utf-32"), np.array((lefts, rights)).T, firsts + spaced.searchsorted(firsts)


def _along_the_line(
    glyphs: Glyphs, wide: Bools, sizes: Floats, width: float, height: float
) -> tuple[Ints, Floats, Floats, Floats]:
    """Return each glyph's turn, and its start, end and baseline when turned to read from left to right."""
    left, top, right, bottom = glyphs.boxes.T
    x, y = glyphs.origins.T.take(glyphs.owners, axis=1)
    turns = glyphs.turns[glyphs.owners]
    if wide.any() and (stacked := _is_vertical(glyphs, wide & (turns == 0), sizes)).any():
        turns = np.where(stacked, 1, turns)
        column = np.cumsum(np.abs(np.diff(left + right, prepend=0)) > _COLUMN_STEP * sizes)
        middle = np.bincount(column, (left + right) / 2)[column] / np.bincount(column)[column]
        x = np.where(stacked, middle - sizes * (ASCENT - DESCENT) / 2, x)
    if not turns.any():
        return turns, left, right, y
    cos, sin = np.cos(glyphs.angles)[glyphs.owners], np.sin(glyphs.angles)[glyphs.owners]
    slant = (left + right) / 2 * cos + (top + bottom) / 2 * sin
    starts = np.choose(turns, (left, top, width - right, height - bottom, slant - sizes / 4))
    ends = np.choose(turns, (right, bottom, width - left, height - top, slant + sizes / 4))
    return turns, starts, ends, np.choose(turns, (y, width - x, height - y, x, y * cos - x * sin))


def _is_vertical(glyphs: Glyphs, candidates: Bools, sizes: Floats) -> Bools:
    """Whether each glyph is vertical writing: one of three or more upright CJK glyphs, each right under the last."""
    middles = (glyphs.boxes[:, :2] + glyphs.boxes[:, 2:]).T
    across, down = (middles[:, 1:] - middles[:, :-1]) / 2 / sizes[1:]
    is_below = (np.abs(across) < _MAX_VERTICAL_DRIFT) & (down > _MIN_VERTICAL_STEP) & (down < _MAX_VERTICAL_STEP)
    steps = candidates[1:] & candidates[:-1] & is_below
    stacked = np.zeros(len(sizes), bool)
    inner = np.flatnonzero(steps[1:] & steps[:-1]) + 1
    stacked[inner - 1] = stacked[inner] = stacked[inner + 1] = True
    return stacked


def _normalise_heights(
    boxes: Floats, turns: Ints, baselines: Floats, sizes: Floats, width: float, height: float
) -> None:
    """Give each run's box the height of its type, in place, whatever metrics its font declares."""
    top, bottom = baselines - ASCENT * sizes, baselines + DESCENT * sizes
    if not turns.any():
        boxes[:, 1], boxes[:, 3] = top, bottom
        return
    for turn, axis, low, high in (
        (0, 1, top, bottom),
        (1, 0, width - bottom, width - top),
        (2, 1, height - bottom, height - top),
        (3, 0, top, bottom),
    ):
        if (rows := turns == turn).any():
            boxes[rows, axis], boxes[rows, axis + 2] = low[rows], high[rows]
