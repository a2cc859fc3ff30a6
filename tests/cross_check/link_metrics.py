"""Checks the metrics of links against the evaluator of the `ogb` package, on scores with many ties.

python tests/cross_check/link_metrics.py build/bin/napgnn

The scores are counts of common neighbours, which this script finds for itself.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import torch
from ogb.linkproppred import Evaluator
from sklearn.metrics import roc_auc_score

NODES, EACH = 120, 60


def napgnn(program, *words):
    return json.loads(
        subprocess.run([program, *map(str, words), "--json"], capture_output=True, check=True).stdout
    )


def write(file, header, rows):
    np.savetxt(file, rows, "%s", ",", header=",".join(header), comments="")
    return file


def check(program, folder, seed):
    random = np.random.default_rng(seed)
    every = random.permutation(np.argwhere(np.triu(np.ones((NODES, NODES)), 1)))
    train, test, shared = every[:900], every[900:1000], every[1000:1300]
    joined = np.zeros((NODES, NODES), np.float32)
    joined[train[:, 0], train[:, 1]] = joined[train[:, 1], train[:, 0]] = 1
    common = torch.from_numpy(joined @ joined)
    own = (test[:, :1] + random.integers(1, NODES, size=(len(test), EACH))) % NODES
    true = common[test[:, 0], test[:, 1]]
    of_shared, of_own = common[shared[:, 0], shared[:, 1]], common[test[:, :1], own]

    ranking, hits = Evaluator("ogbl-citation2"), Evaluator("ogbl-ddi")
    lists = ranking.eval({"y_pred_pos": true, "y_pred_neg": of_own})
    expected = {
        ("own", name.replace("@", "_").removesuffix("_list")): float(values.mean())
        for name, values in lists.items()
    }
    expected["shared", "mrr"] = float(
        ranking.eval({"y_pred_pos": true, "y_pred_neg": of_shared.expand(len(true), -1)})["mrr_list"].mean()
    )
    expected["shared", "auc"] = roc_auc_score(
        [1] * len(true) + [0] * len(shared), torch.cat([true, of_shared])
    )
    for hits.K in (1, 3, 10, 20, 50, 100):
        expected["shared", f"hits_{hits.K}"] = hits.eval({"y_pred_pos": true, "y_pred_neg": of_shared})[
            f"hits@{hits.K}"
        ]

    parts = ["train"] * len(train) + ["test"] * len(test)
    edges = write(folder / "edges.csv", ["source", "target", "split"], np.c_[every[:1000], parts])
    files = {
        "shared": write(folder / "shared.csv", ["source", "target"], shared),
        "own": write(
            folder / "own.csv", ["source", "target", *(f"t{i}" for i in range(EACH))], np.c_[test, own]
        ),
    }
    napgnn(program, "train", edges, "--task", "link", "--epochs", 1, "--out", folder / "run")
    for (kind, metric), value in expected.items():
        found = napgnn(program, "eval", folder / "run", edges, "--negatives", files[kind], "--metric", metric)
        assert abs(found["baselines"]["common_neighbors"] - value) < 1e-6, (seed, kind, metric, value, found)
    return len(expected)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("napgnn")
    for seed in range(5):
        with tempfile.TemporaryDirectory() as folder:
            print(f"seed {seed}: {check(parser.parse_args().napgnn, Path(folder), seed)} values agree")
