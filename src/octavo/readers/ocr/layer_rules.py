"""Finds the rules of a scan that is read from its hidden text layer, which has only the words. No model is needed."""

from octavo.layout.context import body_size
from octavo.ocr.pixels import grey
from octavo.ocr.rulings import find_rulings
from octavo.schema.canvas import Canvas, Graphic
from octavo.schema.geometry import Rect, scaled
from octavo.sources.base import SourcePage

_PIXELS_PER_EM = 20  # enough to tell a hairline from the letters beside it
_MAX_DPI = 200


def rules_in_pixels(source: SourcePage, canvas: Canvas) -> list[Graphic]:
    """Return the rules that the page shows, in points."""
    em = max(body_size(canvas.runs), 1)
    luma = grey(source.render(source.box, min(72 * _PIXELS_PER_EM / em, _MAX_DPI), annotations=False))
    scale = luma.shape[1] / canvas.width
    rulings = find_rulings(luma, [Rect(*scaled(run, scale)) for run in canvas.runs], [], em * scale)
    return [Graphic(*scaled(rule, 1 / scale)) for rule in (*rulings.horizontals, *rulings.verticals)]
