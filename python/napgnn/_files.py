"""Data sets in files, and generated ones."""

from __future__ import annotations

import os
import warnings
from typing import Any

from numpy.typing import NDArray

from . import _core
from ._dataset import Column, Dataset, Split, to_native
from ._options import Path, as_flags, note


def load(name: Path, **options: object) -> Dataset:
    """Reads a file, a folder, an archive or a fetched set. The options are the flags of `napgnn convert`."""
    fields = _core.read(os.fspath(name), as_flags(options), note)
    for key in ("node_columns", "edge_columns", "graph_columns"):
        fields[key] = {column: Column(*rest) for column, *rest in fields[key]}
    fields["splits"] = [Split(*split) for split in fields["splits"]]
    return Dataset(**fields)


def refuse_existing(path: Path, force: bool) -> None:
    if not force and os.path.lexists(path) and not (os.path.isdir(path) and not os.listdir(path)):
        raise FileExistsError(f"{os.fspath(path)}: it exists; give force=True to replace it")


def save(data: Dataset, path: Path, *, to: str | None = None, force: bool = False) -> None:
    """Writes the format of the path's extension, or `to`. A warning names what that format cannot hold."""
    refuse_existing(path, force)
    losses: list[str] = []
    _core.write(to_native(data), os.fspath(path), to or "", losses.append)
    for loss in losses:
        warnings.warn(loss, stacklevel=2)


def convert(name: Path, path: Path, *, to: str | None = None, force: bool = False, **options: object) -> None:
    """load(), and then save()."""
    refuse_existing(path, force)
    save(load(name, **options), path, to=to, force=force)


def generate(
    dataset: str,
    *,
    nodes: int | None = None,
    samples: int | None = 32,
    seed: int | None = None,
    part: str = "train",
    hints: bool = True,
) -> dict[str, NDArray[Any]]:
    """A batch of an algorithm such as "clrs:bfs": the arrays that `napgnn generate` writes, by name.

    What is None comes from the benchmark's split `part`.
    """
    return _core.generate(dataset, part, nodes, samples, seed, hints)
