"""The options that shape a page. They are all that a reader is told, and they key the page store."""

import math
from typing import Self

from msgspec import Struct

from octavo.options.reading import MAX_OCR_DPI, PICTURE_DPI, Options, Reader

_OCR_DPI = 200  # for a page that is not a picture with a resolution of its own
_MIN_OCR_DPI = 170  # a coarser image measures badly; one past the maximum is only slower
_AFFORDABLE_PIXELS = 4e6  # a small page may be finer than that
_MOST_PIXELS = 24e6  # for a page whose type proves tiny


class ModelUse(Struct, frozen=True):
    """How pages are prepared for a vision-language model."""

    dialect: str
    speculates: bool  # the engine can use the CPU readers' result as a guess
    boxes: bool  # the formats need to know where blocks are
    fingerprint: str  # of all else that shapes the model's reply


class ReaderSettings(Struct, frozen=True):
    """Each field but the last two is the option of that name."""

    reader: Reader = "auto"
    images: bool = True
    math: bool = True
    max_dpi: float | None = None
    resize: bool = True
    ocr_language: tuple[str, ...] = ("auto",)
    ocr_folder: str | None = None
    model_use: ModelUse | None = None
    formula_pictures: bool = True  # also for a formula that has LaTeX, which only the JSON shows both ways

    @classmethod
    def of(cls, options: Options, model_use: ModelUse | None = None, *, formula_pictures: bool = True) -> Self:
        chosen = {name: getattr(options, name) for name in cls.__struct_fields__[:-2]}
        return cls(**chosen, model_use=model_use, formula_pictures=formula_pictures)

    @property
    def picture_dpi(self) -> float:
        return self.max_dpi or PICTURE_DPI

    def ocr_dpi(self, own: float | None, area: float) -> float:
        """Return the resolution to read `area` square points at: a scan's `own`, within bounds."""
        if own and not self.resize:
            return own
        affordable = 72 * math.sqrt(_AFFORDABLE_PIXELS / max(area, 1))
        # A huge page is mostly a fine scan that states a screen's resolution. Enlarging it would only cost.
        coarsest = min(_MIN_OCR_DPI, affordable) if own else _MIN_OCR_DPI
        return min(max(own or self.max_dpi or _OCR_DPI, coarsest), self.max_dpi or max(MAX_OCR_DPI, affordable))

    def finest_ocr_dpi(self, area: float) -> float:
        """Return the most that `area` square points are enlarged to, if their type proves too small."""
        return self.max_dpi or 72 * math.sqrt(_MOST_PIXELS / max(area, 1))
