"""The `octavo` command."""

import sys

from octavo.workers.launch import launch_early

_NEEDS_NO_WORKER = {
    "-h",
    "--help",
    "--version",
    "0",
    "--workers=0",
    "vllm",
    "serve",
    "worker",
    "ui",
    "--streamlit",
    "bench",
}


def main() -> None:
    if sys.argv[1:] and _NEEDS_NO_WORKER.isdisjoint(sys.argv):
        launch_early()  # it loads the PDF engine while this process loads the rest
    from octavo.cli.commands import run

    run()
