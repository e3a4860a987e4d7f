"""From the PDF's coordinates to the viewer's."""

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from octavo.sources.pdf.native import Floats

Point = tuple[float, float]


class Transform(Struct, frozen=True):
    """An affine map, with PDF's names for its six numbers."""

    a: float
    b: float
    c: float
    d: float
    e: float
    f: float

    @classmethod
    def to_viewer(cls, visible: tuple[float, float, float, float], rotation: int) -> "Transform":
        """Return the map from a page's own space to the viewer's: origin at the top left, y down, rotation applied."""
        left, bottom, right, top = visible
        return {
            0: cls(1.0, 0.0, 0.0, -1.0, -left, top),
            90: cls(0.0, 1.0, 1.0, 0.0, -bottom, -left),
            180: cls(-1.0, 0.0, 0.0, 1.0, right, -bottom),
            270: cls(0.0, -1.0, -1.0, 0.0, top, right),
        }[rotation]

    def after(self, inner: "Transform") -> "Transform":
        """Return the map that applies `inner` first, and then this one."""
        return Transform(
            inner.a * self.a + inner.b * self.c,
            inner.a * self.b + inner.b * self.d,
            inner.c * self.a + inner.d * self.c,
            inner.c * self.b + inner.d * self.d,
            inner.e * self.a + inner.f * self.c + self.e,
            inner.e * self.b + inner.f * self.d + self.f,
        )

    def vectors(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return x * self.a + y * self.c, x * self.b + y * self.d

    def points(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return x * self.a + y * self.c + self.e, x * self.b + y * self.d + self.f

    def each_point(self, points: Floats) -> list[Point]:
        """Map rows of x and y. Most paths have too few for arithmetic on arrays to pay."""
        a, b, c, d, e, f = astuple(self)
        return [(x * a + y * c + e, x * b + y * d + f) for x, y in points.tolist()]

    def box(self, x0: float, y0: float, x1: float, y1: float) -> tuple[float, float, float, float]:
        """Map one box, as `boxes` does. The map must turn by quarters only."""
        left, right = sorted((x0 * self.a + y0 * self.c + self.e, x1 * self.a + y1 * self.c + self.e))
        top, bottom = sorted((x0 * self.b + y0 * self.d + self.f, x1 * self.b + y1 * self.d + self.f))
        return left, top, right, bottom

    def boxes(self, corners: Floats) -> Floats:
        """Map rows of two opposite corners to rows of left, top, right and bottom."""
        if not (self.b or self.c):  # nothing turns, so the corners stay corners
            edges = np.multiply(corners.T, np.array((self.a, self.d) * 2)[:, None], order="C")
            edges += np.array((self.e, self.f) * 2)[:, None]
            return np.concatenate((np.minimum(edges[:2], edges[2:]), np.maximum(edges[:2], edges[2:]))).T
        x0, y0, x1, y1 = corners.T
        center_x, center_y = self.points((x0 + x1) / 2, (y0 + y1) / 2)
        across, down = np.abs(x1 - x0) / 2, np.abs(y1 - y0) / 2
        reach_x, reach_y = across * abs(self.a) + down * abs(self.c), across * abs(self.b) + down * abs(self.d)
        return np.array([center_x - reach_x, center_y - reach_y, center_x + reach_x, center_y + reach_y]).T
