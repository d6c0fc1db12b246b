"""Packages import each other in the order that docs/architecture.md gives, never in a circle."""

import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from wellkept import Memory

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src/wellkept"


def imports(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("wellkept._"):
            yield node.module.split(".")[1]


def test_no_package_imports_a_later_one():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    order = re.findall(r"`(_\w+)`", " ".join(re.findall(r"(?m)^\| (.*?) \|", page)))
    assert set(order) == {path.stem for path in SOURCE.glob("_[a-z]*")}
    backwards = [
        (str(file.relative_to(SOURCE)), imported)
        for place, package in enumerate(order)
        for file in (*SOURCE.glob(f"{package}.py"), *SOURCE.glob(f"{package}/**/*.py"))
        for imported in imports(file)
        if order.index(imported) > place
    ]
    assert backwards == []


def require_no_circle(code_by_module):
    """Imports inside functions and under `TYPE_CHECKING` count too."""
    order = graphlib.TopologicalSorter()
    for module, code in code_by_module.items():
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.Import):
                order.add(module, *(alias.name for alias in node.names))
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    submodule = f"{node.module}.{alias.name}"
                    order.add(module, submodule if submodule in code_by_module else node.module)
    order.prepare()


def test_no_modules_import_each_other_in_a_circle():
    with pytest.raises(graphlib.CycleError):
        require_no_circle({"p.a": "from p import b", "p.b": "def f():\n    from p.a import x"})

    def name(file):
        dotted = ".".join(file.relative_to(SOURCE.parent).with_suffix("").parts)
        return dotted.removesuffix(".__init__")

    require_no_circle({name(file): file.read_text("utf-8") for file in SOURCE.rglob("*.py")})


def loaded_by(code, *packages):
    code = f"import sys; {code}; print(*{set(packages)} & sys.modules.keys())"
    return subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_registering_the_kinds_loads_neither_pydantic_nor_the_server():
    assert loaded_by("from wellkept import Memory", "pydantic", "fastapi", "mcp") == []


def test_an_everyday_command_loads_only_what_it_needs(tmp_path):
    with Memory(tmp_path / "memory.db") as memory:
        memory.user("me").remember("Keeps bees")
        memory.flush()  # which downloads the model, if need be
    unneeded = {
        "asyncio",
        "rich",
        "pydantic",
        "wellkept._cli.transfer",
        "huggingface_hub.file_download",
    }
    command = [sys.executable, "-X", "importtime", "-m", "wellkept", "context", "Do I keep bees?"]
    ran = subprocess.run([*command, "--db", tmp_path / "memory.db"], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "Keeps bees" in ran.stdout
    assert loaded & {*unneeded, "onnxruntime"} == {"onnxruntime"}


def test_the_library_loads_at_the_first_use_of_a_name():
    assert loaded_by("import wellkept; wellkept.__version__", "numpy") == []
    for use in ("wellkept.errors.NotFound", "wellkept.Settings(disabled_stores={'goals'})"):
        assert loaded_by(f"import wellkept; {use}", "numpy") == ["numpy"]
