"""Paragraphs and tables across page breaks."""

import pytest
from pdfs import CHINESE, MONO, PROSE, Pdf, blocks_of, texts_of

FULL = "The harbour office keeps a record of every vessel that uses the north quay, together with the hour at"
HEADER = ["Vessel", "Berth", "Dues"]
FIRST, SECOND = (
    [["Fulmar", "North", "1,200"], ["Gannet", "North", "950"]],
    [["Petrel", "South", "75"], ["Tern", "South", "60"]],
)


def broken(end, start, *, earlier=PROSE):
    pdf = Pdf()
    pdf.paragraph(200, earlier)
    pdf.text(72, 586, FULL)
    pdf.text(72, 600, end)
    pdf.line(72, 660, 216, 660)
    pdf.text(pdf.text(72, 672, "1", size=6) + 3, 676, "Kept since the quay was built.", size=8.5)
    pdf.page()
    pdf.paragraph(pdf.paragraph(110, start))
    return pdf.parse()


def test_a_paragraph_is_joined_past_a_footnote_and_each_part_keeps_its_page():
    document = broken(FULL, "which it arrived.")
    assert f"{FULL} {FULL} which it arrived.\n\n<sup>1</sup> Kept since" in document.to_markdown()
    assert document.pages[1].blocks[0].continues == document.pages[0].blocks[1].id


def test_a_finished_paragraph_is_not_joined():
    assert "\n\nThe next day was calm.\n\n" in broken("which it arrived.", "The next day was calm.").to_markdown()


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("consis-", "tent with it.", "consistent"),
        ("broker-", "dealer of it.", "broker-dealer"),
        ("well-", "kept log.", "well-kept"),
    ],
)
def test_hyphens_at_the_break(end, start, joined):
    document = broken(f"{FULL[:-8]} {end}", start, earlier=f"A broker-dealer came. {PROSE}")
    assert f"the {joined} " in document.to_markdown()


@pytest.mark.parametrize(("indent", "paragraphs"), [(0, 2), (22, 3)])
def test_in_chinese_the_indent_decides(indent, paragraphs):
    pdf, line = Pdf(), "港口管理处对使用北码头的每一艘船舶都作记录" * 2
    for top in (200, 600):
        pdf.text(94, top, line[:40], CHINESE)
        pdf.text(72, top + 18, line, CHINESE)
        pdf.text(72, top + 36, line[:41] + "。", CHINESE)
    pdf.page()
    pdf.text(72 + indent, 110, line[:40], CHINESE)
    pdf.text(72, 128, "记录保存十年。", CHINESE)
    assert len(pdf.parse().to_markdown().split("\n\n")) == paragraphs


def footnotes(*notes):
    """Each note stands under a short rule on a page of its own."""
    pdf = Pdf()
    for note in notes:
        pdf.paragraph(200, PROSE * 3)
        pdf.line(72, 660, 216, 660)
        pdf.text(72, 676, note, "Times-Roman" if max(note) < "\u2100" else CHINESE, size=8.5)
        pdf.page()
    return blocks_of(pdf.parse(), "footnote")


@pytest.mark.parametrize(
    "second",
    [
        *(f"{mark}节假日除外。" for mark in ("注2：", "注 2:", "注：", "②", "（2）", "2", "资料来源：")),
        *(f"{mark} Holidays are left out." for mark in ("2", "2.", "(2)", "[2]", "b)", "*", "†", "§", "¶", "Note:")),
    ],
)
def test_a_note_with_a_mark_is_not_joined_to_an_unfinished_one(second):
    notes = footnotes("注1：资料来源于港务局年报", second)
    assert [(note.text, note.continues) for note in notes] == [("注1：资料来源于港务局年报", None), (second, None)]


@pytest.mark.parametrize("rest", ["the harbour office.", "12% of all dues.", "1,200 vessels.", "2019 and after."])
def test_a_note_without_a_mark_is_the_rest_of_an_unfinished_one(rest):
    first, second = footnotes("1 The figures are those for", rest)
    assert second.continues == first.id


def test_a_listing_runs_over_the_break():
    pdf = Pdf()
    pdf.paragraph(200)
    pdf.text(72, 680, "open(gate)", MONO)
    pdf.page()
    pdf.text(72, 110, "close(gate)", MONO)
    pdf.paragraph(140)
    assert "```\nopen(gate)\nclose(gate)\n```" in pdf.parse().to_markdown()


def two_pages(first, second, lead_in=None, *, edges=(72, 220, 380, 540), ruled=True):
    pdf = Pdf()
    pdf.paragraph(200)
    pdf.table(620, first, ruled=ruled)
    pdf.page()
    if lead_in:
        pdf.text(72, 110, lead_in, "Times-Roman" if lead_in.isascii() else CHINESE)
    pdf.paragraph(pdf.table(125, second, edges, ruled=ruled) + 40)
    return pdf.parse()


def rows_of(document):
    return [table.to_rows() for table in document.tables]


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("repeated", [[HEADER], []])
def test_a_table_is_joined_and_its_repeated_header_dropped(ruled, repeated):
    assert rows_of(two_pages([HEADER, *FIRST], [*repeated, *SECOND], ruled=ruled)) == [[HEADER, *FIRST, *SECOND]]


@pytest.mark.parametrize("misread", ["Berth|", "Berth.", "'Berth"])
def test_a_repeated_header_may_have_a_stray_mark(misread):
    assert rows_of(two_pages([HEADER, *FIRST], [["Vessel", misread, "Dues"], *SECOND])) == [[HEADER, *FIRST, *SECOND]]


@pytest.mark.parametrize("lead_in", ["Table 4 (continued)", "续表"])
def test_a_continued_line_is_understood(lead_in):
    document = two_pages([HEADER, *FIRST], [HEADER, *SECOND], lead_in)
    assert rows_of(document) == [[HEADER, *FIRST, *SECOND]]
    assert texts_of(document, "header") == [lead_in]


def test_a_cut_row_is_made_whole_below_a_repeated_header():
    cut = ["Gannet", "Moved in the spring from the north\nquay to the inner basin, and then to", "950"]
    document = two_pages([HEADER, cut], [HEADER, ["", "the slipway.", ""], *SECOND])
    whole = ["Gannet", cut[1].replace("\n", " ") + " the slipway.", "950"]
    assert rows_of(document) == [[HEADER, whole, *SECOND]]
    assert [block.joiner for block in blocks_of(document, "table")] == [None, "cut_row"]


def test_a_row_with_only_a_label_is_not_a_cut_row():
    assert rows_of(two_pages([HEADER, *FIRST], [["Launches", "", ""], *SECOND])) == [
        [HEADER, *FIRST, ["Launches", "", ""], *SECOND]
    ]


def test_a_column_that_is_empty_on_the_second_page_is_kept():
    rest = [["Petrel", "", "75"], ["Tern", "", "60"], ["Skua", "", "15"]]
    assert rows_of(two_pages([HEADER, *FIRST], rest, ruled=False)) == [[HEADER, *FIRST, *rest]]


@pytest.mark.parametrize(
    "difference",
    [
        {"second": [["Vessel", "Berth", "Fines"], *SECOND]},
        {"second": [HEADER, *SECOND], "lead_in": "The launches paid these dues:"},
        {"second": SECOND, "edges": (72, 130, 460, 540)},
    ],
    ids=["one header cell", "a sentence between", "other columns"],
)
def test_look_alike_tables_stay_apart(difference):
    assert len(two_pages([HEADER, *FIRST], **difference).tables) == 2


def test_a_table_that_ends_high_on_its_page_is_a_doubt():
    pdf = Pdf()
    pdf.table(200, [HEADER, *FIRST])
    pdf.page()
    pdf.table(125, SECOND)
    document = pdf.parse()
    assert len(document.tables) == 2
    assert [finding.page for finding in document.report.doubtful_joins] == [2]


def test_an_indented_full_line_at_the_foot_of_a_page_is_not_centred():
    pdf, sentence = (
        Pdf(),
        "港务处对使用北码头的每一艘船舶均作记录，载明到港时间以及当晚分配的泊位名称和收费标准，以备查阅核对。",
    )
    for y in (560, 620, 680):
        pdf.text(111, y, sentence[:26], CHINESE, 16)
        if y < 680:
            pdf.text(79, y + 30, sentence[26:], CHINESE, 16)
    pdf.page()
    pdf.text(79, 120, sentence[26:], CHINESE, 16)
    assert pdf.parse().to_markdown().split() == [sentence] * 3


@pytest.mark.parametrize(
    ("one", "other"), [("Dues ($)", "Dues (€)"), ("Dues ($)", "Dues (%)"), ("Age < 5", "Age > 5"), ("At 1.5", "At 15")]
)
def test_a_header_with_another_sign_is_no_repeat(one, other):
    first, second = [["Vessel", "Berth", one], *FIRST], [["Vessel", "Berth", other], *SECOND]
    assert rows_of(two_pages(first, second)) == [first, second]
