"""From Python 3.14 on, an annotation is read when it is asked for, among its class's names."""

import ast
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src/wellkept"


def names_hidden_by_a_method(code):
    classes = [one for one in ast.walk(ast.parse(code)) if isinstance(one, ast.ClassDef)]
    for cls in classes:
        methods = [n for n in cls.body if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)]
        annotations = [one.annotation for one in cls.body if isinstance(one, ast.AnnAssign)]
        for method in methods:
            arguments = [one for one in ast.walk(method.args) if isinstance(one, ast.arg)]
            annotations += [method.returns, *(one.annotation for one in arguments)]
        for node in (node for one in filter(None, annotations) for node in ast.walk(one)):
            if isinstance(node, ast.Name) and node.id in {one.name for one in methods}:
                yield node.lineno, node.id


def test_no_annotation_names_a_method_of_its_class():
    faulty = "class Store:\n    def list(self) -> list[int]: ..."
    assert list(names_hidden_by_a_method(faulty)) == [(2, "list")]
    hidden = [
        (file.name, *one)
        for file in SOURCE.rglob("*.py")
        for one in names_hidden_by_a_method(file.read_text("utf-8"))
    ]
    assert hidden == [], "Write builtins.list and the like."
