"""The examples in the README and the docs run, and the docs leave nothing out."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from wellkept import Settings
from wellkept._cli.app import app

ROOT = Path(__file__).resolve().parent.parent
INDEX = ROOT / "docs" / "README.md"
TUTORIAL = ROOT / "docs" / "tutorial.md"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_EXAMPLE = re.compile(r"(<!-- not run -->\n)?^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def read(page):
    return page.read_text(encoding="utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    return _EXAMPLE.findall(read(page))


def run_examples(page, folder):
    """Run a page's blocks as one program, and return what it prints."""
    for _, code in examples(page):
        compile(code, page.name, "exec")
    script = folder / "example.py"
    script.write_text("\n".join(code for skip, code in examples(page) if not skip), "utf-8")
    result = subprocess.run(
        [sys.executable, script], cwd=folder, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def prose(page):
    return re.sub(r"```.*?```", "", read(page), flags=re.DOTALL)


def links(page):
    """The file and the anchor, which may be empty, of each relative link."""
    found = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page) and page != TUTORIAL], ids=name_of
)
def test_examples_run(page, tmp_path):
    run_examples(page, tmp_path)


def test_the_tutorial_prints_what_it_shows(tmp_path):
    def without_ids_and_dates(text):
        return re.sub(r"\[[a-z]{12}\] \d{4}-\d\d-\d\d", "[id] date", text)

    shown = "".join(re.findall(r"^```text\n(.*?)^```", read(TUTORIAL), re.DOTALL | re.MULTILINE))
    assert without_ids_and_dates(run_examples(TUTORIAL, tmp_path)) == without_ids_and_dates(shown)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=name_of)
def test_links_lead_somewhere(page):
    broken = [
        (file, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_every_page_is_reached_from_the_index():
    assert (INDEX, "") in links(ROOT / "README.md")
    listed = {file for file, _ in links(INDEX)}
    assert set(PAGES) - listed == {ROOT / "README.md", INDEX}


def test_every_setting_and_command_is_documented():
    def missing(names, page):
        text = read(ROOT / page)
        return [name for name in names if f"`{name}`" not in text]

    assert missing(vars(Settings()), "docs/settings.md") == []
    assert missing(get_command(app).commands, "docs/cli.md") == []
