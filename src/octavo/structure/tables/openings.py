"""Compares the first rows of a table with those of the table that it may continue: a repeated header, or a new one."""

import re

from msgspec import Struct

from octavo.schema.draft import DraftCell, DraftTable
from octavo.structure.tables.cut_rows import is_cut_row, last_row
from octavo.text.patterns import RULE_MARKS, is_number
from octavo.text.table_header import extend_over_spans, holds_data

_MAX_ROWS = 6  # that a header may have
_MIN_NUMERIC_SHARE = 0.7  # of a column's cells: the rest may be remarks
_STRAY_MARK = re.compile(rf"(?!(?<=\d)[.,]\d)[{RULE_MARKS}]")  # but not a decimal point


class Opening(Struct):
    """The first rows of a table, as the text of each cell that has any, without spaces."""

    rows: list[list[str]]
    header_rows: int

    def texts(self, rows: int) -> list[str]:
        return [text for row in self.rows[:rows] for text in row]


def opening_of(table: DraftTable) -> Opening:
    rows: list[list[str]] = [[] for _ in range(min(table.rows, _MAX_ROWS))]
    for cell in table.cells:
        if cell.row >= len(rows):
            break
        if text := "".join(cell.text.split()):
            rows[cell.row].append(text)
    return Opening(rows, table.header_rows)


def count_repeated_rows(first: Opening, table: DraftTable) -> int:
    """Count the rows at the table's top that repeat the first part's header. Half a header is no repeat."""
    rows = opening_of(table).rows
    limit = max(first.header_rows, table.header_rows, 1) + 1  # layout may have missed the header's last row
    count = 0
    for one, other in zip(first.rows[:limit], rows, strict=False):
        if _characters(one) != _characters(other) or (count >= first.header_rows and holds_data(other)):
            break
        count += 1
    is_whole = count >= min(first.header_rows, table.header_rows, len(first.rows))
    cuts_a_cell = extend_over_spans(table.cells, count) > count
    return count if any(rows[:count]) and is_whole and not cuts_a_cell else 0


def _characters(row: list[str]) -> list[str]:
    """Return a row's characters, sorted, since cells may be split or ordered otherwise. Stray marks are left out."""
    return sorted("".join(_STRAY_MARK.sub("", text) for text in row))


def has_own_header(first: Opening, before: DraftTable, table: DraftTable) -> bool:
    """Whether a table that repeats no header begins with a new one, and so continues nothing.

    `first` is the opening of the table that it might continue, and `before` is that table's latest part.
    """
    opening = opening_of(table)
    header, own = first.texts(first.header_rows), opening.texts(max(table.header_rows, 1))
    if len(own) > 1 and sum(text in header for text in own) >= len(own) / 2:
        return True
    top = [cell for cell in table.cells if cell.row == 0]
    both_have_titles = len(top) == len(first.rows[0]) == 1 and table.rows > 1 and len(first.rows) > 1
    if both_have_titles:
        return len(set(opening.rows[1]) & set(first.rows[1])) > 1 or table.columns != before.columns
    texts = opening.rows[0]
    if len(texts) <= 1 or not table.header_rows:
        return False
    if all(_is_bold(cell) for cell in top if cell.blocks) and not any(map(_is_bold, last_row(before).values())):
        return not holds_data(texts)
    over_numbers = [cell for cell in top[1:] if cell.blocks and _is_numeric_column(table, cell.column)]
    return (
        bool(over_numbers)
        and not holds_data(cell.text for cell in over_numbers)
        and not any(map(is_number, texts[1:]))
        and not is_cut_row(before, table, 0)
    )


def _is_bold(cell: DraftCell) -> bool:
    return bool(cell.blocks and cell.blocks[0].spans and cell.blocks[0].spans[0].bold)


def _is_numeric_column(table: DraftTable, column: int) -> bool:
    first_row = max(table.header_rows, 1)
    texts = [cell.text for cell in table.cells if cell.column == column and cell.row >= first_row and cell.blocks]
    return sum(bool(is_number(text)) for text in texts) > _MIN_NUMERIC_SHARE * len(texts)
