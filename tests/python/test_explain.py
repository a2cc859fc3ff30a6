"""Explanations, reports and searches, on accounts with a planted cause."""

import json

import numpy as np
import pytest
from tables import command, read_table, refusal, write_tables

import napgnn

pytestmark = pytest.mark.filterwarnings("ignore:made undirected")
NODES = 600
QUICK = (
    "--label",
    "fraud",
    "--aggregator",
    "max",
    "--layers",
    2,
    "--dim",
    16,
    "--epochs",
    80,
    "--threads",
    1,
)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """An account is fraud if it is new, and has paid or been paid by one that is banned."""
    random = np.random.default_rng(1)
    names = np.array([f"<a{i}>" for i in range(NODES)])
    banned, new = random.random(NODES) < 0.1, random.random(NODES) < 0.6
    banned[:2], new[0] = (False, True), True
    ends = random.integers(1, NODES, size=(2, 2 * NODES))
    hub = np.append(np.flatnonzero(~banned)[1:150], 1)  # Account 0 has one bad partner among 150.
    ends = np.concatenate([ends[:, ends[0] != ends[1]], [np.zeros_like(hub), hub]], axis=1)
    near = np.zeros(NODES, bool)
    near[ends[0][banned[ends[1]]]] = near[ends[1][banned[ends[0]]]] = True
    nodes = {"id": names, "banned": banned, "new": new, "noise": random.normal(size=NODES).round(3)}
    nodes["fraud"] = np.where((near | banned) & new, "yes", "no")
    folder = tmp_path_factory.mktemp("private")
    data = write_tables(folder / "accounts", nodes, {"source": names[ends[0]], "target": names[ends[1]]})
    assert command("train", data, *QUICK, "--undirected", "--out", folder / "run")["test"] > 0.98
    return folder / "run", data


def test_the_columns_of_the_cause_matter_and_noise_does_not(planted):
    found = napgnn.explain(*planted)
    importance = {one["name"]: one for one in found["columns"]}
    assert found["part"] == "test" and found["score"] == napgnn.evaluate(*planted)["test"]
    for name in ("banned", "new", "(who is linked)"):
        assert importance[name]["importance"] - importance[name]["margin"] > 0.03
    assert abs(importance["noise"]["importance"]) < 0.01


def test_the_one_edge_of_a_hub_that_is_the_cause_is_found(planted, tmp_path):
    found = command("explain", *planted, "--node", "<a0>", "--out", tmp_path / "why.html")
    command("predict", *planted, "--out", tmp_path / "all.csv")
    table = read_table(tmp_path / "all.csv")
    assert found["prediction"] == "yes"
    assert found["probability"] == pytest.approx(
        float(table["probability_yes"][table["node"] == "<a0>"][0]), abs=1e-5
    )
    first, second = found["edges"][:2]
    assert {first["source"], first["target"]} == {"<a0>", "<a1>"} and first["effect"] > 2 * abs(
        second["effect"]
    )
    inputs = {(one["name"], one["of"]): one for one in found["inputs"]}
    assert inputs["new", "node"]["effect"] > 3 * abs(inputs["noise", "node"]["effect"])
    page = (tmp_path / "why.html").read_text()
    assert "&#60;a1&#62;" in page and "<a1>" not in page
    assert "has no node 'nobody'" in refusal("explain", *planted, "--node", "nobody")
    assert "input" in refusal("explain", *planted, "--out", planted[1] / "nodes.csv", "--force")


def test_a_run_writes_a_report_and_spares_a_page_that_is_not_its_own(planted, tmp_path):
    page = (planted[0] / "report.html").read_text()
    for part in ("training loss", "Confusion matrix", "Precision against recall", "Calibration", "banned"):
        assert part in page
    assert "private" not in page
    (tmp_path / "report.html").write_text("mine")
    assert "did not write" in refusal("train", planted[1], *QUICK, "--out", tmp_path, "--force")


def test_a_sweep_grows_and_says_whether_the_graph_helps(planted, tmp_path):
    flags = ("compare", planted[1], *QUICK[:2], *QUICK[4:-4], "--epochs", 40, "--undirected")
    command(*flags, "--aggregators", "max", "--seeds", 2, "--out", tmp_path / "grown")
    grown = command(*flags, "--aggregators", "mlp,max", "--seeds", 4, "--out", tmp_path / "grown")
    assert "6 of 8 runs" in grown["said"] and grown["graph_verdict"].startswith("the graph helps")
    command(*flags, "--aggregators", "mlp,max", "--seeds", 4, "--out", tmp_path / "whole")
    tables = [read_table(tmp_path / name / "results.csv") for name in ("grown", "whole")]
    assert all(
        tables[0][name].tolist() == tables[1][name].tolist() for name in ("aggregator", "seed", "test")
    )
    assert "another sweep" in refusal(
        *flags, "--aggregators", "sum", "--seeds", 4, "--out", tmp_path / "grown"
    )
    page = (tmp_path / "grown/report.html").read_text()
    assert "<title>mlp, max on accounts</title>" in page and "<polygon" in page and "private" not in page


def test_a_search_resumes_keeps_its_best_and_tests_it_once(planted, tmp_path):
    options = {
        "label": "fraud",
        "undirected": True,
        "layers": 2,
        "epochs": 18,
        "tune": 0.05,
        "out": tmp_path,
        "threads": 1,
    }
    assert napgnn.train(planted[1], **options).results["tuning"]["trials"] > 0
    records = {path.stem: json.loads(path.read_text()) for path in (tmp_path / "tuning/runs").glob("*.json")}
    assert all(one["scores"][2] is None for one in records.values())
    whole = [one for name, one in records.items() if int(name) % 3 == 0 and not one["divergence"]]
    assert {one["options"]["layers"] for one in records.values() if one["options"]} == {"2"}

    for name in ("checkpoint.safetensors", "model.safetensors", "config.json", "metrics.csv", "report.html"):
        (tmp_path / name).unlink()  # As if it had been stopped just before its end.
    with pytest.raises(napgnn.Error, match="already holds a search"):
        napgnn.train(planted[1], **options)
    again = napgnn.train(planted[1], resume=True, **options).results
    assert again["val"] == max(one["scores"][1] for one in whole) >= again["tuning"]["default_val"]
    assert again["test"] == napgnn.evaluate(tmp_path, planted[1])["test"]
    assert len(list((tmp_path / "tuning/runs").glob("*.json"))) == len(records)

    config = (tmp_path / "config.json").read_bytes()
    with pytest.raises(napgnn.Error, match="input"):
        napgnn.train(planted[1], force=True, config=tmp_path / "config.json", **options)
    assert (tmp_path / "config.json").read_bytes() == config
