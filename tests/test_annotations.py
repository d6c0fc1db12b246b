"""From Python 3.14 on, an annotation is read when it is asked for, among its class's names."""

import ast
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src/wellkept"


def names_hidden_by_a_method(code):
    classes = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ClassDef)]
    for cls in classes:
        methods = [n for n in cls.body if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)]
        annotations = [node.annotation for node in cls.body if isinstance(node, ast.AnnAssign)]
        for method in methods:
            arguments = [node for node in ast.walk(method.args) if isinstance(node, ast.arg)]
            annotations += [method.returns, *(argument.annotation for argument in arguments)]
        for node in (
            node for annotation in filter(None, annotations) for node in ast.walk(annotation)
        ):
            if isinstance(node, ast.Name) and node.id in {method.name for method in methods}:
                yield node.lineno, node.id


def test_no_annotation_names_a_method_of_its_class():
    faulty = "class Store:\n    def list(self) -> list[int]: ..."
    assert list(names_hidden_by_a_method(faulty)) == [(2, "list")]
    hidden = [
        (file.name, *finding)
        for file in SOURCE.rglob("*.py")
        for finding in names_hidden_by_a_method(file.read_text("utf-8"))
    ]
    assert hidden == [], "Write builtins.list and the like."
