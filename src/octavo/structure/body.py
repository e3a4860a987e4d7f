"""How a document sets its running text: the yardstick for headings, furniture and joins."""

from collections import Counter

from msgspec import Struct

from octavo.draft import DraftPage

_PROSE = ("paragraph", "list_item")


class Body(Struct, frozen=True):
    size: float = 10
    bold: bool = False
    fonts: frozenset[str] = frozenset()
    colors: frozenset[int] = frozenset()
    indents: bool = False  # a paragraph's first line


class BodySurvey:
    def __init__(self) -> None:
        self._type: Counter[tuple[float, bool, str, int]] = Counter()
        self._indented: Counter[bool] = Counter()

    def add(self, page: DraftPage) -> None:
        for block in page.blocks:
            if block.table and not self._type:
                self._add_table(page)
            if (setting := block.setting) and block.kind in _PROSE and not block.in_margin:
                weight = len(block.text) * (3 if setting.lines > 1 and not setting.bold else 1)
                self._type[setting.size, setting.bold, setting.font, setting.color] += weight
                if setting.lines > 1 and block.kind == "paragraph":
                    self._indented[setting.indent - setting.hang > 0.7] += 1

    def _add_table(self, page: DraftPage) -> None:
        """Until there is prose, the tables' type stands in for it."""
        for cell in (cell for block in page.blocks if block.table for cell in block.table.cells[:60]):
            if cell.blocks and (setting := cell.blocks[0].setting):
                self._type[setting.size, setting.bold, setting.font, setting.color] += len(cell.blocks[0].text) // 2

    def result(self) -> Body:
        total = self._type.total()
        if not total:
            return Body()
        sizes: Counter[float] = Counter()
        fonts: Counter[str] = Counter()
        colors: Counter[int] = Counter()
        for (size, _, font, color), weight in self._type.items():
            sizes[size] += weight
            fonts[font] += weight
            colors[color] += weight
        most = max(sizes.values())
        return Body(
            size=max(
                size for size, weight in sizes.items() if weight > 0.6 * most and (weight == most or weight > 1500)
            ),
            bold=sum(weight for key, weight in self._type.items() if key[1]) > 0.75 * total > 300,
            fonts=frozenset(font for font, weight in fonts.items() if weight > 0.12 * total),
            colors=frozenset(color for color, weight in colors.items() if weight > 0.12 * total),
            indents=self._indented[True] > 0.4 * self._indented.total(),
        )
