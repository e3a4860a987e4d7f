"""Reads one image: the steps of OCR, in order."""

from collections.abc import Callable, Iterable
from functools import partial

import cv2
import numpy as np
from msgspec import Struct

from octavo.ocr.checkboxes import add_checkboxes
from octavo.ocr.engine import Engine
from octavo.ocr.flourishes import without_flourishes
from octavo.ocr.graphics import Graphics, find_graphics
from octavo.ocr.leaders import attach_leaders, find_leaders
from octavo.ocr.lines import read_strips, read_turned, split_legible
from octavo.ocr.pixels import Image, Reals, morph, window
from octavo.ocr.rows import harmonise_lines
from octavo.ocr.rule_marks import drop_rule_marks
from octavo.ocr.rulings import Rulings, find_rulings
from octavo.ocr.seals import remove_seals
from octavo.ocr.sheet import prepare_sheet
from octavo.ocr.show_through import find_show_through
from octavo.ocr.small_marks import find_small_marks
from octavo.ocr.stray_ink import find_unread, read_stray_ink
from octavo.ocr.strips import split_strip, to_strips
from octavo.ocr.styles import to_runs
from octavo.ocr.words import TextLine
from octavo.schema.bend import Bend
from octavo.schema.canvas import Annotation, Canvas, Graphic
from octavo.schema.geometry import Rect, bounds, project_box, scaled

_MIN_EM, _GOOD_EM = 18, 26  # pixels: in smaller type, thin strokes and the gaps between lines are lost
_MIN_TURNED_LENGTH = 1.2  # ems: a shorter kernel is one character, whatever its angle
_INK_MARGIN = 0.1  # ems around what is already accounted for, to cover its blurred edge


class Scan(Struct):
    """An image, turned upright and read."""

    canvas: Canvas  # in points
    lines: list[TextLine]  # in pixels, as the image is
    image: Image
    scale: float  # pixels to a point
    matrix: Reals  # from the given image's pixels to these
    illegible: list[Rect]  # lines whose reading was not worth keeping
    unread: list[Rect] = []  # ink that looks like writing, and that no line accounts for
    bend: Bend | None = None  # in points: from the canvas of a flattened sheet to the space that `matrix` leads to


def read_scan(
    original: Image,
    scale: float,
    engine: Engine,
    *,
    threads: int = 1,
    resize: bool = True,
    is_sheet: bool = True,
    enlarge: Callable[[float], Image | None] | None = None,
) -> Scan:
    """Turn an image upright and read it into a canvas. `scale` is its pixels to a point.

    If the type proves tiny, `enlarge` is asked for a copy that is larger by some factor, and the scan has that scale.
    """
    image, seals = remove_seals(original, scale)
    sheet = prepare_sheet(image, scale, engine, resize=resize, may_be_bent=is_sheet)
    if enlarge and sheet.em < _MIN_EM and (finer := enlarge(_GOOD_EM / sheet.em)) is not None:
        factor = finer.shape[1] / original.shape[1]
        original, scale = finer, scale * factor
        image, seals = remove_seals(original, scale)
        sheet = sheet.enlarged(image, factor)
    image, luma, ink, kernels, em, matrix = sheet.image, sheet.luma, sheet.ink, sheet.kernels, sheet.em, sheet.matrix
    height, width = luma.shape

    # A lone digit is taller than it is wide, but it is not turned.
    strips = to_strips([each for each in kernels if each.is_level or each.length < _MIN_TURNED_LENGTH * em], ink)
    tilted = [kernel for kernel in kernels if not kernel.is_level and kernel.length >= _MIN_TURNED_LENGTH * em]
    leaders = find_leaders(ink, luma, em)
    rulings = find_rulings(luma, [*strips, *(kernel.bounds for kernel in tilted)], leaders, em)
    strips = [part for strip in strips for part in split_strip(strip, [*rulings.verticals], leaders)]

    read = partial(read_strips, image=image, rules=rulings.mask, engine=engine, em=em, threads=threads)
    lines = [line for each in read(strips, is_text=True) for line in each]
    mirrored = find_show_through(lines, image, engine)
    lines, illegible = split_legible([line for line in lines if line not in mirrored], em)
    drop_rule_marks(lines, [*rulings.verticals])
    turned = [run for kernel in tilted if (run := read_turned(kernel, image, scale, engine))]

    ink[morph(rulings.mask, cv2.MORPH_DILATE, 3, 3) > 0] = 0
    text = [*(bounds(line.words) for line in lines + mirrored), *(Rect(*scaled(run, scale)) for run in turned)]
    text += add_checkboxes(lines, ink, em)
    _erase(ink, [*text, *illegible], em)
    stray = read_stray_ink(ink, read, em)
    lines += stray
    text += [bounds(line.words) for line in stray]
    graphics = find_graphics(image, text, rulings.mask | sheet.surroundings(original), em)
    _erase(ink, [*text, *graphics.pictures], em)
    unread = list(filter(sheet.is_on_paper, find_unread(ink, luma, strips, em)))
    _erase(ink, graphics.shapes, em)
    marks = find_small_marks(ink, lines, read, em)
    unread = [place for place in unread if not any(place.holds(mark.words[0]) for mark in marks)]
    lines = without_flourishes(lines + marks)
    rulings.horizontals += attach_leaders(lines, leaders)
    harmonise_lines(lines, rulings.horizontals)

    canvas = _canvas(Rect(0, 0, width, height), rulings, graphics, scale, sheet.is_on_paper)
    canvas.runs = to_runs(lines, scale) + turned
    to_points = (np.diag([1 / scale, 1 / scale, 1]) @ matrix).ravel().tolist()
    bend = sheet.flattening.in_points(scale) if sheet.flattening else None
    stamps = [project_box(to_points, seal.box) for seal in seals]
    canvas.annotations = [Annotation(*(bend.to_flat(box) if bend else box), "stamp", "") for box in stamps]
    upright = sheet.conform(original) if seals else image
    return Scan(
        canvas=canvas,
        lines=lines,
        image=upright,
        scale=scale,
        matrix=matrix,
        illegible=illegible,
        unread=unread,
        bend=bend,
    )


def _erase(ink: Image, places: Iterable[Rect], em: float) -> None:
    for place in places:
        ink[window(place, _INK_MARGIN * em)] = 0


def _canvas(page: Rect, rulings: Rulings, graphics: Graphics, scale: float, keep: Callable[[Rect], bool]) -> Canvas:
    """Return a canvas, in points, with the page's rules and graphics but no text yet."""
    strokes = [rule for rule in (*rulings.horizontals, *rulings.verticals) if keep(rule) and not graphics.hides(rule)]
    return Canvas(
        page.width / scale,
        page.height / scale,
        rules=[Graphic(*scaled(rule, 1 / scale)) for rule in strokes],
        fills=[
            fill.moved_to(scaled(fill, 1 / scale)) for fill in graphics.fills if keep(fill) and not graphics.hides(fill)
        ],
        shapes=[shape.moved_to(scaled(shape, 1 / scale)) for shape in graphics.shapes if keep(shape)],
        pictures=[Rect(*scaled(picture, 1 / scale)) for picture in graphics.pictures if keep(picture)],
        drawn_in_order=False,
    )
