"""Writes tests/fixtures/layers/pyg.h5: PyTorch Geometric's outputs and gradients for napgnn's added layers.

    python tests/cross_check/layer_fixture.py tests/fixtures/layers/pyg.h5

Each group is a case, named LAYER or LAYER.VARIANT, with its weights under napgnn's names. All is in float64.
"""

import sys
from collections.abc import Callable

import h5py
import torch
import torch_geometric
from torch import Tensor, nn
from torch_geometric.nn import GATv2Conv, GCNConv, GINConv, SAGEConv, aggr

NODES, DIM, HEADS = 12, 6, 2
Weights = dict[str, Tensor]
# From the nodes' features and the edges to the output, and the weights that gave it.
Layer = Callable[[Tensor, Tensor], tuple[Tensor, Weights]]


def named(name: str, linear: nn.Linear) -> Weights:
    return {f"{name}.weight": linear.weight, f"{name}.bias": linear.bias}


def weightless(module: nn.Module) -> Layer:
    return lambda x, edges: (module(x[edges[0]], edges[1], dim_size=NODES), {})


def degree_histogram(edges: Tensor) -> Tensor:
    return torch.bincount(torch.bincount(edges[1], minlength=NODES))


def pna(x: Tensor, edges: Tensor) -> tuple[Tensor, Weights]:
    pre, post = nn.Linear(DIM, DIM // 2), nn.Linear(6 * DIM, DIM)
    scaled = aggr.DegreeScalerAggregation(
        ["mean", "max", "min", "std"], ["identity", "amplification", "attenuation"], degree_histogram(edges)
    )
    return post(scaled(pre(x)[edges[0]], edges[1], dim_size=NODES)), named("pre", pre) | named("post", post)


def gatv2(x: Tensor, edges: Tensor) -> tuple[Tensor, Weights]:
    conv = GATv2Conv(DIM, DIM // HEADS, HEADS, add_self_loops=False)
    nn.init.normal_(conv.bias)
    weights = named("sender", conv.lin_l) | named("receiver", conv.lin_r)
    return conv(x, edges), weights | {"direction": conv.att, "bias": conv.bias}


def gcn(edge_weights: Tensor | None) -> Layer:
    def layer(x: Tensor, edges: Tensor) -> tuple[Tensor, Weights]:
        conv = GCNConv(DIM, DIM, add_self_loops=False)
        nn.init.normal_(conv.bias)
        return conv(x, edges, edge_weights), {"mix.weight": conv.lin.weight, "mix.bias": conv.bias}

    return layer


def sage(x: Tensor, edges: Tensor) -> tuple[Tensor, Weights]:
    conv = SAGEConv(DIM, DIM)
    return conv(x, edges), named("mix", conv.lin_l) | {"own.weight": conv.lin_r.weight}


def gin(x: Tensor, edges: Tensor) -> tuple[Tensor, Weights]:
    first, second = nn.Linear(DIM, DIM), nn.Linear(DIM, DIM)
    conv = GINConv(nn.Sequential(first, nn.ReLU(), second))
    return conv(x, edges), named("first", first) | named("second", second)


def monoid_weights(cell: nn.GRUCell, identity: Tensor) -> Weights:
    weights = {"input.weight": cell.weight_ih, "input.bias": cell.bias_ih, "identity": identity}
    return weights | {"hidden.weight": cell.weight_hh, "hidden.bias": cell.bias_hh}


def lcm(x: Tensor, edges: Tensor) -> tuple[Tensor, Weights]:
    """PyTorch Geometric pads with zeros and has no identity, so it agrees where every degree is 4."""
    module = aggr.LCMAggregation(DIM, DIM, project=False)
    unused = torch.randn(DIM, requires_grad=True)
    return module(x[edges[0]], edges[1], dim_size=NODES), monoid_weights(module.gru_cell, unused)


def lcm_by_definition(x: Tensor, edges: Tensor) -> tuple[Tensor, Weights]:
    cell, identity = nn.GRUCell(DIM, DIM), torch.randn(DIM, requires_grad=True)

    def fold(items: list[Tensor]) -> Tensor:
        if len(items) < 2:
            return items[0] if items else torch.zeros(DIM)
        even = items + [identity] * (len(items) % 2)
        return fold([(cell(a, b) + cell(b, a)) / 2 for a, b in zip(even[::2], even[1::2], strict=True)])

    rows = [fold(list(x[edges[0][edges[1] == node]])) for node in range(NODES)]
    return torch.stack(rows), monoid_weights(cell, identity)


def write_case(group: h5py.Group, layer: Layer, edges: Tensor) -> None:
    x = torch.randn(NODES, DIM, requires_grad=True)
    output, weights = layer(x, edges)
    upstream = torch.randn_like(output)
    output.backward(upstream)
    arrays = {"source": edges[0], "target": edges[1], "x": x, "output": output, "grad_output": upstream}
    arrays["grad_x"] = torch.as_tensor(x.grad)
    for name, weight in weights.items():
        arrays[f"weights/{name}"] = weight
        arrays[f"grads/{name}"] = torch.zeros_like(weight) if weight.grad is None else weight.grad
    for name, array in arrays.items():
        group[name] = array.detach().numpy()
    group.attrs["mean_log_degree"] = torch.bincount(edges[1], minlength=NODES).log1p().mean().item()


def main() -> None:
    torch.manual_seed(0)
    torch.set_default_dtype(torch.float64)
    # Unsorted, with loops and parallel edges. Node 10 has one edge and node 11 none.
    irregular = torch.cat([torch.randint(10, (2, 45)), torch.tensor([[3], [10]])], dim=1)
    regular = torch.stack([torch.randint(NODES, (4 * NODES,)), torch.arange(NODES).repeat_interleave(4)])
    edge_weights = torch.rand(irregular.shape[1]) + 0.1
    layers: dict[str, Layer] = {
        "std": weightless(aggr.StdAggregation()),
        "vpa": weightless(aggr.VariancePreservingAggregation()),
        "pna": pna,
        "gatv2": gatv2,
        "gcn": gcn(None),
        "gcn.weighted": gcn(edge_weights),
        "sage": sage,
        "gin": gin,
        "lcm": lcm,
        "lcm.irregular": lcm_by_definition,
    }
    with h5py.File(sys.argv[1], "w") as file:
        file.attrs.update({"torch_geometric": torch_geometric.__version__, "heads": HEADS})
        for name, layer in layers.items():
            write_case(file.create_group(name), layer, regular if name == "lcm" else irregular)
        file["gcn.weighted/edge_weights"] = edge_weights.numpy()


if __name__ == "__main__":
    main()
