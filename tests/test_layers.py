"""The packages import each other in the order that docs/architecture.md gives."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src/wellkept"


def imports(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("wellkept._"):
            yield node.module.split(".")[1]


def test_no_package_imports_a_later_one():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    order = re.findall(r"`(_\w+)`", " ".join(re.findall(r"(?m)^\| (.*?) \|", page)))
    assert set(order) == {one.stem for one in SOURCE.glob("_[a-z]*")}
    backwards = [
        (str(file.relative_to(SOURCE)), imported)
        for place, package in enumerate(order)
        for file in (*SOURCE.glob(f"{package}.py"), *SOURCE.glob(f"{package}/**/*.py"))
        for imported in imports(file)
        if order.index(imported) > place
    ]
    assert backwards == []
