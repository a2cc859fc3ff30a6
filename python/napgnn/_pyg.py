"""To and from PyTorch Geometric, which is imported only when it is needed."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._dataset import Column, Dataset, label_column, types_of, whole_numbers
from ._errors import UsageError
from ._hetero import from_hetero, to_hetero
from ._pyg_arrays import PARTS, features_of, label_of, masks_of, splits_of


def joined(graphs: list[Any], key: str) -> NDArray[Any] | None:
    """One graph's tensor is not copied."""
    tensors: list[Any] = [getattr(graph, key, None) for graph in graphs]
    if all(tensor is None for tensor in tensors):
        return None
    if any(tensor is None for tensor in tensors):
        raise UsageError(f"only some of the graphs have {key}")
    arrays = [np.atleast_1d(one.detach().cpu().numpy() if hasattr(one, "detach") else one) for one in tensors]
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def with_edge_index(graph: Any) -> Any:
    """A copy that lists the edges of `adj_t` or `adj`, whose values are weights or features."""
    key = next((key for key in ("adj_t", "adj") if getattr(graph, key, None) is not None), None)
    if key is None or graph.edge_index is not None:
        return graph
    import torch

    matrix = graph[key]
    if isinstance(matrix, torch.Tensor):
        entries = (
            matrix.to_sparse(2) if matrix.layout == torch.strided else matrix.to_sparse_coo()
        ).coalesce()
        (rows, columns), values = entries.indices(), entries.values()
    else:
        rows, columns, values = matrix.coo()  # torch_sparse's SparseTensor.
    listed = copy.copy(graph)
    listed.num_nodes = matrix.size(0)
    listed.edge_index = torch.stack([columns, rows] if key == "adj_t" else [rows, columns])
    if values is not None and values.dim() > 1:
        listed.edge_attr = values
    elif values is not None and not bool((values == 1).all()):
        listed.edge_weight = values
    return listed


def from_pyg(graphs: Any) -> Dataset:
    """From a Data, a Batch, many Data, or a HeteroData. docs/python.md lists what it takes."""
    if hasattr(graphs, "edge_types") and hasattr(graphs, "node_stores"):
        return from_hetero(graphs)
    if hasattr(graphs, "to_data_list"):
        graphs = graphs.to_data_list()
    members = [graphs] if hasattr(graphs, "edge_index") and hasattr(graphs, "stores") else list(graphs)
    if not members:
        raise UsageError("there are no graphs")
    members = [with_edge_index(graph) for graph in members]
    node_offsets = np.cumsum([0, *(graph.num_nodes for graph in members)])
    edges = [
        np.zeros((2, 0), np.int64) if graph.edge_index is None else graph.edge_index.cpu().numpy() + first
        for graph, first in zip(members, node_offsets, strict=False)
    ]
    src, dst = (whole_numbers("edge_index", row, np.int32) for row in np.concatenate(edges, 1))
    data = Dataset(node_offsets, np.cumsum([0, *(part.shape[1] for part in edges)]), src, dst)
    if (x := joined(members, "x")) is not None:
        data.node_columns["x"] = Column(x)
    if (features := joined(members, "edge_attr")) is not None:
        data.edge_columns["x"] = Column(features)
    if (weights := joined(members, "edge_weight")) is not None:
        data.edge_columns["weight"] = Column(weights, "weight")
    if (y := joined(members, "y")) is not None:
        (data.node_columns if len(y) == data.num_nodes else data.graph_columns)["y"] = label_column(y)
    masks = [joined(members, f"{part}_mask") for part in PARTS]
    if masks[0] is not None:
        data.splits = splits_of(masks)
    return data


def to_pyg(data: Dataset) -> Any:
    """A Data, a list for several graphs, or with types a HeteroData.

    Categories become one-hot, and undirected edges run both ways.
    """
    if data.num_graphs == 1 and any(
        types_of(one) is not None for one in (data.node_columns, data.edge_columns)
    ):
        return to_hetero(data)
    import torch
    from torch_geometric.data import Data

    of_nodes = {"x": features_of(data.node_columns), "y": label_of(data.node_columns)}
    of_nodes |= masks_of(data)
    weights = [
        np.asarray(one.values, np.float32).ravel()
        for one in data.edge_columns.values()
        if one.role == "weight"
    ]
    of_edges = {"edge_attr": features_of(data.edge_columns), "edge_weight": weights[0] if weights else None}
    graph_label = label_of(data.graph_columns)

    graphs = []
    for index in range(data.num_graphs):
        first, last = map(int, data.node_offsets[index : index + 2])
        rows = np.arange(data.edge_offsets[index], data.edge_offsets[index + 1])
        ends = np.stack([data.src[rows], data.dst[rows]]).astype(np.int64) - first
        if not data.directed:
            keys = ends[0] * (last - first) + ends[1]
            unlisted = ~np.isin(ends[1] * (last - first) + ends[0], keys)
            rows, ends = (
                np.concatenate([rows, rows[unlisted]]),
                np.concatenate([ends, ends[::-1, unlisted]], 1),
            )
        arrays = {key: values[first:last] for key, values in of_nodes.items() if values is not None}
        arrays |= {key: values[rows] for key, values in of_edges.items() if values is not None}
        if graph_label is not None:
            arrays["y"] = graph_label[index : index + 1]
        tensors = {key: torch.from_numpy(values) for key, values in arrays.items()}
        graphs.append(Data(edge_index=torch.from_numpy(ends), num_nodes=last - first, **tensors))
    return graphs[0] if len(graphs) == 1 else graphs
