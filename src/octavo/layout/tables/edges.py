"""Settles a ruled table's edges: notes inside its frame are not its own, and headings just outside are."""

from bisect import bisect_right

from octavo.layout.tables.grid import Grid, GridCell
from octavo.layout.text.line_finding import runs_to_lines
from octavo.layout.text.lines import Line, rows_of
from octavo.layout.thresholds import OVERHANG, ROUNDING
from octavo.schema.canvas import Run
from octavo.schema.geometry import Rect, bounds
from octavo.text.numbering import is_label
from octavo.text.patterns import is_caption, is_source_note

_HEADER_REACH = 1.6  # ems above the rules: one line
_STUB_REACH, _MAX_STUB_GAP = 12, 2  # ems left of the rules: where row labels may begin, and where the longest must end
_MAX_BOXED_HEADER, _BODY_REACH = 6, 4  # ems: the height of a header, and from it to a row of cells
_MIN_LABELS = 3  # fewer headings or labels may line up with a wide table by chance
_MIN_LABELLED_SHARE = 0.6  # of the rows


def remove_caption_and_notes(grid: Grid) -> list[Line]:
    """Remove the rows of a caption or of notes that share the table's frame, and return their lines."""
    removed: list[Line] = []
    while grid.rows > 1:
        first, last = grid.cells[0], grid.cells[-1]
        if _is_full_width_text(first, grid) and is_caption(first.lines[0].text):
            cell, rows = first, range(first.row_span, grid.rows)
        elif _is_full_width_text(last, grid) and (is_source_note(last.lines[0].text) or is_caption(last.lines[0].text)):
            cell, rows = last, range(last.row)
        else:
            break
        if not rows:
            break
        removed += cell.lines
        grid.ys = grid.ys[: rows.stop + 1]
        grid.keep(list(rows), list(range(grid.columns)))
    return removed


def _is_full_width_text(cell: GridCell, grid: Grid) -> bool:
    return cell.column_span == grid.columns and bool(cell.items) and not cell.has_blocks


def adopt_header(grid: Grid, runs: list[Run], em: float) -> list[Run]:
    """Add a first row, if column headings stand just above the rules, one over each column. Return their runs."""
    above = Rect(grid.xs[0], grid.ys[0] - _HEADER_REACH * em, grid.xs[-1], grid.ys[0])
    taken = [run for run in runs if above.holds(run)]
    rows = rows_of(runs_to_lines(taken)) if len(taken) > 1 else []
    if len(rows) != 1 or len(rows[0]) < max(2, grid.columns - 1, min(grid.columns, _MIN_LABELS)):
        return []
    headings = {bisect_right(grid.xs, line.center_x) - 1: line for line in rows[0]}
    if len(headings) < len(rows[0]) or not all(_heads_column(line, x, grid) for x, line in headings.items()):
        return []
    for cell in grid.cells:
        cell.row += 1
    grid.cells += [GridCell(0, x, items=[line]) for x, line in headings.items()]
    grid.ys.insert(0, min(bounds(taken).top, grid.ys[0]))
    grid.complete()
    return taken


def _heads_column(line: Line, x: int, grid: Grid) -> bool:
    """Return whether a line fits over a column, and is no caption, number, or label with a value."""
    fits = x < grid.columns and grid.xs[x] - OVERHANG < line.left and line.right < grid.xs[x + 1] + OVERHANG
    return fits and not (":" in line.text or "：" in line.text or is_caption(line.text) or is_label(line.text))


def heads_rows_below(grid: Grid, runs: list[Run], em: float) -> bool:
    """Return whether a boxed row is only the header of a table whose body has no walls."""
    if grid.ys[-1] - grid.ys[0] > _MAX_BOXED_HEADER * em:
        return False
    below = Rect(grid.xs[0], grid.ys[-1], grid.xs[-1], grid.ys[-1] + _BODY_REACH * em)
    rows = rows_of(runs_to_lines(run for run in runs if below.holds(run)))
    return any(len({bisect_right(grid.xs, line.center_x) for line in row}) >= max(2, grid.columns / 2) for row in rows)


def adopt_stub(grid: Grid, runs: list[Run], em: float) -> list[Run]:
    """Add a first column, if row labels stand just left of the rules, one beside each row. Return their runs."""
    beside = Rect(grid.xs[0] - _STUB_REACH * em, grid.ys[0], grid.xs[0], grid.ys[-1])
    taken = [run for run in runs if beside.touches(run, -ROUNDING) and run.center_x < beside.right]
    if len(taken) < max(_MIN_LABELS, _MIN_LABELLED_SHARE * grid.rows):
        return []
    lines = runs_to_lines(taken)
    labels = {min(max(bisect_right(grid.ys, line.center_y) - 1, 0), grid.rows - 1): line for line in lines}
    if len(labels) < len(lines) or any(line.is_long or not beside.encloses(line, OVERHANG) for line in lines):
        return []
    if beside.right - bounds(lines).right > _MAX_STUB_GAP * em:
        return []
    for cell in grid.cells:
        cell.column += 1
    grid.cells += [GridCell(y, 0, items=[line]) for y, line in labels.items()]
    grid.xs.insert(0, bounds(lines).left)
    grid.complete()
    return taken
