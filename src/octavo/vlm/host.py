"""One model, for a whole run or service: its engine, its plan, and the limits that all documents share."""

import asyncio
import hashlib
import threading
from collections.abc import AsyncIterator, Coroutine, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager
from typing import Any, Protocol, TypeVar

import msgspec
from msgspec.structs import replace

from octavo.errors import OptionsError
from octavo.options import Options
from octavo.vlm.budget import Plan, make_plan, usual_prompt
from octavo.vlm.choice import Model, choose_local_model, choose_served_model, read_prompt_file
from octavo.vlm.dialect import Size, Task
from octavo.vlm.engine import Engine, NoReadingError, Request, TooLargeError
from octavo.vlm.warm_up import warm_up_request

T = TypeVar("T")

_SERVER_BATCH, _LOCAL_BATCH = 32, 4


class Subject(Protocol):
    task: Task
    size: Size
    draft: str


class ModelHost:
    """Making one checks the options, and asks the server what it runs. Weights load at the first request."""

    def __init__(self, options: Options) -> None:
        self._options, custom = options, read_prompt_file(options.prompt_file)
        self.model, self.plan, self.engine, self.concurrency = (_served if options.vllm_endpoint else _local)(options)
        self.dialect = self.model.dialect
        self.takes_drafts = self.dialect.takes_drafts and not options.vllm_endpoint and self.concurrency == 1
        self._wordings = {boxes: self.dialect.wording(custom, boxes=boxes) for boxes in (True, False)}
        self._most_pages = self.plan.pages
        self._budget = self.plan.budget and self.plan.budget * max(len(options.vllm_endpoint), 1)
        self._running = self._reserved = 0
        self._turn, self._freed = asyncio.Lock(), asyncio.Event()
        self._ahead = asyncio.Semaphore(self.concurrency + max(self.concurrency // self.plan.pages, 2))
        self._started: asyncio.Task[None] | None = None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="octavo-model", daemon=True)
        self._thread.start()

    def fingerprint(self, *, boxes: bool) -> str:
        options = self._options
        shaping = (self.model.weights, self._wordings[boxes], self.plan, options.repetition_penalty)
        config = (options.model_config.precision, options.model_config.revision)
        return hashlib.sha256(msgspec.json.encode([shaping, config])).hexdigest()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def close(self) -> None:
        if not self._loop.is_closed():
            self.submit(self._stop()).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    async def _stop(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self.engine.close()
        await self._loop.shutdown_asyncgens()

    def warm(self) -> "asyncio.Task[None]":
        self._started = self._started or self._loop.create_task(
            self.engine.start(warm_up_request(self.dialect, self._wordings[True]))
        )
        return self._started

    @asynccontextmanager
    async def rendering_ahead(self) -> AsyncIterator[None]:
        """Enough pages are rendered to refill every slot at once, and no more."""
        async with self._ahead:
            self.warm()
            yield

    async def ask(self, subjects: Sequence[Subject], images: list[bytes], *, boxes: bool, loops: int = 0) -> list[str]:
        """One text for each image."""
        task, count = subjects[0].task, len(images)
        prompt = self.dialect.prompt(task, [each.size for each in subjects], self._wordings[boxes and task == "page"])
        if obstacle := self.plan.obstacle(prompt, count):
            raise TooLargeError(f"for this page {obstacle}")
        sampling = self.dialect.sampling(count, loops)
        penalty = (self._options.repetition_penalty or 1) * sampling.repetition_penalty
        request = Request(
            images,
            prompt,
            replace(sampling, repetition_penalty=round(penalty, 4)),
            self.plan.most_output(prompt),
            subjects[0].draft,
        )
        await asyncio.shield(self.warm())
        async with self._room_for(self.plan.kv_bytes(prompt)):
            if count > self._most_pages:
                raise TooLargeError("ran out of memory on as many pages before")
            try:
                reply = await self.engine.generate(request)
            except TooLargeError:
                self._most_pages = min(self._most_pages, max(count // 2 + 1, 1) if count > 2 else 1)
                raise
        if len(texts := self.dialect.split(reply, count)) != count:
            raise NoReadingError(f"gave {len(texts)} pages for {count}")
        return texts

    @asynccontextmanager
    async def _room_for(self, kv_bytes: int) -> AsyncIterator[None]:
        """First come, first served, so that a large request is not starved by small ones."""
        async with self._turn:
            while self._running >= self.concurrency or (self._budget and self._reserved + kv_bytes > self._budget):
                self._freed.clear()
                await self._freed.wait()
            self._running, self._reserved = self._running + 1, self._reserved + kv_bytes
        try:
            yield
        finally:
            self._running, self._reserved = self._running - 1, self._reserved - kv_bytes
            self._freed.set()


def _served(options: Options) -> tuple[Model, Plan, Engine, int]:
    from octavo.vlm.replica import list_models
    from octavo.vlm.server import ServerEngine

    addresses, key, config = options.vllm_endpoint, options.vllm_api_key, options.model_config
    model, served = choose_served_model(options, list_models(addresses, key))
    plan = make_plan(model, config.context_policy, 4 if config.precision == "fp32" else 2, served.max_model_len)
    if obstacle := plan.obstacle(usual_prompt(model.dialect, 1), 1):
        raise OptionsError(f"one page for {model.dialect.name} {obstacle}: raise the server's --max-model-len")
    special = model.dialect.keeps_special_tokens
    engine = ServerEngine(addresses, key, served.id, keeps_special_tokens=special, patience=options.page_timeout)
    return model, plan, engine, options.batch_size or (config.max_batch_size or _SERVER_BATCH) * len(addresses)


def _local(options: Options) -> tuple[Model, Plan, Engine, int]:
    from octavo.vlm.local.engine import LocalEngine
    from octavo.vlm.local.placement import choose_placement

    model, config = choose_local_model(options), options.model_config
    placement = choose_placement(options.device, config.precision, model.dialect.build)
    plan = make_plan(model, config.context_policy, placement.value_bytes)
    usual = 1 if model.dialect.takes_drafts or placement.device == "cpu" else _LOCAL_BATCH
    return (
        model,
        plan,
        LocalEngine(model, config.revision, placement, plan),
        options.batch_size or config.max_batch_size or usual,
    )
