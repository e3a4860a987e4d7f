"""The reading of one image, step by step."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from msgspec import Struct

from octavo.canvas import SLANTED, Canvas, Note, Paint, Rect, Run, Style, bounds, project_box
from octavo.ocr.engine import Engine
from octavo.ocr.graphics import find_graphics
from octavo.ocr.ink import find_ink
from octavo.ocr.marks import add_checkboxes, find_strays
from octavo.ocr.pixels import Image, Reals, grey, scaled, weighted_quantile
from octavo.ocr.reading import read_ink
from octavo.ocr.rules import Rules, find_rules
from octavo.ocr.seals import lift_seals
from octavo.ocr.strips import Core, Strip, cut_at_walls, find_cores, to_strip
from octavo.ocr.styles import settle_sizes, to_runs
from octavo.ocr.upright import find_upright, warp
from octavo.ocr.words import TextLine, measure_line

T = TypeVar("T")
R = TypeVar("R")

_DETECTION_DPI = 88
_THINNEST_CORE, _GOOD_CORE = 2.9, 3.8  # in the detector's pixels
_MOST_DETECTED_PIXELS = 24e6
_LEGIBLE, _LEGIBLE_IF_PALE, _PALE = 0.3, 0.85, 0.2


class Scan(Struct):
    """An image, turned upright and read."""

    canvas: Canvas  # in points
    lines: list[TextLine]  # in pixels, as the image is
    image: Image
    scale: float  # pixels to a point
    matrix: Reals  # from the given image's pixels to these
    illegible: list[Rect]  # in pixels


def read_scan(original: Image, scale: float, engine: Engine, *, threads: int = 1, resize: bool = True) -> Scan:
    image, seals = lift_seals(original, scale)
    marks, reduction = _mark_text(image, scale, engine, resize)
    matrix, size = find_upright(image, find_cores(marks, reduction), engine)
    upright = warp(image, matrix, size)
    finer = min(1.5 * reduction, 1)
    to_marks = np.diag([finer, finer, 1]) @ matrix @ np.diag([1 / reduction, 1 / reduction, 1])
    cores = find_cores(
        warp(marks, to_marks, (math.ceil(size[0] * finer), math.ceil(size[1] * finer)), blank=True), finer
    )

    strips = [to_strip(core, size[0]) for core in cores if core.is_level]
    em = 0.82 * weighted_quantile([s.height for s in strips], [s.width for s in strips]) if strips else 10 * scale
    shades = grey(upright)
    rules = find_rules(shades, [*strips], em)
    strips = [part for strip in strips for part in cut_at_walls(strip, rules.verticals)]
    found = _map(lambda strip: _read_strip(strip, upright, rules, engine), strips, threads)
    lines = [line for line in found if line and _is_print(line)]
    illegible = [bounds(line.words) for line in found if line and line not in lines and line.contrast > 2 * _PALE]
    turned = [run for core in cores if not core.is_level and (run := _read_turned(core, upright, scale, engine))]

    text = [*(bounds(line.words) for line in lines), *(Rect(*scaled(run, scale)) for run in turned)]
    text += add_checkboxes(lines, shades, rules.mask, em)
    graphics = find_graphics(upright, text, rules.mask, em)
    lines += find_strays(
        shades,
        [*text, *graphics.pictures, *graphics.shapes],
        rules.mask,
        em,
        lines,
        lambda strip: _read_strip(strip, upright, rules, engine),
    )
    settle_sizes(lines)
    lines.sort(key=lambda line: (round(line.baseline / em), line.words[0].left))

    canvas = Canvas(size[0] / scale, size[1] / scale, to_runs(lines, scale) + turned, drawn_in_order=False)
    strokes = [r for r in (*rules.horizontals, *rules.verticals) if not any(p.encloses(r) for p in graphics.pictures)]
    canvas.rules = [Paint(*scaled(rule, 1 / scale)) for rule in strokes]
    canvas.fills = [fill.moved_to(scaled(fill, 1 / scale)) for fill in graphics.fills]
    canvas.shapes = [shape.moved_to(scaled(shape, 1 / scale)) for shape in graphics.shapes]
    canvas.pictures = [Rect(*scaled(picture, 1 / scale)) for picture in graphics.pictures]
    canvas.notes = [
        Note(*scaled(Rect(*project_box(matrix.ravel().tolist(), seal.box)), 1 / scale), "stamp", "") for seal in seals
    ]
    return Scan(canvas, lines, warp(original, matrix, size) if seals else upright, scale, matrix, illegible)


def _map(work: Callable[[T], R], items: Iterable[T], threads: int) -> list[R]:
    if threads == 1:
        return list(map(work, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def _mark_text(image: Image, scale: float, engine: Engine, resize: bool) -> tuple[Reals, float]:
    """Detection costs by the pixel, so it runs small, and again larger only if the type proves small."""
    if not resize:
        return engine.mark_text(image, 1), 1
    largest = min(math.sqrt(_MOST_DETECTED_PIXELS / (image.size / 3)), 2)
    reduction = min(_DETECTION_DPI / 72 / scale, largest)
    marks = engine.mark_text(image, reduction)
    lines = [core for core in find_cores(marks, 1) if core.is_long]
    thin = weighted_quantile([c.thickness for c in lines], [c.length for c in lines], 0.25) if lines else _GOOD_CORE
    if thin < _THINNEST_CORE and (larger := min(reduction * _GOOD_CORE / thin, largest)) > 1.15 * reduction:
        return engine.mark_text(image, larger), larger
    return marks, reduction


def _read_strip(strip: Strip, image: Image, rules: Rules, engine: Engine) -> TextLine | None:
    ink = find_ink(strip, image, rules.mask)
    return measure_line(read_ink(ink, engine), ink) if ink else None


def _is_print(line: TextLine) -> bool:
    """What shows through from the back of the sheet is pale, and being mirrored it reads badly."""
    return line.confidence > (_LEGIBLE_IF_PALE if line.contrast < _PALE else _LEGIBLE)


def _read_turned(core: Core, image: Image, scale: float, engine: Engine) -> Run | None:
    """A label up the side of a chart, a turned column heading, or a watermark."""
    crop = core.crop(image)
    readings = [engine.read_line(crop), engine.read_line(crop[::-1, ::-1])]
    flipped = readings[1].evidence > readings[0].evidence
    reading = readings[flipped]
    if reading.confidence < 0.8:
        return None
    quarters = (core.angle + math.pi * flipped) / (math.pi / 2)
    pad = core.thickness * 0.8
    place = Rect(core.xs.min() - pad, core.ys.min() - pad, core.xs.max() + pad, core.ys.max() + pad)
    place = Rect(*map(float, scaled(place, 1 / scale)))
    run = Run.spread(reading.text.strip(), place, Style(round(0.85 * core.height / scale, 1)), 0).moved_to(place.box)
    run.turn = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else SLANTED
    return run
