"""Finds the displays among formulas that have been read, and gives each its rows and its number."""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

from octavo.layout.detect.formulas import plain_formula
from octavo.layout.text.lines import Item, Line, PlacedBlock, TextColumn, lines_in, rows_of
from octavo.layout.thresholds import SCRIPT_TYPE
from octavo.math.display import DisplayRow, Words, write_display
from octavo.schema.canvas import Run
from octavo.schema.draft import DraftBlock
from octavo.schema.geometry import Rect, bounds
from octavo.schema.public import Span
from octavo.text.numbering import read_label
from octavo.text.patterns import RELATION_SIGNS, is_answer_letter
from octavo.text.sentences import ends_clause

_WORD = re.compile(r"[A-Za-z]{2,}|[\u4e00-\u9fff]")
_NUMBER = re.compile(r"[(（]((?:[A-Z]{1,3}[.-]?)?\d[\d.\-–]*[a-z]?['′]?|[∗*†⋆]{1,3})[)）]")
_RELATION = re.compile(f"[{RELATION_SIGNS}<>∈⊂→]")

# In ems.
_MIN_INSET, _DEEP_INSET = 1.4, 4.5  # from the column's left edge: more than an indent; and more than a list's
_MAX_OFF_CENTER = 1.2
_MAX_NUMBER_INSET, _MIN_NUMBER_GAP = 2, 0.45  # of an equation's number: from the column's edge, and from the formula
_MIN_LEFT_NUMBER_GAP = 1.3  # a list's label stands closer to its item
_MAX_ROW_GAP = 1.1  # between the rows of one display
_MIN_SKIP = 0.55  # between a display and the text above it; lines of text have 0.2
_MIN_CELL_GAP = 2.2  # wider than the quad spaces inside a formula

_MAX_WORD_SHARE, _MAX_CENTERED_WORD_SHARE = 0.25, 0.6  # of a row's width; a number vouches for as much as centring
_MIN_TABLE_CELLS = 3


class _Row(NamedTuple):
    lines: list[Line]
    runs: list[Run]  # but for those of its number
    number: str
    place: Rect


def find_displays(column: TextColumn) -> tuple[list[PlacedBlock], list[Item]]:
    """Return a column's display formulas, and its other items."""
    rows = [
        _read_row(lines, column) for lines in rows_of(line for line in lines_in(column.items) if not line.runs[0].turn)
    ]
    groups: list[list[_Row]] = [[]]
    for above, row in pairwise([None, *rows]):
        assert row
        gap = (row.place.top - above.place.bottom) / row.lines[0].size if above else _DEEP_INSET
        goes_on = bool(groups[-1]) and gap < _MAX_ROW_GAP
        if not _is_displayed(row, column, is_set_off=goes_on or _is_set_off(row, above, gap, column), goes_on=goes_on):
            groups.append([])
        elif goes_on:
            groups[-1].append(row)
        else:
            groups.append([row])
    numbered = [part for group in groups if _is_formula(group) for part in _by_number(group)]
    displays = [part for rows in numbered for part in _by_reading(rows)]
    taken = {line for display in displays for row in display for line in row.lines}
    return [_block(display) for display in displays], [item for item in column.items if item not in taken]


def _read_row(lines: list[Line], column: TextColumn) -> _Row:
    """Set a row's equation number apart, at either edge of the column."""
    runs = sorted([run for line in lines for run in line.runs], key=lambda run: run.left)
    em, place = lines[0].size, bounds(runs)
    gaps = [(index, (runs[index].left - runs[index - 1].right) / em) for index in range(1, len(runs))]
    if column.right - place.right < _MAX_NUMBER_INSET * em:
        start = max((index for index, gap in gaps if gap > _MIN_NUMBER_GAP), default=0)
        if number := _NUMBER.fullmatch("".join([run.text for run in runs[start:]])):
            return _Row(lines, runs[:start], number[1], place)
    if place.left - column.left < _MIN_INSET * em:
        stop = min((index for index, gap in gaps if gap > _MIN_LEFT_NUMBER_GAP), default=len(runs))
        if number := _NUMBER.fullmatch("".join([run.text for run in runs[:stop]])):
            return _Row(lines, runs[stop:], number[1], place)
    return _Row(lines, runs, "", place)


def _is_set_off(row: _Row, above: _Row | None, gap: float, column: TextColumn) -> bool:
    """Return whether a row cannot be the next line of the text above it."""
    em = row.lines[0].size
    if above is None:
        return row.place.left - column.left > _MIN_INSET * em
    if column.right - above.place.right > _DEEP_INSET * em:
        return True
    return gap > _MIN_SKIP and (row.place.left - above.place.left > em / 2 or ends_clause(above.lines[-1].text))


def _is_displayed(row: _Row, column: TextColumn, *, is_set_off: bool, goes_on: bool) -> bool:
    """Return whether a row is mostly mathematics, and stands apart from the running text."""
    if not row.runs:
        return True
    place, em, first = bounds(row.runs), row.lines[0].size, row.runs[0]
    words = sum(run.width for run in row.runs if not run.formula and _WORD.search(run.text)) / max(place.width, em)
    if not any(run.formula for run in row.runs):
        return goes_on and not words and bool(_RELATION.match(first.text))
    if _is_table_row(row.runs, em):
        return False
    if row.number:
        return words < _MAX_CENTERED_WORD_SHARE
    if not first.formula and (read_label(f"{row.lines[0].text} x") or _is_choice(row.runs)):
        return False
    before, after = (place.left - column.left) / em, (column.right - place.right) / em
    if before > _MIN_INSET and abs(before - after) < 2 * _MAX_OFF_CENTER and (is_set_off or before > _DEEP_INSET):
        return words < (_MAX_CENTERED_WORD_SHARE if before > _DEEP_INSET else _MAX_WORD_SHARE)
    if before > _DEEP_INSET or (goes_on and before > _MIN_INSET and first.formula):
        return words < _MAX_WORD_SHARE and (is_set_off or not words)
    return is_set_off and not words and (before > _MIN_INSET or goes_on or any(map(_states_relation, row.runs)))


def _is_choice(runs: list[Run]) -> bool:
    """Return whether a row begins with the bare letter of a test's answer."""
    return is_answer_letter(runs[0].text) and len(runs) > 1 and not _RELATION.match(runs[1].text)


def _states_relation(run: Run) -> bool:
    return bool(_RELATION.search(run.text))


def _is_table_row(runs: list[Run], em: float) -> bool:
    """Return whether a row has several cells, of which most state nothing."""
    cells = [runs[0].text]
    for last, run in pairwise(runs):
        if run.left - last.right > _MIN_CELL_GAP * em:
            cells.append("")
        cells[-1] += run.text
    return len(cells) >= _MIN_TABLE_CELLS and 2 * sum(bool(_RELATION.search(cell)) for cell in cells) < len(cells)


def _is_formula(rows: list[_Row]) -> bool:
    """Return whether rows hold a formula, and are not the cells of a table's column or the labels of a drawing."""
    texts = ["".join([run.text for run in row.runs]) for row in rows if row.runs]
    has_formula = any(run.formula for row in rows for run in row.runs)
    return has_formula and (len(texts) < _MIN_TABLE_CELLS or any(map(_RELATION.search, texts)))


def _by_number(rows: list[_Row]) -> list[list[_Row]]:
    """Part rows so that each part has at most one number. A row that begins with a sign goes on from the last."""
    parts: list[list[_Row]] = [[]]
    pending: list[_Row] = []  # since the last number
    for row in rows:
        pending.append(row)
        if row.number:
            if parts[-1] and any(each.runs for each in parts[-1]):
                while len(pending) > 1 and not pending[0].runs[0].text[0].isalnum():
                    parts[-1].append(pending.pop(0))
                parts.append([])
            parts[-1] += pending
            pending = []
    parts[-1] += pending
    return [part for part in parts if any(row.runs for row in part) and sum(bool(row.number) for row in part) <= 1]


def _by_reading(rows: list[_Row]) -> list[list[_Row]]:
    """Part the rows that were understood from those that were not, so that one glyph costs no more than its row."""
    if not all(row.runs for row in rows):  # a number between rows is theirs together
        return [rows]
    return [list(part) for _, part in groupby(rows, lambda row: all(run.latex for run in row.runs if run.formula))]


def _block(rows: list[_Row]) -> PlacedBlock:
    lines = [line for row in rows for line in row.lines]
    number = next((row.number for row in rows if row.number), "")
    placed = plain_formula(lines)
    if latex := write_display([_display_row(row.runs) for row in rows if row.runs], number):
        placed.block = DraftBlock("formula", placed.block.box, [Span(latex, math=True)])
    return placed


def _display_row(runs: list[Run]) -> DisplayRow:
    main = max(runs, key=lambda run: (bool(run.formula), run.style.size))
    em = main.style.size

    def words(run: Run) -> Words:
        return Words(run.text, run, (main.baseline - run.baseline) / em if run.style.size < SCRIPT_TYPE * em else 0)

    return DisplayRow([run.formula or words(run) for run in runs], em)
