"""Typed graphs to and from PyTorch Geometric's HeteroData."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._dataset import Column, Dataset, label_column, types_of, whole_numbers
from ._errors import UsageError
from ._pyg_arrays import PARTS, features_of, label_of, masks_of, splits_of

INPUTS = ("x", "edge_attr", "edge_weight")
LABELS = ("y", "edge_label")
MASKS = tuple(f"{part}_mask" for part in PARTS)


def padded(values: NDArray[Any], rows: slice, total: int, gap: float) -> NDArray[Any]:
    whole = np.full((total, *values.shape[1:]), gap, values.dtype)
    whole[rows] = values
    return whole


def column_of(key: str, values: NDArray[Any], may_be_label: bool, rows: slice, total: int) -> Column:
    column = (
        label_column(values)
        if key in LABELS and may_be_label
        else Column(values, "feature" if key in INPUTS else "attribute")
    )
    if column.categories is not None:
        return replace(column, values=padded(column.values, rows, total, -1))
    return replace(
        column,
        values=padded(column.values.astype(np.result_type(column.values, np.float32)), rows, total, np.nan),
    )


def gather(
    stores: dict[str, Any], sizes: list[int], type_name: str, may_be_label: bool
) -> tuple[dict[str, Column], list[NDArray[Any] | None]]:
    """The columns of all node types, or all relations, under TYPE.KEY; and their masks."""
    total = sum(sizes)
    columns = {
        type_name: Column(np.repeat(np.arange(len(sizes), dtype=np.int32), sizes), "type", list(stores))
    }
    masks: list[NDArray[Any] | None] = [None] * len(MASKS)
    for (name, store), first, size in zip(stores.items(), np.cumsum([0, *sizes]), sizes, strict=False):
        rows = slice(first, first + size)
        for key, value in store.items():
            if key in ("edge_index", "num_nodes"):
                continue
            fits = hasattr(value, "detach") and value.dim() in (1, 2) and len(value) == size
            if not fits or (key == "edge_label" and "edge_label_index" in store):
                warnings.warn(
                    f"{name}: left out: {key}, which is not a row of numbers for each of them", stacklevel=4
                )
                continue
            values = value.detach().cpu().numpy()
            if key in MASKS:
                mask, before = padded(values.astype(bool), rows, total, False), masks[MASKS.index(key)]
                masks[MASKS.index(key)] = mask if before is None else mask | before
                continue
            column = columns[f"{name}.{key}"] = column_of(key, values, may_be_label, rows, total)
            may_be_label = may_be_label and column.role not in ("label", "flag_label")
    return columns, masks


def from_hetero(graph: Any) -> Dataset:
    sizes = [store.num_nodes for store in graph.node_stores]
    if None in sizes or not graph.edge_types or any("edge_index" not in store for store in graph.edge_stores):
        raise UsageError(
            "a HeteroData needs relations with an edge_index each, and x or num_nodes for each node type"
        )
    firsts = dict(zip(graph.node_types, np.cumsum([0, *sizes]), strict=False))
    plain_names = [name for _, name, _ in graph.edge_types]
    relations, edges = {}, []
    for key in graph.edge_types:
        relations[key[1] if plain_names.count(key[1]) == 1 else "__".join(key)] = graph[key]
        ends = graph[key].edge_index.cpu().numpy()
        for end, kind in zip(ends, (key[0], key[2]), strict=True):
            if kind not in firsts or (
                end.size > 0 and not 0 <= end.min() <= end.max() < graph[kind].num_nodes
            ):
                raise UsageError(f"the relation {key} names a node that the type {kind!r} does not have")
        edges.append(ends + [[firsts[key[0]]], [firsts[key[2]]]])
    src, dst = (whole_numbers("edge_index", row, np.int32) for row in np.concatenate(edges, 1))
    data = Dataset.from_edges(sum(sizes), src, dst)
    data.node_ids = [
        f"{kind}:{i}" for kind, size in zip(graph.node_types, sizes, strict=True) for i in range(size)
    ]
    data.node_columns, masks = gather(dict(graph.node_items()), sizes, "node_type", True)
    data.splits = splits_of(masks)
    unlabelled = label_of(data.node_columns) is None
    data.edge_columns, masks = gather(relations, [part.shape[1] for part in edges], "relation", unlabelled)
    for split in splits_of(masks)[:1]:
        codes = np.full(data.num_edges, -1, np.int32)
        for code, part in enumerate(PARTS):
            codes[getattr(split, part)] = code
        data.edge_columns["split"] = Column(codes, "attribute", list(PARTS))
    return data


def arrays_of(
    columns: dict[str, Column], rows: NDArray[Any], name: str, keys: tuple[str, str]
) -> dict[str, NDArray[Any]]:
    """Those of one type's rows. `keys` are PyTorch Geometric's for the inputs and the label."""
    own = {}
    for key, column in columns.items():
        values = np.asarray(column.values)[rows]
        if np.any(values >= 0 if column.categories is not None else ~np.isnan(values)):
            own[key.removeprefix(f"{name}.")] = replace(column, values=values)
    arrays = {}
    for key, column in own.items():
        if column.categories is None and (column.role in ("attribute", "weight") or key == "edge_weight"):
            values = column.values
            arrays["edge_weight" if column.role == "weight" else key] = (
                values[:, 0] if values.shape[1:] == (1,) else values
            )
        elif key == "split" and column.categories == list(PARTS):
            arrays |= {mask: column.values == code for code, mask in enumerate(MASKS)}
    own.pop("edge_weight", None)
    found = zip(keys, (features_of(own), label_of(own)), strict=True)
    return arrays | {key: values for key, values in found if values is not None}


def to_hetero(data: Dataset) -> Any:
    import torch
    from torch_geometric.data import HeteroData

    graph = HeteroData()
    kinds, relations = types_of(data.node_columns), types_of(data.edge_columns)
    kinds = np.full(data.num_nodes, "node") if kinds is None else kinds
    relations = np.full(data.num_edges, "to") if relations is None else relations
    places = np.zeros(data.num_nodes, np.int64)
    masks = masks_of(data)
    for kind in dict.fromkeys(kinds.tolist()):
        rows = np.flatnonzero(kinds == kind)
        places[rows] = np.arange(len(rows))
        arrays = arrays_of(data.node_columns, rows, kind, ("x", "y"))
        if any(mask[rows].any() for mask in masks.values()):
            arrays |= {key: mask[rows] for key, mask in masks.items()}
        graph[kind].update(
            {"num_nodes": len(rows)} | {key: torch.from_numpy(one) for key, one in arrays.items()}
        )
    edges, src, dst = np.arange(data.num_edges), data.src, data.dst
    if not data.directed:
        others = edges[src != dst]
        edges, src, dst = np.r_[edges, others], np.r_[src, dst[others]], np.r_[dst, src[others]]
    keys, firsts, groups = np.unique(
        np.stack([kinds[src], relations[edges], kinds[dst]], 1),
        axis=0,
        return_index=True,
        return_inverse=True,
    )
    for group in np.argsort(firsts):
        rows = np.flatnonzero(groups.ravel() == group)
        source, name, target = keys[group].tolist()
        arrays = arrays_of(data.edge_columns, edges[rows], name, ("edge_attr", "edge_label"))
        arrays["edge_index"] = np.stack([places[src[rows]], places[dst[rows]]])
        store = graph[source, name.removeprefix(f"{source}__").removesuffix(f"__{target}"), target]
        store.update({key: torch.from_numpy(one) for key, one in arrays.items()})
    return graph
