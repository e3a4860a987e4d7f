"""Takes a page along its route, as far as it can go with what was supplied."""

import time
from functools import partial

from octavo.readers.base import OpenPage, PageWork
from octavo.readers.crops import crop_pictures, picture_names
from octavo.readers.needs import Need
from octavo.readers.registry import READERS
from octavo.readers.router import choose_route
from octavo.schema.draft import DraftPage


def begin(page: OpenPage) -> PageWork:
    """Extract the page and choose its route."""
    started = time.perf_counter()
    annotations = page.canvas.annotations
    extracted = time.perf_counter()
    blank = DraftPage(page.source.number, page.source.width, page.source.height)
    work = PageWork(choose_route(page), blank, list(annotations))
    work.seconds = {"extract": extracted - started, "read": time.perf_counter() - extracted}
    return work


def advance(page: OpenPage, work: PageWork) -> Need | None:
    """Run the steps that can be run. Return what the next one needs, or None once the route has ended."""
    started = time.perf_counter()
    while work.steps:
        step = work.steps[0]
        reader = READERS[step.reader]
        if reader.select and not step.regions:
            selected = reader.select(page, step, work.draft)
            work.steps[:1] = [selected] if selected else []
        elif reader.needs and not (page.supply and page.supply.meets == reader.needs):
            break
        else:
            work.draft = reader.read(page, step, work)
            work.steps[:1] = step.otherwise if work.draft.fallback else []
    work.add_seconds("read", time.perf_counter() - started)
    return READERS[work.steps[0].reader].needs if work.steps else None


def finish(page: OpenPage, work: PageWork) -> tuple[DraftPage, dict[str, bytes]]:
    """Return the finished draft, and its pictures by file name."""
    started, draft = time.perf_counter(), work.draft
    draft.label = page.source.label()
    if page.settings.images:
        work.pictures |= crop_pictures(draft, page.settings, partial(page.source.render, dpi=page.settings.picture_dpi))
    work.add_seconds("pictures", time.perf_counter() - started)
    draft.timings = {stage: round(seconds, 4) for stage, seconds in work.seconds.items()}
    return draft, {name: work.pictures[name] for name in picture_names(draft)}
