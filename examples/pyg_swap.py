"""A PyTorch Geometric model, with NormalizedAttentionConv where TransformerConv stood.

python examples/pyg_swap.py [DATASET]
"""

import sys

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.utils import add_self_loops

import napgnn
from napgnn.torch import NormalizedAttentionConv


class Net(nn.Module):
    def __init__(self, features: int, classes: int, width: int = 32, heads: int = 4) -> None:
        super().__init__()
        self.input = nn.Linear(features, width)
        # This was TransformerConv(width, width // heads, heads=heads).
        self.convs = nn.ModuleList(
            NormalizedAttentionConv(width, width // heads, heads=heads) for _ in range(2)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.head = nn.Linear(width, classes)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        x = self.input(x)
        for conv, norm in zip(self.convs, self.norms, strict=True):
            x = x + functional.gelu(norm(conv(x, edge_index)))
        return self.head(x)


def main() -> None:
    torch.manual_seed(0)
    data = napgnn.to_pyg(napgnn.load(sys.argv[1] if len(sys.argv) > 1 else "toy:vote"))
    edge_index, _ = add_self_loops(data.edge_index, num_nodes=data.num_nodes)
    labelled = (data.y >= 0).nonzero().ravel()
    train, test = labelled[torch.randperm(len(labelled))].chunk(2)
    model = Net(data.num_features, int(data.y.max()) + 1)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(150):
        optimizer.zero_grad()
        functional.cross_entropy(model(data.x, edge_index)[train], data.y[train]).backward()
        optimizer.step()
    right = model(data.x, edge_index)[test].argmax(1) == data.y[test]
    print(f"test accuracy {right.float().mean():.3f}")


if __name__ == "__main__":
    main()
