"""Rectangles, and boxes under a projection, such as the one between a crooked scan and its upright form."""

from collections.abc import Iterable, Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from octavo.schema.public import Box


class Rect(Struct, gc=False, eq=False):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    @property
    def center_x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def center_y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def box(self) -> Box:
        return Box(self.left, self.top, self.right, self.bottom)

    def holds(self, other: "Rect") -> bool:
        """Whether the other's centre is inside."""
        return (
            self.top <= (other.top + other.bottom) / 2 <= self.bottom
            and self.left <= (other.left + other.right) / 2 <= self.right
        )

    def encloses(self, other: "Rect", slack: float = 0) -> bool:
        return (
            self.top - slack <= other.top
            and other.bottom <= self.bottom + slack
            and self.left - slack <= other.left
            and other.right <= self.right + slack
        )

    def touches(self, other: "Rect", reach: float = 0) -> bool:
        return (
            other.top <= self.bottom + reach
            and self.top <= other.bottom + reach
            and other.left <= self.right + reach
            and self.left <= other.right + reach
        )

    def overlap_x(self, other: "Rect") -> float:
        """Return the width that the two share, which is negative when there is a gap."""
        return min(self.right, other.right) - max(self.left, other.left)

    def overlap_y(self, other: "Rect") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def shared_area(self, other: "Rect") -> float:
        return max(self.overlap_x(other), 0) * max(self.overlap_y(other), 0)

    def moved_to(self, box: tuple[float, float, float, float]) -> Self:
        return replace(self, left=box[0], top=box[1], right=box[2], bottom=box[3])


def bounds(rects: Iterable[Rect]) -> Rect:
    first, *rest = rects
    left, top, right, bottom = first.left, first.top, first.right, first.bottom
    for rect in rest:
        if rect.left < left:
            left = rect.left
        if rect.top < top:
            top = rect.top
        if rect.right > right:
            right = rect.right
        if rect.bottom > bottom:
            bottom = rect.bottom
    return Rect(left, top, right, bottom)


def project_box(matrix: Sequence[float], box: Box) -> Box:
    """Return the upright box around what a projection makes of a box. The matrix is 3 by 3, row after row."""
    a, b, c, d, e, f, g, h, i = matrix
    corners = [(x, y, g * x + h * y + i) for x in (box.left, box.right) for y in (box.top, box.bottom)]
    xs, ys = [(a * x + b * y + c) / w for x, y, w in corners], [(d * x + e * y + f) / w for x, y, w in corners]
    return Box(min(xs), min(ys), max(xs), max(ys))


def scaled(rect: Rect | Box, factor: float) -> Box:
    return Box(rect.left * factor, rect.top * factor, rect.right * factor, rect.bottom * factor)
