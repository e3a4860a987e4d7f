"""Small marks that the models miss or misread: checkboxes, bullets, dashes and lone characters."""

from collections.abc import Callable

import cv2
import numpy as np
from msgspec.structs import replace

from octavo.canvas import Rect, bounds
from octavo.ocr.pixels import Image, blobs, grown, morph, window
from octavo.ocr.strips import Strip
from octavo.ocr.words import TextLine, Word
from octavo.prose import has_cjk

_BOX_SIDES = (0.5, 2.0)
_TICKED = 0.06  # the share of a box's inside that is inked
_BOX_READINGS = "□☐☑☒■√✓✔×"
_LOOK_ALIKES = "口囗区凶冈回図ロXxD0OoV[]"
_MOST_STRAYS = 80


def _ink(shades: Image, rules: Image, em: float) -> Image:
    paper = morph(shades, cv2.MORPH_CLOSE, 0.7 * em, 0.7 * em)
    return (shades < cv2.convertScaleAbs(paper, alpha=0.74)).view(np.uint8) & ~rules


def add_checkboxes(lines: list[TextLine], shades: Image, rules: Image, em: float) -> list[Rect]:
    """Put ☐ or ☑ in place of whatever was read on each box. Gives the boxes."""
    ink = _ink(shades, rules, em)
    side = _BOX_SIDES[0] * em
    straight = morph(ink, cv2.MORPH_OPEN, side, 1) | morph(ink, cv2.MORPH_OPEN, 1, side)
    boxes = []
    for box in _squares(straight, ink, em):
        crossed = [
            line for line in lines if abs(line.baseline - box.center_y) < 2 * em and bounds(line.words).touches(box)
        ]
        read = [(line, word, i) for line in crossed for word in line.words for i in _characters_on(word, box)]
        if not all(_may_be_box(line, word, index) for line, word, index in read):
            continue
        ticked = ink[window(box, -0.22 * box.width)].mean()
        if ticked > 0.9:
            continue
        for line in crossed:
            line.words = [part for word in line.words for part in _without(word, _characters_on(word, box))]
        lines[:] = [line for line in lines if line.words]
        lines.append(_mark("☑" if ticked > _TICKED else "☐", box, lines, em))
        boxes.append(grown(box, 0.3 * em))
    return boxes


def _squares(straight: Image, ink: Image, em: float) -> list[Rect]:
    squares = []
    for place in blobs(straight):
        if min(place.width, place.height) < max(_BOX_SIDES[0] * em, 8) or max(place.width, place.height) > 3 * em:
            continue
        # A tick may overshoot, so the sides are the first and last rows and columns that are mostly ink.
        patch = straight[window(place)]
        length = 0.72 * min(patch.shape)
        rows, columns = (np.flatnonzero(patch.sum(axis=axis) > length) for axis in (1, 0))
        if len(rows) < 2 or len(columns) < 2:
            continue
        box = Rect(place.left + columns[0], place.top + rows[0], place.left + columns[-1] + 1, place.top + rows[-1] + 1)
        box = Rect(*map(float, box.box))
        if _BOX_SIDES[0] * em <= box.width <= _BOX_SIDES[1] * em and abs(box.width - box.height) < 0.18 * box.width:
            frame, edge = ink[window(box)], max(round(0.13 * box.width), 2)
            sides = frame[:edge], frame[-edge:], frame.T[:edge], frame.T[-edge:]
            if min(side.any(axis=0).mean() for side in sides) > 0.88:
                squares.append(box)
    return squares


def _characters_on(word: Word, box: Rect) -> list[int]:
    if word.overlap_y(box) < 0.3 * min(word.height, box.height):
        return []
    centers = word.edges.mean(axis=1)
    return np.flatnonzero((box.left < centers) & (centers < box.right)).tolist()


def _may_be_box(line: TextLine, word: Word, index: int) -> bool:
    """口 is also a character, and 0 and D are nearly square in some faces."""
    character = word.text[index]
    if character in _BOX_READINGS:
        return True
    if has_cjk(character) and sum(map(bool, map(has_cjk, line.text))) > 1:
        return character in _LOOK_ALIKES and word.confidence < 0.8
    return (len(word.text) == 1 or (not index and word.confidence < 0.9)) and (
        character in _LOOK_ALIKES[:-6] or word.confidence < 0.8
    )


def _without(word: Word, indexes: list[int]) -> list[Word]:
    if not indexes:
        return [word]
    parts = ((0, indexes[0], word.spaced), (indexes[-1] + 1, len(word.text), True))
    return [
        replace(
            word,
            left=float(word.edges[start, 0]),
            right=float(word.edges[stop - 1, 1]),
            text=word.text[start:stop],
            edges=word.edges[start:stop],
            spaced=spaced,
        )
        for start, stop, spaced in parts
        if start < stop
    ]


def _neighbour(place: Rect, lines: list[TextLine]) -> TextLine | None:
    level = [line for line in lines if line.baseline - line.size < place.center_y < line.baseline + 0.1 * line.size]
    return max(level, key=lambda line: max(word.overlap_x(place) for word in line.words), default=None)


def _mark(character: str, place: Rect, lines: list[TextLine], em: float) -> TextLine:
    """It takes the baseline and the size of the nearest text on its row."""
    word = Word(*place.box, character, np.array([[place.left, place.right]], float), 1.0)
    near = _neighbour(place, lines)
    return TextLine([word], near.baseline if near else place.center_y + 0.3 * em, near.size if near else em)


def find_strays(
    shades: Image,
    known: list[Rect],
    rules: Image,
    em: float,
    lines: list[TextLine],
    read: Callable[[Strip], TextLine | None],
) -> list[TextLine]:
    """Ink the size of a character, which stands by itself and which nothing else accounts for."""
    ink = _ink(shades, morph(rules, cv2.MORPH_DILATE, 3, 3), em)
    for place in known:
        ink[window(place, 0.1 * em)] = 0
    parts = [place for place in blobs(morph(ink, cv2.MORPH_CLOSE, 0.3 * em, 3)) if place.area > 0.015 * em**2]
    parts = [place for place in parts if place.height < 1.2 * em and place.width < 3 * em]
    strays = []
    for place in parts if len(parts) <= _MOST_STRAYS else ():
        near, solid = _neighbour(place, lines), float(ink[window(place)].mean()) > 0.66
        if near and solid and _is_bullet(place, near):
            strays.append(_mark("•", place, [near], em))
        elif near and solid and _is_dash(place, near):
            strays.append(_mark("-" if place.width < 0.6 * near.size else "—", place, [near], em))
        elif place.height > 0.42 * em and not solid:
            line = read(Strip(*grown(place, 0.25 * place.height).box))
            if line and line.confidence > 0.9 and line.contrast > 0.35 and (line.text.isalnum() or line.text in "$%"):
                strays.append(line)
    return strays


def _is_bullet(place: Rect, line: TextLine) -> bool:
    is_dot = 0.17 < place.width / line.size < 0.7 and abs(place.width - place.height) < 0.25 * place.width + 1
    return (
        is_dot
        and 0 < line.words[0].left - place.right < 3 * line.size
        and place.center_y < line.baseline - 0.15 * line.size
    )


def _is_dash(place: Rect, line: TextLine) -> bool:
    is_bar = 0.22 < place.width / line.size < 1.2 and place.height < min(0.17 * line.size + 1, 0.6 * place.width)
    return is_bar and 0.12 < (line.baseline - place.center_y) / line.size < 0.5
