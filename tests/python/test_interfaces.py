"""The command line, C++, C and Python give the same bits."""

import csv
import ctypes
import sys
from ctypes import POINTER, byref, c_char_p, c_float, c_int64, c_void_p

import numpy as np
import pytest
from samples import BUILD, FIXTURES, ROOT, random_graphs, run

import napgnn


def from_command(model, path, folder):
    def numbers(name, prefixes):
        rows = list(csv.DictReader((folder / name).open()))
        keys = next(
            keys for prefix in prefixes if (keys := [key for key in rows[0] if key.startswith(prefix)])
        )
        return np.array([[row[key] for key in keys] for row in rows], np.float32)

    for level in ("nodes", "graphs"):
        run(
            BUILD / "bin/napgnn",
            "predict",
            model,
            path,
            "--out",
            folder / "out",
            "--embeddings",
            folder / level,
            "--embed",
            level,
            "--force",
            "--device",
            "cpu",
        )
    return (
        numbers("out", ["probability", "prediction"]),
        numbers("nodes", ["embedding"]),
        numbers("graphs", ["embedding"]),
    )


def from_cpp(model, path):
    return [
        np.array(line.split(), np.float32)
        for line in run(BUILD / "bin/print_predictions", model, path).splitlines()
    ]


def from_c(model_path, data):
    c = ctypes.CDLL(BUILD / "lib/libnapgnn.so")
    c.napgnn_last_error.restype = c_char_p
    c.napgnn_matrix_values.restype = POINTER(c_float)
    c.napgnn_matrix_rows.restype = c.napgnn_matrix_cols.restype = c_int64

    def check(status):
        assert status == 0, c.napgnn_last_error()

    model, graph, matrix = c_void_p(), c_void_p(), c_void_p()
    check(c.napgnn_model_load(bytes(model_path), None, 1, byref(model)))
    src, dst = data.src.astype(np.int32), data.dst.astype(np.int32)
    check(
        c.napgnn_graph_create(
            c_int64(data.num_nodes), c_int64(data.num_edges), src.ctypes, dst.ctypes, byref(graph)
        )
    )
    colour = data.node_columns["colour"]
    names = (c_char_p * data.num_nodes)(*(colour.categories[code].encode() for code in colour.values))
    check(c.napgnn_graph_set_categories(graph, 0, b"colour", names))
    check(c.napgnn_graph_set_numbers(graph, 0, b"x", data.node_columns["x"].values.ctypes, c_int64(3)))
    if data.edge_columns:
        check(
            c.napgnn_graph_set_numbers(
                graph, 1, b"length", data.edge_columns["length"].values.ctypes, c_int64(1)
            )
        )
        check(c.napgnn_graph_set_weights(graph, data.edge_columns["weight"].values.ctypes))
    for call, *level in ((c.napgnn_predict,), (c.napgnn_embed, 0), (c.napgnn_embed, 2)):
        check(call(model, graph, *level, byref(matrix)))
        yield np.ctypeslib.as_array(
            c.napgnn_matrix_values(matrix), (c.napgnn_matrix_rows(matrix), c.napgnn_matrix_cols(matrix))
        ).copy()
        c.napgnn_matrix_free(matrix)
    c.napgnn_graph_free(graph)
    c.napgnn_model_free(model)


@pytest.mark.filterwarnings("ignore:.*edge weights")
@pytest.mark.parametrize(("nodes", "edges_a_node"), [(300, 3), (5, 0), (1, 0)])
@pytest.mark.parametrize(
    ("level", "answer", "options"),
    [
        ("node", "class", {}),
        ("graph", "numbers", {"aggregator": "max"}),
        ("node", "labels", {"directed": True, "drop_duplicates": True, "drop_loops": True}),
    ],
)
def test_every_interface_gives_the_same_bits(tmp_path, level, answer, options, nodes, edges_a_node):
    trained = napgnn.train(
        random_graphs([9] * 12, 2, level, answer), dim=8, layers=2, epochs=2, device="cpu", **options
    )
    data = random_graphs([nodes], edges_a_node, seed=1)
    napgnn.save(data, tmp_path / "data.h5")
    model = trained.model()
    expected = [model.predict(data).values, model.embed(data, "node"), model.embed(data, "graph")]
    assert [len(matrix) for matrix in expected] == [nodes if level == "node" else 1, nodes, 1]
    for actual in (
        from_command(trained.folder, tmp_path / "data.h5", tmp_path),
        from_cpp(trained.folder, tmp_path / "data.h5"),
        from_c(trained.folder, data),
    ):
        assert [matrix.ravel().tolist() for matrix in actual] == [
            matrix.ravel().tolist() for matrix in expected
        ]


@pytest.mark.parametrize("level", ["node", "graph"])
def test_the_head_of_the_safetensors_file_turns_embeddings_into_predictions(level):
    from safetensors.numpy import load_file

    data = random_graphs([4, 9, 6] * 4, 2, level)
    trained = napgnn.train(data, dim=8, epochs=2)
    weights = load_file(trained.folder / "model.safetensors")
    model = trained.model()
    odds = np.exp(model.embed(data).astype(np.float64) @ weights["head.weight"].T + weights["head.bias"])
    np.testing.assert_allclose(model.predict(data).values, odds / odds.sum(1, keepdims=True), atol=1e-5)
    means = [part.mean(0) for part in np.split(model.embed(data, "node"), data.node_offsets[1:-1])]
    np.testing.assert_allclose(model.embed(data, "graph")[:, :8], means, atol=1e-5)


def test_the_frozen_client(tmp_path):
    run(sys.executable, ROOT / "tests/clients/client_0_1.py", FIXTURES, tmp_path)
