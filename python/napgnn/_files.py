"""Data sets in files and in DataFrames."""

from __future__ import annotations

import os
from typing import Any

from . import _core
from ._dataset import Column, Dataset, Split, to_native
from ._options import Path, as_flags, warn_of


def dataset_of(fields: dict[str, Any]) -> Dataset:
    for key in ("node_columns", "edge_columns", "graph_columns"):
        fields[key] = {column: Column(*rest) for column, *rest in fields[key]}
    fields["splits"] = [Split(*split) for split in fields["splits"]]
    return Dataset(**fields)


def load(name: Path, **options: object) -> Dataset:
    """Reads a file, a folder, an archive or a fetched set. The options are the flags of `napgnn info`."""
    notes: list[str] = []
    fields = _core.read(os.fspath(name), as_flags(options), notes.append)
    warn_of(notes)
    return dataset_of(fields)


def frame_of(name: str, table: Any) -> object:
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError(
            f"{name} is a {type(table).__name__}; expected a table that offers an Arrow C stream, as "
            "pandas, Polars, pyarrow and DuckDB do. A lazy frame must be collected; napgnn.load reads files"
        )
    return _core.read_stream(table.__arrow_c_stream__(), name)


def from_tables(edges: Any, nodes: Any = None, **options: object) -> Dataset:
    """From DataFrames with a row for each edge and each node. The options are those of load()."""
    notes: list[str] = []
    # One after the other, since a DuckDB connection has only one open result.
    frames = frame_of("edges", edges), None if nodes is None else frame_of("nodes", nodes)
    fields = _core.read_frames(*frames, as_flags(options), notes.append)
    warn_of(notes)
    return dataset_of(fields)


def save(data: Dataset, path: Path, *, to: str | None = None, force: bool = False) -> None:
    """Writes the format of the path's extension, or `to`. A warning names what that format cannot hold."""
    notes: list[str] = []
    _core.write(to_native(data), os.fspath(path), to or "", force, notes.append)
    warn_of(notes)
