"""Converts one document straight to its files, in a way that a later run can resume."""

import hashlib
from collections import deque
from contextlib import closing

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from octavo.options.reading import Options, check_chunk_sizes
from octavo.pipeline import Pipeline, Progress
from octavo.schema.public import Report
from octavo.sources.inputs import Input, open_input
from octavo.workers.dispatcher import Dispatcher
from octavo.workers.pool import POOL
from octavo.workers.store import PageStore, remove_store
from octavo.writers.files import Target, make_folder, remove_leftovers, write_files
from octavo.writers.formats import Result


class Outcome(Struct):
    report: Report
    resumed: int  # pages that an earlier run had already read


def convert_file(
    source: Input,
    target: Target,
    options: Options,
    dispatcher: Dispatcher,
    progress: Progress | None = None,
    *,
    keep_receipt: bool = False,
    is_last: bool = False,
) -> Outcome:
    """Read a document and write its files, resuming from the pages that an earlier run stored.

    With `keep_receipt`, a record that the file is done stays in its store, for a batch that may yet be killed. After
    the pages of the process's last document are read, the workers end, so that their memory is free for pass 2.
    """
    check_chunk_sizes(options.chunk_size, options.chunk_min_size, options.chunk_overlap)
    with open_input(source, options.password, dispatcher.check_cancelled) as file:
        formats = tuple(target.files)
        pipeline = Pipeline(
            file, replace(options, output_format=formats), dispatcher, formula_pictures="json" in formats
        )
        make_folder(target.store.parent)
        with closing(PageStore(target.store, pipeline.store_key)) as store:
            receipt = _receipt_name(options)
            if (done := store.meta(receipt)) and all(path.exists() for path in target.files.values()):
                outcome = Outcome(msgspec.msgpack.decode(done, type=Report), len(pipeline.numbers))
            else:
                remove_leftovers(target)
                deque(pipeline.read(store, progress), maxlen=0)
                if is_last and "overlay" not in formats:
                    POOL.close()
                result = pipeline.assemble(store)
                write_files(with_page_images(result, pipeline, dispatcher), target, options)
                outcome = Outcome(result.report, pipeline.resumed)
                if keep_receipt and result.report.complete:
                    store.clear()
                    store.set_meta(receipt, msgspec.msgpack.encode(result.report))
        if not keep_receipt:
            remove_store(target.store)
        return outcome


def with_page_images(result: Result, pipeline: Pipeline, dispatcher: Dispatcher) -> Result:
    """Return the result with a way to render its pages, which works for as long as the input is open."""

    def render_page(number: int, dpi: float) -> tuple[int, int, bytes]:
        page = dispatcher.render(pipeline.ref, number, dpi)
        return page.width, page.height, page.rgb

    return replace(result, render_page=render_page)


def _receipt_name(options: Options) -> str:
    """Return the receipt's key: a hash of the options, less the secrets and those that cannot change the output."""
    shaping = replace(options, password=None, vllm_api_key=None, workers=None, window_size=1)
    return "done " + hashlib.sha256(msgspec.json.encode(shaping)).hexdigest()
