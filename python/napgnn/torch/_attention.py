from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from .._core import REDUCERS, WEIGHTINGS
from .._errors import UsageError
from . import _operators
from ._graph import PreparedGraph, operand
from ._operators import Maybe


def check_aggregator(name: str) -> None:
    known = [*WEIGHTINGS, *REDUCERS]
    if name not in known:
        raise UsageError(f"unknown aggregator {name!r}; expected one of {', '.join(known)}")


def checked(name: str, tensor: Tensor, shape: tuple[int, ...], like: Tensor) -> Tensor:
    """As float32. Half precision is widened, and double precision refused rather than silently lost."""
    if tensor.dtype not in (torch.float32, torch.float16, torch.bfloat16):
        raise TypeError(f"{name} is {tensor.dtype}; expected float32, float16 or bfloat16")
    if tensor.shape != shape or tensor.device != like.device:
        raise UsageError(
            f"{name} is {list(tensor.shape)} on {tensor.device}; expected {list(shape)} on {like.device}"
        )
    return tensor.float()


class Operands(NamedTuple):
    """In float32. For a reducer, q only counts the receivers."""

    edge_index: Tensor
    q: Tensor
    k: Maybe
    v: Tensor
    edges: Maybe
    gain: Maybe
    bias: Maybe


def operands(
    q: Maybe,
    k: Maybe,
    v: Tensor,
    edge_index: Tensor | PreparedGraph,
    aggregator: str,
    gain: Maybe,
    bias: Maybe,
    edge_features: Maybe,
) -> Operands:
    check_aggregator(aggregator)
    if v.dim() != 3 or 0 in v.shape[1:]:
        raise UsageError(f"v is {list(v.shape)}; expected [nodes, heads, width]")
    _, heads, width = v.shape
    own = v.new_empty(edge_index.num_receivers, 0) if isinstance(edge_index, PreparedGraph) else v
    receivers = own if q is None else q
    ends = operand(edge_index, v.shape[0], receivers.shape[0])
    values = checked("v", v, v.shape, v)
    edges = None
    if edge_features is not None:
        edges = checked("edge_features", edge_features, (ends.shape[1], heads, width), v)
    if aggregator in REDUCERS:
        if gain is not None or bias is not None:
            raise UsageError(f"{aggregator} takes no gain or bias")
        return Operands(ends, receivers.detach(), None, values, edges, None, None)
    if q is None or k is None:
        raise UsageError(f"{aggregator} needs q and k")
    if gain is not None or bias is not None:
        gain = checked("gain", v.new_ones(heads) if gain is None else gain, (heads,), v)
        bias = checked("bias", v.new_zeros(heads) if bias is None else bias, (heads,), v)
    queries, keys = checked("q", q, (q.shape[0], heads, width), v), checked("k", k, v.shape, v)
    return Operands(ends, queries, keys, values, edges, gain, bias)


def may_need_gradients() -> bool:
    """A recorded program may be trained later, whatever the mode in which it was recorded."""
    tracing = torch.jit.is_tracing()  # type: ignore[attr-defined,no-untyped-call,unused-ignore]
    return bool(torch.is_grad_enabled() or torch.compiler.is_exporting() or tracing)


def pooled(given: Operands, edges: Maybe, reducer: str, with_v: bool) -> Tensor:
    keeps = reducer in ("max", "min") and may_need_gradients()
    receivers = given.q.detach()
    out: Tensor = _operators.pool(given.edge_index, given.v, edges, receivers, reducer, with_v, keeps)[0]
    return out


def fused(given: Operands, aggregator: str) -> Tensor:
    if aggregator in REDUCERS:
        return pooled(given, given.edges, aggregator, with_v=True)
    out: Tensor = _operators.attend(*given, aggregator, may_need_gradients())[0]
    return out


def by_edge(given: Operands, aggregator: str, dropout: float, mask: Maybe) -> tuple[Tensor, Maybe]:
    """The same result through a message for each edge, with the weights [edges, heads] before the dropout."""
    senders, receivers = given.edge_index.to(given.v.device).unbind()

    def sent(rows: Tensor) -> Tensor:
        picked = rows.index_select(0, senders)
        return picked if given.edges is None else picked + given.edges

    messages, weights = sent(given.v), None
    if given.k is not None:
        logits = (given.q.index_select(0, receivers) * sent(given.k)).sum(2).float()
        q, v = given.q.detach(), given.v.detach()
        weights = _operators.normalize(given.edge_index, logits, q, v, aggregator)[0]
        if given.gain is not None:
            weights = given.gain * weights + given.bias
        messages = messages * torch.nn.functional.dropout(weights, dropout).unsqueeze(2)
    if mask is not None:
        messages = messages * checked("the edge mask", mask, messages.shape[:1], messages).view(-1, 1, 1)
    return pooled(given, messages, aggregator if weights is None else "sum", with_v=False), weights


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
    return fused(operands(q, k, v, edge_index, aggregator, gain, bias, edge_features), aggregator).to(v.dtype)
