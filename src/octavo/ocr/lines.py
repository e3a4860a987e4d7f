"""Reads the lines that the detector found, and tells print from what only looks like it."""

import math
import re

from octavo.ocr.engine import Engine
from octavo.ocr.ink import find_ink
from octavo.ocr.other_scripts.reading import read_other_scripts
from octavo.ocr.pixels import Image
from octavo.ocr.recognize import read_inks
from octavo.ocr.second_look import Reading, look_again
from octavo.ocr.strips import Strip, TextKernel
from octavo.ocr.thresholds import CERTAIN_CONFIDENCE
from octavo.ocr.words import TextLine, measure_line, measure_rough_line
from octavo.schema.canvas import SLANTED, Run, Style
from octavo.schema.geometry import Rect, bounds, scaled
from octavo.text.scripts import has_cjk

_MIN_CONFIDENCE = 0.45  # a line read with less is illegible
_MIN_SHORT_CONFIDENCE = 0.7  # for a short line, which may be a speck
_SHORT_LINE = 3  # characters
_BATCH = 256  # strips whose ink is held at once

_MIN_EXPECTED_HEIGHT = 0.75  # ems: a strip's height is trusted only this near the body's
_MAX_EXPECTED_HEIGHT = 1.2
_MAX_SPECK_HEIGHT = 0.3  # of the expected height
_MIN_HAN_ONE_WIDTH = 0.7  # ems, of 一
_MAX_DASH_THICKNESS = 0.2  # ems
_MAX_DASH_ASPECT = 0.7  # thickness over width
_MIN_ILLEGIBLE_WIDTH = 3  # ems: a narrower unread mark is not reported
_LOGO_SIZE = 2  # ems: a larger lone character may be a logo
_MIN_TURNED_CONFIDENCE = 0.8  # since the strokes of drawings are detected as turned lines too
_MAX_TURN_ERROR = 0.1  # quarter turns: a line further from a whole one is slanted


def read_strips(
    strips: list[Strip],
    image: Image,
    rules: Image,
    engine: Engine,
    em: float,
    threads: int = 1,
    *,
    is_text: bool = False,
) -> list[list[TextLine]]:
    """Recognise and measure the text in each strip. If the strips surely are text, unsure words get a second look."""
    found: list[list[TextLine]] = [[] for _ in strips]
    for first in range(0, len(strips), _BATCH):
        batch = enumerate(strips[first : first + _BATCH], first)
        inks = {index: ink for index, strip in batch if (ink := find_ink(strip, image, rules))}
        readings = read_inks(list(inks.values()), engine, threads)
        others = read_other_scripts(list(inks.values()), readings, engine.languages)
        own: dict[int, Reading] = {}
        for (index, ink), recognition, other in zip(inks.items(), readings, others, strict=True):
            if other:
                found[index] = [other]
            else:
                own[index] = Reading(strips[index], ink, recognition)
        if is_text:
            look_again(list(own.values()), image, engine, threads)
        for index, reading in own.items():
            found[index] = _lines(reading, em)
    return found


def _lines(reading: Reading, em: float) -> list[TextLine]:
    strip, ink, recognition = reading.strip, reading.ink, reading.recognition
    is_rough = reading.is_poor and recognition.confidence < CERTAIN_CONFIDENCE and not has_cjk(recognition.text)
    lines = measure_rough_line(recognition, ink) if is_rough else measure_line(recognition, ink)
    if ink.is_fragment and sum(len(line.text) for line in lines) < _SHORT_LINE:
        return []
    return [
        line
        for line in lines
        if not _is_speck(line, min(max(strip.height, _MIN_EXPECTED_HEIGHT * em), _MAX_EXPECTED_HEIGHT * em))
    ]


def _is_speck(line: TextLine, height: float) -> bool:
    """Whether letters were read in ink that is too small to be any."""
    return max(word.height for word in line.words) < _MAX_SPECK_HEIGHT * height and bool(
        re.search("[A-Za-zÀ-ɏ0-9]", line.text)
    )


def _is_dash(line: TextLine, em: float) -> bool:
    """Whether a line is a lone dash.

    Alone in a cell, it has nothing to give it a size, and may read as 一. It is left to be found by its shape.
    """
    place = bounds(line.words)
    may_be_one = line.text == "一" and place.width > _MIN_HAN_ONE_WIDTH * em and line.confidence > CERTAIN_CONFIDENCE
    is_bar = place.height < min(_MAX_DASH_THICKNESS * em, _MAX_DASH_ASPECT * place.width)
    return len(line.text) == 1 and is_bar and not may_be_one


def split_legible(lines: list[TextLine], em: float) -> tuple[list[TextLine], list[Rect]]:
    """Return the lines to keep, and the places of those that are writing but could not be read."""
    lines = [line for line in lines if not _is_dash(line, em)]
    unread = [bounds(line.words) for line in lines if not _is_legible(line, em)]
    return [line for line in lines if _is_legible(line, em)], [
        place for place in unread if place.width > _MIN_ILLEGIBLE_WIDTH * em
    ]


def _is_legible(line: TextLine, em: float) -> bool:
    """Whether a line was read surely enough to keep. A speck or a logo reads as a few uncertain characters."""
    if line.script:  # it is reported with its own reason
        return True
    if len(line.text) == 1 and line.size > _LOGO_SIZE * em:
        return line.confidence > CERTAIN_CONFIDENCE
    return line.confidence > (_MIN_CONFIDENCE if len(line.text) > _SHORT_LINE else _MIN_SHORT_CONFIDENCE)


def read_turned(kernel: TextKernel, image: Image, scale: float, engine: Engine) -> Run | None:
    """Recognise a line that is not level, or return None if it reads badly both ways up.

    It may be a label up the side of a chart, a turned column heading, or a watermark.
    """
    crop = kernel.crop(image)
    recognitions = [engine.read_line(crop), engine.read_line(crop[::-1, ::-1])]
    flipped = recognitions[1].evidence > recognitions[0].evidence
    if recognitions[flipped].confidence < _MIN_TURNED_CONFIDENCE or recognitions[flipped].script.sure_frames:
        return None
    place, style = Rect(*scaled(kernel.bounds, 1 / scale)), Style(round(kernel.type_size / scale, 1))
    run = Run.spread(recognitions[flipped].text.strip(), place, style, 0).moved_to(place.box)
    quarters = (kernel.angle + math.pi * flipped) / (math.pi / 2)
    run.turn = round(quarters) % 4 if abs(quarters - round(quarters)) < _MAX_TURN_ERROR else SLANTED
    return run
