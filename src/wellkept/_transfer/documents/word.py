"""A Word document as Markdown, by way of the HTML that mammoth makes of it."""

import io
import zipfile

import mammoth

from wellkept._transfer.documents import html
from wellkept.errors import InvalidInput, LimitExceeded

MOST_XML_BYTES = 32 * 2**20

_OLE = b"\xd0\xcf\x11\xe0"  # the container of encrypted documents, and of those before 2007
_ENCRYPTED_PART = "EncryptedPackage".encode("utf-16-le")
_DAMAGED = "It is not a Word document, or it is damaged or cut short."
_STYLES = "p[style-name='Title'] => h1:fresh\np[style-name='Subtitle'] => p:fresh"


def to_markdown(content: bytes) -> str:
    if content.startswith(_OLE) and _ENCRYPTED_PART in content:
        raise InvalidInput("It is an encrypted document, which needs a password. Save it without.")
    if content.startswith(_OLE):
        raise InvalidInput("It has the format of Word 97 to 2003. Save it as .docx or as PDF.")
    try:
        _require_small(content)
        converted = mammoth.convert_to_html(
            io.BytesIO(content),
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda _: {}),  # only its description
        )
    except InvalidInput:
        raise
    except Exception as error:  # mammoth has no error type, and trusts the file's structure
        raise InvalidInput(_DAMAGED) from error
    if text := html.markdown_of(html.parse(converted.value), links=True):
        return text
    raise InvalidInput("It is a Word document with no text in it. Pictures are not read.")


def _require_small(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise InvalidInput(_DAMAGED)
    size = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
    # The file says which parts are read, so one of any name may be.
    if size > MOST_XML_BYTES or any(
        part.file_size > MOST_XML_BYTES + 2 * part.compress_size for part in parts
    ):
        raise LimitExceeded(f"It unpacks to more than {MOST_XML_BYTES:,} bytes. Split it.")
