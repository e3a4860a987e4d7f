"""Sets of code points, against which a whole page's codes are tested at once."""

import numpy as np

from octavo.sources.pdf.native import Bools, Ints


class CodeSet:
    def __init__(self, *members: int | range) -> None:
        ranges = [each for each in members if isinstance(each, range)]
        singles = [each for each in members if isinstance(each, int)]
        highest = max(singles + [each[-1] for each in ranges])
        self._table = np.zeros(highest + 2, bool)  # the last stands for all higher codes
        self._table[singles] = True
        for each in ranges:
            self._table[each.start : each.stop] = True

    def holds(self, codes: Ints) -> Bools:
        return self._table.take(codes, mode="clip")
