"""Reads the characters of one line, as cheaply as they can be trusted."""

import re
from itertools import groupby

import cv2
import numpy as np

from octavo.ocr.engine import Engine, Reading
from octavo.ocr.ink import Ink
from octavo.ocr.pixels import Image, morph, stretches
from octavo.prose import CJK

# The cost of a line is the width that it is scaled to, here in pixels for each of its own heights. The recognizer
# guesses once in 8 pixels, and needs about 13 for a Latin letter: with 10, it makes seven times the errors.
_HAN_WIDTH, _LATIN_WIDTH, _SHORT_WIDTH, _GENEROUS_WIDTH = 26, 36, 43, 58
_SHORT_LINE, _LONGEST_PIECE = 7, 70  # heights
_WIDEST_GAP = 1.0  # a wider one is narrowed to this
_HAN_STROKES = 2.05  # crossed by a column of pixels, on average
_SURE = 0.95
_MISCOUNTED = re.compile(
    r"\d[\d,.]+\d|(\d) \1|w{2,}\.|(?<![A-Za-z])[IVX]{2,}(?![a-z])"
)  # where equal characters may run together
_LATIN_WORD = re.compile("[A-Za-z:/.]{7}")
_NARROW_MARK = re.compile(rf"(?<=[{CJK}])[,;:?!](?!\d)|(?<=[{CJK}\d])[,;:?!](?= ?[{CJK}])")
_NARROW_BRACKETS = re.compile(rf"[(（](?=[^()（）]*[{CJK}])[^()（）]*[)）]|（[^()（）]*\)|\([^()（）]*）")


def read_ink(ink: Ink, engine: Engine) -> Reading:
    """Centres are counted from the ink's left edge."""
    top, bottom = ink.rows
    reach, middle = 0.66 * max(bottom - top, 0.67 * ink.height), (top + bottom) / 2
    crop = ink.image[max(round(middle - reach), 0) : round(middle + reach) + 1]
    columns = np.flatnonzero(morph(ink.columns[None].view(np.uint8), cv2.MORPH_DILATE, _WIDEST_GAP * ink.height, 1))
    pieces = [
        (part, _read(crop[:, part], ink.mask[:, part], ink.height, engine))
        for part in np.split(columns, _cuts(ink.columns[columns], round(_LONGEST_PIECE * ink.height)))
    ]
    return Reading(
        _widen_marks("".join(piece.text for _, piece in pieces)),
        np.concatenate([np.interp(piece.centers, np.arange(len(part)), part) for part, piece in pieces]),
        np.concatenate([piece.confidences for _, piece in pieces]),
    )


def _read(crop: Image, mask: Image, height: float, engine: Engine) -> Reading:
    """Narrow at first, and again wider only if something seems to be missing."""
    length, inked = crop.shape[1] / height, np.asarray(mask.any(axis=0))
    strokes = int((mask[1:] > mask[:-1]).sum()) / max(int(inked.sum()), 1)
    width = _SHORT_WIDTH if length < _SHORT_LINE else _HAN_WIDTH if strokes > _HAN_STROKES else _LATIN_WIDTH
    reading = engine.read_line(crop, width * length)
    is_unsure = reading.confidence < _SURE and (reading.confidence > 0.5 or width == _HAN_WIDTH)
    if is_unsure or _skips_ink(reading, inked, height) or (width == _HAN_WIDTH and _LATIN_WORD.search(reading.text)):
        again = engine.read_line(crop, max(1.3 * width, _SHORT_WIDTH) * length)
        reading = max(reading, again, key=lambda each: each.evidence)
    for number in reversed(list(_MISCOUNTED.finditer(reading.text))):
        if place := _place_if_miscounted(reading, number, inked, width / height):
            again = engine.read_line(crop[:, place], _GENEROUS_WIDTH * (place.stop - place.start) / height)
            reading = _with_number(reading, number, again, place.start)
    return reading


def _skips_ink(reading: Reading, inked: Image, height: float) -> bool:
    """Whether two neighbours have more ink between their centres than half of each."""
    written = [
        (center, character) for center, character in zip(reading.centers, reading.text, strict=True) if character != " "
    ]
    if len(written) < 2:
        return False
    centers = np.array([0, *(center for center, _ in written), len(inked) - 1]).astype(int).clip(0, len(inked) - 1)
    widths = np.array([0, *(0.66 if each.isascii() and each not in "mwMW%@" else 0.9 for _, each in written), 0])
    return bool((np.diff(np.cumsum(inked)[centers]) / height > (widths[1:] + widths[:-1]) / 2 + 0.36).any())


def _place_if_miscounted(reading: Reading, number: re.Match[str], inked: Image, stretch: float) -> slice | None:
    """A number has more marks on the page than in the reading, or its repeats had no room to be told apart."""
    centers, marks = reading.centers[number.start() : number.end()], stretches(inked).mean(axis=1)
    step = float(np.ptp(centers)) / (len(centers) - 1)
    seen = np.count_nonzero((marks > centers[0] - 0.5 * step) & (marks < centers[-1] + 0.5 * step))
    if seen <= len(centers) and " " not in number[0] and not (re.search(r"(.)\1\1", number[0]) and step * stretch < 18):
        return None
    return slice(max(round(centers[0] - 3 * step), 0), min(round(centers[-1] + 3 * step), len(inked)))


def _with_number(reading: Reading, number: re.Match[str], again: Reading, offset: int) -> Reading:
    """The second reading may add repeats of a character, and nothing else."""
    digits, start = number[0].replace(" ", ""), reading.centers[number.start()] - offset
    alike = re.finditer("".join(f"{re.escape(character)}+" for character, _ in groupby(digits)), again.text)
    same = min(alike, key=lambda match: abs(again.centers[match.start()] - start), default=None)
    if same is None or len(same[0]) <= len(digits):
        return reading
    before, new, after = slice(number.start()), slice(*same.span()), slice(number.end(), None)
    return Reading(
        reading.text[before] + same[0] + reading.text[after],
        np.sort(np.concatenate((reading.centers[before], again.centers[new] + offset, reading.centers[after]))),
        np.concatenate((reading.confidences[before], again.confidences[new], reading.confidences[after])),
    )


def _cuts(inked: Image, longest: int) -> list[int]:
    """A very long line is cut at its widest gaps, since the recognizer's attention grows with the square."""
    cuts, gaps = [0], stretches(~inked)
    while len(inked) - cuts[-1] > longest:
        near = gaps[(gaps[:, 0] > cuts[-1] + longest / 2) & (gaps[:, 1] < cuts[-1] + 0.9 * longest)]
        cuts.append(int(near[np.diff(near).argmax()].mean()) if len(near) else cuts[-1] + longest // 2)
    return cuts[1:]


def _widen_marks(text: str) -> str:
    """The recognizer does not tell "," from "，". Beside Chinese, the wide form is meant."""
    if text.isascii():
        return text
    text = re.sub(r"(?<=\d)，(?=\d{3}(?!\d| ?年))", ",", text)
    text = _NARROW_MARK.sub(lambda mark: chr(ord(mark[0]) + 0xFEE0), text)
    return _NARROW_BRACKETS.sub(lambda pair: f"（{pair[0][1:-1]}）", text)
