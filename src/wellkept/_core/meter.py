"""Measurements, for whoever exports them. Nothing is kept or sent unless someone listens."""

from collections.abc import Callable, Mapping

Observer = Callable[[str, float, Mapping[str, str]], None]


class Meter:
    def __init__(self) -> None:
        self.observers: list[Observer] = []

    def record(self, name: str, value: float = 1, /, **labels: str) -> None:
        for observer in self.observers:
            observer(name, value, labels)

    def tool_call(self, tool: str, tenant: str, milliseconds: float, *, succeeded: bool) -> None:
        success = str(succeeded).lower()
        self.record("tool_execution", milliseconds, tool=tool, tenant=tenant, success=success)
