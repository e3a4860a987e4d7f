import pytest

from octavo.text import patterns


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("12", "12"),
        ("- 4 -", "4"),
        ("Page iv of 12", "iv"),
        ("A-12", "A-12"),
        ("Seite 4 von 9", "4"),
        ("第 4 页，共 9 页", "4"),
        ("3/10", "3"),
        ("civil", None),
        ("12 vessels", None),
        ("3.5", None),
    ],
)
def test_page_numbers(text, label):
    assert patterns.page_number(text) == label


@pytest.mark.parametrize(
    ("text", "number", "year", "amount"),
    [
        ("2024", True, True, False),
        ("2023/24", False, True, False),
        ("1200", True, False, True),
        ("2,024", True, False, True),
        ("(65)", True, False, True),
        ("FY24", False, False, False),
    ],
)
def test_a_year_is_no_amount(text, number, year, amount):
    assert (bool(patterns.is_number(text)), bool(patterns.is_year(text))) == (number, year)
    assert patterns.is_amount(text) == amount


@pytest.mark.parametrize("leader", ["........", " . . . . . ", "______", "……"])
def test_a_contents_entry_loses_its_leader(leader):
    line = f"Tides and currents{leader}14"
    assert patterns.ends_in_leader(line)
    assert patterns.split_contents_entry(patterns.without_leaders(line)) == ("Tides and currents", "14")


def test_an_ellipsis_is_no_leader():
    assert not patterns.ends_in_leader("and so on... 14")


def test_a_line_that_names_no_page_is_no_entry():
    assert patterns.split_contents_entry("Tides and currents") is None


@pytest.mark.parametrize(
    ("text", "names_table"),
    [
        ("Table 2: Dues", True),
        ("表3-1 港口费", True),
        ("Tabelle 4. Zoll", True),
        ("Fig. 7", False),
        ("图二：码头", False),
    ],
)
def test_a_caption_says_what_it_is_of(text, names_table):
    assert bool(patterns.is_caption(text)["table"]) == names_table


def test_a_sentence_about_a_table_is_no_caption():
    assert not patterns.is_caption("Table 2 shows the dues")


@pytest.mark.parametrize(
    ("text", "is_imprint"),
    [
        ("ALL RIGHTS RESERVED", True),
        ("Tides 12(3), 45-67", True),
        ("港口公司2024年年度报告", True),
        ("A diversion, in its second version", True),
        ("The hotel is unpublished", False),
        ("Berth (3)", False),
    ],
)
def test_an_imprint_is_known_by_the_start_of_a_word(text, is_imprint):
    assert patterns.has_imprint(text) == is_imprint
