"""Guesses a model's next tokens from a draft of its reply. A wrong guess costs time, and never changes the reply."""

from collections import Counter

import numpy as np

# What it costs to explain a token of the reply by a place in the draft.
_CHANGED, _ADDED, _SKIPPED, _JUMPED = 1.0, 1.1, 0.7, 1.4
_FAR = 0.15  # more, for each doubling of the length of a jump
_LONGEST = 64
_WORTH_CHECKING = 0.25  # checking one more token takes about this share of the time that a token costs on average
_USUAL_MISSES, _PRIOR_WEIGHT = 0.02, 2.0


class Drafter:
    """Aligns the reply with the draft, as edit distance does, and offers what follows in the draft."""

    def __init__(self, draft: list[int]) -> None:
        self._draft = np.array(draft, np.int64)
        self._costs = np.minimum(np.arange(len(draft) + 1) * _SKIPPED, _JUMPED)  # of being before each token
        self._place, self._last = 0, -1
        self._respelt: dict[tuple[int, int], int] = {}  # what the model last wrote for a token after another
        self._tries: Counter[int] = Counter()  # of guesses after each token
        self._misses: Counter[int] = Counter()
        self._doubt = 0.0  # the recent share of misses

    def follow(self, token: int) -> None:
        """Call this for each token of the reply."""
        draft, place = self._draft, self._place
        if place < len(draft):
            pair = self._last, int(draft[place])
            missed = self._respelt.get(pair, pair[1]) != token
            self._tries[self._last] += 1
            self._misses[self._last] += missed
            self._doubt += 0.3 * (missed - self._doubt)
            self._respelt[pair] = token
        distances = np.abs(np.arange(len(draft) + 1) - place)
        reach = np.minimum(self._costs, _JUMPED + _FAR * np.log2(1 + distances / 16))
        for skipped in (1, 2, 3):
            reach[skipped:] = np.minimum(reach[skipped:], self._costs[:-skipped] + _SKIPPED * (1 + skipped) / 2)
        costs = self._costs + _ADDED
        costs[1:] = np.minimum(costs[1:], reach[:-1] + _CHANGED * (draft != token))
        self._place, self._last = int(costs.argmin()), token
        self._costs = costs - costs[self._place]

    def guess(self) -> list[int]:
        """As many tokens as are likely enough to be right."""
        tokens: list[int] = []
        chance, last = 1 - self._doubt, self._last
        for token in self._draft[self._place : self._place + _LONGEST].tolist():
            chance *= 1 - (self._misses[last] + _USUAL_MISSES * _PRIOR_WEIGHT) / (self._tries[last] + _PRIOR_WEIGHT)
            if chance < _WORTH_CHECKING:
                break
            tokens.append(last := self._respelt.get((last, token), token))
        return tokens if len(tokens) > 2 else []
