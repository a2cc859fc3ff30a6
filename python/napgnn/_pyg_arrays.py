"""A data set's columns and splits as the arrays that PyTorch Geometric has."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._dataset import Column, Dataset, Split

PARTS = ("train", "val", "test")


def features_of(columns: Mapping[str, Column]) -> NDArray[np.float32] | None:
    parts = [
        np.asarray(column.values, np.float32).reshape(len(column.values), *(column.values.shape[1:] or [1]))
        if column.categories is None
        else (column.values[:, np.newaxis] == np.arange(len(column.categories))).astype(np.float32)
        for column in columns.values()
        if column.role == "feature"
    ]
    return None if not parts else parts[0] if len(parts) == 1 else np.concatenate(parts, 1)


def is_whole(column: Column) -> bool:
    return column.categories is None and not np.any(np.asarray(column.values) % 1)


def label_of(columns: Mapping[str, Column]) -> NDArray[Any] | None:
    for column in columns.values():
        if column.role in ("label", "flag_label"):
            return np.asarray(column.values, np.float32 if column.categories is None else np.int64)
    # Whole numbers that may be classes or amounts.
    if (y := columns.get("y")) is not None and y.role == "attribute" and is_whole(y):
        return np.asarray(y.values, np.int64).ravel()
    return None


def masks_of(data: Dataset) -> dict[str, NDArray[Any]]:
    """Of the nodes, with a column for each split if there are several."""
    splits = [split for split in data.splits if split.level == "node"]
    masks = {}
    for part in PARTS if splits else ():
        table = np.stack([np.isin(np.arange(data.num_nodes), getattr(split, part)) for split in splits], 1)
        masks[f"{part}_mask"] = table if len(splits) > 1 else table[:, 0]
    return masks


def splits_of(masks: list[NDArray[Any] | None]) -> list[Split]:
    """The reverse of masks_of(). A part may have no mask."""
    tables = [None if mask is None else mask.reshape(len(mask), -1) for mask in masks]
    splits = []
    for index in range(max((table.shape[1] for table in tables if table is not None), default=0)):
        train, val, test = (
            np.flatnonzero([] if table is None else table[:, index % table.shape[1]]) for table in tables
        )
        splits.append(Split(train, val, test))
    return splits
