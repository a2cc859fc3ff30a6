from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._dataset import Dataset, Level, to_native
from ._errors import UsageError
from ._options import Path, warn_of

Answer = Literal["class", "labels", "numbers"]
LEVELS: tuple[Level, ...] = ("node", "graph")
ANSWERS: tuple[Answer, ...] = ("class", "labels", "numbers")


@dataclass(frozen=True, eq=False)
class Prediction:
    """A row for each node, or each graph."""

    values: NDArray[np.float32]
    """The probability of each class or label, or numbers in the label's units."""
    classes: NDArray[np.int32] | None
    """The predicted class, as an index into Model.classes. With a rare class it follows Model.threshold."""
    ids: Sequence[str] = ()
    """Those of the rows. Empty means 0, 1, 2 ..."""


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
        """Warns of missing values, unseen categories, and numbers far outside those of training."""
        values, classes, notes = self._native.predict(to_native(data))
        warn_of(notes)
        ids = data.node_ids if self.level == "node" else data.graph_ids
        return Prediction(values, classes if self.answer == "class" else None, ids)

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
    def threshold(self) -> float:
        """For two classes or many labels: the probability above which one is predicted."""
        return self._native.threshold()

    @property
    def positive_class(self) -> int:
        """Of two classes, the index of the one that the threshold is for."""
        return self._native.positive_class()

    @property
    def node_inputs(self) -> list[InputColumn]:
        return [InputColumn(name, width, names or None) for name, width, names in self._native.node_inputs()]

    @property
    def edge_inputs(self) -> list[InputColumn]:
        return [InputColumn(name, width, names or None) for name, width, names in self._native.edge_inputs()]
