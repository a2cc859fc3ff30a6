from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._dataset import Dataset, Level, to_native
from ._errors import UsageError
from ._options import Path, warn_of

Answer = Literal["class", "labels", "numbers"]
Table = dict[str, NDArray[Any]]
LEVELS: tuple[Level, ...] = ("node", "graph")
ANSWERS: tuple[Answer, ...] = ("class", "labels", "numbers")


def id_array(ids: Sequence[str], count: int, as_text: bool) -> NDArray[Any]:
    """Integers where they are written as such, so that they join with the user's own."""
    if len(ids) == 0:
        return np.arange(count).astype(str if as_text else np.int64)
    plain = not as_text and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", str(one)) for one in ids)
    return np.array(ids, str).astype(np.int64 if plain else str)


@dataclass(frozen=True, eq=False)
class Prediction:
    """A row for each node, or each graph."""

    values: NDArray[np.float32]
    """The probability of each class or label, or numbers in the label's units."""
    classes: NDArray[np.int32] | None
    """The predicted class, as an index into Model.classes. With a rare class it follows Model.threshold."""
    ids: Sequence[str] = ()
    """Those of the rows. Empty means 0, 1, 2 ..."""
    _make_table: Callable[[], Table] = field(default=dict, repr=False)

    @cached_property
    def table(self) -> Table:
        """The ids, `prediction` and `probability_CLASS`, for pandas.DataFrame() or polars.DataFrame()."""
        return self._make_table()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """For DuckDB, and whatever else takes an Arrow stream. It needs pyarrow."""
        import pyarrow

        return pyarrow.table(self.table).__arrow_c_stream__(requested_schema)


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
        table = partial(self._table_of, data, values, classes)
        return Prediction(values, classes if self.answer == "class" else None, ids, table)

    def _table_of(self, data: Dataset, values: NDArray[np.float32], classes: NDArray[np.int32]) -> Table:
        table: Table = {}
        if self.level == "graph" or data.num_graphs > 1:
            graphs = id_array(data.graph_ids, data.num_graphs, data.text_ids)
            table["graph"] = graphs if self.level == "graph" else graphs.repeat(np.diff(data.node_offsets))
        if self.level == "node":
            table["node"] = id_array(data.node_ids, data.num_nodes, data.text_ids)
        if self.answer == "class":
            names = self.classes
            typed = (
                np.array([False, True]) if names == ["false", "true"] else id_array(names, len(names), False)
            )
            table["prediction"] = typed[classes]
            return table | {f"probability_{name}": values[:, i] for i, name in enumerate(names)}
        ends = [""] if values.shape[1] == 1 else [f"_{i}" for i in range(values.shape[1])]
        answers = values > self.threshold if self.answer == "labels" else values
        table |= {f"prediction{end}": answers[:, i] for i, end in enumerate(ends)}
        return table | {
            f"probability{end}": values[:, i] for i, end in enumerate(ends) if self.answer == "labels"
        }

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
