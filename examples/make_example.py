"""Writes ferry-report.pdf, a made-up report with a little of everything. Needs reportlab."""

from pathlib import Path

from reportlab.graphics.charts.barcharts import VerticalBarChart
from reportlab.graphics.shapes import Drawing
from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.platypus import BalancedColumns, PageBreak, Paragraph, Preformatted, SimpleDocTemplate, Table

pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
BODY = ParagraphStyle("body", fontName="Times-Roman", fontSize=11, leading=14, spaceAfter=8)
HEADINGS = [
    ParagraphStyle("heading", fontName="Helvetica-Bold", fontSize=size, leading=size + 4, spaceBefore=14, spaceAfter=8)
    for size in (24, 15, 12)
]
ITEM = ParagraphStyle("item", BODY, leftIndent=24, bulletIndent=8, spaceAfter=3, bulletFontName="Times-Roman")
SUBITEM = ParagraphStyle("subitem", ITEM, leftIndent=48, bulletIndent=28)
CAPTION = ParagraphStyle("caption", BODY, fontSize=9.5, spaceBefore=6)
CODE = ParagraphStyle("code", fontName="Courier", fontSize=9.5, leading=12, leftIndent=16, spaceAfter=10)
CHINESE = ParagraphStyle("chinese", BODY, fontName="STSong-Light", leading=18, firstLineIndent=22, wordWrap="CJK")

OVERVIEW = (
    "The company runs three routes between the mainland and the outer islands. This year it carried <b>412,000 "
    "passengers</b> and 61,000 vehicles, more than in any year since the north quay was rebuilt.",
    "Most of the growth came in spring and autumn, when a second daily sailing was added to the longest route. "
    "Islanders could at last reach the county hospital and be home on the same day, and the shops by the harbour "
    "began to open through the winter, which in turn gave visitors a reason to come out of season.",
    "Weather cancelled 2.1% of sailings. Fuel use fell to 38 litres for each 10<super>3</super> tonne-miles, "
    "mainly because the hulls are now cleaned <i>twice</i> a year.",
)
ACCOUNTS = [
    ["", "", "2031", "", "2030"],
    ["Fares", "$", "8,412", "$", "7,655"],
    ["Freight", "", "2,190", "", "2,034"],
    ["Fuel and crew", "", "(7,308)", "", "(7,121)"],
    ["Harbour dues", "", "(1,045)", "", "(998)"],
    ["Operating surplus", "$", "2,249", "$", "1,570"],
]


def heading(level, text):
    return Paragraph(text, HEADINGS[level])


def chart():
    bars, drawing = VerticalBarChart(), Drawing(400, 170)
    bars.x, bars.y, bars.width, bars.height, bars.data = 40, 20, 330, 135, [[296, 318, 371, 412]]
    bars.categoryAxis.categoryNames, bars.valueAxis.valueMin = ["2028", "2029", "2030", "2031"], 0
    bars.bars[0].fillColor, bars.bars.strokeColor = colors.steelblue, None
    drawing.add(bars)
    return drawing


def inspections():
    vessels = ("Fulmar", "Gannet", "Petrel", "Shearwater")
    rows = [[f"Week {week}", vessels[week % 4], f"{180 + week * 37 % 90}", f"{week % 3}"] for week in range(1, 49)]
    style = [("GRID", (0, 0), (-1, -1), 0.5, colors.grey), ("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold")]
    return Table([["Date", "Vessel", "Engine hours", "Faults"], *rows], [110] * 4, style=style, repeatRows=1)


def story():
    ruled_off = [("LINEBELOW", (1, row), (-1, row), 0.5, colors.black) for row in (0, -2)]
    return [
        heading(0, "Outer Isles Ferries: Annual Report"),
        heading(1, "1 The year"),
        BalancedColumns([Paragraph(text, BODY) for text in OVERVIEW], nCols=2, innerPadding=18),
        heading(2, "1.1 Passengers"),
        chart(),
        Paragraph("Figure 1. Passengers carried, in thousands", CAPTION),
        heading(2, "1.2 Accounts"),
        Paragraph("All amounts are in thousands of dollars.", BODY),
        Table(ACCOUNTS, [220, 20, 60, 40, 60], style=[("ALIGN", (1, 0), (-1, -1), "RIGHT"), *ruled_off]),
        PageBreak(),
        heading(1, "2 Fleet"),
        heading(2, "2.1 Before each sailing"),
        Paragraph("Check the bow door and its seals.", ITEM, bulletText="1."),
        Paragraph("Count the passengers:", ITEM, bulletText="2."),
        Paragraph("on the car deck;", SUBITEM, bulletText="(a)"),
        Paragraph("in the lounges.", SUBITEM, bulletText="(b)"),
        Paragraph("The count is logged with one command:", ParagraphStyle("after", BODY, spaceBefore=8)),
        Preformatted('for deck in car lounge; do\n    manifest add --deck "$deck"\ndone', CODE),
        heading(2, "2.2 Inspections"),
        Paragraph("Table 1. Weekly inspections", CAPTION),
        inspections(),
        heading(1, "3 Summary in Chinese"),
        Paragraph("本年度公司共运送旅客四十一万二千人次，车辆六万一千辆，均为北码头重建以来的最高水平。" * 2, CHINESE),
        Paragraph("√适用 □不适用", CHINESE),
    ]


def furniture(canvas, document):
    canvas.setFont("Helvetica", 8)
    canvas.drawString(78, A4[1] - 40, "Outer Isles Ferries")
    canvas.drawCentredString(A4[0] / 2, 36, str(document.page))


if __name__ == "__main__":
    path = str(Path(__file__).with_name("ferry-report.pdf"))
    template = SimpleDocTemplate(
        path, pagesize=A4, title="Outer Isles Ferries: Annual Report", author="", invariant=True
    )
    template.build(story(), onFirstPage=furniture, onLaterPages=furniture)
