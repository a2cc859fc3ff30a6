"""DataFrames, Parquet files, workbooks and pipes give what their CSV files give."""

import datetime as dt
import decimal
import subprocess
import sys

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from samples import BUILD, FIXTURES, ROOT, run
from tables import attempt, command, predictions, refusal

import napgnn

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
BANK = FIXTURES / "pitfalls/bank/jan"
CLUBS = ROOT / "examples/clubs"
PIP_COMMAND = (sys.executable, "-m", "napgnn")


@pytest.fixture(scope="module")
def bank():
    codes = dict.fromkeys(("account_id", "zip", "from_account", "to_account"), str)
    edges = pd.read_csv(BANK / "transactions.csv.gz", dtype=codes, parse_dates=["timestamp"])
    return edges, pd.read_csv(BANK / "accounts.csv.gz", dtype=codes, parse_dates=["opened"])


def contents(data):
    columns = [
        (name, one.role, one.categories, one.values.tobytes())
        for name, one in (*data.node_columns.items(), *data.edge_columns.items())
    ]
    return list(data.node_ids), data.src.tolist(), data.dst.tolist(), columns


def test_every_kind_of_table_gives_the_same_model(tmp_path, bank):
    def model_of(data):
        trained = napgnn.train(data, label="is_fraud", epochs=2)
        return (trained.folder / "model.safetensors").read_bytes()

    edges, nodes = bank
    edges.to_parquet(tmp_path / "transactions.parquet", row_group_size=5000)
    nodes.to_parquet(tmp_path / "accounts.parquet")
    expected = model_of(BANK)
    assert model_of(tmp_path) == expected
    for convert in (lambda frame: frame, pl.from_pandas, pa.Table.from_pandas, duckdb.connect().from_df):
        assert model_of(napgnn.from_tables(convert(edges), convert(nodes))) == expected
    run(*PIP_COMMAND, "train", tmp_path, "--label", "is_fraud", "--epochs", 2, "--out", tmp_path / "run")
    assert (tmp_path / "run/model.safetensors").read_bytes() == expected
    assert "napgnn[parquet]" in refusal("info", tmp_path / "accounts.parquet")


def test_a_frame_may_be_an_adjacency_matrix_but_no_table_of_nodes():
    star = pd.DataFrame([[0, 1, 1], [1, 0, 0], [1, 0, 0]], index=list("abc"), columns=list("abc"))
    assert contents(napgnn.from_tables(star))[:3] == (["a", "b", "c"], [0, 0], [1, 2])
    with pytest.raises(napgnn.Error, match="table of nodes"):
        napgnn.from_tables(pd.DataFrame({"id": range(8), "age": range(20, 28), "k": [1, 2] * 4}))


def test_a_frame_keeps_its_types():
    columns = {
        "code": (pa.array(["1", "NA", None]), ["1", "NA"]),
        "long": (
            pa.array(["=1", 'a long "text", with\na break', ""], pa.string_view()),
            ["=1", 'a long "text", with\na break'],
        ),
        "kind": (pa.array([7, 5, 7]).dictionary_encode(), ["5", "7"]),
        "flag": (pa.array([True, None, False]), ["false", "true"]),
        "day": (pa.array([dt.date(1969, 12, 31)] * 3), ["1969-12-31"]),
        "when": (pa.array([-1500] * 3, pa.timestamp("ms", "Europe/Oslo")), ["1969-12-31 23:59:58.5"]),
        "small": (pa.array([-3, None, 4], pa.int8()), [[-3], [np.nan], [4]]),
        "single": (pa.array(np.float32([0.1, 2, np.nan])), [[0.1], [2], [np.nan]]),
        "half": (pa.array(np.float16([1.5, -2, 2**-20])), [[1.5], [-2], [2**-20]]),
        "price": (
            pa.array([decimal.Decimal(text) for text in ("1.25", "-0.50", "0")]),
            [[1.25], [-0.5], [0]],
        ),
        "wait": (pa.array([dt.timedelta(minutes=2)] * 3), [[120]] * 3),
        "vector": (pa.array([[1, 2], None, [3, None]]), [[1, 2], [np.nan] * 2, [3, np.nan]]),
        "fixed": (pa.array([[1, 2]] * 3, pa.list_(pa.float32(), 2)), [[1, 2]] * 3),
    }
    table = pa.table(
        {"from": [1, 2, 3], "to": [2.0, 3.0, 1.0], **{name: one[0] for name, one in columns.items()}}
    )
    data = napgnn.from_tables(pa.concat_tables([table, table]).combine_chunks().slice(3))
    assert list(data.node_ids) == ["1", "2", "3"]
    for name, (_, expected) in columns.items():
        column = data.edge_columns[name]
        if column.categories is None:
            np.testing.assert_array_equal(column.values, expected, name)
        else:
            assert column.categories == expected
    with pytest.raises(napgnn.Error, match="the column 'blob'"):
        napgnn.from_tables(table.append_column("blob", pa.array([b"a"] * 3)))
    with pytest.raises(TypeError, match="Arrow C stream"):
        napgnn.from_tables({"from": [1], "to": [2]})


@pytest.mark.parametrize("spell", [int, str, "@{}".format])
def test_predictions_join_with_the_users_table(tmp_path, spell):
    ids = [spell(number) for number in range(10, 50)]
    nodes = pl.DataFrame({"id": ids, "x": np.arange(40) / 7, "y": np.arange(40) > 20})
    data = napgnn.from_tables(pl.DataFrame({"from": ids[1:], "to": ids[:-1]}), nodes)
    trained = napgnn.train(data, epochs=30)
    prediction = trained.model().predict(data)
    for table in (pl.DataFrame(prediction.table), pl.DataFrame(prediction)):
        joined = nodes.join(table, left_on="id", right_on="node")
        assert len(joined) == 40 and (joined["prediction"] == joined["y"]).mean() > 0.8
    napgnn.predict(trained, data, out=tmp_path / "out.parquet")
    napgnn.predict(trained, data, out=tmp_path / "out.csv", exact_ids=True)
    for table in (pl.read_parquet(tmp_path / "out.parquet"), pl.read_csv(tmp_path / "out.csv")):
        assert table["node"].cast(str).to_list() == list(map(str, ids))
        np.testing.assert_allclose(table["probability_true"], prediction.values[:, 1], rtol=1e-6)
    napgnn.save(data, tmp_path / "tables", to="parquet")
    assert contents(napgnn.load(tmp_path / "tables")) == contents(data)


def test_a_workbook_gives_the_columns_of_its_csv(tmp_path, bank):
    edges, nodes = bank[0][:500], bank[1].assign(opened=bank[1]["opened"].dt.date)
    with pd.ExcelWriter(tmp_path / "bank.xlsx") as book:
        nodes.to_excel(book, sheet_name="Konten", index=False, startrow=2, startcol=1)
        edges.to_excel(book, sheet_name="Zahlungen", index=False)
    for kind in ("csv", "xlsx"):
        (tmp_path / kind).mkdir()
        for name, frame in (("payments", edges), ("accounts", nodes)):
            getattr(frame, "to_csv" if kind == "csv" else "to_excel")(
                tmp_path / kind / f"{name}.{kind}", index=False
            )
    expected = contents(napgnn.load(tmp_path / "csv"))
    assert contents(napgnn.load(tmp_path / "bank.xlsx")) == expected
    assert contents(napgnn.load(tmp_path / "xlsx")) == expected
    assert (
        contents(napgnn.load(tmp_path / "csv/payments.csv", node_table=tmp_path / "xlsx/accounts.xlsx"))
        == expected
    )


def test_sheets_formats_and_formulas(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.epoch = dt.datetime(1904, 1, 1)
    for sheet in (book.active, book.create_sheet("Older")):
        sheet.append(["from", "to", "day"])
        sheet.append([42, sheet.title, dt.date(2024, 2, 29)])
        sheet["A2"].number_format = "00000"
    book.save(path)
    assert "give --sheets" in refusal("info", path)
    data = napgnn.load(path, sheets="older")
    assert (list(data.node_ids), data.edge_columns["day"].categories) == (["00042", "Older"], ["2024-02-29"])
    book["Older"]["C2"] = "=1+1"
    book.save(path)
    assert "cell C2: its formula has no stored result" in refusal("info", path, "--sheets", "Older")


def test_pipes(tmp_path):
    def piped(given, *words):
        return subprocess.run(
            [BUILD / "bin/napgnn", *words], input=given, capture_output=True, cwd=tmp_path, check=True
        ).stdout

    command("train", CLUBS, "--label", "club", "--epochs", 2, "--out", tmp_path / "run")
    predictions(tmp_path / "run", CLUBS)
    expected = (tmp_path / "run/predictions.csv").read_bytes()
    friends, people = (CLUBS / name for name in ("friends.csv", "people.csv"))
    assert (
        piped(friends.read_bytes(), "predict", "run", "-", "--node-table", people, "--out", "-") == expected
    )
    assert (
        piped(people.read_bytes(), "predict", "run", friends, "--node-table", "/dev/stdin", "--out", "-")
        == expected
    )
    for kind in ("hdf5", "npz", "gexf"):
        assert (
            piped(piped(b"", "convert", CLUBS, "-", "--to", kind), "predict", "run", "-", "--out", "-")
            == expected
        )
    assert attempt("train", CLUBS, "--label", "club", "--out", "-").returncode == 2
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_info_describes_a_model():
    runs = FIXTURES / "runs"
    assert command("info", runs / "graph-v1")["classes"] == ["0", "1", "2"]
    assert command("info", runs / "sequence-v1/model.safetensors")["kind"] == "sequence model"
    assert command("info", runs / "reasoner-run-v1")["algorithms"]
