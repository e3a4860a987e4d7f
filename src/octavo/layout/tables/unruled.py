"""Finds tables that have no lattice: stretches of rows whose gaps line up."""

import re
from itertools import pairwise

from octavo.canvas import bounds
from octavo.draft import DraftBlock
from octavo.layout.blocks import text_block
from octavo.layout.columns import Flow
from octavo.layout.lines import Item, Line, Solid, join_lines, rows_of
from octavo.layout.paragraphs import has_leader, is_code
from octavo.layout.sheet import Sheet
from octavo.layout.tables.aligned import find_columns, place_in_columns, row_separators, row_to_cells, tiers_to_grid
from octavo.layout.tables.grid import grid_to_solid
from octavo.layout.tables.rows import Tier
from octavo.numbering import CHECKBOXES, is_label, read_label
from octavo.prose import ends_clause, is_caption, is_figure, is_source_note

_ROW_GAP, _SECTION_GAP = 2.2, 3.6  # the most white space before a lone line, and before a row of cells
_MOST_LONE_LINES = 12
_NOTE_MARK = re.compile(r"[*†‡§#]+|\d{1,3}")
_PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxlc]{1,6}")


class Row:
    """The lines on one baseline, and the cells that they would make."""

    __slots__ = ("bottom", "cells", "lines", "size", "top")

    def __init__(self, lines: list[Line], sheet: Sheet) -> None:
        self.lines, self.size = lines, lines[0].size
        self.top, self.bottom = min([line.top for line in lines]), max([line.bottom for line in lines])
        self.cells = _cells(lines, sheet)


def _cells(lines: list[Line], sheet: Sheet) -> list[Line]:
    cells = row_to_cells(lines)
    if len(cells) < 2:
        return cells or lines
    is_listing = all(is_code(line, sheet) for line in lines)
    is_entry = (
        len(cells) <= 3
        and _PAGE_NUMBER.fullmatch(cells[-1].text)
        and has_leader(" ".join(line.text for line in lines)[-30:])
    )
    is_item = len(cells) == 2 and _is_marker(cells[0]) and not is_figure(cells[1].text)
    is_form = any(run.field for line in lines for run in line.runs) or cells[0].text[0] in CHECKBOXES + "□√"
    return [join_lines(lines)] if is_listing or is_entry or is_item or is_form or is_caption(cells[0].text) else cells


def _is_marker(line: Line) -> bool:
    """One character may be any symbol font's bullet, unless it is set as a variable."""
    is_variable = line.style.mono or line.style.math or line.style.italic
    return (len(line.text) == 1 and not is_variable) or is_label(line.text) or bool(_NOTE_MARK.fullmatch(line.text))


def take_unruled_tables(flow: Flow, sheet: Sheet) -> list[Item]:
    by_baseline = rows_of([item for item in flow.items if isinstance(item, Line)])
    if sum(len(row) > 1 or ".." in row[0].text for row in by_baseline) < 2:
        return flow.items
    rows = [Row(lines, sheet) for lines in by_baseline]
    barriers = [item.center_y for item in flow.items if isinstance(item, Solid)]
    solids: list[Solid] = []
    taken: set[Item] = set()
    index = floor = 0
    while index < len(rows):
        if len(rows[index].cells) < 2:
            index += 1
            continue
        stop = _extend_down(rows, index, barriers, sheet)
        start = _extend_up(rows, index, stop, floor, sheet)
        if found := _read(rows[start:stop], flow, sheet):
            solids += found
            taken.update(line for row in rows[start:stop] for line in row.lines)
            index = floor = stop
        else:
            index = index + 1 if stop - index < 30 else stop
    return [item for item in flow.items if item not in taken] + solids if solids else flow.items


def _covers(line: Line, cells: list[Line]) -> int:
    return sum(line.left < cell.right and cell.left < line.right for cell in cells)


def _shares_gap(one: list[Line], other: list[Line]) -> bool:
    """Whether some gap of the row with fewer cells stays open in the other."""
    few, many = sorted((one, other), key=len)
    return any(not any(cell.left < a.right + 1 and cell.right > b.left - 1 for cell in many) for a, b in pairwise(few))


def _extend_down(rows: list[Row], start: int, barriers: list[float], sheet: Sheet) -> int:
    last = fullest = start
    seen_data = _has_data(rows[start])
    for index in range(start + 1, len(rows)):
        row, above = rows[index], rows[index - 1]
        gap = (row.top - above.bottom) / max(row.size, above.size)
        if any(above.top < y < row.top for y in barriers) or gap > _widest_gap(rows, index, rows[fullest], sheet):
            break
        if len(row.cells) > 1 and any(_is_justified_line(row, other) for other in rows[max(start, index - 4) : index]):
            row.cells = [join_lines(row.lines)]
        if len(row.cells) > 1:
            if not _shares_gap(row.cells, rows[last].cells) or (seen_data and _heads_new_table(rows, last, index)):
                break
            last, seen_data = index, seen_data or _has_data(row)
            if len(row.cells) >= len(rows[fullest].cells):
                fullest = index
        elif index - last > _MOST_LONE_LINES or _interrupts(row.cells[0], rows[fullest], rows[last], gap, sheet.em):
            break
    stop = last + 1
    while stop < len(rows) and _ends_last_row(rows[stop], rows[stop - 1], rows[last]):
        stop += 1
    return stop


def _widest_gap(rows: list[Row], index: int, fullest: Row, sheet: Sheet) -> float:
    """More space may stand before a row of cells or a section's label, and more again around a rule."""
    row, above = rows[index], rows[index - 1]
    if row.top - above.bottom < _ROW_GAP * row.size:
        return _ROW_GAP
    resumes = any(
        _has_data(other) and len(other.cells) >= max(2, 0.6 * len(fullest.cells)) for other in rows[index : index + 2]
    )
    ruled = any(above.bottom < rule.top < row.top and rule.width > 0.5 * sheet.width for rule in sheet.horizontals)
    return (_SECTION_GAP if resumes or len(row.cells) > 1 else _ROW_GAP) + (resumes and ruled)


def _is_justified_line(row: Row, last: Row) -> bool:
    """Several pieces that all lie under one cell of running text."""
    left, right = row.cells[0].left, row.cells[-1].right
    under = any(cell.is_long and cell.left - row.size < left and right < cell.right + row.size for cell in last.cells)
    return under and all(b.left - a.right < 1.6 * row.size for a, b in pairwise(row.cells))


def _has_data(row: Row) -> bool:
    return any(is_figure(cell.text) and not re.fullmatch(r"(?:19|20)\d\d", cell.text) for cell in row.cells[1:])


def _heads_new_table(rows: list[Row], last: int, index: int) -> bool:
    """After rows of figures and a clear space comes a row of column headings."""
    space = max(below.top - above.bottom for above, below in pairwise(rows[last : index + 1]))
    row = rows[index]
    return (
        space > 1.2 * row.size
        and _has_data(rows[last])
        and not _has_data(row)
        and not any(is_figure(cell.text) and len(cell.text) != 4 for cell in row.cells)
    )


def _interrupts(line: Line, fullest: Row, last: Row, gap: float, em: float) -> bool:
    if (
        is_caption(line.text)
        or is_source_note(line.text)
        or line.size > max(1.18 * fullest.size, 1.02 * em * (gap < 0.6))
    ):
        return True
    cells = fullest.cells
    if _covers(line, cells) > 1 and _covers(line, last.cells) > 1:
        return line.left < cells[0].right and (line.width > 0.6 * (cells[-1].right - cells[0].left) or gap > 0.8)
    at_margin = line.left < cells[0].right
    return at_margin and gap > 0.6 and line.is_long and line.text.endswith((".", "。"))


def _ends_last_row(row: Row, above: Row, last: Row) -> bool:
    if len(row.cells) > 1 or row.top - above.bottom > 0.5 * row.size or abs(row.size - above.size) > 0.5:
        return False
    line = row.cells[0]
    if line.left > last.cells[0].right:
        return _covers(line, last.cells) <= 1
    return (
        line.right < last.cells[1].left
        and line.left > last.cells[0].left - 1
        and (line.text[0].islower() or line.text[0] == "(")
        and not _is_marker(line)
        and not read_label(line.text)
    )


def _extend_up(rows: list[Row], start: int, stop: int, floor: int, sheet: Sheet) -> int:
    """Take in spanning headings, and the first lines of a header or of a first row's label."""
    cells = max((row.cells for row in rows[start:stop]), key=len)
    place = bounds([line for row in rows[start:stop] for line in row.lines])
    while start > floor:
        row, below = rows[start - 1], rows[start]
        line = row.cells[0]
        gap = (below.top - row.bottom) / row.size
        if len(row.cells) > 1 or gap > 1.3 or is_caption(line.text) or line.size > 1.18 * below.size:
            break
        rules = [rule.top for rule in sheet.horizontals if rule.overlap_x(place) > 0.9 * place.width]
        under_rule = any(row.top - 2.5 * row.size < y < row.top + 1 for y in rules)
        if any(row.bottom - 2 < y < below.top + 1 for y in rules) and not under_rule:
            break
        if line.left > cells[0].right:
            is_title = (
                abs(line.center_x - place.center_x) < line.size
                and not under_rule
                and len(cells) > 2
                and (gap > 0.7 or line.is_long)
            )
            if is_title or line.right > place.right + 2 * line.size or re.match(r"[(（]|单位", line.text):
                break
        elif (
            _covers(line, cells) > 1
            or line.right > cells[1].left
            or not (under_rule and gap < 0.6 and not ends_clause(line.text))
        ):
            break
        start -= 1
    return start


def _read(rows: list[Row], flow: Flow, sheet: Sheet) -> list[Solid]:
    full = [row.cells for row in rows if len(row.cells) > 1]
    if len(full) < 2:
        return []
    columns = find_columns([row.cells for row in rows])
    if len(columns) < 2:
        return []
    tiers = [place_in_columns(row.cells, columns) for row in rows]
    if _is_contents(tiers):
        return _contents_entries(rows, flow, sheet)
    if not _is_table(tiers, columns, sheet):
        return []
    grid, header_rows = tiers_to_grid(tiers, columns, sheet)
    return [grid_to_solid(grid, header_rows, sheet, ruled=False)] if grid.rows > 1 else []


def _is_contents(tiers: list[Tier]) -> bool:
    """Titles, each with a page number no lower than the one before."""
    full = [tier for tier in tiers if len(tier.pieces) > 1]
    numbered = [tier for tier in full if _PAGE_NUMBER.fullmatch(tier.pieces[-1].line.text)]
    if len(numbered) < max(4, 0.8 * len(full)) or any(len(tier.pieces) > 3 for tier in full):
        return False
    if full[0] not in numbered and full[0].pieces[-1].line.text.lower() not in ("page", "pages", "页码", "page no."):
        return False
    pages = [int(text) for tier in numbered if (text := tier.pieces[-1].line.text).isdigit()]
    titled = sum(not is_figure(tier.pieces[-2].line.text) for tier in numbered) >= 0.9 * len(numbered)
    return titled and len(set(pages)) > 2 and sum(a > b for a, b in pairwise(pages)) <= len(pages) // 12


def _contents_entries(rows: list[Row], flow: Flow, sheet: Sheet) -> list[Solid]:
    solids, lines = [], []
    for row, below in zip(rows, [*rows[1:], None], strict=True):
        lines.append(join_lines(row.lines))
        numbered = len(row.cells) > 1 and _PAGE_NUMBER.fullmatch(row.cells[-1].text)
        wraps = (
            below
            and lines[-1].is_long
            and below.top - row.bottom < 0.6 * row.size
            and not read_label(below.cells[0].text)
        )
        if numbered or not wraps or (below and below.cells[0].style != row.cells[-1].style):
            block: DraftBlock = text_block(lines, flow, sheet)
            block.kind, block.marker = "contents_entry", None
            solids.append(Solid(*block.box, block, lines[0].order))
            lines = []
    return solids


def _is_table(tiers: list[Tier], columns: list[tuple[float, float]], sheet: Sheet) -> bool:
    full = [tier for tier in tiers if len(tier.pieces) > 1]
    regular = [tier for tier in full if all(piece.first == piece.last for piece in tier.pieces)]
    if len(regular) < max(2, 0.5 * len(full)):
        return False
    place = bounds([piece.line for tier in tiers for piece in tier.pieces])
    separators = row_separators(place, sheet)
    numeric = sum(bool(tier.figures) for tier in full) >= 0.5 * len(full)
    if len(full) < 3 and not (len(separators) >= 2 or (numeric and len(columns) > 2)):
        return False

    stacks = [[p.line for tier in regular for p in tier.pieces if p.first == index] for index in range(len(columns))]
    straight = sum(map(_is_straight, stacks))
    if straight < max(2, 0.6 * len(columns)):
        return False
    if numeric or len(separators) >= 3:
        return True
    long = [sum(line.is_long for line in stack) > 0.5 * len(stack) for stack in stacks]
    if all(long) or (len(regular) < 6 and min(b[0] - a[1] for a, b in pairwise(columns)) < 0.5 * sheet.em):
        return False
    if len(columns) == 2:
        has_side_headings = (
            long[1] and all(a.bold or a.size > 1.1 * stacks[1][0].size for a in stacks[0]) and not stacks[1][0].bold
        )
        return not has_side_headings
    return True


def _is_straight(lines: list[Line]) -> bool:
    """Most of a column's lines share a left edge, a right edge or a centre."""
    if len(lines) < 2:
        return False
    within = 0.7 * lines[0].size
    for edges in ([line.left for line in lines], [line.right for line in lines], [line.center_x for line in lines]):
        edges.sort()
        if sum(b - a < within for a, b in pairwise(edges)) >= 0.5 * (len(lines) - 1):
            return True
    return False
