import os
import subprocess
from pathlib import Path

import numpy as np

import napgnn

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures"
BUILD = Path(os.environ.get("NAPGNN_BUILD", ROOT / "build"))
SHARED = Path(os.environ.get("NAPGNN_TEST_DATA", "absent")) / "data"


def run(*words):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def random_graphs(sizes, edges_a_node, level=None, answer="class", seed=0):
    """With numbers and categories on nodes, and numbers and weights on edges."""
    random = np.random.default_rng(seed)
    offsets = np.cumsum([0, *sizes])
    ends = np.concatenate(
        [
            first + random.integers(size, size=(2, size * edges_a_node))
            for first, size in zip(offsets, sizes, strict=False)
        ],
        1,
    )
    data = napgnn.Dataset(offsets, offsets * edges_a_node, *ends)
    data.node_columns["x"] = napgnn.Column(random.normal(50, 9, (data.num_nodes, 3)).astype(np.float32))
    data.node_columns["colour"] = napgnn.Column.of_categories(random.choice(["red", "blue"], data.num_nodes))
    if edges_a_node > 0:
        data.edge_columns["length"] = napgnn.Column(random.random((data.num_edges, 1), np.float32))
        data.edge_columns["weight"] = napgnn.Column(random.random((data.num_edges, 1), np.float32), "weight")
    if level is not None:
        rows = data.num_nodes if level == "node" else data.num_graphs
        labels = {
            "class": napgnn.Column.of_categories(random.choice(["a", "b", "c"], rows), "label"),
            "labels": napgnn.Column(random.integers(2, size=(rows, 2)), "flag_label"),
            "numbers": napgnn.Column(random.normal(900, 5, (rows, 2)), "label"),
        }
        (data.node_columns if level == "node" else data.graph_columns)["y"] = labels[answer]
    return data
