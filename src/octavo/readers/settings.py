"""What a reader is told besides the page."""

from typing import Self

from msgspec import Struct

from octavo.ocr.weights import Weights
from octavo.options import Options, Reader

_PICTURE_DPI = 144
_OCR_DPI, _LEAST_OCR_DPI, _MOST_OCR_DPI = 200, 150, 240


class Settings(Struct, frozen=True):
    """The options that shape a page."""

    reader: Reader = "auto"
    images: bool = True
    max_dpi: float | None = None
    resize: bool = True
    ocr_models: str | None = None

    @classmethod
    def of(cls, options: Options) -> Self:
        return cls(*(getattr(options, name) for name in cls.__struct_fields__))

    @property
    def picture_dpi(self) -> float:
        return self.max_dpi or _PICTURE_DPI

    def ocr_dpi(self, own: float | None) -> float:
        """`own` is the resolution of the scan itself. More than that shows nothing new, but a coarse one measures ill."""
        if own and not self.resize:
            return own
        return min(max(own or self.max_dpi or _OCR_DPI, _LEAST_OCR_DPI), self.max_dpi or _MOST_OCR_DPI)


class OcrMeans(Struct, frozen=True):
    """The weights, or why there are none."""

    weights: Weights | None
    problem: str = ""
    device: str = "auto"
    threads: int = 1
