"""Runs a command, and measures its wall time and the peak memory of all its processes together."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

OCTAVO = [sys.executable, "-m", "octavo"]
_WRITTEN = (0, 3)


class Measurement(NamedTuple):
    seconds: float
    peak_megabytes: float


def peer_command(peer: str, source: Path, output: Path) -> list[str]:
    return [sys.executable, str(Path(__file__).with_name("peer.py")), peer, str(source), "-o", str(output)]


def run(command: list[str], *, watch_memory: bool = False) -> Measurement:
    """Watching memory takes CPU time, so do not trust the seconds of a watched run."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while watch_memory and process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.01)
        _, messages = process.communicate()
    if process.returncode not in _WRITTEN:
        sys.exit(f"{' '.join(command)} failed:\n{messages}")
    return Measurement(time.perf_counter() - started, peak / 1e6)
