"""Joins a heading's number to its title, which may stand as far from it as another column would."""

from octavo.layout.text.lines import Line, join_lines
from octavo.layout.thresholds import ROUNDING, SIDE_HEADING_TYPE
from octavo.text.numbering import read_label

_MAX_GAP = 6  # ems: a number that hangs in a wide margin
_MAX_NUMBER_LENGTH = 12  # characters, as in "Section 10.2"
_SAME_SIZE = 0.2  # the share by which the sizes of a number and its title may differ


def join_numbered_titles(lines: list[Line], em: float) -> list[Line]:
    """Return the lines, given row by row, with each number that stands out joined to the title beside it."""
    joined = list(lines)
    for index in reversed([i for i, line in enumerate(lines[:-1]) if len(line.text) <= _MAX_NUMBER_LENGTH]):
        number, title = lines[index], lines[index + 1]
        if title.text[0].isalpha() and joined[index + 1] is title and _is_title(number, title, em):
            beside = lines[max(index - 1, 0) : index] + lines[index + 2 : index + 3]
            if all(line.is_long for line in beside if _are_level(line, title)):  # short ones are a table's cells
                joined[index : index + 2] = [join_lines([number, title])]
    return joined


def _are_level(one: Line, other: Line) -> bool:
    return abs(one.baseline - other.baseline) < ROUNDING and not (one.runs[0].turn or other.runs[0].turn)


def _is_title(number: Line, title: Line, em: float) -> bool:
    if not (_are_level(number, title) and 0 < title.left - number.right < _MAX_GAP * title.size):
        return False
    stands_out = title.bold or title.small_caps or title.size > SIDE_HEADING_TYPE * em
    if not stands_out or abs(number.size - title.size) > _SAME_SIZE * title.size or number.bold != title.bold:
        return False
    label = read_label(f"{number.text} {title.text}")
    is_number = label is not None and label.form != "bullet" and label.text == number.text
    return is_number and not title.text[0].islower()
