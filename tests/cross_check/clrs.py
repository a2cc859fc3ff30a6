"""Compares `napgnn generate` with the dm-clrs package, bit for bit, over seeds, sizes and options.

pip install dm-clrs
python tests/cross_check/clrs.py build/bin
"""

import argparse
import importlib
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

clrs: Any = importlib.import_module("clrs")  # It has no type stubs.

Arrays = dict[str, NDArray[Any]]

LEAST_SIZE = {
    "naive_string_matcher": 3,
    "kmp_matcher": 3,
    "graham_scan": 3,
    "jarvis_march": 3,
    "strongly_connected_components": 4,
}
MOVING_PRED = {"insertion_sort", "bubble_sort", "heapsort", "quicksort", "quickselect"}


@dataclass(frozen=True)
class Case:
    algorithm: str
    size: int
    samples: int
    seed: int
    edge_probabilities: tuple[float, ...] = ()
    longest_pattern: int = 0
    rewrites: bool = False

    def command(self, bin_folder: Path, out: Path) -> list[str]:
        words = [str(bin_folder / "napgnn"), "generate", f"clrs:{self.algorithm}", f"--out={out}", "--force"]
        words += [f"--nodes={self.size}", f"--samples={self.samples}", f"--seed={self.seed}"]
        if self.edge_probabilities:
            words.append("--edge-probability=" + ",".join(map(repr, self.edge_probabilities)))
        if self.longest_pattern:
            words.append(f"--longest-pattern={self.longest_pattern}")
        if self.rewrites:
            words += ["--pred-as-input", "--permutations"]
        return words


def napgnn_arrays(case: Case, bin_folder: Path, scratch: Path) -> Arrays:
    out = scratch / "samples.npz"
    subprocess.run(case.command(bin_folder, out), check=True, stdout=subprocess.DEVNULL)
    with np.load(out) as file:
        return {name: file[name] for name in file.files if name != "napgnn_generated"}


def reference_arrays(case: Case) -> Arrays:
    options: dict[str, Any] = {}
    if case.edge_probabilities:
        options["p"] = case.edge_probabilities
    if case.longest_pattern:
        options["length_needle"] = -case.longest_pattern
    sampler, spec = clrs.build_sampler(
        case.algorithm, case.samples, length=case.size, seed=case.seed, **options
    )
    batches = iter([sampler.next()])
    if case.rewrites:
        if "pred_h" in spec and case.algorithm not in MOVING_PRED:
            spec, batches = clrs.process_pred_as_input(spec, batches)
        spec, batches = clrs.process_permutations(spec, batches, True)
    batch = next(batches)
    arrays: Arrays = {"lengths": np.asarray(batch.features.lengths, np.int32)}
    for stage, probes in (
        ("input", batch.features.inputs),
        ("hint", batch.features.hints),
        ("output", batch.outputs),
    ):
        for probe in probes:
            values = np.asarray(probe.data, np.float32)
            arrays[f"{stage}_{probe.name}"] = values.swapaxes(0, 1) if stage == "hint" else values
    return arrays


def differences(ours: Arrays, theirs: Arrays) -> list[str]:
    """The names of the arrays that are unequal, or that only one side has."""
    same = {name for name in ours.keys() & theirs.keys() if np.array_equal(ours[name], theirs[name])}
    return sorted((ours.keys() | theirs.keys()) - same)


def cases(algorithm: str, sizes: list[int], samples: int, seed: int) -> Iterator[Case]:
    for size in sizes:
        if size >= LEAST_SIZE.get(algorithm, 2):  # At size 1, dm-clrs drops the node axes.
            yield Case(algorithm, size, samples, seed + size)
    yield Case(algorithm, 9, samples, seed, rewrites=True)
    if "adj" in clrs.SPECS[algorithm]:
        for size in 4, 7, 13:
            yield Case(algorithm, size, 3 * samples, seed, tuple(0.1 + 0.1 * i for i in range(9)))
        yield Case(algorithm, 6, samples, seed, (0.0, 1.0))
    if algorithm.endswith("matcher"):
        yield Case(algorithm, 20, 10 * samples, seed, longest_pattern=8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder of napgnn")
    parser.add_argument("--sizes", type=int, nargs="+", default=[2, 3, 4, 5, 6, 8, 11, 23, 37])
    parser.add_argument("--samples", type=int, default=12)
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()

    compared = failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for algorithm in sorted(clrs.CLRS_30_ALGS_SETTINGS):
            for case in cases(algorithm, options.sizes, options.samples, options.seed):
                compared += 1
                theirs = reference_arrays(case)
                if wrong := differences(napgnn_arrays(case, options.bin, Path(folder)), theirs):
                    failed += 1
                    print(f"{case} differs in {', '.join(wrong)}", flush=True)
    print(f"{compared - failed} of {compared} cases are equal")
    raise SystemExit(1 if failed else 0)


if __name__ == "__main__":
    main()
