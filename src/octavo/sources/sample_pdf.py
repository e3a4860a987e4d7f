"""A small PDF, for warming up and for checking an installation. It has a heading, a table, a formula and a picture."""

SAMPLE_WORDS = "The ferry leaves the north quay at nine."

_CONTENT = f"""BT /F1 16 Tf 20 170 Td (1 Timetable) Tj /F1 10 Tf 0 -24 Td ({SAMPLE_WORDS}) Tj
4 -34 Td (Day) Tj 100 0 Td (Boats) Tj -100 -20 Td (Monday) Tj 100 0 Td (12) Tj ET
20 86 100 20 re 120 86 100 20 re 20 106 100 20 re 120 106 100 20 re S
BT /F2 10 Tf 20 60 Td (a + b = g) Tj ET q 80 0 0 50 150 15 cm BI /W 2 /H 1 /BPC 8 /CS /G ID 0z EI Q"""
_OBJECTS = (
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
    "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 280 220] /Contents 4 0 R"
    " /Resources << /Font << /F1 5 0 R /F2 6 0 R >> >> >>",
    f"<< /Length {len(_CONTENT)} >>\nstream\n{_CONTENT}\nendstream",
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    "<< /Type /Font /Subtype /Type1 /BaseFont /Symbol >>",
)


def sample_pdf() -> bytes:
    body, places = "%PDF-1.4\n", ""
    for number, text in enumerate(_OBJECTS, 1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    size = len(_OBJECTS) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n{places}"
    return f"{body}{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n".encode()
