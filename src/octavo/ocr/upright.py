"""Finds how a page must be turned, and a photograph's perspective undone, for its lines to lie level."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from octavo.ocr.engine import Engine
from octavo.ocr.pixels import Image, Reals, grey, weighted_quantile
from octavo.ocr.strips import Core

_LEAST_SKEW = math.radians(0.12)
_LEAST_CONVERGENCE = math.radians(0.8)  # between the first line and the last
_SAMPLES, _SAMPLE_LENGTH = 5, 7  # lines that are read both ways up, and the heights of each
_SURE = 0.96

Size = tuple[int, int]


def find_upright(image: Image, cores: list[Core], engine: Engine) -> tuple[Reals, Size]:
    """The projection from the image to its upright form, and that form's width and height."""
    height, width = image.shape[:2]
    lines = [core for core in cores if core.is_long]
    if not lines:
        return np.eye(3), (width, height)
    angle = _common_angle(lines)
    lines = [core for core in lines if abs(_between(core.angle, angle)) < math.radians(20)]
    if _is_upside_down(image, lines, angle, engine):
        angle += math.pi
    quarters = round(angle / (math.pi / 2))
    if abs(angle - quarters * math.pi / 2) < _LEAST_SKEW:
        angle = quarters * math.pi / 2
    size = (height, width) if quarters % 2 else (width, height)

    cos, sin = math.cos(angle), math.sin(angle)
    matrix = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ _shift(-width / 2, -height / 2)
    matrix = _level_lines(lines, angle, matrix, size) @ matrix
    matrix = _shift(size[0] / 2, size[1] / 2) @ _plumb_edges(image, matrix, size) @ matrix
    return _fit(matrix, cores, size)


def warp(image: Image, matrix: Reals, size: Size) -> Image:
    if size == image.shape[1::-1] and np.allclose(matrix, np.eye(3)):
        return image
    centered = _shift(-0.5, -0.5) @ matrix @ _shift(0.5, 0.5)  # OpenCV counts from the middle of a pixel
    rim = np.concatenate((image[0], image[-1], image[:, 0], image[:, -1]))
    return cv2.warpPerspective(image, centered, size, borderValue=np.atleast_1d(np.median(rim, axis=0)).tolist())


def project(matrix: Reals, points: ArrayLike) -> Reals:
    return cv2.perspectiveTransform(np.asarray(points, np.float64).reshape(-1, 1, 2), matrix).reshape(-1, 2)


def _shift(x: float, y: float) -> Reals:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def _between(one: float, other: float) -> float:
    """The angle between two lines, which have no direction."""
    return (one - other + math.pi / 2) % math.pi - math.pi / 2


def _common_angle(lines: list[Core]) -> float:
    """Level text wins a near tie: a chart's turned labels, or a watermark, can be longer than the rest."""
    weights = [core.length / core.thickness * (2 if core.is_level else 1) for core in lines]
    doubled = np.exp(2j * np.array([core.angle for core in lines]))
    trials = np.radians(np.arange(-85, 95, 5))
    support = (np.abs(np.angle(doubled / np.exp(2j * trials)[:, None])) < math.radians(12)) @ weights
    rough = float(trials[support.argmax()])
    near = [core for core in lines if abs(_between(core.angle, rough)) < math.radians(10)]
    return rough + weighted_quantile([_between(c.angle, rough) for c in near], [c.length**2 for c in near])


def _is_upside_down(image: Image, lines: list[Core], angle: float, engine: Engine) -> bool:
    evidence = [0.0, 0.0]
    for number, core in enumerate(sorted(lines, key=lambda core: -core.length)[: 3 * _SAMPLES : 2]):
        crop = core.crop(image)[:, : round(_SAMPLE_LENGTH * core.height)]
        crop = crop[::-1, ::-1] if math.cos(core.angle - angle) < 0 else crop
        reading = engine.read_line(crop)
        if not number and reading.confidence > _SURE and sum(map(str.isalpha, reading.text)) > 7:
            return False
        evidence[0] += reading.evidence
        evidence[1] += engine.read_line(crop[::-1, ::-1]).evidence
        if abs(evidence[0] - evidence[1]) > 15:
            break
    return evidence[1] > (1.3 if abs(angle) < math.pi / 4 else 1) * evidence[0] + 1


def _level_lines(lines: list[Core], angle: float, matrix: Reals, size: Size) -> Reals:
    """Seen from one side, lines of text run towards one point."""
    heights = project(matrix, [(core.xs.mean(), core.ys.mean()) for core in lines])[:, 1]
    slopes = np.tan([_between(core.angle, angle) for core in lines])
    spread, tilt = _convergence(heights, slopes, np.array([core.length for core in lines]), size[0], least=5)
    return np.array([[1, 0, 0], [-tilt, 1, 0], [spread, 0, 1]])


def _plumb_edges(image: Image, matrix: Reals, size: Size) -> Reals:
    """Seen from below, so do the sides of the page and of its tables."""
    scale = min(640 / max(size), 1)
    small = grey(cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)) if min(size) > 200 else None
    found = None if small is None else cv2.createLineSegmentDetector().detect(small)[0]
    if found is None:
        return np.eye(3)
    x0, y0, x1, y1 = project(matrix, found / scale).reshape(-1, 4).T
    lengths = np.abs(y1 - y0)
    upright = (lengths > 0.04 * size[1]) & (np.abs(x1 - x0) < 0.2 * lengths)
    slopes = (x1 - x0)[upright] / (y1 - y0)[upright]
    if lengths[upright].sum() < size[1] or weighted_quantile(np.abs(slopes), lengths[upright]) < 0.006:
        return np.eye(3)
    spread, tilt = _convergence((x0 + x1)[upright] / 2, slopes, lengths[upright], size[1], least=4)
    return np.array([[1, -tilt, 0], [0, 1, 0], [0, spread, 1]])


def _convergence(places: Reals, slopes: Reals, lengths: Reals, extent: int, least: int) -> tuple[float, float]:
    """How the slope changes from place to place, and the slope in the middle. Zero unless the lines agree."""
    if len(places) < least or np.ptp(places) < 0.2 * extent:
        return 0, 0
    spread, tilt = np.polyfit(places, slopes, 1, w=lengths)
    misfit = weighted_quantile(np.abs(slopes - spread * places - tilt), lengths, 0.7)
    change = abs(spread) * np.ptp(places)
    return (spread, tilt) if change > max(_LEAST_CONVERGENCE, 4 * misfit) and abs(spread) * extent < 0.6 else (0, 0)


def _fit(matrix: Reals, cores: list[Core], size: Size) -> tuple[Reals, Size]:
    """The page keeps its size, so that margins compare from page to page, unless text would fall off it."""
    ends = [(core.xs[i], core.ys[i]) for core in cores for i in (0, -1, core.xs.argmin(), core.xs.argmax())]
    points, pad = project(matrix, ends), float(np.median([core.height for core in cores]))
    low, high = points.min(axis=0), points.max(axis=0)
    if np.allclose(matrix[:2, :2], matrix[:2, :2].round()) or ((low > pad).all() and (high + pad < size).all()):
        return matrix, size
    low, high = np.minimum(low - pad, 0).round(), np.maximum(high + pad, size)
    return _shift(*-low) @ matrix, (round(high[0] - low[0]), round(high[1] - low[1]))
