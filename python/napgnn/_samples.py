"""Runs of a user's own algorithm, to train a reasoner on."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import UsageError
from ._options import Path

Values = dict[str, NDArray[Any]]


class Probe(NamedTuple):
    name: str
    stage: str
    location: str
    type: str
    classes: int = 0
    per_frame: bool = False

    @property
    def node_axes(self) -> int:
        return 0 if self.type == "mask_one" else ("graph", "node", "edge").index(self.location)


def parse_probe(name: str, stage: str, kind: str) -> Probe:
    words = str(kind).lower().split()
    classes = words.pop() if len(words) == 3 and words[1] == "categorical" and words[2].isdecimal() else "0"
    if len(words) != 2:
        raise UsageError(
            f"'{name}' is declared as {kind!r}; expected a location and a type, "
            "such as 'node scalar', 'edge mask' or 'node categorical 3'"
        )
    return Probe(name, stage, words[0], words[1], int(classes))


class Samples:
    """Each mapping gives a name's location and type, as in inputs={"key": "node scalar"}.

    A value has the shape (n,) for nodes, (n, n) for edges, and () for the graph or a mask_one. A hint has an
    axis of frames before that. A pointer is a node's index, and a category its number.
    """

    def __init__(
        self,
        algorithm: str,
        *,
        inputs: Mapping[str, str],
        outputs: Mapping[str, str],
        hints: Mapping[str, str] | None = None,
    ) -> None:
        stages = {"input": inputs, "hint": hints or {}, "output": outputs}
        probes = [parse_probe(name, stage, kind) for stage in stages for name, kind in stages[stage].items()]
        self._native = _core.Samples.of(algorithm, list(probes))

    @staticmethod
    def _wrap(native: _core.Samples) -> Samples:
        samples = Samples.__new__(Samples)
        samples._native = native
        return samples

    @staticmethod
    def load(path: Path) -> Samples:
        """From a file of `napgnn generate`, or of save()."""
        return Samples._wrap(_core.Samples.read(os.fspath(path)))

    def save(self, path: Path) -> None:
        """Replaces an .h5 or .npz file, which holds samples of one size."""
        self._native.write(os.fspath(path))

    @property
    def algorithm(self) -> str:
        return self._native.algorithm

    def add(self, /, **values: ArrayLike) -> Samples:
        """Adds one sample."""
        return self._add_all([values])

    def extend(self, /, **arrays: Any) -> Samples:
        """Adds many: each value is an array or a list, with an entry for each sample."""
        counts = {name: len(array) for name, array in arrays.items()}
        if len(set(counts.values())) != 1:
            raise UsageError(f"the arrays must have as many samples each, and have {counts}")
        return self._add_all(
            dict(zip(arrays, one, strict=True)) for one in zip(*arrays.values(), strict=True)
        )

    def draw(
        self,
        function: Callable[[np.random.Generator, int], Mapping[str, ArrayLike]],
        count: int,
        *,
        sizes: Sequence[int] = (4, 7, 11, 13, 16),
        seed: int = 0,
    ) -> Samples:
        """Adds `count` results of function(random, size), for the sizes in turn."""
        if len(sizes) == 0:
            raise UsageError("sizes is empty")
        random = np.random.default_rng([seed, len(self)])  # A second call must not repeat the first.
        return self._add_all(function(random, sizes[i % len(sizes)]) for i in range(count))

    def _add_all(self, samples: Iterable[Mapping[str, ArrayLike]]) -> Samples:
        """All of them, or none."""
        before, probes = len(self), self._probes()
        try:
            for values in samples:
                self._add(probes, values)
        except BaseException:
            self._native.keep(before)
            raise
        return self

    def _add(self, probes: dict[str, Probe], values: Mapping[str, ArrayLike]) -> None:
        where = f"{self.algorithm}, sample {len(self)}"
        if not isinstance(values, Mapping):
            raise UsageError(f"{where}: it is a {type(values).__name__}; expected a dict of arrays by name")
        arrays = {}
        for name, value in values.items():
            if name not in probes:
                raise UsageError(f"{where}: '{name}' is not one of {', '.join(probes)}")
            try:
                arrays[name] = np.asarray(value, np.float32, order="C")
            except (TypeError, ValueError) as error:
                raise UsageError(f"{where}: '{name}' is not an array of numbers: {error}") from None
        sized = (array.shape[-1] for name, array in arrays.items() if probes[name].node_axes and array.ndim)
        num_nodes = next(sized, 0)
        for name, array in arrays.items():
            frames = (array.shape[:1] or (1,)) if probes[name].per_frame else ()
            if array.shape != (shape := frames + (num_nodes,) * probes[name].node_axes):
                raise UsageError(f"{where}: '{name}' has the shape {array.shape}; expected {shape}")
        self._native.add(num_nodes, {name: array.reshape(-1) for name, array in arrays.items()})

    def _probes(self) -> dict[str, Probe]:
        return {fields[0]: Probe(*fields) for fields in self._native.probes()}

    def __len__(self) -> int:
        return self._native.size()

    def __getitem__(self, index: int) -> Values:
        """Its arrays by name. All but scalars are integers. A sparse sample's edge values are flat."""
        index = range(len(self))[index]
        num_nodes, length, sparse = self._native.sizes(index)
        arrays = {}
        for name, probe in self._probes().items():
            flat = self._native.values(index, name)
            cells = (-1,) if sparse and probe.location == "edge" else (num_nodes,) * probe.node_axes
            if flat.size:
                shaped = flat.reshape((length,) * probe.per_frame + cells)
                arrays[name] = shaped if probe.type == "scalar" else shaped.astype(np.int64)
        return arrays

    def __iter__(self) -> Iterator[Values]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        return f"Samples({self.algorithm!r}, {len(self)} samples of {', '.join(self._probes())})"
