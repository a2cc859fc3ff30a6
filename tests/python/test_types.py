"""Typed graphs, labels of edges, and splits by time."""

import json
import shutil

import numpy as np
import pytest
import torch
from samples import FIXTURES
from tables import (
    accounts_and_payments,
    command,
    predictions,
    read_table,
    refusal,
    roc_auc,
    rows_of,
    write_tables,
)
from torch_geometric.data import HeteroData
from torch_geometric.transforms import ToUndirected
from typed_tables import SCHEMA, SMALL, films_and_ratings, losses, weights, write, write_films

import napgnn

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def payments(seed=0):
    """A payment is fraud if it is large and goes to an account with a high score."""
    nodes, edges = accounts_and_payments(seed)
    random, count = np.random.default_rng(seed), len(edges["amount"])
    score = dict(zip(nodes["account"], nodes["score"], strict=True))
    fraud = (edges["amount"] > 20) & (np.array([score[one] for one in edges["payee"]]) > 0.3)
    days = np.datetime64("2024-01-01") + random.integers(200, size=count)
    edges |= {
        "payment_id": np.array([f"p{i}" for i in range(count)]),
        "fraud": np.where(fraud, "yes", "no"),
        "day": days.astype(str),
    }
    return nodes, edges


def same_data(first, second):
    assert list(first.node_ids) == list(second.node_ids)
    assert np.array_equal([first.src, first.dst], [second.src, second.dst])
    for mine, theirs in (
        (first.node_columns, second.node_columns),
        (first.edge_columns, second.edge_columns),
    ):
        assert sorted(mine) == sorted(theirs)
        for name, column in mine.items():
            assert column.role == theirs[name].role
            if column.categories is None:
                np.testing.assert_array_equal(column.values, theirs[name].values)
            else:
                names = [
                    np.array([*one.categories, ""])[one.values].tolist() for one in (column, theirs[name])
                ]
                assert names[0] == names[1]


@pytest.mark.parametrize(
    "flags", [[], ["--fanout", 3, "--batch-size", 128, "--epochs", 40], ["--undirected"]]
)
def test_labels_of_edges_are_learned_and_never_reach_the_messages(tmp_path, flags):
    nodes, edges = payments()
    edges["split"] = np.array(["train", "train", "train", "val", "test"])[np.arange(900) % 5]
    edges["chargeback"] = np.where(edges["fraud"] == "yes", 1, 0)
    folder, flags = (
        write_tables(tmp_path / "a", nodes, edges),
        ["--label", "fraud", *(flags or ["--epochs", 60])],
    )
    found = command("train", folder, *flags, "--out", folder / "run")
    assert found["test"] > (0.75 if "--undirected" in flags else 0.93)
    assert "chargeback: it nearly copies the label" in found["said"]
    assert command("eval", folder / "run", folder)["test"] == found["test"]
    table = predictions(folder / "run", folder)
    for name, own in (
        ("payment_id", "payment_id"),
        ("source", "payer"),
        ("part", "split"),
        ("label", "fraud"),
    ):
        assert table[name].tolist() == edges[own].tolist()
    test = rows_of({name: table[name] for name in ("label", "probability_yes")}, edges["split"] == "test")
    assert roc_auc(test["label"] == "yes", test["probability_yes"].astype(float)) == pytest.approx(
        found["test"], abs=2e-3
    )
    from_python = napgnn.Model.load(folder / "run").predict(napgnn.load(folder)).table
    assert from_python["probability_yes"].tolist() == table["probability_yes"].astype(np.float32).tolist()

    edges["fraud"] = np.where(edges["split"] == "test", np.roll(edges["fraud"], 1), edges["fraud"])
    other = write_tables(tmp_path / "b", nodes, rows_of(edges, np.random.default_rng(0).permutation(900)))
    command("train", other, *flags, "--out", other / "run")
    assert weights(other / "run") == weights(folder / "run")


def test_a_weight_with_gaps_can_be_the_label(tmp_path):
    nodes, edges = accounts_and_payments(0)
    edges["weight"] = np.where(np.arange(900) < 100, "", edges["weight"].astype(str))
    said = command("train", write_tables(tmp_path / "a", nodes, edges), "--label", "weight", *SMALL)["said"]
    assert "weight: 1 number; 100 edges with no label" in said


def test_an_edge_listed_both_ways_is_in_one_part(tmp_path):
    random = np.random.default_rng(0)
    source, target, sign = (
        random.integers(60, size=300),
        random.integers(60, 120, size=300),
        random.choice(["a", "b"], 300),
    )
    path = write(
        tmp_path / "edges.csv",
        {"source": np.r_[source, target], "target": np.r_[target, source], "sign": np.r_[sign, sign]},
    )
    command("train", path, "--label", "sign", *SMALL, "--out", tmp_path / "run")
    parts = predictions(tmp_path / "run", path)["part"]
    once = np.bincount(source * 200 + target)[source * 200 + target] == 1
    assert parts[:300][once].tolist() == parts[300:][once].tolist()


@pytest.mark.parametrize("label", ["fraud", "risky"])
def test_no_part_sees_what_comes_after_it(tmp_path, label):
    nodes, edges = payments()
    nodes["day"] = (np.datetime64("2024-01-01") + np.arange(240) // 3).astype(str)
    if label == "fraud":
        del nodes["day"]

    def trained(name, edges):
        folder = write_tables(tmp_path / name, nodes, edges)
        found = command(
            "train",
            folder,
            "--label",
            label,
            "--time",
            "day",
            *SMALL,
            "--metric",
            "average_precision",
            "--out",
            folder / "run",
        )
        assert command("eval", folder / "run", folder)["val"] == found["val"]
        return found, losses(folder / "run")

    first, steps = trained("a", edges)
    folder = tmp_path / "a"
    days = (nodes if label == "risky" else edges)["day"]
    parts = predictions(folder / "run", folder)["part"]
    ends = {part: max(days[parts == part]) for part in ("train", "val", "test")}
    assert ends["train"] < min(days[parts == "val"]) and ends["val"] < min(days[parts == "test"])
    for part in ("train", "val"):
        later = edges["day"] > ends[part]
        changed = edges | {
            "payee": np.where(later, np.roll(edges["payee"], 1), edges["payee"]),
            "amount": np.where(later, 1e6, edges["amount"]),
        }
        found, changed_steps = trained(part, changed)
        assert changed_steps == steps
        assert (found["val"] == first["val"]) == (part == "val")


def test_labels_of_one_type_are_predicted_for_that_type(tmp_path):
    films, ratings = films_and_ratings()
    films["kind"] = np.array(["a", "b", "c", "d"])[films["filmId"] % 4]
    folder, model = write_films(tmp_path / "films", films, ratings), tmp_path / "run"
    found = command("train", folder, "--label", "film.kind", "--exclude", "year,stars,when", "--out", model)
    assert found["test"] > 0.85
    table = predictions(model, folder)
    assert (table["node"].astype(int).tolist(), set(table["type"])) == (films["filmId"].tolist(), {"film"})
    prediction = napgnn.Model.load(model).predict(napgnn.load(folder))
    assert prediction.table["prediction"].tolist() == table["prediction"].tolist()
    assert np.isnan(prediction.values[80:]).all()
    reordered = {"nodes": dict(reversed(SCHEMA["nodes"].items())), "edges": SCHEMA["edges"]}
    other = predictions(model, write_films(tmp_path / "other", films, ratings, reordered))
    assert other["probability_a"].astype(float) == pytest.approx(
        table["probability_a"].astype(float), abs=1e-5
    )


@pytest.mark.parametrize("aggregator", ["nap", "sum", "max", "gatv2"])
def test_a_label_that_only_the_relation_shows_is_learned(tmp_path, aggregator):
    random = np.random.default_rng(0)
    kind = random.choice(["likes", "hates"], 200)
    edges = {"source": 200 + random.integers(5, size=200), "target": np.arange(200), "verb": kind}
    nodes = {"id": np.arange(205), "class": np.r_[kind, [""] * 5]}
    flags = ("--edge-type", "verb", "--aggregator", aggregator, "--learned-rows", "none")
    assert command("train", write_tables(tmp_path / "a", nodes, edges), *flags)["test"] == 1


def test_one_table_with_a_column_of_types_may_repeat_ids(tmp_path):
    films, ratings = films_and_ratings()
    nodes = {
        "id": np.r_[films["filmId"], 1:61],
        "kind": ["film"] * 80 + ["user"] * 60,
        "year": [*films["year"], *[""] * 60],
    }
    edges = {
        "source": ratings["userId"],
        "source_type": ["user"] * 720,
        "target": ratings["filmId"],
        "target_type": ["film"] * 720,
    }
    folder = write_tables(tmp_path / "a", nodes, edges)
    found = command(
        "train", folder, "--node-type", "kind", "--task", "link", *SMALL, "--out", tmp_path / "run"
    )
    assert "from user to film" in found["said"]
    assert "missing" not in found["said"]
    assert len(predictions(tmp_path / "run", folder, "--top-k", 1)["source"]) == 60


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"userId"]', '"user_id"]', "no column 'user_id' for schema.json"),
        ('"id": "filmId"', '"id": "film"', "no column 'film' for schema.json"),
        ('["user"', '["person"', "names the node type 'person'"),
        ("films.csv", "movies.csv", "'movies.csv', which is not beside it"),
        ('"source"', '"from"', "unknown key 'from'"),
        ('["film", "filmId"]', '"filmId"', "must be a node type and a column"),
        ('["film", "filmId"]', '["film", "when"]', "every row names a node"),
        ('"user": {}', '"user": {},', "syntax error"),
        ('{"nodes"', '{"version": 2, "nodes"', "version 2"),
    ],
)
def test_a_wrong_schema_is_refused_with_the_cause(tmp_path, old, new, cause):
    folder = write_films(tmp_path / "films", *films_and_ratings())
    (folder / "schema.json").write_text(json.dumps(SCHEMA).replace(old, new))
    assert cause in refusal("info", folder)


def test_rows_with_an_unknown_or_an_empty_end_are_counted(tmp_path):
    films, ratings = films_and_ratings()
    ratings["filmId"] = np.r_[["", "", "777"], ratings["filmId"][3:]]
    found = command("info", write_films(tmp_path / "films", films, ratings))
    assert (found["node_types"], found["relations"]) == ({"film": 81, "user": 60}, {"rates": 718})
    assert "line 2: left out: 2 rows" in found["said"]
    assert "1 row with a node that its type's table lacks" in found["said"]


@pytest.mark.parametrize("name", ["v2.h5", "v2.npz", "v2.graphml"])
def test_version_2_of_each_format_holds_the_types_and_the_label(tmp_path, name):
    data = napgnn.load(FIXTURES / "datasets/films", label="stars")
    napgnn.save(data, tmp_path / name)
    for path in (tmp_path / name, FIXTURES / "datasets" / name):
        same_data(napgnn.load(path), data)


def test_version_2_of_a_run_on_edges_predicts_and_resumes(tmp_path):
    model, data = shutil.copytree(FIXTURES / "runs/edges-v2", tmp_path / "run"), FIXTURES / "datasets/films"
    expected, actual = read_table(FIXTURES / "runs/edges-v2-predictions.csv"), predictions(model, data)
    assert actual["part"].tolist() == expected["part"].tolist()
    assert actual["prediction"].astype(float) == pytest.approx(expected["prediction"].astype(float), abs=1e-4)
    assert command("train", data, "--out", model, "--resume", "--epochs", 6)["loss"] == pytest.approx(
        1.0469, abs=1e-3
    )


def hetero_graph():
    torch.manual_seed(0)
    graph = HeteroData()
    graph["user"].num_nodes = 200
    graph["item"].x = torch.randn(150, 3)
    ends = torch.stack([torch.randint(200, (2500,)), torch.randint(150, (2500,))]).unique(dim=1)
    graph["user", "to", "item"].edge_index = ends
    graph["user", "to", "item"].edge_label = torch.randint(2, (ends.shape[1],))
    graph["item", "to", "item"].edge_index = torch.randint(150, (2, 40))
    graph["item", "to", "item"].edge_attr = torch.randn(40, 2)
    graph["item", "to", "item"].time = torch.arange(40.0)
    return graph


def test_hetero_data_converts_both_ways():
    graph = hetero_graph()
    del graph["user", "to", "item"].edge_label
    graph["item"].y = torch.arange(150) % 3
    for index, part in enumerate(("train", "val", "test")):
        graph["item"][f"{part}_mask"] = torch.arange(150) // 50 == index
    back = napgnn.to_pyg(napgnn.from_pyg(graph))
    assert (back.node_types, back.edge_types) == (graph.node_types, graph.edge_types)
    for mine, theirs in zip(graph.stores[1:], back.stores[1:], strict=True):
        assert set(theirs.keys()) - {"num_nodes"} == set(mine.keys()) - {"num_nodes"}
        for key, value in mine.items():
            assert torch.equal(torch.as_tensor(value), torch.as_tensor(theirs[key])), key
    assert 0 <= napgnn.train(napgnn.from_pyg(graph), dim=8, epochs=2).results["test"] <= 1


def test_reversed_relations_give_away_neither_links_nor_labels():
    data = napgnn.from_pyg(ToUndirected()(hetero_graph()))
    options = {"dim": 16, "epochs": 8, "negatives": "drawn", "decoder": "common"}
    links = napgnn.train(data, task="link", relation="user__to__item", **options)
    assert links.results["metrics"]["auc"] == pytest.approx(0.5, abs=0.08)
    assert napgnn.train(data, dim=16, epochs=40).results["test"] == pytest.approx(0.5, abs=0.08)


def test_a_folder_of_several_data_sets_is_not_read_as_one_of_them(tmp_path):
    for name in ("first", "second"):
        (tmp_path / "triples" / name).mkdir(parents=True)
        for part in ("train", "test"):
            (tmp_path / f"triples/{name}/{part}.txt").write_text(f"a\tknows\t{part}\nb\towns\ta\n")
        (tmp_path / "tables").mkdir(exist_ok=True)
        write_films(tmp_path / "tables" / name, *films_and_ratings())
    for kind in ("triples", "tables"):
        assert "data sets" in refusal("info", tmp_path / kind)
        shutil.rmtree(tmp_path / kind / "second")
        (tmp_path / kind / "README.md").write_text("One data set.")
        assert command("info", tmp_path / kind)["edges"] == (4 if kind == "triples" else 720)


@pytest.mark.parametrize("holder", ["nodes", "edges"])
def test_a_table_that_is_read_twice_gives_away_no_link(tmp_path, holder):
    random, cards = np.random.default_rng(0), np.array([f"c{i}" for i in range(400)])
    shops, devices = (np.char.mod(form, random.integers(8, size=400)) for form in ("s%d", "d%d"))
    rows = {"file": "payments.csv", "source": ["card", "card"]}
    schema = {
        "nodes": {"card": {}, "shop": {}, "device": {}},
        "edges": {"pays": rows | {"target": ["shop", "shop"]}},
    }
    if holder == "nodes":
        schema["nodes"]["card"] = {"file": "payments.csv", "id": "card"}
    else:
        schema["edges"]["uses"] = rows | {"target": ["device", "device"]}
    write(tmp_path / "data/payments.csv", {"card": cards, "shop": shops, "device": devices})
    (tmp_path / "data/schema.json").write_text(json.dumps(schema))
    command("convert", tmp_path / "data", tmp_path / "data.h5")
    for data in ("data", "data.h5"):
        found = command("train", tmp_path / data, "--task", "link", "--relation", "pays", "--metric", "auc")
        assert found["test"] == pytest.approx(0.5, abs=0.15)


def test_the_order_of_a_schemas_keys_changes_nothing(tmp_path):
    reordered = SCHEMA | {"nodes": dict(reversed(SCHEMA["nodes"].items()))}
    for name, schema in (("a", SCHEMA), ("b", reordered)):
        folder = write_films(tmp_path / name, *films_and_ratings(), schema)
        command("train", folder, "--task", "link", *SMALL, "--out", tmp_path / f"run-{name}")
    assert losses(tmp_path / "run-a") == losses(tmp_path / "run-b")


def test_a_types_letter_case_changes_nothing(tmp_path):
    nodes, edges = accounts_and_payments(0)
    nodes["node_type"] = np.resize(["firm", "person"], len(nodes["account"]))
    edges["relation"] = np.resize(["pays", "lends", "owes"], len(edges["amount"]))
    found = []
    for name in ("clean", "messy"):
        folder = write_tables(tmp_path / name, nodes, edges)
        found.append(command("train", folder, "--task", "link", *SMALL, "--out", folder / "run"))
        assert command("eval", folder / "run", folder)["test"] == found[-1]["test"]
        for column in (nodes["node_type"], edges["relation"]):
            column[:7] = np.char.upper(column[:7])
    assert "6 spellings read as 3 values" in found[1]["said"]
    assert found[0]["metrics"] == found[1]["metrics"]
