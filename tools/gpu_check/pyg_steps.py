"""Takes the training steps that `gpu_check steps FOLDER` timed in PyTorch Geometric, at the same precision.

PYTHONPATH=tools/bench python tools/gpu_check/pyg_steps.py FOLDER [DEVICE]
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import torch
from peers_torch import StepWork, pyg_kernel
from pyg_peer import milliseconds_of

AIM = 1.5
LOSS_TOLERANCE = 1e-3


def time_peer(folder: Path, device: torch.device, sparse: bool, losses: list[float]) -> float:
    """Compiled, or on the sparse-matrix path, which does not compile."""
    case = {
        name: torch.tensor(np.fromfile(path, "float32"), device=device).reshape(int(rows), -1)
        for path in folder.glob("*@*")
        for name, rows in [path.name.split("@")]
    }
    src, dst = (
        torch.tensor(np.fromfile(folder / end, "int32"), device=device).long() for end in ("src", "dst")
    )
    torch.compiler.reset()
    work = StepWork(case, pyg_kernel(folder.name, src, dst, len(case["x"]), sparse), compiles=not sparse)
    for ours in losses:
        theirs = float(work.run())
        if not abs(ours / theirs - 1) <= LOSS_TOLERANCE:
            sys.exit(f"error: {folder}: the loss is {ours}, and PyTorch Geometric's is {theirs}")
    return milliseconds_of(lambda: float(work.run()), device)


def compare(folder: Path, precision: str, device: torch.device) -> str:
    ours, *losses = np.fromfile(folder / precision, "float64").tolist()
    torch.set_float32_matmul_precision("high" if precision == "tf32" else "highest")
    times = {}
    for way in ("compiled", "sparse") if folder.name == "sum" else ("compiled",):
        try:
            times[way] = time_peer(folder, device, way == "sparse", losses)
        except torch.cuda.OutOfMemoryError:
            print(f"{folder.parent.name}, {folder.name}, {way}: PyTorch Geometric ran out of memory")
    if not times:
        return "no peer's time"
    listed = ", ".join(f"{way} {milliseconds:.2f} ms" for way, milliseconds in times.items())
    return f"{listed}; napgnn is {min(times.values()) / ours:.2f} times as fast; the aim is {AIM}"


def main() -> None:
    warnings.simplefilter("ignore")
    device = torch.device(sys.argv[2] if len(sys.argv) > 2 else "cuda")
    for folder in sorted(Path(sys.argv[1]).glob("*/*")):
        for precision in ("float32", "tf32"):
            if (folder / precision).exists():
                outcome = compare(folder, precision, device)
                print(f"{folder.parent.name}, {folder.name} step, {precision}: {outcome}", flush=True)


if __name__ == "__main__":
    main()
