"""Sorts what is neither text nor rule into fills, shapes and pictures.

Only sharp edges count, so the shadows on a photographed page are nothing.
"""

import cv2
import numpy as np
from msgspec import Struct

from octavo.canvas import Paint, Rect
from octavo.ocr.pixels import Image, blobs, grown, morph, scaled, window

_EM = 8  # pixels: the work is done on a copy this small
_EDGE = 9  # levels of brightness
_PICTURE_EDGES = 0.3  # the share of a picture that is edges


class Graphics(Struct):
    fills: list[Paint]
    shapes: list[Paint]
    pictures: list[Rect]


def find_graphics(image: Image, text: list[Rect], rules: Image, em: float) -> Graphics:
    scale = min(_EM / em, 1)
    size = tuple(max(round(side * scale), 1) for side in image.shape[1::-1])
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    ruled = morph(cv2.resize(rules * 255, size, interpolation=cv2.INTER_AREA), cv2.MORPH_DILATE, 3, 3) > 0
    steps = morph(small, cv2.MORPH_GRADIENT, 3, 3).max(axis=2)
    edges = steps > max(_EDGE, 2.5 * np.percentile(steps, 20))
    lettered = np.zeros(edges.shape, bool)
    for place in text:
        lettered[window(Rect(*scaled(place, scale)), 2)] = True

    fills = _fills(small, edges, lettered, ruled)
    drawn = edges & ~lettered & ~ruled
    for fill in fills:
        drawn[window(fill, 2)] = False
    graphics = Graphics([fill.moved_to(scaled(fill, 1 / scale)) for fill in fills], [], [])
    for place in blobs(morph(drawn.view(np.uint8), cv2.MORPH_CLOSE, 3, 3)):
        if max(place.width, place.height) < 1.2 * _EM or min(place.width, place.height) < 0.6 * _EM:
            continue
        area = int(place.pixels().sum())
        if _is_surroundings(place, area, Rect(0, 0, *size)):
            continue
        box = scaled(grown(place, -1), 1 / scale)
        if area > _PICTURE_EDGES * place.area and min(place.width, place.height) > 3 * _EM:
            graphics.pictures.append(Rect(*box))
        else:
            graphics.shapes.append(Paint(*box, filled=False, segments=area // (2 * _EM)))
    return graphics


def _fills(small: Image, edges: Image, lettered: Image, ruled: Image) -> list[Paint]:
    """Rectangles of one colour that is not the paper's."""
    flat = ~edges | (lettered & ~ruled & ~_long_edges(edges, lettered))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(flat.view(np.uint8), connectivity=4)
    if count < 3:
        return []

    def color(label: int) -> Image:
        x, y, width, height, _ = stats[label]
        area = window(Rect(x, y, x + width, y + height))
        return np.asarray(np.median(small[area][labels[area] == label][::3], axis=0))

    paper = color(1 + int(stats[1:, 4].argmax()))
    fills = []
    for label, (x, y, width, height, area) in enumerate(stats[1:].tolist(), 1):
        is_rectangle = min(width, height) >= 3 and max(width, height) >= _EM and area > 0.88 * width * height
        if is_rectangle and np.abs((shade := color(label)) - paper).max() > _EDGE:
            rgb = (shade / np.maximum(paper, 1) * 255).clip(0, 240).astype(int) & 0xF0
            fills.append(Paint(x - 1, y - 1, x + width + 1, y + height + 1, int.from_bytes(bytes(rgb.tolist()))))
    return fills


def _long_edges(edges: Image, lettered: Image) -> Image:
    """Where the side of a fill runs close by its text, it goes on past the text too."""
    free = (edges & ~lettered).view(np.uint8)
    across = morph(morph(free, cv2.MORPH_OPEN, _EM, 1), cv2.MORPH_CLOSE, 40 * _EM, 1)
    down = morph(morph(free, cv2.MORPH_OPEN, 1, 3), cv2.MORPH_CLOSE, 1, 2 * _EM)
    return (across | down).view(bool) & edges


def _is_surroundings(place: Rect, area: int, page: Rect) -> bool:
    """The edge of the sheet, or the desk under it, reaches the side of the image and leaves the middle free."""
    if grown(page, -3).encloses(place):
        return False
    is_sliver = min(place.width, place.height) < 4 * _EM
    return is_sliver or area < 0.12 * place.area
