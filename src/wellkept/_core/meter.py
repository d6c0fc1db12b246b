"""Measurements, for whoever exports them. Nothing is kept or sent unless someone listens."""

from collections.abc import Callable, Mapping

Observer = Callable[[str, float, Mapping[str, str]], None]


class Meter:
    def __init__(self) -> None:
        self.observers: list[Observer] = []

    def record(self, name: str, value: float = 1, /, **labels: str) -> None:
        for observer in self.observers:
            observer(name, value, labels)
