"""Finds where a table with no lattice ends."""

from itertools import pairwise

from octavo.layout.context import PageContext
from octavo.layout.tables.cells import row_to_cells
from octavo.layout.tables.rows import MIN_INTERLEAVING, is_quantity
from octavo.layout.tables.typed import between_typed_walls
from octavo.layout.text.block_start import is_form_line
from octavo.layout.text.lines import Line, join_lines
from octavo.layout.text.paragraphs import is_code
from octavo.layout.thresholds import DISPLAY_TYPE, ROUNDING
from octavo.schema.geometry import bounds
from octavo.text.numbering import is_label, read_label
from octavo.text.patterns import (
    NOTE_SYMBOLS,
    ends_in_leader,
    is_amount,
    is_caption,
    is_note_mark,
    is_number,
    is_page_numeral,
    is_source_note,
)
from octavo.text.table_header import holds_data

# White space between rows, in ems.
_MAX_LINE_GAP, _MAX_SECTION_GAP = 2.2, 3.6  # inside a table: before a lone line, and before a row of cells
_RULE_ALLOWANCE = 1  # more, where a rule stands in the gap
_NEW_TABLE_GAP = 1.2  # before the column headings of another table
_MAX_WRAP_GAP = 0.5  # before the rest of the last row's text
_PARAGRAPH_GAP = 0.6  # a line this far from its neighbour is no wrapped part of it
_SPANNING_LINE_GAP = 0.8  # above a line that crosses columns and is no label

# Across, in ems.
_SAME_LEFT = 0.3  # between the cells of one column
_MAX_JUSTIFIED_GAP = 1.6  # between the words of a loose line in a cell

# Shares.
_MIN_RULE_WIDTH = 0.5  # of the page's, for a rule between sections
_MIN_FRAME_WIDTH = 0.9  # of the table's, for its outer rules
_MIN_RESUMED_SHARE = 0.6  # of the table's columns, that a row must fill to take it up again after a gap
_MIN_SAME_COLUMNS_SHARE = 0.8  # of the table's columns, that a section under new headings fills
_MIN_PROSE_WIDTH = 0.6  # of the table's: a wider line across the columns is prose

_LARGER_THAN_BODY = 1.02  # a ratio of sizes, beyond rounding
_SAME_SIZE = 0.5  # points
_MAX_LONE_LINES = 12  # in a row, inside a table: the wrapped text of one cell
_MAX_ENTRY_CELLS = 3  # of a contents entry: a number, a title and a page
_HEADER_LOOKAHEAD = 8  # rows under a header's first, in which its figures are looked for
_WRAP_LOOKBACK = 4  # rows above a loose line, in which its cell's running text is looked for


class CandidateRow:
    """The lines on one baseline, and the cells that they would make. The rows above may show those to be wrong."""

    __slots__ = ("bottom", "cells", "lines", "size", "top")

    def __init__(self, lines: list[Line], context: PageContext) -> None:
        self.lines, self.size = lines, lines[0].size
        place = lines[0] if len(lines) == 1 else bounds(lines)
        self.top, self.bottom = place.top, place.bottom
        cells = row_to_cells(
            [part for line in lines for part in between_typed_walls(line)] if context.typewritten else lines
        )
        self.cells = [join_lines(lines)] if len(cells) > 1 and _is_one_text(lines, cells, context) else cells or lines

    @property
    def has_data(self) -> bool:
        return holds_data([cell.text for cell in self.cells[1:]])


def _is_one_text(lines: list[Line], cells: list[Line], context: PageContext) -> bool:
    """Return whether a row with gaps is code, a contents entry, a list item, a line of a form or a caption."""
    is_listing = is_code(lines[0], context) and all(is_code(line, context) for line in lines)
    is_entry = (
        len(cells) <= _MAX_ENTRY_CELLS
        and bool(is_page_numeral(cells[-1].text))
        and ends_in_leader(" ".join(line.text for line in lines))
    )
    is_item = len(cells) == 2 and _is_marker(cells[0]) and not is_number(cells[1].text)
    is_form = is_form_line(cells[0]) or any(line.has_field for line in lines)
    return is_listing or is_entry or is_item or is_form or bool(is_caption(cells[0].text))


def _is_marker(line: Line) -> bool:
    """Return whether a line is a bullet, a number or a note's mark. Any one character but a variable may be."""
    is_variable = line.style.mono or line.style.math or line.style.italic
    return (len(line.text) == 1 and not is_variable) or is_label(line.text) or bool(is_note_mark(line.text))


def _spans_cells(line: Line, cells: list[Line]) -> bool:
    return sum(line.left < cell.right and cell.left < line.right for cell in cells) > 1


def _shares_gap(one: list[Line], other: list[Line]) -> bool:
    """Return whether some gap of the row with fewer cells stays open in the other."""
    few, many = sorted((one, other), key=len)
    return any(
        not any(cell.left < a.right + ROUNDING and cell.right > b.left - ROUNDING for cell in many)
        for a, b in pairwise(few)
    )


def find_table_stop(rows: list[CandidateRow], start: int, barriers: list[float], context: PageContext) -> int:
    """Return the index after the last row of a table that begins at `start`, correcting rows' cells on the way.

    `barriers` are the heights of blocks, which no table runs past.
    """
    last = fullest = start  # the latest row of several cells, and the one with most
    for index in range(start + 1, len(rows)):
        row, above = rows[index], rows[index - 1]
        gap = (row.top - above.bottom) / max(row.size, above.size)
        if any(above.top < y < row.top for y in barriers) or gap > _max_gap(rows, index, rows[fullest], context):
            break
        row.cells = _cells_in_table(row, rows[last], rows[max(start, index - _WRAP_LOOKBACK) : index])
        if len(row.cells) > 1:
            lines_up = _shares_gap(row.cells, rows[last].cells) or _shares_gap(row.cells, rows[fullest].cells)
            if not lines_up or _begins_anew(rows, index, last, rows[fullest]):
                break
            if rows[last].has_data and _heads_other_columns(rows, index, rows[fullest], context):
                break
            last = index
            if len(row.cells) >= len(rows[fullest].cells):
                fullest = index
        elif interleaves(above, row) or (index + 1 < len(rows) and interleaves(row, rows[index + 1])):
            continue
        elif (
            index - last > _MAX_LONE_LINES
            or _is_heading_or_caption(row.cells[0], gap, rows[fullest].size, context.em)
            or _is_prose(row.cells[0], gap, rows[fullest].cells, rows[last].cells)
        ):
            break
    stop = last + 1
    while stop < len(rows) and _continues_last_row(rows[stop], rows[stop - 1], rows[last]):
        stop += 1
    return _stop_at_bottom_rule(rows, range(start, stop), rows[fullest], context) or stop


def _stop_at_bottom_rule(
    rows: list[CandidateRow], found: range, fullest: CandidateRow, context: PageContext
) -> int | None:
    """Return the index after a few more lines, if they keep to the columns and an upper rule's twin closes them."""
    place = bounds(fullest.cells)
    rules = [rule for rule in context.horizontals if rule.overlap_x(place) > _MIN_FRAME_WIDTH * place.width]
    end = rows[found.stop - 1].bottom
    upper = [rule for rule in rules if rows[found.start].top - fullest.size < rule.top < end - fullest.size]
    bottom = min((rule for rule in rules if rule.top > end - ROUNDING), key=lambda rule: rule.top, default=None)
    if not bottom or not any(
        abs(rule.left - bottom.left) + abs(rule.right - bottom.right) < fullest.size for rule in upper
    ):
        return None
    for index in range(found.stop, min(found.stop + _MAX_LONE_LINES, len(rows))):
        row, line = rows[index], rows[index].cells[0]
        if row.top > bottom.top or len(row.cells) > 1 or row.top - rows[index - 1].bottom > _NEW_TABLE_GAP * row.size:
            break
        if _spans_cells(line, fullest.cells) or abs(row.size - fullest.size) > _SAME_SIZE or _is_note(line):
            break
        if bottom.top - row.bottom < _NEW_TABLE_GAP * row.size and (
            index + 1 == len(rows) or rows[index + 1].bottom > bottom.top
        ):
            return index + 1
    return None


def _is_note(line: Line) -> bool:
    return bool(is_caption(line.text) or is_source_note(line.text)) or line.text[0] in NOTE_SYMBOLS


def _cells_in_table(row: CandidateRow, last: CandidateRow, above: list[CandidateRow]) -> list[Line]:
    """Return a row's cells, given the table above: a list item may be a row, and several cells one loose line."""
    if len(row.cells) > 1:
        return [join_lines(row.lines)] if any(_is_justified_line(row, other) for other in above) else row.cells
    if len(row.lines) > 1 and _fits_columns(cells := row_to_cells(row.lines), last):
        return cells
    return row.cells


def _fits_columns(cells: list[Line], last: CandidateRow) -> bool:
    return len(cells) == len(last.cells) and all(
        abs(one.left - other.left) < _SAME_LEFT * last.size for one, other in zip(cells, last.cells, strict=True)
    )


def _is_justified_line(row: CandidateRow, above: CandidateRow) -> bool:
    """Return whether a row's cells are close together, and all lie under one cell of running text."""
    left, right = row.cells[0].left, row.cells[-1].right
    under = any(cell.is_long and cell.left - row.size < left and right < cell.right + row.size for cell in above.cells)
    return under and all(b.left - a.right < _MAX_JUSTIFIED_GAP * row.size for a, b in pairwise(row.cells))


def _max_gap(rows: list[CandidateRow], index: int, fullest: CandidateRow, context: PageContext) -> float:
    """Return the ems that may stand above a row: more above cells or a section's label, and more again at a rule."""
    row, above = rows[index], rows[index - 1]
    if row.top - above.bottom < _MAX_LINE_GAP * row.size:
        return _MAX_LINE_GAP
    min_cells = max(2, _MIN_RESUMED_SHARE * len(fullest.cells))
    if not any(other.has_data and len(other.cells) >= min_cells for other in rows[index : index + 2]):
        return _MAX_SECTION_GAP if len(row.cells) > 1 else _MAX_LINE_GAP
    is_ruled = any(
        above.bottom < rule.top < row.top and rule.width > _MIN_RULE_WIDTH * context.width
        for rule in context.horizontals
    )
    return _MAX_SECTION_GAP + _RULE_ALLOWANCE if is_ruled else _MAX_SECTION_GAP


def _begins_anew(rows: list[CandidateRow], index: int, last: int, fullest: CandidateRow) -> bool:
    """Return whether a row after a clear space is no part of the table: it has words over numbers, or other columns."""
    space = max(below.top - above.bottom for above, below in pairwise(rows[last : index + 1]))
    row = rows[index]
    if space <= _NEW_TABLE_GAP * row.size:
        return False
    known = [*fullest.cells, *rows[last].cells]
    strangers = sum(all(cell.overlap_x(other) <= 0 for other in known) for cell in row.cells)
    if rows[last].has_data and strangers and any(_spans_cells(cell, fullest.cells) for cell in row.cells):
        return True
    if holds_data(cell.text for cell in row.cells):
        return False
    numbers = [cell for cell in rows[last].cells[1:] if is_amount(cell.text) and any(map(str.isdigit, cell.text))]
    over_numbers = [cell for cell in row.cells if any(cell.overlap_x(number) > 0 for number in numbers)]
    return bool(numbers and strangers) or not all(is_quantity(cell.text) for cell in over_numbers)


def _heads_other_columns(rows: list[CandidateRow], index: int, fullest: CandidateRow, context: PageContext) -> bool:
    """Return whether a header begins under a rule right across the table, and its figures stand in other columns."""
    row, place = rows[index], bounds(fullest.cells)
    if row.cells[0].left < fullest.cells[0].right or row.has_data:
        return False
    between = (rule for rule in context.horizontals if rows[index - 1].top < rule.top < row.top + ROUNDING)
    if not any(rule.overlap_x(place) > _MIN_FRAME_WIDTH * place.width for rule in between):
        return False
    body = [each for each in rows[index + 1 : index + _HEADER_LOOKAHEAD] if each.has_data]
    return bool(body) and max(len(each.cells) for each in body) < _MIN_SAME_COLUMNS_SHARE * len(fullest.cells)


def _is_heading_or_caption(line: Line, gap: float, table_size: float, em: float) -> bool:
    is_larger = line.size > DISPLAY_TYPE * table_size and (gap >= _PARAGRAPH_GAP or line.size > _LARGER_THAN_BODY * em)
    return is_larger or bool(is_caption(line.text) or is_source_note(line.text))


def _is_prose(line: Line, gap: float, fullest: list[Line], last: list[Line]) -> bool:
    """Return whether a lone line is running text, and no row's label or wrapped cell, by the cells of two rows."""
    if line.left >= fullest[0].right:
        return False
    if _spans_cells(line, fullest) and _spans_cells(line, last):
        return line.width > _MIN_PROSE_WIDTH * (fullest[-1].right - fullest[0].left) or gap > _SPANNING_LINE_GAP
    return gap > _PARAGRAPH_GAP and line.is_long and line.text.endswith((".", "。"))


def interleaves(above: CandidateRow, below: CandidateRow) -> bool:
    return above.bottom - below.top > MIN_INTERLEAVING * below.size and abs(above.size - below.size) < _SAME_SIZE


def _continues_last_row(row: CandidateRow, above: CandidateRow, last: CandidateRow) -> bool:
    """Return whether a row under a table's last is the wrapped text of one of its cells."""
    if interleaves(above, row):
        return True
    if (
        len(row.cells) > 1
        or row.top - above.bottom > _MAX_WRAP_GAP * row.size
        or abs(row.size - above.size) > _SAME_SIZE
    ):
        return False
    line, stub = row.cells[0], last.cells[0]
    if line.left > stub.right:
        return not _spans_cells(line, last.cells)
    under_stub = line.left > stub.left - ROUNDING and line.right < last.cells[1].left
    runs_on = line.text[0].islower() or line.text[0] == "("
    return under_stub and runs_on and not _is_marker(line) and not read_label(line.text)
