"""The same values, spelled as different programs and people spell them."""

import numpy as np
import pytest
from tables import accounts_and_payments, command, predictions, refusal, write_tables

QUICK = ("--epochs", 2, "--dim", 8)


@pytest.fixture
def tables():
    return accounts_and_payments(0)


def trained(folder, nodes, edges, label="risky"):
    data = write_tables(folder / "data", nodes, edges)
    return folder / "run", command("train", data, "--label", label, "--out", folder / "run", *QUICK)


def answers(run, name, nodes, edges):
    return predictions(run, write_tables(run.parent / name, nodes, edges))["probability_yes"].astype(float)


def test_a_regression_predicts_beside_its_true_label(tmp_path, tables):
    run, _ = trained(tmp_path, *tables, label="score")
    written = predictions(run, tmp_path / "data")
    assert dict(zip(written["node"], written["label"].astype(float), strict=True)) == pytest.approx(
        dict(zip(tables[0]["account"], tables[0]["score"], strict=True))
    )


def test_a_minus_may_come_last(tmp_path, tables):
    nodes, edges = tables
    run, _ = trained(tmp_path, nodes, edges)
    ledger = [f"{abs(value):.6f}{'-' if value < 0 else ''}" for value in nodes["score"]]
    expected = answers(run, "plain", nodes, edges)
    assert answers(run, "ledger", {**nodes, "score": ledger}, edges) == pytest.approx(expected, abs=1e-3)


def test_a_suffix_on_some_cells_is_not_dropped(tmp_path, tables):
    nodes, edges = tables
    nodes["views"] = [f"{value / 1000:.1f}k" if value > 500 else f"{value:.0f}" for value in nodes["balance"]]
    assert "mixes units" in refusal(
        "train", write_tables(tmp_path / "d", nodes, edges), "--label", "views", "--regression"
    )


def test_another_unit_is_refused(tmp_path, tables):
    nodes, edges = tables
    run, _ = trained(tmp_path, {**nodes, "balance": [f"{value:.1f} km" for value in nodes["balance"]]}, edges)
    miles = write_tables(
        tmp_path / "miles", {**nodes, "balance": [f"{value:.1f} mi" for value in nodes["balance"]]}, edges
    )
    assert "is in 'mi'; the model was trained on 'km'" in refusal("eval", run, miles)


def test_true_and_false_match_in_any_spelling(tmp_path, tables):
    nodes, edges = tables
    flag = np.arange(240) % 3 == 0
    nodes["risky"][:40] = np.where(nodes["risky"][:40] == "yes", "Y", "0")
    run, results = trained(tmp_path, {**nodes, "active": flag}, edges)
    assert "2 classes (no, yes)" in results["said"]
    expected = answers(run, "words", {**nodes, "active": flag}, edges)
    assert answers(run, "digits", {**nodes, "active": flag.astype(int)}, edges).tolist() == expected.tolist()


def test_dates_match_in_any_spelling_and_period(tmp_path, tables):
    nodes, edges = tables
    days = np.datetime64("2024-01-01") + np.arange(900) % 31
    seconds = days.astype("datetime64[s]").astype(int)
    run, _ = trained(tmp_path, nodes, {**edges, "timestamp": seconds})
    expected = answers(run, "seconds", nodes, {**edges, "timestamp": seconds})
    spellings = {
        "later": seconds + 400 * 86400,
        "milliseconds": seconds * 1000,
        "digits": [day.strftime("%Y%m%d") for day in days.tolist()],
        "sas": [day.strftime("%d%b%Y") for day in days.tolist()],
    }
    for name, dates in spellings.items():
        assert answers(run, name, nodes, {**edges, "timestamp": dates}) == pytest.approx(expected, abs=1e-3)


def test_ids_are_known_again_in_another_letter_case(tmp_path, tables):
    nodes, edges = tables
    run, _ = trained(tmp_path, nodes, edges)
    nodes = {**nodes, "account": np.char.upper(nodes["account"]), "score": nodes["score"].round(2)}
    edges = {**edges, "payer": np.char.upper(edges["payer"]), "payee": np.char.upper(edges["payee"])}
    assert command("eval", run, write_tables(tmp_path / "upper", nodes, edges))["rows"] == {
        "train": 144,
        "val": 48,
        "test": 48,
    }


def test_a_lone_is_valid_is_an_input(tmp_path, tables):
    nodes, edges = tables
    _, results = trained(tmp_path, {**nodes, "is_valid": np.arange(240) % 20 > 0}, edges)
    assert "144 train, 48 val and 48 test" in results["said"]


def test_the_label_is_no_input_as_an_amount_or_on_the_edges(tmp_path, tables):
    nodes, edges = tables
    risky = nodes["risky"] == "yes"
    nodes["refunded"] = np.where(risky, nodes["balance"], 0)
    edges["flagged"] = np.isin(edges["payer"], nodes["account"][risky])
    assert "refunded, flagged: it nearly copies the label" in trained(tmp_path, nodes, edges)[1]["said"]
