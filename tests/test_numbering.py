import pytest

from octavo.numbering import read_label


@pytest.mark.parametrize(
    ("text", "scheme", "path"),
    [
        ("第二编 物权", "第编", (2,)),
        ("第一千二百六十条 本法", "第条", (1260,)),
        ("第十一节 财务报告", "第节", (11,)),
        ("第 3 章 安装", "第章", (3,)),
        ("二十一、其他", "一、", (21,)),
        ("（三）支付方式", "(一)", (3,)),
        ("4、存货", "1、", (4,)),
        ("(12).其他", "(1)", (12,)),
        ("③ 减值", "①", (3,)),
        ("1.2.3 Ropes", "1.1.1", (1, 2, 3)),
        ("Item 1A. Risk Factors", "item", (1, 1)),
        ("Note 12 – Leases", "note", (12,)),
        ("ARTICLE IV", "article", (4,)),
        ("Section 2.01 Advances", "section.", (2, 1)),
        ("Chapter Three", "chapter", (3,)),
        ("Appendix B", "appendix", (2,)),
        ("xiv. Notices", "i.", (14,)),
        ("(c) charts", "(a)", (3,)),
    ],
)
def test_labels(text, scheme, path):
    reading = read_label(text).readings[0]
    assert (reading.scheme, reading.path) == (scheme, path)


def test_an_ambiguous_label_has_both_readings():
    assert {(reading.scheme, reading.path) for reading in read_label("(i) first").readings} == {
        ("(i)", (1,)),
        ("(a)", (9,)),
    }


@pytest.mark.parametrize(
    "text", ["2031 was a good year", "3.5% of dues", "Partly cloudy", "Section heads agree", "-5 degrees", "e.g. ropes"]
)
def test_text_that_has_no_label(text):
    assert read_label(text) is None
