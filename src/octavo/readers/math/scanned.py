"""Puts a scan's formulas on its canvas, in place of what the line recognizer made of their ink."""

from collections import defaultdict

from msgspec.structs import replace

from octavo.math.page import Formula
from octavo.math.sketch import sketch
from octavo.math.symbols import Symbol
from octavo.ocr.formulas.page import Reading, read_formulas
from octavo.ocr.pixels import grown
from octavo.ocr.scan import Scan
from octavo.readers.math.owners import Owner, Owners
from octavo.schema.canvas import ASCENT, DESCENT, Canvas, Run, Style, even_edges
from octavo.schema.geometry import Rect
from octavo.text.patterns import is_answer_letter
from octavo.text.scripts import UNREADABLE, has_cjk

# In ems.
_STOP_REACH = 0.5  # from a formula to the stop after it
_MARGIN = 0.3  # around a formula, within which a rule or a shape is its own ink
_SAME_ROW, _MAX_ROW_GAP = 0.45, 1.5  # between the baselines of neighbours, and between their ends
_WORD_SPACE = 0.15
_LABEL_REACH, _LABEL_SPACE = 1.6, 1  # from a formula to the letter of an answer, and the room before that letter
_SAME_SIZE = 0.2  # of a formula's size: text that differs by less is as large
_WIDE_STOPS = frozenset("，。；．、")


def with_scanned_formulas(scan: Scan) -> Canvas:
    """Return the canvas with one run for each formula, and without the characters and graphics that its ink gave."""
    canvas, reading = scan.canvas, read_formulas(scan)
    if not reading.formulas:
        return canvas
    formulas = sorted(reading.formulas, key=lambda formula: formula.place.left)
    stops = {formula: stop for formula in formulas if (stop := _stop_after(formula, reading))}
    labels = {formula: label for formula in formulas if (label := _label_before(formula, reading))}
    owners = Owners(reading, [*stops.values(), *labels.values()])
    is_chinese = any(has_cjk(symbol.text) for symbol in reading.symbols)
    runs: list[Run] = []
    read: defaultdict[Owner, list[Run]] = defaultdict(list)
    for run in canvas.runs:
        if run.turn and any(formula.place.holds(run) for formula in formulas):
            continue  # an operator between its limits, which was read as a line on its side
        for owner, part in owners.parts_of(run):
            (read[owner] if owner else runs).append(part)
    words = [symbol for symbol in reading.symbols if len(symbol.text) > 1 or has_cjk(symbol.text)]
    runs = [_remeasured(run, words) if _is_near(run, formulas) else run for run in runs]
    sizes = [run.style.size for run in runs if len(run.text) > 3]
    for formula in formulas:
        new = [run := _formula_run(formula, read[formula], sizes, is_chinese=is_chinese)]
        if label := labels.get(formula):
            _insert([_mark_run(label.text, label.left, label.right, run)], runs)
        if stop := stops.get(formula):
            # The recognizer knows better whether it is a Chinese one.
            text = next((each.text for each in read[stop] if is_chinese and each.text in _WIDE_STOPS), stop.text)
            new.append(_mark_run(text, run.right, max(stop.right, run.right + 1), run))
        _insert(new, runs)
    places = [grown(formula.place, _MARGIN * formula.size) for formula in formulas]

    def is_left(drawn: Rect) -> bool:
        return not any(place.encloses(drawn) for place in places)

    graphics = {name: list(filter(is_left, getattr(canvas, name))) for name in ("rules", "fills", "shapes", "pictures")}
    return replace(canvas, runs=runs, **graphics)


def _is_near(run: Run, formulas: list[Formula]) -> bool:
    reach = _MAX_ROW_GAP * run.style.size
    return any(each.place.overlap_y(run) > 0 and each.place.overlap_x(run) > -reach for each in formulas)


def _remeasured(run: Run, words: list[Symbol]) -> Run:
    """Return a run in the type of its own ink. It was measured with its line, which a formula had misled."""
    own = [word for word in words if run.holds(word) and word.text.rstrip(".") in run.text]
    if run.turn or not own:
        return run
    word = max(own, key=lambda word: word.width)
    size = run.style.size if abs(run.style.size / word.size - 1) < _SAME_SIZE else round(word.size, 1)
    style = replace(run.style, size=size, italic=run.style.italic and word.face.italic)
    top, bottom = word.baseline - ASCENT * size, word.baseline + DESCENT * size
    return replace(run, top=top, bottom=bottom, baseline=word.baseline, style=style)


def _stop_after(formula: Formula, reading: Reading) -> Symbol | None:
    """Return the sentence's comma or full stop after a formula. The recognizer misplaces or drops many of them."""
    place, size = formula.place, formula.size
    after = Rect(
        place.right - _WORD_SPACE * size,
        formula.baseline - size / 2,
        place.right + _STOP_REACH * size,
        formula.baseline + size / 4,
    )
    stops = [each for each in reading.symbols if each.text in (".", ",", ";", "?") and after.holds(each)]
    stops = [stop for stop in stops if not any(stop in other.sources for other in reading.formulas)]
    return stops[0] if len(stops) == 1 else None


def _label_before(formula: Formula, reading: Reading) -> Symbol | None:
    """Return the bare letter of a test's answer, if the recognizer passed over it or made something else of it."""
    left, size = formula.place.left, formula.size
    before = Rect(left - (_LABEL_REACH + _LABEL_SPACE) * size, formula.baseline - size / 2, left, formula.baseline)
    near = [each for each in reading.symbols if before.touches(each) and each not in formula.sources]
    if len(near) != 1 or not is_answer_letter(near[0].text) or near[0].left < left - _LABEL_REACH * size:
        return None
    return None if any(near[0] in other.sources for other in reading.formulas) else near[0]


def _mark_run(text: str, left: float, right: float, beside: Run) -> Run:
    """Return the run of a stop or a label, on its formula's baseline."""
    size = beside.style.size
    place = Rect(left, beside.baseline - ASCENT * size, right, beside.baseline + DESCENT * size)
    return replace(Run.spread(text, place, Style(size), 0), spaced=False)


def _formula_run(formula: Formula, read: list[Run], sizes: list[float], *, is_chinese: bool) -> Run:
    """Return a run whose text is the formula in one line, or what the recognizer read if it has no structure."""
    symbols = sorted([each for each in formula.sources if isinstance(each, Symbol)], key=lambda symbol: symbol.left)
    recognised = "".join([" " * run.spaced + run.text for run in sorted(read, key=lambda run: run.left)]).strip()
    if not is_chinese:  # the recognizer takes bars and signs for "二" and "十"
        recognised = "".join([UNREADABLE if has_cjk(character) else character for character in recognised])
    text = sketch(formula) or recognised or "".join([symbol.text for symbol in symbols])
    place, baseline = formula.place, formula.baseline
    size = min(sizes, key=lambda size: abs(size - formula.size), default=0)
    size = size if abs(size / formula.size - 1) < _SAME_SIZE else round(formula.size, 1)
    top, bottom = min(place.top, baseline - ASCENT * size), max(place.bottom, baseline + DESCENT * size)
    edges = even_edges(place, len(text))
    return Run(place.left, top, place.right, bottom, text, baseline, Style(size, math=True), edges, formula=formula)


def _insert(new: list[Run], runs: list[Run]) -> None:
    """Put a formula and its stop between their neighbours, since layout joins the runs that come one after another."""
    run, size = new[0], new[0].style.size
    row = [
        other
        for other in runs
        if abs(other.baseline - run.baseline) < _SAME_ROW * size and other.overlap_x(run) > -_MAX_ROW_GAP * size
    ]
    before = max((other for other in row if other.center_x < run.left), key=lambda other: other.right, default=None)
    after = min((other for other in row if other.center_x > run.right), key=lambda other: other.left, default=None)
    if before:
        run.spaced = run.left - before.right > _WORD_SPACE * size
        place = runs.index(before) + 1
    else:
        place = next(
            (index for index, other in enumerate(runs) if (other is after if after else other.baseline > run.baseline)),
            len(runs),
        )
    if after:
        after.spaced = after.left - new[-1].right > _WORD_SPACE * size
    runs[place:place] = new
