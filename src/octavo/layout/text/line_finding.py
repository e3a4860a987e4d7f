"""Runs to lines. A line stops at any wide gap, so one row of the page may hold several."""

from collections.abc import Iterable
from itertools import pairwise

from msgspec.structs import replace

from octavo.layout.text.lines import BASELINE_JITTER, Line, join_lines, joined_text, make_line, rows_of
from octavo.layout.thresholds import HEADLINE_TYPE
from octavo.schema.canvas import Run
from octavo.schema.geometry import bounds
from octavo.text.numbering import CHECKBOXES

# Gaps between runs, in ems.
_MAX_GAP = 0.95  # inside a line
_MAX_MONO_GAP = 1.5  # a typewriter puts two spaces after a sentence
_MAX_STRANGER_GAP = 0.5  # between runs that were not drawn one after the other
_MAX_FIELD_GAP = 16  # from a form's label to its value
_MAX_CHECKBOX_GAP = 3  # from a checkbox to its label

# How far a run may stand from the one drawn before it and be on its line, in ems.
_MAX_SCRIPT_SHIFT = 0.62  # up or down, in another size
_MAX_BACKSTEP = 0.1  # left of where that run begins
_MAX_OVERPRINT = 1.2  # left of where the line ends: a subscript under a superscript
_TURNED_SLACK = 0.5  # across or back, in text at an angle


def runs_to_lines(runs: Iterable[Run]) -> list[Line]:
    """Return the upright lines, row by row, and then those at an angle. The runs are in drawing order."""
    upright: list[Run] = []
    turned: list[Run] = []
    for run in runs:
        (turned if run.turn else upright).append(run)
    lines = [make_line(chain) for chain in _chains(upright)]
    if len(lines) > 1:
        lines = [line for row in rows_of(lines) for line in _join_neighbours(row)]
    return lines + _turned_lines(turned) if turned else lines


def _chains(runs: list[Run]) -> list[list[Run]]:
    """Group the runs that were drawn one after the other, side by side."""
    chains: list[list[Run]] = []
    size = baseline = right = start = 0.0
    for run in runs:
        style = run.style
        em = style.size if style.size > size else size
        shift = abs(run.baseline - baseline)
        if (
            chains
            and shift < (BASELINE_JITTER if style.size == size else _MAX_SCRIPT_SHIFT) * em
            and run.left - right < (_MAX_MONO_GAP if style.mono else _MAX_GAP) * em
            and run.left > start - _MAX_BACKSTEP * em
            and run.left > right - _MAX_OVERPRINT * em
            and (style.size == size or not _is_beside_headline(chains[-1][-1], run))
        ):
            chains[-1].append(run)
            if style.size >= size:
                size, baseline = style.size, run.baseline
            right = max(right, run.right)
        else:
            chains.append([run])
            size, baseline, right = style.size, run.baseline, run.right
        start = run.left
    return chains


def _is_beside_headline(one: Run, other: Run) -> bool:
    """Return whether a headline and the text of another column stand side by side: more than a space is between."""
    small, large = sorted((one.style.size, other.style.size))
    return large > HEADLINE_TYPE * small and other.left - one.right > max(_MAX_GAP * small, _MAX_STRANGER_GAP * large)


def _join_neighbours(row: list[Line]) -> list[Line]:
    """Join the lines of a row that nearly touch, and each form field to its label."""
    if len(row) == 1:
        return row
    groups, right = [[row[0]]], row[0].right
    for before, line in pairwise(row):
        gap = (line.left - right) / min(line.size, before.size)
        has_field = line.runs[0].field or before.runs[-1].field
        if gap < _MAX_STRANGER_GAP or (has_field and _is_label_and_field(before, line, gap)):
            groups[-1].append(line)
        else:
            groups.append([line])
        right = max(right, line.right)
    return [join_lines(group) for group in groups]


def _is_label_and_field(before: Line, line: Line, gap: float) -> bool:
    """Return whether two lines are a label and its value, or a checkbox and its label."""
    if before.text[-1] in CHECKBOXES:
        return gap < _MAX_CHECKBOX_GAP
    return line.runs[0].field and line.text[0] not in CHECKBOXES and gap < _MAX_FIELD_GAP


def _turned_lines(runs: list[Run]) -> list[Line]:
    """Return one line of a single run for each stretch of text at an angle to the rest, such as an axis label."""
    chains = [[runs[0]]]
    for before, run in pairwise(runs):
        gap = (run.edges.item(0) - before.edges.item(-1)) / run.style.size
        beside = (
            abs(run.baseline - before.baseline) < _TURNED_SLACK * run.style.size and -_TURNED_SLACK < gap < _MAX_GAP
        )
        if run.turn == before.turn and beside:
            chains[-1].append(run)
        else:
            chains.append([run])
    lines = []
    for chain in chains:
        place = bounds(chain)
        lines.append(make_line([replace(chain[0].moved_to(place.box), text=joined_text(chain), baseline=place.bottom)]))
    return lines
