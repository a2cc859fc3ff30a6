"""The kernels as PyTorch operators, which compile, export and trace like its own.

Their arguments are float32 and already checked. A result that is not wanted is an empty tensor.
"""

from contextlib import nullcontext
from typing import Any, Optional

import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack

from .. import _core
from ._graph import sorted_edges

Maybe = Optional[Tensor]  # noqa: UP045 (PyTorch reads the annotations, and older versions know only this form.)


def as_rows(tensor: Tensor) -> Tensor:
    """[rows, columns], copied only if a row's numbers do not lie side by side."""
    rows = tensor.detach().flatten(1) if tensor.dim() > 1 else tensor.detach().unsqueeze(0)
    return rows if rows.stride(1) == 1 and rows.stride(0) >= rows.shape[1] else rows.contiguous()


def launch(
    kernel: str, edge_index: Tensor, nodes: tuple[int, int], *arguments: object, **tensors: Maybe
) -> None:
    present = {name: as_rows(one) for name, one in tensors.items() if one is not None and one.shape != (0,)}
    device = next(iter(present.values())).device
    with torch.cuda.device(device) if device.type == "cuda" else nullcontext():
        graph = sorted_edges(edge_index, *nodes).on(device)
        getattr(graph, kernel)(*arguments, {name: to_dlpack(rows) for name, rows in present.items()})


def room(like: Tensor, wanted: bool, *shape: int) -> Tensor:
    return like.new_empty(shape if wanted else (0,))


def attend_results(edge_index: Tensor, q: Tensor, keeps: bool) -> tuple[Tensor, Tensor, Tensor]:
    per_edge, statistics = _core.CUDA_ATTENTION if q.is_cuda else _core.CPU_ATTENTION
    return (
        q.new_empty(q.shape),
        room(q, keeps and per_edge, edge_index.shape[1], q.shape[1]),
        room(q, keeps, q.shape[0], q.shape[1] * statistics),
    )


@torch.library.custom_op("napgnn::attend", mutates_args=())
def attend(
    edge_index: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    edges: Maybe,
    gain: Maybe,
    bias: Maybe,
    weighting: str,
    keeps: bool,
) -> tuple[Tensor, Tensor, Tensor]:
    """The weighted sums and, if it `keeps` that, what the device needs of each edge and row."""
    out, normalized, row_statistics = attend_results(edge_index, q, keeps)
    inputs = {"q": q, "k": k, "v": v, "edges": edges, "gain": gain, "bias": bias}
    launch(
        "attend",
        edge_index,
        (len(v), len(q)),
        weighting,
        *q.shape[1:],
        out=out,
        normalized=normalized,
        row_statistics=row_statistics,
        **inputs,
    )
    return out, normalized, row_statistics


def attend_gradients(edge_index: Tensor, q: Tensor, v: Tensor, wanted: list[bool]) -> list[Tensor]:
    """Those of q, k, v and the edges, and each receiver's share of those of gain and bias."""
    shapes = q.shape, v.shape, v.shape, (edge_index.shape[1], *v.shape[1:]), (q.shape[0], 2 * q.shape[1])
    return [room(q, one, *shape) for one, shape in zip(wanted, shapes, strict=True)]


@torch.library.custom_op("napgnn::attend_backward", mutates_args=())
def attend_backward(
    edge_index: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    edges: Maybe,
    gain: Maybe,
    bias: Maybe,
    normalized: Tensor,
    row_statistics: Tensor,
    d_out: Tensor,
    weighting: str,
    wanted: list[bool],
) -> list[Tensor]:
    grads = attend_gradients(edge_index, q, v, wanted)
    inputs = {"q": q, "k": k, "v": v, "edges": edges, "gain": gain, "bias": bias, "d_out": d_out}
    state = {
        "normalized": normalized,
        "row_statistics": row_statistics,
        "d_logits": torch.empty_like(normalized),
    }
    results = dict(zip(("d_q", "d_k", "d_v", "d_edges", "d_affine"), grads, strict=True))
    launch(
        "attend_backward", edge_index, (len(v), len(q)), weighting, *q.shape[1:], **inputs, **state, **results
    )
    return grads


def keep_attention(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    *tensors, ctx.weighting, _ = inputs
    ctx.mark_non_differentiable(*output[1:])
    ctx.set_materialize_grads(False)
    ctx.save_for_backward(*tensors, *output[1:])


def attention_gradients(ctx: Any, d_out: Tensor, *_: Maybe) -> tuple[Maybe, ...]:
    saved = ctx.saved_tensors
    wanted = [*ctx.needs_input_grad[1:5], saved[5] is not None]
    *grads, shares = attend_backward(*saved, d_out, ctx.weighting, wanted)
    affine = shares.sum(0).chunk(2) if wanted[4] else (None, None)
    return (
        None,
        *(grad if one else None for grad, one in zip(grads, wanted, strict=False)),
        *affine,
        None,
        None,
    )


attend.register_fake(lambda edge_index, q, *rest: attend_results(edge_index, q, rest[-1]))
attend_backward.register_fake(lambda edge_index, q, _, v, *rest: attend_gradients(edge_index, q, v, rest[-1]))
attend.register_autograd(attention_gradients, setup_context=keep_attention)


def normalize_results(logits: Tensor, q: Tensor) -> tuple[Tensor, Tensor]:
    _, statistics = _core.CUDA_ATTENTION if q.is_cuda else _core.CPU_ATTENTION
    return logits.new_empty(logits.shape), logits.new_empty(q.shape[0], q.shape[1] * statistics)


@torch.library.custom_op("napgnn::normalize", mutates_args=())
def normalize(
    edge_index: Tensor, logits: Tensor, q: Tensor, v: Tensor, weighting: str
) -> tuple[Tensor, Tensor]:
    """Each edge's z, and each row's statistics. Of q and v only the shapes count."""
    normalized, row_statistics = normalize_results(logits, q)
    logits = logits.contiguous()
    launch(
        "attend",
        edge_index,
        (len(v), len(q)),
        weighting,
        *q.shape[1:],
        logits=logits,
        edges=logits,
        out=logits.new_empty(q.shape[:2]),
        normalized=normalized,
        row_statistics=row_statistics,
    )
    return normalized, row_statistics


@torch.library.custom_op("napgnn::normalize_backward", mutates_args=())
def normalize_backward(
    edge_index: Tensor,
    logits: Tensor,
    normalized: Tensor,
    row_statistics: Tensor,
    d_normalized: Tensor,
    senders: int,
    width: int,
    weighting: str,
) -> Tensor:
    """With the gradient of z as the messages, the sum of attention's results has the same gradient."""
    d_logits = logits.new_empty(logits.shape)
    state = {"logits": logits.contiguous(), "normalized": normalized, "row_statistics": row_statistics}
    launch(
        "attend_backward",
        edge_index,
        (senders, len(row_statistics)),
        weighting,
        logits.shape[1],
        width,
        edges=d_normalized,
        d_out=logits.new_ones(len(row_statistics), logits.shape[1]),
        d_logits=d_logits,
        **state,
    )
    return d_logits


def keep_normalized(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    edge_index, logits, _, v, weighting = inputs
    ctx.rest = v.shape[0], v.shape[2], weighting
    ctx.mark_non_differentiable(output[1])
    ctx.save_for_backward(edge_index, logits, *output)


def logit_gradients(ctx: Any, d_normalized: Tensor, _: Maybe) -> tuple[Maybe, ...]:
    return None, normalize_backward(*ctx.saved_tensors, d_normalized, *ctx.rest), None, None, None


normalize.register_fake(lambda _, logits, q, *rest: normalize_results(logits, q))
normalize_backward.register_fake(lambda _, logits, *rest: logits.new_empty(logits.shape))
normalize.register_autograd(logit_gradients, setup_context=keep_normalized)


def pool_results(v: Tensor, receivers: Tensor, keeps: bool) -> tuple[Tensor, Tensor]:
    shape = receivers.shape[0], *v.shape[1:]
    return v.new_empty(shape), room(v, keeps, *shape)


@torch.library.custom_op("napgnn::pool", mutates_args=())
def pool(
    edge_index: Tensor, v: Tensor, edges: Maybe, receivers: Tensor, reducer: str, with_v: bool, keeps: bool
) -> tuple[Tensor, Tensor]:
    """The pooled messages and, if it `keeps` them, which won.

    Of `receivers`, and of v unless `with_v`, only the shape counts.
    """
    out, ties = pool_results(v, receivers, keeps)
    launch(
        "pool",
        edge_index,
        (len(v), len(out)),
        reducer,
        v=v if with_v else None,
        edges=edges,
        out=out,
        ties=ties,
    )
    return out, ties


def pool_gradients(edge_index: Tensor, d_out: Tensor, senders: int, wanted: list[bool]) -> list[Tensor]:
    return [
        room(d_out, one, rows, *d_out.shape[1:])
        for one, rows in zip(wanted, (senders, edge_index.shape[1]), strict=True)
    ]


@torch.library.custom_op("napgnn::pool_backward", mutates_args=())
def pool_backward(
    edge_index: Tensor,
    v: Maybe,
    edges: Maybe,
    out: Maybe,
    ties: Maybe,
    d_out: Tensor,
    reducer: str,
    senders: int,
    wanted: list[bool],
) -> list[Tensor]:
    d_v, d_edges = pool_gradients(edge_index, d_out, senders, wanted)
    kept = {"v": v, "edges": edges, "out": out, "ties": ties}
    launch(
        "pool_backward",
        edge_index,
        (senders, len(d_out)),
        reducer,
        d_out=d_out,
        d_v=d_v,
        d_edges=d_edges,
        **kept,
    )
    return [d_v, d_edges]


def keep_pool(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    edge_index, v, edges, _, ctx.reducer, ctx.with_v, keeps = inputs
    ctx.senders = v.shape[0]
    ctx.mark_non_differentiable(output[1])
    # Only max and min need the values again, to find which messages won.
    ctx.save_for_backward(
        edge_index, *((v if ctx.with_v else None, edges, *output) if keeps else (None,) * 4)
    )


def message_gradients(ctx: Any, d_out: Tensor, _: Maybe) -> tuple[Maybe, ...]:
    wanted = [ctx.with_v and ctx.needs_input_grad[1], ctx.needs_input_grad[2]]
    grads = pool_backward(*ctx.saved_tensors, d_out, ctx.reducer, ctx.senders, wanted)
    return (None, *(grad if one else None for grad, one in zip(grads, wanted, strict=True)), *(None,) * 4)


pool.register_fake(lambda _, v, edges, receivers, *rest: pool_results(v, receivers, rest[-1]))
pool_backward.register_fake(lambda edge_index, *rest: pool_gradients(edge_index, rest[4], *rest[-2:]))
pool.register_autograd(message_gradients, setup_context=keep_pool)
