"""Training a network with one hidden layer, in numpy. Every run gives the same weights."""

import numpy as np


class Adam:
    def __init__(self, weights: dict[str, np.ndarray], decay: float):
        self.weights, self._decay, self._steps = weights, decay, 0
        self._mean = {name: np.zeros_like(array) for name, array in weights.items()}
        self._square = {name: np.zeros_like(array) for name, array in weights.items()}

    def step(self, rate: float, gradients: dict[str, np.ndarray], rows: dict | None = None) -> None:
        """A gradient whose name is in `rows` is for those rows of its array alone."""
        self._steps += 1
        rate *= (1 - 0.999**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for name, gradient in gradients.items():
            part = (rows or {}).get(name, slice(None))
            mean = self._mean[name][part] = 0.9 * self._mean[name][part] + 0.1 * gradient
            square = self._square[name][part] = (
                0.999 * self._square[name][part] + 0.001 * gradient**2
            )
            weights = self.weights[name][part]
            self.weights[name][part] = weights - rate * (
                mean / (np.sqrt(square) + 1e-8) + self._decay * weights
            )


def normal(random: np.random.Generator, scale: float, *shape: int) -> np.ndarray:
    return random.standard_normal(shape, np.float32) * np.float32(scale)


def dropout(random: np.random.Generator, share: float, shape: tuple[int, ...]) -> np.ndarray:
    """A mask that zeroes that share of the values, and scales the rest to keep the mean."""
    return (random.random(shape, np.float32) >= share) / np.float32(1 - share)


def batches(random: np.random.Generator, count: int, size: int, epochs: int):
    """Yield each batch's rows, and the share of the training that is still to come."""
    for epoch in range(epochs):
        order = random.permutation(count)
        for start in range(0, count, size):
            yield order[start : start + size], 1 - (epoch + start / count) / epochs
