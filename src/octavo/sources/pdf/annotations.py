"""Links, form fields and markup: what lies over a page's content."""

import ctypes
import re
from collections.abc import Callable
from typing import Any

import pypdfium2.raw as pdfium

from octavo.schema.canvas import Annotation, Canvas, Run, Style
from octavo.schema.geometry import Rect
from octavo.schema.links import Destination, is_internal
from octavo.sources.pdf.space import Transform
from octavo.sources.pdf.strikes import strike
from octavo.text.scripts import reading_length

_HIDDEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_BUTTONS = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TEXT_AND_CHOICE_FIELDS = (
    pdfium.FPDF_FORMFIELD_TEXTFIELD,
    pdfium.FPDF_FORMFIELD_COMBOBOX,
    pdfium.FPDF_FORMFIELD_LISTBOX,
)
_PASSWORD_FIELD = 1 << 13
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u00ad\ufffe\uffff]")

_SAME_SIZE = 2  # points
_LATER_COLUMN = 0.3  # of a page's width: a destination further left says nothing of its column

_FIELD_CHARACTER_WIDTH = 5  # points: the average letter of 10-point type
_FIELD_LINE_HEIGHT = 22  # points: the value of a taller field stands on its first line
_ROW_WEIGHT = 8  # a label one point off the field's row is as far away as one this many points along it
_LABEL_ROW_SLACK = 2  # points by which a label on the field's row may miss its box
_MAX_LABEL_SIZE = 2  # field heights: larger type is a title, and the value does not take its size
_DEFAULT_FIELD_SIZE = 10  # points


def read_string(getter: Callable[..., int], *arguments: Any) -> str:
    """Call one of pdfium's getters of UTF-16 text."""
    size = getter(*arguments, None, 0)
    if size <= 2:
        return ""
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return _CONTROL.sub("", bytes(buffer).decode("utf-16-le", "replace")).strip()


def add_annotations(canvas: Canvas, document: Any, page: Any, form: Any, space: Transform) -> None:
    """Add a page's visible links, field values and markup to its canvas."""
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        if annotation := pdfium.FPDFPage_GetAnnot(page, index):
            try:
                _add_annotation(canvas, annotation, document, form, space)
            finally:
                pdfium.FPDFPage_CloseAnnot(annotation)


def _add_annotation(canvas: Canvas, annotation: Any, document: Any, form: Any, space: Transform) -> None:
    kind = pdfium.FPDFAnnot_GetSubtype(annotation)
    target = _link_target(annotation, document, canvas, space) if kind == pdfium.FPDF_ANNOT_LINK else None
    if kind == pdfium.FPDF_ANNOT_POPUP or (kind == pdfium.FPDF_ANNOT_LINK and not target):
        return
    rect = pdfium.FS_RECTF()
    pdfium.FPDFAnnot_GetRect(annotation, rect)
    place = Rect(*space.box(rect.left, rect.top, rect.right, rect.bottom))
    if pdfium.FPDFAnnot_GetFlags(annotation) & _HIDDEN or not Rect(0, 0, canvas.width, canvas.height).touches(place):
        return
    if target:
        _apply_link(canvas, place, target)
    elif kind == pdfium.FPDF_ANNOT_WIDGET:
        _add_field(canvas, annotation, form, place)
    else:
        if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
            for line in _marked_lines(annotation, space) or [place]:
                strike(canvas, line)
        text = " ".join(read_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents").split())
        if kind == pdfium.FPDF_ANNOT_INK:
            canvas.annotations.append(Annotation(*place.box, "ink", text))
        elif text:
            canvas.annotations.append(Annotation(*place.box, "typed", text))
        elif kind == pdfium.FPDF_ANNOT_STAMP:
            canvas.annotations.append(Annotation(*place.box, "stamp", ""))


def _marked_lines(annotation: Any, space: Transform) -> list[Rect]:
    """Return the box of each line of text that a markup annotation covers."""
    quad, lines = pdfium.FS_QUADPOINTSF(), []
    for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        lines.append(Rect(*space.box(min(xs), min(ys), max(xs), max(ys))))
    return lines


def _link_target(annotation: Any, document: Any, canvas: Canvas, space: Transform) -> str | None:
    """Return the address that a link opens, or "#" and the name of its destination within the document."""
    link = pdfium.FPDFAnnot_GetLink(annotation)
    action = pdfium.FPDFLink_GetAction(link)
    kind = pdfium.FPDFAction_GetType(action) if action else pdfium.PDFACTION_GOTO
    if kind == pdfium.PDFACTION_GOTO:
        destination = _destination(pdfium.FPDFLink_GetDest(document, link), document, canvas, space)
        return f"#{destination.name}" if destination else None
    if kind != pdfium.PDFACTION_URI:
        return None
    buffer = ctypes.create_string_buffer(pdfium.FPDFAction_GetURIPath(document, action, None, 0))
    pdfium.FPDFAction_GetURIPath(document, action, buffer, len(buffer))
    address = buffer.value.decode(errors="replace").strip()
    return None if is_internal(address) else address


def _destination(handle: Any, document: Any, canvas: Canvas, space: Transform) -> Destination | None:
    """Return a destination as a viewer shows it.

    Loading its page would parse it, so a page of this one's size is taken to have its origin and its turn too. On
    any other page, the destination is the top.
    """
    index = pdfium.FPDFDest_GetDestPageIndex(document, handle) if handle else -1
    size = pdfium.FS_SIZEF()
    if index < 0 or not pdfium.FPDF_GetPageSizeByIndexF(document, index, size):
        return None
    if abs(size.width - canvas.width) + abs(size.height - canvas.height) > _SAME_SIZE:
        return Destination(index + 1)
    x, y = _view_corner(handle)
    across, down = ((x, space.a), (y, space.c)), ((x, space.b), (y, space.d))
    left, top = (
        next((value * factor + shift for value, factor in terms if factor and value is not None), 0)
        for terms, shift in ((across, space.e), (down, space.f))
    )
    is_later_column = _LATER_COLUMN * canvas.width < left < canvas.width
    return Destination(index + 1, round(top) if 0 < top < canvas.height else 0, round(left) if is_later_column else 0)


def _view_corner(destination: Any) -> tuple[float | None, float | None]:
    """Return the left and the top of a destination's view in the PDF's own space, each if it is given."""
    count, values = ctypes.c_ulong(), (ctypes.c_float * 4)()
    view = pdfium.FPDFDest_GetView(destination, count, values)
    if view == pdfium.PDFDEST_VIEW_FITR:
        return values[0], values[3]
    if view in (pdfium.PDFDEST_VIEW_FITH, pdfium.PDFDEST_VIEW_FITBH):
        return None, values[0] or None  # a null reads as 0
    if view == pdfium.PDFDEST_VIEW_XYZ:
        return values[0] or None, values[1] or None
    return None, None


def _apply_link(canvas: Canvas, place: Rect, target: str) -> None:
    """Set the target on the characters under a link's box, splitting runs at its edges."""
    runs = canvas.runs
    left, top, right, bottom = place.box
    covered = [i for i, run in enumerate(runs) if run.top < bottom and run.bottom > top and run.left <= right]
    for index in reversed(covered):
        run = runs[index]
        if run.turn or run.right < left or not top < run.center_y < bottom:
            continue
        if left <= run.left and run.right <= right:
            run.link = target
            continue
        start, stop = run.index_at(left), run.index_at(right)
        if linked := run.part(start, stop):
            linked.link = target
            runs[index : index + 1] = filter(None, (run.part(0, start), linked, run.part(stop, len(run.text))))


def _add_field(canvas: Canvas, annotation: Any, form: Any, place: Rect) -> None:
    """Write a form field's value on the canvas, unless it is a password or the page already prints it."""
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if kind in _BUTTONS:
        state = read_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"AS")
        checked = state != "Off" if state else pdfium.FPDFAnnot_IsChecked(form, annotation)
        canvas.runs = [run for run in canvas.runs if not (len(run.text) == 1 and place.holds(run))]
        _write_field(canvas, "☑" if checked else "☐", place, place.width)
    elif kind in _TEXT_AND_CHOICE_FIELDS or not form:
        is_text = kind == pdfium.FPDF_FORMFIELD_TEXTFIELD
        if is_text and pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD_FIELD:
            return
        value = _field_value(annotation, form, kind)
        printed = "".join(run.text for run in canvas.runs if place.holds(run)).replace(" ", "") if value else ""
        if value and value.replace(" ", "") != printed:
            _write_field(canvas, value, place, _FIELD_CHARACTER_WIDTH * reading_length(value))


def _field_value(annotation: Any, form: Any, kind: int) -> str:
    """Return a field's text, or the labels of its chosen options."""
    if not form:
        is_text = read_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"FT") in ("Tx", "Ch")
        return " ".join(read_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"V").split()) if is_text else ""
    count = 0 if kind == pdfium.FPDF_FORMFIELD_TEXTFIELD else pdfium.FPDFAnnot_GetOptionCount(form, annotation)
    chosen = [i for i in range(count) if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, i)]
    labels = ", ".join(read_string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, i) for i in chosen)
    return " ".join((labels or read_string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)).split())


def _write_field(canvas: Canvas, text: str, place: Rect, width: float) -> None:
    """Set a field's value as text, in the size and drawing order of the nearest label."""
    line = Rect(
        place.left, place.top, place.left + min(width, place.width), min(place.bottom, place.top + _FIELD_LINE_HEIGHT)
    )
    labels = (run for run in canvas.runs if not run.field)
    label = min(
        labels, key=lambda r: _ROW_WEIGHT * abs(r.center_y - line.center_y) - min(r.overlap_x(line), 0), default=None
    )
    if label and place.top - _LABEL_ROW_SLACK < label.center_y < line.bottom + _LABEL_ROW_SLACK:
        line.top, line.bottom = label.top, label.bottom
    size = label.style.size if label and label.style.size < _MAX_LABEL_SIZE * place.height else _DEFAULT_FIELD_SIZE
    canvas.runs.append(Run.spread(text, line, Style(size), label.order if label else 0, field=True))
