from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._dataset import Dataset, Level, own_ids, to_native, types_of, whole_numbers
from ._errors import UsageError
from ._options import Path, warn_of

Answer = Literal["class", "labels", "numbers"]
Table = dict[str, NDArray[Any]]
LEVELS: tuple[Level, ...] = ("node", "graph", "edge", "pair")
ANSWERS: tuple[Answer, ...] = ("class", "labels", "numbers")


def id_array(ids: Sequence[str], count: int, as_text: bool) -> NDArray[Any]:
    """Integers where they are written as such, so that they join with the user's own."""
    if len(ids) == 0:
        return np.arange(count).astype(str if as_text else np.int64)
    plain = not as_text and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", str(one)) for one in ids)
    return np.array(ids, str).astype(np.int64 if plain else str)


def node_table(data: Dataset, name: str, nodes: NDArray[Any], type_name: str | None) -> Table:
    ids = own_ids(data)
    # Each type's ids may be of their own kind.
    chosen = (
        id_array([ids[node] for node in nodes], 0, data.text_ids)
        if len(ids) > 0
        else nodes.astype(str if data.text_ids else np.int64)
    )
    types = types_of(data.node_columns)
    return {name: chosen} if types is None or type_name is None else {name: chosen, type_name: types[nodes]}


@dataclass(frozen=True, eq=False)
class Prediction:
    """A row for each node, graph, edge or pair. A row of a type that lacks the label holds NaN."""

    values: NDArray[np.float32]
    """The probability of each class or label, or numbers in the label's units."""
    classes: NDArray[np.int32] | None
    """The predicted class, as an index into Model.classes. With a rare class it follows Model.threshold."""
    ids: Sequence[str] = ()
    """Those of the rows. Empty means 0, 1, 2 ..."""
    _make_table: Callable[[], Table] = field(default=dict, repr=False)
    src: NDArray[np.int32] | None = None
    """For edges and pairs, in place of the ids: the node at which each starts."""
    dst: NDArray[np.int32] | None = None

    @cached_property
    def table(self) -> Table:
        """The ids and the answers of the rows that have one, for pandas.DataFrame() or polars.DataFrame()."""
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
    """A trained model of nodes, graphs, edges or links. Any number of threads may call it at once."""

    def __init__(self, native: _core.Model) -> None:
        self._native = native

    @staticmethod
    def load(path: Path, *, device: str = "cpu", threads: int = 0) -> Model:
        """`path` is a model file, or the folder that training wrote."""
        return Model(_core.Model.load(os.fspath(path), device, threads))

    def predict(self, data: Dataset) -> Prediction:
        """Warns of missing values, unseen categories, and numbers far outside those of training."""
        values, classes, src, dst, notes = self._native.predict(to_native(data))
        warn_of(notes)
        table = partial(self._table_of, data, values, classes, src, dst)
        named = classes if self.answer == "class" else None
        if self.level == "edge":
            return Prediction(values, named, (), table, src, dst)
        return Prediction(values, named, data.node_ids if self.level == "node" else data.graph_ids, table)

    def score_pairs(self, data: Dataset, src: ArrayLike, dst: ArrayLike, relation: str = "") -> Prediction:
        """For a model of links: the score of a link from node src[i] to node dst[i], counted from 0."""
        ends = whole_numbers("src", src, np.int32), whole_numbers("dst", dst, np.int32)
        return self._links_of(data, self._native.score_pairs(to_native(data), *ends, relation))

    def top_k(self, data: Dataset, k: int, relation: str = "") -> Prediction:
        """For a model of links: each source's k best new links, the best first."""
        return self._links_of(data, self._native.top_k(to_native(data), k, relation))

    @staticmethod
    def _links_of(data: Dataset, found: _core._Prediction) -> Prediction:
        scores, _, src, dst, notes = found
        warn_of(notes)

        def table() -> Table:
            ends = node_table(data, "source", src, None) | node_table(data, "target", dst, None)
            return ends | {"score": scores[:, 0]}

        return Prediction(scores, None, (), table, src, dst)

    def _table_of(
        self,
        data: Dataset,
        values: NDArray[np.float32],
        classes: NDArray[np.int32],
        src: NDArray[np.int32],
        dst: NDArray[np.int32],
    ) -> Table:
        rows = np.flatnonzero(~np.isnan(values[:, 0]))
        values = values[rows]
        table: Table = {}
        if self.level == "graph" or data.num_graphs > 1:
            graphs = id_array(data.graph_ids, data.num_graphs, data.text_ids)
            nodes = src[rows] if self.level == "edge" else rows
            table["graph"] = graphs[
                rows if self.level == "graph" else np.searchsorted(data.node_offsets, nodes, "right") - 1
            ]
        if self.level == "node":
            table |= node_table(data, "node", rows, "type")
        if self.level == "edge":
            table |= node_table(data, "source", src[rows], "source_type") | node_table(
                data, "target", dst[rows], "target_type"
            )
        if self.answer == "class":
            names = self.classes
            typed = (
                np.array([False, True]) if names == ["false", "true"] else id_array(names, len(names), False)
            )
            table["prediction"] = typed[classes[rows]]
            return table | {f"probability_{name}": values[:, i] for i, name in enumerate(names)}
        ends = [""] if values.shape[1] == 1 else [f"_{i}" for i in range(values.shape[1])]
        answers = values > self.threshold if self.answer == "labels" else values
        table |= {f"prediction{end}": answers[:, i] for i, end in enumerate(ends)}
        return table | {
            f"probability{end}": values[:, i] for i, end in enumerate(ends) if self.answer == "labels"
        }

    def embed(self, data: Dataset, level: Level | None = None) -> NDArray[np.float32]:
        """A row for each node or each graph; by default the latter only for a model of graphs."""
        if level is not None and level not in LEVELS[:2]:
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
    def relations(self) -> list[str]:
        """Those whose links it predicts."""
        return self._native.relations()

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
