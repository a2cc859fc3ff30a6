"""To and from NetworkX, which is imported only when it is needed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._dataset import Column, Dataset, Role, is_missing, label_column
from ._errors import UsageError


def column_of(name: str, values: list[Any], role: Role) -> Column:
    present = [value for value in values if not is_missing(value)]
    if any(isinstance(value, (str, bool, np.bool_)) for value in present):
        return Column.of_categories(values, role)
    try:
        stacked = np.array([np.ravel(value) for value in present]).reshape(len(present), -1 if present else 1)
        numbers = np.full((len(values), stacked.shape[1]), np.nan, np.result_type(stacked, np.float32))
        numbers[[not is_missing(value) for value in values]] = stacked
        if numbers.dtype.kind != "f":
            raise TypeError(numbers.dtype)
    except (TypeError, ValueError) as error:
        raise UsageError(f"the attribute {name!r} is neither text nor numbers of one length") from error
    if role != "label":
        return Column(np.nan_to_num(numbers, nan=1) if role == "weight" else numbers, role)
    return label_column(numbers)


def columns_of(
    rows: Sequence[Mapping[Any, Any]], roles: Mapping[str | None, Role], usual: Role
) -> dict[str, Column]:
    keys = dict.fromkeys(key for row in rows for key in row)
    return {
        str(key): column_of(str(key), [row.get(key) for row in rows], roles.get(key, usual)) for key in keys
    }


def from_networkx(
    graph: Any,
    *,
    label: str | None = None,
    features: Sequence[str] | None = None,
    weight: str | None = "weight",
) -> Dataset:
    """Nodes keep their order. The inputs are `features`, or every attribute but `label` and `weight`."""
    position = {node: index for index, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    ends = [[position[edge[end]] for edge in edges] for end in (0, 1)]
    data = Dataset.from_edges(len(position), *ends, directed=graph.is_directed())
    usual: Role = "feature" if features is None else "attribute"
    chosen: dict[str | None, Role] = dict.fromkeys(features or (), "feature")
    data.node_columns = columns_of(
        [row for _, row in graph.nodes(data=True)], {**chosen, label: "label"}, usual
    )
    data.edge_columns = columns_of([edge[2] for edge in edges], {**chosen, weight: "weight"}, usual)
    for name in [label, *(features or ())]:
        if (
            name is not None
            and name not in data.node_columns
            and (name == label or name not in data.edge_columns)
        ):
            raise UsageError(f"the graph has no attribute {name!r}; its nodes have {list(data.node_columns)}")
    if any(node != index for node, index in position.items()):
        data.node_ids = [str(node) for node in position]
    return data


def attributes_at(columns: Mapping[str, Column], row: int) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    for name, column in columns.items():
        value = column.values[row]
        if column.categories is not None:
            value = column.categories[value] if value >= 0 else None
        elif np.size(value) == 1:
            value = value.item()
        if not is_missing(value):
            attributes[name] = value
    return attributes


def to_networkx(data: Dataset, index: int | None = None) -> Any:
    """Graph number `index`, or the only one. It is a multigraph if it has parallel edges."""
    import networkx

    if index is None and data.num_graphs != 1:
        raise UsageError(f"the data set has {data.num_graphs} graphs; give the index of one")
    index = range(data.num_graphs)[index or 0]
    nodes = range(data.node_offsets[index], data.node_offsets[index + 1])
    names = {node: data.node_ids[node] if len(data.node_ids) else node - nodes.start for node in nodes}
    if len(set(names.values())) < len(names):
        raise UsageError("two nodes have the same id, which NetworkX would merge; clear node_ids first")
    graph = networkx.MultiDiGraph() if data.directed else networkx.MultiGraph()
    graph.graph.update(attributes_at(data.graph_columns, index))
    graph.add_nodes_from((names[node], attributes_at(data.node_columns, node)) for node in nodes)
    graph.add_edges_from(
        (names[data.src[edge]], names[data.dst[edge]], attributes_at(data.edge_columns, edge))
        for edge in range(data.edge_offsets[index], data.edge_offsets[index + 1])
    )
    simple = networkx.DiGraph(graph) if data.directed else networkx.Graph(graph)
    return simple if simple.number_of_edges() == graph.number_of_edges() else graph
