"""A user's own algorithm, from samples to answers."""

import sys

import numpy as np
import pytest
from samples import BUILD, ROOT, run
from tables import command, read_table, refusal

import napgnn

QUICK = {"dim": 16, "loops": 2, "threads": 1}


def beats_neighbours(random, size):
    edges = np.triu(random.random((size, size)) < 0.3, 1)
    edges |= edges.T
    height = 1000 + 50 * random.random(size)
    return {"edges": edges, "height": height, "peak": ~(edges & (height > height[:, None])).any(axis=1)}


def peaks():
    inputs = {"edges": "edge mask", "height": "node scalar"}
    return napgnn.Samples("peaks", inputs=inputs, outputs={"peak": "node mask"})


@pytest.fixture(scope="module")
def trained():
    samples = peaks().draw(beats_neighbours, 500, sizes=[4, 6, 8])
    return samples, napgnn.train(samples, steps=300, batch_size=2, **QUICK)


def test_the_example_generalises():
    assert float(run(sys.executable, ROOT / "examples/own_algorithm.py").split()[-1]) > 0.97


def test_a_witness_step_matches_plain_pytorch():
    assert "25 gradients agree" in run(
        sys.executable, ROOT / "tools/bench/witness_step.py", BUILD, "--rounds", 0
    )


def test_it_runs_on_larger_samples_and_on_a_graph_file(trained, tmp_path):
    large = beats_neighbours(np.random.default_rng(5), 20)
    reasoner = trained[1].reasoner()
    assert (
        reasoner.solve(height=large["height"], edges=large["edges"])["peak"].tolist()
        == large["peak"].tolist()
    )
    reordered = napgnn.Samples(
        "peaks", inputs={"height": "node scalar", "edges": "edge mask"}, outputs={"peak": "node mask"}
    )
    assert napgnn.evaluate(trained[1], reordered.add(**large))["test"] == 1

    (tmp_path / "edges.csv").write_text(
        "source,target\n" + "".join(f"n{u},n{v}\n" for u, v in np.argwhere(large["edges"]))
    )
    flags = ("predict", trained[1].folder, tmp_path / "edges.csv", "--out", tmp_path / "out.csv")
    assert "no node column 'height'" in refusal(*flags)
    (tmp_path / "nodes.csv").write_text(
        "id,height\n" + "".join(f"n{i},{h}\n" for i, h in enumerate(large["height"]))
    )
    assert "valid" not in command(*flags, "--node-table", tmp_path / "nodes.csv")
    table = read_table(tmp_path / "out.csv")
    assert dict(zip(table["node"], table["peak"] == "1", strict=True)) == {
        f"n{i}": p for i, p in enumerate(large["peak"])
    }


def test_samples_that_trained_a_model_are_not_its_test(trained):
    assert napgnn.evaluate(trained[1], trained[0])["tests"] == trained[1].results["tests"]
    assert trained[1].results["tests"][0]["samples"] == 50


def test_numbers_come_back_in_their_own_unit():
    keys = 500 + 100 * np.random.default_rng(0).random((400, 5))
    samples = napgnn.Samples("top", inputs={"key": "node scalar"}, outputs={"top": "graph scalar"})
    reasoner = napgnn.train(
        samples.extend(key=keys, top=keys.max(1)), steps=300, batch_size=2, **QUICK
    ).reasoner()
    assert reasoner.solve(key=[510, 570, 540, 520, 530])["top"] == pytest.approx(570, abs=4)


def test_hints_train_a_model_that_takes_steps(tmp_path):
    def spread(random, size):
        edges, start = np.eye(size, k=1) + np.eye(size, k=-1), np.arange(size) == random.integers(size)
        frames = [start]
        for _ in range(2):
            frames.append(frames[-1] | (edges @ frames[-1] > 0))
        return {"adj": edges, "start": start, "wet_h": frames, "wet": frames[-1]}

    inputs = {"adj": "edge mask", "start": "node mask"}
    samples = napgnn.Samples(
        "spread", inputs=inputs, hints={"wet_h": "node mask"}, outputs={"wet": "node mask"}
    )
    samples.draw(spread, 100, sizes=[6]).save(tmp_path / "spread.npz")
    again = napgnn.Samples.load(tmp_path / "spread.npz")
    assert all(np.array_equal(again[-1][name], values) for name, values in samples[99].items())
    done = napgnn.train(again, processor="mpnn", dim=16, lr=0.01, steps=150, batch_size=8, threads=1)
    assert done.results["test"] == 1
    assert done.reasoner().predict(samples)[3]["wet"].tolist() == samples[3]["wet"].tolist()
    with pytest.raises(napgnn.Error, match="needs the hint 'wet_h'"):
        done.reasoner().solve(adj=samples[0]["adj"], start=samples[0]["start"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"height": np.ones(3)}, r"sample 1: 'height' has the shape \(3,\); expected \(4,\)"),
        ({"height": [1, 2, np.nan, 4]}, "sample 1: 'height' holds nan"),
        ({"height": list("abcd")}, "'height' is not an array of numbers"),
        ({"peak": [0, 1, 2, 0]}, "'peak' holds 2"),
        ({"hight": np.ones(4)}, "'hight' is not one of"),
    ],
)
def test_a_wrong_sample_is_named_and_nothing_is_added(change, message):
    good = beats_neighbours(np.random.default_rng(0), 4)
    samples, given = peaks(), iter([good, good | change])
    with pytest.raises(napgnn.Error, match=message):
        samples.draw(lambda random, size: next(given), 2)
    assert len(samples) == 0


def test_what_cannot_work_is_refused(tmp_path):
    with pytest.raises(napgnn.UsageError, match="such as 'node scalar'"):
        napgnn.Samples("x", inputs={"a": "scalar"}, outputs={"b": "node mask"})
    with pytest.raises(napgnn.Error, match="sample 0: it lacks the output 'peak'"):
        napgnn.train(peaks().add(edges=np.eye(2), height=[1, 2]))
    with pytest.raises(napgnn.Error, match="of one size"):
        peaks().draw(beats_neighbours, 5).save(tmp_path / "mixed.npz")
