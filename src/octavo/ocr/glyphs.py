"""Lays a reading over its ink, to learn where each character stands and how large the type is."""

import re
from itertools import pairwise

import cv2
import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from octavo.ocr.engine import Reading
from octavo.ocr.ink import Ink
from octavo.ocr.pixels import Reals, morph, stretches

# In ems, averaged over common faces.
_ASCENDER, _CAPITAL, _X_HEIGHT, _HAN_HEIGHT, _HAN_DESCENT = 0.73, 0.705, 0.5, 0.895, 0.1
_NEW_SIZE = 1.55
_LARGEST = 1.3  # against the height of its strip; more means that a rule or another line was taken for a letter

_TALL = re.compile("[bdfhkl]")
_CAPITALS = re.compile("[A-IK-PR-Z0-9]")
_SMALL = re.compile("[acemnorsuvwxz]")
_ON_BASELINE = re.compile("[a-ehik-or-xzA-IK-PR-Z0-9]")
_HAN = re.compile("(?![一二三口曰工日皿四])[\u4e00-\u9fff]")


class Glyphs(Struct):
    """One row for each character, in the ink's pixels. Spaces are noted on the character that follows."""

    text: str
    after_space: Reals
    centers: Reals
    confidences: Reals
    edges: Reals
    tops: Reals
    bottoms: Reals

    def part(self, start: int, stop: int) -> "Glyphs":
        return Glyphs(*(column[start:stop] for column in astuple(self)))


def place_glyphs(reading: Reading, ink: Ink) -> Glyphs | None:
    rows = np.flatnonzero([not character.isspace() for character in reading.text])
    if len(rows):
        rows = rows[~_imagined(reading, rows, ink)]
    if not len(rows):
        return None
    text, centers = "".join(reading.text[index] for index in rows), reading.centers[rows]
    edges, after_space = _character_edges(centers, ink), np.diff(rows, prepend=-2) > 1
    return Glyphs(text, after_space, centers, reading.confidences[rows], edges, *_character_heights(edges, ink))


def _imagined(reading: Reading, rows: Reals, ink: Ink) -> Reals:
    """The recognizer knows what usually comes next, and now and then writes it on blank paper: above all, a box."""
    text, centers = [reading.text[index] for index in rows], reading.centers[rows]
    distances = np.abs(np.flatnonzero(ink.columns) - centers[:, None]).min(axis=1) / ink.height
    is_box = np.array([character in "□☐☑☒" for character in text])
    unseen = distances > np.where(is_box | [character.isalnum() for character in text], 0.25, 0.7)
    if is_box.any():
        unseen |= is_box & (np.diff(_character_edges(centers, ink))[:, 0] < 0.3 * ink.height)
    return np.asarray(unseen & (is_box | (reading.confidences[rows] < 0.97)))


def split_at_new_size(glyphs: Glyphs) -> list[Glyphs]:
    sizes = np.full(len(glyphs.text), np.nan)
    for kind, share in ((_TALL, _ASCENDER), (_CAPITALS, _CAPITAL), (_SMALL, _X_HEIGHT), (_HAN, _HAN_HEIGHT)):
        rows = _where(kind, glyphs.text)
        sizes[rows] = (glyphs.bottoms - glyphs.tops)[rows] / share
    starts = np.flatnonzero(glyphs.after_space | [before in ":：" for before in " " + glyphs.text[:-1]]).tolist()
    cuts, last = [0], 0.0
    for start, stop in pairwise([*starts, len(sizes)]):
        known = sorted(size for size in sizes[start:stop].tolist() if size > 0)
        if len(known) > 1 or (known and glyphs.text[start - 1] in ":："):
            size = known[(len(known) - 1) // 2]
            if last and max(size / last, last / size) > _NEW_SIZE:
                cuts.append(start)
            last = size
    return [glyphs.part(start, stop) for start, stop in pairwise([*cuts, len(sizes)])]


def _character_edges(centers: Reals, ink: Ink) -> Reals:
    """Two characters part at the widest gap between their centres."""
    inked = ink.columns
    gaps, reach = stretches(~inked), 0.8 * ink.height
    edges = np.empty((len(centers), 2))
    # The strip may reach into the next column, so the line ends at the first clear gap.
    marks = stretches(morph(inked[None].view(np.uint8), cv2.MORPH_CLOSE, 0.22 * ink.height, 1)[0])
    first, last = (np.maximum(marks[:, 0] - x, x - marks[:, 1]).argmin() for x in (centers[0], centers[-1]))
    edges[0, 0] = max(marks[first, 0], centers[0] - 0.75 * reach)
    edges[-1, 1] = min(marks[last, 1], centers[-1] + reach)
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


def _spread(values: Reals) -> float:
    """How far values usually lie from their middle. A quarter of them may be measured wrongly."""
    if len(values) < 3:
        return 0
    return float(np.sort(np.abs(values - np.median(values)))[round(0.75 * len(values)) - 1])


def baseline_and_size(glyphs: Glyphs, ink: Ink) -> tuple[float, float, int, float]:
    """Then how many characters showed the size, and how far they stray from it and from the baseline, in ems."""
    text, tops, bottoms = glyphs.text, glyphs.tops, glyphs.bottoms
    han, standing = _where(_HAN, text), _where(_ON_BASELINE, text)
    if han and 4 * len(han) >= len(standing):
        heights, middles = (bottoms - tops)[han], (bottoms + tops)[han] / 2
        size = max(_typical(np.sort(heights)[len(han) // 3 :]) / _HAN_HEIGHT, 0.3 * ink.height)
        baseline = float(np.median(middles)) + (_HAN_HEIGHT / 2 - _HAN_DESCENT) * size
        # Printed characters differ in height too, so a few prove little.
        unevenness = min(_spread(heights), 2 * _spread(np.diff(middles))) * 0.8 * len(han) / (len(han) + 8)
        return baseline, size, 2 * len(han), unevenness / size
    if len(standing) > 11:
        drift = _drift(glyphs.centers, bottoms, standing)
        tops, bottoms = tops - drift, bottoms - drift
    baseline = float(np.median(bottoms[standing])) if standing else len(ink.mask) / 2 + 0.25 * ink.height
    tall, capitals, small = (baseline - tops[_where(kind, text)] for kind in (_TALL, _CAPITALS, _SMALL))
    sizes = np.concatenate((tall / _ASCENDER, capitals / _CAPITAL))
    if 0 < len(sizes) < 3:  # a letter's cell may miss its stem, but the line's highest letter is one of these
        sizes[:] = (baseline - tops[[character.isalnum() for character in text]].min()) / _ASCENDER
    size = _typical(sizes if len(sizes) else small / _X_HEIGHT) if len(sizes) or len(small) else 0
    if not 0.3 < size / ink.height < _LARGEST:
        return baseline, 0.82 * ink.height, 0, 0
    unevenness = min(_spread(bottoms[standing]), _spread(max(capitals, small, key=len)))
    return baseline, size, len(sizes), unevenness / size


def _drift(centers: Reals, bottoms: Reals, standing: list[int]) -> Reals:
    """How far the baseline has sunk at each character, on a line that is not quite level."""
    first, last = standing[: len(standing) // 3], standing[-(len(standing) // 3) :]
    run = max(float(np.median(centers[last]) - np.median(centers[first])), 1)
    return np.asarray((centers - centers.mean()) * (np.median(bottoms[last]) - np.median(bottoms[first])) / run)
