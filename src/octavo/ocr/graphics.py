"""Sorts what is neither text nor rule into fills, shapes and pictures.

Only sharp edges count, so the shadows on a photographed page are nothing.
"""

from collections import Counter

import cv2
import numpy as np
from msgspec import Struct

from octavo.ocr.pixels import Blob, Image, blobs, grown, morph, resized, window
from octavo.schema.canvas import Graphic
from octavo.schema.geometry import Rect, scaled

_EM = 8  # pixels: the work is done on a copy this small
_MIN_EDGE = 9  # levels of brightness: the step at the side of a pale fill
_STRONG_EDGE = 28  # levels: the step at a drawn line
_MIN_PICTURE_SIDE = 3  # ems
_SEGMENT_PIXELS = 2 * _EM  # of a drawing's ink, which count as one segment of a path
_MIN_PICTURE_SHARE = 0.3  # the share of a picture that is edges or colour


class Graphics(Struct):
    fills: list[Graphic]
    shapes: list[Graphic]
    pictures: list[Rect]

    def hides(self, graphic: Rect) -> bool:
        """Whether a rule or a fill lies in a picture. A photograph is full of straight edges and plain patches."""
        return any(picture.encloses(graphic, 3) for picture in self.pictures)


_BORDER_SHARE = 0.12  # of the shorter side, which may show the desk around a blank sheet
_EDGE_TO_NOISE = 2.5  # an edge stands this far above the grain of the image
_NOISE_PERCENTILE = 20  # of the steps between pixels: this much of any page is plain
_MIN_SHAPE_LENGTH = 1.2  # ems: anything smaller is left to be read as a mark
_MIN_SHAPE_THICKNESS = 0.6  # ems: anything thinner is the remains of a rule


def find_graphics(image: Image, text: list[Rect], rules: Image, em: float) -> Graphics:
    """Return the fills, shapes and pictures of an image, given the boxes of its text and the mask of its rules."""
    scale = min(_EM / em, 1)
    size = tuple(max(round(side * scale), 1) for side in image.shape[1::-1])
    small = resized(image, *size)
    middle = small[window(Rect(0, 0, *size), -_BORDER_SHARE * min(size))]
    if not text and middle.std(axis=(0, 1)).max() > _STRONG_EDGE:
        return Graphics([], [], [Rect(0, 0, *image.shape[1::-1])])
    ruled = morph(resized(morph(rules, cv2.MORPH_DILATE, 3, 3) * 127, *size), cv2.MORPH_DILATE, 3, 3) > 0
    steps = np.maximum.reduce(cv2.split(morph(small, cv2.MORPH_GRADIENT, 3, 3)))
    edges = steps > max(_MIN_EDGE, _EDGE_TO_NOISE * np.percentile(steps, _NOISE_PERCENTILE))
    is_text = np.zeros(edges.shape, bool)
    for place in text:
        is_text[window(Rect(*scaled(place, scale)), 2)] = True

    fills, masses = _flat_areas(small, edges, is_text, ruled)
    drawn = (steps > _STRONG_EDGE) & edges & ~is_text & ~ruled
    for fill in fills:
        drawn[window(fill, 2)] = False
    drawn |= masses & ~ruled
    graphics = Graphics([fill.moved_to(scaled(fill, 1 / scale)) for fill in _snapped(fills)], [], [])
    for place in blobs(morph(drawn.view(np.uint8), cv2.MORPH_CLOSE, 3, 3)):
        shorter, longer = sorted((place.width, place.height))
        if longer < _MIN_SHAPE_LENGTH * _EM or shorter < _MIN_SHAPE_THICKNESS * _EM:
            continue
        area = int(place.pixels().sum())
        if _is_page_border(place, area, Rect(0, 0, *size)):
            continue
        box = scaled(grown(place, -1), 1 / scale)
        if area > _MIN_PICTURE_SHARE * place.area and shorter > _MIN_PICTURE_SIDE * _EM:
            graphics.pictures.append(Rect(*box))
        elif not _is_shadow(place, small, steps):
            graphics.shapes.append(Graphic(*box, filled=False, segments=area // _SEGMENT_PIXELS))
    return graphics


_PENUMBRA = 7  # pixels: the edge of a shadow is at least this wide
_MIN_SHARPNESS = 0.65  # the share of a drawn edge's step that lies within three pixels


def _is_shadow(place: Blob, small: Image, steps: Image) -> bool:
    """Whether a blob of edges is soft, as the rim of a shadow or the side of a crease is."""
    wide = np.maximum.reduce(
        cv2.split(morph(small[window(place, _PENUMBRA)], cv2.MORPH_GRADIENT, _PENUMBRA, _PENUMBRA))
    )
    rows, columns = np.nonzero(place.pixels())
    around = wide[rows + min(int(place.top), _PENUMBRA), columns + min(int(place.left), _PENUMBRA)]
    return bool(np.percentile(steps[window(place)][rows, columns] / np.maximum(around, 1), 75) < _MIN_SHARPNESS)


_COLOR_SAMPLES = 2000  # pixels of an area that give its colour
_TEXT_WEIGHT = 20  # the paper is the largest area, where a pixel under text counts this much more
_MIN_AREA_WIDTH = 3  # ems, of an area one pixel high
_MIN_FILL_SIDE = 3  # pixels
_MIN_RECTANGLE_SHARE = 0.88  # of its box that a fill covers
_MAX_FILL_LEVEL = 240  # so that no fill is white, which layout ignores
_MAX_PICTURE_TEXT_SHARE = 0.03  # of an area: with more text on it, it is a panel


def _flat_areas(small: Image, edges: Image, is_text: Image, ruled: Image) -> tuple[list[Graphic], Image]:
    """Return the plain areas that are not the paper's colour: even rectangles, and a mask of pictures' smooth parts."""
    flat = ~edges | (is_text & ~ruled & ~_long_edges(edges, is_text))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(flat.view(np.uint8), connectivity=4)
    if count < 3:
        return [], np.zeros_like(edges)
    text_on = np.bincount(labels[is_text], minlength=count)

    def colors(label: int) -> Image:
        """Return an area's darker, usual and lighter colour."""
        x, y, width, height, area = stats[label]
        box = window(Rect(x, y, x + width, y + height))
        pixels = small[box][(labels[box] == label) & ~is_text[box]][:: 1 + area // _COLOR_SAMPLES]
        return np.percentile(pixels if len(pixels) else small[box][0], (10, 50, 90), axis=0)

    paper = colors(1 + int((stats[1:, 4] + _TEXT_WEIGHT * text_on[1:]).argmax()))[1]
    fills, is_mass = [], np.zeros(count, bool)
    for label in (1 + np.flatnonzero(stats[1:, 4] >= _MIN_AREA_WIDTH * _EM)).tolist():
        x, y, width, height, area = stats[label].tolist()
        darker, shade, lighter = colors(label)
        difference = np.abs(shade - paper).max()
        is_even = (lighter - darker).max() < _STRONG_EDGE
        is_rectangle = min(width, height) >= _MIN_FILL_SIDE and area > _MIN_RECTANGLE_SHARE * width * height
        if is_even and is_rectangle and difference > _MIN_EDGE:
            rgb = (shade / np.maximum(paper, 1) * 255).clip(0, _MAX_FILL_LEVEL).astype(int) & 0xF0
            fills.append(Graphic(x - 1, y - 1, x + width + 1, y + height + 1, int.from_bytes(bytes(rgb.tolist()))))
        elif min(x, y) > 0 and x + width < flat.shape[1] and y + height < flat.shape[0]:
            is_mass[label] = difference > _STRONG_EDGE and text_on[label] < _MAX_PICTURE_TEXT_SHARE * area
    return fills, is_mass[np.asarray(labels, np.intp)]


def _snapped(fills: list[Graphic]) -> list[Graphic]:
    """Return the fills with edges that are a pixel apart made equal.

    Layout knows a chart by its bars' one thickness and one base.
    """

    def common(values: list[float]) -> dict[float, float]:
        counts = Counter(values)
        return {value: max((value, value - 1, value + 1), key=counts.__getitem__) for value in counts}

    lefts, bottoms = common([fill.left for fill in fills]), common([fill.bottom for fill in fills])
    widths, heights = common([fill.width for fill in fills]), common([fill.height for fill in fills])
    corners = [(lefts[fill.left], bottoms[fill.bottom], fill) for fill in fills]
    return [fill.moved_to((x, y - heights[fill.height], x + widths[fill.width], y)) for x, y, fill in corners]


_MAX_TEXT_WIDTH = 40  # ems of an edge that a line of text may hide
_MAX_TEXT_HEIGHT = 2  # ems, likewise


def _long_edges(edges: Image, is_text: Image) -> Image:
    """Return the edges that go on past the text beside them, as the side of a fill does."""
    free = (edges & ~is_text).view(np.uint8)
    across = morph(morph(free, cv2.MORPH_OPEN, _EM, 1), cv2.MORPH_CLOSE, _MAX_TEXT_WIDTH * _EM, 1)
    down = morph(morph(free, cv2.MORPH_OPEN, 1, 3), cv2.MORPH_CLOSE, 1, _MAX_TEXT_HEIGHT * _EM)
    return np.logical_and(across | down, edges)


_MAX_SLIVER_WIDTH = 4  # ems
_MAX_BORDER_INK = 0.12  # of its box


def _is_page_border(place: Rect, area: int, page: Rect) -> bool:
    """Whether a blob is the sheet's edge or the desk under it: thin or hollow, and at the side of the image."""
    if grown(page, -3).encloses(place):
        return False
    is_sliver = min(place.width, place.height) < _MAX_SLIVER_WIDTH * _EM
    return is_sliver or area < _MAX_BORDER_INK * place.area
