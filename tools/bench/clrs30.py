"""Runs the CLRS-30 benchmark: one model for each algorithm and seed.

    python3 tools/bench/clrs30.py build/bin/napgnn runs/clrs30 [--seeds 3] [options of napgnn train]

The models are witness ones, unless --processor names another. Stop it at any time. The same command carries
on from each run's checkpoint, and skips the runs that are done. It writes results.csv, and beside the
published scores table.md and figure.svg.

With --check-learning, each algorithm instead gets a short run with a small baseline model and no test, and
the script fails unless all 30 improve on their untrained validation score.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import clrs30_report

Row = dict[str, Any]

# Without hints these are the same task as another, so they share its model and its score.
TWINS = {
    "bubble_sort": "insertion_sort",
    "heapsort": "insertion_sort",
    "quicksort": "insertion_sort",
    "kmp_matcher": "naive_string_matcher",
    "jarvis_march": "graham_scan",
    "dijkstra": "bellman_ford",
}

# Steps and batch size of a witness model, chosen on validation data of 16 and 32 nodes.
USUAL_BUDGET = (30000, 8)
BUDGETS = {
    **dict.fromkeys(
        ["activity_selector", "bfs", "binary_search", "insertion_sort", "minimum", "quickselect"], (8000, 8)
    ),
    "dfs": (16000, 8),
    "naive_string_matcher": (10000, 8),
    "segments_intersect": (16000, 8),
    "find_maximum_subarray_kadane": (40000, 24),
    "mst_prim": (40000, 16),
}

# Nodes and steps. Small graphs seldom have a cut vertex, and whether segments cross is slow to learn.
USUAL_EFFORT = (6, 150)
GREATER_EFFORT = {"articulation_points": (8, 400), "segments_intersect": (6, 2000)}
SHORT_RUN = "--val-every 50 --dim 16 --batch-size 8 --lr 0.01 --val-samples 64 --test-samples 0"


def call(napgnn: str, *words: str) -> Row:
    """The command's results, and under "seconds" the processor time that it took."""
    with tempfile.TemporaryFile("w+") as notes:
        with subprocess.Popen([napgnn, *words, "--json"], stdout=subprocess.PIPE, stderr=notes) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            notes.seek(0)
            sys.exit(f"{' '.join(words[:2])}: {notes.read().strip()}")
    result: Row = json.loads(output)
    return result | {"seconds": round(usage.ru_utime + usage.ru_stime)}


def resumed(napgnn: str, algorithm: str, options: list[str], folder: Path) -> Row:
    """A finished run is reused only if it had the same options; otherwise napgnn decides what may change."""
    record = folder / "result.json"
    saved: Row = json.loads(record.read_text()) if record.exists() else {}
    if saved.get("options") != options:
        before = saved.get("seconds", 0)
        saved = call(napgnn, "train", f"clrs:{algorithm}", *options, "--out", str(folder), "--resume")
        saved |= {"options": options, "seconds": before + saved["seconds"]}
        temporary = record.with_suffix(".tmp")
        temporary.write_text(json.dumps(saved))
        temporary.replace(record)
    return saved


def check_twins(napgnn: str, twins: dict[str, str]) -> None:
    def test_set(algorithm: str) -> dict[str, bytes]:
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/test.npz"
            call(napgnn, "generate", f"clrs:{algorithm}", "--part", "test", "--no-hints", "--out", path)
            with zipfile.ZipFile(path) as file:
                return {n: file.read(n) for n in file.namelist() if n.startswith(("input_", "output_"))}

    for twin, original in twins.items():
        if test_set(twin) != test_set(original):
            sys.exit(f"{twin} cannot share the score of {original}: their test sets differ")


def with_defaults(options: list[str], defaults: dict[str, object]) -> list[str]:
    given = {option.partition("=")[0] for option in options}
    return options + [f"{flag}={value}" for flag, value in defaults.items() if flag not in given]


def run_one(arguments: argparse.Namespace, options: list[str], algorithm: str, seed: int) -> Row:
    options = [*options, "--seed", str(seed)]
    defaults: dict[str, object] = {"--threads": 1}
    if arguments.processor == "witness":
        steps, batch = BUDGETS.get(algorithm, USUAL_BUDGET)
        defaults |= {"--steps": steps, "--batch-size": batch, "--val-every": 4000}
    if arguments.check_learning:
        nodes, steps = GREATER_EFFORT.get(algorithm, USUAL_EFFORT)
        options = with_defaults(options, {"--nodes": nodes})
        defaults["--steps"] = steps
    folder = arguments.out / f"{algorithm}-{seed}"
    result = resumed(arguments.napgnn, algorithm, with_defaults(options, defaults), folder)
    row: Row = {"algorithm": algorithm, "seed": seed}
    row |= {key: result.get(key) for key in ("mode", "steps", "val", "test", "seconds")}
    if arguments.check_learning:
        untrained = call(arguments.napgnn, "train", f"clrs:{algorithm}", *options, "--steps", "0")
        row["untrained_val"] = untrained["val"]
    print(json.dumps(row), flush=True)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("napgnn", help="the built command")
    parser.add_argument("out", type=Path, help="the folder for the runs")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="runs at once")
    parser.add_argument("--processor")
    parser.add_argument("--check-learning", action="store_true")
    arguments, options = parser.parse_known_args()
    if min(arguments.seeds, arguments.jobs) < 1:
        parser.error("--seeds and --jobs must be at least 1")
    if arguments.check_learning:
        options = SHORT_RUN.split() + options
    else:
        arguments.processor = arguments.processor or "witness"
    if arguments.processor:
        options += ["--processor", arguments.processor]
    twins = TWINS if arguments.processor == "witness" else {}
    check_twins(arguments.napgnn, twins)

    algorithms = list(clrs30_report.published())
    work = [(name, seed) for seed in range(arguments.seeds) for name in algorithms if name not in twins]
    pool = ThreadPoolExecutor(arguments.jobs)
    try:
        done = dict(zip(work, pool.map(lambda job: run_one(arguments, options, *job), work), strict=True))
    finally:
        pool.shutdown(cancel_futures=True)
    rows: list[Row] = [
        done[twins[name], seed] | {"algorithm": name, "seconds": 0} if name in twins else done[name, seed]
        for seed in range(arguments.seeds)
        for name in algorithms
    ]
    with (arguments.out / "results.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        writer.writerows(rows)

    if arguments.check_learning:
        if stuck := [row["algorithm"] for row in rows if row["val"] <= row["untrained_val"]]:
            sys.exit(f"no better than untrained: {', '.join(stuck)}")
        print(f"all {len(rows)} runs improved")
    elif all(row["test"] is not None for row in rows):
        print(f"mean test score {clrs30_report.write(rows, arguments.out):.4f}")


if __name__ == "__main__":
    main()
