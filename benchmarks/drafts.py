"""Plain greedy decoding beside speculative decoding, on the same pages."""

import argparse
import time
from contextlib import closing

from msgspec.structs import replace

from octavo.options.reading import make_options
from octavo.pipeline import Pipeline
from octavo.sources.inputs import open_input
from octavo.vlm.engine import NoReadingError
from octavo.vlm.local import sequence
from octavo.vlm.stats import EngineStats
from octavo.workers.dispatcher import Dispatcher
from octavo.workers.store import PageStore


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", metavar="FILE[:PAGE]", nargs="+")
    pages = parser.parse_args().pages
    exact = {"precision": "fp32"}  # at 16 bits, rounding can tip a near tie
    options = make_options({"model": "granite-docling", "reader": "vlm", "images": False, "model_config": exact})
    totals = {"plain": EngineStats(), "speculative": EngineStats()}
    sequences: list[sequence.TokenSequence] = []
    result_of = sequence.TokenSequence.result
    sequence.TokenSequence.result = lambda self: sequences.append(self) or result_of(self)

    with Dispatcher(options) as dispatcher:
        engine = dispatcher.providers.model.engine
        generate = engine.generate

        async def both_ways(request):
            stats_by_way, text, started = {}, "(no reading)", time.perf_counter()
            for way, speculation in (("plain", ""), ("speculative", request.speculation)):
                stats_by_way[way] = engine.stats = EngineStats()
                try:
                    text = await generate(replace(request, speculation=speculation))
                except NoReadingError as error:
                    print(f"  {way}: the model {error}")
                for field in ("steps", "tokens", "seconds"):
                    setattr(totals[way], field, getattr(totals[way], field) + getattr(stats_by_way[way], field))
            encoding = (time.perf_counter() - started - sum(stats.seconds for stats in stats_by_way.values())) / 2
            same = "identical" if sequences[-1].tokens == sequences[-2].tokens else "DIFFERENT"
            print(f"  {same}; {compared(**stats_by_way)}; the image took {encoding:.0f} s", flush=True)
            return text

        engine.generate = both_ways
        for page in pages:
            print(page, flush=True)
            path, _, number = page.partition(":")
            with open_input(path) as file, closing(PageStore()) as store:
                Pipeline(file, replace(options, pages=number or "1"), dispatcher).run(store)
    print(f"In all: {compared(**totals)}")


def compared(plain: EngineStats, speculative: EngineStats) -> str:
    return (
        f"{plain.steps} steps against {speculative.steps} ({plain.steps / speculative.steps:.1f}x), "
        f"{plain.seconds:.0f} s against {speculative.seconds:.0f} s ({plain.seconds / speculative.seconds:.2f}x)"
    )


if __name__ == "__main__":
    main()
