"""What must not change a run, and what must never count as a test score. Each case is seeded."""

import numpy as np
import pytest
from safetensors.numpy import load_file
from tables import (
    accounts_and_payments,
    average_precision,
    command,
    predictions,
    roc_auc,
    rows_of,
    write_tables,
)

import napgnn

pytestmark = pytest.mark.parametrize("seed", range(3))


def train_on(folder, nodes, edges, *flags):
    """The run's folder, which is beside the tables, and its results."""
    run = folder.with_suffix(".run")
    return run, command("train", write_tables(folder, nodes, edges), "--label", "risky", "--out", run, *flags)


def weights_after_training(folder, nodes, edges):
    run, _ = train_on(folder, nodes, edges, "--epochs", 6)
    return np.concatenate(
        [values.ravel() for _, values in sorted(load_file(run / "model.safetensors").items())]
    )


def probabilities_after_training(folder, nodes, edges):
    """NAP would magnify rounding a thousandfold at a node with two nearly equal logits."""
    run, _ = train_on(folder, nodes, edges, "--epochs", 6, "--aggregator", "softmax")
    return predictions(run, folder)["probability_yes"].astype(float)


def test_the_order_of_rows_changes_nothing(tmp_path, seed):
    nodes, edges = accounts_and_payments(seed)
    random = np.random.default_rng(seed)
    shuffled = rows_of(nodes, random.permutation(240)), rows_of(edges, random.permutation(900))
    np.testing.assert_array_equal(
        weights_after_training(tmp_path / "a", nodes, edges),
        weights_after_training(tmp_path / "b", *shuffled),
    )


@pytest.mark.parametrize(
    ("column", "factor", "offset"),
    [("score", 1e-7, 0), ("score", 3, 1e6), ("balance", 1e9, 0), ("amount", 0.01, 0), ("weight", 1e20, 0)],
)
def test_a_unit_changes_nothing(tmp_path, seed, column, factor, offset):
    nodes, edges = accounts_and_payments(seed)
    before = probabilities_after_training(tmp_path / "a", nodes, edges)
    table = nodes if column in nodes else edges
    table[column] = table[column] * factor + offset
    assert before.std() > 0.02
    np.testing.assert_allclose(probabilities_after_training(tmp_path / "b", nodes, edges), before, atol=1e-4)


def test_an_undirected_edge_that_is_listed_both_ways_is_one_edge(tmp_path, seed):
    nodes, edges = accounts_and_payments(seed)
    edges = rows_of(edges, edges["payer"] != edges["payee"])
    reverse = {**edges, "payer": edges["payee"], "payee": edges["payer"]}
    both = {name: np.concatenate([edges[name], reverse[name]]) for name in edges}
    losses = [
        train_on(tmp_path / name, nodes, table, "--undirected", "--epochs", 3)[1]["loss"]
        for name, table in (("once", edges), ("both", both))
    ]
    assert losses[0] == pytest.approx(losses[1], rel=1e-4)


def test_the_labels_of_test_rows_change_nothing(tmp_path, seed):
    nodes, edges = accounts_and_payments(seed)
    before = weights_after_training(tmp_path / "a", nodes, edges)
    tested = predictions(tmp_path / "a.run", tmp_path / "a")["part"] == "test"
    assert tested.sum() == 48
    nodes["risky"][tested] = np.where(nodes["risky"][tested] == "yes", "no", "yes")
    np.testing.assert_array_equal(weights_after_training(tmp_path / "b", nodes, edges), before)


def test_the_metrics_are_those_of_the_predictions(tmp_path, seed):
    run, results = train_on(tmp_path / "a", *accounts_and_payments(seed, 600, 1200), "--epochs", 20)
    found = predictions(run, tmp_path / "a")
    tested = found["part"] == "test"
    truth, flagged = (found[name][tested] == "yes" for name in ("label", "prediction"))
    scores = found["probability_yes"][tested].astype(float)
    (rejected, false), (missed, hits) = confusion = [
        [np.sum(a & b) for b in (~flagged, flagged)] for a in (~truth, truth)
    ]
    f1 = 2 * hits / (2 * hits + false + missed)
    expected = {
        "accuracy": np.mean(truth == flagged),
        "roc_auc": roc_auc(truth, scores),
        "average_precision": average_precision(truth, scores),
        "precision": hits / (hits + false),
        "recall": hits / (hits + missed),
        "f1": f1,
        "macro_f1": (f1 + 2 * rejected / (2 * rejected + false + missed)) / 2,
    }
    metrics = results["metrics"]
    assert {name: metrics[name] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert metrics["confusion_matrix"] == confusion
    assert list(flagged) == list(scores > metrics["threshold"])
    assert command("eval", run, tmp_path / "a")["metrics"] == metrics


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("named", [True, False])
def test_noise_scores_near_chance_by_every_route(tmp_path, seed, named):
    """The model learns its training rows by heart, so any of them among the test rows would show."""
    random, rows = np.random.default_rng(seed), 1500
    ids = np.char.add("n", np.arange(rows).astype(str)) if named else np.arange(rows)
    nodes = {"id": ids, **{f"x{i}": random.normal(size=rows) for i in range(30)}}
    nodes["risky"] = random.choice(["yes", "no"], rows)
    edges = dict(zip(("source", "target"), ids[random.integers(rows - 300, size=(2, rows))], strict=True))
    # With no validation part the last epoch is kept.
    split = {"split": random.choice(["train", "train", "test"], rows - 300)}
    flags = ("--epochs", 60, "--layers", 1, "--dropout", 0, "--lr", 0.02)
    first = rows_of(nodes, slice(rows - 300))
    run, results = train_on(tmp_path / "first", {**first, **split}, edges, *flags)
    assert results["train"] > 0.97

    def variant(name, table):
        return write_tables(tmp_path / name, table, edges)

    shuffled = variant("shuffled", rows_of(first, random.permutation(rows - 300)))
    grown = variant("grown", rows_of(nodes, random.permutation(rows)))
    resplit = variant("resplit", {**first, "split": random.permutation(split["split"])})
    command("convert", shuffled, tmp_path / "data.npz", "--label", "risky")
    tune = ("--init", run, "--epochs", 1, "--lr", 1e-5, "--seed", seed + 1)
    routes = {
        "train": results,
        "shuffled": command("eval", run, shuffled),
        "grown": command("eval", run, grown),
        "another split": command("eval", run, resplit),
        "another seed": command("eval", run, shuffled, "--seed", 9),
        "made splits": command("eval", run, grown, "--make-splits", 2, "--split", 1),
        "converted": command("eval", run, tmp_path / "data.npz"),
        "fine-tuned": command("train", grown, *tune, "--out", tmp_path / "tuned"),
        "fine-tuned, then scored": command("eval", tmp_path / "tuned", shuffled),
        "fine-tuned on a fold": command("train", shuffled, *tune, "--folds", 3),
        "python": napgnn.evaluate(run, napgnn.load(shuffled)),
    }
    for route, scored in routes.items():
        (a, b), (c, d) = scored["metrics"]["confusion_matrix"]
        deviation = np.sqrt((a + b + c + d) / (12 * (a + b) * (c + d)))  # Of ROC-AUC under chance.
        assert abs(scored["test"] - 0.5) < 4 * deviation < 0.25, route


def test_another_fold_scores_no_row_that_trained(tmp_path, seed):
    run, results = train_on(tmp_path / "a", *accounts_and_payments(seed), "--folds", 4, "--epochs", 3)
    assert command("eval", run, tmp_path / "a", "--split", 2)["metrics"] == results["metrics"]
