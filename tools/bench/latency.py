"""Times the first prediction of a process, and later ones, on a graph of 100 nodes, beside PyTorch Geometric.

    python tools/bench/latency.py build/bin [FLAGS OF TRAIN]

Needs torch-geometric and safetensors in the Python that runs it. Both sides load the same model file, which
is trained on toy:power-law with train's defaults, and get a new graph each time: its edges are prepared in
the call.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NODES = 100
EDGES = 300
FEATURES = 50
ROUNDS = 5
REPEATS = 300


def predict_with_pyg(model: str, graph: str, repeats: int) -> None:
    import numpy as np
    import torch
    from peers_torch import Network, pyg_kernel
    from safetensors.torch import load_file
    from torch_geometric.utils import add_self_loops, remove_self_loops, to_undirected

    torch.set_num_threads(2)
    weights = load_file(model)
    edges = torch.from_numpy(np.fromfile(graph, np.int32, 2 * EDGES)).reshape(2, EDGES).long()
    x = torch.from_numpy(np.fromfile(graph, np.float32, offset=8 * EDGES)).reshape(NODES, FEATURES)
    times = []
    with torch.inference_mode():
        for repeat in range(repeats + 1):
            start = time.perf_counter()
            src, dst = add_self_loops(to_undirected(remove_self_loops(edges)[0]), num_nodes=NODES)[0]
            values = Network(weights, pyg_kernel("nap", src, dst, NODES, False)).logits({"x": x}).softmax(1)
            times.append(1000 * (time.perf_counter() - start))
            if repeat == 0:
                print(*values[0].tolist(), flush=True)
    print(*times[1:])


def measure(command: list[str]) -> tuple[list[float], float, float]:
    """The first node's prediction, the milliseconds until it, and the median of the later ones."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        values = [float(word) for word in process.stdout.readline().split()]
        first = 1000 * (time.perf_counter() - start)
        return values, first, statistics.median(map(float, process.stdout.read().split()))


def main(programs: Path, flags: list[str], folder: Path) -> None:
    import numpy as np

    model, graph = str(folder / "model.safetensors"), folder / "graph"
    subprocess.run(
        [programs / "napgnn", "train", "toy:power-law", "--epochs", "5", "--out", folder, *flags],
        check=True,
        capture_output=True,
    )
    random = np.random.default_rng(0)
    graph.write_bytes(
        random.integers(NODES, size=2 * EDGES, dtype=np.int32).tobytes()
        + random.standard_normal(NODES * FEATURES, np.float32).tobytes()
    )
    commands = [
        [str(programs / "bench_latency"), model, str(graph), str(NODES), str(EDGES), str(REPEATS)],
        [sys.executable, __file__, "--peer", model, str(graph)],
    ]
    _from_disk, *rounds = [[measure(command) for command in commands] for _ in range(ROUNDS + 1)]
    np.testing.assert_allclose(rounds[0][0][0], rounds[0][1][0], atol=1e-5)
    print("| | napgnn ms | PyTorch Geometric ms | ratio |\n|---|---|---|---|")
    for name, times in (
        ("process start to first prediction", [[one[1] for one in both] for both in rounds]),
        ("a later prediction", [[one[2] for one in both] for both in rounds]),
    ):
        low, middle, high = np.percentile(times, [0, 50, 100], axis=0)
        cells = [f"{middle[side]:.5g} ({low[side]:.5g}–{high[side]:.5g})" for side in (0, 1)]
        print(f"| {name} | {' | '.join(cells)} | {middle[1] / middle[0]:.1f} |")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if sys.argv[1] == "--peer":
        predict_with_pyg(sys.argv[2], sys.argv[3], REPEATS)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(sys.argv[1]), sys.argv[2:], Path(scratch))
