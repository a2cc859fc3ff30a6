import copy
import sys

import pytest
import torch
from samples import ROOT, run
from torch_geometric.nn import TransformerConv

import napgnn
from napgnn.torch import NormalizedAttentionConv, PreparedGraph, attention


def plain(q, k, v, edge_index, aggregator, gain=None, bias=None, edge_features=None):
    """A receiver at a time."""
    rows = []
    for node in range(len(q)):
        mine = edge_index[1] == node
        added = 0 if edge_features is None else edge_features[mine]
        keys, values = k[edge_index[0, mine]] + added, v[edge_index[0, mine]] + added
        logits = (q[node] * keys).sum(-1)
        if len(values) == 0 or aggregator == "sum":
            rows.append(values.sum(0))
        elif aggregator in ("mean", "max", "min"):
            rows.append({"mean": torch.mean, "max": torch.amax, "min": torch.amin}[aggregator](values, 0))
        else:
            z = {
                "nap": (logits - logits.mean(0)) / (((logits - logits.mean(0)) ** 2).mean(0) + 1e-6).sqrt(),
                "softmax": (logits / q.shape[-1] ** 0.5).softmax(0),
                "non": logits / len(logits) ** 0.5,
            }[aggregator]
            rows.append(((z if gain is None else gain * z + bias).unsqueeze(-1) * values).sum(0))
    return torch.stack(rows)


LAYOUTS = {
    "contiguous": lambda n, h, w: torch.randn(n, h, w),
    "part of a wider row": lambda n, h, w: torch.randn(n, 3, h, w)[:, 1],
    "every other row": lambda n, h, w: torch.randn(2 * n, h, w)[::2],
    "every other column": lambda n, h, w: torch.randn(n, h, 2 * w)[..., ::2],
    "heads first": lambda n, h, w: torch.randn(h, n, w).transpose(0, 1),
    "one head repeated": lambda n, h, w: torch.randn(n, 1, w).expand(n, h, w),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("aggregator", ["nap", "softmax", "non", "sum", "mean", "max", "min"])
@pytest.mark.parametrize(
    ("senders", "receivers", "edges", "heads", "width", "features"),
    [(9, 9, 40, 4, 8, False), (30, 5, 120, 3, 5, True), (6, 3, 90, 1, 1, False), (2, 2, 0, 2, 3, True)],
)
def test_attention_matches_plain_torch(layout, aggregator, senders, receivers, edges, heads, width, features):
    torch.manual_seed(edges)
    make = LAYOUTS[layout]
    edge_index = torch.stack([torch.randint(senders, (edges,)), torch.randint(receivers - 1, (edges,))], 1).T
    inputs = {
        "q": make(receivers, heads, width),
        "k": make(senders, heads, width),
        "v": make(senders, heads, width),
    }
    if aggregator == "nap":
        inputs |= {"gain": torch.randn(2 * heads)[::2], "bias": torch.randn(heads)}
    if features:
        inputs["edge_features"] = make(edges, heads, width)
    d_out = make(receivers, heads, width)
    results = []
    for function, dtype in ((attention, torch.float32), (plain, torch.float64)):
        leaves = {name: value.to(dtype).detach().requires_grad_() for name, value in inputs.items()}
        out = function(edge_index=edge_index, aggregator=aggregator, **leaves)
        results.append(
            [out, *torch.autograd.grad(out, list(leaves.values()), d_out.to(dtype), materialize_grads=True)]
        )
    for actual, expected in zip(*results, strict=True):
        torch.testing.assert_close(actual.double(), expected, atol=2e-4, rtol=2e-4)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"concat": False, "edge_dim": 2},
        {"root_weight": False, "bias": False},
        {"beta": True},
        {"dropout": 0.4, "edge_dim": 2},
    ],
)
def test_with_softmax_the_layer_is_transformer_conv(options):
    torch.manual_seed(0)
    theirs = TransformerConv((5, 4), 6, heads=3, **options)
    ours = NormalizedAttentionConv((5, 4), 6, heads=3, aggregator="softmax", **options)
    ours.load_state_dict(theirs.state_dict())
    arguments = (
        (torch.randn(20, 5), torch.randn(10, 4)),
        torch.randint(10, (2, 60)),
        torch.randn(60, 2) if "edge_dim" in options else None,
    )
    outputs = [(torch.manual_seed(1), layer(*arguments))[1] for layer in (ours, theirs)]
    torch.testing.assert_close(*outputs)
    sum(out.square().sum() for out in outputs).backward()
    for name, parameter in ours.named_parameters():
        torch.testing.assert_close(parameter.grad, theirs.get_parameter(name).grad, atol=1e-4, rtol=1e-4)


def test_a_prepared_graph_and_any_threads_give_the_same_bits():
    torch.manual_seed(0)
    layer, x, edge_index = (
        NormalizedAttentionConv(-1, 4, heads=4),
        torch.randn(500, 3),
        torch.randint(500, (2, 9000)),
    )
    expected = layer(x, edge_index)
    q = torch.randn(500, 4, 4)
    graph, threads = PreparedGraph(edge_index, 500), torch.get_num_threads()
    assert torch.equal(layer(x, graph), expected) and torch.equal(
        copy.deepcopy(layer)(x, copy.deepcopy(graph)), expected
    )
    try:
        results = [(torch.set_num_threads(count), attention(q, q, q, graph))[1] for count in (1, 3)]
    finally:
        torch.set_num_threads(threads)
    assert torch.equal(*results)


def test_edges_that_change_behind_the_tensor_are_seen():
    edge_index, v = torch.tensor([[0], [1]]), torch.tensor([5.0, 7.0]).reshape(2, 1, 1)
    assert attention(None, None, v, edge_index, "sum").ravel().tolist() == [0, 5]
    edge_index.numpy()[:, 0] = 1, 0
    assert attention(None, None, v, edge_index, "sum").ravel().tolist() == [7, 0]


def test_wrong_arguments_are_refused():
    x, edge_index = torch.ones(2, 1, 3), torch.tensor([[0], [1]])
    with pytest.raises(napgnn.UsageError, match="edge 0 has receiver 4294967297; there are 2"):
        attention(x, x, x, torch.tensor([[0], [2**32 + 1]]))
    with pytest.raises(ValueError, match=r"k is \[1, 1, 3\]"):
        attention(x, x[:1], x, edge_index)
    with pytest.raises(ValueError, match="3 senders"):
        attention(x, x, x, PreparedGraph(edge_index, 3))
    with pytest.raises(ValueError, match="gain"):
        attention(x, x, x, edge_index, gain=torch.ones(2))
    with pytest.raises(TypeError, match="float64"):
        attention(x, x, x.double(), edge_index)


def test_the_example_learns():
    assert float(run(sys.executable, ROOT / "examples/pyg_swap.py").split()[-1]) > 0.5  # Guessing gives 0.2.
