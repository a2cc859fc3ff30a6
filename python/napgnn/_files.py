"""Data sets in files."""

from __future__ import annotations

import os

from . import _core
from ._dataset import Column, Dataset, Split, to_native
from ._options import Path, as_flags, warn_of


def load(name: Path, **options: object) -> Dataset:
    """Reads a file, a folder, an archive or a fetched set. The options are the flags of `napgnn info`."""
    notes: list[str] = []
    fields = _core.read(os.fspath(name), as_flags(options), notes.append)
    warn_of(notes)
    for key in ("node_columns", "edge_columns", "graph_columns"):
        fields[key] = {column: Column(*rest) for column, *rest in fields[key]}
    fields["splits"] = [Split(*split) for split in fields["splits"]]
    return Dataset(**fields)


def save(data: Dataset, path: Path, *, to: str | None = None, force: bool = False) -> None:
    """Writes the format of the path's extension, or `to`. A warning names what that format cannot hold."""
    notes: list[str] = []
    _core.write(to_native(data), os.fspath(path), to or "", force, notes.append)
    warn_of(notes)
