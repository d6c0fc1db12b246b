"""The content of a web page as Markdown, without what surrounds it."""

import re
import warnings

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from markdownify import ATX, MarkdownConverter

from wellkept.errors import InvalidInput, LimitExceeded

MOST_BYTES = 32 * 2**20

_NOT_CONTENT = [
    *("title", "script", "style", "noscript", "template", "svg", "iframe", "object", "canvas"),
    *("nav", "dialog", "select", "video", "audio"),
]
_NOT_CONTENT_ROLES = ("navigation", "search", "banner", "dialog", "alertdialog", "menu")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", flags=re.IGNORECASE)
_TO_A_FRAGMENT = re.compile("^[^:#]*#")
_NUMBER = re.compile(r"[0-9]{1,6}\Z")  # markdownify fails on a `colspan` or `start` like "²"
_TABLE_PARTS = ["table", "thead", "tbody", "tfoot", "tr", "td", "th"]
_LONGEST_BOLD_HEADING = 80
_LONGEST_CELL = 1500
_DEEPEST = 500  # elements in one another, which is more than markdownify has the stack for
_LONGEST_NUMBERED_LIST = 500
_MOST_HEAD_ROWS = 10
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n)+")


def to_markdown(content: bytes, encoding: str | None) -> str:
    if len(content) > MOST_BYTES:
        raise LimitExceeded(f"It is a web page of more than {MOST_BYTES:,} bytes.")
    page = parse(content, encoding)
    title = " ".join(page.title.get_text().split()) if page.title else ""
    for tag in page.find_all(_is_not_content):
        _replace(tag, "")
    main = page.find_all("main") or page.find_all(role="main")
    body = main[0] if len(main) == 1 and main[0].get_text(strip=True) else page
    text = markdown_of(body, links=False)
    return f"# {title}\n\n{text}" if text and title and not body.find("h1") else text


def parse(content: bytes | str, encoding: str | None = None) -> BeautifulSoup:
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        page = BeautifulSoup(content, "lxml", from_encoding=encoding)
    level: list[Tag] = [page]
    for _ in range(_DEEPEST):
        level = [child for tag in level for child in tag.children if isinstance(child, Tag)]
    if level:
        raise InvalidInput("It is nested too deeply.")
    return page


def markdown_of(body: Tag, *, links: bool) -> str:
    _drop_pointers(body)
    for tag in body.find_all(["td", "th", "ol"]):
        tag.attrs = {name: value for name, value in tag.attrs.items() if _NUMBER.match(str(value))}
    for numbered in body.find_all("ol"):
        _number_if_long(numbered)
    for image in body.find_all("img"):
        _replace(image, f" {image.get('alt') or ''} ")
    for head in body.find_all("thead"):  # one left open takes all rows, and markdownify crawls
        head.name = "tbody" if len(head.find_all("tr")) > _MOST_HEAD_ROWS else "thead"
    for table in body.find_all("table"):
        if _is_for_layout(table):
            _dissolve(table)
    for paragraph in body.find_all("p"):
        paragraph.name = "h6" if _is_a_bold_heading(paragraph) else "p"
    for link in body.find_all("a"):
        if not (links and str(link.get("href")).startswith(("http://", "https://"))):
            link.name = "span"
    converter = MarkdownConverter(
        heading_style=ATX,
        bullets="-",
        strip=["b", "strong", "i", "em"],
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
        wrap=True,  # with no width, it joins the lines of a paragraph
        wrap_width=None,
    )
    text = _BLANK_LINES.sub("\n\n", converter.convert_soup(body)).strip()
    return text and f"{text}\n"


def _replace(tag: Tag, text: str) -> None:
    """In place, since taking a tag out searches all its siblings."""
    tag.name, tag.attrs, tag.string = "span", {}, text


def _is_not_content(tag: Tag) -> bool:
    if tag.name in ("html", "body"):  # a script may reveal the page once it has loaded
        return False
    is_hidden = tag.has_attr("hidden") or _HIDDEN.search(str(tag.get("style", "")))
    is_unopened = tag.get("role") == "tabpanel" or tag.get("hidden") == "until-found"
    is_furniture = tag.name in _NOT_CONTENT or tag.get("role") in _NOT_CONTENT_ROLES
    return is_furniture or bool(is_hidden and not is_unopened)


def _drop_pointers(body: Tag) -> None:
    """The signs beside headings, and the entries of a table of contents."""
    for link in body.find_all("a", href=_TO_A_FRAGMENT):
        if not any(map(str.isalnum, link.get_text())):
            link.clear()
    for block in body.find_all(["li", "p", "dt"]):
        if first := block.find("a", href=_TO_A_FRAGMENT):
            own = (part for part in block.children if getattr(part, "name", "") not in ("ul", "ol"))
            if "".join(part.get_text(strip=True) for part in own) == first.get_text(strip=True):
                first.clear()


def _number_if_long(numbered: Tag) -> None:
    """For each item, markdownify counts all those before it."""
    items = numbered.find_all("li", recursive=False)
    if len(items) > _LONGEST_NUMBERED_LIST:
        numbered.name = "div"
        for number, item in enumerate(items, start=int(str(numbered.get("start", "1")))):
            item.name = "div"
            item.insert(0, f"{number}. ")


def _dissolve(table: Tag) -> None:
    """The tables inside it stay."""
    waiting = [table]
    while waiting:
        tag = waiting.pop()
        tag.name = "div" if tag.name in _TABLE_PARTS else tag.name
        waiting += [tag for tag in tag.children if isinstance(tag, Tag) and tag.name != "table"]


def _is_for_layout(table: Tag) -> bool:
    """Markdown would put all that a cell holds on one line."""
    if table.get("role") == "presentation" or table.find(["table", "h1", "h2", "h3", "pre"]):
        return True
    rows = [row.find_all(["td", "th"]) for row in table.find_all("tr")]
    is_long = any(len(cell.get_text()) > _LONGEST_CELL for row in rows for cell in row)
    return is_long or all(len(row) < 2 for row in rows)


def _is_a_bold_heading(paragraph: Tag) -> bool:
    """Many authors make a heading by hand."""
    bold = "".join(part.get_text(strip=True) for part in paragraph.find_all(["b", "strong"]))
    return (
        0 < len(bold) <= _LONGEST_BOLD_HEADING
        and bold == paragraph.get_text(strip=True)
        and not bold.endswith((".", "!", ","))
        and not paragraph.find_parent(["td", "th", "li", "blockquote"])
    )
