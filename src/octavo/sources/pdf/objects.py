"""The objects that a page draws, with form XObjects opened up."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from msgspec import Struct

from octavo.schema.public import Box
from octavo.sources.pdf import native
from octavo.sources.pdf.native import Floats, Handle, Ints
from octavo.sources.pdf.space import Transform

_MAX_FORM_DEPTH = 24  # forms within forms; deeper ones are not opened


class Layer(Struct):
    """Objects that share a coordinate space: the page's own, or one form's."""

    handles: Ints
    types: Ints
    space: Transform
    visible: Box
    ranks: Floats  # each object's place in the whole page's painting order
    _by_type: dict[int, list[Handle]]
    _visible_boxes: dict[int, Floats] = {}

    def of_type(self, kind: int) -> list[Handle]:
        return self._by_type.get(kind, [])

    def boxes(self, handles: list[Handle]) -> Floats:
        return self.space.boxes(native.ask_floats(native.object_bounds, handles, 4))

    def visible_boxes(self, kind: int) -> Floats:
        """Return the box of each object of a type, less what is clipped away, which may leave a negative side."""
        if kind not in self._visible_boxes:
            handles = self.of_type(kind)
            boxes, own = self.boxes(handles), self.own_windows(handles)
            windows = np.array([own.get(handle, self.visible) for handle in handles] if own else [self.visible])
            np.maximum(boxes[:, :2], windows[:, :2], out=boxes[:, :2])
            np.minimum(boxes[:, 2:], windows[:, 2:], out=boxes[:, 2:])
            self._visible_boxes[kind] = boxes
        return self._visible_boxes[kind]

    def own_windows(self, handles: list[Handle]) -> dict[Handle, Box]:
        """Return the window of each object with a clipping path. pdfium drops one that clips nothing."""
        clips = native.ask(native.object_clip, handles).tolist()
        counts = native.ask(native.clip_count, clips).tolist()
        if max(counts, default=0) <= 0:
            return {}
        firsts = native.ask(native.clip_segment, clips, 0, 0).tolist()
        shared: dict[object, Box] = {}  # objects that follow each other share their clipping paths
        windows = {}
        for handle, clip, count, first in zip(handles, clips, counts, firsts, strict=True):
            if count > 0:
                key = first if count == 1 else tuple(map(native.clip_segment, repeat(clip), range(count), repeat(0)))
                if key not in shared:
                    shared[key] = self.window(handle)
                windows[handle] = shared[key]
        return windows

    def window(self, handle: Handle) -> Box:
        """Return the box outside which an object is clipped away."""
        left, top, right, bottom = self.visible
        clip, space = native.object_clip(handle), self.space
        for path in range(native.clip_count(clip) if clip else 0):
            segments = list(map(native.clip_segment, repeat(clip), repeat(path), range(native.clip_length(clip, path))))
            if segments:
                xs, ys = zip(*space.each_point(native.ask_floats(native.segment_point, segments, 2)), strict=True)
                left, right = max(left, min(xs)), min(right, max(xs))
                top, bottom = max(top, min(ys)), min(bottom, max(ys))
        return Box(left, top, right, bottom)


def read_layers(page: Any, space: Transform, width: float, height: float) -> list[Layer]:
    """Return the page's own layer, then one for each form that it draws."""
    count = pdfium.FPDFPage_CountObjects(page)
    handles = native.ask_members(native.page_object, native.address(page), count)
    return list(_layers(handles, space, Box(0.0, 0.0, width, height), (0, 1), depth=0))


def _layers(
    members: list[Handle], space: Transform, visible: Box, ranks: tuple[float, float], depth: int
) -> Iterator[Layer]:
    """Yield a layer of these objects, ranked within the range `ranks`, and then the layers of its forms."""
    step = (ranks[1] - ranks[0]) / max(len(members), 1)
    handles, types = np.array(members, np.int64), native.ask(native.object_type, members)
    by_type = {kind: handles[types == kind].tolist() for kind in set(types.tolist())}
    layer = Layer(handles, types, space, visible, ranks[0] + step * np.arange(len(members)), by_type)
    yield layer
    if depth < _MAX_FORM_DEPTH and (forms := layer.of_type(pdfium.FPDF_PAGEOBJ_FORM)):
        matrices = native.ask_matrices(native.object_matrix, forms).tolist()
        form_ranks = layer.ranks[types == pdfium.FPDF_PAGEOBJ_FORM].tolist()
        for form, matrix, rank in zip(forms, matrices, form_ranks, strict=True):
            inner = native.ask_members(native.form_object, form, native.form_count(form))
            yield from _layers(
                inner, space.after(Transform(*matrix)), layer.window(form), (rank, rank + step), depth + 1
            )
