from __future__ import annotations

import os

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._dataset import Dataset, to_native
from ._options import Path, warn_of


class ReasonerRun:
    """One run. run[probe] is a flat array, with a value for each node, for each of `pairs`, or one in all."""

    def __init__(self, native: _core.Run, num_nodes: int) -> None:
        self._native = native
        self._num_nodes = num_nodes
        self.inputs, self.hints, self.outputs = native.probes()

    def step(self) -> None:
        self._native.step()

    @property
    def steps(self) -> int:
        return self._native.steps()

    @property
    def settled(self) -> bool:
        return self._native.settled()

    @property
    def pairs(self) -> NDArray[np.int32]:
        return np.array(self._native.pairs(), np.int32)

    @property
    def hidden(self) -> NDArray[np.float32]:
        return self._native.hidden().reshape(self._num_nodes, -1)

    def __getitem__(self, probe: str) -> NDArray[np.float32]:
        return self._native.get(probe)

    def __setitem__(self, probe: str, values: ArrayLike) -> None:
        self._native.set(probe, np.ascontiguousarray(values, np.float32))


class Reasoner:
    """A learned algorithm, to run a step at a time."""

    def __init__(self, native: _core.Reasoner) -> None:
        self._native = native

    @staticmethod
    def load(path: Path, *, device: str = "cpu", threads: int = 0) -> Reasoner:
        return Reasoner(_core.Reasoner.load(os.fspath(path), device, threads))

    @property
    def algorithms(self) -> list[str]:
        return self._native.algorithms()

    def start(self, graph: Dataset, source: int | None = None, *, algorithm: str = "") -> ReasonerRun:
        """For a graph algorithm. `source` is a node's position."""
        native = self._native.start(to_native(graph), source, algorithm)
        warn_of(native.notes())
        return ReasonerRun(native, graph.num_nodes)

    def start_blank(self, num_nodes: int, *, algorithm: str = "") -> ReasonerRun:
        """For any algorithm in dense mode. The caller sets its inputs and first hints."""
        return ReasonerRun(self._native.start_blank(num_nodes, algorithm), num_nodes)
