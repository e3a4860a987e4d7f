"""Fits the scores that tell where an unruled table's header ends, and where its rows begin.

    python training/tables/fit.py WORK_FOLDER [PDF...]

It typesets made-up tables into the folder. Tables in any PDFs whose rules or stripes show each row are read too, as if
those were not there, which shows how real cells wrap. The weights hold no text.
"""

import sys
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise, zip_longest
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace
from typeset import place_of, typeset

from octavo.layout import tables
from octavo.layout.context import PageContext, body_size
from octavo.layout.page import lay_out
from octavo.layout.rulings import rules_to_lattices, strokes_to_rules
from octavo.layout.tables.aligned import align
from octavo.layout.tables.cells import row_to_cells
from octavo.layout.tables.header_depth import depth_features
from octavo.layout.tables.lattice import fill_grid, lattice_to_grid
from octavo.layout.tables.row_starts import Habits, must_start, row_features
from octavo.layout.tables.rows import CellText, TextRow, is_parted, row_separators
from octavo.layout.text.line_finding import runs_to_lines
from octavo.layout.text.lines import rows_of
from octavo.schema.canvas import Canvas
from octavo.schema.geometry import Rect, bounds
from octavo.sources.registry import open_file
from octavo.text.scripts import has_cjk

sys.path.append(str(Path(__file__).parents[1]))
from boosting import export_trees, fit_trees

PAGES = {"latex": 500, "chromium": 700, "writer": 200}
REAL_WEIGHT, CHINESE_WEIGHT = 1.5, 2.5  # made-up Chinese tables are few, and have no capitals to go by
MIN_RULED_ROWS = 5  # a table with fewer may have several rows between two rules
MAX_EXAMPLES = 1200  # from one document, so that none outweighs the rest

ROW_SIGNS = {
    **dict.fromkeys(("gap", "gap_over_tightest", "gap_over_wide", "gap_over_records", "gap_over_next"), 1),
    **dict.fromkeys(("gap_over_previous", "most_room", "least_room", "repeated_quantities", "changes_weight"), 1),
    **dict.fromkeys(("all_ended", "lead_in", "numbered", "stub_room"), 1),
    **dict.fromkeys(
        ("ruled_share", "most_lower_case", "least_lower_case", "dangles", "opens_bracket", "narrowest_column"), -1
    ),
}
HEADER_SIGNS = {
    **dict.fromkeys(("ruled_here", "gap_here", "gap_over_inside", "last_stands_out", "last_underlined"), 1),
    **dict.fromkeys(("last_words_over_numbers", "last_lacks_digits", "next_quantities", "last_years"), 1),
    **dict.fromkeys(("most_quantities", "most_fractions", "most_sentences", "headings_below", "last_is_label"), -1),
    **dict.fromkeys(("next_words_over_numbers", "next_years", "rules_inside", "most_unordered", "last_unordered"), -1),
}


class Example(NamedTuple):
    features: dict[str, float]
    is_so: bool
    weight: float = 1


def pages_of(path: Path) -> Iterator[tuple[Canvas, PageContext]]:
    file = open_file(bytes(path), None)
    for number in range(1, file.facts().page_count + 1):
        with file.page(number) as page:
            canvas = page.canvas()
        horizontals, verticals = strokes_to_rules(canvas.rules, canvas.fills)
        fills = [fill for fill in canvas.fills if fill.color != 0xFFFFFF]
        yield (
            canvas,
            PageContext(
                width=canvas.width,
                height=canvas.height,
                em=body_size(canvas.runs),
                typewritten=False,
                horizontals=horizontals,
                verticals=verticals,
                fills=fills,
                drawn_in_order=True,
            ),
        )
    file.close()


def respaced(rows: list[TextRow], *, tighten: bool, random: Random) -> list[TextRow]:
    """Return the rows a little unevenly spaced, as real ones are. `tighten` leaves no more between rows than lines."""
    gaps = [(below.top - above.bottom) / below.size for above, below in pairwise(rows)]
    leading, jitter = random.uniform(0.1, 0.4), random.choice([0, 0.03, 0.08, 0.15])
    moved = rows[:1]
    for row, gap in zip(rows[1:], gaps, strict=True):
        new_gap = leading if tighten and gap > -0.1 else gap
        top = moved[-1].bottom + (new_gap + random.uniform(-jitter, jitter)) * row.size
        moved.append(replace(row, top=top, bottom=top + row.bottom - row.top))
    return moved


def row_examples(rows: list[TextRow], numbers: list[int], separators: list[float], weight: float) -> Iterator[Example]:
    """Yield each printed row that no firm rule decides. `numbers` tell which row of the table each is in."""
    random, ruled = Random(len(rows) + int(rows[-1].top)), [is_parted(*pair, separators) for pair in pairwise(rows)]
    for tighten in (False, True):
        moved = respaced(rows, tighten=tighten, random=random)
        rules = [(a.bottom + b.top) / 2 for (a, b), has in zip(pairwise(moved), ruled, strict=True) if has]
        habits, row = Habits(moved, [] if tighten else rules), moved[:1]
        for y, (text_row, following, parted) in enumerate(zip_longest(moved[1:], moved[2:], habits.parted), 1):
            starts = numbers[y] > max(numbers[:y])
            if not parted and not must_start(row, text_row):
                yield Example(row_features(row, text_row, following, habits), starts, weight / (1 + tighten))
            row = [text_row] if starts else [*row, text_row]


def striped_examples(canvas: Canvas, context: PageContext) -> Iterator[Example]:
    """Yield the rows of each table that has stripes or a rule under every row, but no rules between its columns."""
    for block in lay_out(canvas):
        if not block.table or block.table.ruled or block.table.rows < MIN_RULED_ROWS:
            continue
        top = min(cell.box.top for cell in block.table.cells if cell.row == block.table.header_rows)
        place = Rect(block.box.left, top, block.box.right, block.box.bottom)
        printed = rows_of(runs_to_lines(run for run in canvas.runs if place.holds(run)))
        rows, _ = align([cells for row in printed if (cells := row_to_cells(row))], context)
        separators = row_separators(place, context)
        cuts = [is_parted(*pair, separators) for pair in pairwise(rows)]
        is_crowded = any(not cut and must_start([a], b) for (a, b), cut in zip(pairwise(rows), cuts, strict=True))
        if sum(cuts) >= max(MIN_RULED_ROWS, len(cuts) / 2) and not is_crowded:
            yield from row_examples(rows, list(accumulate(cuts, initial=0)), [], REAL_WEIGHT)


def made_examples(path: Path, row_starts: list[Example], depths: list[Example]) -> None:
    for canvas, context in pages_of(path):
        places = {run.order: place for run in canvas.runs if (place := place_of(run.style.color))}
        runs = [replace(run, style=replace(run.style, color=0)) for run in canvas.runs if run.order in places]
        rows, columns = align([row_to_cells(row) for row in rows_of(runs_to_lines(runs))], context)
        if len(columns) < 2:
            continue
        found = [[places[line.runs[0].order] for line in row.lines] for row in rows]
        depth = sum(all(in_header for _, in_header in row) for row in found)
        numbers = [max(number or 0 for number, _ in row) for row in found]
        separators = row_separators(bounds(runs), context)
        depths += [Example(each, y == depth) for y, each in enumerate(depth_features(rows, separators, context))]
        if len(body := rows[depth:]) > 1:
            weight = CHINESE_WEIGHT if has_cjk("".join(run.text for run in runs)) else 1
            row_starts += row_examples(body, numbers[depth:], separators, weight)
            if depth:  # as the table would go on after a page break
                depths += [
                    Example(each, y == 0, 0.25) for y, each in enumerate(depth_features(body, separators, context))
                ]


def real_examples(path: Path) -> Iterator[Example]:
    for canvas, context in pages_of(path):
        if context.horizontals or context.fills:
            yield from striped_examples(canvas, context)
        for lattice in rules_to_lattices(context.horizontals, context.verticals):
            grid = lattice_to_grid(lattice, context.em)
            if (
                not grid
                or grid.rows < MIN_RULED_ROWS
                or grid.columns < 2
                or len(grid.cells) < 0.9 * grid.rows * grid.columns
            ):
                continue
            fill_grid(grid, [run for run in canvas.runs if grid.place.holds(run)], [])
            cells = {line: cell for cell in grid.cells if cell.row and cell.row_span == 1 for line in cell.lines}
            if len(printed := rows_of(cells)) < MIN_RULED_ROWS:
                continue
            rows = [
                TextRow.of(
                    [
                        CellText(line, cells[line].column, cells[line].column + cells[line].column_span - 1)
                        for line in row
                    ]
                )
                for row in printed
            ]
            yield from row_examples(rows, [cells[row[0]].row for row in printed], [], REAL_WEIGHT)


def fit(name: str, examples: list[Example], signs: dict[str, int], trees: int) -> None:
    names = list(examples[0].features)
    rows = np.array([[example.features[name] for name in names] for example in examples], float)
    labels, weights = np.array([each.is_so for each in examples]), np.array([each.weight for each in examples])
    settings = {"max_iter": trees, "max_depth": 4, "learning_rate": 0.2, "min_samples_leaf": 30, "max_features": 0.4}
    model = fit_trees(names, rows, labels, weights, signs, l2_regularization=5, **settings)
    print(f"{name}: {len(examples)} examples, of which {model.score(rows, labels):.3f} are fitted")
    Path(tables.__file__).with_name(f"{name}.json").write_bytes(msgspec.json.encode(export_trees(names, model)) + b"\n")


def main(folder: str, *pdfs: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    row_starts: list[Example] = []
    depths: list[Example] = []
    for engine, pages in PAGES.items():
        made_examples(typeset(engine, Path(folder), pages, seed=1)[0], row_starts, depths)
    for pdf in sorted(pdfs):
        row_starts += islice(real_examples(Path(pdf)), MAX_EXAMPLES)
    fit("row_starts", row_starts, ROW_SIGNS, trees=120)
    fit("header_depth", depths, HEADER_SIGNS, trees=80)


if __name__ == "__main__":
    main(*sys.argv[1:])
