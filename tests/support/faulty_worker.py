"""A real worker, but for the faults named in FAULTS, such as "3:crash,5:hang". Page 0 stands for opening the file."""

import os
import time
from pathlib import Path

from octavo import limits
from octavo.sources.pdf.file import PdfFile, PdfPage
from octavo.workers.handler import RequestHandler
from octavo.workers.request_loop import serve

FAULTS = dict(fault.split(":") for fault in os.environ["FAULTS"].split(",") if fault)
LOG = Path(os.environ["FAULT_LOG"])


def misbehave(number):
    first_try = str(number) not in LOG.read_text().split()
    with LOG.open("a") as log:
        print(number, file=log)
    fault = FAULTS.get(str(number))
    if fault == "crash" or (fault == "crash-once" and first_try):
        os._exit(139)
    while fault == "wait" and not LOG.with_suffix(".go").exists():
        time.sleep(0.02)
    if fault == "read-stdin":
        assert os.read(0, 1) == b""
    if fault == "raise":
        raise ZeroDivisionError("on purpose")
    ballast = b"x" * (2 * limits.MAX_WORKER_BYTES) if fault == "swell" else b""
    if ballast or fault == "hang":
        time.sleep(600)


def faulty(method, page_of):
    def run(self):
        misbehave(page_of(self))
        return method(self)

    return run


if __name__ == "__main__":
    if "swell" in FAULTS.values():
        limits.MAX_WORKER_BYTES = 200 * 1024**2
    PdfPage.canvas = faulty(PdfPage.canvas, lambda page: page.number)
    PdfFile.facts = faulty(PdfFile.facts, lambda _: 0)
    serve(RequestHandler())
