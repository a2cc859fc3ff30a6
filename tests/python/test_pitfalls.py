"""Tables on which careless defaults give a wrong answer with exit status 0. All are made up."""

import json
import shutil
import stat
import subprocess
import warnings

import numpy as np
import pytest
from samples import BUILD, FIXTURES
from tables import attempt, command, predictions, read_table, refusal, roc_auc, write_tables

import napgnn

PITFALLS = FIXTURES / "pitfalls"
QUICK = ("--epochs", 2)


def inputs_of(run):
    return {column.name: column for column in napgnn.Model.load(run).node_inputs}


def clubs(table):
    folder = PITFALLS / "clubs"
    return folder / "friends.csv.gz", "--node-table", folder / f"{table}.csv.gz", "--label", "club"


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("repeats", []),
        ("repeats_reversed_rows.csv.gz", ["--node-table", PITFALLS / "repeats/nodes.csv.gz"]),
        ("direction", []),
        ("direction", ["--directed"]),
        ("outgoing", []),
        ("outgoing", ["--directed"]),
        ("small_scale", []),
        ("missing", []),
        ("huge", []),
        ("money", ["--features", "usd"]),
        ("money", ["--features", "one_dash"]),
    ],
)
def test_the_deciding_values_reach_the_model(name, flags):
    results = command("train", PITFALLS / name, *flags)
    assert results["metric"] == "roc_auc"
    assert results["test"] > 0.95


def test_a_serial_number_is_no_input(tmp_path):
    assert "customer_no: a serial number" in command("train", PITFALLS / "id_jan", "--out", tmp_path)["said"]
    assert 0.05 < np.mean(predictions(tmp_path, PITFALLS / "id_feb")["prediction"] == "true") < 0.2


def test_a_serial_number_that_is_asked_for_warns_when_it_is_out_of_range(tmp_path):
    command("train", PITFALLS / "id_jan", "--features", "customer_no,x", "--out", tmp_path, *QUICK)
    said = predictions(tmp_path, PITFALLS / "id_feb")["said"]
    assert "customer_no" in said and "far outside" in said


@pytest.mark.parametrize("seed", range(4))
def test_the_mean_probability_of_a_rare_class_is_its_rate(tmp_path, seed):
    command("train", PITFALLS / "rare", "--seed", seed, "--out", tmp_path)
    assert 0.012 < predictions(tmp_path, PITFALLS / "rare")["probability_true"].astype(float).mean() < 0.032


def test_the_ends_are_the_columns_that_name_nodes():
    assert "(from_account,to_account)" in command("train", PITFALLS / "endpoints", *QUICK)["said"]


def test_a_sorted_table_has_the_same_test_rows(tmp_path):
    trained = command("train", PITFALLS / "split", "--out", tmp_path, "--epochs", 40)
    for flags in ([], ["--seed", 1]):
        scored = command("eval", tmp_path, PITFALLS / "split_sorted", *flags)
        assert scored["metrics"] == trained["metrics"]
        assert scored["rows"] == {"train": 240, "val": 80, "test": 80}


def test_amounts_and_odd_cells_are_numbers(tmp_path):
    said = command("train", PITFALLS / "money", "--out", tmp_path, *QUICK)["said"]
    inputs = inputs_of(tmp_path)
    for name in ("usd", "pct", "one_dash", "one_inf"):
        assert (inputs[name].width, inputs[name].categories) == (1, None)
    assert "one_dash: 1 odd cell" in said and "one_inf: 1 odd cell" in said


def test_a_date_is_a_number(tmp_path):
    command(
        "train",
        PITFALLS / "bank/jan",
        "--label",
        "is_fraud",
        "--features",
        "opened",
        "--out",
        tmp_path,
        *QUICK,
    )
    assert inputs_of(tmp_path) == {"opened": napgnn.InputColumn("opened", 1, None)}


@pytest.mark.parametrize(
    ("name", "flags", "words"),
    [
        ("counts", ["--label", "days_late"], ["--categorical", "--regression"]),
        ("label_minus1", [], ["--unlabelled -1", "--categorical"]),
        ("oneclass.npz", [], ["only the class"]),
        ("e38.npz", [], ["column 'x'"]),
    ],
)
def test_what_is_ambiguous_or_useless_is_refused(name, flags, words):
    message = refusal("train", PITFALLS / name, *flags)
    assert all(word in message for word in words), message


def test_a_label_with_a_class_a_row_is_named(tmp_path):
    ids = np.arange(100_000)
    nodes = {"id": ids, "tag": np.char.add("t", ids.astype(str))}
    data = write_tables(tmp_path / "data", nodes, {"source": [0], "target": [1]})
    assert "'tag' has 100000 classes" in refusal("train", data, "--label", "tag")


def test_letter_case_makes_no_class(tmp_path):
    command("train", PITFALLS / "label_case", "--out", tmp_path / "a", *QUICK)
    command("train", *clubs("case"), "--out", tmp_path / "b", *QUICK)
    assert [len(napgnn.Model.load(tmp_path / name).classes) for name in "ab"] == [2, 3]


@pytest.mark.parametrize(
    ("values", "outcome"),
    [
        ([-1, 1], ["-1", "1"]),
        ([-1, 0, 1, 2], ["0", "1", "2"]),
        ([-1, 0, 1], "--unlabelled -1"),
        ([0.5, 1.5, 2.25], []),
        ([3], "only the class"),
    ],
)
def test_labels_follow_one_rule_in_every_reader(tmp_path, values, outcome):
    y, ends = np.resize(values, 60), np.arange(60)
    np.savez(tmp_path / "data.npz", edge_index=[ends[1:], ends[:-1]], y=y)
    table = write_tables(tmp_path / "data", {"id": ends, "y": y}, {"source": ends[1:], "target": ends[:-1]})
    arrays = napgnn.Dataset.from_edges(60, ends[1:], ends[:-1], y=y)
    for data, options in ((tmp_path / "data.npz", {}), (table, {"label": "y"}), (arrays, {})):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if isinstance(outcome, str):
                with pytest.raises(napgnn.Error, match=outcome):
                    napgnn.train(data, epochs=1, **options)
            else:
                assert napgnn.train(data, epochs=1, **options).model().classes == outcome


def test_a_slip_in_a_split_is_refused_with_its_line():
    message = refusal("train", *clubs("split_typo"))
    assert "line 2" in message and "'trian'" in message


@pytest.mark.parametrize("table", ["split_holdout", "split_012", "masks"])
def test_the_users_split_is_used(tmp_path, table):
    command("train", *clubs(table), "--out", tmp_path, *QUICK)
    assert set(inputs_of(tmp_path)) == {"age", "district"}
    given = read_table(clubs(table)[2])
    if table == "masks":
        given["split"] = np.select(
            [given[f"{part}_mask"] == "True" for part in ("train", "val", "test")], "012", ""
        )
    words = {"0": "train", "1": "val", "2": "test", "holdout": "test"}
    parts = [
        words.get(word, word) if club else ""
        for word, club in zip(given["split"], given["club"], strict=True)
    ]
    assert list(predictions(tmp_path, *clubs(table)[:3])["part"]) == parts


@pytest.mark.parametrize(
    ("table", "flags", "inputs"),
    [
        ("leak", [], {"age", "district"}),
        ("leak", ["--features", "club_id,age"], {"age", "club_id"}),
        ("people", ["--exclude", "age"], {"district"}),
        ("age_dash", [], {"age", "district"}),
    ],
)
def test_which_columns_are_inputs(tmp_path, table, flags, inputs):
    command("train", *clubs(table), "--out", tmp_path, *QUICK, *flags)
    assert set(inputs_of(tmp_path)) == inputs


def test_python_warns_of_what_may_change_a_result():
    with pytest.warns(UserWarning, match="club_id: it nearly copies the label"):
        napgnn.train(clubs("leak")[0], node_table=clubs("leak")[2], label="club", epochs=1)


def test_january_finds_the_fraud_of_february(tmp_path):
    command("train", PITFALLS / "bank/jan", "--label", "is_fraud", "--out", tmp_path)
    assert not {"customer_no", "chargeback_filed"} & set(inputs_of(tmp_path))
    found = predictions(tmp_path, PITFALLS / "bank/feb")
    assert 20 <= np.sum(found["prediction"] == "true") <= 200
    assert roc_auc(found["label"] == "true", found["probability_true"].astype(float)) > 0.8


def test_convert_deletes_nothing_that_it_does_not_write(tmp_path):
    own = {"nodes.tsv": "id\tage\na\t1\nb\t2\n", "edges.tsv": "source\ttarget\na\tb\n"}
    for name, text in own.items():
        (tmp_path / name).write_text(text)
    for source in (tmp_path, PITFALLS / "split"):
        attempt("convert", source, f"{tmp_path}/", "--force")
        assert {name: (tmp_path / name).read_text() for name in own} == own


def test_predict_writes_over_no_input(tmp_path):
    data, run = shutil.copytree(PITFALLS / "split", tmp_path / "data"), tmp_path / "run"
    command("train", data, "--out", run, *QUICK)
    for target in (data / "nodes.csv.gz", run / "model.safetensors"):
        before = target.read_bytes()
        assert "input" in refusal("predict", run, data, "--out", target, "--force")
        assert target.read_bytes() == before


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    real, link = tmp_path / "real.npz", tmp_path / "link.npz"
    real.touch(0o600)
    link.symlink_to(real)
    command("convert", PITFALLS / "split", link, "--force")
    assert link.is_symlink() and real.stat().st_size > 0 and stat.S_IMODE(real.stat().st_mode) == 0o600


def test_of_two_converts_to_one_name_one_is_refused(tmp_path):
    words = [BUILD / "bin/napgnn", "convert", PITFALLS / "bank/jan", tmp_path / "bank.graphml"]
    both = [subprocess.Popen(words) for _ in range(2)]
    assert sorted(one.wait() for one in both) == [0, 1]


def test_config_and_resume_keep_the_columns(tmp_path):
    data, first = PITFALLS / "counts", tmp_path / "first"
    length = ("--schedule", "constant", "--warmup", 0, "--epochs")
    flags = ("--label", "days_late", "--regression", "--features", "none")
    command("train", data, *flags, *length, 4, "--out", first)
    assert json.loads((first / "config.json").read_text())["label"] == "days_late"
    command("train", data, "--config", first / "config.json", "--out", tmp_path / "config")
    command("train", data, *flags, *length, 2, "--out", tmp_path / "resumed")
    command("train", data, "--epochs", 4, "--resume", "--out", tmp_path / "resumed")
    assert len({(folder / "model.safetensors").read_bytes() for folder in tmp_path.iterdir()}) == 1


def test_compare_fails_if_every_run_diverges(tmp_path):
    flags = ("--aggregators", "sum", "--seeds", 1, "--lr", 1e9, "--clip", 0, "--warmup", 0, "--epochs", 20)
    done = attempt("compare", PITFALLS / "split", *flags, "--out", tmp_path)
    assert done.returncode == 1 and "every run diverged" in done.stderr
