"""Graphs in memory, as NumPy arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import UsageError

Role = Literal["feature", "label", "flag_label", "weight", "attribute", "type"]
Level = Literal["node", "graph", "edge", "pair"]


def whole_numbers(name: str, values: ArrayLike, dtype: type[np.signedinteger[Any]]) -> NDArray[Any]:
    """Refuses what a plain cast would round or wrap."""
    given = np.asarray(values)
    if given.ndim != 1 or (given.size > 0 and given.dtype.kind not in "iu"):
        raise UsageError(f"{name} holds {given.dtype} of shape {given.shape}; expected a list of integers")
    result = np.ascontiguousarray(given, dtype)
    if given.dtype != dtype and not np.array_equal(result, given):
        raise UsageError(f"{name} holds a number that does not fit {result.dtype}")
    return result


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, (float, np.floating)) and bool(np.isnan(value)))


def category_name(value: object) -> str:
    """As napgnn's readers spell it, so that 1.0 and 1 are one category."""
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, (float, np.floating)) and float(value).is_integer():
        return str(int(value))
    return str(value)


@dataclass(eq=False)
class Column:
    """A value for each node, edge or graph.

    `values` is [rows, width] numbers, where NaN is missing. With `categories` it is [rows] indices into
    those, where -1 is missing.
    """

    values: NDArray[Any]
    role: Role = "feature"
    categories: list[str] | None = None
    role_is_guess: bool = False
    """The file did not state the role, so training may still take dates and amounts as inputs."""

    @staticmethod
    def of_categories(values: ArrayLike, role: Role = "feature") -> Column:
        """From each row's category: text or a number. None, NaN and "" are missing."""
        given = np.asarray(values, object if isinstance(values, (list, tuple)) else None)
        if given.ndim != 1:
            raise UsageError(f"the categories have the shape {given.shape}; expected one for each row")
        if given.dtype == object:
            distinct, inverse = given, np.arange(len(given))
        else:
            distinct, inverse = np.unique(given, return_inverse=True)
        names = ["" if is_missing(value) else category_name(value) for value in distinct]
        categories = sorted(set(names) - {""})
        if all(name.removeprefix("-").isdecimal() for name in categories):
            categories.sort(key=int)
        code_of = {name: code for code, name in enumerate(categories)}
        return Column(
            np.array([code_of.get(name, -1) for name in names], np.int32)[inverse], role, categories
        )


def label_column(values: ArrayLike) -> Column:
    """Text is classes. Numbers follow the library's one rule, and a doubtful label becomes an attribute."""
    given = np.asarray(values)
    if given.ndim == 1:
        given = given[:, np.newaxis]
    if given.ndim != 2 or given.size == 0:
        raise UsageError(f"the labels have the shape {given.shape}; expected one row for each node or graph")
    if given.shape[1] == 1 and given.dtype.kind not in "iuf":
        return Column.of_categories(given[:, 0], "label")
    return Column(*_core.label_of(np.ascontiguousarray(given, np.float64), given.dtype.kind != "f")[1:])


@dataclass(eq=False)
class Split:
    """The indices of the nodes, or graphs, in each part."""

    train: NDArray[Any]
    val: NDArray[Any]
    test: NDArray[Any]
    level: Level = "node"


@dataclass(eq=False, repr=False)
class Dataset:
    """One graph or many. Graph g has nodes node_offsets[g] up to node_offsets[g + 1], and edges alike."""

    node_offsets: NDArray[Any]
    edge_offsets: NDArray[Any]
    src: NDArray[Any]
    dst: NDArray[Any]
    directed: bool = True
    node_columns: dict[str, Column] = field(default_factory=dict)
    edge_columns: dict[str, Column] = field(default_factory=dict)
    graph_columns: dict[str, Column] = field(default_factory=dict)
    node_ids: Sequence[str] = ()
    graph_ids: Sequence[str] = ()
    splits: list[Split] = field(default_factory=list)
    source: str = "graph"
    settings: dict[str, str] = field(default_factory=dict)
    """The options with which it was read, which a model keeps."""
    text_ids: bool = False
    """The ids came as text, so a table of predictions keeps them so even if they look like integers."""

    @staticmethod
    def from_edges(
        num_nodes: int,
        src: ArrayLike,
        dst: ArrayLike,
        *,
        x: ArrayLike | None = None,
        y: ArrayLike | None = None,
        weight: ArrayLike | None = None,
        directed: bool = True,
    ) -> Dataset:
        """One graph, with features `x` and labels `y` of its nodes."""
        senders, receivers = whole_numbers("src", src, np.int32), whole_numbers("dst", dst, np.int32)
        data = Dataset(np.array([0, num_nodes]), np.array([0, len(senders)]), senders, receivers, directed)
        if x is not None:
            data.node_columns["x"] = Column(np.asarray(x))
        if y is not None:
            data.node_columns["y"] = label_column(y)
        if weight is not None:
            data.edge_columns["weight"] = Column(np.asarray(weight), "weight")
        return data

    @property
    def num_graphs(self) -> int:
        return len(self.node_offsets) - 1

    @property
    def num_nodes(self) -> int:
        return int(self.node_offsets[-1])

    @property
    def num_edges(self) -> int:
        return len(self.src)

    def __repr__(self) -> str:
        columns = [f"{unit}_columns={list(named)}" for unit, named in columns_by_unit(self).items() if named]
        counts = [f"graphs={self.num_graphs}", f"nodes={self.num_nodes}", f"edges={self.num_edges}"]
        return f"Dataset({', '.join(counts + columns)})"


def columns_by_unit(data: Dataset) -> dict[str, dict[str, Column]]:
    return {"node": data.node_columns, "edge": data.edge_columns, "graph": data.graph_columns}


def types_of(columns: dict[str, Column]) -> NDArray[np.str_] | None:
    """Each row's type or relation, if there is a column of them."""
    for column in columns.values():
        if column.role == "type" and column.categories is not None:
            return np.array([*column.categories, ""]).take(column.values)
    return None


def own_ids(data: Dataset) -> Sequence[str]:
    """The nodes' ids within their types."""
    types = types_of(data.node_columns)
    if types is None or len(data.node_ids) == 0:
        return data.node_ids
    return [str(one).removeprefix(f"{kind}:") for one, kind in zip(data.node_ids, types, strict=True)]


def add_native_column(native: _core.Dataset, unit: str, name: str, column: Column) -> None:
    if not isinstance(column, Column):
        raise TypeError(f"the {unit} column {name!r} is a {type(column).__name__}; expected a napgnn.Column")
    if column.categories is not None:
        codes = whole_numbers(f"the column {name!r}", column.values, np.int32)
        return native.add_codes(unit, name, column.role, codes, [str(one) for one in column.categories])
    values = np.asarray(column.values)
    if values.ndim == 1:
        values = values[:, np.newaxis]
    if values.ndim != 2 or values.shape[1] == 0 or values.dtype.kind not in "biuf":
        raise UsageError(
            f"the column {name!r} holds {values.dtype} of shape {values.shape}; expected rows of numbers"
        )
    if np.can_cast(values.dtype, np.float32):
        return native.add_floats(unit, name, column.role, np.ascontiguousarray(values, np.float32))
    return native.add_doubles(unit, name, column.role, np.ascontiguousarray(values, np.float64))


def to_native(data: Dataset) -> _core.Dataset:
    """It borrows contiguous float32 features of nodes, and copies the rest."""
    if not isinstance(data, Dataset):
        raise TypeError(
            f"expected a napgnn.Dataset, not {type(data).__name__}; see from_networkx and from_pyg"
        )
    native = _core.Dataset(
        data.source,
        whole_numbers("node_offsets", data.node_offsets, np.int64),
        whole_numbers("edge_offsets", data.edge_offsets, np.int64),
        whole_numbers("src", data.src, np.int32),
        whole_numbers("dst", data.dst, np.int32),
        bool(data.directed),
        [str(one) for one in data.node_ids],
        [str(one) for one in data.graph_ids],
        data.settings,
    )
    for unit, columns in columns_by_unit(data).items():
        for name, column in columns.items():
            add_native_column(native, unit, name, column)
            native.mark_last(unit, column.role_is_guess)
    for split in data.splits:
        if split.level not in ("node", "graph"):
            raise UsageError(
                "a Split is of nodes or graphs; edges are divided by a column of theirs called split"
            )
        parts = [
            np.sort(whole_numbers("a split", part, np.int64)) for part in (split.train, split.val, split.test)
        ]
        native.add_split(*parts, split.level == "graph")
    return native
