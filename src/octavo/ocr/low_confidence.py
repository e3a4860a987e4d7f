"""Finds the regions that a line recognizer reads badly, and a vision-language model reads well."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from octavo.ocr.scan import Scan
from octavo.ocr.words import OcrWord, TextLine
from octavo.schema.draft import DraftDoubt
from octavo.schema.geometry import Rect, bounds, scaled
from octavo.schema.public import DoubtReason
from octavo.text.patterns import RELATION_SIGNS

_MIN_CLEAR_CONFIDENCE = 0.85  # a line read with less is reported as unclear
_MIN_DIGIT_CONFIDENCE = 0.8  # and so is a number that has a character read with less
_MIN_SCRIPT_CONFIDENCE = 0.75  # for a line that Tesseract read, which is less sure than the recognizer
_SHAKY_CONFIDENCE, _MIN_SHAKY, _MIN_SHAKY_SHARE = 0.9, 4, 0.08  # a count, and a share of a page's numbers
_DIGIT, _NUMBER_CHARACTER = re.compile(r"\d"), re.compile(r"[^\W_]|(?<=\d)[.,](?=\d)")
_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{3})+")
_RELATION = re.compile(f"[{RELATION_SIGNS}]")
_MATH_SIGN = re.compile(r"[∑∫∏√∞∂∇±^α-ωΔ∆]|\b(?:lim|sin|cos|tan|ln|log|exp)|\b[a-zA-Z]'?\([a-z0-9]\)|\bd[xyt]\b")
_VARIABLE = re.compile(r"(?<![A-Za-z])[a-zA-Z](?![A-Za-z.])")
_PROSE = re.compile(r"[A-Za-z]{4,}|[\u4e00-\u9fff]")

_MIN_SHARE_IN_FORMULA = 0.15  # of a word's box. It is small, since in Chinese a word is a whole clause
_FORMULA_REACH = 1.5  # line heights between the parts of one formula, which are set loosely
_TEXT_REACH = 0.8  # line heights between the lines of any other region
_SIGN_SCORE = 2  # for a mathematical sign; a variable or a relation scores 1
_MIN_MATH_SCORE = 3  # as in "x = y"
_PROSE_PER_POINT = 4  # letters of prose that each point outweighs
_BAR_TO_EQUATION = 2  # ems
_BAR_TO_TERM = 0.7  # ems, to its numerator or denominator


def find_doubts(scan: Scan, formulas: Sequence[Rect] = ()) -> list[DraftDoubt]:
    """Return the doubtful regions of a scan, in points. Neighbours with one reason make one region.

    `formulas` are the places, in pixels, that the reader of formulas answers for.
    """
    if formulas:
        scan = _without(scan, formulas)
    fractions = _in_fractions(scan)
    reasons: list[DoubtReason | None] = ["formula" if line in fractions else _reason(line) for line in scan.lines]
    found: list[tuple[Rect, DoubtReason]]
    found = [(bounds(line.words), reason) for line, reason in zip(scan.lines, reasons, strict=True) if reason]
    sound = [line for line, reason in zip(scan.lines, reasons, strict=True) if not reason]
    found += [(word, "unclear") for word in _unclear_numbers(sound)]
    found += [(place, "unclear") for place in scan.illegible]
    found += [(place, "unread") for place in scan.unread]
    regions: list[tuple[Rect, DoubtReason]] = []
    for place, reason in sorted(found, key=lambda each: each[0].top):
        reach = (_FORMULA_REACH if reason == "formula" else _TEXT_REACH) * place.height
        near = [each for each in regions if each[1] == reason and each[0].touches(place, reach)]
        regions = [each for each in regions if each not in near] + [(bounds([place, *(r for r, _ in near)]), reason)]
    return [DraftDoubt(scaled(place, 1 / scan.scale), reason) for place, reason in regions]


def _without(scan: Scan, formulas: Sequence[Rect]) -> Scan:
    """Return the scan with only the words that lie in no formula."""

    def is_left(place: Rect) -> bool:
        return all(formula.shared_area(place) < _MIN_SHARE_IN_FORMULA * place.area for formula in formulas)

    lines = []
    for line in scan.lines:
        if (words := list(filter(is_left, line.words))) == line.words:
            lines.append(line)
        elif words:
            confidence = float(np.concatenate([word.confidences for word in words]).mean())
            lines.append(replace(line, words=words, confidence=confidence, handwritten=False))
    illegible, unread = (list(filter(is_left, places)) for places in (scan.illegible, scan.unread))
    return replace(scan, lines=lines, illegible=illegible, unread=unread)


def _reason(line: TextLine) -> DoubtReason | None:
    if line.script:
        return "script" if line.confidence < _MIN_SCRIPT_CONFIDENCE else None
    if _is_mathematics(line.text):
        return "formula"
    if line.handwritten:
        return "handwriting"
    return "unclear" if line.confidence < _MIN_CLEAR_CONFIDENCE and len(line.text) > 1 else None


def _unclear_numbers(lines: list[TextLine]) -> list[OcrWord]:
    """Return the numbers that have an unsure character, since one misread digit hides in its line's mean.

    Where many are shaky, all are returned: in such print a point is lost, or taken for a comma, with full confidence.
    So is "2.273" on a page that has "2,273".
    """
    numbers = {word: _number_confidence(word) for line in lines for word in line.words if _DIGIT.search(word.text)}
    shaky = sum(confidence < _SHAKY_CONFIDENCE for confidence in numbers.values())
    if shaky >= max(_MIN_SHAKY, _MIN_SHAKY_SHARE * len(numbers)):
        return list(numbers)
    grouped = {word.text.replace(",", ".") for word in numbers if _THOUSANDS.fullmatch(word.text)}
    return [word for word, confidence in numbers.items() if confidence < _MIN_DIGIT_CONFIDENCE or word.text in grouped]


def _number_confidence(word: OcrWord) -> float:
    return min(float(word.confidences[each.start()]) for each in _NUMBER_CHARACTER.finditer(word.text))


def _is_mathematics(text: str) -> bool:
    """Whether a line has enough signs, or variables in a relation, to outweigh its prose."""
    signs, variables = len(_MATH_SIGN.findall(text)), len(_VARIABLE.findall(text))
    score = _SIGN_SCORE * signs
    if variables and _RELATION.search(text):
        score += variables + 1
    return score >= _MIN_MATH_SCORE and _PROSE_PER_POINT * score > sum(map(len, _PROSE.findall(text)))


def _in_fractions(scan: Scan) -> set[TextLine]:
    """Return the lines that form fractions, with the equations beside them.

    A fraction is a short rule beside an equals sign, with no more than its own width of text above and below.
    """
    places = {line: bounds(line.words) for line in scan.lines}
    equations = [line for line in scan.lines if "=" in line.text]
    found: set[TextLine] = set()
    for rule in scan.canvas.rules:
        bar = Rect(*scaled(rule, scan.scale))
        beside = [
            line
            for line in equations
            if places[line].overlap_y(bar) > 0 and places[line].touches(bar, _BAR_TO_EQUATION * line.size)
        ]
        if not beside:
            continue
        parts = [
            line
            for line, place in places.items()
            if place.touches(bar, _BAR_TO_TERM * line.size) and place.overlap_x(bar) > place.width - line.size
        ]
        if {places[line].center_y < bar.center_y for line in parts} == {True, False}:
            found.update(beside, parts)
    return found
