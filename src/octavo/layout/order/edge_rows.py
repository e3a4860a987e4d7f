"""Describes the rows at the top and the foot of a page by named features, for the score of page furniture.

Distances are in ems of the body text, or in shares of the page. `training/furniture` fits the score to these features,
and must be run again when one changes.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf, log
from statistics import median
from typing import NamedTuple

from octavo.layout.context import PageContext
from octavo.layout.text.lines import Line
from octavo.schema.geometry import Rect, bounds
from octavo.text.margins import WIDEST_MARGIN
from octavo.text.numbering import read_label
from octavo.text.patterns import (
    NUMBER_AT_END,
    begins_with_note_mark,
    ends_in_leader,
    has_imprint,
    has_named_page_number,
    is_caption,
    is_number,
    is_source_note,
    page_number,
)
from octavo.text.scripts import reading_length
from octavo.text.sentences import ends_sentence, is_dangling

_MAX_ROWS = 6  # in a header or a footer: a letterhead with its address
_STACK_GAP = 0.7  # ems: rows that are closer belong together
_TABLE_GAP = 1.0  # ems between the rows of a table, at most
_ENTRY_GAP = 1.5  # and above a chapter's entry in the contents
_NOTE_REACH, _NOTE_INDENT = 4, 2  # ems from the rule over footnotes to one of their lines, down and across
_NOTE_RULE = 0.36  # of the page's width, at most
_FAR = 20.0  # ems: stands for any greater distance
_UNKNOWN = -1.0

_has_digit = re.compile(r"\d").search
_has_year = re.compile(r"\b(?:19|20)\d\d\b").search
_has_separator = re.compile(r".\s[|•·/–—-]\s|\|").search


class EdgeRow(NamedTuple):
    """A row of lines, with the distances from one edge of the page at which it begins and ends."""

    lines: list[Line]
    text: str
    near: float
    far: float
    size: float


class PageText:
    """How the text of a page is set, which each row at its edges is compared with."""

    def __init__(self, rows: list[list[Line]], placed: Sequence[Rect], context: PageContext) -> None:
        lines = [line for row in rows for line in row]
        self.rows, self.placed, self.context = rows, placed, context
        self.area = bounds([*(lines[2:-2] or lines), *placed])  # without what may be furniture
        self.largest = max([line.size for line in lines])
        self.orders = sorted([line.order or 0 for line in lines])
        self.styles = Counter([line.style for line in lines])
        self.count = len(lines)
        gaps = [below[0].top - above[0].bottom for above, below in pairwise(rows)]
        self.usual_gap = median(gaps) / context.em if gaps else 0.0


class Edge:
    """The top or the foot of a page. `rows` are those that could be furniture, from the edge inwards."""

    def __init__(self, page: PageText, *, at_top: bool) -> None:
        self._page, self._at_top = page, at_top
        self._em, self._height = page.context.em, page.context.height
        inwards = page.rows if at_top else page.rows[::-1]
        self._rows = [self._row(lines) for lines in inwards[: _MAX_ROWS + 2]]  # two more show how the body begins
        self._placed = [self._depths(rect) for rect in page.placed]
        self._gaps = [self._gap_after(index) for index in range(len(self._rows))]
        self.rows = [row for row in self._rows[:_MAX_ROWS] if row.near < WIDEST_MARGIN * self._height]
        pairs = enumerate(pairwise(self._rows))
        del self.rows[next((index for index, pair in pairs if _are_table_rows(*pair, self._em)), _MAX_ROWS) :]
        if not (self.rows or at_top) and page_number(self._rows[0].text):  # it may follow the text, however high up
            self.rows = self._rows[:1]

    def features(self) -> Iterator[dict[str, float]]:
        """Yield the features of each of `rows`."""
        words = [_marks(row) for row in self.rows]
        for index, own in enumerate(words):
            stack = self._stack(index)
            fellows = words[stack.start : stack.stop]
            yield (
                {
                    **own,
                    **_wording(self.rows[index]),
                    **self._place(index, stack),
                    **self._type(index),
                    **self._surroundings(index, stack),
                    "page_number_further_out": any(each["page_number"] for each in words[:index]),
                    "page_number_further_in": any(each["page_number"] for each in words[index + 1 :]),
                    "number_in_stack": any(each["page_number"] or each["number_at_end"] for each in fellows),
                    "imprint_in_stack": any(each["imprint"] for each in fellows),
                    "note_in_stack": any(each["note_mark"] or each["caption"] for each in fellows),
                    "sentence_in_stack": any(each["ends_sentence"] for each in fellows),
                }
            )

    def _row(self, lines: list[Line]) -> EdgeRow:
        if len(lines) == 1:
            return EdgeRow(lines, lines[0].text, *self._depths(lines[0]), lines[0].size)
        text = " ".join([line.text for line in lines])
        return EdgeRow(lines, text, *self._depths(bounds(lines)), _longest(lines).size)

    def _depths(self, rect: Rect) -> tuple[float, float]:
        return (rect.top, rect.bottom) if self._at_top else (self._height - rect.bottom, self._height - rect.top)

    def _gap_after(self, index: int) -> float:
        """Return the space from a row to whatever comes next, further in."""
        row = self._rows[index]
        start = self._rows[index + 1].near if index + 1 < len(self._rows) else inf
        for near, _ in self._placed:
            if row.near < near < start:
                start = near
        return min(_FAR, (start - row.far) / self._em)

    def _stack(self, index: int) -> range:
        """Return the rows that stand close together with this one."""
        start, last = index, index
        while start and self._gaps[start - 1] < _STACK_GAP:
            start -= 1
        while last + 1 < len(self._rows) and self._gaps[last] < _STACK_GAP:
            last += 1
        return range(start, last + 1)

    def _place(self, index: int, stack: range) -> dict[str, float]:
        row, gaps, area = self._rows[index], self._gaps, self._page.area
        left, right, measure = row.lines[0].left, row.lines[-1].right, max(area.width, self._em)
        return {
            "at_top": self._at_top,
            "rank": index,
            "depth": row.near / self._height,
            "depth_beyond_side_margin": (row.near - area.left) / self._height,
            "gap_in": gaps[index],
            "gap_in_beyond_usual": gaps[index] - self._page.usual_gap,
            "gap_in_beyond_next": gaps[index] - gaps[min(index + 1, len(gaps) - 1)],
            "gap_out": gaps[index - 1] if index else _FAR,
            "widest_gap_out": max(gaps[:index], default=_UNKNOWN),
            "widest_gap_in": max(gaps[index:]),
            "stack_rows": len(stack),
            "stack_rank": stack.start,
            "stack_gap": gaps[stack[-1]],
            "stack_depth": self._rows[stack[-1]].far / self._height,
            "parts": len(row.lines),
            "long_parts": sum([line.is_long for line in row.lines]),
            "ink_width": sum([line.width for line in row.lines]) / measure,
            "widest_space": max([b.left - a.right for a, b in pairwise(row.lines)], default=0) / measure,
            "left_inset": (left - area.left) / measure,
            "right_inset": (area.right - right) / measure,
            "off_center": abs((left + right) / 2 - area.center_x) / measure,
            "page_rows": len(self._page.rows),
        }

    def _type(self, index: int) -> dict[str, float]:
        page, row = self._page, self._rows[index]
        inner = self._rows[min(index + 1, len(self._rows) - 1)]
        line = _longest(row.lines)
        style = line.style
        return {
            "size": log(max(row.size, 1) / max(self._em, 1)),
            "size_to_next": log(max(row.size, 1) / max(inner.size, 1)),
            "size_to_largest": row.size / max(page.largest, 1),
            "size_to_page": row.size / self._height,
            "bold": style.bold,
            "italic": style.italic,
            "colored": style.color != 0,
            "mathematics": any(run.style.math for each in row.lines for run in each.runs[:2]),
            "style_share": page.styles[style] / page.count,
            "style_lines_elsewhere": page.styles[style] - sum([each.style == style for each in row.lines]),
            "style_of_next": style == _longest(inner.lines).style,
        }

    def _surroundings(self, index: int, stack: range) -> dict[str, float]:
        page, row, em = self._page, self._rows[index], self._em
        context, last = page.context, self._rows[stack[-1]]
        inner = self._rows[min(index + 1, len(self._rows) - 1)]
        rules = [(self._depths(rule)[0], rule.width / context.width) for rule in context.horizontals]
        body = last.far + self._gaps[stack[-1]] * em
        outer = self._rows[index - 1].far if index else 0
        drawn, next_drawn = (page.orders.index(each.lines[0].order or 0) for each in (row, inner))
        return {
            "rule_in": max([width for depth, width in rules if last.near < depth < body], default=0),
            "rule_out": max([width for depth, width in rules if outer < depth <= row.near], default=0),
            "note_rule": not self._at_top and any(self._is_note_rule(rule, row) for rule in context.horizontals),
            "shaded": any(fill.holds(row.lines[0]) for fill in context.fills),
            "block_further_out": max([far for near, far in self._placed if near < row.near], default=0) / self._height,
            "gap_to_block_in": min([_FAR, *((near - row.far) / em for near, _ in self._placed if near > row.near)]),
            "drawn_at": drawn / page.count if context.drawn_in_order else _UNKNOWN,
            "drawn_from_next": (next_drawn - drawn) / page.count if context.drawn_in_order else _UNKNOWN,
            "next_is_long": any(line.is_long for line in inner.lines),
            "next_in_lower_case": inner.text[0].islower(),
            "next_parts": len(inner.lines),
            "aligned_with_next": sum([_is_aligned(line, inner.lines, em) for line in row.lines]) / len(row.lines),
        }

    def _is_note_rule(self, rule: Rect, row: EdgeRow) -> bool:
        """Whether a rule is short, flush left and not far above the row, as the one over footnotes is."""
        is_above = 0 < self._depths(rule)[0] - row.near < _NOTE_REACH * self._em
        is_flush = abs(rule.left - row.lines[0].left) < _NOTE_INDENT * self._em
        return is_above and is_flush and _NOTE_INDENT * self._em < rule.width < _NOTE_RULE * self._page.context.width


def _marks(row: EdgeRow) -> dict[str, float]:
    """Return what a row's words say of it and of the rows beside it."""
    text, first = row.text, row.lines[0]
    is_numbered = (text[0].isdigit() or text[-1].isdigit()) and NUMBER_AT_END.search(text)
    return {
        "page_number": bool(page_number(first.text) or page_number(row.lines[-1].text) or page_number(text)),
        "number_at_end": bool(is_numbered or (_has_digit(text) and has_named_page_number(text))),
        "imprint": has_imprint(text),
        "ends_sentence": ends_sentence(text),
        "caption": bool(is_caption(text) or is_source_note(text)),
        "note_mark": first.runs[0].style.size < first.size and bool(begins_with_note_mark(first.text)),
    }


def _wording(row: EdgeRow) -> dict[str, float]:
    text, label = row.text, read_label(row.text)
    return {
        "length": reading_length(text),
        "digits": sum(map(str.isdigit, text)) / len(text),
        "capitals": sum(map(str.isupper, text)) / len(text),
        "numeric_parts": sum([bool(is_number(line.text)) for line in row.lines]),
        "year": bool(_has_year(text)),
        "separator": bool(_has_separator(text)),
        "lower_case": text[0].islower(),
        "ends_open": text[-1] in ":：;；，" or is_dangling(text),
        "colon": ": " in text or "：" in text,
        "equation": "=" in text,
        "label": label is not None and label.form != "bare",
        "plain_note_mark": len(row.lines) == 1 and bool(begins_with_note_mark(text)),
    }


def _are_table_rows(outer: EdgeRow, inner: EdgeRow, em: float) -> bool:
    """Whether two rows end in numbers, one right under the other, as in a table or the contents."""
    one, other = outer.lines[-1], inner.lines[-1]
    if len(outer.lines) > 1 and one.text.isdigit() and ends_in_leader(inner.text):
        return inner.near - outer.far < _ENTRY_GAP * em and abs(one.right - other.right) < em / 2
    if not (len(outer.lines) > 1 and len(inner.lines) > 1 and inner.near - outer.far < _TABLE_GAP * em):
        return False
    return bool(is_number(one.text) and is_number(other.text)) and _is_aligned(one, [other], em)


def _longest(lines: list[Line]) -> Line:
    return lines[0] if len(lines) == 1 else max(lines, key=lambda line: len(line.text))


def _is_aligned(line: Line, others: list[Line], em: float) -> bool:
    return any(min(abs(line.left - other.left), abs(line.right - other.right)) < em / 2 for other in others)
