from __future__ import annotations

from functools import lru_cache, partial
from typing import Any

import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack
from torch.utils.weak import WeakIdKeyDictionary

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


@lru_cache(maxsize=16)  # An older engine is freed with its last graph.
def engine(key: EngineKey) -> _core.Engine:
    kind, number, stream = key
    device = torch.device("cpu") if kind == "cpu" else torch.device(kind, number)
    allocate = partial(torch.empty, dtype=torch.uint8, device=device)
    if kind == "cpu":
        return _core.Engine.cpu(number, torch._C.__file__, allocate)
    return _core.Engine.cuda(number, stream, allocate)


def check_edges(edge_index: Tensor) -> None:
    if not isinstance(edge_index, Tensor):
        raise TypeError("edge_index must be a tensor, or a PreparedGraph")
    if (
        edge_index.dim() != 2
        or edge_index.shape[0] != 2
        or edge_index.dtype not in (torch.int32, torch.int64)
    ):
        raise UsageError(
            f"edge_index is {edge_index.dtype} {list(edge_index.shape)}; expected integers [2, edges]"
        )


def edges_of_matrix(adj_t: Tensor) -> tuple[Tensor, Tensor]:
    """The edge_index and the values of a sparse matrix with a row for each receiver, in the rows' order."""
    entries = adj_t.to_sparse_coo().coalesce()
    return entries.indices().flip(0), entries.values()


def can_look_at(edge_index: Tensor) -> bool:
    """Whether the host can read its values without waiting for a device."""
    return bool(edge_index.is_cpu)


def check_ends(name: str, ends: Tensor, count: int) -> None:
    if len(ends) == 0:
        return
    least, most = ends.aminmax()
    valid = (least >= 0) & (most < count)
    if count > 0 and not can_look_at(ends):
        # As PyTorch's own indexing does, this fails when the device gets there, before any later kernel runs.
        torch._assert_async(valid, f"edge_index has a {name} that is not among the {count} nodes")
    elif not valid:
        edge = int(((ends < 0) | (ends >= count)).nonzero()[0])
        raise UsageError(f"edge {edge} has {name} {int(ends[edge])}; there are {count}, from 0")


class SortedEdges:
    """What the kernels read in place of an edge_index: its edges by receiver, for each engine."""

    def __init__(self, edge_index: Tensor, senders: int, receivers: int) -> None:
        self.nodes = senders, receivers
        check_ends("sender", edge_index[0], senders)
        check_ends("receiver", edge_index[1], receivers)
        self.ends = edge_index.to(torch.int32, memory_format=torch.contiguous_format, copy=True)
        self.natives: dict[EngineKey, _core.Graph] = {}

    def on(self, device: torch.device) -> _core.Graph:
        key = engine_key(device)
        if key not in self.natives:
            self.natives[key] = _core.Graph(engine(key), *self.nodes, to_dlpack(self.ends.to(device)))
        return self.natives[key]


# An operator takes only tensors. So a PreparedGraph's edges are found by the storage of its private tensor,
# and last for as long as that does, which a pending backward pass may prolong.
by_storage = WeakIdKeyDictionary()  # type: ignore[no-untyped-call,unused-ignore]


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
        with torch.inference_mode(False):  # A later call may have to save it for a backward pass.
            self._edges = torch.empty(
                edge_index.shape, dtype=edge_index.dtype, device=edge_index.device
            ).copy_(edge_index)
        self._sort()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._sort()

    def _sort(self) -> None:
        by_storage[self._edges.untyped_storage()] = SortedEdges(
            self._edges, self.num_senders, self.num_receivers
        )


latest: PreparedGraph | None = None


def prepared(edge_index: Tensor, senders: int, receivers: int) -> PreparedGraph:
    """The layers of a model get the same edges one after another, so the last graph is kept."""
    global latest
    if not can_look_at(edge_index):  # Sorting again takes less than waiting for a comparison.
        return PreparedGraph(edge_index, (senders, receivers))
    graph = latest
    # By its values, since a tensor can change without a trace through a NumPy view.
    if (
        graph is None
        or (graph.num_senders, graph.num_receivers, graph._edges.dtype, graph._edges.device)
        != (senders, receivers, edge_index.dtype, edge_index.device)
        or not torch.equal(graph._edges, edge_index)
    ):
        graph = latest = PreparedGraph(edge_index, (senders, receivers))
    return graph


def operand(edge_index: Tensor | PreparedGraph, senders: int, receivers: int) -> Tensor:
    """The tensor that stands for these edges in an operator."""
    if isinstance(edge_index, PreparedGraph):
        if (edge_index.num_senders, edge_index.num_receivers) != (senders, receivers):
            raise UsageError(
                f"the graph has {edge_index.num_senders} senders and {edge_index.num_receivers} receivers, "
                f"and the tensors have rows for {senders} and {receivers}"
            )
        return edge_index._edges
    if isinstance(edge_index, Tensor) and edge_index.layout != torch.strided:
        if edge_index.shape[:2] != (receivers, senders):
            raise UsageError(
                f"the sparse matrix is {list(edge_index.shape)}; expected [{receivers}, {senders}]"
            )
        edge_index, _ = edges_of_matrix(edge_index)
    check_edges(edge_index)
    # A recorded program must follow new edges, so it leaves the preparing to the operator.
    if torch.compiler.is_compiling() or torch.jit.is_tracing():  # type: ignore[attr-defined,no-untyped-call,unused-ignore]
        return edge_index
    return prepared(edge_index, senders, receivers)._edges


def sorted_edges(edge_index: Tensor, senders: int, receivers: int) -> SortedEdges:
    found: SortedEdges | None = by_storage.get(edge_index.untyped_storage())  # type: ignore[no-untyped-call,unused-ignore]
    if found is None or found.nodes != (senders, receivers) or found.ends.shape != edge_index.shape:
        found = by_storage[prepared(edge_index, senders, receivers)._edges.untyped_storage()]
    return found
