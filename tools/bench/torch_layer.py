"""Times NormalizedAttentionConv beside TransformerConv, forward and backward, in one process on two threads.

python tools/bench/torch_layer.py [DATASET]
"""

import statistics
import sys
import time

import torch
from torch_geometric.nn import TransformerConv

import napgnn
from napgnn.torch import NormalizedAttentionConv

WIDTH = 128
HEADS = 4


def main() -> None:
    torch.set_num_threads(2)
    data = napgnn.to_pyg(napgnn.load(sys.argv[1] if len(sys.argv) > 1 else "toy:power-law"))
    x = torch.randn(data.num_nodes, WIDTH, requires_grad=True)
    layers = {
        "TransformerConv": TransformerConv(WIDTH, WIDTH // HEADS, HEADS),
        "softmax": NormalizedAttentionConv(WIDTH, WIDTH // HEADS, HEADS, aggregator="softmax"),
        "nap": NormalizedAttentionConv(WIDTH, WIDTH // HEADS, HEADS),
    }
    layers["softmax"].load_state_dict(layers["TransformerConv"].state_dict())
    torch.testing.assert_close(
        layers["softmax"](x, data.edge_index), layers["TransformerConv"](x, data.edge_index)
    )
    times: dict[str, list[float]] = {name: [] for name in layers}
    for _ in range(5):
        for name, layer in layers.items():
            for repeat in range(6):
                start = time.perf_counter()
                layer(x, data.edge_index).sum().backward()
                if repeat > 0:
                    times[name].append(1000 * (time.perf_counter() - start))
    print(f"{data.num_nodes} nodes, {data.num_edges} edges\n| layer | ms | speed-up |\n|---|---|---|")
    for name, own in times.items():
        low, middle, high = statistics.quantiles(own)
        print(
            f"| {name} | {middle:.1f} ({low:.1f}–{high:.1f}) "
            f"| {statistics.median(times['TransformerConv']) / middle:.1f} |"
        )


if __name__ == "__main__":
    main()
