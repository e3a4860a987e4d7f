"""Formulas in whole documents, from the PDF to each output."""

import json

import pytest
from pdfs import PROSE, Pdf, blocks_of
from tex import FAMILIES, typeset

import octavo

FILLER = "The quick reader follows every line of this rather long sentence until the paragraph comes to its end."
INLINE = [
    r"x_i^2 + y' \leq \sqrt{a + b}",
    r"\frac{n}{2} \in \mathbb{R}^n",
    r"f\colon \mathcal{A} \to \mathfrak{g}",
    r"\sum_{k=1}^n \|\mathbf{v}_k\|",
    r"\{x \mid x > 0\}",
    r"\sin \theta \neq \log(1 + \alpha)",
    r"a_1, \ldots, a_n",
    r"\binom{n}{k}",
    r"\overrightarrow{AB}",
    r"1 + \overline{B}W",
    r"a \equiv b \pmod{n}",
]
DISPLAYS = [
    r"\int_0^\infty e^{-x^2}\, dx = \frac{\sqrt{\pi}}{2}",
    r"\lim_{n\to\infty}\left( 1 + \frac{1}{n} \right)^n = e",
    r"|x| = \begin{cases} x & \text{if }x \geq 0 \\ -x & \text{otherwise} \end{cases}",
    r"A = \begin{pmatrix} a & b \\ c & d \end{pmatrix}",
    r"\underbrace{a + b + c}_{n} = \widehat{xyz} + \overbrace{u + v}^{m}",
    r"\begin{aligned} y &= a + b \\ &= c \end{aligned}",
    r"\sum_{\substack{i<n \\ j<m}} a_{ij} \overset{\mathrm{def}}{=} \binom{n}{2}",
    r"X \xrightarrow{f} Y \quad \text{for all }x",
]


def formulas_of(document):
    return [span.text for block in blocks_of(document) for span in block.spans if span.math]


def unspaced(formulas):
    return [formula.replace(" ", "").replace("_{n}", "_n").replace("^{m}", "^m") for formula in formulas]


def parse(path, **options):
    return octavo.parse(path, workers=0, **options)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_paragraph_stays_whole_around_its_formulas(tmp_path, family):
    body = " ".join(rf"{FILLER} Take \mbox{{${formula}$}} here." for formula in INLINE)
    document = parse(typeset(tmp_path, body, family))
    assert unspaced(formulas_of(document)) == unspaced(INLINE)
    assert [block.kind for block in blocks_of(document)] == ["paragraph"]
    assert (document.report.characters, document.report.numbers) == (1, 1)


@pytest.mark.parametrize("family", FAMILIES)
def test_displays(tmp_path, family):
    document = parse(typeset(tmp_path, "".join(rf"{FILLER} \[ {formula} \]" for formula in DISPLAYS), family))
    assert unspaced(block.text for block in blocks_of(document, "formula")) == unspaced(DISPLAYS)
    assert document.report.doubtful_regions == []


@pytest.mark.parametrize("options", ["", "leqno", "fleqn", "twocolumn"])
def test_each_number_tags_its_own_rows(tmp_path, options):
    rows = r"\begin{align} a &= b + c \\ x^2 &= y \nonumber \\ &= z + 1 \end{align}"
    document = parse(typeset(tmp_path, f"{FILLER * 3} {rows} {FILLER * 3}", options=options))
    assert formulas_of(document) == [
        r"a = b + c \tag{1}",
        r"\begin{aligned} x^2 &= y \\ &= z + 1 \end{aligned} \tag{2}",
    ]


def test_a_formula_goes_on_across_a_line_break(tmp_path):
    line = FILLER[:66]
    body = rf"\noindent {line} $a + b =\linebreak c + d$ {line} $x \leq\linebreak 10$ holds. {FILLER}"
    assert formulas_of(parse(typeset(tmp_path, body))) == ["a + b = c + d", r"x \leq 10"]


def test_headings_lists_and_cells(tmp_path):
    body = rf"""\section{{Maps of $\mathbb{{R}}^n$ to $\alpha$}} {FILLER * 3}
        \begin{{itemize}} \item Let $x_1 > 0$. \item Let $y$ be even. \end{{itemize}}
        \begin{{tabular}}{{|l|l|}} \hline Name & Value \\ \hline Rate & $\lambda^2$ \\
        \hline Error & $10^{{-3}}$ \\ \hline
        \end{{tabular}}"""
    document = parse(typeset(tmp_path, body))
    markdown = document.to_markdown()
    assert r"# 1 Maps of $\mathbb{R}^n$ to $\alpha$" in markdown
    assert "- Let $x_1 > 0$.\n- Let *y* be even." in markdown
    assert r"| Rate | $\lambda^2$ |" in markdown
    assert "| Error | 10<sup>−3</sup> |" in markdown
    assert [entry.text for entry in document.outline] == ["1 Maps of R^n to α"]
    assert all(chunk.text.count("$") % 2 == 0 for chunk in document.chunks(40))


def test_prose_stays_prose_on_a_page_of_mathematics(tmp_path):
    body = rf"""{FILLER} With $x = y^2$ and $z < 2x$, it costs \$5 or \$6, is \emph{{a}} \emph{{very}} thin 5\,$\mu$m,
        3 $\pm$ 0.2 cm$^2$, as Smith$^{{a}}$ and Lee$^\dagger$ say of H$_2$O; run \texttt{{a = b + c}} on the $n$th."""
    assert formulas_of(parse(typeset(tmp_path, body))) == ["x = y^2", "z < 2x"]


def test_a_report_with_symbols_and_ruled_totals_has_no_formula():
    pdf = Pdf()
    pdf.paragraph(72, PROSE)
    for x, text, font in [(72, "p", "Times-Italic"), (82, "≤", "Symbol"), (92, "0.05 for TNF-", "Times-Roman")]:
        pdf.text(x, 200, text, font)
    pdf.text(157, 200, "α", "Symbol")
    pdf.text(300, 240, "1,234")
    pdf.line(300, 243, 325, 243)
    pdf.text(300, 254, "5,678")
    assert formulas_of(pdf.parse()) == []


def test_a_formula_drawn_as_an_equation_editor_draws_it():
    """All the signs come first, from the right, then the digits, then the letters."""
    pdf = Pdf()
    pdf.paragraph(72, PROSE)
    for x, y, text, font, size in [
        (292, 200, "+", "Symbol", 12),
        (260, 200, "=", "Symbol", 12),
        (302, 200, "π", "Symbol", 12),
        (281, 187, "2", "Times-Roman", 7),
        (277, 209, "3", "Times-Roman", 12),
        (275, 192, "x", "Times-Italic", 12),
        (251, 200, "y", "Times-Italic", 12),
    ]:
        pdf.text(x, y, text, font, size)
    pdf.line(272, 197, 288, 197)
    assert formulas_of(pdf.parse()) == [r"y = \frac{x^2}{3} + \pi"]


@pytest.fixture
def paper(tmp_path):
    return typeset(
        tmp_path, rf"{FILLER} Let $x < 2y$. {FILLER} \begin{{equation}} y = \frac{{x}}{{2}} \end{{equation}}"
    )


def test_a_display_keeps_its_crop_in_json_and_is_mathml_in_html(paper):
    document = parse(paper)
    (block,) = [block for block in json.loads(document.to_json())["pages"][0]["blocks"] if block["kind"] == "formula"]
    assert block["image"]
    assert block["spans"] == [{"text": r"y = \frac{x}{2} \tag{1}", "math": True}]
    assert "$$y = \\frac{x}{2} \\tag{1}$$" in document.to_markdown()
    html = document.to_html()
    assert html.count("<math") == 2
    assert "<mfrac>" in html
    assert "<mtext>(1)</mtext>" in html
    assert "<script" not in html


def test_without_math_a_formula_is_a_crop_and_plain_text(paper):
    document = parse(paper, math=False)
    assert formulas_of(document) == []
    (block,) = blocks_of(document, "formula")
    assert block.image
    assert block.text.startswith("y =")


def test_what_is_not_understood_is_reported_with_its_crop(tmp_path):
    unknown = r"x \mathrel{\mathchar\"017F} y".replace('\\"', '"')  # a tie, which has no name in a formula
    document = parse(typeset(tmp_path, rf"{FILLER} Let ${unknown}$ and $a = 2b$. {FILLER} \[ {unknown} = z \]"))
    assert formulas_of(document) == ["a = 2b"]
    assert [(region.reason, bool(region.image)) for region in document.report.doubtful_regions] == [
        ("formula", True)
    ] * 2
    assert document.report.characters == 1


def test_a_formulas_picture_is_cut_out_only_for_the_json(tmp_path):
    path = typeset(tmp_path, rf"{FILLER} \[ {DISPLAYS[0]} \]")
    for name in ("markdown", "json"):
        octavo.convert(path, tmp_path / name, output_format=list({"markdown", name}), workers=0)
    assert [len(list((tmp_path / name).rglob("*.png"))) for name in ("markdown", "json")] == [0, 1]
    assert (tmp_path / "markdown/t/t.md").read_text("utf-8") == (tmp_path / "json/t/t.md").read_text("utf-8")
