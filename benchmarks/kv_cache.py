"""Peak KV and step time of the local engine on a short and a long document, with a small Unlimited-OCR."""

import random
import string
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "support"))

from pdfs import numbered_pages
from tiny_model import DEVICE, make_tiny_model, scripted

from octavo.options.reading import make_options
from octavo.pipeline import Pipeline
from octavo.sources.inputs import open_input
from octavo.vlm.budget import usual_prompt
from octavo.workers.dispatcher import Dispatcher
from octavo.workers.store import PageStore

BUDGET_GB = 0.003


def main() -> None:
    words = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        make_tiny_model(folder)
        config = {"precision": "fp32", "context_policy": {"max_peak_kv_cache_gb": BUDGET_GB}}
        options = make_options({"model": folder, "reader": "vlm", "device": DEVICE, "model_config": config})
        with scripted(folder, lambda _: "".join(words.choices(string.ascii_lowercase + "    ", k=80))):
            for count in (30, 300):
                with (
                    Dispatcher(options) as dispatcher,
                    open_input(numbered_pages(count)) as file,
                    closing(PageStore()) as store,
                ):
                    host, steps = dispatcher.providers.model, []
                    host.engine.stats.on_step = steps.append
                    report = Pipeline(file, options, dispatcher).run(store).report
                    read = sum(page.reader == "vlm" for page in report.pages)
                    planned = host.plan.kv_bytes(usual_prompt(host.dialect, host.plan.pages))
                    first, last = median(steps[: len(steps) // 10]), median(steps[-len(steps) // 10 :])
                    print(
                        f"{read} of {count} pages, {host.plan.pages} a request: peak KV "
                        f"{host.engine.stats.peak_kv_bytes:,} bytes, plan {planned:,}, budget {host.plan.budget:,}; "
                        f"a step took {first * 1000:.2f} ms in the first tenth, {last * 1000:.2f} ms in the last"
                    )


if __name__ == "__main__":
    main()
