"""Small operations on images, which the other steps share."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from octavo.schema.geometry import Rect

Image = NDArray[Any]  # 8 bits: RGB, grey, or a mask of 0 and 1
Reals = NDArray[Any]

_MAX_LINEAR_REDUCTION = 1.6  # beyond this, linear interpolation skips pixels and breaks thin strokes


def grey(image: Image) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def resized(image: Image, width: float, height: float) -> Image:
    """Return the image at this size. Halving has a fast path, and a last step of under a half needs no averaging."""
    size = max(round(width), 1), max(round(height), 1)
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        even = image[: image.shape[0] & ~1, : image.shape[1] & ~1]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    is_squeezed = image.shape[1] > _MAX_LINEAR_REDUCTION * size[0] or image.shape[0] > _MAX_LINEAR_REDUCTION * size[1]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if is_squeezed else cv2.INTER_LINEAR)


def rim_color(image: Image) -> list[float]:
    """Return the usual colour at an image's border, which is the one to pad it with."""
    rim = np.concatenate((image[0], image[-1], image[:, 0], image[:, -1]))
    return [float(level) for level in np.atleast_1d(np.median(rim, axis=0))]


def morph(image: Image, operation: int, width: float, height: float) -> Image:
    """Apply a morphological operation with a rectangle. Its sides are made odd, since even ones shift the image."""
    return cv2.morphologyEx(image, operation, np.ones((int(height) | 1, int(width) | 1), np.uint8))


class Blob(Rect, eq=False):
    """A connected part of a mask."""

    outline: Reals
    mask: Image

    def pixels(self) -> Image:
        """Return a mask of the pixels in its box that belong to it."""
        inside = np.zeros((int(self.height), int(self.width)), np.uint8)
        cv2.drawContours(inside, [self.outline], 0, 1, cv2.FILLED, offset=(-int(self.left), -int(self.top)))
        return (inside & self.mask[window(self)]).view(bool)


def blobs(mask: Image) -> list[Blob]:
    """Return a mask's connected parts. Tracing outlines is ten times faster on a sparse mask than labelling pixels."""
    mask = mask.view(np.uint8)
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = [outline for index, outline in enumerate(outlines) if family[0, index, 3] < 0][::-1]
    boxes = map(cv2.boundingRect, outer)
    return [Blob(x, y, x + w, y + h, outline, mask) for (x, y, w, h), outline in zip(boxes, outer, strict=True)]


def window(rect: Rect, pad: float = 0) -> tuple[slice, slice]:
    """Return the rows and columns of an image that a padded box covers."""
    left, top, right, bottom = (max(round(edge), 0) for edge in grown(rect, pad).box)
    return slice(top, bottom), slice(left, right)


def grown(rect: Rect, pad: float) -> Rect:
    return Rect(rect.left - pad, rect.top - pad, rect.right + pad, rect.bottom + pad)


def stretches(flags: NDArray[Any]) -> NDArray[Any]:
    """Return the start and stop of each unbroken stretch of true values."""
    return np.flatnonzero(np.diff(flags.astype(bool), prepend=False, append=False)).reshape(-1, 2)


def weighted_quantile(values: Any, weights: Any, share: float = 0.5) -> float:
    """Return the value below which `share` of the weight lies."""
    order = np.argsort(values)
    reached = np.cumsum(np.asarray(weights)[order])
    return float(np.asarray(values)[order][np.searchsorted(reached, share * reached[-1])])
