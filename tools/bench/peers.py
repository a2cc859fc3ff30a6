"""Times aggregation kernels and training steps in napgnn, PyTorch Geometric and DGL.

    python tools/bench/peers.py build/bin --pyg PYG/bin/python --dgl DGL/bin/python --work step [DATASET ...]

Each runs the same work on the same numbers, in a process of its own. Their results are compared, and then
they are timed in turn. It prints a table row a case: medians with their quartiles, and for steps the peak
memory.
"""

import argparse
import itertools
import os
import re
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

PEERS = ("pyg", "pyg-compiled", "pyg-sparse", "dgl")
POOLS = ("sum", "max", "std", "pna")  # All that the sparse path has.
TURN_MS = 150
# Of an array's norm. Rows with two or three close logits magnify float32's rounding, and of tied maxima the
# peers give the whole gradient to one.
TOLERANCE = 3e-3


@dataclass(frozen=True)
class Case:
    work: str
    aggregator: str
    width: int
    dataset: str


class Worker:
    def __init__(self, name: str, command: list[str], stack: ExitStack) -> None:
        self.name = name
        environment = {**os.environ, "DGLBACKEND": "pytorch"}
        self.process = stack.enter_context(
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
            )
        )
        self.description = self.read_line()

    def read_line(self) -> str:
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            raise SystemExit(f"{self.name} ended early")
        return line.strip()

    def ask(self, *words: object) -> str:
        print(*words, file=self.process.stdin, flush=True)
        return self.read_line()

    def set_up(self, case: Case) -> str:
        return self.ask("case", case.work, case.aggregator, case.width, case.dataset)

    def turn(self, work: str) -> list[float]:
        """The first run warms the cache, and counts only if it is too long for that to matter."""
        first = float(self.ask("time", work, 1))
        repeats = max(2, round(TURN_MS / first))
        times = [first] if first > TURN_MS else list(map(float, self.ask("time", work, repeats).split()))
        time.sleep(0.25 if self.name == "dgl" else 0.02)  # Idle threads spin: for 0.2 s in LLVM's OpenMP.
        return times

    def peak_mebibytes(self) -> int:
        return (
            int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0])
            // 1024
        )


def check_results(folder: Path, peer: str, case: Case) -> float:
    ours = np.load(folder / "napgnn.npz")
    differences = []
    for name, expected in np.load(folder / f"{peer}.npz").items():
        differences.append(
            float(np.linalg.norm(ours[name].ravel() - expected.ravel()) / np.linalg.norm(expected))
        )
        if not differences[-1] <= TOLERANCE:
            raise SystemExit(f"{case}: {name} differs from {peer}'s by {differences[-1]:.1e} of its norm")
    return max(differences)


def quartiles(times: list[float]) -> list[float]:
    return statistics.quantiles(times, n=4, method="inclusive")


def cell(times: list[float]) -> str:
    low, middle, high = (f"{value:.0f}" if value >= 100 else f"{value:.3g}" for value in quartiles(times))
    return f"{middle} ({low}–{high})"


class Benchmark:
    def __init__(self, options: argparse.Namespace, folder: Path, stack: ExitStack) -> None:
        self.options, self.folder, self.stack = options, folder, stack
        self.peers = [name for name in options.peers.split(",") if getattr(options, name[:3])]
        self.lasting: dict[str, Worker] = {}
        self.losses: list[str] = []
        self.worst_difference = 0.0
        self.descriptions: dict[str, str] = {}

    def worker(self, name: str, own_stack: ExitStack | None = None) -> Worker:
        """With a stack of its own it is a new process, whose peak memory is that of one case."""
        if own_stack is None and name in self.lasting:
            return self.lasting[name]
        script = str(Path(__file__).with_name("peers_torch.py"))
        program = (
            [str(self.options.bin / "bench_peers")]
            if name == "napgnn"
            else [getattr(self.options, name[:3]), script, name]
        )
        worker = Worker(
            name, [*program, str(self.folder), str(self.options.threads)], own_stack or self.stack
        )
        self.descriptions[name] = worker.description
        return worker if own_stack else self.lasting.setdefault(name, worker)

    def run(self, case: Case) -> list[str]:
        writer = self.worker("napgnn")
        writer.set_up(case)
        writer.ask("write")
        peers = [name for name in self.peers if name != "pyg-sparse" or case.aggregator in POOLS]
        with ExitStack() as stack:
            workers = [
                self.worker(name, stack if case.work == "step" else None) for name in ["napgnn", *peers]
            ]
            for worker in workers:
                worker.set_up(case)
                if worker.name != "napgnn":
                    worker.ask("write")
                    self.worst_difference = max(
                        self.worst_difference, check_results(self.folder, worker.name, case)
                    )
            time.sleep(0.25)
            times: dict[str, list[float]] = {name: [] for name in ["napgnn", "products", *peers]}
            for _ in range(self.options.rounds):
                if case.work == "step":
                    times["products"] += writer.turn("products")
                for worker in workers:
                    times[worker.name] += worker.turn(case.work)
            memory = [worker.peak_mebibytes() for worker in workers]
        return self.row(case, times, peers, memory)

    def row(
        self, case: Case, times: dict[str, list[float]], peers: list[str], memory: list[int]
    ) -> list[str]:
        ours = statistics.median(times["napgnn"])
        fastest = min((times[name] for name in peers), key=statistics.median)
        cells = [Path(case.dataset).name.removeprefix("toy:").split(".")[0], case.aggregator, str(case.width)]
        if ours > statistics.median(fastest):
            beyond = quartiles(times["napgnn"])[0] > quartiles(fastest)[2]
            self.losses.append(" ".join(cells) + ("" if beyond else " (within the spread)"))
        cells += [cell(times[name]) if name in times else "" for name in ["napgnn", *self.peers]]
        cells.append(f"{statistics.median(fastest) / ours:.1f}")
        if case.work == "step":
            cells += [
                f"{ours / statistics.median(times['products']):.2f}",
                f"{memory[0]} / {min(memory[1:])}",
            ]
        return cells


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("bin", type=Path, help="the folder of bench_peers")
    parser.add_argument("datasets", nargs="*", default=["toy:uniform", "toy:power-law", "toy:small-graphs"])
    parser.add_argument("--pyg", metavar="PYTHON", help="a Python that has torch-geometric")
    parser.add_argument("--dgl", metavar="PYTHON", help="a Python that has dgl")
    parser.add_argument("--peers", default=",".join(PEERS))
    parser.add_argument("--work", choices=["kernel", "step"], default="kernel")
    parser.add_argument("--aggregators", default="nap,softmax,sum,max", help="for steps also gatv2, std, pna")
    parser.add_argument("--widths", default="32,64,128,256")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_intermixed_args()
    if not options.pyg and not options.dgl:
        parser.error("give --pyg, --dgl or both")
    if options.rounds < 2 or not set(options.peers.split(",")) <= set(PEERS):
        parser.error(f"expected at least 2 rounds, and peers among {', '.join(PEERS)}")

    with ExitStack() as stack:
        benchmark = Benchmark(options, Path(stack.enter_context(tempfile.TemporaryDirectory())), stack)
        header = ["input", "aggregator", "width", "napgnn ms", *benchmark.peers, "speed-up"]
        header += ["over its products", "MiB / leaner peer's"] if options.work == "step" else []
        print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
        for dataset, aggregator, width in itertools.product(
            options.datasets, options.aggregators.split(","), options.widths.split(",")
        ):
            print(
                "|",
                " | ".join(benchmark.run(Case(options.work, aggregator, int(width), dataset))),
                "|",
                flush=True,
            )
    print(f"\nnapgnn loses: {', '.join(benchmark.losses) or 'no case'}")
    print(f"results agree to {benchmark.worst_difference:.0e} of their norm")
    for name, description in benchmark.descriptions.items():
        print(f"{name}: {description}")


if __name__ == "__main__":
    main()
