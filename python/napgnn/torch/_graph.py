from __future__ import annotations

from functools import cache

import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack

from .. import _core
from .._errors import UsageError

# A device's type, and then its threads, or its number and stream.
EngineKey = tuple[str, int, int]


def engine_key(device: torch.device) -> EngineKey:
    if device.type == "cpu":
        return ("cpu", torch.get_num_threads(), 0)
    if device.type == "cuda":
        return ("cuda", device.index, torch.cuda.current_stream(device).cuda_stream)
    raise UsageError(f"the tensors are on {device}; expected cpu or cuda")


@cache
def engine(key: EngineKey) -> _core.Engine:
    kind, number, stream = key
    return _core.Engine.cpu(number, torch._C.__file__) if kind == "cpu" else _core.Engine.cuda(number, stream)


def check_edges(edge_index: Tensor) -> None:
    if not isinstance(edge_index, Tensor) or edge_index.layout != torch.strided:
        raise TypeError("edge_index must be a dense tensor, or a PreparedGraph")
    if edge_index.dim() != 2 or len(edge_index) != 2 or edge_index.dtype not in (torch.int32, torch.int64):
        raise UsageError(
            f"edge_index is {edge_index.dtype} {list(edge_index.shape)}; expected integers [2, edges]"
        )


class PreparedGraph:
    """Edges that are checked and sorted once, to stand in for edge_index in many calls.

    Row 0 holds the senders. If those are another set than the receivers, `num_nodes` is (senders, receivers).
    """

    def __init__(self, edge_index: Tensor, num_nodes: int | tuple[int, int]) -> None:
        check_edges(edge_index)
        self.num_senders, self.num_receivers = (
            num_nodes if isinstance(num_nodes, tuple) else (num_nodes, num_nodes)
        )
        self.num_edges: int = edge_index.shape[1]
        edges = torch.empty(edge_index.shape, dtype=edge_index.dtype, device="cpu").copy_(edge_index)
        for name, ends, count in (
            ("sender", edges[0], self.num_senders),
            ("receiver", edges[1], self.num_receivers),
        ):
            if self.num_edges > 0 and (int(ends.min()) < 0 or int(ends.max()) >= count):
                edge = int(((ends < 0) | (ends >= count)).nonzero()[0])
                raise UsageError(f"edge {edge} has {name} {int(ends[edge])}; there are {count}, from 0")
        self._edges = edges
        self._natives: dict[EngineKey, _core.Graph] = {}

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_natives": {}}

    def _on(self, device: torch.device) -> _core.Graph:
        key = engine_key(device)
        if key not in self._natives:
            src, dst = (to_dlpack(ends.int()) for ends in self._edges)
            self._natives[key] = _core.Graph(engine(key), self.num_senders, self.num_receivers, src, dst)
        return self._natives[key]


latest: PreparedGraph | None = None


def prepared(edge_index: Tensor | PreparedGraph, senders: int, receivers: int) -> PreparedGraph:
    """The layers of a model get the same edges one after another, so the last graph is kept."""
    global latest
    if isinstance(edge_index, PreparedGraph):
        if (edge_index.num_senders, edge_index.num_receivers) != (senders, receivers):
            raise UsageError(
                f"the graph has {edge_index.num_senders} senders and {edge_index.num_receivers} receivers, "
                f"and the tensors have rows for {senders} and {receivers}"
            )
        return edge_index
    check_edges(edge_index)
    if torch.jit.is_tracing():  # type: ignore[attr-defined,no-untyped-call,unused-ignore]
        return PreparedGraph(edge_index, (senders, receivers))  # A trace cannot refer to kept tensors.
    graph = latest
    # By its values, since a tensor can change without a trace through a NumPy view.
    if (
        graph is None
        or (graph.num_senders, graph.num_receivers, graph._edges.dtype)
        != (senders, receivers, edge_index.dtype)
        or not torch.equal(graph._edges, edge_index.cpu())
    ):
        graph = latest = PreparedGraph(edge_index, (senders, receivers))
    return graph
