"""Times `napgnn convert` on an edge list beside pandas and NetworkX, or each reader at two sizes.

python tools/bench/conversion.py build/bin/napgnn [--edges 10000000]
python tools/bench/conversion.py build/bin/napgnn --scaling [--edges 100000]
"""

import argparse
import gzip
import json
import math
import pickle
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

EDGES_PER_NODE = 10
WRITTEN = ["edgelist", "csv", "graphml", "gml", "dot", "mtx", "dimacs", "json", "tu", "npz", "hdf5"]
WRITTEN += ["gexf", "pajek"]


def random_pairs(edges: int) -> NDArray[np.int64]:
    return np.random.default_rng(0).integers(edges // EDGES_PER_NODE, size=(edges, 2))


def table(rows: NDArray[np.int64], separator: str) -> str:
    line = separator.join(["%d"] * rows.shape[1]) + "\n"
    return "".join(line * len(part) % tuple(part.ravel().tolist()) for part in np.array_split(rows, 100))


def convert(napgnn: str, source: Path, target: Path, *flags: str) -> tuple[float, float, dict[str, int]]:
    """The seconds and peak megabytes of the whole process, and its summary."""
    # A child forked from this process would report this one's memory, so GNU time starts it.
    command = ["time", "-f", "%M", napgnn, "convert", str(source), str(target), "--force", "--json", *flags]
    start = time.perf_counter()
    result = subprocess.run(command, check=True, capture_output=True, text=True)
    return time.perf_counter() - start, int(result.stderr.split()[-1]) / 1024, json.loads(result.stdout)


def compare(napgnn: str, edges: int, folder: Path) -> None:
    source = folder / "edges.txt"
    source.write_text(table(random_pairs(edges), "\t"))
    ours, theirs = [], []
    for _ in range(3):
        seconds, megabytes, summary = convert(napgnn, source, folder / "out.h5")
        ours.append(seconds)
        start = time.perf_counter()
        frame = pd.read_csv(source, sep="\t", header=None)
        theirs.append(time.perf_counter() - start)
        assert len(frame) == summary["edges"]
    own, pandas = statistics.median(ours), statistics.median(theirs)
    print(f"napgnn convert  {own:.2f} s ({min(ours):.2f} to {max(ours):.2f}), {megabytes:.0f} MB")
    print(f"pandas {pd.__version__}  {pandas:.2f} s ({min(theirs):.2f} to {max(theirs):.2f})", end="")
    print(f", {pandas / own:.2f} times", flush=True)
    start = time.process_time()  # It runs for a minute, and other work on the machine must not inflate that.
    graph = nx.read_edgelist(source, nodetype=int)
    seconds = time.process_time() - start
    assert graph.number_of_edges() - nx.number_of_selfloops(graph) == summary["simple_edges"]
    print(f"NetworkX {nx.__version__}  {seconds:.1f} s, {seconds / own:.0f} times", flush=True)


def simple_layouts(pairs: NDArray[np.int64]) -> dict[str, str]:
    """Each has as many edges as there are pairs."""
    nodes = len(pairs) // EDGES_PER_NODE
    steps = np.arange(1, EDGES_PER_NODE + 1)
    ring = (np.arange(nodes)[:, None] + np.concatenate([steps, -steps])) % nodes + 1
    side = math.isqrt(2 * len(pairs)) + 1
    cells = np.arange(side * side).reshape(side, side) < len(pairs)
    members = np.column_stack(np.divmod(np.arange(nodes), 100))
    ends = np.column_stack([pairs[:, 0] // 100, pairs % 100])
    return {
        "a.metis": f"{nodes} {len(pairs)}\n" + table(ring, " "),
        "a.sif": table(pairs, " pp "),
        "matrix.csv": table(cells.astype(np.int64), ","),
        "dgl/nodes.csv": "graph_id,node_id\n" + table(members, ","),
        "dgl/edges.csv": "graph_id,src_id,dst_id\n" + table(ends, ","),
    }


def write_unwritten(pairs: NDArray[np.int64], folder: Path) -> list[str]:
    """Writes the layouts that napgnn only reads, and returns their names."""
    nodes = len(pairs) // EDGES_PER_NODE
    features = np.eye(4, dtype=np.int64)[np.arange(nodes) % 4]
    neighbours: dict[int, list[int]] = {}
    for a, b in pairs.tolist():
        neighbours.setdefault(a, []).append(b)
    links = [{"source": a, "target": b} for a, b in pairs.tolist()]
    half = nodes // 2
    files: dict[str, str | bytes] = {
        "linqs/a.cites": table(pairs, "\t"),
        "linqs/a.content": table(np.column_stack([np.arange(nodes), features]), "\t"),
        "ogb/edge.csv.gz": gzip.compress(table(pairs, ",").encode(), 1),
        "ogb/node-feat.csv": table(features, ","),
        "ogb/num-node-list.csv": str(nodes),
        "ogb/num-edge-list.csv": str(len(pairs)),
        "graphsage/a-G.json": json.dumps({"nodes": [{"id": i} for i in range(nodes)], "links": links}),
        "graphsage/a-class_map.json": json.dumps({i: i % 4 for i in range(nodes)}),
        "planetoid/a.graph": pickle.dumps(neighbours),
        "planetoid/a.test.index": table(np.arange(half, nodes)[:, None], ","),
        "planetoid/a.allx": pickle.dumps(scipy.sparse.csr_matrix(features[:half])),
        "planetoid/a.tx": pickle.dumps(scipy.sparse.csr_matrix(features[half:])),
        "planetoid/a.ally": pickle.dumps(features[:half]),
        "planetoid/a.ty": pickle.dumps(features[half:]),
        "planetoid/a.y": pickle.dumps(features[:10]),
    }
    files |= simple_layouts(pairs)
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    scipy.sparse.save_npz(
        folder / "scipy.npz", scipy.sparse.coo_matrix((np.ones(len(pairs)), pairs.T), (nodes, nodes))
    )
    pd.DataFrame(pairs, columns=["from", "to"]).to_excel(folder / "a.xlsx", index=False)
    return [*dict.fromkeys(name.split("/")[0] for name in files), "scipy.npz", "a.xlsx"]


def cost(napgnn: str, source: Path, target: Path, edges: int) -> tuple[float, float]:
    """The processor seconds, which other work on the machine disturbs less, and the peak megabytes."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    _, megabytes, summary = convert(napgnn, source, target)
    assert 0.99 * edges <= summary["edges"] <= edges  # A matrix adds up repeated pairs.
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, megabytes


def scaling(napgnn: str, edges: int, folder: Path) -> None:
    """The cost of a one-edge file, which is that of starting the program, is taken off."""
    source, output, inputs = folder / "edges.txt", folder / "out.h5", folder / "inputs"
    source.write_text("0 1\n")
    base_seconds, base_megabytes = min(cost(napgnn, source, output, 1) for _ in range(3))
    costs: dict[str, list[tuple[float, float]]] = {}
    for size in (edges, 10 * edges):
        inputs.mkdir()
        pairs = random_pairs(size)
        source.write_text(table(np.column_stack([pairs, pairs[:, 0] % 9 + 1]), " "))
        for name in WRITTEN:
            convert(napgnn, source, inputs / name, "--to", name)
        for name in WRITTEN + write_unwritten(pairs, inputs):
            runs = 3 if size == edges else 1
            seconds, megabytes = min(cost(napgnn, inputs / name, output, size) for _ in range(runs))
            costs.setdefault(name, []).append((seconds - base_seconds, megabytes - base_megabytes))
        shutil.rmtree(inputs)
    print(f"| format | seconds at {10 * edges:,} edges | growth | MB | growth |\n|---|---|---|---|---|")
    for name, (small, large) in costs.items():
        cells = [
            f"{large[0]:.2f}",
            f"{large[0] / small[0]:.0f}",
            f"{large[1]:.0f}",
            f"{large[1] / small[1]:.0f}",
        ]
        print("|", " | ".join([name, *cells]), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("napgnn")
    parser.add_argument("--edges", type=int)
    parser.add_argument("--scaling", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.scaling:
            scaling(options.napgnn, options.edges or 100_000, Path(folder))
        else:
            compare(options.napgnn, options.edges or 10_000_000, Path(folder))


if __name__ == "__main__":
    main()
