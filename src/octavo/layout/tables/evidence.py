"""Weighs whether rows that line up are a table, or hanging numbers, notes, columns of prose or word spaces."""

import re
from itertools import pairwise

from octavo.layout.context import PageContext
from octavo.layout.tables.rows import Column, TextRow, row_separators
from octavo.layout.text.lines import Line
from octavo.layout.thresholds import SIDE_HEADING_TYPE
from octavo.schema.geometry import bounds
from octavo.text.numbering import BULLETS, is_label
from octavo.text.patterns import ANSWER_LETTERS, is_hanging_mark
from octavo.text.sentences import ends_clause

# Set by hand: text with no sign either way is a table, narrowly.
_WEIGHTS = {
    "bias": 1.0,
    "quantities": 4.0,
    "ruled": 3.0,
    "many_columns": 1.0,
    "few_rows": -3.0,
    "tight": -2.0,
    "all_prose": -3.0,
    "runs_across": -4.0,
    "hanging_marks": -3.5,
    "side_headings": -2.0,
    "line_numbers": -7.0,
    "mathematics": -3.5,
    "listing": -3.5,
    "lists": -4.5,
    "choices": -7.0,
}

# Shares.
_MIN_REGULAR_SHARE = 0.5  # of the rows with several cells, those in which none spans
_MIN_NUMERIC_SHARE = 0.5  # of the same rows, those with a quantity
_MIN_STRAIGHT_SHARE = 0.6  # of the columns, those that are aligned
_MIN_ALIGNED_SHARE = 0.5  # of a column's lines, those that share an edge
_MIN_PROSE_SHARE = 0.5  # of a column's lines, those that are long, if it is prose
_MIN_MARKED_SHARE = 0.7  # of the first column's lines, those that are numbers or marks
_MIN_RUNNING_SHARE = 0.3  # of the lines beside line numbers, those whose sentence runs on
_MAX_NUMBERED_SHARE = 0.35  # of the lines of prose, those that have a line number: every fifth

_SAME_EDGE = 0.7  # ems: allows for a bracket or a sign that hangs out of a column of numbers
_MIN_ROWS = 3  # fewer need rules or numbers to be believed
_MAX_CHOICES, _MAX_ANSWER_PARTS = 6, 5  # for one question; and texts in each, as in a letter and two fractions
_MAX_DIGITS = 4  # of a line's number
_MIN_SEPARATORS = 3  # above the header, under it and at the foot: these alone make a table
_MIN_TIGHT_ROWS, _TIGHT_GAP = 6, 0.5  # in fewer rows, a gap under this many ems may be word spaces that line up
_MAX_WORD_SPACE = 3  # ems, in the loosest justified line

_choice_letter = re.compile(rf"[(（]?([{ANSWER_LETTERS}])(?:[.．、)）]|$| (?=\d))").match


def table_score(rows: list[TextRow], columns: list[Column], context: PageContext) -> float:
    """Return a score that is above 0 for a table. It is lowest where the rows keep to no straight columns."""
    full = [row for row in rows if len(row.texts) > 1]
    regular = [row for row in full if all(text.first == text.last for text in row.texts)]
    stacks: list[list[Line]] = [[] for _ in columns]
    for row in rows:
        for text in row.texts:
            if text.first == text.last:
                stacks[text.first].append(text.line)
    if len(regular) < max(2, _MIN_REGULAR_SHARE * len(full)):
        return float("-inf")
    if sum(map(_is_straight, stacks)) < max(2, _MIN_STRAIGHT_SHARE * len(columns)):
        return float("-inf")

    separators = len(row_separators(bounds([line for row in rows for line in row.lines]), context))
    is_numeric = sum(bool(row.quantity_columns) for row in full) >= _MIN_NUMERIC_SHARE * len(full)
    narrowest_gap = min(after.left - before.right for before, after in pairwise(columns))
    is_pair = len(columns) == 2
    signs = {
        "bias": True,
        "quantities": is_numeric and not (is_pair and len(full) < _MIN_ROWS),
        "ruled": separators >= (_MIN_SEPARATORS if len(full) >= _MIN_ROWS else 2),
        "many_columns": len(columns) > 3,
        "few_rows": len(full) < _MIN_ROWS,
        "tight": len(regular) < _MIN_TIGHT_ROWS and narrowest_gap < _TIGHT_GAP * context.em,
        "all_prose": all(map(_is_prose, stacks)),
        "runs_across": not is_numeric and _runs_across(rows),
        "hanging_marks": is_pair and not is_numeric and _are_hanging_marks(*stacks),
        "side_headings": is_pair and _are_side_headings(*stacks),
        "mathematics": len(full) < _MIN_TIGHT_ROWS and all(map(_has_mathematics, full)),
        "listing": not context.typewritten and all(line.style.mono for row in full for line in row.lines),
        "lists": all(map(_is_bulleted, stacks)),
        "choices": _are_choices(stacks),
        "line_numbers": (len(columns) == 3 and _are_line_numbers(*stacks)) or _counts_lines(stacks),
    }
    return sum(_WEIGHTS[name] for name, holds in signs.items() if holds)


def _is_prose(lines: list[Line]) -> bool:
    return sum(line.is_long for line in lines) > _MIN_PROSE_SHARE * len(lines)


def _is_bulleted(lines: list[Line]) -> bool:
    return sum(line.text[0] in BULLETS and len(line.text) > 2 for line in lines) >= max(2, len(lines) / 3)


def _are_choices(stacks: list[list[Line]]) -> bool:
    """Return whether the columns are the lettered answers of a question, set two or four to a line."""
    columns = [[match[1] for line in stack if (match := _choice_letter(line.text))] for stack in stacks]
    lettered = [column for column in columns if column]
    if len(lettered) < 2 or min(map(len, lettered)) < 2:
        return False
    letters, texts = [letter for column in lettered for letter in column], sum(map(len, stacks))
    has_answers = texts >= 2 * len(letters) or all(len(line.text) > 2 for stack in stacks for line in stack)
    keep_to_columns = sum(len(set(column)) for column in lettered) == len(set(letters))
    return (
        has_answers
        and keep_to_columns
        and texts <= _MAX_ANSWER_PARTS * len(letters)
        and ord(max(letters)) - ord(min(letters)) < _MAX_CHOICES
    )


def _has_mathematics(row: TextRow) -> bool:
    return 2 * sum(any(run.style.math for run in line.runs) for line in row.lines) > len(row.texts)


def _runs_across(rows: list[TextRow]) -> bool:
    """Return whether the rows are loose lines of one paragraph: equally long, with lower case after narrow gaps."""
    steps = [(a, b) for row in rows for a, b in pairwise(row.lines)]
    onward = sum(
        b.left - a.right < _MAX_WORD_SPACE * a.size and not ends_clause(a.text) and b.style.size == a.style.size
        for a, b in steps
    )
    rights = [row.texts[-1].line.right for row in rows]
    is_justified = max(rights) - min(rights) < _SAME_EDGE * rows[0].size
    is_ragged_inside = len({len(row.texts) for row in rows}) > 1 or len(rows) < _MIN_ROWS
    has_words = any(line.text[0].islower() for row in rows for line in row.lines)
    return is_justified and is_ragged_inside and has_words and onward == len(steps)


def _are_hanging_marks(left: list[Line], right: list[Line]) -> bool:
    """Return whether the left column only numbers or introduces the running text on the right."""
    marks = sum(is_label(line.text) or bool(is_hanging_mark(line.text)) for line in left)
    return marks >= _MIN_MARKED_SHARE * len(left) and _is_prose(right)


def _are_side_headings(left: list[Line], right: list[Line]) -> bool:
    if not _is_prose(right) or right[0].bold:
        return False
    return all(line.bold or line.size > SIDE_HEADING_TYPE * right[0].size for line in left)


def _are_line_numbers(left: list[Line], middle: list[Line], right: list[Line]) -> bool:
    is_sparse = len(middle) <= _MAX_NUMBERED_SHARE * len(left)
    return is_sparse and _is_prose(left) and _is_prose(right) and not any(line.is_long for line in middle)


def _counts_lines(stacks: list[list[Line]]) -> bool:
    """Return whether an outer column counts the lines of running text beside it."""
    for numbers, text in ((stacks[0], stacks[1]), (stacks[-1], stacks[-2])):
        values = [int(line.text) for line in numbers if line.text.isdecimal() and len(line.text) <= _MAX_DIGITS]
        counts = len(values) == len(numbers) >= _MIN_ROWS and all(b == a + 1 for a, b in pairwise(values))
        running = sum(a.is_long and not ends_clause(a.text) and b.text[0].islower() for a, b in pairwise(text))
        if counts and len(numbers) >= len(text) and running > _MIN_RUNNING_SHARE * len(text):
            return True
    return False


def _is_straight(lines: list[Line]) -> bool:
    """Return whether most of a column's lines share a left edge, a right edge or a centre."""
    if len(lines) < 2:
        return False
    if len(lines) == 2 and lines[0].overlap_x(lines[1]) > min(lines[0].width, lines[1].width) / 2:
        return True  # one value under its heading
    within = _SAME_EDGE * lines[0].size
    for edges in ([line.left for line in lines], [line.right for line in lines], [line.center_x for line in lines]):
        edges.sort()
        if sum(b - a < within for a, b in pairwise(edges)) >= _MIN_ALIGNED_SHARE * (len(lines) - 1):
            return True
    return False
