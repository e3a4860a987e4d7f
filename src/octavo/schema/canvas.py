"""What is drawn on a page: the input of layout, whichever reader made it."""

from typing import TYPE_CHECKING, Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from octavo.schema.geometry import Rect

if TYPE_CHECKING:
    from octavo.math.page import Formula

ASCENT, DESCENT = 0.8, 0.2  # a run's box has these proportions, since fonts' own metrics are often wild
SLANTED = 4  # in place of a number of quarter turns
WHITE = 0xFFFFFF

HiddenReason = Literal["covered", "clipped", "layer", "color"]


class Style(Struct, frozen=True, gc=False, cache_hash=True):
    size: float
    font: str = ""
    bold: bool = False
    italic: bool = False
    mono: bool = False
    math: bool = False
    color: int = 0
    faint: bool = False  # translucent or pale
    invisible: bool = False
    struck: bool = False  # a line is drawn through it


class Run(Rect, gc=False, eq=False):
    """Text in one style on one baseline, with no gap wider than a word space.

    The box is in the page's frame. `baseline` and `edges` are in the frame where the text stands upright.
    """

    text: str
    baseline: float
    style: Style
    edges: NDArray[np.float64]  # the left and right of each character
    order: int = 0  # the place in the page's drawing order
    spaced: bool = False  # a space stands before it
    turn: int = 0  # quarter turns, clockwise
    link: str | None = None
    field: bool = False  # the value of a form field
    against: bool = False  # reads in the opposite direction to its page
    formula: "Formula | None" = None  # the run is one whole formula, whatever its baselines and styles were

    @property
    def latex(self) -> str | None:
        """Its LaTeX, if it is a formula that was understood."""
        return self.formula.latex if self.formula else None

    @classmethod
    def spread(cls, text: str, place: Rect, style: Style, order: int, *, field: bool = False) -> "Run":
        """Make a run for text whose characters have no boxes of their own."""
        baseline = place.center_y + style.size * (ASCENT - DESCENT) / 2
        top, bottom = baseline - ASCENT * style.size, baseline + DESCENT * style.size
        edges = even_edges(place, len(text))
        return cls(place.left, top, place.right, bottom, text, baseline, style, edges, order, True, field=field)

    def part(self, start: int, stop: int) -> "Run | None":
        """Return some of the characters, without spaces at either end. A formula goes whole with its middle."""
        if self.formula:
            return self if start <= len(self.text) // 2 < stop else None
        text = self.text[start:stop]
        start += len(text) - len(text.lstrip(" "))
        text = text.strip(" ")
        if not text:
            return None
        edges = self.edges[start : start + len(text)]
        spaced = self.text[start - 1] == " " if start else self.spaced
        return replace(self, left=edges.item(0), right=edges.item(-1), text=text, edges=edges, spaced=spaced)

    def index_at(self, x: float) -> int:
        """Count the characters whose centre is left of `x`."""
        return int(np.count_nonzero(self.edges[:, 0] + self.edges[:, 1] < 2 * x))

    def cut(self, x: float) -> tuple["Run | None", "Run | None"]:
        index = self.index_at(x)
        return self.part(0, index), self.part(index, len(self.text))


def even_edges(place: Rect, count: int) -> NDArray[np.float64]:
    """Return the edges of characters that share a box's width equally."""
    step = (place.right - place.left) / max(count, 1)
    steps = [index * step + place.left for index in range(count)]
    return np.array((steps, [*steps, place.right][1:])).T


class Ink(Rect, gc=False, eq=False):
    """The box of one glyph's outline."""

    start: float  # the glyph's left edge, as its run has it
    baseline: float


class Graphic(Rect, gc=False, eq=False):
    """A rule, a filled rectangle or a free shape."""

    color: int = 0
    filled: bool = True
    segments: int = 0


class Annotation(Rect, gc=False, eq=False):
    """Typed text, ink or a stamp that lies over the page."""

    kind: Literal["typed", "ink", "stamp"]
    text: str


class Canvas(Struct):
    width: float
    height: float
    runs: list[Run] = []
    rules: list[Graphic] = []  # horizontal or vertical, and thin
    fills: list[Graphic] = []
    shapes: list[Graphic] = []  # anything with a curve or a diagonal
    pictures: list[Rect] = []
    annotations: list[Annotation] = []
    tagged_headings: list[tuple[Rect, int]] = []  # part of a heading, and its level, from the file's structure tags
    drawn_in_order: bool = True  # a scan's runs have no drawing order
    hidden: dict[HiddenReason, list[Run]] = {}  # text that is drawn but that a viewer does not show; not among `runs`
    unjoined_runs: list[Run] = []  # `runs` as they were before each formula became one, if any did
    inks: list[Ink] = []  # of the glyphs in maths fonts
