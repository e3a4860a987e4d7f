"""The tasks that read one window: one for its text layers, then more for each page that needs OCR or a model."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


class Window:
    def __init__(self, queue: Executor) -> None:
        self._queue = queue
        self._tasks: list[Future[Any]] = []
        self._abandoned = False

    def add(self, task: Callable[[], T]) -> Future[T]:
        """A task may add others, before it ends."""

        def run() -> T:
            if self._abandoned:
                raise CancelledError
            return task()

        return self.track(self._queue.submit(run))

    def track(self, task: Future[T]) -> Future[T]:
        """For work that runs elsewhere."""
        self._tasks.append(task)
        if self._abandoned:
            task.cancel()
        return task

    def result(self) -> None:
        """Wait for every task, and raise the first error."""
        for task in self._tasks:
            task.result()

    def raise_any_error(self) -> None:
        """Without waiting."""
        for task in self._tasks:
            if task.done():
                task.result()

    def abandon(self) -> None:
        self._abandoned = True
        for task in self._tasks:
            task.cancel()

    def wait(self) -> None:
        for task in self._tasks:
            with suppress(CancelledError):
                task.exception()
