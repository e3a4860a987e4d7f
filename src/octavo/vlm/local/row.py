"""One request in a batch: its tokens so far, and whether it should go on."""

from collections.abc import Callable
from typing import Any

from octavo.vlm.engine import LengthError, LoopError, NoReadingError, Request
from octavo.vlm.loops import LoopGuard

_CHECK_EVERY = 32  # tokens


class Row:
    def __init__(
        self, request: Request, tokenizer: Any, end_tokens: list[int], is_cancelled: Callable[[], bool]
    ) -> None:
        self.request, self.end_tokens = request, end_tokens
        self.tokens: list[int] = []
        self._tokenizer, self._is_cancelled, self._guard = tokenizer, is_cancelled, LoopGuard()
        self._outcome: NoReadingError | bool = False

    @property
    def is_over(self) -> bool:
        return self._outcome is not False or self._is_cancelled()

    def add(self, token: int) -> None:
        self.tokens.append(token)
        if token in self.end_tokens:
            self._outcome = True
        elif len(self.tokens) % _CHECK_EVERY == 0 and self._guard.is_looping(self._decode(self.tokens[-_CHECK_EVERY:])):
            self._outcome = LoopError()
        elif len(self.tokens) >= self.request.most_output:
            self._outcome = LengthError()

    def result(self) -> str | NoReadingError:
        return self._outcome if isinstance(self._outcome, NoReadingError) else self._decode(self.tokens[:-1])

    def _decode(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=False, clean_up_tokenization_spaces=False))
