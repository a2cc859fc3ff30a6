"""Trains by sampling on a generated graph of 2 million nodes and 50 million edges, and on a tenth of it.

python tools/bench/scale.py build/bin/napgnn

It needs NumPy, h5py, GNU time and 2 GB of disk. A node's class shows faintly in its own 100 features, and
most of its neighbours share it, so only a model that uses the edges scores well.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

CLASSES = 10
FEATURES = 100
EDGES_PER_NODE = 25
BLOCK = 100_000


def write_graph(path: Path, nodes: int) -> None:
    random = np.random.default_rng(0)
    edges = nodes * EDGES_PER_NODE
    src, dst = random.integers(nodes, size=(2, edges), dtype=np.int32)
    alike = random.random(edges, np.float32) < 0.7
    dst[alike] += (src % CLASSES - dst % CLASSES)[alike]
    labels = np.arange(nodes, dtype=np.int32) % CLASSES
    with h5py.File(path, "w") as file:
        file.attrs.update(format="napgnn-dataset", version=1, directed=0)
        file.update(node_offsets=[0, nodes], edge_offsets=[0, edges], src=src, dst=dst)
        file["node_columns/y/codes"] = labels
        file["node_columns/y/categories"] = [str(label) for label in range(CLASSES)]
        file["node_columns/y"].attrs["role"] = "label"
        features = file.create_dataset("node_columns/x/numbers", (nodes, FEATURES), np.float32)
        file["node_columns/x"].attrs["role"] = "feature"
        for first in range(0, nodes, BLOCK):
            own = labels[first : first + BLOCK]
            features[first : first + BLOCK] = (
                random.standard_normal((len(own), FEATURES), np.float32) + np.eye(FEATURES)[own] / 2
            )


def train(napgnn: str, path: Path) -> tuple[float, float, float, float]:
    """Seconds in all, seconds an epoch with its validation, peak gigabytes, and test accuracy."""
    command = [
        "time",
        "-f",
        "%M",
        napgnn,
        "train",
        str(path),
        "--fanout",
        "10",
        "--epochs",
        "1",
        "--device",
        "cpu",
        "--json",
    ]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None and process.stderr is not None
        lines = [(line, time.perf_counter()) for line in process.stderr]
        printed = process.stdout.read()
    if process.returncode != 0:
        raise SystemExit("".join(line for line, _ in lines))
    began = next(moment for line, moment in lines if line.startswith("note: training"))
    ended = max(moment for line, moment in lines if line.startswith("epoch"))
    return lines[-1][1] - start, ended - began, int(lines[-1][0]) * 1024 / 1e9, json.loads(printed)["test"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("napgnn")
    parser.add_argument("--nodes", type=int, default=2_000_000, help="a multiple of 100")
    options = parser.parse_args()
    print(
        "| nodes | edges | seconds in all | an epoch | peak GB | test accuracy |\n|---|---|---|---|---|---|"
    )
    for nodes in (options.nodes // 10, options.nodes):
        with tempfile.TemporaryDirectory() as folder:
            write_graph(Path(folder, "graph.h5"), nodes)
            total, epoch, gigabytes, accuracy = train(options.napgnn, Path(folder, "graph.h5"))
        print(
            f"| {nodes:,} | {nodes * EDGES_PER_NODE:,} | {total:.1f} | {epoch:.1f} "
            f"| {gigabytes:.2f} | {accuracy:.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
