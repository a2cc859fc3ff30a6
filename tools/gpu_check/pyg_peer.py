"""Checks and times PyTorch Geometric's NAP on the cases that `gpu_check time FOLDER` leaves in FOLDER.

PYTHONPATH=tools/bench python tools/gpu_check/pyg_peer.py FOLDER [DEVICE]
"""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import torch_geometric
from peers_torch import pyg_kernel
from torch import Tensor

AIM = 5
# Of an array's norm, not of each element: a few rows have close logits, which magnify rounding.
TOLERANCE = 1e-3
ROUNDS = 5
SECONDS = 0.5


def milliseconds_of(work: Callable[[], object], device: torch.device) -> float:
    """The same method as gpu_check's: the median of rounds of calls that are queued back to back."""

    def now() -> float:
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        return time.perf_counter()

    def run(repeats: int) -> float:
        start = now()
        for _ in range(repeats):
            work()
        return (now() - start) / repeats

    run(1)
    repeats = int(1 + SECONDS / ROUNDS / run(1))
    return 1e3 * statistics.median(run(repeats) for _ in range(ROUNDS))


def compare(case: Path, device: torch.device) -> str:
    nodes, heads, head_width = np.fromfile(case / "shape", np.int64).tolist()

    def read(name: str, dtype: str) -> Tensor:
        return torch.tensor(np.fromfile(case / name, dtype), device=device)

    def matrix(name: str) -> Tensor:
        return read(name, "float32").reshape(nodes, heads, head_width)

    attend = pyg_kernel("nap", read("src", "int32").long(), read("dst", "int32").long(), nodes, False)
    peer = f"PyTorch Geometric {torch_geometric.__version__}"
    q, k, v = (matrix(name).requires_grad_() for name in "qkv")
    d_out = matrix("d_out")
    gain, bias = torch.ones(heads, 1, device=device), torch.zeros(heads, 1, device=device)

    def work() -> list[Tensor]:
        out = attend(q, k, v, gain, bias)
        return [out.detach(), *torch.autograd.grad(out, (q, k, v), d_out)]

    for name, theirs in zip(("out", "d_q", "d_k", "d_v"), work(), strict=True):
        difference = float((matrix(name) - theirs).norm() / theirs.norm())
        if not difference <= TOLERANCE:
            sys.exit(f"error: {case.name}: {name} differs from {peer}'s by {difference:.1e} of its norm")
    milliseconds = milliseconds_of(work, device)
    ratio = milliseconds / float(read("milliseconds", "float64"))
    return f"{peer} takes {milliseconds:.4f} ms; napgnn is {ratio:.2f} times as fast; the aim is {AIM}"


def main() -> None:
    device = torch.device(sys.argv[2] if len(sys.argv) > 2 else "cuda")
    for case in sorted(Path(sys.argv[1]).iterdir()):
        try:
            outcome = compare(case, device)
        except torch.cuda.OutOfMemoryError:
            outcome = "PyTorch Geometric ran out of memory"
        print(f"{case.name}, NAP forward and backward: {outcome}")


if __name__ == "__main__":
    main()
