"""A peer's side of peers.py: the same work in PyTorch Geometric or DGL, behind the same protocol."""

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

EPSILON = 1e-6
HEADS = 4
LEAST_VARIANCE = 1e-5
POOLS = ("sum", "max", "std", "pna")

# Pooling takes v, [nodes, width]. Attention takes q, k and v, [nodes, heads, width]; NAP, gain and bias too.
# GATv2 takes the receivers, the senders and the direction. PNA gives its four results side by side.
Kernel = Callable[..., Tensor]


def deviation(mean: Tensor, mean_square: Tensor) -> Tensor:
    """As PyTorch Geometric's StdAggregation finds it."""
    root = (mean_square - mean * mean).clamp(min=LEAST_VARIANCE).sqrt()
    return root.masked_fill(root <= LEAST_VARIANCE**0.5, 0)


def composed_of(aggregator: str, pool: Callable[[Tensor, str], Tensor]) -> Kernel:
    """From pools of the nodes' rows, which is quicker than the peers' own layers, with a message an edge."""

    def kernel(v: Tensor) -> Tensor:
        if aggregator in ("sum", "max"):
            return pool(v, aggregator)
        mean = pool(v, "mean")
        std = deviation(mean, pool(v * v, "mean"))
        return std if aggregator == "std" else torch.cat([mean, pool(v, "max"), pool(v, "min"), std], 1)

    return kernel


def pyg_kernel(aggregator: str, src: Tensor, dst: Tensor, nodes: int, sparse: bool) -> Kernel:
    from torch_geometric.utils import scatter, softmax, spmm, to_torch_csr_tensor

    if sparse:
        matrix = to_torch_csr_tensor(torch.stack([dst, src]), size=nodes)
        return composed_of(aggregator, lambda v, reducer: spmm(matrix, v, reducer))
    if aggregator in POOLS:
        return composed_of(
            aggregator, lambda v, reducer: scatter(v.index_select(0, src), dst, 0, nodes, reducer)
        )

    def gatv2(receivers: Tensor, senders: Tensor, direction: Tensor) -> Tensor:
        values = senders.index_select(0, src)
        logits = (functional.leaky_relu(receivers.index_select(0, dst) + values, 0.2) * direction).sum(
            -1, keepdim=True
        )
        return scatter(softmax(logits, dst, num_nodes=nodes) * values, dst, 0, nodes, "sum")

    def mean_over_receiver(values: Tensor) -> Tensor:
        return scatter(values, dst, 0, nodes, "mean").index_select(0, dst)

    def attend(q: Tensor, k: Tensor, v: Tensor, *affine: Tensor) -> Tensor:
        logits = (q.index_select(0, dst) * k.index_select(0, src)).sum(-1, keepdim=True)
        if aggregator == "softmax":
            weights = softmax(logits / q.shape[-1] ** 0.5, dst, num_nodes=nodes)
        else:
            centered = logits - mean_over_receiver(logits)
            weights = (
                affine[0] * centered * torch.rsqrt(mean_over_receiver(centered * centered) + EPSILON)
                + affine[1]
            )
        return scatter(weights * v.index_select(0, src), dst, 0, nodes, "sum")

    return gatv2 if aggregator == "gatv2" else attend


def dgl_kernel(aggregator: str, src: Tensor, dst: Tensor, nodes: int) -> Kernel:
    import dgl
    from dgl import ops

    graph = dgl.graph((src, dst), num_nodes=nodes)
    graph.create_formats_()
    if aggregator in POOLS:
        return composed_of(aggregator, lambda v, reducer: ops.gspmm(graph, "copy_lhs", reducer, v, None))

    def gatv2(receivers: Tensor, senders: Tensor, direction: Tensor) -> Tensor:
        logits = (functional.leaky_relu(ops.u_add_v(graph, senders, receivers), 0.2) * direction).sum(
            -1, keepdim=True
        )
        return ops.u_mul_e_sum(graph, senders, ops.edge_softmax(graph, logits))

    def attend(q: Tensor, k: Tensor, v: Tensor, *affine: Tensor) -> Tensor:
        logits = ops.u_dot_v(graph, k, q)
        if aggregator == "softmax":
            return ops.u_mul_e_sum(graph, v, ops.edge_softmax(graph, logits / q.shape[-1] ** 0.5))
        centered = ops.e_sub_v(graph, logits, ops.copy_e_mean(graph, logits))
        scale = affine[0] * torch.rsqrt(ops.copy_e_mean(graph, centered * centered) + EPSILON)
        return ops.u_mul_e_sum(graph, v, ops.e_mul_v(graph, centered, scale) + affine[1])

    return gatv2 if aggregator == "gatv2" else attend


def by_head(x: Tensor) -> Tensor:
    return x.reshape(len(x), HEADS, -1)


def named(case: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): value for name, value in case.items() if name.startswith(prefix)}


class KernelWork:
    def __init__(self, case: dict[str, Tensor], kernel: Kernel, compiles: bool) -> None:
        self.kernel = torch.compile(kernel) if compiles else kernel
        given = named(case, "inputs.")
        shaped = by_head if "q" in given else lambda x: x
        self.d_out = shaped(case["d_out"])
        self.inputs = {
            name: (shaped(value) if name in "qkv" else value.reshape(-1, 1)).requires_grad_()
            for name, value in given.items()
        }

    def run(self) -> dict[str, Tensor]:
        out = self.kernel(*self.inputs.values())
        gradients = torch.autograd.grad(out, list(self.inputs.values()), self.d_out)
        return {
            "out": out,
            **{f"d_{name}": gradient for name, gradient in zip(self.inputs, gradients, strict=True)},
        }

    def results(self) -> dict[str, Tensor]:
        return self.run()


class Network:
    """napgnn's network, from its weights."""

    def __init__(self, weights: dict[str, Tensor], kernel: Kernel, degrees: Tensor | None = None) -> None:
        self.weights, self.kernel, self.degrees = weights, kernel, degrees
        self.layers = sum(name.endswith("ff1.weight") for name in weights)

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(
            x, x.shape[1:], self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        )

    def layer(self, prefix: str, x: Tensor) -> Tensor:
        if prefix + "direction" in self.weights:
            ends = [by_head(self.linear(prefix + end, x)) for end in ("receiver", "sender")]
            heads = self.kernel(*ends, self.weights[prefix + "direction"].reshape(HEADS, -1))
            return heads.flatten(1) + self.weights[prefix + "bias"]
        if prefix + "post.weight" in self.weights and self.degrees is not None:
            four, scale = self.kernel(self.linear(prefix + "pre", x)), self.degrees.log1p()
            return self.linear(prefix + "post", torch.cat([four, four * scale, four / scale], 1))
        if prefix + "qkv.weight" not in self.weights:
            return self.kernel(x)
        qkv = [by_head(part).contiguous() for part in self.linear(prefix + "qkv", x).chunk(3, 1)]
        names = [name for name in (prefix + "nap.gain", prefix + "nap.bias") if name in self.weights]
        heads = self.kernel(*qkv, *(self.weights[name].unsqueeze(1) for name in names)).flatten(1)
        return self.linear(prefix + "mix", functional.gelu(self.norm(prefix + "norm1", heads)))

    def logits(self, case: dict[str, Tensor]) -> Tensor:
        x = self.linear("input", case["x"]) if "x" in case else None
        if "one_hot" in case:
            of_codes = case["one_hot"] @ self.weights["input.table"]
            x = of_codes if x is None else x + of_codes
        for prefix in (f"blocks.{layer}." for layer in range(self.layers)):
            u = x + self.norm(prefix + "norm2", self.layer(prefix, x))
            hidden = functional.gelu(self.norm(prefix + "norm3", self.linear(prefix + "ff1", u)))
            x = u + self.norm(prefix + "norm4", self.linear(prefix + "ff2", hidden))
        if "graph" in case and x is not None:
            graph = case["graph"].long()
            sums = x.new_zeros(len(case["y"]), x.shape[1]).index_add(0, graph, x)
            sizes = x.new_zeros(len(case["y"]), 1).index_add(0, graph, x.new_ones(len(x), 1))
            x = torch.cat([sums / sizes, sums], 1)
        return self.linear("head", x)


class StepWork:
    def __init__(self, case: dict[str, Tensor], kernel: Kernel, compiles: bool) -> None:
        self.y = case["y"].long().ravel()
        weights = {name: value.squeeze(0).requires_grad_() for name, value in named(case, "weights.").items()}
        logits = Network(weights, kernel, case.get("degrees")).logits
        self.forward = partial(torch.compile(logits) if compiles else logits, case)
        try:
            self.adam = torch.optim.Adam(weights.values(), float(case["lr"]), fused=True)
        except RuntimeError:  # PyTorch before 2.4 has no fused Adam on the CPU.
            self.adam = torch.optim.Adam(weights.values(), float(case["lr"]), foreach=True)

    def run(self) -> Tensor:
        self.adam.zero_grad()
        loss = functional.cross_entropy(self.forward(), self.y)
        loss.backward()
        self.adam.step()
        return loss.detach()

    def results(self) -> dict[str, Tensor]:
        return {"logits": self.forward().detach(), "losses": torch.stack([self.run(), self.run()])}


def set_up(peer: str, folder: Path, kind: str, aggregator: str) -> KernelWork | StepWork:
    case = {name: torch.from_numpy(value) for name, value in np.load(folder / "case.npz").items()}
    src, dst = case.pop("src").long(), case.pop("dst").long()
    nodes = int(dst[-1]) + 1  # Every node has a loop.
    case["degrees"] = dst.bincount().float().unsqueeze(1)
    if peer == "dgl":
        kernel = dgl_kernel(aggregator, src, dst, nodes)
    else:
        kernel = pyg_kernel(aggregator, src, dst, nodes, peer == "pyg-sparse")
    if peer == "pyg-compiled":
        torch.compiler.reset()  # Or it would recompile for shapes that vary, and then give up.
    return (KernelWork if kind == "kernel" else StepWork)(case, kernel, peer == "pyg-compiled")


def main() -> None:
    peer, folder, threads = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
    warnings.simplefilter("ignore")
    torch.set_num_threads(threads)
    library = __import__("dgl" if peer == "dgl" else "torch_geometric")
    print(f"{library.__name__} {library.__version__}, PyTorch {torch.__version__}", flush=True)
    for command, *arguments in map(str.split, sys.stdin):
        times = []
        if command == "case":
            work = set_up(peer, folder, *arguments[:2])
        elif command == "write":
            np.savez(
                folder / f"{peer}.npz", **{name: one.detach().numpy() for name, one in work.results().items()}
            )
        for _ in range(int(arguments[1]) if command == "time" else 0):
            start = time.perf_counter()
            work.run()
            times.append(1000 * (time.perf_counter() - start))
        print(*times, flush=True)


if __name__ == "__main__":
    main()
