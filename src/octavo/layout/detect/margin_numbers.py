"""Finds the numbers that stand beside running text: those that count its lines, and those that count its paragraphs."""

from itertools import pairwise
from statistics import median
from typing import NamedTuple

from msgspec.structs import replace

from octavo.layout.text.line_finding import runs_to_lines
from octavo.layout.text.lines import Line, by_baseline, rows_of
from octavo.schema.canvas import Run
from octavo.schema.draft import DraftBlock
from octavo.schema.geometry import Rect, bounds
from octavo.schema.public import Span
from octavo.text.scripts import has_cjk
from octavo.text.sentences import ends_clause

_MAX_DIGITS = 4
_SAME_EDGE = 0.8  # ems between the right edges of one stack, which may as well be set flush left
_CLEARANCE = 0.2  # ems on either side of a stack that no text enters
_MAX_CROSSING_SHARE = 0.06  # of the page's runs, that may cross it all the same, as a wide formula does
_LEVEL = 0.5  # ems between the baselines of a number and its line

# Line numbers.
_FEW, _MAX_STEP = 5, 20  # lines from one number to the next, unless each has one; more by tens, or where OCR missed one
_MIN_EVERY_LINE, _MIN_EVERY_FEW = 6, 3  # numbers in a stack that counts by one, and by more
_MIN_IN_STEP = 0.8  # of its steps: it may start again, or skip a formula's lines
_MIN_RUN_ON_SHARE = 0.25  # of the numbered lines, that continue a sentence. The rows of a table or a list do not
_MIN_RULER, _MIN_BLANK = 20, 3  # a ruler has this many numbers at even steps, and some of them beside no text
_EVEN = 0.1  # the share by which its steps may differ
_PITCHES = (0.7, 3.2)  # ems for each line that is counted: from tight, where OCR overstates the size, to triple spacing
_MIN_PROSE_LINES = 3  # for each number, beside a stack that counts by more than one

# Paragraph numbers.
_MAX_DISTANCE = 6  # ems from the text
_MAX_LINE_GAP = 1.5  # ems between the lines of a paragraph, even if double spaced
_MIN_MEASURE_LINES = 3  # long lines that show where the text ends


class MarginNumbers(NamedTuple):
    line_numbers: list[DraftBlock]
    paragraph_numbers: list[Run]  # on the right. Those on the left are read with their line anyway
    rest: list[Run]


def find_margin_numbers(runs: list[Run], width: float, em: float) -> MarginNumbers:
    """Take the stacks of line numbers and of paragraph numbers out of a page's runs."""
    numbers = [run for run in runs if len(run.text) <= _MAX_DIGITS and run.text.isdecimal() and not run.turn]
    found = MarginNumbers([], [], runs)
    for stack in _stacks(numbers, em):
        step, place = _step(stack), bounds(stack)
        if not (
            step and (len(stack) >= _MIN_EVERY_FEW or place.left > width / 2) and _is_clear(place, runs, stack, em)
        ):
            continue
        others = [run for run in found.rest if not run.turn and run not in stack]
        is_outermost = all(run.right < place.left for run in others if run.overlap_y(place) > 0)
        if len(stack) < _MIN_EVERY_FEW and not is_outermost:
            continue
        rows = rows_of(runs_to_lines([replace(run) for run in others]))
        if _counts_lines(stack, step, rows, em):
            found.line_numbers.append(DraftBlock("line_number", place.box, [Span(" ".join(n.text for n in stack))]))
        elif is_outermost and step == 1 and _counts_paragraphs(stack, rows, em):
            found.paragraph_numbers.extend(stack)
        else:
            continue
        found = found._replace(rest=[run for run in found.rest if run not in stack])
    return found


def place_paragraph_numbers(numbers: list[Run], blocks: list[DraftBlock]) -> list[DraftBlock]:
    """Return the blocks with each number at the start of the one that it stands beside, or else of the nearest."""
    placed = list(blocks)
    texts = [index for index, block in enumerate(blocks) if block.metrics and block.spans]
    for number in numbers[::-1] if texts else ():
        index = max(texts, key=lambda each: (min(number.overlap_y(Rect(*blocks[each].box)), 0), blocks[each].box.right))
        block = placed[index]
        marker = block.marker and f"{number.text} {block.marker}"
        placed[index] = replace(block, spans=[Span(f"{number.text} "), *block.spans], marker=marker)
    return placed


def _stacks(numbers: list[Run], em: float) -> list[list[Run]]:
    """Group numbers that stand one above the other, each group from the top down."""
    stacks: list[list[Run]] = []
    for run in sorted(numbers, key=lambda run: (_size(run), run.right)):
        last = stacks[-1][-1] if stacks else None
        if last and _size(last) == _size(run) and run.right - last.right < _SAME_EDGE * em:
            stacks[-1].append(run)
        else:
            stacks.append([run])
    return [sorted(stack, key=by_baseline) for stack in stacks]


def _size(run: Run) -> float:
    """Return a run's type size, or 0 in a scan's hidden layer, where sizes are only guessed."""
    return 0 if run.style.invisible else run.style.size


def _step(stack: list[Run]) -> int | None:
    """Return what a stack counts by, if it counts."""
    steps = [int(below.text) - int(above.text) for above, below in pairwise(stack)]
    needed = _MIN_IN_STEP * len(steps)
    if steps.count(1) >= needed:
        return 1
    is_round = sum(int(run.text) % _FEW == 0 for run in stack) >= _MIN_IN_STEP * len(stack)
    return _FEW if is_round and sum(0 < step <= _MAX_STEP for step in steps) >= needed else None


def _is_clear(place: Rect, runs: list[Run], stack: list[Run], em: float) -> bool:
    """Whether hardly any text but a stack's own stands in the strip of the page that it is in."""
    left, right = place.left - _CLEARANCE * em, place.right + _CLEARANCE * em
    allowed = len(stack) + (_MAX_CROSSING_SHARE * len(runs) if len(stack) >= _MIN_EVERY_FEW else 1)
    for run in runs:
        allowed -= run.right > left and run.left < right
        if allowed < 0:
            return False
    return True


def _counts_lines(stack: list[Run], step: int, rows: list[list[Line]], em: float) -> bool:
    if len(stack) < (_MIN_EVERY_LINE if step == 1 else _MIN_EVERY_FEW):
        return False
    pitches = [(b.baseline - a.baseline) / max(int(b.text) - int(a.text), 1) for a, b in pairwise(stack)]
    pitch = median(pitches)
    if not _PITCHES[0] < pitch / em < _PITCHES[1]:
        return False
    if step > 1:
        beside = [row for row in rows if stack[0].top - step * pitch < row[0].baseline < stack[-1].bottom]
        prose_rows = sum(any(line.is_long for line in row) for row in beside)
        is_regular = sum(abs(other - pitch) < _EVEN * pitch for other in pitches) > len(pitches) / 2
        return is_regular and prose_rows >= _MIN_PROSE_LINES * (len(stack) - 1)
    levels = [_level_row(number, rows, em) for number in stack]
    is_even = all(abs(other - pitch) < _EVEN * pitch for other in pitches)
    if is_even and len(stack) >= _MIN_RULER and levels.count(None) >= _MIN_BLANK:
        return True
    nearest = [max(row, key=stack[0].overlap_x) for row in rows]
    prose = [index for index in levels if index and all(line.is_long for line in rows[index - 1])]
    run_on = [index for index in prose if _runs_on(nearest[index - 1], nearest[index])]
    return len(run_on) >= _MIN_RUN_ON_SHARE * len(stack)


def _counts_paragraphs(stack: list[Run], rows: list[list[Line]], em: float) -> bool:
    """Whether each number stands just right of running text, and most of them beside a line that runs on."""
    reach = stack[0].left - _MAX_DISTANCE * em
    if sum(row[-1].is_long and row[-1].right > reach for row in rows) < _MIN_MEASURE_LINES:
        return False
    levels = [index for number in stack if (index := _level_row(number, rows, em)) is not None]
    wraps = [
        line.right > reach and line.is_long and not ends_clause(line.text) and below.touches(line, _MAX_LINE_GAP * em)
        for line, below in pairwise(row[-1] for row in rows)
    ]
    is_paragraph = [index < len(wraps) and wraps[index] and index + 1 not in levels for index in levels]
    return len(levels) == len(stack) and sum(is_paragraph) > len(stack) / 2


def _level_row(number: Run, rows: list[list[Line]], em: float) -> int | None:
    return next((i for i, row in enumerate(rows) if abs(row[0].baseline - number.baseline) < _LEVEL * em), None)


def _runs_on(above: Line, line: Line) -> bool:
    """Whether a sentence runs from one line into the next."""
    if ends_clause(above.text):
        return False
    return line.text[0].islower() or bool(has_cjk(line.text[0]) and above.width > line.width - above.size)
