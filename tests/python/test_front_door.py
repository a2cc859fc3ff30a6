"""What the command line can do, Python and C++ can do."""

import re

import pytest
from samples import BUILD, FIXTURES, ROOT, run

import napgnn

CLUBS = ROOT / "examples/clubs"
TERMINAL_ONLY = {"help", "json"}
PYTHON_NAMES = {"eval": "evaluate"}
# Arguments with which each command fails early, for another reason than the option.
ARGUMENTS = {"eval": 2, "predict": 2, "explain": 2, "convert": 2}


def flags_of(*words):
    return set(re.findall(r"^ +(?:-\w,)?--([\w-]+)", run(BUILD / "bin/napgnn", *words, "--help"), re.M))


def command_names():
    listing = run(BUILD / "bin/napgnn", "--help").split("Subcommands:")[1]
    return sorted(set(re.findall(r"^  (\w+) ", listing, re.M)) - {"bench"})


@pytest.mark.parametrize("name", command_names())
def test_every_flag_is_an_option_in_python_and_cpp(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = ["./absent"] * ARGUMENTS.get(name, 1)
    options = sorted(flag.replace("-", "_") for flag in flags_of(name) - TERMINAL_ONLY)
    assert options

    def answer_of_python(option):
        out = {"out": "absent/out"} if "out" in options else {}
        try:
            return str(getattr(napgnn, PYTHON_NAMES.get(name, name))(*arguments, **{option: "true", **out}))
        except napgnn.Error as error:
            return str(error)

    tried = [*options, "no_such"]
    of_cpp = run(BUILD / "bin/try_options", name, len(arguments), *tried).splitlines()
    for answers in (of_cpp, map(answer_of_python, tried)):
        unknown = [
            option for option, answer in zip(tried, answers, strict=True) if "unknown option" in answer
        ]
        assert unknown == ["no_such"]


def test_the_help_is_grouped_with_defaults_and_an_example():
    text = run(BUILD / "bin/napgnn", "train", "--help")
    assert all(
        part in text for part in ("\nModel:", "\nColumns:", "(default: nap)", "Example:\n  napgnn train")
    )


def test_a_callback_hears_each_epoch_and_can_stop_the_run(tmp_path):
    heard = []
    whole = napgnn.train(CLUBS, label="club", epochs=6, on_epoch=heard.append)
    assert [epoch.number for epoch in heard] == [1, 2, 3, 4, 5, 6]
    assert max(epoch.val for epoch in heard) == heard[whole.results["best_epoch"] - 1].val

    assert napgnn.train(
        CLUBS, label="club", epochs=6, out=tmp_path, on_epoch=lambda one: one.number < 2
    ).stopped
    later = []
    napgnn.train(CLUBS, out=tmp_path, resume=True, on_epoch=later.append)
    assert later == heard[2:]
    assert (tmp_path / "model.safetensors").read_bytes() == (whole.folder / "model.safetensors").read_bytes()


def test_evaluate_and_predict_know_the_rows():
    trained = napgnn.train(CLUBS, label="club", epochs=3)
    assert napgnn.evaluate(trained, CLUBS)["metrics"] == trained.results["metrics"]
    data = napgnn.load(CLUBS)
    assert list(trained.model().predict(data).ids) == list(data.node_ids)


def test_shards_make_up_a_sweep(tmp_path):
    options = {"out": tmp_path, "epochs": 2, "seeds": 2, "jobs": 1}
    data = FIXTURES / "runs/graph.npz"
    assert napgnn.compare(data, ["sum"], shard="0/2", **options)["pending"] == 1
    assert napgnn.compare(data, ["sum"], shard="1/2", **options)["pending"] == 0
