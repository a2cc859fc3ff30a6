"""The peer's side of links.py: napgnn's link model and typed model in PyTorch Geometric.

    python links_torch.py FOLDER link|typed AGGREGATOR THREADS ROUNDS

It loads the model in FOLDER/run, and prints its outputs' largest difference from napgnn's, then the
milliseconds of each epoch.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional
from torch_geometric.utils import scatter, softmax, spmm, to_torch_csr_tensor

HEADS = 4
EPSILON = 1
BATCHES = 8

# Senders, receivers, types, and for gcn the sparse matrix, which is its quickest path.
Edges = tuple[Tensor, Tensor, Tensor | None, Tensor | None]


class Model:
    def __init__(self, file: Path, aggregator: str) -> None:
        with safe_open(file, "pt") as stored:
            self.weights = {
                name: stored.get_tensor(name).clone().requires_grad_() for name in stored.offset_keys()
            }
            self.encoding = json.loads(stored.metadata()["encoding"])
        self.aggregator = aggregator
        self.adam = torch.optim.Adam(self.weights.values(), 0.005, fused=True)

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def layer(self, prefix: str, x: Tensor, edges: Edges) -> Tensor:
        nodes = len(x)
        src, dst, types, matrix = edges
        factors = 1 if self.aggregator == "softmax" else dst.bincount().float().rsqrt().unsqueeze(1)
        x = x * factors
        if types is not None:  # The last row is that of the loops.
            of_edges = functional.pad(self.weights[prefix + "edge.table"], (0, 0, 0, 1)).index_select(
                0, types
            )
        if matrix is not None:
            sums = spmm(matrix, x) if types is None else spmm(matrix, x) + scatter(of_edges, dst, 0, nodes)
            return self.linear(prefix + "mix", sums * factors)
        q, k, v = self.linear(prefix + "qkv", x).chunk(3, 1)
        k, v = k.index_select(0, src), v.index_select(0, src)
        if types is not None:
            k, v = k + of_edges, v + of_edges
        logits = (q.index_select(0, dst) * k).view(len(src), HEADS, -1).sum(2)
        if self.aggregator == "softmax":
            shares = softmax(logits / (x.shape[1] / HEADS) ** 0.5, dst, num_nodes=nodes)
        else:
            centered = logits - scatter(logits, dst, 0, nodes, "mean").index_select(0, dst)
            variance = scatter(centered * centered, dst, 0, nodes, "mean").index_select(0, dst)
            shares = (
                self.weights[prefix + "nap.gain"] * centered * (variance + EPSILON).rsqrt()
                + self.weights[prefix + "nap.bias"]
            )
        messages = (shares.unsqueeze(2) * v.view(len(src), HEADS, -1)).flatten(1)
        return scatter(messages, dst, 0, nodes) * factors

    def edges(self, nodes: int, pairs: Tensor, types: Tensor | None = None) -> Edges:
        """Both ways, and with loops."""
        both = torch.cat([pairs, pairs.flip(0), torch.arange(nodes).expand(2, -1)], 1)
        if types is not None:
            types = torch.cat([types, types, torch.full((nodes,), int(types.max()) + 1)])
        return (
            both[0],
            both[1],
            types,
            to_torch_csr_tensor(both, size=nodes) if self.aggregator == "gcn" else None,
        )

    def encode(self, x: Tensor, edges: Edges) -> Tensor:
        """Two plain layers; the last has no ReLU yet."""
        return self.layer("blocks.1.", self.layer("blocks.0.", x, edges).relu(), edges)

    def update(self, loss: Tensor) -> None:
        self.adam.zero_grad()
        torch.autograd.backward(loss)
        self.adam.step()


def link_work(model: Model, case: dict[str, Tensor]) -> tuple[Tensor, Callable[[], None]]:
    links = case["pairs"]
    ids = model.encoding["summary_inputs"][0]["categories"]
    table_rows = torch.tensor([int(one) for one in ids]).argsort()

    def scores(messages: Tensor, pairs: Tensor) -> Tensor:
        rows = model.encode(
            model.weights["input.table"].index_select(0, table_rows), model.edges(len(ids), messages)
        )
        rows = functional.layer_norm(
            rows, rows.shape[1:], model.weights["head.weight"], model.weights["head.bias"], 1e-12
        )
        return (rows.index_select(0, pairs[0]) * rows.index_select(0, pairs[1])).sum(1) + model.weights[
            "decoder.bias"
        ]

    def epoch() -> None:
        for batch in torch.randperm(links.shape[1]).chunk(BATCHES):
            kept = torch.ones(links.shape[1], dtype=torch.bool).index_fill(0, batch, False)
            negatives = torch.randint(len(ids), (2, len(batch)))
            true, false = scores(links[:, kept], torch.cat([links[:, batch], negatives], 1)).chunk(2)
            model.update(functional.softplus(-true).mean() + functional.softplus(false).mean())

    with torch.no_grad():
        return scores(links, case["asked"]), epoch


def typed_work(model: Model, case: dict[str, Tensor]) -> tuple[Tensor, Callable[[], None]]:
    edges = model.edges(len(case["x"]), case["pairs"], case["relation"])

    def logits() -> Tensor:
        x = model.linear("input", case["x"]) + model.weights["input.table"][case["node_type"]]
        return model.linear("head", model.encode(x, edges).relu())

    with torch.no_grad():
        return logits().softmax(1)[:, 0], lambda: model.update(functional.cross_entropy(logits(), case["y"]))


def main() -> None:
    folder, work, aggregator, threads, rounds = sys.argv[1:]
    torch.set_num_threads(int(threads))
    case = {name: torch.from_numpy(value) for name, value in np.load(f"{folder}/case.npz").items()}
    model = Model(Path(folder, "run/model.safetensors"), aggregator)
    outputs, epoch = (link_work if work == "link" else typed_work)(model, case)
    print(float((outputs - case["expected"]).abs().max()))
    for _ in range(int(rounds) + 1):
        start = time.perf_counter()
        epoch()
        print(1000 * (time.perf_counter() - start))


if __name__ == "__main__":
    main()
