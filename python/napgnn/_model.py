from __future__ import annotations

import os
import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._dataset import Dataset, Level, to_native
from ._errors import UsageError
from ._options import Path

Answer = Literal["class", "labels", "numbers"]
LEVELS: tuple[Level, ...] = ("node", "graph")
ANSWERS: tuple[Answer, ...] = ("class", "labels", "numbers")


@dataclass(frozen=True, eq=False)
class Prediction:
    """A row for each node, or each graph."""

    values: NDArray[np.float32]
    """The probability of each class or label, or numbers in the label's units."""
    classes: NDArray[np.int32] | None
    """The likeliest class, as an index into Model.classes."""


@dataclass(frozen=True)
class InputColumn:
    name: str
    width: int
    categories: list[str] | None


class Model:
    """A trained model of nodes or graphs. Any number of threads may call it at once."""

    def __init__(self, native: _core.Model) -> None:
        self._native = native

    @staticmethod
    def load(path: Path, *, device: str = "cpu", threads: int = 0) -> Model:
        """`path` is a model file, or the folder that training wrote."""
        return Model(_core.Model.load(os.fspath(path), device, threads))

    def predict(self, data: Dataset) -> Prediction:
        """Warns of missing values, and of categories that the model has not seen."""
        values, classes, notes = self._native.predict(to_native(data))
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return Prediction(values, classes if self.answer == "class" else None)

    def embed(self, data: Dataset, level: Level | None = None) -> NDArray[np.float32]:
        """A row for each node or each graph; by default, for what the model predicts for."""
        if level is not None and level not in LEVELS:
            raise UsageError(f"level is {level!r}; expected 'node' or 'graph'")
        return self._native.embed(to_native(data), (level or self.level) == "graph")

    @property
    def level(self) -> Level:
        return LEVELS[self._native.level()]

    @property
    def answer(self) -> Answer:
        return ANSWERS[self._native.answer()]

    @property
    def classes(self) -> list[str]:
        return self._native.classes()

    @property
    def node_inputs(self) -> list[InputColumn]:
        return [InputColumn(name, width, names or None) for name, width, names in self._native.node_inputs()]

    @property
    def edge_inputs(self) -> list[InputColumn]:
        return [InputColumn(name, width, names or None) for name, width, names in self._native.edge_inputs()]
