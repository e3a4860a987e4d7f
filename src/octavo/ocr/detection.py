"""Runs the detector on each part of a page at the resolution that the type there needs.

Detection costs by the pixel, so the whole page is seen small. Its ink then shows where that was too small.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from msgspec import Struct

from octavo.ocr.engine import Engine
from octavo.ocr.pixels import Image, Reals, blobs, grown, weighted_quantile, window
from octavo.ocr.stray_ink import find_writing
from octavo.ocr.strips import TextKernel, find_kernels
from octavo.schema.geometry import Rect, scaled

_FIRST_DPI = 80  # enough for body type
_FIRST_PIXELS = (0.4e6, 1.2e6)  # the least, which is cheap, and the most, since a huge page may only claim to be one
_MAX_PIXELS = 24e6  # bounds the time of one page
_MAX_ENLARGEMENT = 2.5  # of the image
_MIN_RESCALE = 1.15  # a smaller gain is not worth a second detection
_SMALL_TYPE_SHARE = 0.25  # of the text, by length: the thinnest part that sets the whole page's resolution

# Thicknesses of kernels, in pixels of the heatmap.
_MIN_THICKNESS = 2.9  # the detector loses thinner lines
_GOOD_THICKNESS = 4.6  # what a second detection of the page aims for
_MAX_THICKNESS = 14  # with more, it finds words instead of lines
_LARGE_THICKNESS = 8  # what it then aims for


class Heatmap(Struct):
    """The detector's view of an image."""

    values: Reals
    scale: float  # against the image
    detected_at: float  # the scale at which the detector saw the whole image
    kernels: list[TextKernel]

    @classmethod
    def of(cls, values: Reals, scale: float, detected_at: float | None = None) -> "Heatmap":
        return cls(values, scale, detected_at or scale, find_kernels(values, scale))

    @property
    def type_size(self) -> float | None:
        """The median type size of the lines, in the image's pixels, or None if there are none."""
        lines = [kernel for kernel in self.kernels if kernel.is_long] or self.kernels
        level = [kernel for kernel in lines if kernel.is_level] or lines
        return weighted_quantile([each.type_size for each in level], [each.length for each in level]) if level else None


def detect_page(image: Image, scale: float, engine: Engine, *, resize: bool) -> Heatmap:
    """Detect the whole image: small at first, and again if most of its type proves too small or too large."""
    if not resize:
        return Heatmap.of(engine.detect(image, 1), 1)
    least, most = (math.sqrt(pixels / (image.size / 3)) for pixels in _FIRST_PIXELS)
    first = min(max(_FIRST_DPI / 72 / scale, min(least, 1)), most, _largest_scale(image))
    heatmap = Heatmap.of(engine.detect(image, first), first)
    lines = [kernel for kernel in heatmap.kernels if kernel.is_long]
    if not lines:
        return heatmap
    thin = weighted_quantile([each.thickness for each in lines], [each.length for each in lines], _SMALL_TYPE_SHARE)
    if thin * first > _MAX_THICKNESS:
        second = _LARGE_THICKNESS / thin
    else:
        second = min(_GOOD_THICKNESS / thin, _largest_scale(image))
        if thin * first > _MIN_THICKNESS or second < _MIN_RESCALE * first:
            return heatmap
    return Heatmap.of(engine.detect(image, second), second)


def _largest_scale(image: Image) -> float:
    return min(math.sqrt(_MAX_PIXELS / (image.size / 3)), _MAX_ENLARGEMENT)


_CLOSE_LETTER = 14  # pixels of a letter's height, at which the detector parts lines that are set solid
_CONTEXT = 3  # letter heights around a suspect that the detector sees
_PASTED = 1  # letter heights around it that take the new view
_MAP_STEP = 8  # pixels: the grid on which suspects are gathered into regions


class _Suspect(Rect, eq=False):
    """A place that the detector saw too small."""

    letter: float  # the height of its letters


def detect_closer(heatmap: Heatmap, image: Image, ink: Image, engine: Engine) -> Heatmap:
    """Detect again, larger, where lines ran together or were missed."""
    largest = _largest_scale(image)
    suspects = [
        each
        for each in (*_fused(heatmap, ink), *_missed(heatmap, ink))
        if min(_CLOSE_LETTER / each.letter, largest) > _MIN_RESCALE * heatmap.detected_at
    ]
    if not suspects:
        return heatmap
    regions = list(_regions(suspects, Rect(0, 0, *image.shape[1::-1])))
    finest = min(max(heatmap.scale, *(_CLOSE_LETTER / region.letter for region, _ in regions)), 1.5, largest)
    values = cv2.resize(heatmap.values, None, fx=finest / heatmap.scale, fy=finest / heatmap.scale)
    for region, inside in regions:
        old = values[window(Rect(*scaled(region, finest)))]
        closer = engine.detect(image[window(region)], min(_CLOSE_LETTER / region.letter, largest))
        new = cv2.resize(closer, old.shape[::-1])
        for suspect in inside:
            box = np.subtract(grown(suspect, _PASTED * suspect.letter).box, (region.left, region.top) * 2) * finest
            old[window(Rect(*box))] = new[window(Rect(*box))]
    return Heatmap.of(values, finest, heatmap.detected_at)


_MIN_FUSED_HEIGHT = 1.7  # of a kernel, in heights of the letters under it; a single line's is less than one
_MIN_FUSED_EMS = 0.8  # likewise in the body's ems, which spares the test for most kernels
_LETTER_QUANTILE = 0.6  # of the heights of marks, by area: past the dots and the parts of Han characters
_MIN_LETTER = 4  # pixels: smaller marks cannot be read at any scale


def _fused(heatmap: Heatmap, ink: Image) -> Iterator[_Suspect]:
    """Yield the kernels that are much taller than their letters: the cells of a column, or lines of small type."""
    em = heatmap.type_size or 0
    for kernel in heatmap.kernels:
        tallest = np.bincount((kernel.xs * heatmap.scale).astype(int)).max() / heatmap.scale
        if tallest < _MIN_FUSED_EMS * em:
            continue
        place = kernel.bounds
        under = blobs(ink[window(place)])
        heights, areas = [mark.height for mark in under], [mark.area for mark in under]
        letter = weighted_quantile(heights, areas, _LETTER_QUANTILE) if under else 0
        if letter >= _MIN_LETTER and tallest > _MIN_FUSED_HEIGHT * letter:
            yield _Suspect(*place.box, letter)


_LETTER_PER_WORD = 0.75  # the height of a letter, against a word's with its ascenders and descenders


def _missed(heatmap: Heatmap, ink: Image) -> Iterator[_Suspect]:
    """Yield the ink that looks like writing, and that no kernel lies on."""
    left_over = ink.copy()
    for kernel in heatmap.kernels:
        left_over[window(kernel.bounds, kernel.thickness / 2)] = 0
    for place in find_writing(left_over, heatmap.type_size):
        yield _Suspect(*place.box, _LETTER_PER_WORD * place.height)


def _regions(suspects: list[_Suspect], page: Rect) -> Iterator[tuple[_Suspect, list[_Suspect]]]:
    """Yield the box around each group of suspects that lie near each other, and the group."""
    near = np.zeros((math.ceil(page.height / _MAP_STEP), math.ceil(page.width / _MAP_STEP)), np.uint8)
    for suspect in suspects:
        near[window(Rect(*scaled(grown(suspect, _CONTEXT * suspect.letter), 1 / _MAP_STEP)))] = 1
    for blob in sorted(blobs(near), key=lambda blob: -blob.area):
        left, top, right, bottom = scaled(blob, _MAP_STEP)
        region = Rect(left, top, min(right, page.right), min(bottom, page.bottom))
        if inside := [each for each in suspects if region.holds(each)]:
            suspects = [each for each in suspects if not region.holds(each)]
            letter = weighted_quantile([each.letter for each in inside], [each.area for each in inside])
            yield _Suspect(*region.box, letter), inside
