"""Lays a reading over its ink, to learn where each word stands and how it is set."""

import re
from itertools import pairwise

import cv2
import numpy as np
from msgspec import Struct

from octavo.canvas import Rect
from octavo.ocr.engine import Reading
from octavo.ocr.ink import Ink
from octavo.ocr.pixels import Reals, stretches
from octavo.prose import has_cjk

# In ems, averaged over common faces.
_ASCENDER, _CAPITAL, _X_HEIGHT, _HAN_HEIGHT, _HAN_DESCENT = 0.71, 0.685, 0.48, 0.91, 0.1
_WORD_GAP, _SURE_GAP, _CJK_GAP = 0.26, 0.55, 0.6
_RAISED = 0.24

_TALL = re.compile("[bdfhkl]")
_CAPITALS = re.compile("[A-Z0-9]")
_SMALL = re.compile("[acemnorsuvwxz]")
_ON_BASELINE = re.compile("[a-ehik-or-xzA-IK-PR-Z0-9]")
_HAN = re.compile("(?![一二三口曰工])[\u4e00-\u9fff]")
_MAY_BE_RAISED = re.compile(r"[\d*†‡]|[a-ehin]")
_OPENING, _CLOSING = "（《〈【「『", "，。、；：？！）》〉】」』"
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


class Word(Rect, eq=False):
    """Between spaces, or in Chinese between punctuation marks. The box is that of its ink."""

    text: str
    edges: Reals
    confidence: float
    spaced: bool = True
    raised: bool = False
    mass: float = 0  # of its ink
    outline: float = 0  # the length of the ink's edge; twice the mass over this is the width of a stroke
    slant: float = 0


class TextLine(Struct, eq=False):
    words: list[Word]
    baseline: float
    size: float
    support: int = 0  # how many characters showed the size
    contrast: float = 1
    color: int = 0
    wobble: float = 0  # how far its characters stray from one baseline and one size, in ems
    pitch: float = 0  # of its characters, if that is fixed

    @property
    def text(self) -> str:
        return "".join(" " * word.spaced + word.text for word in self.words).strip()

    @property
    def confidence(self) -> float:
        return float(np.average([w.confidence for w in self.words], weights=[len(w.text) for w in self.words]))


def measure_line(reading: Reading, ink: Ink) -> TextLine | None:
    rows = [index for index, character in enumerate(reading.text) if not character.isspace()]
    if not rows:
        return None
    text = "".join(reading.text[index] for index in rows)
    edges = _character_edges(reading.centers[rows], ink)
    tops, bottoms = _character_heights(edges, ink)
    baseline, size, support, wobble = _baseline_and_size(text, tops, bottoms, ink)
    _pad_wide_marks(text, edges, size)
    pitch = _fixed_pitch(reading, size)
    spaced = _spaces(text, np.diff(rows, prepend=-2) > 1, edges, size, monospaced=bool(pitch))
    raised = _raised(text, (baseline - bottoms) / size, (bottoms - tops) / size, support)
    text = text.translate(_SUPERSCRIPTS)

    mass, outline, lean, steepness = _column_sums(ink)
    starts = [i for i in range(len(text)) if not i or spaced[i] or raised[i] != raised[i - 1] or _parts_words(text, i)]
    words = []
    for start, stop in pairwise([*starts, len(text)]):
        left, right = edges[start, 0], edges[stop - 1, 1]
        columns = slice(max(int(left) - 1, 0), int(right) + 2)
        words.append(
            Word(
                left=float(left + ink.left),
                top=float(tops[start:stop].min() + ink.top),
                right=float(right + ink.left),
                bottom=float(bottoms[start:stop].max() + ink.top),
                text=text[start:stop],
                edges=edges[start:stop] + ink.left,
                confidence=float(reading.confidences[rows[start:stop]].min()),
                spaced=bool(spaced[start]),
                raised=bool(raised[start]),
                mass=float(mass[columns].sum()),
                outline=float(outline[columns].sum()),
                slant=float(lean[columns].sum() / (steepness[columns].sum() + 1e-6)),
            )
        )
    return TextLine(words, baseline + ink.top, size, support, ink.contrast, _tint(ink), wobble, pitch)


def _character_edges(centers: Reals, ink: Ink) -> Reals:
    """Two characters part at the widest gap between their centres."""
    inked = ink.columns
    gaps, reach = stretches(~inked), 0.8 * ink.height
    edges = np.empty((len(centers), 2))
    columns = np.flatnonzero(inked)
    near = columns[(columns > centers[0] - 0.75 * reach) & (columns < centers[-1] + reach)]
    edges[0, 0], edges[-1, 1] = (near[0], near[-1] + 1) if len(near) else (centers[0] - 1, centers[-1] + 1)
    middles, widths = gaps.mean(axis=1), np.diff(gaps)[:, 0]
    for index, (first, last) in enumerate(pairwise(np.searchsorted(middles, centers))):
        if first < last:
            edges[index, 1], edges[index + 1, 0] = gaps[first + widths[first:last].argmax()]
        else:
            edges[index, 1] = edges[index + 1, 0] = (centers[index] + centers[index + 1]) / 2
    edges[:, 0] = np.maximum(edges[:, 0], centers - 1.5 * reach).clip(0, len(inked) - 1)
    edges[:, 1] = np.maximum(np.minimum(edges[:, 1], centers + 1.5 * reach), edges[:, 0] + 1)
    return edges


def _character_heights(edges: Reals, ink: Ink) -> tuple[Reals, Reals]:
    """To a fraction of a pixel, from how grey the first and the last row are."""
    cover = np.pad(ink.cover * cv2.dilate(ink.mask.view(np.uint8), np.ones((3, 1), np.uint8)), 1)
    limits = edges.round().astype(int).clip(0, ink.mask.shape[1]).ravel() + 1
    rows = np.maximum.reduceat(cover, limits, axis=1)[:, ::2]
    inked, each = rows > 0.42, np.arange(len(edges))
    first, last = inked.argmax(axis=0).clip(1), (len(rows) - 1 - inked[::-1].argmax(axis=0)).clip(0, len(rows) - 2)
    tops, bottoms = (
        first - rows[first - 1, each] - rows[first, each],
        last - 1 + rows[last, each] + rows[last + 1, each],
    )
    return np.where(inked.any(axis=0), tops, ink.rows[0]), np.where(inked.any(axis=0), bottoms, ink.rows[1])


def _where(pattern: re.Pattern[str], text: str) -> list[int]:
    return [match.start() for match in pattern.finditer(text)]


def _typical(values: Reals) -> float:
    """The mean of the values near the median."""
    middle = np.sort(values)[len(values) // 2]
    return float(values[np.abs(values - middle) <= max(0.06 * abs(middle), 1)].mean())


def _baseline_and_size(text: str, tops: Reals, bottoms: Reals, ink: Ink) -> tuple[float, float, int, float]:
    han, standing = _where(_HAN, text), _where(_ON_BASELINE, text)
    if han and 4 * len(han) >= len(standing):
        heights = (bottoms - tops)[han]
        size = _typical(np.sort(heights)[len(han) // 3 :]) / _HAN_HEIGHT
        middles = (bottoms + tops)[han] / 2
        wobble = float(np.abs(heights - np.median(heights)).mean() + np.abs(middles - np.median(middles)).mean()) / 2
        return float(np.median(middles)) + (_HAN_HEIGHT / 2 - _HAN_DESCENT) * size, size, 2 * len(han), wobble / size
    if standing:
        baseline = float(np.median(bottoms[standing]))
        sizes = [
            (baseline - tops[_where(kind, text)]) / share for kind, share in ((_TALL, _ASCENDER), (_CAPITALS, _CAPITAL))
        ]
        tall = np.concatenate(sizes)
        small = (baseline - tops[_where(_SMALL, text)]) / _X_HEIGHT
        if len(tall) or len(small):
            size = max(_typical(tall if len(tall) else small), 0.4 * ink.height)
            return baseline, size, len(tall), float(np.median(np.abs(bottoms[standing] - baseline))) / size
    size = 0.82 * ink.height
    return len(ink.mask) / 2 + 0.3 * size, size, 0, 0


def _pad_wide_marks(text: str, edges: Reals, size: float) -> None:
    """Chinese punctuation is as wide as a character, though its ink is not."""
    for index, character in enumerate(text) if not text.isascii() else ():
        if character in _CLOSING:
            limit = edges[index + 1, 0] if index + 1 < len(text) else np.inf
            edges[index, 1] = max(edges[index, 1], min(edges[index, 0] + 0.8 * size, limit))
        elif character in _OPENING:
            limit = edges[index - 1, 1] if index else -np.inf
            edges[index, 0] = min(edges[index, 0], max(edges[index, 1] - 0.85 * size, limit))


def _fixed_pitch(reading: Reading, size: float) -> float:
    """In a typewriter's type, narrow and wide letters all keep one step."""
    text = reading.text
    if not text.isascii() or sum(map(str.islower, text)) < 8 or not re.search("[il].*[mw]|[mw].*[il]|[il].*[il]", text):
        return 0
    centers = reading.centers[[character != " " for character in text]]
    places = np.array([index for index, character in enumerate(text) if character != " "])
    pitch, start = np.polyfit(places, centers, 1)
    misfit = float(np.std(centers - pitch * places - start))
    return float(pitch) if pitch > 0.54 * size and misfit < 0.19 * pitch else 0


def _spaces(text: str, read: Reals, edges: Reals, size: float, *, monospaced: bool) -> list[bool]:
    """The recognizer drops spaces more often than it invents them."""
    gaps = np.concatenate(([1], (edges[1:, 0] - edges[:-1, 1]) / size))
    usual = float(np.median(gaps[~read])) if (~read).sum() > 3 else 0.08
    spaced = []
    for index, gap in enumerate(gaps.tolist()):
        pair = text[max(index - 1, 0) : index + 1]
        if has_cjk(pair):
            spaced.append(
                gap > _CJK_GAP or (bool(read[index]) and gap > 0.3 and not set(pair) & set(_OPENING + _CLOSING))
            )
        else:
            parts_words = not monospaced and pair[-1].isalpha() and (pair[0].isalpha() or pair[0] in ",;")
            spaced.append(bool(read[index]) or gap > max(_WORD_GAP if parts_words else _SURE_GAP, 2.6 * usual))
    return [bool(space) for space in spaced]


def _raised(text: str, lifts: Reals, heights: Reals, support: int) -> list[bool]:
    return [
        character in "⁰¹²³⁴⁵⁶⁷⁸⁹"
        or bool(support > 1 and lift > _RAISED and 0.25 < height < 0.62 and _MAY_BE_RAISED.match(character))
        for character, lift, height in zip(text, lifts, heights, strict=True)
    ]


def _parts_words(text: str, index: int) -> bool:
    return text[index - 1] in _CLOSING and text[index] not in _CLOSING


def _column_sums(ink: Ink) -> tuple[Reals, Reals, Reals, Reals]:
    """The ink's mass and the length of its edge, then two sums whose ratio is the slant of its upright strokes."""
    cover = ink.cover * cv2.dilate(ink.mask.astype(np.uint8), np.ones((3, 3), np.uint8))
    across, down = cv2.Scharr(cover, -1, 1, 0) / 32, cv2.Scharr(cover, -1, 0, 1) / 32
    upright = np.abs(down) < 0.6 * np.abs(across)
    sums = cover, np.hypot(across, down), across * down * upright, across * across * upright
    mass, outline, lean, steepness = (each.sum(axis=0) for each in sums)
    return mass, outline, lean, steepness


def _tint(ink: Ink) -> int:
    """One of six colours, or black: a scan cannot tell finer shades apart."""
    color = np.median(ink.image[ink.mask & (ink.cover > 0.7)], axis=0) if (ink.cover[ink.mask] > 0.7).any() else [0] * 3
    low, high = min(color), max(color)
    if high - low < 60:
        return 0
    return int.from_bytes(bytes(0xC0 * int(channel > (low + high) / 2) for channel in color))
