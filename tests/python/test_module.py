import json
import os
import signal
import threading

import networkx
import numpy as np
import pytest
import torch
from samples import BUILD, FIXTURES, ROOT, random_graphs, run
from torch_geometric.data import Batch, Data

import napgnn


def test_training_on_arrays_gives_the_model_of_the_command(tmp_path):
    clubs = ROOT / "examples/clubs"
    printed = run(
        BUILD / "bin/napgnn",
        "train",
        clubs,
        "--label",
        "club",
        "--epochs",
        5,
        "--out",
        tmp_path / "run",
        "--json",
    )
    trained = napgnn.train(napgnn.load(clubs), label="club", epochs=5)
    assert trained.results["loss"] == json.loads(printed)["loss"]
    assert (trained.folder / "model.safetensors").read_bytes() == (
        tmp_path / "run/model.safetensors"
    ).read_bytes()


def test_arrays_are_not_copied():
    data = napgnn.load(FIXTURES / "runs/graph.npz")
    model = napgnn.Model.load(FIXTURES / "runs/graph-v1")
    x = data.node_columns["x"].values = data.node_columns["x"].values.astype(np.float32)
    native = napgnn._dataset.to_native(data)
    before = model._native.predict(native)[0]
    x[0] += 1
    assert not np.array_equal(model._native.predict(native)[0], before)
    assert not data.src.flags.owndata and not before.flags.owndata
    assert np.shares_memory(napgnn.from_pyg(napgnn.to_pyg(data)).node_columns["x"].values, x)


@pytest.mark.parametrize("name", ["clrs:dijkstra", "salsa:bfs"])
def test_a_generated_batch_is_the_file_of_the_command(tmp_path, name):
    run(
        BUILD / "bin/napgnn",
        "generate",
        name,
        "--nodes",
        7,
        "--samples",
        3,
        "--seed",
        5,
        "--out",
        tmp_path / "a.npz",
    )
    batch, file = napgnn.generate(name, nodes=7, samples=3, seed=5), np.load(tmp_path / "a.npz")
    assert len(batch) == len(file) - 1  # The file has a description too.
    for key, values in batch.items():
        np.testing.assert_array_equal(values, file[key], strict=True)


def test_networkx_round_trip():
    graph = networkx.les_miserables_graph()
    for number, (_, attributes) in enumerate(graph.nodes(data=True)):
        attributes.update(side=["left", "right"][number % 2], **({"age": number / 10} if number % 3 else {}))
    data = napgnn.from_networkx(graph, label="side")
    assert networkx.utils.graphs_equal(napgnn.to_networkx(data), graph)
    assert napgnn.train(data, epochs=1).model().classes == ["left", "right"]
    assert (
        napgnn.to_networkx(napgnn.from_networkx(networkx.MultiDiGraph([(0, 1), (0, 1)]))).number_of_edges()
        == 2
    )


def test_pyg_round_trip():
    torch.manual_seed(0)
    graphs = [
        Data(torch.rand(n, 2), torch.randint(n, (2, e)), torch.rand(e, 3), torch.tensor([n % 2]))
        for n, e in [(4, 6), (3, 0), (5, 2)]
    ]
    for given in (graphs, Batch.from_data_list(graphs)):
        for back, graph in zip(napgnn.to_pyg(napgnn.from_pyg(given)), graphs, strict=True):
            assert all(torch.equal(back[key], value) for key, value in graph)
    mask = torch.tensor([True, False, False])
    one = Data(y=torch.tensor([0, 1, -1]), train_mask=mask, test_mask=mask.roll(1), num_nodes=3)
    back = napgnn.to_pyg(napgnn.from_pyg(one))
    assert (
        all(torch.equal(back[key], one[key]) for key in ("y", "train_mask", "test_mask"))
        and not back.val_mask.any()
    )


def test_errors_are_ordinary_exceptions(tmp_path):
    model = napgnn.Model.load(FIXTURES / "runs/graph-v1")
    with pytest.raises(FileNotFoundError, match="absent"):
        napgnn.load(tmp_path / "absent.csv")
    with pytest.raises(napgnn.Error, match="graph.npz: not a napgnn model"):
        napgnn.Model.load(FIXTURES / "runs/graph.npz")
    with pytest.raises(ValueError, match="dimm"):
        napgnn.train("toy:vote", dimm=4)
    with pytest.raises(ValueError, match="does not fit int32"):
        napgnn.Dataset.from_edges(2, [2**32], [1])
    with pytest.raises(napgnn.Error, match="edge 0 joins nodes 0 and 2"):
        model.predict(napgnn.Dataset.from_edges(2, [0], [2]))
    with pytest.raises(napgnn.Error, match="it has 3 rows; expected 2"):
        model.predict(napgnn.Dataset.from_edges(2, [], [], x=np.ones((3, 3))))
    with pytest.raises(TypeError, match="from_networkx"):
        model.predict(networkx.Graph())
    with pytest.raises(FileExistsError):
        napgnn.save(random_graphs([2], 1), FIXTURES / "runs/graph.npz")
    with pytest.warns(UserWarning, match="colour"):
        napgnn.save(random_graphs([5], 3), tmp_path / "edges.txt")


def test_ctrl_c_leaves_a_checkpoint_that_resumes_to_the_same_model(tmp_path):
    data, options = (
        random_graphs([20], 2, "node"),
        {"dim": 8, "layers": 1, "schedule": "constant", "warmup": 0},
    )
    under_way = threading.Event()

    def press_ctrl_c():  # It can run only because training has released the GIL.
        under_way.wait()
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_ctrl_c, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        napgnn.train(
            data,
            out=tmp_path / "run",
            epochs=10**8,
            progress=lambda done: done > 0 and under_way.set(),
            **options,
        )
    epochs = len((tmp_path / "run/metrics.csv").read_text().splitlines()) + 2
    resumed = napgnn.train(data, out=tmp_path / "run", resume=True, epochs=epochs)
    assert resumed.results["loss"] == napgnn.train(data, epochs=epochs, **options).results["loss"]


def test_a_run_with_a_changed_input_is_the_run_that_started_with_it():
    reasoner = napgnn.Reasoner.load(FIXTURES / "runs/reasoner-v1.safetensors")
    path = napgnn.from_networkx(networkx.path_graph(5))
    changed, started, other = reasoner.start(path, 0), reasoner.start(path, 3), reasoner.start(path, 0)
    changed["s"], changed["reach_h"] = [3], started["reach_h"]
    for _ in range(2):
        for one in (changed, started, other):
            one.step()
    assert np.array_equal(changed.hidden, started.hidden) and not np.array_equal(other.hidden, started.hidden)
    started["s"] = [1]
    changed.step()
    started.step()
    assert not np.array_equal(changed.hidden, started.hidden)
    with pytest.raises(napgnn.Error, match="pi_h"):
        changed["pi_h"] = [4, 1, 2, 3, 4]
