"""Replaces the runs and rules of each formula on a canvas with one run that carries the formula."""

from collections import defaultdict
from itertools import pairwise

from msgspec.structs import replace

from octavo.layout.context import body_size
from octavo.math.page import Formula, find_formulas
from octavo.math.symbols import Symbol
from octavo.readers.math.symbols import Origin, bars_of, symbols_of
from octavo.schema.canvas import ASCENT, DESCENT, Canvas, Run, Style, even_edges

_MAX_KERN = 0.3  # ems that TeX leaves between a script or a bracket and the punctuation after it


def with_formulas(canvas: Canvas) -> Canvas:
    """Return the canvas with its formulas as runs, each where the first of its characters was in the drawing order."""
    em, symbols = body_size(canvas.runs), symbols_of(canvas)
    formulas = find_formulas(list(symbols), bars_of(canvas, em), em)
    places = {run: index for index, run in enumerate(canvas.runs)}
    cuts: defaultdict[Run, list[tuple[int, int, Run | None]]] = defaultdict(list)
    for formula in formulas:
        origins = [symbols[source] for source in formula.sources if isinstance(source, Symbol)]
        origins.sort(key=lambda origin: (places[origin[0]], origin[1]))
        for index, (run, start, stop) in enumerate(origins):
            cuts[run].append((start, stop, None if index else _formula_run(formula, origins)))
    runs: list[Run] = []
    for run in canvas.runs:
        runs += _cut(run, cuts[run]) if run in cuts else [replace(run)]
    for run, following in pairwise(runs):
        if run.formula and following.text[0] in ".,;)" and 0 < following.left - run.right < _MAX_KERN * run.style.size:
            run.right, following.spaced = following.left, False
    used = [source for formula in formulas for source in formula.sources if not isinstance(source, Symbol)]
    rules = [rule for rule in canvas.rules if not any(bar.encloses(rule) for bar in used)]
    return replace(canvas, runs=runs, rules=rules, unjoined_runs=canvas.runs)


def _cut(run: Run, cuts: list[tuple[int, int, Run | None]]) -> list[Run]:
    """Return what is left of a run without these slices, and the formulas that begin at them."""
    parts, reached = [], 0
    for start, stop, formula in sorted(cuts, key=lambda cut: cut[0]):
        if start > reached:
            parts.append(run.part(reached, start))
        parts.append(formula)
        reached = stop
    if reached < len(run.text):
        parts.append(run.part(reached, len(run.text)))
    return [part for part in parts if part]


def _formula_run(formula: Formula, origins: list[Origin]) -> Run:
    """Return a run whose text is the formula's characters: as one word, or with their spaces if they are to be read."""
    first, begin, _ = origins[0]
    text = "".join(
        " " * (not formula.latex and _is_spaced(run, start)) + run.text[start:stop] for run, start, stop in origins
    ).strip()
    place, baseline, size = formula.place, formula.baseline, formula.size
    return Run(
        place.left,
        min(place.top, baseline - ASCENT * size),
        place.right,
        max(place.bottom, baseline + DESCENT * size),
        text,
        baseline,
        Style(size, first.style.font, math=True, color=first.style.color),
        even_edges(place, len(text)),
        first.order + begin,
        _is_spaced(first, begin),
        link=first.link,
        formula=formula,
    )


def _is_spaced(run: Run, index: int) -> bool:
    return run.text[index - 1] == " " if index else run.spaced
