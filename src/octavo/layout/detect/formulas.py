"""Finds display formulas: rows of mathematics that stand apart from the running text."""

import re
from itertools import pairwise

from msgspec.structs import replace

from octavo.layout.text.lines import Item, Line, PlacedBlock, TextColumn, lines_in, rows_of
from octavo.layout.text.spans import line_to_spans
from octavo.layout.thresholds import SMALL_TYPE
from octavo.schema.draft import DraftBlock
from octavo.schema.geometry import bounds
from octavo.schema.public import Span
from octavo.text.patterns import RELATION_SIGNS, is_number
from octavo.text.spans import extend_spans

_RELATION = re.compile(f"[{RELATION_SIGNS}∑∫∏]")
_MATH_LETTER = re.compile("[\U0001d400-\U0001d7ff∂∇∞√∑∫∏]")
_WORD = re.compile(r"(?!sinh|cosh|tanh|arc|const)[A-Za-z]{4,}|[\u4e00-\u9fff]{2}")
_EQUATION_NUMBER = re.compile(r"[(（][A-Z]?[\d.\-]+[a-z]?[)）]$")

# In ems.
_MIN_INSET = 1.4  # from the column's left edge: more than a paragraph's indent
_MAX_NUMBER_INSET = 2  # from its right edge, of an equation's number
_MAX_ROW_GAP = 0.75  # between the rows of one formula
_MIN_CELL_GAP = 2.2  # wider than the quad spaces inside a formula

_MAX_WORD_SHARE, _MAX_NUMBERED_WORD_SHARE = 0.3, 0.6  # of a row's characters; an equation's number vouches for more
_MIN_TABLE_CELLS = 3  # a row with this many numbers, or spaced texts, is a table's
_MAX_VARIABLE_LENGTH = 2  # letters: longer italics are words


def find_formulas(column: TextColumn) -> tuple[list[PlacedBlock], list[Item]]:
    """Return a column's display formulas, and its other items."""
    lines = lines_in(column.items)
    if any(line.has_formula for line in lines):
        from octavo.layout.detect.displays import find_displays  # it loads the formula parser

        return find_displays(column)
    if not any(_states_relation(line) or _is_equation_number(line, column) for line in lines):
        return [], column.items
    groups: list[list[Line]] = [[]]
    for row in rows_of(lines):
        if not _may_be_mathematics(row, column):
            groups.append([])
        elif groups[-1] and min(line.top for line in row) - bounds(groups[-1]).bottom > _MAX_ROW_GAP * row[0].size:
            groups.append(list(row))
        else:
            groups[-1] += row
    formulas = [group for group in groups if _is_formula(group, column)]
    taken = {line for group in formulas for line in group}
    return [plain_formula(group) for group in formulas], [item for item in column.items if item not in taken]


def _states_relation(line: Line) -> bool:
    return bool(_RELATION.search(line.text)) and _has_math(line)


def _is_equation_number(line: Line, column: TextColumn) -> bool:
    return (
        line.text[0] in "(（"
        and column.right - line.right < _MAX_NUMBER_INSET * line.size
        and bool(_EQUATION_NUMBER.fullmatch(line.text))
    )


def _has_math(line: Line) -> bool:
    """Return whether a line has a variable or a mathematical symbol, and is not code."""
    if line.runs[0].style.mono:
        return False
    has_variables = any(
        run.style.math or (run.style.italic and len(run.text) <= _MAX_VARIABLE_LENGTH and run.text.isalpha())
        for run in line.runs
    )
    return has_variables or bool(_MATH_LETTER.search(line.text))


def _may_be_mathematics(row: list[Line], column: TextColumn) -> bool:
    """Return whether a row has few words, and is numbered or set in from the column's edge."""
    first = row[0]
    text = " ".join(
        run.text for line in row for run in line.runs if not run.style.math and run.style.size >= SMALL_TYPE * line.size
    )
    in_words = sum(map(len, _WORD.findall(text)))
    length = sum(len(line.text) for line in row)
    if len(row) > 1:
        if _is_equation_number(row[-1], column) and sum(1 for line in row if is_number(line.text)) < _MIN_TABLE_CELLS:
            return in_words < _MAX_NUMBERED_WORD_SHARE * length
        if first.size > SMALL_TYPE * row[1].size and _is_table_row(row):
            return False
    is_inset = first.left - column.left > _MIN_INSET * first.size
    return is_inset and in_words <= _MAX_WORD_SHARE * length and not first.runs[0].style.mono


def _is_table_row(row: list[Line]) -> bool:
    cells = 1 + sum(other.left - one.right > _MIN_CELL_GAP * one.size for one, other in pairwise(row))
    texts = sum(len(line.text) > _MAX_VARIABLE_LENGTH for line in row)
    return min(cells, texts) >= _MIN_TABLE_CELLS


def _is_formula(lines: list[Line], column: TextColumn) -> bool:
    stated = any(_RELATION.search(line.text) or _is_equation_number(line, column) for line in lines)
    return stated and any(map(_has_math, lines))


def plain_formula(lines: list[Line]) -> PlacedBlock:
    """Return a formula with its text in drawing order, which for a fraction or a sum is the order of speaking it."""
    lines = sorted(lines, key=lambda line: line.order or 0)
    spans: list[Span] = []
    for line in lines:
        if line.has_formula:
            line = replace(line, runs=[replace(run, formula=None) for run in line.runs])
        plain = [Span(span.text, script=span.script) for span in line_to_spans(line, code_is_plain=True)]
        for index, span in enumerate(plain):
            extend_spans(spans, [span], "" if index else " ")
    place = bounds([run for line in lines for run in line.runs])
    return PlacedBlock(*place.box, DraftBlock("formula", place.box, spans), lines[0].order)
