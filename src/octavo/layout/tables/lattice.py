"""Turns a lattice of rules into a grid of cells, with the text in each."""

from bisect import bisect_left, bisect_right

from octavo.layout.rulings import Lattice, cluster
from octavo.layout.tables.grid import Grid, GridCell
from octavo.layout.text.line_finding import runs_to_lines
from octavo.layout.text.lines import PlacedBlock
from octavo.schema.canvas import Run

_DOUBLE_RULE_POINTS, _DOUBLE_RULE_EMS = 3.4, 0.6  # nothing can be written between rules closer than both
_MIN_OPEN_SIDE = 0.8  # ems by which rules must pass the last crossing one to hold another row or column
_MIN_ROW_HEIGHT, _MIN_COLUMN_WIDTH = 0.8, 1.1  # ems: an empty track with no room for a character is only a gap
_MAX_JOG = 4  # ems by which a wall may shift from one row to the next, and make no column of its own
_MAX_OVERFLOW = 0.45  # ems by which text may cross a wall and not be cut: under one character
_MIN_WALL_SHARE = 0.6  # of a cell's side, that a rule must cover to close it
_EPSILON = 0.01  # points: finds a rule's own edge, whatever the rounding
_MAX_POSITIONS = 40_000  # rows times columns: more is graph paper


def lattice_to_grid(lattice: Lattice, em: float) -> Grid | None:
    """Return an empty grid whose cells span wherever a wall is missing, or None if the lattice encloses nothing."""
    xs = _edges([rule.left for rule in lattice.verticals], lattice.left, lattice.right, em)
    ys = _edges([rule.top for rule in lattice.horizontals], lattice.top, lattice.bottom, em)
    rows, columns = len(ys) - 1, len(xs) - 1
    if not rows or not columns or rows * columns > _MAX_POSITIONS:
        return None
    left_walls = _walls([(rule.left, rule.top, rule.bottom) for rule in lattice.verticals], xs, ys)
    top_walls = _walls([(rule.top, rule.left, rule.right) for rule in lattice.horizontals], ys, xs)

    cells = []
    taken = [[False] * columns for _ in range(rows)]
    for y in range(rows):
        for x in range(columns):
            if taken[y][x]:
                continue
            right, bottom = x + 1, y + 1
            while right < columns and not left_walls[right][y] and not taken[y][right]:
                right += 1
            while (
                bottom < rows
                and not any(top_walls[bottom][x:right])
                and not any(left_walls[inner][bottom] for inner in range(x + 1, right))
            ):
                taken[bottom][x:right] = [True] * (right - x)
                bottom += 1
            taken[y][x:right] = [True] * (right - x)
            cells.append(GridCell(y, x, row_span=bottom - y, column_span=right - x))
    return Grid(xs, ys, cells)


def _edges(places: list[float], low: float, high: float, em: float) -> list[float]:
    """Return where the rules stand, and where the crossing rules end if the table is open at that side."""
    edges = cluster(places, min(_DOUBLE_RULE_POINTS, _DOUBLE_RULE_EMS * em))
    if edges[0] - low > _MIN_OPEN_SIDE * em:
        edges.insert(0, low)
    if high - max(places) > _MIN_OPEN_SIDE * em:
        edges.append(high)
    return edges


def _walls(rules: list[tuple[float, float, float]], places: list[float], steps: list[float]) -> list[list[bool]]:
    """Return, for each place and each step along it, whether a rule covers most of that step."""
    walls = [[False] * (len(steps) - 1) for _ in places]
    for place, start, end in rules:
        wall = walls[max(bisect_right(places, place + _EPSILON) - 1, 0)]
        first, stop = max(bisect_right(steps, start) - 1, 0), min(bisect_left(steps, end), len(steps) - 1)
        if first >= stop:
            continue
        wall[first + 1 : stop - 1] = [True] * (stop - first - 2)
        for step in (first, stop - 1):
            low, high = steps[step], steps[step + 1]
            wall[step] |= min(end, high) - max(start, low) >= _MIN_WALL_SHARE * (high - low)
    return walls


def fill_grid(grid: Grid, runs: list[Run], blocks: list[PlacedBlock]) -> int:
    """Put text and blocks into the grid's cells, cutting the text at walls. Return how many cuts fell inside a word."""
    owners, xs, ys = grid.owners(), grid.xs, grid.ys
    last_row, last_column = grid.rows - 1, grid.columns - 1
    held: dict[GridCell, list[Run]] = {}
    broken_words = 0
    pending = runs[::-1]
    while pending:
        run = pending.pop()
        row = owners[min(max(bisect_right(ys, (run.top + run.bottom) / 2) - 1, 0), last_row)]
        slack = min(_MAX_OVERFLOW * run.style.size, (run.right - run.left) / 2)
        cell = row[min(max(bisect_right(xs, run.center_x if run.turn else run.left + slack) - 1, 0), last_column)]
        if cell is None:
            continue
        wall = cell.column + cell.column_span
        if wall <= last_column and run.right - slack > xs[wall] and not run.turn:
            before, after = run.cut(xs[wall])
            if before and after:
                if before.text[-1].isalpha() and after.text[0].islower() and not after.spaced:
                    broken_words += 1
                pending.append(after)
                run = before
            elif after:
                cell = row[wall] or cell
        held.setdefault(cell, []).append(run)
    for cell, inside in held.items():
        cell.items = [*runs_to_lines(inside)]
    for block in blocks:
        y = min(bisect_right(ys, block.center_y) - 1, last_row)
        x = min(bisect_right(xs, block.center_x) - 1, last_column)
        if cell := owners[y][x]:
            cell.items.append(block)
    return broken_words


def drop_empty_tracks(grid: Grid, em: float) -> None:
    """Remove rows and columns that are only the gaps between boxes, or the ends of rules that are a little askew."""
    ys, xs = grid.ys, grid.xs
    filled = [cell for cell in grid.cells if cell.items]
    rows = {_widest_track(ys, cell.row, cell.row_span) for cell in filled}
    columns = {_widest_track(xs, cell.column, cell.column_span) for cell in filled}
    rows.update(y for y in range(grid.rows) if ys[y + 1] - ys[y] > _MIN_ROW_HEIGHT * em)
    columns.update(x for x in range(grid.columns) if xs[x + 1] - xs[x] > _MIN_COLUMN_WIDTH * em)
    if rows and columns and (len(rows) < grid.rows or len(columns) < grid.columns):
        grid.keep(sorted(rows), sorted(columns))


def drop_open_ends(grid: Grid, lattice: Lattice, em: float) -> None:
    """Remove an empty column outside the outermost wall, where the rules only go on, as those of lined paper do."""
    walls = [rule.left for rule in lattice.verticals]
    used = {x for cell in grid.cells if cell.items for x in range(cell.column, cell.column + cell.column_span)}
    first = int(0 not in used and grid.xs[0] < min(walls) - _MIN_OPEN_SIDE * em)
    stop = grid.columns - (grid.columns - 1 not in used and grid.xs[-1] > max(walls) + _MIN_OPEN_SIDE * em)
    if first and stop < grid.columns and stop - first > 1:  # at one side alone, it may be left to fill in
        right = grid.xs[stop]
        grid.keep(list(range(grid.rows)), list(range(first, stop)))
        grid.xs[-1] = right


def drop_jogs(grid: Grid, em: float) -> None:
    """Remove each narrow column that is only a part of wider cells, where a wall shifts from one row to the next."""
    xs = grid.xs
    widest = {_widest_track(xs, cell.column, cell.column_span) for cell in grid.cells}
    columns = [x for x in range(grid.columns) if x in widest or xs[x + 1] - xs[x] > _MAX_JOG * em]
    if len(columns) < grid.columns:
        grid.keep(list(range(grid.rows)), columns)


def _widest_track(edges: list[float], first: int, span: int) -> int:
    return first if span == 1 else max(range(first, first + span), key=lambda index: edges[index + 1] - edges[index])
