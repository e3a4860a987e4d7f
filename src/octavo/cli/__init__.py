"""The `octavo` command."""

import sys
from itertools import pairwise

from octavo.util.gc_tuning import uncollected_imports
from octavo.workers.launch import launch_early

# These read no pages, or start their workers in their own way.
_COMMANDS_WITHOUT_EARLY_WORKER = {"bench", "mcp", "serve", "ui", "vllm", "worker"}
_FLAGS_WITHOUT_EARLY_WORKER = {"-h", "--help", "--version", "--streamlit", "--workers=0"}


def main() -> None:
    """Run the command line. A worker starts first, to load the PDF engine while this process loads the rest."""
    if wants_early_worker(sys.argv[1:]):
        launch_early()
    with uncollected_imports():
        from octavo.cli.commands import run

    run()


def wants_early_worker(arguments: list[str]) -> bool:
    """Return whether the command will read pages in a worker.

    This comes before click is loaded, so it looks at the raw words. A wrong answer costs only time: an unused worker
    exits with its parent, and a missing one starts when it is needed.
    """
    if not arguments or arguments[0] in _COMMANDS_WITHOUT_EARLY_WORKER:
        return False
    return _FLAGS_WITHOUT_EARLY_WORKER.isdisjoint(arguments) and ("--workers", "0") not in pairwise(arguments)
