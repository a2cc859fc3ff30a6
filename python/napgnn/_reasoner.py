from __future__ import annotations

import os
import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._dataset import Dataset, to_native
from ._options import Path, warn_of
from ._samples import Probe, Samples, Values


@dataclass(frozen=True)
class Verdict:
    """`valid`: it is a thing of the right kind, such as a tree. `correct`: as good as the true answer too."""

    valid: bool
    correct: bool
    text: str
    figures: dict[str, float]


class ReasonerRun:
    """One run. run[probe] is a flat array, with a value for each node, for each of `pairs`, or one in all."""

    def __init__(self, native: _core.Run, num_nodes: int) -> None:
        self._native = native
        self._num_nodes = num_nodes
        self.inputs, self.hints, self.outputs = native.probes()

    def step(self) -> None:
        self._native.step()

    def finish(self, max_steps: int | None = None) -> ReasonerRun:
        """Steps until it has settled, or has taken `max_steps` in all."""
        last = self._native.most_steps() if max_steps is None else max_steps
        stride = 1  # Short spells of work let Ctrl-C through.
        while not self.settled and self.steps < last:
            start = time.monotonic()
            self._native.advance(min(last, self.steps + stride))
            stride *= 2 if time.monotonic() - start < 0.05 else 1
        return self

    @property
    def verdict(self) -> Verdict:
        """For an algorithm of the benchmarks on a graph, as is truth()."""
        return Verdict(*self._native.verdict())

    def truth(self, output: str) -> NDArray[np.float32]:
        return self._native.truth(output)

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
    """A learned algorithm, to run on samples, or on a graph a step at a time."""

    def __init__(self, native: _core.Reasoner) -> None:
        self._native = native

    @staticmethod
    def load(path: Path, *, device: str = "cpu", threads: int = 0) -> Reasoner:
        return Reasoner(_core.Reasoner.load(os.fspath(path), device, threads))

    @property
    def algorithms(self) -> list[str]:
        return self._native.algorithms()

    def predict(self, samples: Samples) -> Samples:
        """The samples, with the model's outputs. Theirs may be absent."""
        return Samples._wrap(self._native.predict(samples._native.copy()))

    def solve(self, /, *, algorithm: str = "", **inputs: ArrayLike) -> Values:
        """The outputs for one sample's inputs, which are given as to Samples.add()."""
        probes = [Probe(*fields) for fields in self._native.probes(algorithm)]
        one = Samples._wrap(_core.Samples.of(algorithm or self.algorithms[0], list(probes))).add(**inputs)
        answered = self.predict(one)[0]
        return {probe.name: answered[probe.name] for probe in probes if probe.stage == "output"}

    def start(self, graph: Dataset, source: int | str | None = None, *, algorithm: str = "") -> ReasonerRun:
        """On a graph, as `napgnn predict` does. `source` is a node's position, or as a string its name."""
        if isinstance(source, str):
            native = self._native.start_from(to_native(graph), source, algorithm)
        else:
            native = self._native.start(to_native(graph), source, algorithm)
        warn_of(native.notes())
        return ReasonerRun(native, graph.num_nodes)

    def start_blank(self, num_nodes: int, *, algorithm: str = "") -> ReasonerRun:
        """For any algorithm in dense mode. The caller sets its inputs and first hints."""
        return ReasonerRun(self._native.start_blank(num_nodes, algorithm), num_nodes)
