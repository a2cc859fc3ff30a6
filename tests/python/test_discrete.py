"""The discrete reasoner, against NetworkX and SciPy."""

import ctypes
import functools
import os
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from samples import BUILD, FIXTURES
from scipy.sparse import csgraph, csr_array
from tables import command, read_table

import napgnn

pytestmark = pytest.mark.filterwarnings("ignore:.*(one-way|both ways)")
ALGORITHMS = ["bellman_ford", "bfs", "dfs", "dijkstra", "eccentricity", "fast_mis", "mst_prim"]


@functools.cache
def trained(algorithm, seed=0):
    return napgnn.train(f"salsa:{algorithm}", processor="discrete", seed=seed, test_samples=0, threads=1)


def check(algorithm, reasoner, nodes, src, dst, weights, source):
    data = napgnn.Dataset.from_edges(nodes, src, dst, weight=weights)
    run = reasoner.start(data, None if algorithm in ("dfs", "fast_mis") else source).finish()
    assert run.settled and run.verdict.correct, run.verdict.text
    answer = run[run.outputs[0]].astype(int)

    graph = nx.Graph() if algorithm in ("fast_mis", "mst_prim") else nx.DiGraph()
    graph.add_nodes_from(range(nodes))
    for w, u, v in sorted(zip(weights.tolist(), src.tolist(), dst.tolist(), strict=True), reverse=True):
        if u != v:
            graph.add_edge(u, v, weight=w)
    if algorithm == "fast_mis":
        members = np.flatnonzero(answer).tolist()
        assert graph.subgraph(members).number_of_edges() == 0 and nx.is_dominating_set(graph, members)
    elif algorithm == "eccentricity":
        assert answer[0] == max(nx.single_source_shortest_path_length(graph, source).values())
    elif algorithm == "dfs":
        parents = nx.dfs_predecessors(graph, sort_neighbors=sorted)
        assert answer.tolist() == [parents.get(node, node) for node in graph]
    else:
        tree = nx.DiGraph((u, v, graph[u][v]) for v, u in enumerate(answer.tolist()) if u != v)
        tree.add_node(source)
        assert (
            set(tree) == {source} | nx.descendants(graph, source) == {source} | nx.descendants(tree, source)
        )
        if algorithm == "mst_prim":
            best = nx.minimum_spanning_tree(graph.subgraph(tree))
            assert tree.size("weight") == pytest.approx(best.size("weight"), rel=1e-12)
        else:
            weight = None if algorithm == "bfs" else "weight"
            assert nx.shortest_path_length(tree, source, weight=weight) == nx.shortest_path_length(
                graph, source, weight=weight
            )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_it_is_exact_on_large_graphs_and_on_awkward_ones(algorithm, seed):
    assert trained(algorithm, seed).results["tables"][0]["examples_wrong"] == 0
    reasoner = trained(algorithm, seed).reasoner(threads=1)
    for family in ("er", "ws", "delaunay"):
        one = napgnn.generate("salsa:dijkstra", nodes=1600, samples=1, family=family, seed=seed, hints=False)
        check(algorithm, reasoner, 1600, one["src"], one["dst"], one["input_A"], int(one["input_s"].argmax()))
    random = np.random.default_rng(seed)
    for _ in range(100):  # Directed, in pieces, with loops, parallel edges, ties and weights of 0.
        nodes = int(random.integers(1, 40))
        src, dst = random.integers(nodes, size=(2, random.integers(1, 5 * nodes)))
        check(algorithm, reasoner, nodes, src, dst, random.integers(4, size=len(src)), int(src[0]))


def test_it_takes_the_directed_graphs_of_clrs():
    assert napgnn.train("clrs:dfs", processor="discrete", threads=1).results["test"] == 1
    assert napgnn.evaluate(trained("bellman_ford"), "clrs:bellman_ford")["test"] == 1


@pytest.mark.skipif("NAPGNN_TEST_DATA" not in os.environ, reason="needs the shared data")
def test_its_dijkstra_is_exact_on_the_streets_of_rome(tmp_path):
    path = Path(os.environ["NAPGNN_TEST_DATA"]) / "data/dimacs/rome99.gr"
    lengths = {}
    for words in (line.split() for line in path.read_text().splitlines() if line.startswith("a ")):
        u, v, length = map(int, words[1:])
        lengths[u, v] = min(length, lengths.get((u, v), length))
    distances = csgraph.dijkstra(
        csr_array((list(lengths.values()), tuple(zip(*lengths, strict=True)))), indices=7
    )
    results = command(
        "predict", trained("dijkstra").folder, path, "--source", 7, "--out", tmp_path / "out.csv"
    )
    assert (results["routes"], results["cost"], results["correct"]) == (3353, distances[1:].sum(), True)
    table = read_table(tmp_path / "out.csv")
    for node, parent in zip(table["node"].astype(int), table["pi"].astype(int), strict=True):
        assert node == 7 or distances[parent] + lengths[parent, node] == distances[node]


def test_a_poor_model_says_so_and_a_run_can_be_stopped(tmp_path):
    ring = napgnn.Dataset.from_edges(50, np.arange(50), (np.arange(50) + 1) % 50, directed=False)
    poor = napgnn.train("salsa:bfs", processor="discrete", steps=0, test_samples=0, val_samples=1)
    with pytest.warns(UserWarning, match="answer is not valid"):
        results = napgnn.predict(poor, ring, source=0, out=tmp_path / "poor.csv")
    assert not results["valid"] and results["routes"] < results["reachable"] == 50
    with pytest.raises(ZeroDivisionError):
        napgnn.predict(trained("bfs"), ring, source=0, out=tmp_path / "cut.csv", progress=lambda done: 1 / 0)
    assert not (tmp_path / "cut.csv").exists()


def test_c_runs_a_reasoner():
    c = ctypes.CDLL(BUILD / "lib/libnapgnn.so")
    c.napgnn_matrix_values.restype = ctypes.POINTER(ctypes.c_float)
    reasoner, graph, run, matrix = (ctypes.c_void_p() for _ in range(4))
    valid, correct = ctypes.c_int32(), ctypes.c_int32()
    number, place = ctypes.c_int64, ctypes.byref
    src, dst, weights = np.int32([0, 1, 0]), np.int32([1, 2, 2]), np.float32([1, 1, 5])
    assert (
        c.napgnn_reasoner_load(bytes(FIXTURES / "runs/discrete-v2.safetensors"), None, 1, place(reasoner))
        == 0
    )
    assert c.napgnn_graph_create(number(3), number(3), src.ctypes, dst.ctypes, place(graph)) == 0
    assert c.napgnn_graph_set_weights(graph, weights.ctypes) == 0
    assert c.napgnn_run_start(reasoner, None, graph, number(3), place(run)) == 2
    assert c.napgnn_run_start(reasoner, None, graph, number(0), place(run)) == 0
    c.napgnn_reasoner_free(reasoner)
    c.napgnn_graph_free(graph)
    for work, parents, right in ((c.napgnn_run_step, [0, 0, 0], 0), (c.napgnn_run_finish, [0, 0, 1], 1)):
        assert work(run, number(0)) == 0 and c.napgnn_run_settled(run) == right
        assert c.napgnn_run_get(run, b"pi", place(matrix)) == 0
        assert c.napgnn_matrix_values(matrix)[:3] == parents
        c.napgnn_matrix_free(matrix)
        assert c.napgnn_run_verdict(run, place(valid), place(correct)) == 0
        assert (valid.value, correct.value) == (1, right)
    assert c.napgnn_run_set(run, b"s", np.float32([1]).ctypes, number(1)) == 0
    assert c.napgnn_run_verdict(run, place(valid), place(correct)) == 2
    c.napgnn_run_free(run)
