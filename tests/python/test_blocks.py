"""Plain blocks and their inputs, and the defaults that choose them."""

import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from samples import SHARED
from torch_geometric.nn import GCNConv, SAGEConv
from torch_geometric.utils import add_self_loops

import napgnn

RANDOM = np.random.default_rng(0)


def small_graph(nodes=40, width=5):
    pairs = np.argwhere(np.triu(RANDOM.random((nodes, nodes)) < 4 / nodes, 1))
    x = (RANDOM.random((nodes, width)) < 0.5).astype(np.float32)
    data = napgnn.Dataset.from_edges(nodes, *pairs.T, x=x, y=np.arange(nodes) % 3, directed=False)
    data.splits = [napgnn.Split(train=np.arange(nodes), val=[], test=[])]
    return data, x, pairs


@pytest.mark.parametrize("aggregator", ["gcn", "sage"])
def test_a_plain_block_equals_pytorch_geometric(aggregator):
    data, x, pairs = small_graph()
    options = {
        "aggregator": aggregator,
        "norm": "batch",
        "skip": "learned",
        "layers": 2,
        "dim": 8,
        "dropout": 0,
        "clip": 0,
    }
    runs = [napgnn.train(data, steps=steps, **options) for steps in (0, 1)]
    before, after = (load_file(run.folder / "checkpoint.safetensors") for run in runs)

    ours = {"input": torch.nn.Linear(5, 8), "head": torch.nn.Linear(8, 3)}
    convs = [GCNConv(8, 8) if aggregator == "gcn" else SAGEConv(8, 8) for _ in range(2)]
    for i in range(2):
        ours |= {f"blocks.{i}.skip": torch.nn.Linear(8, 8), f"blocks.{i}.norm": torch.nn.BatchNorm1d(8)}
    tensors = {
        f"{name}.{key}": one
        for name, module in ours.items()
        for key, one in module.state_dict(keep_vars=True).items()
        if "tracked" not in key
    }
    for i, conv in enumerate(convs):
        mix = (conv.lin.weight, conv.bias) if aggregator == "gcn" else (conv.lin_l.weight, conv.lin_l.bias)
        tensors |= dict(zip((f"blocks.{i}.mix.weight", f"blocks.{i}.mix.bias"), mix, strict=True))
        tensors |= {f"blocks.{i}.own.weight": conv.lin_r.weight} if aggregator == "sage" else {}
    assert set(tensors) == {name for name in before if not name.startswith(("adam.", "best."))}
    edges = add_self_loops(torch.tensor(np.concatenate([pairs, pairs[:, ::-1]]).T), num_nodes=len(x))[0]

    def embed(weights):
        for name, tensor in tensors.items():
            tensor.data.copy_(weights[name])
        rows = ours["input"](torch.tensor(x))
        for i, conv in enumerate(convs):
            rows = ours[f"blocks.{i}.norm"](conv(rows, edges) + ours[f"blocks.{i}.skip"](rows)).relu()
        return rows

    loss = torch.nn.functional.cross_entropy(ours["head"](embed(before)), torch.arange(len(x)) % 3)
    loss.backward()
    assert runs[1].results["loss"] == pytest.approx(loss.item(), rel=1e-5)
    for name, tensor in tensors.items():  # After one step, Adam's mean is a tenth of the gradient.
        pair = (after[name], tensor) if "running" in name else (10 * after[f"adam.mean.{name}"], tensor.grad)
        torch.testing.assert_close(*pair, atol=1e-5, rtol=1e-4, msg=name)
    for module in ours.values():
        module.eval()
    assert runs[1].model().embed(data) == pytest.approx(embed(after).detach().numpy(), abs=1e-5)


def test_random_walks_are_the_diagonals_of_powers():
    data, _, pairs = small_graph()
    run = napgnn.train(data, walk_steps=5, layers=0, dim=16, steps=0)
    weights = load_file(run.folder / "model.safetensors")
    rows = run.model().embed(data) - weights["input.bias"].numpy()
    inputs = np.linalg.lstsq(weights["input.weight"].numpy(), rows.T)[0].T
    adjacency = np.zeros((40, 40))
    adjacency[tuple(pairs.T)] = adjacency[tuple(pairs.T[::-1])] = 1
    step = adjacency / np.maximum(1, adjacency.sum(1, keepdims=True))
    for k in range(2, 6):
        chances = np.diag(np.linalg.matrix_power(step, k))
        assert inputs[:, 4 + k] == pytest.approx((chances - chances.mean()) / chances.std(), abs=1e-3)


def test_a_virtual_node_carries_news_without_edges_and_within_its_graph():
    x = RANDOM.random((200, 4)) < 0.25
    data = napgnn.Dataset.from_edges(800, [], [], x=x.reshape(-1, 1), y=np.repeat(x.any(1), 4))
    data.node_offsets, data.edge_offsets = np.arange(0, 801, 4), np.zeros(201, int)
    options = {"block": "plain", "layers": 2, "dim": 16, "epochs": 30, "metric": "accuracy", "head": "mlp"}
    run = napgnn.train(data, virtual_node=True, **options)
    assert run.results["test"] == napgnn.evaluate(run, data)["test"] == 1
    assert napgnn.train(data, **options).results["test"] < 0.8


@pytest.mark.parametrize("x", [None, RANDOM.random((40, 2))])
@pytest.mark.parametrize("block", ["paper", "plain"])
def test_mlp_knows_nothing_of_the_edges(x, block):
    def graph(edges):
        ends = RANDOM.integers(40, size=(2, edges))
        return napgnn.Dataset.from_edges(40, *ends, x=x, y=np.arange(40) % 2, weight=RANDOM.random(edges))

    model = napgnn.train(graph(100), aggregator="mlp", block=block, epochs=2).model()
    assert np.array_equal(model.predict(graph(30)).values, model.predict(graph(200)).values)


def chosen(data, **options):
    run = napgnn.train(data, steps=0, **options)
    return json.loads((run.folder / "config.json").read_text())


@pytest.mark.filterwarnings("ignore:plan")
def test_defaults_follow_the_training_labels_and_the_inputs():
    def ring(nodes, width, labels):
        x = (RANDOM.random((nodes, width)) < 0.02).astype(np.float32)
        return napgnn.Dataset.from_edges(
            nodes, np.arange(nodes), (np.arange(nodes) + 1) % nodes, x=x, y=labels
        )

    alike, unlike = np.arange(200) // 100, np.arange(200) % 2
    assert chosen(ring(200, 300, alike))["input_dropout"] > 0
    assert chosen(ring(200, 300, unlike))["block"] == chosen(ring(200, 3, alike))["block"] == "paper"
    large = ring(5000, 3, np.arange(5000) % 2)
    assert (chosen(large)["norm"], chosen(large)["aggregator"]) == ("batch", "nap")
    for flags in ({"block": "paper"}, {"aggregator": "bert"}, {"plan_version": 1}, {"fanout": 2}):
        assert chosen(large, **flags)["block"] == "paper"
    with pytest.raises(napgnn.UsageError, match="--norm needs --block plain"):
        chosen(large, block="paper", norm="layer")


@pytest.mark.skipif(not SHARED.exists(), reason="needs NAPGNN_TEST_DATA")
def test_zeros_learns_under_the_strong_dropout_for_few_labels():
    assert napgnn.train(SHARED / "planetoid/cora", aggregator="zeros").results["val"] > 0.75


@pytest.mark.parametrize("aggregator", ["nap", "affine"])
def test_running_statistics_resume_to_the_same_bits(aggregator, tmp_path):
    data = small_graph()[0]
    options = {"aggregator": aggregator, "norm": "batch", "layers": 2, "epochs": 6, "input_dropout": 0.2}
    whole = napgnn.train(data, **options)
    assert napgnn.train(data, out=tmp_path, on_epoch=lambda epoch: epoch.number < 3, **options).stopped
    napgnn.train(data, out=tmp_path, resume=True)
    assert (tmp_path / "model.safetensors").read_bytes() == (whole.folder / "model.safetensors").read_bytes()
