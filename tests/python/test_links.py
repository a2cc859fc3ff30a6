"""Link prediction, through the command and the module."""

import shutil

import numpy as np
import pytest
from samples import BUILD, FIXTURES, SHARED, run
from tables import command, predictions, read_table, refusal, rows_of
from typed_tables import SMALL, communities, films_and_ratings, losses, weights, write, write_films

import napgnn

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
LINK = ("--task", "link", *SMALL)


def pair_scores(model, data, pairs, folder):
    return predictions(model, data, "--pairs", write(folder / "pairs.csv", pairs))["score"].astype(np.float32)


@pytest.mark.skipif(not SHARED.exists(), reason="needs NAPGNN_TEST_DATA")
@pytest.mark.parametrize("name", ["cora", "citeseer"])
def test_the_heuristics_equal_the_published_files(tmp_path, name):
    folder = SHARED / "links" / name
    every = np.arange(3327 if name == "citeseer" else 2708)
    data = napgnn.load(folder / "edges.csv.gz", node_table=write(tmp_path / "nodes.csv", {"id": every}))
    model = napgnn.train(data, task="link", dim=4, epochs=1, decoder="dot")
    expected = read_table(SHARED / "links/expected.csv")
    expected = rows_of(expected, expected["data"] == name)
    for column in ("mrr", "hits_100", "auc", "hard_mrr", "hard_hits_10"):
        negatives = folder / ("hard-negatives.csv.gz" if "hard" in column else "negatives.csv.gz")
        found = napgnn.evaluate(model, data, negatives=negatives, metric=column.removeprefix("hard_"))[
            "baselines"
        ]
        actual = [found[key] for key in ("common_neighbors", "adamic_adar", "resource_allocation")]
        assert actual == pytest.approx(expected[column].astype(float), abs=6e-7)


@pytest.mark.parametrize(
    "flags", [[], ["--decoder", "ncn"], ["--candidates", 20], ["--fanout", 3], ["--directed"]]
)
def test_it_learns_and_the_test_links_change_nothing(tmp_path, flags):
    edges = communities()
    first = command(
        "train", write(tmp_path / "a.csv", edges), *LINK, "--lr", 0.03, *flags, "--out", tmp_path / "a"
    )
    assert first["metrics"]["auc"] > 0.75
    held_out = edges["split"] == "test"
    edges["target"] = np.where(
        held_out, np.random.default_rng(1).integers(170, size=len(held_out)), edges["target"]
    )
    edges = rows_of(edges, np.random.default_rng(2).permutation(len(held_out)))
    second = command(
        "train", write(tmp_path / "b.csv", edges), *LINK, "--lr", 0.03, *flags, "--out", tmp_path / "b"
    )
    assert second["metrics"]["auc"] < first["metrics"]["auc"] - 0.1
    assert losses(tmp_path / "a") == losses(tmp_path / "b")
    assert weights(tmp_path / "a") == weights(tmp_path / "b")


@pytest.mark.parametrize("flags", [[], ["--directed"]])
def test_a_random_graph_listed_both_ways_and_twice_is_not_predicted(tmp_path, flags):
    edges = communities(nodes=400, links=3000, inside=0)
    source, target = edges["source"], edges["target"]
    both = {"source": np.r_[source, target, source], "target": np.r_[target, source, target]}
    found = command("train", write(tmp_path / "edges.csv", both), *LINK, *flags)
    assert found["metrics"]["auc"] == pytest.approx(0.5, abs=0.07)
    assert "repeat a link" in found["said"]


def test_a_held_out_link_whose_reverse_trains_is_not_scored(tmp_path):
    edges = communities()
    train = rows_of(edges, np.flatnonzero(edges["split"] == "train")[:30])
    copies = {"source": train["target"], "target": train["source"], "split": np.full(30, "test")}
    path = write(tmp_path / "edges.csv", {name: np.r_[edges[name], copies[name]] for name in edges})
    for flags in ([], ["--directed"]):
        said = command("train", path, *LINK, *flags)["said"]
        assert f"{np.sum(edges['split'] == 'test')} test links" in said
        assert "left out     30 " in said


@pytest.mark.parametrize("decoder", ["dot", "common", "ncn"])
def test_the_metrics_and_the_top_k_follow_from_the_scores_of_pairs(tmp_path, decoder):
    edges, random = communities(nodes=50, links=160), np.random.default_rng(0)
    words = (random.random((50, 80)) < 0.03) | (np.arange(80) == np.arange(50)[:, None] % 10)
    nodes = {"id": np.arange(50)} | {f"word{i}": words[:, i].astype(int) for i in range(80)}
    for name, table in (("all", edges), ("known", rows_of(edges, edges["split"] == "train"))):
        write(tmp_path / name / "edges.csv", table)
        write(tmp_path / name / "nodes.csv", nodes)
    negatives = {"source": random.integers(25, size=40), "target": random.integers(25, 50, size=40)}
    model, file = tmp_path / "run", write(tmp_path / "negatives.csv", negatives)
    found = command(
        "train", tmp_path / "all", *LINK, "--decoder", decoder, "--negatives", file, "--out", model
    )
    assert "word_similarity" in found["baselines"]
    assert command("eval", model, tmp_path / "all")["metrics"] == found["metrics"]

    source, target = np.divmod(np.arange(2500), 50)
    scores = pair_scores(model, tmp_path / "known", {"source": source, "target": target}, tmp_path).reshape(
        50, 50
    )
    assert scores == pytest.approx(scores.T, abs=1e-4)
    test = rows_of(edges, edges["split"] == "test")
    true, false = (
        scores[test["source"], test["target"]][:, None],
        scores[negatives["source"], negatives["target"]],
    )
    assert found["test"] == pytest.approx(
        np.mean(1 / (1 + (false > true).sum(1) + (false == true).sum(1) / 2))
    )
    assert found["metrics"]["hits_10"] == pytest.approx(np.mean(true > np.sort(false)[-10]))

    known = rows_of(edges, edges["split"] == "train")
    scores[known["source"], known["target"]] = scores[known["target"], known["source"]] = -np.inf
    np.fill_diagonal(scores, -np.inf)
    top = predictions(model, tmp_path / "known", "--top-k", 3)
    assert top["source"].astype(int).tolist() == np.repeat(np.arange(50), 3).tolist()
    assert top["score"].astype(float) == pytest.approx(-np.sort(-scores)[:, :3].ravel(), abs=1e-4)
    assert scores[top["source"].astype(int), top["target"].astype(int)] == pytest.approx(
        top["score"].astype(float), abs=1e-4
    )


def test_recommendations_keep_users_and_films_apart(tmp_path):
    films, ratings = films_and_ratings()
    folder, model = write_films(tmp_path / "films", films, ratings), tmp_path / "run"
    by_time = ("--task", "link", "--time", "when", "--time-by-source", "--dim", 16)
    found = command("train", folder, *by_time, "--out", model)
    assert found["metric"] == "recall_20"
    assert found["test"] > found["baselines"]["popularity"] + 0.25
    assert command("eval", model, folder)["test"] == found["test"]

    order = np.lexsort((ratings["when"], ratings["userId"])).reshape(60, 12)
    watched = ratings["filmId"][order]
    counts = np.bincount(watched[:, :10].ravel(), minlength=81)[1:]
    ranked = 1 + np.argsort(-counts, kind="stable")
    hits = [row[11] in ranked[~np.isin(ranked, row[:11])][:20] for row in watched]
    assert found["baselines"]["popularity"] == pytest.approx(np.mean(hits))

    top = predictions(model, folder, "--top-k", 2)
    assert len(top["source"]) == 120
    assert not set(zip(top["source"].astype(int), top["target"].astype(int), strict=True)) & set(
        zip(ratings["userId"], ratings["filmId"], strict=True)
    )
    data = napgnn.load(folder)
    table = napgnn.Model.load(model).top_k(data, 2).table
    assert sorted(
        zip(table["source"].astype(str), table["target"].astype(str), table["score"], strict=True)
    ) == sorted(zip(top["source"], top["target"], top["score"].astype(np.float32), strict=True))

    backwards = {"filmId": [top["target"][0], 999], "userId": [top["source"][0], 1]}
    scored = predictions(model, folder, "--pairs", write(tmp_path / "pairs.csv", backwards))
    assert float(scored["score"][0]) == pytest.approx(float(top["score"][0]), abs=1e-4)
    assert scored["score"][1] == ""
    assert "no score for 1 pair" in scored["said"]
    assert "--top-k K or --pairs FILE" in refusal("predict", model, folder, "--out", tmp_path / "x.csv")

    (folder / "schema.json").unlink()
    assert "--end-types" in refusal("train", folder, *by_time)
    without_schema = command(
        "train", folder, *by_time, "--end-types", "user,film", "--out", tmp_path / "plain"
    )
    assert without_schema["baselines"] == found["baselines"]
    assert len(predictions(tmp_path / "plain", folder, "--top-k", 2)["source"]) == 120


def test_triples_are_ranked_with_the_true_ones_filtered_out(tmp_path):
    random = np.random.default_rng(0)
    pairs = np.unique(np.sort(random.integers(40, size=(150, 2)), 1), axis=0)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    triples = [(a, "knows", b) for a, b in np.r_[pairs, pairs[:, ::-1]]] + [
        (a, "boss", a // 8) for a in range(5, 40)
    ]
    triples = [triples[i] for i in random.permutation(len(triples))]
    parts = {"test": triples[:25], "valid": triples[25:50], "train": triples[50:]}
    (tmp_path / "all").mkdir()
    for name, rows in parts.items():
        (tmp_path / f"all/{name}.txt").write_text("".join(f"e{a}\t{r}\te{b}\n" for a, r, b in rows))
    found = command("train", tmp_path / "all", *LINK, "--out", tmp_path / "run")
    assert found["test"] > 0.4  # Most are the reverse of a known triple.

    ranks = []
    for a, relation, b in parts["test"]:
        for kept, true, flip in ((a, b, False), (b, a, True)):

            def others(rows, relation=relation, flip=flip):
                return [(y, x) if flip else (x, y) for x, r, y in rows if r == relation]

            counts = np.bincount([y for _, y in others(parts["train"])], minlength=40)
            rivals = np.delete(counts, [y for x, y in others(triples) if x == kept])
            ranks.append(1 + np.sum(rivals > counts[true]) + np.sum(rivals == counts[true]) / 2)
    assert found["baselines"]["popularity"] == pytest.approx(np.mean(1 / np.array(ranks)))
    top = predictions(tmp_path / "run", tmp_path / "all", "--top-k", 1, "--relation", "boss")
    assert set(top["relation"]) == {"boss"}


def test_later_links_change_no_step(tmp_path):
    films, ratings = films_and_ratings()
    command(
        "train",
        write_films(tmp_path / "a", films, ratings),
        *LINK,
        "--time",
        "when",
        "--out",
        tmp_path / "a/run",
    )
    later = ratings["when"] > np.quantile(ratings["when"], 0.81)
    ratings["filmId"] = np.where(later, 100 + np.arange(len(later)), ratings["filmId"])
    ratings["stars"] = np.where(later, 77, ratings["stars"])
    command(
        "train",
        write_films(tmp_path / "b", films, ratings),
        *LINK,
        "--time",
        "when",
        "--out",
        tmp_path / "b/run",
    )
    assert losses(tmp_path / "a/run") == losses(tmp_path / "b/run")


def test_threads_resuming_and_compare_give_the_same_run(tmp_path):
    path = write(
        tmp_path / "edges.csv", {name: column for name, column in communities().items() if name != "split"}
    )
    options = {"task": "link", "dim": 16, "epochs": 4}
    whole = napgnn.train(path, out=tmp_path / "whole", threads=1, **options).results
    assert napgnn.train(
        path, out=tmp_path / "cut", threads=2, on_epoch=lambda epoch: epoch.number < 3, **options
    ).stopped
    command("train", path, "--out", tmp_path / "cut", "--resume")
    assert weights(tmp_path / "cut") == weights(tmp_path / "whole")
    assert command("eval", tmp_path / "cut", path, "--seed", 0)["test"] == whole["test"]
    ranking = napgnn.compare(path, ["nap", "gcn", "mlp"], out=tmp_path / "sweep", seeds=1, **options)[
        "ranking"
    ]
    assert {row["name"]: row["score"] for row in ranking}["nap"] == pytest.approx(whole["test"])
    assert "nan" not in (tmp_path / "sweep/report.html").read_text()


def test_eval_never_tests_on_a_link_that_trained(tmp_path):
    edges = communities()
    command("train", write(tmp_path / "a.csv", edges), *LINK, "--out", tmp_path / "run")
    swapped = edges | {"split": np.where(np.arange(len(edges["split"])) % 2 == 0, "test", edges["split"])}
    found = command("eval", tmp_path / "run", write(tmp_path / "b.csv", swapped))
    assert found["rows"]["test"] == np.sum(edges["split"] == "test")
    assert "keep those parts" in found["said"]


def test_version_2_of_a_link_run_predicts_and_resumes_in_every_language(tmp_path):
    model = shutil.copytree(FIXTURES / "runs/links-v2", tmp_path / "run")
    data = FIXTURES / "datasets/films"
    expected, actual = (
        read_table(FIXTURES / "runs/links-v2-predictions.csv"),
        predictions(model, data, "--top-k", 1),
    )
    assert actual["target"].tolist() == expected["target"].tolist()
    assert actual["score"].astype(float) == pytest.approx(expected["score"].astype(float), abs=1e-4)

    small = write_films(
        tmp_path / "small",
        {"filmId": [1, 2, 3], "year": [1990, 2000, 2010]},
        {"userId": [1, 1, 2], "filmId": [1, 2, 3], "stars": [5, 3, 4]},
    )
    table = napgnn.Model.load(model).top_k(napgnn.load(small), 1).table
    from_c = np.array(run(BUILD / "bin/c_links", model).split(), float).reshape(2, 3)
    assert from_c == pytest.approx(np.stack(list(table.values()), 1), abs=1e-4)
    assert command("train", data, "--out", model, "--resume", "--epochs", 6)["loss"] == pytest.approx(
        1.6107, abs=1e-3
    )


def test_a_sweep_shows_the_heuristics(tmp_path):
    edges = communities()
    del edges["split"]  # Each seed then has its own.
    data = write(tmp_path / "edges.csv", edges)
    runs = [command("train", data, *LINK, "--seed", seed)["baselines"] for seed in (0, 1)]
    sweep = command(
        "compare", data, *LINK, "--aggregators", "nap,gcn", "--seeds", 2, "--out", tmp_path / "sweep"
    )
    assert runs[0] != runs[1]
    assert sweep["baselines"] == pytest.approx(
        {name: (runs[0][name] + runs[1][name]) / 2 for name in runs[0]}
    )
    assert "adamic_adar" in (tmp_path / "sweep/report.html").read_text()
