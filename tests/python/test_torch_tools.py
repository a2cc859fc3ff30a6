"""The layer under PyTorch's compilers and PyTorch Geometric's tools."""

import pickle

import pytest
import torch
from torch_geometric.explain import Explainer, GNNExplainer
from torch_geometric.explain.algorithm.utils import set_masks
from torch_geometric.nn import TransformerConv, to_hetero
from torch_geometric.utils import to_torch_coo_tensor, to_torch_csr_tensor

from napgnn.torch import NormalizedAttentionConv, PreparedGraph, _graph

pytestmark = pytest.mark.filterwarnings(
    "ignore::torch.jit.TracerWarning", "ignore::FutureWarning", "ignore:Sparse"
)
AGGREGATORS = ["nap", "softmax", "non", "sum", "mean", "max"]


def graph(seed, nodes=12, edges=50):
    torch.manual_seed(seed)
    return torch.randn(nodes, 3), torch.randint(nodes, (2, edges))


def with_gradients(out, layer):
    return out, torch.autograd.grad(out.square().sum(), list(layer.parameters()))


def assert_close(actual, expected):
    torch.testing.assert_close(actual, expected, atol=2e-4, rtol=2e-4)


def twins(**options):
    theirs = TransformerConv(3, 4, heads=2, **options)
    ours = NormalizedAttentionConv(3, 4, heads=2, aggregator="softmax", **options)
    ours.load_state_dict(theirs.state_dict())
    return ours, theirs


def test_the_operators_pass_opcheck():
    _, edge_index = graph(0)
    q, k, v, edges, gain, bias, logits = (
        torch.randn(shape, requires_grad=True) for shape in [(12, 2, 4)] * 3 + [(50, 2, 4), 2, 2, (50, 2)]
    )
    ops = torch.ops.napgnn
    for operator, arguments in [
        (ops.attend, (q, k, v, edges, gain, bias, "nap", True)),
        (ops.attend, (q, k, v, None, None, None, "softmax", True)),
        (ops.normalize, (logits, q.detach(), v.detach(), "nap")),
        (ops.pool, (v, None, q.detach(), "sum", True, False)),
        (ops.pool, (v, edges, q.detach(), "max", True, True)),
    ]:
        assert set(torch.library.opcheck(operator, (edge_index, *arguments)).values()) == {"SUCCESS"}


RECORDERS = {
    "compile": lambda layer, _: torch.compile(layer, fullgraph=True, dynamic=True, backend="aot_eager"),
    "export": lambda layer, example: torch.export.export(
        layer, example, dynamic_shapes=({0: torch.export.Dim("nodes")}, {1: torch.export.Dim("edges")})
    ).module(),
    "trace": torch.jit.trace,
}


@pytest.mark.parametrize("recorder", RECORDERS)
@pytest.mark.parametrize("aggregator", ["nap", "max"])
def test_a_recorded_layer_follows_new_edges(aggregator, recorder):
    layer = NormalizedAttentionConv(3, 4, heads=2, aggregator=aggregator)
    with torch.no_grad():
        recorded = RECORDERS[recorder](layer, graph(0))
    for x, edge_index in (graph(0), graph(1), graph(2, nodes=20, edges=70)):
        assert_close(
            with_gradients(recorded(x, edge_index), recorded), with_gradients(layer(x, edge_index), layer)
        )


def test_edges_are_sorted_once_for_both_passes(monkeypatch):
    sorts = []
    sort = _graph.SortedEdges
    monkeypatch.setattr(_graph, "SortedEdges", lambda *arguments: sorts.append(1) or sort(*arguments))
    layer, (x, first), (_, second) = NormalizedAttentionConv(3, 3), graph(3), graph(4)
    layer(layer(layer(x, first), first), second).sum().backward()
    assert len(sorts) == 2
    prepared = PreparedGraph(first, 12)
    torch.compile(layer, fullgraph=True, backend="aot_eager")(x, prepared).sum().backward()
    assert len(sorts) == 3


@pytest.mark.parametrize("aggregator", AGGREGATORS)
def test_a_mask_of_ones_changes_nothing(aggregator):
    (x, edge_index), layer = graph(0), NormalizedAttentionConv(3, 4, 2, edge_dim=2, aggregator=aggregator)
    edge_attr = torch.randn(50, 2)
    expected = with_gradients(layer(x, edge_index, edge_attr), layer)
    set_masks(layer, torch.ones(50), edge_index, apply_sigmoid=False)
    assert_close(with_gradients(layer(x, edge_index, edge_attr), layer), expected)


def test_masks_and_weights_are_those_of_transformer_conv():
    (x, edge_index), results = graph(0), []
    mask, factors = torch.randn(50, requires_grad=True), torch.randn(50, 2)
    for layer in twins():
        set_masks(layer, mask, edge_index)
        out, (edges, weights) = layer(x, edge_index, return_attention_weights=True)
        loss = out.square().sum() + (weights * factors).sum()
        results.append((out, edges, weights, torch.autograd.grad(loss, [mask, layer.lin_key.weight])))
    assert_close(*results)


def test_gnn_explainer_learns_the_mask_that_it_learns_for_transformer_conv():
    config = {"mode": "regression", "task_level": "node", "return_type": "raw"}
    masks = []
    for layer in twins():
        x, edge_index = graph(0)
        explainer = Explainer(
            layer, GNNExplainer(epochs=20, lr=0.1), "model", config, edge_mask_type="object"
        )
        masks.append(explainer(x, edge_index, index=0).edge_mask)
    assert_close(*masks)
    assert (masks[0] > 0).tolist() == (edge_index[1] == 0).tolist()


@pytest.mark.parametrize("to_sparse", [to_torch_coo_tensor, to_torch_csr_tensor])
def test_a_sparse_matrix_has_a_row_for_each_receiver(to_sparse):
    x, edge_index = graph(0)
    adj_t = to_sparse(edge_index.flip(0), size=12)
    assert_close(*(layer(x, adj_t) for layer in twins()))


def test_a_sparse_matrix_may_hold_the_edges_features():
    x, edge_index = graph(0)
    adj_t = to_torch_coo_tensor(edge_index.flip(0), torch.randn(50, 2), size=12)
    assert_close(*(layer(x, adj_t) for layer in twins(edge_dim=2)))


def test_a_pickled_layer_and_graph_give_the_same_result():
    (x, edge_index), layer = graph(0), NormalizedAttentionConv(3, 4, beta=True)
    copy, prepared = pickle.loads(pickle.dumps((layer, PreparedGraph(edge_index, 12))))
    assert torch.equal(copy(x, prepared), layer(x, edge_index))


def test_a_layer_that_was_pickled_without_beta_and_dropout_still_runs():
    layer = NormalizedAttentionConv(3, 4)
    expected = layer(*graph(0))
    del layer.dropout, layer.lin_beta
    assert torch.equal(pickle.loads(pickle.dumps(layer))(*graph(0)), expected)


def test_to_hetero_gives_a_layer_for_each_edge_type():
    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.conv = NormalizedAttentionConv(2, 2)

        def forward(self, x, edge_index):
            return self.conv(x, edge_index)

    edges = torch.tensor([[0, 1, 2], [0, 1, 1]])
    by_type = {("buyer", "to", "item"): edges, ("item", "back", "buyer"): edges.flip(0)}
    x = {"buyer": torch.randn(3, 2), "item": torch.randn(2, 2)}
    model = to_hetero(Net(), (list(x), list(by_type)))
    expected = model.conv["buyer__to__item"]((x["buyer"], x["item"]), edges)
    assert torch.equal(model(x, by_type)["item"], expected)
