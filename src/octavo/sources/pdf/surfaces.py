"""The areas that a page paints solid, which text may lie on or under."""

from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from msgspec import Struct

from octavo.sources.pdf import native
from octavo.sources.pdf.native import Bools, Floats, Ints
from octavo.sources.pdf.objects import Layer

NO_COLOR = -1  # of a picture, a gradient or an annotation

_MIN_SIDE = 3.5  # points: anything thinner is a rule, and hides no letter
_MAX_SURFACES = 1500  # a map or a chart has more, and only its largest are kept
_MIN_OPACITY = 245  # of 255
_RECTANGLE_SEGMENTS = 5
_FRAME = (pdfium.FPDF_FILLMODE_ALTERNATE, 10)  # a fill mode and a count of segments: how browsers draw a border
_OPAQUE_ANNOTATIONS = (
    pdfium.FPDF_ANNOT_SQUARE,
    pdfium.FPDF_ANNOT_FREETEXT,
    pdfium.FPDF_ANNOT_STAMP,
    pdfium.FPDF_ANNOT_HIGHLIGHT,
    pdfium.FPDF_ANNOT_REDACT,
)

_Row = tuple[float, ...]  # a box, and the other fields of `Surfaces`


class Surfaces(Struct):
    """Parallel arrays, with a row for each surface."""

    boxes: Floats
    ranks: Floats  # as `Layer.ranks`
    colors: Ints
    is_rectangle: Bools  # a plain fill, which is sure to hide all that is in its box


def read_surfaces(page: Any, layers: list[Layer]) -> Surfaces | None:
    """Return the page's opaque fills, its pictures and gradients, and the annotations that may be opaque, if any."""
    rows = _annotations(page, layers[0])
    for layer in layers:
        rows += _fills(layer) + _pictures(layer)
    if not (rows := [row for row in rows if row[2] - row[0] > _MIN_SIDE and row[3] - row[1] > _MIN_SIDE]):
        return None
    rows.sort(key=lambda row: (row[0] - row[2]) * (row[3] - row[1]))
    table = np.array(rows[:_MAX_SURFACES])
    return Surfaces(table[:, :4], table[:, 4], table[:, 5].astype(np.int64), table[:, 6] > 0)


def _fills(layer: Layer) -> list[_Row]:
    if not layer.of_type(pdfium.FPDF_PAGEOBJ_PATH):
        return []
    boxes = layer.visible_boxes(pdfium.FPDF_PAGEOBJ_PATH)
    is_large = np.minimum(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]) > _MIN_SIDE
    indexes = np.flatnonzero(layer.types == pdfium.FPDF_PAGEOBJ_PATH)[is_large]
    if not (handles := layer.handles[indexes].tolist()):
        return []
    columns = (
        boxes[is_large],
        layer.ranks[indexes],
        *native.ask_colors(native.fill_color, handles),
        native.ask_ints(native.path_mode, handles, 2)[:, 0],
        native.ask(native.path_length, handles),
    )
    return [
        (*box, rank, color, segments <= _RECTANGLE_SEGMENTS)
        for box, rank, color, opacity, mode, segments in zip(*[column.tolist() for column in columns], strict=True)
        if mode and opacity >= _MIN_OPACITY and (mode, segments) != _FRAME
    ]


def _pictures(layer: Layer) -> list[_Row]:
    return [
        (*box, rank, NO_COLOR, False)
        for kind in (pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_SHADING)
        if layer.of_type(kind)
        for box, rank in zip(layer.visible_boxes(kind).tolist(), layer.ranks[layer.types == kind].tolist(), strict=True)
    ]


def _annotations(page: Any, layer: Layer) -> list[_Row]:
    rows: list[_Row] = []
    rect = pdfium.FS_RECTF()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        if annotation := pdfium.FPDFPage_GetAnnot(page, index):
            may_be_opaque = pdfium.FPDFAnnot_GetSubtype(annotation) in _OPAQUE_ANNOTATIONS
            if may_be_opaque and pdfium.FPDFAnnot_GetRect(annotation, rect):
                rows.append((*layer.space.box(rect.left, rect.top, rect.right, rect.bottom), np.inf, NO_COLOR, False))
            pdfium.FPDFPage_CloseAnnot(annotation)
    return rows
