"""Made-up tables of accounts and payments, and the command as a user runs it."""

import csv
import gzip
import json
import subprocess

import numpy as np
from samples import BUILD


def attempt(*words):
    return subprocess.run([BUILD / "bin/napgnn", *map(str, words)], capture_output=True, text=True)


def command(*words):
    """The JSON results, with what was printed beside them under "said"."""
    done = attempt(*words, "--json")
    assert done.returncode == 0, done.stderr
    return {**json.loads(done.stdout), "said": done.stderr}


def refusal(*words):
    done = attempt(*words)
    assert done.returncode in (1, 2), done.stdout + done.stderr
    return done.stderr.splitlines()[-1]


def read_table(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
        rows = list(csv.DictReader(file))
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def write_tables(folder, nodes, edges):
    folder.mkdir()
    for name, table in (("nodes.csv", nodes), ("edges.csv", edges)):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows([list(table), *zip(*table.values(), strict=True)])
    return folder


def predictions(model, data, *flags):
    out = model / "predictions.csv"
    said = command("predict", model, data, "--out", out, "--force", *flags)["said"]
    return {**read_table(out), "said": said}


def rows_of(table, rows):
    return {name: column[rows] for name, column in table.items()}


def accounts_and_payments(seed, accounts=240, payments=900):
    """`risky` follows `score` and the largest payment received. Pairs repeat, and some cells are empty."""
    random = np.random.default_rng(seed)
    ids = np.array([f"acct-{number:x}" for number in random.choice(1 << 30, accounts, replace=False)])
    pairs = random.integers(accounts, size=(payments // 2, 2))
    payer, payee = pairs[random.integers(len(pairs), size=payments)].T
    amount = random.lognormal(3, 1.5, payments)
    largest = np.zeros(accounts)
    np.maximum.at(largest, payee, amount)
    score = random.normal(size=accounts)
    nodes = {
        "account": ids,
        "score": score,
        "balance": random.lognormal(5, 2, accounts),
        "tenure": np.where(random.random(accounts) < 0.1, "", random.normal(9, 2, accounts).astype(str)),
        "region": random.choice(["north", "south", "east"], accounts),
        "risky": np.where((score > 1) | (largest > 300), "yes", "no"),
    }
    edges = {
        "payer": ids[payer],
        "payee": ids[payee],
        "amount": amount,
        "weight": random.random(payments) + 0.5,
    }
    return nodes, edges


def roc_auc(truth, scores):
    differences = scores[truth][:, None] - scores[~truth]
    return np.mean((np.sign(differences) + 1) / 2)


def average_precision(truth, scores):
    return np.mean([truth[scores >= score].mean() for score in scores[truth]])
