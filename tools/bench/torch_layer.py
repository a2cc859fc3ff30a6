"""Times NormalizedAttentionConv beside TransformerConv, forward and backward, in one process on two threads.

Each call gets its edges in a new order, so none can reuse what an earlier one prepared.

python tools/bench/torch_layer.py [DATASET [DEVICE]]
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
    device = sys.argv[2] if len(sys.argv) > 2 else "cpu"
    data = napgnn.to_pyg(napgnn.load(sys.argv[1] if len(sys.argv) > 1 else "toy:power-law")).to(device)
    x = torch.randn(data.num_nodes, WIDTH, requires_grad=True, device=device)
    layers = {
        "TransformerConv": TransformerConv(WIDTH, WIDTH // HEADS, HEADS),
        "softmax": NormalizedAttentionConv(WIDTH, WIDTH // HEADS, HEADS, aggregator="softmax"),
        "nap": NormalizedAttentionConv(WIDTH, WIDTH // HEADS, HEADS),
    }
    for layer in layers.values():
        layer.to(device)
    layers["softmax"].load_state_dict(layers["TransformerConv"].state_dict())
    torch.testing.assert_close(
        layers["softmax"](x, data.edge_index), layers["TransformerConv"](x, data.edge_index)
    )
    times: dict[str, list[float]] = {name: [] for name in layers}
    for _ in range(5):
        for name, layer in layers.items():
            for repeat in range(6):
                edge_index = data.edge_index.roll(1 + repeat, 1)
                start = time.perf_counter()
                layer(x, edge_index).sum().backward()
                if x.is_cuda:
                    torch.cuda.synchronize(x.device)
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
