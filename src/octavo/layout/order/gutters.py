"""Judges what stands on the two sides of a channel of white space: columns of text, or those of a table.

The text tells which, and so does the drawing order: columns are drawn one after the other, and a table row by row.
"""

import re
from itertools import pairwise

from msgspec import Struct

from octavo.layout.context import PageContext
from octavo.layout.order.neighbours import are_neighbours, are_panels, is_wrapped
from octavo.layout.text.lines import Item, Line, blocks_in, by_top, lines_in
from octavo.layout.thresholds import DISPLAY_TYPE, SIDE_HEADING_TYPE
from octavo.schema.geometry import bounds
from octavo.text.numbering import BULLETS, is_label
from octavo.text.patterns import is_number
from octavo.text.scripts import has_cjk
from octavo.text.sentences import ends_clause
from octavo.text.table_header import is_lead_in

# Counts of rows on one side.
MIN_COLUMN_ROWS = 5  # fewer side by side may be one row of a table
_MIN_PROSE_ROWS = 3  # enough, if both sides are prose
_MIN_LONE_COLUMN_ROWS = 15  # enough, however few stand beside them
_MAX_CELL_ROWS = 12  # more prose on both sides is no table's cell, though rules cross it
_MIN_SURE_ROWS = 6  # of nearly pure prose, which makes columns in whatever order it was drawn
_MIN_STAGGERED_ROWS = 4  # on which one side begins a sentence and the other is in the middle of one
_MIN_PARALLEL_ROWS = 3  # of prose, in each of two languages
_MIN_POINTS = 2  # bullets, in a panel
_MIN_FIELDS = 2  # labels with values, in a block of them
_ROWS_PER_SWITCH = 4  # the drawing order may change sides once in this many, as for a caption or a note

# Shares of a side's lines.
_PROSE_SHARE, _SURE_PROSE_SHARE = 0.5, 0.7  # that are long
_MIN_WRAPPED_SHARE = 0.3  # whose sentence runs on into the next
_MIN_TABLE_ALIGNMENT = 0.6  # that stand level with a line of the other side, as a table's cells do
_MIN_ROW_ALIGNMENT = 0.5  # the same once tables are gone, where level lines are read across
_MIN_NUMERIC_SHARE = 0.5  # that are numbers, in a table's column
_MIN_DATE_SHARE = 0.8  # that are dates or codes, in a table's first column
_MIN_ANSWER_SHARE = 0.6  # that begin with an answer's letter
_MIN_LANGUAGE_CONTRAST = 0.8  # more that are Chinese than on the other side

_MAX_DATE_LETTERS = 3
_MIN_BLOCK_HEIGHT = 3  # ems: a taller table or figure is a column by itself
_MIN_RULE_OVERHANG = 1.2  # ems on both sides of the channel, for a rule that crosses it
_MAX_SIDE_HEADING_WIDTH = 0.6  # of its text's
_MAX_BULLET_LENGTH = 2  # characters

_is_first_answer = re.compile("[AF][.．、 ]").match
_is_later_answer = re.compile("[B-DGHJ][.．、 ]").match


class Sides(Struct):
    """The items on either side of the upright line at `x`."""

    left: list[Item]
    right: list[Item]
    x: float


def are_text_columns(sides: Sides, context: PageContext) -> bool:
    """Return whether two sides are columns of the page, and surely not those of a table."""
    if not _are_level(sides):
        return False
    if any(block.height > _MIN_BLOCK_HEIGHT * context.em for block in blocks_in((*sides.left, *sides.right))):
        return True
    left, right = lines_in(sides.left), lines_in(sides.right)
    fewer, more = _row_counts(left, right)
    if more < _MIN_PROSE_ROWS or not _are_two_texts(left, right, context) or are_side_headings(sides):
        return False
    if context.is_scan and are_neighbours(left, right, context) and not _is_ruled_across(sides, context):
        return True
    in_turn = _are_read_in_turn(sides, fewer, context)
    if (in_turn or context.is_scan) and are_panels(left, right, context) and not _is_ruled_across(sides, context):
        return True
    if is_prose(left, _MIN_PROSE_ROWS) and is_prose(right, _MIN_PROSE_ROWS):
        return not _is_ruled_across(sides, context) or (in_turn and fewer > _MAX_CELL_ROWS)
    if _are_fields(left) and _are_fields(right) and (in_turn or _aligned_share(left, right) < _MIN_TABLE_ALIGNMENT):
        return not _is_ruled_across(sides, context)
    are_unlike_cells = _differ_in_size(left, right) or (_is_panel(left) and _is_panel(right))
    if in_turn and fewer >= _MIN_PROSE_ROWS and are_unlike_cells:
        return not _is_ruled_across(sides, context)
    if fewer < MIN_COLUMN_ROWS and more < _MIN_LONE_COLUMN_ROWS:
        return False
    if _aligned_share(left, right) < _MIN_TABLE_ALIGNMENT:
        reads_down = in_turn or is_prose(left, MIN_COLUMN_ROWS) or is_prose(right, MIN_COLUMN_ROWS)
    else:
        reads_down = in_turn and not _are_table_columns(left, right)
    return reads_down and not _is_ruled_across(sides, context)


def are_separate_blocks(sides: Sides, context: PageContext) -> bool:
    """Return whether two sides are read one after the other, given that they are not a table."""
    if not _are_level(sides):
        return False
    if blocks_in((*sides.left, *sides.right)):
        return True
    left, right = lines_in(sides.left), lines_in(sides.right)
    if not _are_two_texts(left, right, context):
        return False
    if are_side_headings(sides):
        return True
    fewer, more = _row_counts(left, right)
    return more > 1 and (_are_read_in_turn(sides, fewer, context) or _aligned_share(left, right) < _MIN_ROW_ALIGNMENT)


def are_prose_columns(sides: Sides, context: PageContext) -> bool:
    """Return whether both sides are so plainly running text that their drawing order does not matter."""
    both = all(is_prose(lines_in(side), _MIN_SURE_ROWS, _SURE_PROSE_SHARE) for side in (sides.left, sides.right))
    return both and not _is_ruled_across(sides, context)


def are_parallel_texts(sides: Sides, context: PageContext) -> bool:
    """Return whether one side is Chinese prose and the other its translation, to be read clause by clause."""
    texts = lines_in(sides.left), lines_in(sides.right)
    if not all(is_prose(lines, _MIN_PARALLEL_ROWS) for lines in texts):
        return False
    shares = sorted(sum(bool(has_cjk(line.text)) for line in lines) / len(lines) for lines in texts)
    return shares[1] - shares[0] > _MIN_LANGUAGE_CONTRAST and not _is_ruled_across(sides, context)


def are_side_headings(sides: Sides) -> bool:
    """Return whether the left side is short lines that stand out from running text on the right."""
    left, right = lines_in(sides.left), lines_in(sides.right)
    if not left or not any(line.is_long for line in right):
        return False
    body = max(right, key=lambda line: line.width)
    stands_out = all((line.bold and not body.bold) or line.size > SIDE_HEADING_TYPE * body.size for line in left)
    return (
        stands_out and max(line.width for line in left) < _MAX_SIDE_HEADING_WIDTH * body.width and not _are_labels(left)
    )


def is_prose(lines: list[Line], min_lines: int, min_share: float = _PROSE_SHARE) -> bool:
    """Return whether enough of the lines are long, in number and as a share."""
    return sum(line.is_long for line in lines) >= max(min_lines, min_share * len(lines))


def _are_level(sides: Sides) -> bool:
    return bounds(sides.left).overlap_y(bounds(sides.right)) > 0


def _are_two_texts(left: list[Line], right: list[Line], context: PageContext) -> bool:
    """Return whether each side has text of its own. On a scan, numbers on the right are no column either."""
    if not (left and right) or _are_labels(left):
        return False
    return context.drawn_in_order or not (_are_labels(right) or _are_answers(left, right))


def _are_answers(left: list[Line], right: list[Line]) -> bool:
    """Return whether the right side holds the later answers of a test, which read across from the left."""
    later = [line for line in right if _is_later_answer(line.text)]
    is_mostly = len(later) >= max(2, _MIN_ANSWER_SHARE * len(right))
    has_second = any(line.text[0] in "BG" for line in later)
    return is_mostly and has_second and any(_is_first_answer(line.text) for line in left)


def _are_labels(lines: list[Line]) -> bool:
    """Return whether all are bullets, clause numbers or line numbers, which belong to the text beside them."""
    return all(len(line.text) <= _MAX_BULLET_LENGTH or line.text.isdigit() or is_label(line.text) for line in lines)


def _baselines(lines: list[Line]) -> set[int]:
    return {round(line.baseline) for line in lines}


def _row_counts(left: list[Line], right: list[Line]) -> list[int]:
    """Return the number of rows on each side, the smaller first."""
    return sorted((len(_baselines(left)), len(_baselines(right))))


def _are_read_in_turn(sides: Sides, rows: int, context: PageContext) -> bool:
    """Return whether one side was drawn before the other or, on a scan, whether each reads downwards."""
    if context.drawn_in_order:
        return _count_switches(sides) <= max(2, rows // _ROWS_PER_SWITCH)
    left, right = lines_in(sides.left), lines_in(sides.right)
    return (_reads_down(left) and _reads_down(right)) or _wrap_apart(left, right)


def _wrap_apart(left: list[Line], right: list[Line]) -> bool:
    """Return whether each side often begins a sentence while the other is in the middle of one.

    The cells of a table's row begin together.
    """
    (left_starts, left_wraps), (right_starts, right_wraps) = _starts_and_wraps(left), _starts_and_wraps(right)
    counts = [
        sum(bool({y - 1, y, y + 1} & wraps) for y in starts)
        for starts, wraps in ((left_starts, right_wraps), (right_starts, left_wraps))
    ]
    return min(counts) > 0 and sum(counts) >= _MIN_STAGGERED_ROWS


def _starts_and_wraps(lines: list[Line]) -> tuple[set[int], set[int]]:
    """Return the baselines of the lines that surely begin a sentence, and of those that surely go on with one."""
    steps = [(ends_clause(a.text), b) for a, b in pairwise(sorted(lines, key=by_top))]
    starts = _baselines([line for ended, line in steps if ended and not line.text[0].islower()])
    return starts, _baselines([line for ended, line in steps if not ended and line.text[0].islower()])


def _reads_down(lines: list[Line]) -> bool:
    """Return whether lines are close together, and their sentences run on from one to the next."""
    wraps = sum(is_wrapped(above, line) for above, line in pairwise(sorted(lines, key=by_top)))
    return wraps >= _MIN_WRAPPED_SHARE * len(lines)


def _count_switches(sides: Sides) -> int:
    """Count the times that the drawing order crosses from one side to the other."""
    drawn = sorted(
        (item.order, side)
        for side, items in enumerate((sides.left, sides.right))
        for item in items
        if item.order is not None
    )
    return sum(one[1] != other[1] for one, other in pairwise(drawn))


def _aligned_share(left: list[Line], right: list[Line]) -> float:
    """Return the share of the shorter side's rows that stand level, to a point, with a row of the other."""
    few, many = sorted((_baselines(left), _baselines(right)), key=len)
    return sum(bool({y - 1, y, y + 1} & many) for y in few) / len(few)


def _are_table_columns(left: list[Line], right: list[Line]) -> bool:
    """Return whether two sides that are level row for row need each other: one has only numbers, or all the amounts."""
    if _are_numbers(_first_stack(right)) or sum(_is_figures(line.text) for line in left) > _MIN_DATE_SHARE * len(left):
        return True
    return _are_numbers(_last_stack(right)) and not _are_numbers(_last_stack(left)) and not is_prose(left, 1)


def _first_stack(lines: list[Line]) -> list[Line]:
    edge = min(line.right for line in lines)
    return [line for line in lines if line.left < edge]


def _last_stack(lines: list[Line]) -> list[Line]:
    edge = max(line.left for line in lines)
    return [line for line in lines if line.right > edge]


def _are_numbers(lines: list[Line]) -> bool:
    return sum(1 for line in lines if is_number(line.text)) > _MIN_NUMERIC_SHARE * len(lines)


def _is_figures(text: str) -> bool:
    """Return whether a text is a date or a code: it has digits, and no more letters than a month's short name."""
    return any(map(str.isdigit, text)) and sum(map(str.isalpha, text)) <= _MAX_DATE_LETTERS


def _differ_in_size(left: list[Line], right: list[Line]) -> bool:
    """Return whether all of one side is in display type beside the other, as a pull quote is, and both run on."""
    small, large = sorted((sorted(line.size for line in side) for side in (left, right)), key=max)
    return large[0] > DISPLAY_TYPE * small[-1] and _reads_down(left) and _reads_down(right)


def _is_panel(lines: list[Line]) -> bool:
    """Return whether the lines are a list of points, or a heading in larger type over its text, as on a slide."""
    first, *rest = sorted(lines, key=by_top)
    is_headed = all(first.size > SIDE_HEADING_TYPE * line.size and not is_number(line.text) for line in rest)
    return is_headed or sum(line.text[0] in BULLETS for line in lines) >= _MIN_POINTS


def _are_fields(lines: list[Line]) -> bool:
    """Return whether the lines are labels that end in a colon, one under the other, with their values beside them."""
    labels = _first_stack(lines)
    return _MIN_FIELDS <= len(labels) < len(lines) and all(is_lead_in(label.text) for label in labels)


def _is_ruled_across(sides: Sides, context: PageContext) -> bool:
    """Return whether several rules cross the channel, as a table's do. One may be the page's own."""
    area, reach, x = bounds((*sides.left, *sides.right)), _MIN_RULE_OVERHANG * context.em, sides.x
    crossing = sum(
        rule.left < x - reach and x + reach < rule.right and area.top - reach < rule.top < area.bottom + reach
        for rule in context.horizontals
    )
    return crossing >= 2
