"""Layout with no drawing order. Each page is a real PDF, reduced to what OCR would tell of it."""

import os
from types import SimpleNamespace

import pytest
from msgspec.structs import replace
from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from tests.support.pdfs import PROSE, Pdf

from octavo.layout.detect.blemishes import find_body_text
from octavo.layout.page import lay_out
from octavo.layout.scaling import scale_canvas
from octavo.layout.text.line_finding import runs_to_lines
from octavo.schema.canvas import Graphic, Run, Style
from octavo.schema.draft import DraftPage
from octavo.schema.geometry import Rect
from octavo.sources.registry import open_file
from octavo.structure.assembly import Assembly

ROWS = [["Vessel", "Berth", "Tons"], ["Alder", "12", "840"], ["Birch", "8", "615"], ["Cedar", "4", "1,270"]]
ROWS += [["Hazel", "17", "95"], ["Larch", "3", "410"]]
SONG = "STSong-Light"
pdfmetrics.registerFont(UnicodeCIDFont(SONG))


@pytest.fixture
def scanned(tmp_path):
    def canvas_of(pdf):
        (tmp_path / "page.pdf").write_bytes(pdf.bytes())
        file = open_file(os.fsencode(tmp_path / "page.pdf"), None)
        with file.page(1) as page:
            canvas = page.canvas()
        file.close()
        runs = [replace(run, order=0, style=replace(run.style, font="")) for run in canvas.runs]
        return replace(canvas, runs=sorted(runs, key=lambda run: (run.baseline, run.left)), drawn_in_order=False)

    return canvas_of


def finished(canvas):
    def draft():
        return DraftPage(1, canvas.width, canvas.height, lay_out(canvas), from_scan=True)

    return Assembly(lambda: [draft()], []).finish(draft()).blocks


def cells(block):
    table = block.table
    return [[cell.text for cell in table.cells if cell.row == row] for row in range(table.rows)]


def tables(canvas):
    return [cells(block) for block in lay_out(canvas) if block.table]


def story(pdf, name, left, top, columns, *, lines=8):
    """Sets one text in columns 120 points apart, and gives it."""
    rows = simpleSplit(f"{name} is the subject. " + f"{PROSE} " * 12, "Times-Roman", 9, 108)[: columns * lines]
    for index, row in enumerate(rows):
        pdf.text(left + 120 * (index // lines), top + 11 * (index % lines), row, size=9)
    return " ".join(rows)


@pytest.mark.parametrize("x", [66, 250], ids=["flush", "centred"])
def test_a_short_headline_heads_all_the_columns_of_its_story(scanned, x):
    pdf, expected = Pdf(), []
    for top, name in ((140, "Tolls"), (280, "Tides")):
        pdf.text(x, top, f"{name} Rise", "Helvetica-Bold", 22)
        expected += [f"{name} Rise", story(pdf, name, 66, top + 20, 4)]
    assert " ".join(block.text for block in lay_out(scanned(pdf))) == " ".join(expected)


def test_a_rule_over_headlines_parts_two_tiers_of_stories(scanned):
    pdf, expected = Pdf(), []
    pdf.line(66, 256, 534, 256)
    for top, left, name in ((140, 66, "Tolls"), (140, 306, "Tides"), (280, 66, "Crews"), (280, 306, "Buoys")):
        pdf.text(left, top, f"{name} Rise", "Helvetica-Bold", 20)
        expected += [f"{name} Rise", story(pdf, name, left, top + 20, 2)]
    assert " ".join(block.text for block in lay_out(scanned(pdf))) == " ".join(expected)


def test_a_vertical_headline_comes_before_its_story(scanned):
    pdf = Pdf()
    text = story(pdf, "Tolls", 306, 160, 2, lines=14)
    canvas, place = scanned(pdf), Rect(550, 150, 574, 300)
    canvas.runs.append(replace(Run.spread("港口收费上调", place, Style(24), 0).moved_to(place.box), turn=1))
    blocks = finished(canvas)
    assert blocks[0].kind in ("title", "heading")
    assert " ".join(block.text for block in blocks) == f"港口收费上调 {text}"


@pytest.mark.parametrize(("prose_x", "edges"), [(72, (320, 400, 470, 540)), (310, (72, 150, 220, 290))])
def test_prose_beside_a_table_is_no_column_of_it(scanned, prose_x, edges):
    pdf, text = Pdf(), f"{PROSE} {PROSE}"
    pdf.paragraph(214, text, x=prose_x, width=230)
    pdf.table(200, ROWS, edges, ruled=False, height=14)
    canvas = scanned(pdf)
    assert tables(canvas) == [ROWS]
    assert [block.text for block in lay_out(canvas) if not block.table] == [text]


def test_two_tables_side_by_side_stay_two(scanned):
    pdf = Pdf()
    pdf.table(200, ROWS, (72, 150, 220, 290), ruled=False)
    pdf.table(200, ROWS[:4], (320, 400, 470, 540), ruled=False)
    assert tables(scanned(pdf)) == [ROWS, ROWS[:4]]


def test_columns_of_words_in_lower_case_are_a_table(scanned):
    pdf, rows = Pdf(), [["Berth", "Crane", "Water"], *(["east", "yes", "no"], ["west", "no", "yes"]) * 4]
    pdf.table(200, rows, ruled=False, height=14)
    assert tables(scanned(pdf)) == [rows]


def test_a_cropped_table_keeps_its_first_and_last_rows(scanned):
    pdf = Pdf(300, 124)
    pdf.table(0, ROWS, (2, 100, 200, 298), ruled=False)
    assert tables(scanned(pdf)) == [ROWS]


def test_headings_under_the_top_rule_are_the_header_however_they_are_spaced(scanned):
    pdf = Pdf()
    for y in (196, 245, 352):
        pdf.line(72, y, 420, y)
    pdf.table(196, [["", "Berth", "Tons"]], ruled=False)
    pdf.table(248, ROWS[1:], ruled=False)
    assert tables(scanned(pdf)) == [[["", "Berth", "Tons"], *ROWS[1:]]]


def test_lined_paper_adds_no_columns_to_a_table(scanned):
    pdf = Pdf()
    pdf.table(200, ROWS, (150, 260, 370, 480))
    for y in range(200, 321, 20):
        pdf.line(60, y, 560, y)
    assert tables(scanned(pdf)) == [ROWS]


@pytest.mark.parametrize("factor", [0.25, 4])
def test_a_photograph_is_laid_out_alike_at_any_size(scanned, factor):
    pdf = Pdf()
    pdf.table(pdf.paragraph(150), ROWS, height=14)
    canvas = scanned(pdf)
    usual, scaled = lay_out(canvas), lay_out(scale_canvas(canvas, factor))
    assert [block.text for block in scaled] == [PROSE, ""]
    assert cells(scaled[1]) == ROWS
    assert scaled[0].metrics.size == pytest.approx(11 * factor, abs=0.06)
    assert scaled[1].table.cells[-1].box == pytest.approx([edge * factor for edge in usual[1].table.cells[-1].box])


def test_a_crease_makes_no_figure_of_the_text_around_it(scanned):
    pdf = Pdf()
    pdf.table(200, ROWS, ruled=False)
    canvas = scanned(pdf)
    canvas.shapes = [Graphic(x, 190, x + 60, 330, filled=False, segments=9) for x in range(60, 440, 65)]
    assert [block.kind for block in lay_out(canvas)] == ["table"]


def test_the_grain_of_a_photograph_is_a_figure_and_no_table(scanned):
    pdf = Pdf()
    pdf.paragraph(150)
    for step in range(0, 121, 6):
        pdf.line(100, 300 + step, 220, 300 + step)
        pdf.line(100 + step, 300, 100 + step, 420)
    assert [block.kind for block in lay_out(scanned(pdf))] == ["paragraph", "figure"]


def test_the_rules_between_questions_make_no_table(scanned):
    pdf, expected = Pdf(), []
    pdf.line(306, 130, 306, 420)
    for left, tops in ((72, (150, 230, 330)), (316, (150, 260, 350))):
        for top in tops:
            expected.append(f"{len(expected) + 1}. {PROSE}")
            pdf.paragraph(top, expected[-1], x=left, width=224)
            pdf.line(left - 10, top - 16, left + 234, top - 16) if top > 150 else None
    assert [block.text for block in lay_out(scanned(pdf))] == expected


def test_the_answers_to_a_question_are_no_table(scanned):
    pdf = Pdf()
    pdf.text(72, 190, "Which is a prime factor of 32?")
    pdf.table(200, [["A", "2", "C", "4"], ["B", "3", "D", "5"]], (80, 110, 250, 280, 400), ruled=False)
    assert tables(scanned(pdf)) == []


def test_a_line_goes_on_across_the_blank_for_its_answer(scanned):
    pdf = Pdf()
    for y, before, after in ((200, "1.最小的质数是(", ")，它是偶数。"), (220, "2.最小的合数是(", ")，它有三个因数。")):
        pdf.text(pdf.text(72, y, before, SONG) + 50, y + 5, after, SONG)
    texts = [block.text.replace(" ", "") for block in lay_out(scanned(pdf))]
    assert texts == ["1.最小的质数是()，它是偶数。", "2.最小的合数是()，它有三个因数。"]


def test_lines_that_are_neither_level_nor_apart_are_in_doubt(scanned):
    pdf = Pdf()
    for y in (200, 224, 248):
        pdf.text(72, y, PROSE[:60])
        pdf.text(300, y + 5.5, PROSE[60:100])
    assert "order" in [block.doubt for block in lay_out(scanned(pdf))]


def slide_with_panels():
    pdf = Pdf(720, 405)
    pdf.text(40, 36, "Plans for the Harbour", "Helvetica", 28)
    for left, title in ((40, "North Quay"), (380, "South Quay")):
        pdf.text(left, 110, title, "Helvetica-Bold", 18)
        for row, point in enumerate(("Deeper berths", "New cranes", "Longer hours")):
            pdf.text(left, 140 + 28 * row, f"• {point}", "Helvetica", 18)
    return pdf


@pytest.mark.parametrize("is_scan", [False, True])
def test_a_slide_keeps_its_title_and_the_headings_of_its_panels(scanned, is_scan):
    pdf = slide_with_panels()
    blocks = finished(scanned(pdf)) if is_scan else pdf.parse().pages[0].blocks
    assert [block.kind for block in blocks] == ["title", *["heading", *["list_item"] * 3] * 2]


def test_a_byline_is_no_heading(scanned):
    pdf = Pdf()
    pdf.text(72, 160, "Tolls Rise", "Helvetica-Bold", 22)
    pdf.text(72, 184, "By Harbour Desk", "Times-Bold")
    pdf.paragraph(pdf.paragraph(204))
    assert [block.kind for block in finished(scanned(pdf))][:2] == ["title", "paragraph"]


def two_columns(pdf, gutter, top=150):
    """Sets two justified columns, and gives their text."""
    texts = []
    for left, name in ((72, "Imports"), (272 + gutter, "Exports")):
        rows = simpleSplit(f"{name} are the subject. " + f"{PROSE} " * 6, "Times-Roman", 10, 196)[:14]
        for index, row in enumerate(rows):
            spare = 200 - pdfmetrics.stringWidth(row, "Times-Roman", 10)
            pdf.text(left, top + 11 * index, row, size=10, spacing=spare / (len(row) - 1))
        texts += rows
    return " ".join(texts)


def test_a_gutter_may_be_as_narrow_as_a_space(scanned):
    pdf = Pdf()
    expected = two_columns(pdf, 20)
    canvas = scanned(pdf)
    canvas.runs = [
        run.moved_to((run.left, run.top, 286.5, run.bottom)) if run.left < 100 else run for run in canvas.runs
    ]
    assert " ".join(block.text for block in lay_out(canvas)) == expected


def test_the_last_row_of_two_columns_is_no_footer(scanned):
    pdf = Pdf()
    expected = two_columns(pdf, 20, top=620)
    canvas = scanned(pdf)
    for run in canvas.runs:
        if run.baseline > 760:
            run.style = replace(run.style, size=8.8)
    assert " ".join(block.text for block in finished(canvas) if block.kind == "paragraph") == expected


def test_a_frame_around_columns_of_prose_is_no_table(scanned):
    pdf = Pdf()
    expected = two_columns(pdf, 20)
    pdf.box(66, 136, 500, 340)
    pdf.table(340, [["Alder", "Birch", "Cedar"], ["12", "8", "4"]], (66, 200, 350, 500))
    assert expected in " ".join(block.text for block in lay_out(scanned(pdf)))


def test_an_equation_beside_a_drawing_is_not_its_label(scanned):
    pdf = Pdf()
    pdf.paragraph(150)
    pdf.text(226, 260, "x + 2 y = 14 z")
    canvas = scanned(pdf)
    canvas.runs[-1].formula = SimpleNamespace(latex="x + 2y = 14z")
    canvas.shapes = [Graphic(x, 220, x + 70, 320, filled=False, segments=200) for x in (80, 150)]
    assert [block.text for block in lay_out(canvas) if block.kind == "figure"] == [""]


def test_the_answers_to_questions_read_across(scanned):
    pdf, expected = Pdf(), []
    for number in range(3):
        top = 150 + 60 * number
        expected.append(f"{number + 1}. Which berth is free?")
        pdf.text(72, top, expected[-1])
        for index, letter in enumerate("ABCD"):
            expected.append(f"{letter}. the one that lies beside the north quay")
            pdf.text(84 + 230 * (index % 2), top + 16 + 16 * (index // 2), expected[-1])
    assert " ".join(block.text for block in lay_out(scanned(pdf))) == " ".join(expected)


def test_a_slide_of_points_has_its_first_as_title_and_its_small_ones_are_no_labels(scanned):
    pdf = Pdf(720, 540)
    pdf.text(40, 90, "• Harbour Plans", "Helvetica-Bold", 24.2)
    for row in range(6):
        pdf.text(70, 130 + 30 * row, "• the north quay will be dredged and widened this year", "Helvetica", 24.2)
    for row, dash in enumerate("–-–"):
        pdf.text(110, 320 + 36 * row, f"{dash} Longer hours on all holidays.", "Helvetica", 19)
    canvas = scanned(pdf)
    assert len(find_body_text(runs_to_lines(canvas.runs), 24.2)) >= 9
    title, *blocks = finished(canvas)
    assert title.kind in ("title", "heading")
    assert [block.level for block in blocks if block.kind == "list_item"] == [1] * 6 + [2] * 3
