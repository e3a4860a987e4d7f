"""Lines and the rows that they stand in, and how a line is made, joined and cut."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from octavo.layout.thresholds import SMALL_TYPE
from octavo.schema.canvas import Run, Style
from octavo.schema.draft import DraftBlock
from octavo.schema.geometry import Rect
from octavo.text.scripts import has_cjk, reading_length

# Gaps between runs, in ems.
_WORD_SPACE = 0.17  # a wider gap is a space, though none was drawn
_CJK_SPACE = 0.7  # justified CJK text spreads its characters, which have no spaces between them
_TWO_WAY_SPACE = 0.05  # in a line of two directions, where drawn spaces are no guide
_TOUCHING = 0.02  # runs this close have a space between them only if one was drawn
_MAX_SPACE_OVERLAP = 0.1  # and not even then, if they overlap by more

# How far apart the baselines of one row may be, in ems.
BASELINE_JITTER = 0.3  # in one line and one size
_ROW_REACH = 0.38  # in like sizes
_MARK_REACH_OF_TEXT, _MARK_REACH_OF_MARK = 0.55, 0.85  # for a small mark: in the text's size, and in its own
_MIN_STACKED_OVERLAP = 2  # lines that share this much width are one above the other
_STACKED_LOOKBACK = 4  # lines of the row that are checked for that

_MIN_ROOM = 0.7  # of a run's width, in the gap of another that it was drawn into
_MIN_LONG_WIDTH = 9  # ems: a narrow newspaper column
_MIN_LONG_LENGTH = 24  # letters: four or five words
_MATH_WEIGHT = 0.3  # of a letter's, when a line's main style is chosen: symbols are guests in it
_SMALL_CAPITAL_SIZES = (0.6, 0.88)  # of the full capitals' size, where they are made by scaling those down
_is_small_capitals_font = lru_cache(re.compile(r"Caps|CSC|SF[CX]C\d|(?:Roman|Regular|Bold)SC").search)

by_left, by_top, by_baseline = attrgetter("left"), attrgetter("top"), attrgetter("baseline")
_is_against, _is_field, _formula_of = attrgetter("against"), attrgetter("field"), attrgetter("formula")


class Line(Rect, gc=False, eq=False):
    runs: list[Run]
    text: str
    baseline: float
    size: float
    style: Style  # of most of its text
    order: int | None
    justified: bool = False  # the text around it shows that its wide gaps are spaces

    @property
    def is_long(self) -> bool:
        """Whether it is long enough to be a line of running text."""
        return self.right - self.left >= _MIN_LONG_WIDTH * self.size and (
            len(self.text) >= _MIN_LONG_LENGTH or reading_length(self.text) >= _MIN_LONG_LENGTH
        )

    @property
    def bold(self) -> bool:
        """Whether it is bold throughout, but for stray punctuation, symbols and footnote marks."""
        return self.style.bold and all(
            run.style.bold
            or run.style.math
            or run.style.size < self.size * SMALL_TYPE
            or not any(map(str.isalpha, run.text))
            for run in self.runs
        )

    @property
    def small_caps(self) -> bool:
        """Whether it is set in small capitals, scaled or from a font of them."""
        return bool(_is_small_capitals_font(self.style.font) or (self.text.isupper() and _full_capital(self.runs)))

    @property
    def mono(self) -> bool:
        """Whether it is monospaced throughout, but for lone characters and those that such fonts lack."""
        return self.runs[0].style.mono and all(
            run.style.mono or not run.text.isascii() or len(run.text) < 2 for run in self.runs
        )

    @property
    def has_field(self) -> bool:
        return any(map(_is_field, self.runs))

    @property
    def has_formula(self) -> bool:
        return any(map(_formula_of, self.runs))

    def x_of(self, index: int) -> float:
        """Return where the character at `index` of the text begins."""
        for number, run in enumerate(self.runs):
            if number and run.spaced:
                index -= 1
            if index < len(run.text):
                return run.left if run.turn or index <= 0 else run.edges.item(index, 0)
            index -= len(run.text)
        return self.right

    @property
    def first_word(self) -> float:
        """The width of the part that could not have been left on the line before."""
        word = self.text.partition(" ")[0]
        cjk = not word.isascii() and has_cjk(word)
        return self.x_of(max(cjk.start(), 1) if cjk else len(word)) - self.left


class PlacedBlock(Rect, gc=False, eq=False):
    """A finished block, such as a table or a figure, that text flows around."""

    block: DraftBlock
    order: int | None = None


Item = Line | PlacedBlock


class TextColumn(Struct):
    """Items between two edges: a column of the page, a part of one, or a table's cell."""

    items: list[Item]
    left: float
    right: float


def lines_in(items: Iterable[Item]) -> list[Line]:
    return [item for item in items if isinstance(item, Line)]


def blocks_in(items: Iterable[Item]) -> list[PlacedBlock]:
    return [item for item in items if isinstance(item, PlacedBlock)]


def make_line(runs: list[Run]) -> Line:
    """Return a line of runs that are already in order.

    It settles `spaced` on each run from the gap before it, in place, so `lay_out` works on copies of a canvas's runs.
    """
    first = before = runs[0]
    if len(runs) == 1:
        style = first.style
        return Line(
            first.left,
            first.top,
            first.right,
            first.bottom,
            runs,
            first.text,
            first.baseline,
            style.size,
            style,
            first.order,
        )
    if any(map(_is_against, runs)):
        return _make_two_way_line(runs)
    parts, right = [first.text], first.right
    weights = {first.style: len(first.text)}
    for run in runs[1:]:
        style = run.style
        gap = (run.left - right) / (style.size if style.size > before.style.size else before.style.size)
        if gap < _TOUCHING:
            run.spaced = (run.spaced and gap > -_MAX_SPACE_OVERLAP) or run.field
        elif not run.spaced and gap > _WORD_SPACE:
            run.spaced = gap > _CJK_SPACE or not has_cjk(before.text[-1] + run.text[0])
        parts.append(" " + run.text if run.spaced else run.text)
        weights[style] = weights.get(style, 0) + len(run.text)
        if run.right > right:
            right = run.right
        before = run
    text = "".join(parts)
    capital = _full_capital(runs) if len(weights) > 1 and text.isupper() else None
    style = capital.style if capital else _main_style(weights)
    main = first if first.style is style else next(run for run in runs if run.style == style)
    return Line(first.left, main.top, right, main.bottom, runs, text, main.baseline, style.size, style, first.order)


def _main_style(weights: dict[Style, int]) -> Style:
    """Return the style of most of the characters. Size counts heavily, so that long indices do not outweigh text."""
    if len(weights) == 1:
        return next(iter(weights))
    return max(weights, key=lambda style: weights[style] * style.size**3 * (_MATH_WEIGHT if style.math else 1))


def _full_capital(runs: list[Run]) -> Run | None:
    """Return a run of capitals whose word goes on in smaller ones on the same baseline. It has the line's true size."""
    smallest, largest = _SMALL_CAPITAL_SIZES
    for run, rest in pairwise(runs):
        if (
            smallest < rest.style.size / run.style.size < largest
            and not rest.spaced
            and (run.text[-1] + rest.text[0]).isalpha()
            and abs(rest.baseline - run.baseline) < _TOUCHING * run.style.size
        ):
            return run
    return None


def _make_two_way_line(runs: list[Run]) -> Line:
    """Return a line in which each stretch of runs that read against the page is in reverse order."""
    copies = [replace(run, against=False) for run in runs]
    for one, other in pairwise(copies):
        other.spaced = other.left - one.right > _TWO_WAY_SPACE * other.style.size
    line = make_line(copies)
    ordered: list[Run] = []
    for against, group in groupby(zip(runs, line.runs, strict=True), key=lambda pair: pair[0].against):
        stretch = [settled for _, settled in group]
        if against:
            spaces = [stretch[0].spaced, *(run.spaced for run in stretch[:0:-1])]
            stretch = [replace(run, spaced=space) for run, space in zip(stretch[::-1], spaces, strict=True)]
        ordered += stretch
    return replace(line, runs=ordered, text=joined_text(ordered))


def joined_text(runs: list[Run]) -> str:
    return runs[0].text + "".join(" " + run.text if run.spaced else run.text for run in runs[1:])


def join_lines(lines: Sequence[Line]) -> Line:
    if len(lines) == 1:
        return lines[0]
    runs = sorted([run for line in lines for run in line.runs], key=by_left)
    return make_line(_interleave(runs) if any(a.right > b.right for a, b in pairwise(runs)) else runs)


def _interleave(runs: list[Run]) -> list[Run]:
    """Return the runs from left to right, each cut where another was drawn into a gap that it left."""
    ordered: list[Run] = []
    host = None  # the rest of the run that was last cut
    for run in runs:
        if host and host.right > run.right and not (host.turn or host.against):
            before, after = host.cut(run.center_x)
            if before and after and after.left - before.right > _MIN_ROOM * run.width:
                ordered += (before, run)
                host = replace(after, spaced=False)
                continue
        ordered += [host] if host else []
        host = run
    return [*ordered, host] if host else ordered


def rows_of(lines: Iterable[Line]) -> list[list[Line]]:
    """Group lines by baseline, top to bottom and left to right. Raised and lowered marks join their row."""
    rows: list[list[Line]] = []
    baseline = size = 0.0
    for line in sorted(lines, key=by_baseline):
        small, large = (line.size, size) if line.size < size else (size, line.size)
        if small > SMALL_TYPE * large:
            reach = _ROW_REACH * small
        else:
            reach = min(_MARK_REACH_OF_TEXT * large, _MARK_REACH_OF_MARK * small)
        if (
            rows
            and line.baseline - baseline <= reach
            and (line.baseline == rows[-1][0].baseline or not _is_stacked(line, rows[-1]))
        ):
            rows[-1].append(line)
            if line.size > size:
                baseline, size = line.baseline, line.size
        else:
            rows.append([line])
            baseline, size = line.baseline, line.size
    for row in rows:
        if len(row) > 1:
            row.sort(key=by_left)
    return rows


def text_by_rows(lines: Iterable[Line]) -> str:
    """Return the text of scattered words, such as a figure's, one row to a line."""
    return "\n".join(" ".join(line.text for line in row) for row in rows_of(lines))


def _is_stacked(line: Line, row: list[Line]) -> bool:
    """Return whether a line lies under one that is in the row already.

    Small type in two lines can lie on either side of a larger line's baseline in the next column.
    """
    return any(
        line.baseline - other.baseline > BASELINE_JITTER * line.size
        and line.overlap_x(other) > _MIN_STACKED_OVERLAP * max(line.size, other.size)
        for other in row[-_STACKED_LOOKBACK:]
    )


def cut_line(line: Line, x: float) -> tuple[Line | None, Line | None]:
    """Return the parts of a line on either side of `x`."""
    before: list[Run] = []
    after: list[Run] = []
    for run in line.runs:
        if run.turn or not run.left < x < run.right:
            (before if run.center_x < x else after).append(run)
            continue
        for side, part in zip((before, after), run.cut(x), strict=True):
            if part:
                side.append(part)
    return make_line(before) if before else None, make_line(after) if after else None
