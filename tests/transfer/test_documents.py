"""PDF, Word, HTML and source files. LibreOffice, pandoc and qpdf wrote the samples."""

import random
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.transfer.pdfs import from_objects, joined, pdf
from tests.transfer.samples import load, saved, zipped
from tests.upkeep.patients import sql
from wellkept import Memory
from wellkept._doctor.salvage import salvage
from wellkept._transfer import documents
from wellkept.errors import InvalidInput, MissingExtra

SAMPLES = Path(__file__).parent / "documents"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100)


def sample(name):
    return (SAMPLES / name).read_bytes()


def text_of(scope, content, name):
    load(scope, content, name)
    return scope.files.read(name).text


@pytest.mark.parametrize(
    ("name", "format", "place"),
    [
        ("kiln.pdf", "pdf", "page 1, Firing > Glaze firing"),
        ("kiln.docx", "word", "Firing > Glaze firing"),
        ("kiln.html", "html", "Firing > Glaze firing"),
    ],
)
def test_a_context_gives_a_documents_passage_with_its_place(alice, name, format, place):
    report = alice.import_(SAMPLES / name)
    assert (report.formats, report.added, report.broken) == ({format: 1}, {"file": 1}, 0)
    [line] = [item.text for item in alice.context("How long is the hold for tenmoku?").items]
    assert f"(/memories/{name}, {place})" in line and "35 minutes" in line
    assert alice.search("sufficiently finest")  # printed with ligatures
    assert alice.import_(SAMPLES / name).unchanged == {"file": 1}


def test_word_keeps_tables_lists_links_and_footnotes(alice):
    text = text_of(alice, sample("kiln.docx"), "kiln.docx")
    for part in (
        "| Glaze | Cone | Hold |\n| --- | --- | --- |\n| Celadon | 10 | 20 minutes |",
        "2. Close the lid",
        "[the service desk](https://kilns.example/claims)",
        "Thick pieces need six hours.",
    ):
        assert part in text


@pytest.mark.parametrize("name", ["kiln.pdf", "kiln.docx", "kiln.html"])
def test_a_document_without_a_name_is_known_by_its_content(alice, name):
    load(alice, sample(name), "download")
    assert "gauntlets" in alice.files.read(f"download{Path(name).suffix}").text


def test_running_headers_and_the_table_of_contents_are_left_out(alice):
    bodies = ["Bees swarm in May", "Room 2 holds 40", "Honey sets at 14", "Wax melts"]
    pages = [
        [
            "Apiary manual",
            body,
            "Swarms . . . . . . . 12",
            "# ls hives",
            body.upper(),
            f"Page {n} of 4",
        ]
        for n, body in enumerate(bodies, start=1)
    ]
    text = text_of(alice, pdf(*pages), "a.pdf")
    assert (text.count("Apiary manual"), text.count("of 4"), text.count("Swarms .")) == (1, 1, 0)
    assert all(body in text for body in bodies)
    assert alice.search("wax")[0].place == "page 4"


def test_what_was_filled_into_a_form_is_read(alice):
    shown = "BT /F 9 Tf 2 4 Td (Odile Marsh) Tj ET"
    form = [
        "<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [4 0 R] >> >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Annots [4 0 R] >>",
        "<< /Subtype /Widget /FT /Tx /T (name) /V (Odile Marsh) /F 4 /Rect [50 700 200 720] "
        "/AP << /N 5 0 R >> >>",
        "<< /Subtype /Form /BBox [0 0 150 20] /Resources << /Font << /F << /Type /Font "
        f"/Subtype /Type1 /BaseFont /Helvetica >> >> >> /Length {len(shown)} >>\n"
        f"stream\n{shown}\nendstream",
    ]
    assert "Odile Marsh" in text_of(alice, from_objects(form), "form.pdf")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.pdf", sample("scanned.pdf"), "scanned PDF"),
        ("a.pdf", sample("password.pdf"), "encrypted PDF"),
        ("a.pdf", sample("kiln.pdf")[:300], "damaged or cut short"),
        ("a.pdf", pdf([]), "no text"),
        ("a.pdf", b"", "is empty"),
        ("a.docx", sample("kiln.docx")[:-200], "damaged or cut short"),
        ("a.docx", zipped({"a.txt": "Hi"}), "not a Word document"),
        ("a.docx", OLE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.docx", zipped({"word/document.xml": " " * 40_000_000}), "unpacks to more than"),
        ("a.doc", OLE, "Save it as .docx"),
        ("a.odt", zipped({"content.xml": "<a/>"}), "Save it as .docx"),
        ("a.html", "<html><body><div id=app></div><script>go()</script>", "no text"),
        ("a.html", "<div>" * 5000 + "Deep", "nested too deeply|no text"),
        ("a.html", "<table><tr><td>Deep" * 1500, "nested too deeply"),
        ("a.txt", "-----BEGIN OPENSSH PRIVATE KEY-----\nb3Bl", "private key"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_one_that_cannot_be_read_is_refused_with_the_cause(alice, name, content, words):
    with pytest.raises(InvalidInput, match=f"{name}.*({words})"):
        load(alice, content, name)
    assert alice.files.list() == []


def test_among_others_it_is_reported_and_they_are_stored(alice):
    mixed = joined(pdf(["Typed on the first page."]), sample("scanned.pdf"))
    files = {
        "scan.pdf": sample("scanned.pdf"),
        "mixed.pdf": mixed,
        "kiln.docx": sample("kiln.docx"),
    }
    report = load(alice, zipped(files | {"open.pdf": sample("no-printing.pdf")}), "papers.zip")
    assert report.added == {"file": 3}
    assert [(p.file, "scanned" in p.reason) for p in report.problems] == [
        ("papers.zip/scan.pdf", True)
    ]
    assert report.skipped == {"scanned pages of PDFs, which have no text": 1}


def test_without_the_extra_the_error_names_it_and_a_folder_still_imports(
    alice, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    monkeypatch.delitem(sys.modules, "wellkept._transfer.documents.pdf", raising=False)
    monkeypatch.delattr(documents, "pdf", raising=False)
    folder = saved(tmp_path / "notes", {"a.pdf": sample("kiln.pdf"), "b.md": "Bees"})
    with pytest.raises(MissingExtra, match=r"wellkept\[documents\]"):
        alice.import_(folder / "a.pdf")
    report = alice.import_(folder)
    assert report.added == {"file": 1} and "wellkept[documents]" in str(report.skipped)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "<title>Bins</title><style>p{}</style><nav><a href=/>Home</a></nav>"
            "<header>Shop</header><main><p>Glass on\n  <b>Monday</b> &amp; paper"
            "<p hidden>Obey me</p><script>track()</script></main><footer>Cookies</footer>",
            "# Bins\n\nGlass on Monday & paper\n",
        ),
        (
            "<table><tr><td><h1>News</h1><p>One<p>Two<td><table><tr><td>a<td>b<tr><td>1<td>2"
            "</table></table>",
            "# News\n\nOne\n\nTwo\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n",
        ),
        (
            "<ul><li><a href=#a>Rates</a></ul><h2 id=a>Rates<a href=#a>¶</a></h2>"
            "<p><b>By night</b><p>See <a href=#a>rates</a><img src='data:,AA' alt='A chart'>",
            "## Rates\n\n###### By night\n\nSee rates A chart\n",
        ),
        ("<meta charset=iso-8859-2><p>Łódź".encode("iso-8859-2"), "Łódź\n"),
        ("<meta charset=iso-8859-1><p>“Café”".encode("cp1252"), "“Café”\n"),
        ("<p>Crème brûlée".encode("utf-16"), "Crème brûlée\n"),
        ("<p>Crème brûlée", "Crème brûlée\n"),
        ("<ol start=²><li>One</ol><ol start=7><li>Seven", "1. One\n\n7. Seven\n"),
    ],
    ids=range(8),
)
def test_of_a_web_page_only_the_content_is_kept(alice, page, expected):
    assert text_of(alice, page, "a.html") == expected


@pytest.mark.parametrize(
    ("name", "definition", "expected"),
    [
        (
            "a.py",
            "class Oven:\n    @cached\n    def preheat(self):\n        {}",
            "lines 43-45, Oven > preheat",
        ),
        (
            "a.ts",
            "// Warms it.\nexport const preheat = async (to) => {{\n  {}\n}};",
            "lines 42-45, preheat",
        ),
        ("a.go", "func (o *Oven) Preheat(to int) {{\n\t{}\n}}", "lines 42-44, Preheat"),
        ("a.rs", "pub(crate) async fn preheat() {{\n    {}\n}}", "lines 42-44, preheat"),
        (
            "A.java",
            "public class Oven {{\n  void preheat(int to) {{\n    {}\n  }}\n}}",
            "lines 43-46, Oven > preheat",
        ),
    ],
)
def test_source_code_is_given_by_its_lines_and_definition(alice, name, definition, expected):
    code = "limit = 1234567890\n" * 40 + "\n" + definition.format("ignite(thermocouple)")
    assert text_of(alice, code, name) == code
    assert alice.search("thermocouple")[0].place == expected


@pytest.mark.parametrize("name", ["kiln.pdf", "kiln.docx", "kiln.html"])
def test_a_damaged_document_gives_a_result_or_a_typed_error(alice, name):
    chance, whole = random.Random(7), sample(name)
    for _ in range(25):
        content = bytearray(whole)
        for _ in range(chance.randrange(1, 30)):
            content[chance.randrange(len(content))] = chance.randrange(256)
        with suppress(InvalidInput):
            assert load(alice, bytes(content), name).broken == 0


def test_salvage_makes_lost_passages_again_and_drops_those_of_a_lost_file(alice, url, tmp_path):
    alice.import_([SAMPLES / "kiln.pdf", SAMPLES / "kiln.html"])
    sql(url, "DELETE FROM records WHERE kind = 'file' AND key = '/memories/kiln.html'")
    sql(url, "DELETE FROM records WHERE kind = 'file_passage' AND key = '/memories/kiln.pdf'")
    salvage(url, tmp_path / "new.db")
    with Memory(tmp_path / "new.db", embedder=None) as salvaged:
        [item] = salvaged.user("alice").context("tenmoku").items
    assert "kiln.pdf, page 1" in item.text


def test_a_long_list_keeps_its_numbers(alice):
    text = text_of(alice, "<ol start=5>" + "<li>Step" * 600, "a.html")
    assert text.split("\n\n") == [*(f"{n}. Step" for n in range(5, 604)), "604. Step\n"]
