"""Sorts a page's paths and images into rules, fills, shapes and pictures."""

from itertools import pairwise

import pypdfium2.raw as pdfium

from octavo.schema.canvas import Canvas, Graphic
from octavo.schema.geometry import Rect
from octavo.sources.pdf import native
from octavo.sources.pdf.native import Handle
from octavo.sources.pdf.objects import Layer
from octavo.sources.pdf.space import Point, Transform

_MAX_RULE_THICKNESS = 3.2  # points: table borders go up to 3, and anything thicker is a fill
_MIN_RULE_LENGTH = 1.6  # points: Word closes each corner of a table with a dot, which says nothing new
_MAX_SIDE_SKEW = 0.6  # points by which a side may stray from horizontal or vertical
_MAX_GRID_SEGMENTS = 4000  # a longer path is a drawing
_GRADIENT_COLOR = 0x808080  # stands for any shading, which has no one colour

_MIN_PICTURE_SHARE = 0.02  # of an area: a smaller picture, such as a logo, does not set its resolution
_MIN_PICTURED_SHARE = 0.5  # of an area: with less under pictures, it has no resolution of its own
_MIN_RULE_ASPECT = 1.5  # length over thickness: a squarer mark is a bullet
_MIN_BORDER_WIDTH = 0.1  # points: a thinner one is the same fill drawn twice
_MAX_BORDER_WIDTH = 2  # points


def add_graphics(canvas: Canvas, layers: list[Layer]) -> None:
    """Add the layers' paths, images and shadings to the canvas."""
    for layer in layers:
        if paths := layer.of_type(pdfium.FPDF_PAGEOBJ_PATH):
            _add_paths(canvas, layer, paths)
        for place in _visible_parts(layer, pdfium.FPDF_PAGEOBJ_IMAGE):
            if min(place.width, place.height) > _MAX_RULE_THICKNESS:
                canvas.pictures.append(place)
            elif min(place.width, place.height) > 0:
                canvas.rules.append(Graphic(*place.box))
        for place in _visible_parts(layer, pdfium.FPDF_PAGEOBJ_SHADING):
            if min(place.width, place.height) > _MAX_RULE_THICKNESS:
                canvas.fills.append(Graphic(*place.box, _GRADIENT_COLOR))


def picture_resolution(layers: list[Layer], area: Rect) -> float | None:
    """Return the dots per inch of the finest picture in the area, or None if pictures do not fill most of it."""
    resolutions, covered = [], 0.0
    for layer in layers:
        for handle in layer.of_type(pdfium.FPDF_PAGEOBJ_IMAGE):
            place = Rect(*layer.boxes([handle])[0].tolist())
            shared = place.shared_area(area)
            if shared > _MIN_PICTURE_SHARE * area.area:
                width, height = native.ask_ints(native.image_size, [handle], 2)[0].tolist()
                resolutions.append(72 * (width * height / place.area) ** 0.5)
                covered += shared
    return max(resolutions) or None if covered > _MIN_PICTURED_SHARE * area.area else None


def _visible_parts(layer: Layer, kind: int) -> list[Rect]:
    return [Rect(*box) for box in layer.visible_boxes(kind).tolist()] if layer.of_type(kind) else []


def _add_paths(canvas: Canvas, layer: Layer, handles: list[Handle]) -> None:
    columns = (
        layer.visible_boxes(pdfium.FPDF_PAGEOBJ_PATH),
        native.ask_ints(native.path_mode, handles, 2),
        *native.ask_colors(native.fill_color, handles),
        *native.ask_colors(native.stroke_color, handles),
    )
    rows = zip(handles, *[column.tolist() for column in columns], strict=True)
    for handle, (left, top, right, bottom), (fill, stroke), color, opacity, stroke_color, stroke_opacity in rows:
        fill, stroke = fill > 0 and opacity > 0, stroke > 0 and stroke_opacity > 0
        width, height = right - left, bottom - top
        narrow, wide = (width, height) if width < height else (height, width)
        if not ((fill or stroke) and narrow >= 0 and wide >= _MIN_RULE_LENGTH):
            continue
        if narrow <= _MAX_RULE_THICKNESS and wide > _MIN_RULE_ASPECT * narrow:
            canvas.rules.append(Graphic(left, top, right, bottom, stroke_color if stroke else color))
            continue
        length = native.path_length(handle)
        outlines = _square_outlines(handle, length, layer.space)
        if outlines is None:
            canvas.shapes.append(Graphic(left, top, right, bottom, color if fill else stroke_color, fill, length))
            continue
        for outline in outlines:
            if fill:
                _add_fill(canvas, outline, color)
            if stroke:
                canvas.rules += _sides(outline, stroke_color)


def _square_outlines(handle: Handle, length: int, space: Transform) -> list[list[Point]] | None:
    """Return a path's subpaths, or None unless all their sides are horizontal or vertical."""
    if not 1 < length <= _MAX_GRID_SEGMENTS:
        return None
    segments = native.ask_members(native.path_segment, handle, length)
    kinds = native.ask(native.segment_type, segments).tolist()
    if pdfium.FPDF_SEGMENT_BEZIERTO in kinds:
        return None
    space = space.after(Transform(*native.ask_matrices(native.object_matrix, [handle])[0].tolist()))
    outlines: list[list[Point]] = []
    for kind, (x, y) in zip(kinds, space.each_point(native.ask_floats(native.segment_point, segments, 2)), strict=True):
        if kind == pdfium.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([(x, y)])
            continue
        last_x, last_y = outlines[-1][-1]
        across, down = abs(x - last_x), abs(y - last_y)
        if across > _MAX_SIDE_SKEW and down > _MAX_SIDE_SKEW and max(across, down) > _MAX_RULE_THICKNESS:  # no mitre
            return None
        outlines[-1].append((x, y))
    return outlines


def _add_fill(canvas: Canvas, outline: list[Point], color: int) -> None:
    """Add a filled outline as a fill or a rule, or as a border if it hollows out the last fill."""
    xs, ys = zip(*outline, strict=True)
    fill = Graphic(max(min(xs), 0), max(min(ys), 0), min(max(xs), canvas.width), min(max(ys), canvas.height), color)
    narrow, wide = sorted((fill.width, fill.height))
    if narrow < 0 or wide < _MIN_RULE_LENGTH:
        return
    last = canvas.fills[-1] if canvas.fills else None
    if last and last.color == color and _is_hole(fill, last):
        frame = canvas.fills.pop()
        corners = [(frame.left, frame.top), (frame.right, frame.top), (frame.right, frame.bottom)]
        canvas.rules += _sides([*corners, (frame.left, frame.bottom), corners[0]], color)
    elif narrow <= _MAX_RULE_THICKNESS and wide > _MIN_RULE_ASPECT * narrow:
        canvas.rules.append(fill)
    else:
        canvas.fills.append(fill)


def _is_hole(inner: Rect, outer: Rect) -> bool:
    """Whether `inner` lies just inside `outer` all round.

    Browsers draw a border as the space between two rectangles.
    """
    insets = (inner.left - outer.left, inner.top - outer.top, outer.right - inner.right, outer.bottom - inner.bottom)
    return min(insets) > _MIN_BORDER_WIDTH and max(insets) < _MAX_BORDER_WIDTH


def _sides(outline: list[Point], color: int) -> list[Graphic]:
    return [
        Graphic(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1), color)
        for (x0, y0), (x1, y1) in pairwise(outline)
        if abs(x1 - x0) + abs(y1 - y0) >= _MIN_RULE_LENGTH
    ]
