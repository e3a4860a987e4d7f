"""Joins the glyphs that together draw one character: a letter and its accent, a relation and its stroke."""

import unicodedata

import numpy as np

from octavo.sources.pdf.code_sets import CodeSet
from octavo.sources.pdf.glyphs import Glyphs

_ACCENTS = dict(
    zip(
        map(ord, "`^~¨¯´¸ˆˇˉˊˋ˘˙˚˛˜˝\u0338"),
        "\u0300\u0302\u0303\u0308\u0304\u0301\u0327\u0302\u030c\u0304\u0301\u0300\u0306\u0307\u030a\u0328\u0303\u030b\u0338",
        strict=True,
    )
)
_ACCENT_CODES = CodeSet(*_ACCENTS)
_DOTTED = {"ı": "i", "ȷ": "j", "|": "∣", "‖": "∥"}  # the forms that Unicode composes
_MAX_ACCENT_RISE = 0.5  # ems between the baselines of an accent and its letter: TeX raises one over a capital
_MAX_ACCENT_OFFSET = 0.4  # of a letter's width, between their centres
_MAX_ACCENTS = 500  # on a page: each is compared with every glyph

# TeX builds these from two glyphs that overlap. The first of "↦→" is only the bar, and of "↪→" only the hook.
_BUILT_SIGNS = {"↦→": "↦", "↪→": "↪", "←↩": "↩", "−→": "⟶", "←−": "⟵", "=⇒": "⟹", "⇐=": "⟸", "←→": "⟷", "⇐⇒": "⟺"}
_BUILT_SIGNS |= {"↦⟶": "⟼", "|=": "⊨", "▷◁": "⋈"}
_SIGN_PARTS = CodeSet(*map(ord, "".join(_BUILT_SIGNS)))
_MIN_JOINT = 0.05  # ems by which the two parts overlap
_MAX_JOINT_STEP = 0.05  # ems between their baselines


def compose(glyphs: Glyphs) -> Glyphs:
    """Return the glyphs with each composite character in one row."""
    glyphs = _compose_accents(glyphs)
    if any(font.math for font in glyphs.fonts):
        joined = _join_signs(glyphs)
        return glyphs if joined is glyphs else _join_signs(joined)  # ⟼ has three parts
    return glyphs


def _compose_accents(glyphs: Glyphs) -> Glyphs:
    """Join each accent to the letter under it, wherever in the page's order that was drawn."""
    codes, boxes = glyphs.codes, glyphs.boxes
    is_accent = _ACCENT_CODES.holds(codes)
    if not is_accent.any():
        return glyphs
    turns = glyphs.turns[glyphs.owners]
    sideways = turns % 2 == 1
    starts, ends = np.where(sideways, boxes[:, 1::2].T, boxes[:, ::2].T)
    baselines = np.where(sideways, *glyphs.origins[glyphs.owners].T)
    centers, reach = (starts + ends) / 2, (ends - starts) * _MAX_ACCENT_OFFSET * ~is_accent
    keep = np.ones(len(codes), bool)
    for row in np.flatnonzero(is_accent)[:_MAX_ACCENTS].tolist():
        offsets = np.abs(centers - centers[row])
        level = np.abs(baselines - baselines[row]) < _MAX_ACCENT_RISE * glyphs.sizes[glyphs.owners[row]]
        for base in sorted(np.flatnonzero((offsets < reach) & level).tolist(), key=offsets.__getitem__):
            letter = chr(codes[base])
            composed = unicodedata.normalize("NFC", _DOTTED.get(letter, letter) + _ACCENTS[int(codes[row])])
            if len(composed) == 1:
                codes[base], keep[row] = ord(composed), False
                if base == row + 1:
                    glyphs.spaces[base] = glyphs.spaces[row]
                break
    return glyphs if keep.all() else glyphs.take(keep)


def _join_signs(glyphs: Glyphs) -> Glyphs:
    codes, boxes = glyphs.codes, glyphs.boxes
    keep, is_part = np.ones(len(codes), bool), _SIGN_PARTS.holds(codes)
    for row in reversed(np.flatnonzero(is_part[:-1] & is_part[1:]).tolist()):
        owners = glyphs.owners[row : row + 2]
        size, step = glyphs.sizes[owners[0]], np.ptp(glyphs.origins[owners, 1])
        overlaps = boxes[row, 0] - _MIN_JOINT * size < boxes[row + 1, 0] < boxes[row, 2] - _MIN_JOINT * size
        sign = _BUILT_SIGNS.get(chr(codes[row]) + chr(codes[row + 1]))
        if sign and overlaps and step < _MAX_JOINT_STEP * size:
            codes[row], boxes[row, 2], keep[row + 1] = ord(sign), boxes[row + 1, 2], False
    return glyphs if keep.all() else glyphs.take(keep)
