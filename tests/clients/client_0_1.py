"""A program written against napgnn 0.1, for the module and the command. Never edit it.

python client_0_1.py FIXTURES SCRATCH
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch

import napgnn
import napgnn.torch

runs, scratch = Path(sys.argv[1], "runs"), Path(sys.argv[2])
assert (
    napgnn.__version__
    and issubclass(napgnn.UsageError, napgnn.Error)
    and issubclass(napgnn.UsageError, ValueError)
)

made = napgnn.Dataset.from_edges(3, [0, 1], [1, 2], x=np.eye(3), y=[1, 0, -1], weight=[1, 2], directed=False)
made.node_columns["kind"] = napgnn.Column(values=np.array([0, 0, -1]), role="attribute", categories=["only"])
made.graph_columns["name"] = napgnn.Column.of_categories(["one"], role="attribute")
made.splits = [napgnn.Split(train=np.array([0]), val=np.array([], int), test=np.array([1]), level="node")]
made.node_ids, made.graph_ids = ["a", "b", "c"], ["g"]
napgnn.save(made, scratch / "made", to="hdf5", force=True)
napgnn.convert(scratch / "made", scratch / "made.npz", to="npz", force=True, from_="hdf5")
back = napgnn.load(scratch / "made.npz", drop_loops=True)
assert (back.num_graphs, back.num_nodes, back.num_edges, back.directed) == (1, 3, 2, False)
assert [list(one) for one in (back.node_offsets, back.edge_offsets, back.src, back.dst)] == [
    [0, 3],
    [0, 2],
    [0, 1],
    [1, 2],
]
assert back.source.endswith("made.npz") and back.edge_columns["weight"].role == "weight"
assert list(
    napgnn.from_networkx(
        napgnn.to_networkx(back, index=0), label="y", features=["x"], weight="weight"
    ).node_ids
) == ["a", "b", "c"]
assert napgnn.from_pyg(napgnn.to_pyg(back)).num_edges == 4
assert napgnn.generate("clrs:bfs", nodes=4, samples=2, seed=1, part="train", hints=True)["input_A"].shape == (
    2,
    4,
    4,
)

data = napgnn.load(runs / "graph.npz")
model = napgnn.Model.load(runs / "graph-v1", device="cpu", threads=1)
prediction = model.predict(data)
assert isinstance(prediction, napgnn.Prediction) and prediction.classes[0] == 1
assert np.allclose(prediction.values[0], [0.235939, 0.390789, 0.373272], atol=1e-4)
assert (model.level, model.answer, model.classes) == ("node", "class", ["0", "1", "2"])
assert (
    model.node_inputs == [napgnn.InputColumn(name="x", width=3, categories=None)]
    and len(model.edge_inputs) == 1
)
assert model.embed(data).shape == (30, 4) and model.embed(data, level="graph").shape == (1, 4)

reasoner = napgnn.Reasoner.load(runs / "reasoner-v1.safetensors", device="cpu", threads=1)
steps = reasoner.start(made, source=2, algorithm="bfs")
assert (
    isinstance(steps, napgnn.ReasonerRun)
    and reasoner.algorithms == ["bfs"]
    and callable(reasoner.start_blank)
)
assert (steps.inputs, steps.hints, steps.outputs) == (["pos", "s"], ["reach_h", "pi_h"], ["pi"])
steps["s"] = [0]
steps.step()
assert (steps.steps, steps.settled, steps.pairs.shape, steps.hidden.shape, steps["pi"].shape) == (
    1,
    False,
    (7, 2),
    (3, 8),
    (3,),
)

shares = []
run = napgnn.train(
    data,
    out=scratch / "run",
    init=runs / "graph-v1",
    resume=False,
    force=True,
    device="cpu",
    threads=1,
    progress=shares.append,
    epochs=2,
)
assert isinstance(run, napgnn.Run) and run.folder == scratch / "run" and shares[-1] == 1
assert run.results["steps"] == 2 and run.model(device="cpu", threads=1).classes == model.classes
assert napgnn.compare(
    data,
    aggregators=["nap", "sum"],
    out=scratch / "sweep",
    device="cpu",
    threads=1,
    progress=None,
    seeds=1,
    dim=4,
    epochs=1,
)

edge_index = torch.tensor([[0, 1], [0, 0]])
x = torch.tensor([-1.0, 3.0]).reshape(2, 1, 1)
graph = napgnn.torch.PreparedGraph(edge_index, num_nodes=2)
assert (graph.num_senders, graph.num_receivers, graph.num_edges) == (2, 2, 2)
out = napgnn.torch.attention(
    q=x.abs(),
    k=x,
    v=x,
    edge_index=graph,
    aggregator="nap",
    gain=torch.ones(1),
    bias=torch.ones(1),
    edge_features=None,
)
assert torch.allclose(out.ravel(), torch.tensor([6.0, 0.0]), atol=1e-4)
layer = napgnn.torch.NormalizedAttentionConv(
    in_channels=1,
    out_channels=2,
    heads=3,
    concat=True,
    aggregator="nap",
    edge_dim=1,
    bias=True,
    root_weight=True,
)
layer.reset_parameters()
assert layer(x=x[:, 0], edge_index=edge_index, edge_attr=x[:, 0]).shape == (2, 6)
assert {name.split(".")[0] for name in layer.state_dict()} == {
    "lin_query",
    "lin_key",
    "lin_value",
    "lin_edge",
    "lin_skip",
    "nap_gain",
    "nap_bias",
}


def command(*words):
    return subprocess.run(
        [sys.executable, "-m", "napgnn", *map(str, words)], check=True, capture_output=True, text=True
    ).stdout


def has_keys(keys, *words):
    result = json.loads(command(*words, "--json"))
    assert set(keys.split()) <= set(result), (words, result)
    return result


counts = "graphs nodes edges simple_edges node_features"
has_keys(counts, "info", runs / "graph.npz")
has_keys(counts, "convert", runs / "graph.npz", scratch / "graph.h5")
has_keys(
    "metric train val test best_epoch epochs steps loss parameters step_ms device",
    "train",
    runs / "graph.npz",
    "--epochs",
    1,
)
has_keys("metric train val test", "eval", runs / "graph-v1", runs / "graph.npz")
has_keys("rows file", "predict", runs / "graph-v1", runs / "graph.npz", "--out", scratch / "out.csv")
has_keys("graphs nodes", "generate", "clrs:bfs", "--nodes", 4, "--out", scratch / "bfs.npz")
timings = has_keys(
    "device memory_gbs product_gflops nodes edges aggregators",
    "bench",
    runs / "graph.npz",
    "--aggregators",
    "nap",
    "--seconds",
    0,
)
assert {"aggregator", "kernel_ms", "kernel_gbs", "step_ms", "products_ms", "step_gflops"} <= set(
    timings["aggregators"][0]
)

for line in Path(__file__).with_name("flags_0_1.txt").read_text().splitlines():
    name, *flags = line.split()
    assert set(flags) <= set(command(name, "--help").replace(",", " ").split()), name
