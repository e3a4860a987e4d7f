"""Serves a worker's requests from standard input, and exits when that closes, even in mid-page."""

import ctypes
import os
import queue
import signal
import sys
import threading
import time
from pathlib import Path
from typing import IO

import msgspec

from octavo import limits
from octavo.util.gc_tuning import collect_less_often
from octavo.workers.handler import RequestHandler
from octavo.workers.messages import OUT_OF_MEMORY_STATUS, Ready, Request, receive, send

_IDLE_SECONDS = 0.2  # then the file is closed, so that its owner can move or delete it
_WATCH_SECONDS = 0.25


def serve(handler: RequestHandler) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the caller to act on
    incoming, replies = _take_pipes()
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    threading.Thread(target=_watch_memory, daemon=True).start()
    collect_less_often()
    send(replies, Ready())
    while True:
        try:
            request = requests.get(timeout=_IDLE_SECONDS)
        except queue.Empty:
            handler.close()
            _release_memory()
            request = requests.get()
        for reply in handler.answer(request):
            send(replies, reply)


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Return the caller's two pipes, and point the standard streams at nothing.

    A library's stray print must neither corrupt a reply nor fill a pipe. And on Windows, loading a library such as
    OpenCV waits for any thread that is reading standard input (numpy issue 24290).
    """
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("r+b") as nowhere:
        for stream in (0, 1, 2):
            os.dup2(nowhere.fileno(), stream)
    return pipes


def _listen(incoming: IO[bytes], requests: queue.SimpleQueue[Request]) -> None:
    decoder = msgspec.msgpack.Decoder(Request)
    while (data := receive(incoming)) is not None:
        requests.put(decoder.decode(data))
    os._exit(0)


def _release_memory() -> None:
    """Return freed memory to the system, which glibc does only when asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _watch_memory() -> None:
    """Exit when the process outgrows its limit, since a small file can unfold into gigabytes."""
    time.sleep(_WATCH_SECONDS)  # a short run ends first, and is spared the import
    import psutil

    process = psutil.Process()
    while process.memory_info().rss < limits.MAX_WORKER_BYTES:
        time.sleep(_WATCH_SECONDS)
    os._exit(OUT_OF_MEMORY_STATUS)
