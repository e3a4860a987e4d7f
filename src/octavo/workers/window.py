"""The tasks that read one window: one for its text layers, then one for each page that needs OCR."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future
from contextlib import suppress


class Window:
    def __init__(self, queue: Executor) -> None:
        self._queue = queue
        self._tasks: list[Future[None]] = []
        self._abandoned = False

    def add(self, task: Callable[[], None]) -> Future[None]:
        """A task may add others, before it ends."""
        future = self._queue.submit(lambda: None if self._abandoned else task())
        self._tasks.append(future)
        return future

    def result(self) -> None:
        """Wait for every task, and raise the first error."""
        for task in self._tasks:
            task.result()

    def abandon(self) -> None:
        self._abandoned = True
        for task in self._tasks:
            task.cancel()

    def wait(self) -> None:
        for task in self._tasks:
            with suppress(CancelledError):
                task.exception()
