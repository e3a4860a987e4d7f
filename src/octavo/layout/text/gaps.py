"""Corrects where lines stop, by what stands above and below each gap.

A gap's width cannot tell a space from a gutter: a justified line may have wider spaces than a newspaper's gutter. But
a gutter is open in the rows around it too, and a space is not.
"""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from octavo.layout.text.blanks import join_blanks
from octavo.layout.text.lines import Line, join_lines, make_line, rows_of
from octavo.layout.thresholds import HEADLINE_TYPE
from octavo.schema.canvas import Run
from octavo.schema.geometry import bounds

# In ems.
_MAX_SPACE = 2.6  # in the loosest justified line, or after a run-in heading
_MAX_PITCH = 1.75  # between the baselines of one paragraph
_MIN_PITCH = 0.6  # closer lines are on one row
_MIN_GAP = 0.4  # the narrowest gutter, less what hangs into it
_MAX_INDENT = 2
_MIN_SIDE_WIDTH = 8  # of a column's line

_SAME_START = 1.5  # points between the left edges of one column's lines, once rounded
_MIN_LOWER_CASE_SHARE = 0.4  # of the words in a line of prose
_MIN_WORD_LENGTH = 3  # characters: less may be a mark, or an initial
_MAX_RIVER_ROWS = 2  # more, through which the spaces of loose lines may run together by chance
_NEARBY_ROWS = 10  # the rows of other columns may lie between a line and the next
_MAX_ORDER_STEP = 3  # characters between a line's end and what was drawn right after it
_MIN_GUTTER_ROWS = 6  # that begin at one place after a narrow gap; fewer may be chance


def settle_gaps(lines: list[Line], *, drawn_in_order: bool) -> list[Line]:
    """Return the lines row by row, cut at narrow gutters and joined across wide spaces. Turned lines come last."""
    rows = rows_of(_cut_at_gutters(join_blanks([line for line in lines if not line.runs[0].turn])))
    settled: list[Line] = []
    for index, row in enumerate(rows):
        if len(row) == 1 and not row[0].style.invisible:
            settled += row
            continue
        for chain in _close_chains(row, drawn_in_order=drawn_in_order):
            # A scan's hidden text has the gaps between its words' ink, which are wider than any space.
            if len(chain) == 1 and not (chain[0].style.invisible and len(chain[0].runs) > 1):
                settled += chain
                continue
            is_justified = _fills_measure(chain, rows, index)
            groups = [[chain[0]]]
            for one, other in pairwise(chain):
                if _is_space(one, other, rows, index, is_justified=is_justified):
                    groups[-1].append(other)
                else:
                    groups.append([other])
            if is_justified and len(groups) == 1:
                settled.append(replace(join_lines(chain), justified=True))
            else:
                settled += map(join_lines, groups)
    return settled + [line for line in lines if line.runs[0].turn]


def _close_chains(row: list[Line], *, drawn_in_order: bool) -> list[list[Line]]:
    """Group the lines of a row that have only gaps between them which might be spaces."""
    chains = [[row[0]]]
    for one, other in pairwise(row):
        is_close = other.left - one.right < _MAX_SPACE * other.size
        if is_close and (_are_drawn_in_turn(one.runs[-1], other.runs[0]) if drawn_in_order else _are_alike(one, other)):
            chains[-1].append(other)
        else:
            chains.append([other])
    return chains


def _are_alike(one: Line, other: Line) -> bool:
    """Return whether two lines of a scan may be one, by their sizes: a short mark may have any."""
    small, large = sorted((one, other), key=lambda line: line.size)
    return large.size < HEADLINE_TYPE * small.size or min(len(small.text), len(large.text)) < _MIN_WORD_LENGTH


def _fills_measure(chain: list[Line], rows: list[list[Line]], index: int) -> bool:
    """Return whether the lines are mostly words in lower case, and together as wide as the running text near them."""
    words = [word for line in chain for word in line.text.split()]
    if sum(word[0].islower() for word in words) < _MIN_LOWER_CASE_SHARE * len(words):
        return False
    left, right, em = chain[0].left, chain[-1].right, chain[0].size
    near = [line for row in rows[max(index - _NEARBY_ROWS, 0) : index + _NEARBY_ROWS] for line in row]
    return sum(abs(line.right - right) < em and abs(line.left - left) < _MAX_INDENT * em for line in near) > 1


def _are_drawn_in_turn(one: Run, other: Run) -> bool:
    return 0 <= other.order - one.order <= len(one.text) + _MAX_ORDER_STEP


class _Strip(NamedTuple):
    """How a gap goes on, upwards or downwards."""

    open_rows: int  # with text on both sides of it
    shut_by: list[Line]  # none if it runs out into white space


def _is_space(one: Line, other: Line, rows: list[list[Line]], index: int, *, is_justified: bool) -> bool:
    """Return whether running text shuts the gap between two lines of the row at `index`, above it or below."""
    below = _follow_gap(one, other, rows[index + 1 : index + _NEARBY_ROWS])
    if below.open_rows > _MAX_RIVER_ROWS:
        return False
    above = _follow_gap(one, other, rows[max(index - _NEARBY_ROWS, 0) : index][::-1])
    open_rows, shut_by = above.open_rows + below.open_rows, above.shut_by + below.shut_by
    if (
        is_justified
        and open_rows < _MAX_RIVER_ROWS + bool(shut_by)
        and not (open_rows and one.is_long and other.is_long)
    ):
        return True
    is_enclosed = bool(above.shut_by and below.shut_by)
    if not open_rows:
        return any(line.is_long or (is_enclosed and line.text.islower()) for line in shut_by)
    is_in_sentence = one.text[0].islower() or other.text[0].islower()
    is_river = open_rows <= _MAX_RIVER_ROWS and (is_enclosed or (is_in_sentence and open_rows == 1))
    return is_river and any(line.is_long for line in shut_by) and not (one.is_long and other.is_long)


def _follow_gap(one: Line, other: Line, rows: list[list[Line]]) -> _Strip:
    """Follow the gap between two lines through rows that lead away from them, for as far as their paragraph might."""
    em, baseline, left, right, open_rows = other.size, other.baseline, one.right, other.left, 0
    start, end = one.left, other.right
    for row in rows:
        near = [line for line in row if line.right > start and line.left < end]
        pitch = abs((near or row)[0].baseline - baseline)
        if pitch > _MAX_PITCH * em:
            break
        if near and pitch > _MIN_PITCH * em:
            if inside := [line for line in near if line.left < right and line.right > left]:
                edges = [left, *(x for line in inside for x in (line.left, line.right)), right]
                left, right = max(zip(edges[::2], edges[1::2], strict=True), key=lambda free: free[1] - free[0])
            if right - left < _MIN_GAP * em:
                return _Strip(open_rows, inside)
            open_rows += near[-1].left > left
            if open_rows > _MAX_RIVER_ROWS:
                break
            baseline = near[0].baseline
    return _Strip(open_rows, [])


def _cut_at_gutters(lines: list[Line]) -> list[Line]:
    """Return the lines, each in two if it bridges a narrow gutter: many others begin where its second part does."""
    wide = [line for line in lines if len(line.runs) > 1 and line.width > 2 * _MIN_SIDE_WIDTH * line.size]
    seams = [(line, seam) for line in wide for seam in _seams(line)]
    if not seams:
        return lines
    starts = Counter([round(line.left) for line in lines if line.is_long])
    starts.update(round(seam.right) for _, seam in seams if seam.is_open)
    cuts = defaultdict(set)
    for x in {round(seam.right) for _, seam in seams}:
        if (support := starts.get(x - 1, 0) + starts.get(x, 0) + starts.get(x + 1, 0)) >= _MIN_GUTTER_ROWS:
            bridges = {line: seam for line, seam in seams if abs(seam.right - x) < _SAME_START}
            for line in _open_bridges(bridges, x, support, lines):
                cuts[line].add(bridges[line].run)
    return [part for line in lines for part in (_cut_before(line, cuts[line]) if line in cuts else [line])]


def _cut_before(line: Line, indexes: set[int]) -> list[Line]:
    return [make_line(line.runs[start:stop]) for start, stop in pairwise([0, *sorted(indexes), len(line.runs)])]


class _Seam(NamedTuple):
    """A place inside a line where another column's may begin."""

    run: int  # the index of the run after it
    right: float
    is_open: bool  # it is as wide as a gutter. If not, the two runs were not drawn in turn, as where a hyphen hangs


def _seams(line: Line) -> list[_Seam]:
    first, gap = line.left + _MIN_SIDE_WIDTH * line.size, _MIN_GAP * line.size
    return [
        _Seam(index, other.left, other.left - one.right > gap)
        for index, (one, other) in enumerate(pairwise(line.runs), 1)
        if other.left > first
        and (other.left - one.right > gap or not _are_drawn_in_turn(one, other))
        and not other.against
    ]


def _open_bridges(bridges: dict[Line, _Seam], x: float, support: int, lines: list[Line]) -> list[Line]:
    """Return the lines with a seam at `x` that no text runs over close by, and none if more text does than stops."""
    area = bounds(bridges)
    across = [line for line in lines if line.left < x - line.size and line.right > x and line not in bridges]
    if sum(area.overlap_y(line) > 0 for line in across) > support:
        return []

    def is_open(line: Line) -> bool:
        reach = 2 * _MAX_PITCH * line.size
        sides = {other.baseline < line.baseline for other in across if abs(other.baseline - line.baseline) < reach}
        return len(sides) <= bridges[line].is_open  # a wide seam may be the first or the last of its gutter

    return list(filter(is_open, bridges))
