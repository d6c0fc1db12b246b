"""The examples in the README and the docs run, and the docs leave nothing out."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from wellkept import Settings
from wellkept._cli.app import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_EXAMPLE = re.compile(r"(<!-- not run -->\n)?^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def examples(page):
    return _EXAMPLE.findall(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", [one for one in PAGES if examples(one)], ids=lambda one: one.name)
def test_examples_run(page, tmp_path):
    for _, code in examples(page):
        compile(code, page.name, "exec")
    script = tmp_path / "example.py"
    script.write_text("\n".join(code for skip, code in examples(page) if not skip), "utf-8")
    result = subprocess.run(
        [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda one: one.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_page_setting_and_command_is_documented():
    def missing(names, page, form="`{}`"):
        text = (ROOT / page).read_text(encoding="utf-8")
        return [name for name in names if form.format(name) not in text]

    assert missing([page.name for page in PAGES[1:]], "README.md", "(docs/{}") == []
    assert missing(vars(Settings()), "docs/settings.md") == []
    assert missing(get_command(app).commands, "docs/cli.md") == []
