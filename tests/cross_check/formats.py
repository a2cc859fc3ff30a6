"""Checks that NetworkX, SciPy, NumPy, h5py and Graphviz read what napgnn writes, and the reverse.

python tests/cross_check/formats.py build/bin/napgnn
"""

import argparse
import csv
import json
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import h5py
import networkx as nx
import numpy as np
import scipy.io

PIECES = ["a", "b c", "é😀", '"', "'", ",", ";", "<", "&amp;", "->", "007", "node", "]", "5%", "\\n"]

Edges = list[tuple[str, str, float]]


def random_graph(seed: int) -> Any:
    rng = random.Random(seed)
    graph = nx.MultiDiGraph() if seed % 2 else nx.MultiGraph()
    names = sorted({"".join(rng.choices(PIECES, k=rng.randint(1, 3))) for _ in range(25)})
    for name in names:
        graph.add_node(name, size=rng.gauss(0, 1e9), count=rng.getrandbits(31), kind=rng.choice(PIECES))
    for _ in range(40):
        graph.add_edge(rng.choice(names[1:]), rng.choice(names[1:]), weight=rng.random())
    return graph


def in_order(edges: Iterable[tuple[str, str, Any]], directed: bool) -> Edges:
    return sorted((a, b, float(w)) if directed or a <= b else (b, a, float(w)) for a, b, w in edges)


def contents(graph: Any) -> tuple[bool, dict[str, Any], Edges]:
    directed = graph.is_directed()
    return directed, dict(graph.nodes(data=True)), in_order(graph.edges(data="weight"), directed)


def read_dot(path: Path) -> Any:
    """By Graphviz's own parser. The fields are divided by a control character that no name holds."""
    program = r"""
        BEG_G { printf("%d\n", isDirect($G)); }
        N { printf("%s\037%s\037%s\037%s\n", $.name, aget($, "size"), aget($, "count"), aget($, "kind")); }
        E { printf("%s\037%s\037%s\n", $.tail.name, $.head.name, aget($, "weight")); }"""
    text = subprocess.run(["gvpr", program, path], check=True, capture_output=True, text=True).stdout
    first, *rows = (line.split("\x1f") for line in text.splitlines())
    graph = nx.MultiDiGraph() if first == ["1"] else nx.MultiGraph()
    for row in rows:
        if len(row) == 4:
            graph.add_node(row[0], size=float(row[1]), count=int(row[2]), kind=row[3])
        else:
            graph.add_edge(row[0], row[1], weight=float(row[2]))
    return graph


def from_arrays(directed: bool, names: Any, columns: list[Any], edges: list[Any]) -> Any:
    graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    for name, size, count, kind in zip(names, *columns, strict=True):
        graph.add_node(str(name), size=float(size), count=int(count), kind=str(kind))
    for a, b, weight in zip(*edges, strict=True):
        graph.add_edge(str(names[a]), str(names[b]), weight=float(weight))
    return graph


def read_hdf5(path: Path) -> Any:
    with h5py.File(path) as file:
        nodes = file["node_columns"]
        kinds = nodes["kind/categories"].asstr()[:][nodes["kind/codes"][:]]
        columns = [nodes["size/numbers"][:, 0], nodes["count/numbers"][:, 0], kinds]
        edges = [file["src"][:], file["dst"][:], file["edge_columns/weight/numbers"][:, 0]]
        return from_arrays(file.attrs["directed"], file["node_ids"].asstr()[:], columns, edges)


def read_npz(path: Path) -> Any:
    file = np.load(path)
    columns = [file["node_size"], file["node_count"], file["node_kind_categories"][file["node_kind"]]]
    return from_arrays(
        file["directed"], file["node_names"], columns, [*file["edge_index"], file["edge_weight"]]
    )


READERS: dict[str, Callable[[Path], Any]] = {
    "graphml": nx.read_graphml,
    "gml": nx.read_gml,
    "json": lambda path: nx.node_link_graph(json.loads(path.read_text()), edges="edges"),
    "dot": read_dot,
    "h5": read_hdf5,
    "npz": read_npz,
}

WRITERS: dict[str, Callable[[Any, Path], object]] = {
    "graphml": nx.write_graphml,
    "gml": nx.write_gml,
    "json": lambda graph, path: path.write_text(json.dumps(nx.node_link_data(graph, edges="links"))),
}


def check(napgnn: str, seed: int, folder: Path) -> list[str]:
    """Returns the conversions whose result differs from the graph."""
    graph = random_graph(seed)
    directed, _, edges = contents(graph)
    source_format = list(WRITERS)[seed % len(WRITERS)]
    source = folder / f"in.{source_format}"
    WRITERS[source_format](graph, source)

    def convert(source: Path, extension: str) -> Path:
        target = folder / f"out.{extension}"
        subprocess.run([napgnn, "convert", source, target, "--force"], check=True, capture_output=True)
        return target

    same = {name: contents(read(convert(source, name))) == contents(graph) for name, read in READERS.items()}
    matrix = scipy.io.mmread(convert(source, "mtx")).toarray()
    same["mtx"] = np.allclose(matrix, nx.to_numpy_array(graph), rtol=1e-14, atol=0)
    with convert(source, "csv").open(newline="") as table:
        rows = [(row["source"], row["target"], row["weight"]) for row in csv.DictReader(table)]
    guarded = {name: "'" + name if name.lstrip("'").startswith("-") else name for name in graph}
    same["csv"] = in_order(rows, directed) == in_order(
        ((guarded[a], guarded[b], w) for a, b, w in edges), directed
    )

    # NetworkX's edge lists have no quoting, so these names are plain.
    plain = nx.relabel_nodes(graph, {name: f"n{i}" for i, name in enumerate(graph)})
    nx.write_edgelist(plain, folder / "in.edgelist")
    listed = nx.read_weighted_edgelist(convert(folder / "in.edgelist", "edges"), create_using=type(graph))
    same["edgelist"] = contents(listed)[2] == contents(plain)[2]
    return [f"seed {seed}: {source_format} to {name}" for name, agrees in same.items() if not agrees]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("napgnn")
    parser.add_argument("--graphs", type=int, default=12)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        faults = [
            fault for seed in range(options.graphs) for fault in check(options.napgnn, seed, Path(folder))
        ]
    print("\n".join(faults) or f"all agree on {options.graphs} graphs")
    return 1 if faults else 0


if __name__ == "__main__":
    raise SystemExit(main())
