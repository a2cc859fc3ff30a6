"""napgnn beside NetworkX, SciPy, PyTorch Geometric, OGB and web servers."""

import functools
import gzip
import http.server
import io
import os
import ssl
import threading
import time
import zipfile

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
import torch
from samples import run
from tables import attempt, command, refusal
from torch_geometric.data import Data
from torch_geometric.transforms import ToSparseTensor

import napgnn

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NAMES = ["Anna Berg", "Åse & <Ola>", "東京", "007", "#tag", "a,b;c", "*star", "%", "=1+1"]
# NetworkX cannot read its own Pajek files with these.
QUOTED_NAMES = ['the "old" gate', "O'Neil", "back\\slash"]


def awkward_graph(kind, names):
    graph = kind()
    for i, name in enumerate(names):
        graph.add_node(name, team=["red team", "blue"][i % 2])
    for i in range(len(names) - 2):
        graph.add_edge(names[i], names[i + 1], weight=i + 0.5, sort="a b")
    return graph


def facts(graph):
    order = tuple if graph.is_directed() else frozenset
    edges = {order(ends): (values["weight"], values["sort"]) for *ends, values in graph.edges(data=True)}
    return graph.is_directed(), dict(graph.nodes(data="team")), edges


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize(
    ("suffix", "read", "write"),
    [("gexf", nx.read_gexf, nx.write_gexf), ("net", nx.read_pajek, nx.write_pajek)],
)
def test_networkx_reads_ours_and_we_read_its(tmp_path, kind, suffix, read, write):
    ours, theirs = tmp_path / f"ours.{suffix}", tmp_path / f"theirs.{suffix}"
    graph = awkward_graph(kind, QUOTED_NAMES + NAMES)
    napgnn.save(napgnn.from_networkx(graph), ours)
    assert facts(read(ours)) == facts(graph)
    write(graph, theirs)
    assert facts(napgnn.to_networkx(napgnn.load(theirs))) == facts(graph)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "dense"])
def test_scipy_matrices(tmp_path, layout):
    dense, path = np.array([[0, 2.5, 0], [0, 0, 1], [0, 0, 0]]), tmp_path / "a.npz"
    for matrix in (dense, dense + dense.T):
        if layout == "dense":
            np.savez(path, adj=matrix)
        else:
            scipy.sparse.save_npz(path, scipy.sparse.coo_array(matrix).asformat(layout))
        data = napgnn.load(path)
        assert (data.num_nodes, data.directed) == (3, matrix is dense)
        assert (data.src.tolist(), data.dst.tolist()) == ([0, 1], [1, 2])
        assert data.edge_columns["weight"].values.ravel().tolist() == [2.5, 1]


def test_only_what_cannot_fit_is_refused(tmp_path, monkeypatch):
    np.savez_compressed(tmp_path / "eye.npz", edge_index=[[0], [1]], x=np.eye(9000, dtype=np.float32))
    assert command("info", tmp_path / "eye.npz")["node_features"] == 9000
    (tmp_path / "long.txt.gz").write_bytes(gzip.compress(b"1 2\n" * 30_000_000, 6))
    (tmp_path / "wide.mtx").write_text(
        "%%MatrixMarket matrix coordinate pattern general\n9000000 9000000 0\n"
    )
    monkeypatch.setenv("NAPGNN_MEMORY", "2e8")
    for name in ("eye.npz", "long.txt.gz", "wide.mtx"):
        assert "the limit is 95 MiB" in refusal("info", tmp_path / name)


@pytest.mark.parametrize("layout", [torch.sparse_csr, torch.sparse_coo])
def test_from_pyg_takes_adj_t(layout):
    graph = Data(
        edge_index=torch.tensor([[0, 1, 2], [1, 2, 3]]), edge_weight=torch.tensor([1.0, 2, 3]), num_nodes=5
    )
    data = napgnn.from_pyg(ToSparseTensor(layout=layout)(graph))
    assert (data.num_nodes, data.src.tolist(), data.dst.tolist()) == (5, [0, 1, 2], [1, 2, 3])
    assert data.edge_columns["weight"].values.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("name", "metric", "directed"),
    [
        ("ogbg-molpcba", "average_precision", False),
        ("ogbg_moltox21", "roc_auc", False),
        ("ogbn-proteins", "roc_auc", False),
        ("ogbn-other", "micro_f1", True),
    ],
)
def test_ogbs_own_metrics_and_directions(tmp_path, name, metric, directed):
    graphs, level = (60, "graph") if name.startswith("ogbg") else (1, "node")
    files = {
        "num-node-list": [60 // graphs] * graphs,
        "num-edge-list": [1] * graphs,
        "edge": [[0, 0]] * graphs,
        f"{level}-label": np.random.default_rng(0).integers(2, size=(60, 3)),
    }
    (tmp_path / name / "raw").mkdir(parents=True)
    for file, rows in files.items():
        np.savetxt(tmp_path / name / f"raw/{file}.csv", rows, "%d", ",")
    assert command("info", tmp_path / name)["directed"] == directed
    assert command("train", tmp_path / name, "--epochs", 1)["metric"] == metric


def test_a_given_shard_is_not_divided_again(tmp_path, monkeypatch):
    monkeypatch.setenv("PMI_SIZE", "2")
    for rank in range(2):
        monkeypatch.setenv("PMI_RANK", str(rank))
        flags = (
            "--aggregators",
            "sum",
            "--seeds",
            4,
            "--dim",
            8,
            "--steps",
            2,
            "--length",
            4,
            "--shard",
            f"{rank}/2",
        )
        assert command("compare", "task:mode", *flags, "--out", tmp_path)["pending"] == 2 - 2 * rank


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Starts a server on loopback that gives these answers in turn, and returns its address."""
    answers = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = answers.pop(0)
            self.send_response(status)
            for header in {**headers, "Content-Length": len(body)}.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        do_CONNECT = do_GET

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"127.0.0.1:{server.server_port}"
        monkeypatch.setenv("NAPGNN_CACHE", str(tmp_path))
        monkeypatch.setenv("NAPGNN_MIRROR", f"http://{address}")
        yield lambda *more: answers.extend(more) or (server, address)
        server.shutdown()


@functools.cache
def mutag_zip():
    """With the published counts, and nothing else of that set."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("MUTAG/MUTAG_A.txt", "3371, 3370\n")
        archive.writestr(
            "MUTAG/MUTAG_graph_indicator.txt", "".join(f"{min(i + 1, 188)}\n" for i in range(3371))
        )
    return packed.getvalue()


def test_fetch_waits_as_asked_and_decodes(serve, tmp_path):
    serve((429, {"Retry-After": 2}, b""), (200, {"Content-Encoding": "gzip"}, gzip.compress(mutag_zip())))
    start = time.monotonic()
    command("fetch", "mutag")
    assert time.monotonic() - start >= 2
    assert next(tmp_path.rglob("MUTAG.zip")).read_bytes() == mutag_zip()


def test_fetch_names_a_proxy_that_refuses(serve, monkeypatch):
    _, address = serve((407, {}, b""))
    monkeypatch.setenv("NAPGNN_MIRROR", f"https://{address}")
    monkeypatch.setenv("https_proxy", f"http://{address}")
    assert "the proxy answered 407" in refusal("fetch", "mutag")


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE"])
def test_fetch_trusts_the_named_certificates(serve, tmp_path, monkeypatch, variable):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    subject = ("-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1")
    run(
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-keyout",
        key,
        "-out",
        certificate,
        *subject,
    )
    server, address = serve((200, {}, mutag_zip()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    accept = server.get_request
    server.get_request = lambda: (context.wrap_socket((pair := accept())[0], server_side=True), pair[1])
    monkeypatch.setenv("NAPGNN_MIRROR", f"https://{address}")
    for name in ("SSL_CERT_FILE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    assert "SSL_CERT_FILE" in refusal("fetch", "mutag")
    monkeypatch.setenv(variable, str(certificate))
    assert attempt("fetch", "mutag").returncode == 0
