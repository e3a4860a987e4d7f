"""Runs Octavo, or a peer, on the chosen documents of a set."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from peer import PEERS

from scoring.errors import ScoringError
from scoring.sets import Document, DocumentSet

ROOT = Path(__file__).resolve().parents[2]

_WRITTEN = (0, 3)  # 3: with pages that could not be read, which the scores will show


def program_of(reader: str, workers: str | None, *, with_json: bool) -> list[str]:
    """Returns the arguments to Python that convert with one of Octavo's readers, or with a peer."""
    if reader in PEERS:
        return [str(ROOT / "benchmarks" / "peer.py"), reader]
    flags = ["--no-images", "--reader", reader, "--output-format", "markdown,json" if with_json else "markdown"]
    return ["-m", "octavo", *flags, *(["--workers", workers] if workers else [])]


def convert(found: DocumentSet, documents: list[Document], output: Path, program: list[str]) -> None:
    """Converts with this checkout's source, unless PYTHONPATH names another."""
    for document in documents:  # or an earlier run's output would stand in for a document that fails now
        shutil.rmtree(output / document.name, ignore_errors=True)
    search_path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT / "src")]))
    with tempfile.TemporaryDirectory(prefix="octavo-scans-") as scans:
        paths = [document.path.absolute() for document in documents]
        if found.scans_of:
            from scan import write_scanned_copy

            paths = [write_scanned_copy(path, Path(scans)) for path in paths]
        command = [sys.executable, *program, *paths, "-o", output]
        command += ["--keep-headers"] if found.keep_headers else []
        run = subprocess.run(
            command, env=os.environ | {"PYTHONPATH": search_path}, capture_output=True, text=True, errors="replace"
        )
    if run.returncode not in _WRITTEN and not any((output / document.name).exists() for document in documents):
        raise ScoringError(f"the parser ended with status {run.returncode}:\n{_last_words(run.stderr, documents)}")
    if run.returncode not in _WRITTEN or "Traceback" in run.stderr:
        print(f"{found.name}: the parser ended with status {run.returncode}:\n{_last_words(run.stderr, documents)}")


def _last_words(log: str, documents: list[Document]) -> str:
    hidden = [document.path.name for document in documents if document.held_out]
    return "\n".join([line for line in log.splitlines() if not any(name in line for name in hidden)][-12:])
