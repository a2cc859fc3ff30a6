from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeAlias, TypeVar, cast

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.utils.dlpack import to_dlpack

from .._core import REDUCERS, WEIGHTINGS
from .._errors import UsageError
from ._graph import PreparedGraph, prepared

Maybe: TypeAlias = Tensor | None
Function = TypeVar("Function", bound=Callable[..., Tensor])


def untraced(function: Function) -> Function:
    """torch.compile cannot see through DLPack, so it compiles around this. The cast keeps the types."""
    return cast(Function, torch.compiler.disable(function))


def check_aggregator(name: str) -> None:
    known = [*WEIGHTINGS, *REDUCERS]
    if name not in known:
        raise UsageError(f"unknown aggregator {name!r}; expected one of {', '.join(known)}")


def as_rows(tensor: Tensor) -> Tensor:
    """[rows, columns], copied only if a row's numbers do not lie side by side."""
    rows = tensor.detach().flatten(1) if tensor.dim() > 1 else tensor.detach().unsqueeze(0)
    return rows if rows.stride(1) == 1 and rows.stride(0) >= rows.shape[1] else rows.contiguous()


def launch(graph: PreparedGraph, kernel: str, *arguments: object, **tensors: Maybe) -> None:
    present = {name: as_rows(tensor) for name, tensor in tensors.items() if tensor is not None}
    device = next(iter(present.values())).device
    with torch.cuda.device(device) if device.type == "cuda" else nullcontext():
        getattr(graph._on(device), kernel)(
            *arguments, {name: to_dlpack(rows) for name, rows in present.items()}
        )


def room_for(tensor: Maybe, wanted: bool) -> Maybe:
    return tensor.new_empty(tensor.shape) if tensor is not None and wanted else None


class Attend(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        edge_index: Tensor | PreparedGraph,
        weighting: str,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        edges: Maybe,
        gain: Maybe,
        bias: Maybe,
    ) -> Tensor:
        graph = prepared(edge_index, len(v), len(q))
        heads = q.shape[1]
        out = q.new_empty(q.shape)
        keeps = any(ctx.needs_input_grad)
        normalized = q.new_empty(graph.num_edges, heads) if keeps else None
        scales = q.new_empty(len(q), heads) if keeps else None
        inputs = {
            "q": q,
            "k": k,
            "v": v,
            "edges": edges,
            "gain": gain,
            "bias": bias,
            "normalized": normalized,
            "scales": scales,
        }
        launch(graph, "attend", weighting, heads, out=out, **inputs)
        ctx.graph, ctx.weighting, ctx.names = graph, weighting, list(inputs)
        ctx.save_for_backward(*inputs.values())
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> tuple[Maybe, ...]:
        inputs = dict(zip(ctx.names, ctx.saved_tensors, strict=True))
        q = inputs["q"]
        heads = q.shape[1]
        names = ("q", "k", "v", "edges")
        grads = {
            f"d_{name}": room_for(inputs[name], wanted)
            for name, wanted in zip(names, ctx.needs_input_grad[2:], strict=False)
        }
        shares = None if inputs["gain"] is None else q.new_empty(len(q), 2 * heads)
        scratch = {"d_logits": q.new_empty(ctx.graph.num_edges, heads), "d_affine": shares}
        launch(ctx.graph, "attend_backward", ctx.weighting, heads, d_out=d_out, **inputs, **grads, **scratch)
        return (
            None,
            None,
            *grads.values(),
            *((None, None) if shares is None else shares.sum(0).split(heads)),
        )


class Pool(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, edge_index: Tensor | PreparedGraph, reducer: str, v: Tensor, edges: Maybe, receivers: Tensor
    ) -> Tensor:
        graph = prepared(edge_index, len(v), len(receivers))
        out = v.new_empty(graph.num_receivers, *v.shape[1:])
        ties = room_for(out, reducer in ("max", "min") and any(ctx.needs_input_grad))
        launch(graph, "pool", reducer, v=v, edges=edges, out=out, ties=ties)
        ctx.graph, ctx.reducer = graph, reducer
        # Only max and min need the values again, to find which messages won.
        ctx.save_for_backward(*((None,) * 4 if ties is None else (v, edges, out, ties)))
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> tuple[Maybe, ...]:
        d_v, d_edges = (
            d_out.new_empty(rows, *d_out.shape[1:]) if wanted else None
            for rows, wanted in zip(
                (ctx.graph.num_senders, ctx.graph.num_edges), ctx.needs_input_grad[2:], strict=False
            )
        )
        kept = dict(zip(("v", "edges", "out", "ties"), ctx.saved_tensors, strict=True))
        launch(ctx.graph, "pool_backward", ctx.reducer, d_out=d_out, d_v=d_v, d_edges=d_edges, **kept)
        return (None, None, d_v, d_edges, None)


def checked(name: str, tensor: Maybe, shape: tuple[int, ...], like: Tensor) -> Maybe:
    """As float32. Half precision is widened, and double precision refused rather than silently lost."""
    if tensor is None:
        return None
    if tensor.dtype not in (torch.float32, torch.float16, torch.bfloat16):
        raise TypeError(f"{name} is {tensor.dtype}; expected float32, float16 or bfloat16")
    if tensor.shape != shape or tensor.device != like.device:
        raise UsageError(
            f"{name} is {list(tensor.shape)} on {tensor.device}; expected {list(shape)} on {like.device}"
        )
    return tensor.float()


@untraced
def attention(
    q: Maybe,
    k: Maybe,
    v: Tensor,
    edge_index: Tensor | PreparedGraph,
    aggregator: str = "nap",
    gain: Maybe = None,
    bias: Maybe = None,
    *,
    edge_features: Maybe = None,
) -> Tensor:
    """Each receiver's weighted sum of its senders' values, or 0 if it has none. No loops are added.

    q is [receivers, heads, width], and k and v are [senders, heads, width]. Row 0 of edge_index holds the
    senders. With logits l = q . k over a receiver's n edges, an edge's weight is gain * z + bias, where z is

        nap       (l - mean) / sqrt(variance + 1e-6)
        softmax   softmax(l / sqrt(width))
        non       l / sqrt(n)

    gain and bias are [heads], by default 1 and 0. "sum", "mean", "max" and "min" pool v, and q and k may be
    None. edge_features, [edges, heads, width], are added to each edge's k and v.
    """
    check_aggregator(aggregator)
    if v.dim() != 3 or 0 in v.shape[1:]:
        raise UsageError(f"v is {list(v.shape)}; expected [nodes, heads, width]")
    _, heads, width = v.shape
    own = v.new_empty(edge_index.num_receivers, 0) if isinstance(edge_index, PreparedGraph) else v
    receivers = own if q is None else q  # Only its rows count here.
    graph = prepared(edge_index, len(v), len(receivers))
    values = checked("v", v, v.shape, v)
    edges = checked("edge_features", edge_features, (graph.num_edges, heads, width), v)
    # A trace replays the functions below, so they must get the edges themselves.
    source = edge_index if torch.jit.is_tracing() else graph  # type: ignore[attr-defined,no-untyped-call,unused-ignore]
    out: Tensor
    if aggregator in REDUCERS:
        if gain is not None or bias is not None:
            raise UsageError(f"{aggregator} takes no gain or bias")
        out = Pool.apply(source, aggregator, values, edges, receivers.detach())
        return out.to(v.dtype)
    if q is None or k is None:
        raise UsageError(f"{aggregator} needs q and k")
    if gain is not None or bias is not None:
        gain = checked("gain", v.new_ones(heads) if gain is None else gain, (heads,), v)
        bias = checked("bias", v.new_zeros(heads) if bias is None else bias, (heads,), v)
    queries, keys = checked("q", q, (len(q), heads, width), v), checked("k", k, v.shape, v)
    out = Attend.apply(source, aggregator, queries, keys, values, edges, gain, bias)
    return out.to(v.dtype)
