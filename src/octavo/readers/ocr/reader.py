"""The readers that use OCR. Each falls back to the text layer if OCR cannot run."""

from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from octavo.errors import ModelError
from octavo.ocr.weights import Weights
from octavo.readers import text
from octavo.readers.base import OpenPage, PageWork, Step, indexes_of
from octavo.readers.crops import crop_pictures
from octavo.readers.needs import OcrConfig
from octavo.readers.triage.ocr_regions import figures_with_text, garbled_runs
from octavo.readers.triage.text_layer import check_text_layer
from octavo.schema.draft import DraftPage

if TYPE_CHECKING:
    from octavo.readers.ocr.pixels import PixelReader


def read_page(page: OpenPage, step: Step, work: PageWork) -> DraftPage:
    """Read the whole page from its pixels."""
    try:
        draft, render = _load(page, work).read_page(work.annotations, step.reason)
        if draft.failure and page.canvas.runs and not check_text_layer(page.canvas, page.source.render_gray):
            raise ModelError(draft.failure.message)  # a sound text layer is better than none
    except ModelError as error:
        verdict = check_text_layer(page.canvas, page.source.render_gray)
        draft = text.read_page(page, Step("text", str(error), verdict=verdict), work)
        return draft if verdict else _fallen_back(draft, error)
    if page.settings.images:  # now, while the upright image is at hand
        work.pictures |= crop_pictures(draft, page.settings, render)
    return replace(draft, fallback=draft.fallback or work.draft.fallback)


def mend_glyphs(page: OpenPage, step: Step, work: PageWork) -> DraftPage:
    """Give the canvas's garbled runs the text that they show, for the text reader that follows."""
    try:
        _load(page, work).mend_runs(garbled_runs(page.canvas))
    except ModelError as error:
        return _fallen_back(work.draft, error)
    return work.draft


def select_figures(page: OpenPage, step: Step, draft: DraftPage) -> Step | None:
    """Select the figures that show writing which the text layer lacks."""
    figures = figures_with_text(page.source, page.canvas, draft.blocks)
    return replace(step, regions=indexes_of(figures, draft)) if figures else None


def read_figures(page: OpenPage, step: Step, work: PageWork) -> DraftPage:
    """Merge the text of the selected figures into the draft."""
    try:
        reader = _load(page, work)
        for figure in step.blocks_in(work.draft):
            reader.read_figure(work.draft, figure)
    except ModelError as error:
        return _fallen_back(work.draft, error)
    return work.draft


def _load(page: OpenPage, work: PageWork) -> "PixelReader":
    """Load OpenCV and the models, which a text document never needs."""
    config = page.supply
    assert isinstance(config, OcrConfig)
    if config.weights is None:
        raise ModelError(config.problem)
    try:
        from octavo.readers.ocr.pixels import PixelReader
    except ImportError as error:
        raise ModelError(f"the OCR libraries cannot be loaded: {error}") from None
    device, notice = (config.device, None) if config.insists else _usable_device(config.weights, config.device)
    work.draft.fallback = work.draft.fallback or notice
    return PixelReader(page, config.weights, device, config.threads)


@cache
def _usable_device(weights: Weights, device: str) -> tuple[str, str | None]:
    """Return the device if OCR can run there. Or else return the CPU, and why, if the runtime was built for a GPU."""
    from octavo.ocr.engine import load_engine
    from octavo.ocr.runtime import DeviceError, has_gpu_for

    if not has_gpu_for(device):
        return "cpu", None
    try:
        load_engine(weights, device)
    except DeviceError as error:
        return "cpu", f"OCR ran on the CPU, since {error}"
    return device, None


def _fallen_back(draft: DraftPage, error: ModelError) -> DraftPage:
    return replace(draft, fallback=draft.fallback or f"only its text layer was read, since {error}")
