"""Finds, from the drawing instructions alone, the glyphs that a viewer may not show."""

import ctypes
from functools import cache, cached_property
from itertools import product, repeat, starmap
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from octavo.schema.canvas import WHITE, HiddenReason
from octavo.schema.public import Box
from octavo.sources.pdf import native
from octavo.sources.pdf.glyphs import Glyphs, enclosing_boxes
from octavo.sources.pdf.native import Bools, Floats, Ints
from octavo.sources.pdf.objects import Layer
from octavo.sources.pdf.surfaces import NO_COLOR, Surfaces

_SAME_COLOR = 12  # of 255 in every channel: the eye sees no letters in less contrast
_MAX_NAME_LENGTH = 256
_EVERYWHERE = Box(-np.inf, -np.inf, np.inf, np.inf)
_BATCH = 2000  # text objects that are compared with all surfaces at once


class Suspects:
    """The glyphs that may be hidden, by reason. Where two reasons apply, the first is the better."""

    def __init__(
        self, glyphs: Glyphs, layers: list[Layer], surfaces: Surfaces | None, *, has_optional_content: bool
    ) -> None:
        self._glyphs, self._layers = glyphs, layers
        self.covered, self.under_rectangle, self.under_picture = np.zeros((3, len(glyphs.codes)), bool)
        grounds = self._compare_with_surfaces(surfaces) if surfaces else None
        self.groups = self._group_by_layer(forms_too=has_optional_content)  # by text object; 0 if it is always on
        found: dict[HiddenReason, Bools | None] = {
            "clipped": self._clipped(),
            "covered": self.covered if surfaces else None,
            "color": self._like_their_ground(grounds),
            "layer": (self.groups > 0)[glyphs.owners] if self.groups.any() else None,
        }
        self.by_reason = {reason: rows for reason, rows in found.items() if rows is not None and rows.any()}

    @cached_property
    def _centers(self) -> Floats:
        return (self._glyphs.boxes[:, :2] + self._glyphs.boxes[:, 2:]) / 2

    def _compare_with_surfaces(self, surfaces: Surfaces) -> Ints:
        """Note which glyphs have a surface painted over them, and return the colour that each text object lies on."""
        ranks, boxes = self._object_ranks(), self._object_boxes()
        grounds = np.empty(len(ranks), np.int64)
        for start in range(0, len(ranks), _BATCH):
            part = slice(start, start + _BATCH)
            is_over = surfaces.ranks > ranks[part, None]
            for index in np.flatnonzero((is_over & _overlap(boxes[part], surfaces.boxes)).any(axis=0)).tolist():
                self._cover(surfaces, index, ranks)
            middles = (boxes[part, :2] + boxes[part, 2:]) / 2
            beneath = np.where(~is_over & _is_inside(middles[:, None], surfaces.boxes), surfaces.ranks, -1)
            grounds[part] = np.where(beneath.max(axis=1) >= 0, surfaces.colors[beneath.argmax(axis=1)], WHITE)
        grounds[grounds == NO_COLOR] = WHITE  # white type on a picture may be on its white part
        return grounds

    def _cover(self, surfaces: Surfaces, index: int, ranks: Floats) -> None:
        """Note the glyphs under one surface, and what kind of surface it is."""
        under = _is_inside(self._centers, surfaces.boxes[index]) & (ranks < surfaces.ranks[index])[self._glyphs.owners]
        self.covered |= under
        if surfaces.is_rectangle[index]:
            self.under_rectangle |= under
        elif surfaces.colors[index] == NO_COLOR and np.isfinite(surfaces.ranks[index]):
            self.under_picture |= under

    def _like_their_ground(self, grounds: Ints | None) -> Bools | None:
        """Return the glyphs that have the colour of what they lie on, which without `grounds` is the paper."""
        glyphs, colors = self._glyphs, [style.color for style in self._glyphs.styles]
        distinct = {WHITE} if grounds is None else set(grounds.tolist())
        if len(distinct) * len(colors) < len(glyphs.codes) and not any(starmap(_look_alike, product(colors, distinct))):
            return None
        alike: Bools = _look_alike(np.array(colors)[glyphs.style_ids], WHITE if grounds is None else grounds)
        return alike[glyphs.owners]

    def _object_ranks(self) -> Floats:
        handles = np.concatenate([layer.handles for layer in self._layers])
        order = np.argsort(handles)
        places = order[np.searchsorted(handles, self._glyphs.handles, sorter=order).clip(max=len(order) - 1)]
        ranks: Floats = np.concatenate([layer.ranks for layer in self._layers])[places]
        return ranks

    def _object_boxes(self) -> Floats:
        boxes, firsts = self._glyphs.boxes, np.searchsorted(self._glyphs.owners, np.arange(len(self._glyphs.handles)))
        return enclosing_boxes(boxes, firsts)

    def _clipped(self) -> Bools | None:
        """Return the glyphs outside their own clipping path, if any has one."""
        glyphs, own = self._glyphs, dict[int, Box]()
        for layer in self._layers:
            if texts := layer.of_type(pdfium.FPDF_PAGEOBJ_TEXT):
                own |= layer.own_windows(texts)
        if not own:
            return None
        windows = np.array([own.get(handle, _EVERYWHERE) for handle in glyphs.handles.tolist()])
        on_page = _is_inside(self._centers, np.array(self._layers[0].visible))
        return on_page & ~_is_inside(self._centers, windows.take(glyphs.owners, axis=0))

    def _group_by_layer(self, *, forms_too: bool) -> Ints:
        """Number each text object's optional content from 1: the layer that it is marked with, or else its form."""
        handles, numbers = self._glyphs.handles, dict[object, int]()
        groups = np.zeros(len(handles), np.int64)
        if forms_too:
            for index, layer in enumerate(self._layers[1:]):
                if (inside := np.isin(handles, layer.handles)).any():
                    groups[inside] = numbers.setdefault(index, len(numbers) + 1)
        counts = native.ask(native.mark_count, handles.tolist())
        if not counts.any():
            return groups
        counts -= native.ask(native.object_content_id, handles.tolist()) >= 0  # most marks are structure tags
        layer_of = cache(_layer_name)
        for owner in np.flatnonzero(counts > 0).tolist():
            handle = int(handles[owner])
            marks = map(native.object_mark, repeat(handle), range(native.mark_count(handle)))
            if names := tuple(name for name in map(layer_of, marks) if name is not None):
                groups[owner] = numbers.setdefault(names, len(numbers) + 1)
        return groups


def _layer_name(handle: int) -> bytes | None:
    """Return the name of the layer that a mark stands for, or None if it is another kind of mark."""
    mark, size = ctypes.cast(handle, pdfium.FPDF_PAGEOBJECTMARK), ctypes.c_ulong()
    tag, name = (ctypes.c_ushort * 4)(), (ctypes.c_ushort * _MAX_NAME_LENGTH)()  # a longer string is left unwritten
    pdfium.FPDFPageObjMark_GetName(mark, tag, ctypes.sizeof(tag), size)
    if bytes(tag) != "OC\0\0".encode("utf-16-le"):
        return None
    pdfium.FPDFPageObjMark_GetParamStringValue(mark, b"Name", name, ctypes.sizeof(name), size)
    return bytes(name)


def _look_alike(one: Any, other: Any) -> Any:
    """Whether two colours, or each pair in two arrays of them, are too close for the eye."""
    red, green, blue = (abs((one >> shift & 255) - (other >> shift & 255)) < _SAME_COLOR for shift in (16, 8, 0))
    return red & green & blue


def _is_inside(points: Floats, boxes: Floats) -> Bools:
    x, y = points[..., 0], points[..., 1]
    inside: Bools = (x >= boxes[..., 0]) & (y >= boxes[..., 1]) & (x <= boxes[..., 2]) & (y <= boxes[..., 3])
    return inside


def _overlap(rows: Floats, columns: Floats) -> Bools:
    """Return a matrix of which of these boxes meet which of those."""
    left, top, right, bottom = rows.T[:, :, None]
    meet: Bools = (
        (left <= columns[:, 2]) & (right >= columns[:, 0]) & (top <= columns[:, 3]) & (bottom >= columns[:, 1])
    )
    return meet
