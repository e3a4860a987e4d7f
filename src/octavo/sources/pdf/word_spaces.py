"""Decides where the spaces between words are. Distances are in ems."""

import numpy as np

from octavo.sources.pdf.code_sets import CodeSet
from octavo.sources.pdf.glyphs import GUESSED_SPACE, NEVER_SPACE, REAL_SPACE, Glyphs, of_previous
from octavo.sources.pdf.native import Bools, Floats, Ints

_SURE_SPACE = 0.19  # a gap that parts words with no other evidence; a normal space is 0.25 or more
_MIN_GUESSED_SPACE = 0.07  # the gap that confirms a space which pdfium guessed
_MIN_REAL_SPACE = 0.02  # the gap that confirms a space character; some files draw over theirs
_SPACE_KERNING = 0.06  # how much narrower a space is beside A, T, V, W or Y

_OVERHANGS = np.zeros(0x80)  # how far a glyph's box reaches into the space beside it; twice that in italics
_OVERHANGS[[ord(letter) for letter in "fjy"]] = 0.08, 0.03, 0.02
_KERN_WITH_SPACE = CodeSet(*b"ATVWY")
_LETTERS = CodeSet(*(code for code in range(0x530) if chr(code).isalpha()))  # Latin, Greek and Cyrillic

_NEIGHBOURS = np.array([*range(-7, 0), *range(1, 8)])  # the gaps with which a doubtful one is compared
_MIN_NEIGHBOURS = 4  # of them, between letters of its own line and style
_MIN_DOUBTFUL_GAP, _MAX_DOUBTFUL_GAP = 0.04, 0.26
_MIN_NARROW_SPACE = 0.125  # beyond the usual gap between the letters around it: kerning adds less
_MIN_TRACKING = 0.03  # a smaller usual gap is rounding

_MAX_TRACKING = 0.75  # between the letters of one word
_MAX_TRACKED_WORD_GAP = 1.5  # a wider gap ends the tracked stretch
_MIN_TRACKED_LETTERS = 4  # in a row; fewer may be words of one letter
_MIN_TRACKED_SHARE = 0.7  # of a stretch's glyphs
_TRACKED_WORD_MARGIN = 0.15  # how much wider than the usual gap a word gap is

_MIN_STEM = 4  # letters before a detached last one
_MAX_ANCHOR_GAP = 0.34
_SAME_SPACE = 0.008  # the spaces of one line of text agree to within this


def find_spaces(glyphs: Glyphs, gaps: Floats, same_line: Bools, latin: Bools, upright: Bools) -> Bools:
    """Return whether a space comes before each glyph.

    `gaps` is the room before each, `latin` is false beside CJK characters, and `upright` is false for slanted text.
    """
    letters = _LETTERS.holds(glyphs.codes)
    style_ids = glyphs.style_ids[glyphs.owners]
    continued = same_line & upright  # in the style of the glyph before
    continued[1:] &= style_ids[1:] == style_ids[:-1]
    between_letters = continued & letters & ~glyphs.has_style("math")
    between_letters[1:] &= letters[:-1]
    spaced = _plain_spaces(glyphs, gaps, latin & upright, latin)
    _weigh_against_neighbours(spaced, gaps, glyphs, continued & latin, between_letters)
    _close_letterspacing(spaced, gaps, same_line & latin, letters, glyphs)
    if any(style.bold for style in glyphs.styles):
        _attach_last_letters(spaced, gaps, same_line, between_letters, glyphs)
    return spaced


def _plain_spaces(glyphs: Glyphs, gaps: Floats, measurable: Bools, latin: Bools) -> Bools:
    """Judge each gap alone.

    A space character counts if it leaves a gap. A gap counts by itself, except in CJK text, often spread out.
    """
    italic, kerned = glyphs.has_style("italic"), _KERN_WITH_SPACE.holds(glyphs.codes)
    overhang, room = _OVERHANGS.take(glyphs.codes, mode="clip"), np.zeros(len(gaps))
    if italic.any():
        overhang *= 1 + italic
        room = overhang * italic / 2
    room[1:] += overhang[:-1]
    room += gaps
    narrowed = (kerned | of_previous(kerned)) & (glyphs.codes < 0x7F)
    sloped = italic | of_previous(italic)  # only then can an overhang hide more than the space
    is_wide = (gaps > _SURE_SPACE) | (narrowed & (gaps > _SURE_SPACE - _SPACE_KERNING))
    spaced: Bools = (glyphs.spaces == REAL_SPACE) & (room > _MIN_REAL_SPACE) & (sloped | (gaps > 0))
    spaced |= latin & (glyphs.spaces == GUESSED_SPACE) & (room > _MIN_GUESSED_SPACE)
    spaced |= measurable & is_wide & (glyphs.spaces != NEVER_SPACE)
    return spaced


def _weigh_against_neighbours(
    spaced: Bools, gaps: Floats, glyphs: Glyphs, continued: Bools, between_letters: Bools
) -> None:
    """Judge again, in place, each narrow gap that holds no space character, by how far apart the letters near it are.

    Tight type has narrow spaces, and loose type has gaps inside its words.
    """
    unwritten = (glyphs.spaces != REAL_SPACE) & (glyphs.spaces != NEVER_SPACE)
    rows = np.flatnonzero(continued & unwritten & (gaps > _MIN_DOUBTFUL_GAP) & (gaps < _MAX_DOUBTFUL_GAP))
    if not len(rows):
        return
    usual = _usual_gaps(rows, gaps, continued, between_letters)
    stands_out = gaps[rows] - usual > _MIN_NARROW_SPACE
    spaced[rows[stands_out & between_letters[rows]]] = True
    is_tracked = (usual > _MIN_TRACKING) & (usual < _SURE_SPACE)
    spaced[rows[is_tracked & ~stands_out]] = False


def _usual_gaps(rows: Ints, gaps: Floats, continued: Bools, between_letters: Bools) -> Floats:
    """Return the median gap between the letters near each row, or NaN where there are too few."""
    edges = np.append(np.flatnonzero(~continued), len(gaps))  # of the stretches in one line and style
    stretches = edges.searchsorted(rows)[:, None]
    near = np.minimum(rows[:, None] + _NEIGHBOURS, len(gaps) - 1)
    nearby = gaps.take(near, mode="clip")
    counted = between_letters.take(near, mode="clip") & (near >= edges[stretches - 1]) & (near < edges[stretches])
    counted &= nearby > -_SURE_SPACE  # the letters of a ligature share one box
    counts = counted.sum(axis=1)
    ordered = np.sort(np.where(counted, nearby, np.inf), axis=1)
    return np.where(counts >= _MIN_NEIGHBOURS, ordered[np.arange(len(rows)), (counts - 1) // 2], np.nan)


def _close_letterspacing(spaced: Bools, gaps: Floats, in_line: Bools, letters: Bools, glyphs: Glyphs) -> None:
    """Remove the spaces inside t r a c k e d words, in place: only gaps wider than the rest part words."""
    apart = spaced & in_line & letters & (gaps < _MAX_TRACKING)
    if not (apart[3:] & apart[2:-1] & apart[1:-2] & apart[:-3]).any():
        return
    stretches = np.flatnonzero(
        np.diff(spaced & in_line & (gaps < _MAX_TRACKED_WORD_GAP), prepend=False, append=False)
    ).reshape(-1, 2)
    for start, stop in stretches.tolist():
        font = glyphs.fonts[glyphs.style_ids[glyphs.owners[start]]]
        is_enough = apart[start:stop].sum() >= max(_MIN_TRACKED_LETTERS, _MIN_TRACKED_SHARE * (stop - start))
        if is_enough and not (font.math or font.mono):
            spaced[start:stop] = gaps[start:stop] > np.median(gaps[start:stop]) + _TRACKED_WORD_MARGIN


def _attach_last_letters(spaced: Bools, gaps: Floats, same_line: Bools, between_letters: Bools, glyphs: Glyphs) -> None:
    """Remove, in place, the space before a bold heading's last letter, if that letter was placed apart from the rest.

    A link's anchor inside a word cuts it in two, and some converters from HTML then put a space in the cut.
    """
    codes, owners = glyphs.codes, glyphs.owners
    is_last = np.ones(len(codes), bool)
    is_last[:-1] = ~same_line[1:] | (gaps[1:] > _MAX_TRACKED_WORD_GAP)
    rows = np.flatnonzero(is_last & spaced & between_letters & (codes >= ord("a")) & (gaps < _MAX_ANCHOR_GAP))
    for row in rows[rows >= _MIN_STEM].tolist():
        stem = slice(row - _MIN_STEM + 1, row)
        is_word = between_letters[stem].all() and not spaced[stem].any()
        if is_word and owners[row] != owners[row - 1] and glyphs.styles[glyphs.style_ids[owners[row]]].bold:
            line = slice(int(np.flatnonzero(~same_line[:row])[-1]) + 1, row)
            spaced[row] = (np.abs(gaps[line][spaced[line]] - gaps[row]) < _SAME_SPACE).any()
