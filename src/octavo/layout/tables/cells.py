"""Cuts and joins the lines of one row into what would be its cells."""

import re
from bisect import insort
from itertools import pairwise

from octavo.layout.text.lines import Line, by_left, cut_line, join_lines, make_line
from octavo.layout.thresholds import NUMBER_GAP, ROUNDING
from octavo.schema.canvas import Run
from octavo.text.numbering import BULLETS, is_label
from octavo.text.patterns import DOT_LEADER, is_amount, is_number
from octavo.text.scripts import has_cjk

is_currency = re.compile(r"(?:[A-Z]{0,2}\$|[€£¥￥₹]|RMB)\(?").fullmatch
NUMBER_SUFFIXES = (")", "%", ")%")
_GLUED_SIGN = re.compile(r"(?:[\d)%]|(?<!\d )(?<!\d)—) (?=\$)")
_MAX_CURRENCY_LENGTH = 4  # characters
_TRAILING_DOTS = re.compile(r"(?<= )\.[. ]*$|\.{4,}$")

# In ems.
_MIN_SIGN_OVERLAP = 0.15  # of the heights of a currency sign and its number
_MIN_CELL_GAP = 0.62  # between words: twice a word space
_MAX_SUFFIX_GAP = 1.5  # before the ")" or "%" that a statement sets in a column of its own
_MAX_BULLET_GAP = 3
_MAX_JUSTIFIED_GAP = 2  # no justified line is looser
_SAME_GAP = 0.06  # between the spaces of a justified line

_MIN_EQUAL_GAPS = 3  # that show a loose line to be justified
_NEARBY_GAPS = 2  # on each side of a gap, among which those are looked for
_MIN_WORD_SHARE = 0.6  # of a justified line's runs; equal gaps between numbers are columns


def row_to_cells(row: list[Line]) -> list[Line]:
    """Return one line for each cell: numbers that nearly touch are parted, and signs and bullets join their text."""
    parts = [part for line in row for part in _split_line(line)]
    if len(parts) < 2:
        return parts
    cells: list[Line] = []
    for part in _join_justified(_without_short_leader(parts)):
        if cells and _belong_together(cells[-1], part):
            cells[-1] = join_lines([cells[-1], part])
        else:
            cells.append(part)
    return cells


def attach_currency_signs(rows: list[list[Line]]) -> list[list[Line]]:
    """Return the rows with each currency sign that is set a little off its number's baseline in that number's row."""
    rows = [list(row) for row in rows]
    for index, row in enumerate(rows):
        for sign in [line for line in row if len(line.text) <= _MAX_CURRENCY_LENGTH and is_currency(line.text)]:
            near = [
                (line, other)
                for other in rows[max(index - 1, 0) : index + 2]
                for line in other
                if line.left >= sign.right - ROUNDING and line.overlap_y(sign) > _MIN_SIGN_OVERLAP * sign.size
            ]
            line, home = min(near, key=lambda pair: (round(pair[0].left), pair[1] is not row), default=(sign, row))
            if home is not row and is_number(line.text):
                row.remove(sign)
                insort(home, sign, key=by_left)
    return [row for row in rows if row]


def _without_short_leader(parts: list[Line]) -> list[Line]:
    """Drop the two or three dots that a label leaves room for. Close dots may instead mark a missing value."""
    if len(parts) < 2 or not (parts[0].text.endswith(" .") or parts[1].text[0] == "."):
        return parts
    label, *rest = parts
    if (
        len(rest) > 1
        and not rest[0].text.strip(". ")
        and (" " in rest[0].text or rest[0].left - label.right < label.size)
    ):
        rest.pop(0)
    return [without_leader(label), *rest]


def without_leader(label: Line) -> Line:
    dots = _TRAILING_DOTS.search(label.text)
    return (cut_line(label, label.x_of(dots.start()))[0] if dots else None) or label


def _belong_together(one: Line, other: Line) -> bool:
    gap = (other.left - one.right) / other.size
    if is_currency(one.text):
        return bool(is_number(other.text)) or other.text.lstrip("(-")[:1].isdigit()
    if other.text in NUMBER_SUFFIXES:
        return gap < _MAX_SUFFIX_GAP and bool(is_number(one.text))
    return one.text in BULLETS and len(other.text) > 2 and gap < _MAX_BULLET_GAP


def _join_justified(parts: list[Line]) -> list[Line]:
    """Join the words of a loosely justified line: they stand equally far apart, as columns of words never do."""
    if len(parts) <= _MIN_EQUAL_GAPS or not any(part.text.islower() for part in parts):
        return parts
    groups = [[parts[0]]]
    gaps = [other.left - one.right for one, other in pairwise(parts)]
    for index, (part, gap) in enumerate(zip(parts[1:], gaps, strict=True)):
        start, stop = max(index - _NEARBY_GAPS, 0), index + _NEARBY_GAPS + 1
        if (
            gap < _MAX_JUSTIFIED_GAP * part.size
            and sum(abs(other - gap) < _SAME_GAP * part.size for other in gaps[start:stop]) >= _MIN_EQUAL_GAPS
            and any(word.text.islower() for word in parts[start : stop + 1])
        ):
            groups[-1].append(part)
        else:
            groups.append([part])
    return [join_lines(group) for group in groups]


def _split_line(line: Line) -> list[Line]:
    """Cut a line at its dot leaders, which are dropped, before the currency sign of a next amount, and at wide gaps."""
    if (".." in line.text or ". . ." in line.text or "…" in line.text) and DOT_LEADER.search(line.text):
        return [part for stretch in _between_leaders(line) for part in _split_at_gaps(make_line(stretch))]
    if " $" in line.text and not any(map(str.isalpha, line.text)) and (sign := _GLUED_SIGN.search(line.text)):
        before, after = cut_line(line, line.x_of(sign.end()))
        if before and after:
            return _split_at_gaps(before) + _split_line(after)
    return _split_at_gaps(line)


def _between_leaders(line: Line) -> list[list[Run]]:
    stretches: list[list[Run]] = [[]]
    for run in line.runs:
        if not run.text.strip(" .·…"):
            stretches.append([])
            continue
        start = 0
        if not run.turn:
            for leader in DOT_LEADER.finditer(run.text):
                if before := run.part(start, leader.start()):
                    stretches[-1].append(before)
                stretches.append([])
                start = leader.end()
        if rest := run.part(start, len(run.text)) if start else run:
            stretches[-1].append(rest)
    return [stretch for stretch in stretches if stretch]


def _split_at_gaps(line: Line) -> list[Line]:
    if len(line.runs) == 1 or line.justified or _is_justified(line):
        return [line]
    groups = [[line.runs[0]]]
    for one, other in pairwise(line.runs):
        gap = (other.left - one.right) / line.size
        if gap > NUMBER_GAP and _are_apart(one, other, gap):
            groups.append([other])
        else:
            groups[-1].append(other)
    return [make_line(group) for group in groups] if len(groups) > 1 else [line]


def _is_justified(line: Line) -> bool:
    """Return whether a line has several wide gaps between words, all equal."""
    gaps = [b.left - a.right for a, b in pairwise(line.runs) if b.left - a.right > NUMBER_GAP * line.size]
    if len(gaps) < 2 or max(gaps) - min(gaps) >= _SAME_GAP * line.size:
        return False
    return sum(run.text[0].isalpha() for run in line.runs) > _MIN_WORD_SHARE * len(line.runs)


def _are_apart(one: Run, other: Run, gap: float) -> bool:
    """Return whether a gap is a cell's edge: it is between numbers, or wide beside ordinary spaces.

    Justified text widens all its spaces alike. Only punctuation and a label have a wider one after them.
    """
    if is_number(one.text) and (is_number(other.text) or is_currency(other.text)):
        return True
    are_chinese_words = min(len(one.text), len(other.text)) > 1 and has_cjk(one.text[-1]) and has_cjk(other.text[0])
    has_spaces = " " in one.text or " " in other.text
    if gap <= _MIN_CELL_GAP or one.style.mono or not (has_spaces or are_chinese_words or is_amount(other.text)):
        return False
    return one.text[-1] not in ".:,;?!" and not is_label(one.text)
