"""Small PDFs with given lines on each page."""

import io

import pypdfium2


def pdf(*pages):
    """Each page is a list of lines."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for lines in pages:
        text = "BT /F 9 Tf 12 TL 40 780 Td " + "".join(f"({line}) ' " for line in lines) + "ET"
        page = "/Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources <</Font <</F 3 0 R>>>>"
        objects.append(f"<< {page} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(text)} >>\nstream\n{text}\nendstream")
    return from_objects(objects)


def from_objects(objects):
    """PDFium finds the objects without a table of their places."""
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF\n".encode()


def joined(*files):
    with pypdfium2.PdfDocument.new() as whole:
        for content in files:
            with pypdfium2.PdfDocument(content) as part:
                whole.import_pages(part)
        whole.save(saved := io.BytesIO())
    return saved.getvalue()
