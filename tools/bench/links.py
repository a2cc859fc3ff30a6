"""Times a link epoch and a step on a typed graph in napgnn and PyTorch Geometric, and then --top-k.

    PYG/bin/python tools/bench/links.py build/bin/napgnn

The peer loads napgnn's weights, and must give its outputs before it is timed. Each side is a process of its
own, whose peak memory is reported.
"""

import argparse
import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = dict[str, NDArray[Any]]
NODES, LINKS, RELATIONS, FEATURES = 10_000, 100_000, 24, 16
BATCHES = 8
TOLERANCE = 2e-3
MODEL = "--block plain --norm none --skip none --layers 2 --dim 64 --heads 4 --dropout 0 --clip 0 --lr 0.005"


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    mebibytes: float


def run(*words: object) -> Finished:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as notes:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, words)), stdout=output, stderr=notes)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        notes.seek(0)
        if process.returncode != 0:
            raise SystemExit(notes.read())
        return Finished(output.read(), seconds, usage.ru_maxrss / 1024)


def write(file: Path, table: Table) -> Path:
    with file.open("w", newline="") as stream:
        csv.writer(stream).writerows([list(table)])
        csv.writer(stream).writerows(zip(*table.values(), strict=True))
    return file


def column(file: Path, name: str) -> NDArray[np.float32]:
    with file.open(newline="") as stream:
        return np.array([row[name] for row in csv.DictReader(stream)], np.float32)


def power_law_pairs(nodes: int, links: int) -> NDArray[np.int64]:
    """[2, at most links]: distinct, and with every node."""
    random = np.random.default_rng(0)
    ends = np.stack([np.arange(links) % nodes, (nodes * random.random(links) ** 2).astype(np.int64)])
    return np.unique(np.sort(ends[:, ends[0] != ends[1]], 0), axis=1)


def link_case(folder: Path) -> tuple[Table, str]:
    pairs = power_law_pairs(NODES, LINKS)
    asked = np.random.default_rng(1).integers(NODES, size=(2, 1000))
    write(
        folder / "edges.csv",
        {"source": pairs[0], "target": pairs[1], "split": np.full(pairs.shape[1], "train")},
    )
    write(folder.parent / "pairs.csv", {"source": asked[0], "target": asked[1]})
    flags = f"--task link --decoder dot --average 0 --batch-size {pairs.shape[1] // BATCHES + 1}"
    return {"pairs": pairs, "asked": asked}, flags


def typed_case(folder: Path) -> tuple[Table, str]:
    random, pairs = np.random.default_rng(1), power_law_pairs(NODES, LINKS)
    relation, node_type = random.integers(RELATIONS, size=len(pairs[0])), np.arange(NODES) % 3
    x, y = random.integers(2, size=(NODES, FEATURES)), random.integers(4, size=NODES)  # Bits need no scaling.
    write(
        folder / "edges.csv",
        {"source": pairs[0], "target": pairs[1], "relation": np.char.mod("r%02d", relation)},
    )
    nodes = {
        "id": np.arange(NODES),
        "node_type": np.char.mod("t%d", node_type),
        "class": np.char.mod("c%d", y),
        "split": np.full(NODES, "train"),
    }
    write(folder / "nodes.csv", nodes | {f"x{i}": x[:, i] for i in range(FEATURES)})
    return {
        "pairs": pairs,
        "relation": relation,
        "node_type": node_type,
        "x": x.astype(np.float32),
        "y": y,
    }, "--undirected --learned-rows none"


def compare(options: argparse.Namespace, folder: Path, work: str, aggregator: str) -> list[str]:
    data, model, out = folder / "data", folder / "run", folder / "out.csv"
    data.mkdir()
    case, flags = (link_case if work == "link" else typed_case)(data)
    train = [
        options.napgnn,
        "train",
        data,
        *f"{MODEL} {flags}".split(),
        "--aggregator",
        aggregator,
        "--threads",
        options.threads,
    ]
    run(*train, "--epochs", 3, "--out", model)
    run(
        options.napgnn,
        "predict",
        model,
        data,
        "--out",
        out,
        *(["--pairs", folder / "pairs.csv"] if work == "link" else []),
    )
    arrays: dict[str, Any] = case | {"expected": column(out, "score" if work == "link" else "probability_c0")}
    np.savez(folder / "case.npz", **arrays)

    peer = run(
        sys.executable,
        Path(__file__).with_name("links_torch.py"),
        folder,
        work,
        aggregator,
        options.threads,
        options.rounds,
    )
    difference, _, *theirs = map(float, peer.output.split())
    if not difference <= TOLERANCE:
        raise SystemExit(f"{work}, {aggregator}: the outputs differ by {difference:.1e}")
    # The difference of two runs holds all of an epoch's work, the making of its batches too.
    epochs = 10 if work == "link" else 80
    runs = [(run(*train, "--epochs", 1), run(*train, "--epochs", 1 + epochs)) for _ in range(options.rounds)]
    ours = statistics.median(1000 * (long.seconds - short.seconds) / epochs for short, long in runs)
    times = [f"{ours:.0f}", f"{statistics.median(theirs):.0f}", f"{statistics.median(theirs) / ours:.1f}"]
    return [
        work,
        aggregator,
        *times,
        f"{runs[0][1].mebibytes:.0f} / {peer.mebibytes:.0f}",
        f"{difference:.0e}",
    ]


def top_k(options: argparse.Namespace, folder: Path) -> str:
    nodes = 100_000
    pairs = power_law_pairs(nodes, 5 * nodes)
    data = write(folder / "edges.csv", {"source": pairs[0], "target": pairs[1]})
    run(options.napgnn, "train", data, "--task", "link", "--epochs", 1, "--out", folder / "run")
    done = run(
        options.napgnn,
        "predict",
        folder / "run",
        data,
        "--top-k",
        10,
        "--threads",
        options.threads,
        "--out",
        folder / "top.csv",
    )
    return f"--top-k 10 over {nodes} nodes: {done.seconds:.0f} s, {done.mebibytes:.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("napgnn", type=Path)
    parser.add_argument("--aggregators", default="nap,softmax,gcn")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print(
        "| work | aggregator | napgnn ms | PyG ms | speed-up | peak MiB / PyG's | outputs differ by |\n"
        + "|---" * 7
        + "|"
    )
    for work in ("link", "typed"):
        for aggregator in options.aggregators.split(","):
            with tempfile.TemporaryDirectory() as folder:
                print("|", " | ".join(compare(options, Path(folder), work, aggregator)), "|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        print("\n" + top_k(options, Path(folder)))


if __name__ == "__main__":
    main()
