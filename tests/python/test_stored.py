"""Files that earlier versions wrote, which must keep their meaning."""

import shutil

import pytest
from samples import FIXTURES
from tables import command, predictions, read_table

RUNS = FIXTURES / "runs"


def test_version_2_of_a_run_predicts_and_resumes(tmp_path):
    run = shutil.copytree(RUNS / "graph-v2", tmp_path / "run")
    expected = read_table(RUNS / "graph-v2-predictions.csv")
    actual = predictions(run, RUNS / "accounts")
    for name in ("node", "prediction", "part"):
        assert actual[name].tolist() == expected[name].tolist()
    assert actual["probability_yes"].astype(float) == pytest.approx(
        expected["probability_yes"].astype(float), abs=1e-4
    )

    loss = pytest.approx(0.520227, abs=1e-3)  # Of an unbroken run, when the files were made.
    for flags in (["--config", RUNS / "graph-v2/config.json"], ["--out", run, "--resume"]):
        assert command("train", RUNS / "accounts", *flags, "--epochs", 8)["loss"] == loss


def test_a_sweep_of_the_first_data_plan_goes_on_under_it(tmp_path):
    sweep = shutil.copytree(FIXTURES / "sweep/graph-v1", tmp_path / "sweep")
    (sweep / "runs").mkdir()
    flags = ("--aggregators", "sum", "--dim", 4, "--layers", 1, "--epochs", 5, "--seeds", 1)
    command("compare", RUNS / "graph.npz", *flags, "--out", sweep)
    results = read_table(sweep / "results.csv")
    assert [float(results[name][0]) for name in ("train", "test", "parameters")] == pytest.approx(
        [4 / 9, 0.5, 338]
    )


def test_version_2_of_a_witness_run_scores_and_resumes(tmp_path):
    run = shutil.copytree(RUNS / "witness-v2", tmp_path / "run")
    algorithms = "clrs:task_scheduling,mst_prim,lcs_length,binary_search,segments_intersect"
    scores = [
        row["micro_f1"]
        for row in command("eval", run, algorithms, "--nodes", 8, "--test-samples", 64)["tests"]
    ]
    assert scores == pytest.approx([0.946, 0.799, 0.966, 1.0, 0.627], abs=0.02)
    assert command("train", algorithms, "--out", run, "--resume")["loss"] == pytest.approx(0.7095, abs=0.02)
