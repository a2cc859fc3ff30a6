"""Checks the witness model against the same one in plain PyTorch, and times a training step of each.

    python tools/bench/witness_step.py build

Needs torch. The task is mst_prim, and a step is 6 loops, the backward pass, clipping and AdamW. PyTorch is
given its features ready made, and finds the best witnesses outside autograd, which is its faster way.
"""

import argparse
import json
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

LOOPS = 6
TOLERANCE = 2e-3  # Of each tensor's largest magnitude.
Tensors = dict[str, Tensor]


def run(*words: object) -> str:
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True).stdout


def read_tensors(path: Path) -> Tensors:
    data = path.read_bytes()
    start = 8 + struct.unpack_from("<Q", data)[0]
    header = json.loads(data[8:start])
    del header["__metadata__"]
    return {
        name: torch.tensor(np.frombuffer(data[start:][slice(*one["data_offsets"])], "<f4")).view(one["shape"])
        for name, one in header.items()
    }


def features(samples: Tensors) -> tuple[Tensor, Tensor]:
    """Of the pairs and of the nodes, in the model format's order."""
    weights, source = samples["input_A"], samples["input_s"]
    index = torch.arange(weights.shape[1])
    u, v = index[:, None], index[None]
    lightest = weights.masked_fill((weights == 0) | (u == v), torch.inf).amin(2)
    x = weights / lightest.nan_to_num(posinf=torch.nan).nanquantile(0.5, 1)[:, None, None]
    shapes = [torch.ones_like(x), x / (1 + x / 16), x.log().clamp(-4, 4), (-x).exp()]
    of_edges = [shape * (weights != 0) for shape in shapes] + [samples["input_adj"]]
    columns = [u == v, u < v, u > v] + [way for one in of_edges for way in (one, one.mT)]
    pairs = torch.stack([column.float().expand_as(x) for column in columns], -1)
    return pairs, torch.stack([torch.ones_like(source), source], -1)


def witness(judged: Tensor, theta: Tensor) -> Tensor:
    def through(bit: Tensor, soft: Tensor) -> Tensor:
        return bit + (soft - soft.detach())

    a_count, a_best, b_count, b_best = judged.permute(0, 3, 1, 2).contiguous().chunk(4, 1)
    counts = through(a_count > 0, a_count.sigmoid()) @ through(b_count > 0, b_count.sigmoid())
    gap = torch.sub(*counts.chunk(2, 1))
    soft = gap.sigmoid()
    mix = through(theta.detach().clamp(0, 1), theta)[:, None, None]

    def cost(p: Tensor, q: Tensor, share: Tensor) -> Tensor:
        return torch.addcmul(torch.maximum(p, q), share, torch.minimum(p, q))

    p, q = functional.softplus(-a_best), functional.softplus(-b_best)
    with torch.no_grad():
        third = cost(p[..., None, :], q.mT.contiguous()[:, :, None], mix[..., None]).min(-1).indices
    best = (-cost(p.gather(3, third), q.gather(2, third), mix)).exp()
    parts = [through(gap > 0, soft), through(gap == 0, 4 * soft * (1 - soft)), best]
    return torch.cat(parts, 1).permute(0, 2, 3, 1)


def logits(weights: Tensors, pairs: Tensor, nodes: Tensor) -> Tensor:
    def affine(name: str, x: Tensor) -> Tensor:
        return functional.linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def hidden(name: str, x: Tensor) -> Tensor:
        return functional.gelu(affine(name, x), approximate="tanh")

    def norm(x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], eps=1e-6)

    nodes = torch.cat([nodes, hidden("node_hidden", nodes)], -1)
    state = affine("first", nodes)[:, :, None] + affine("second", nodes)[:, None]
    state = state + affine("pair_direct", pairs) + affine("pair_out", hidden("pair_hidden", pairs))
    for _ in range(LOOPS):
        normed = norm(state)
        found = witness(affine("judge", normed), weights["theta"])
        state = state + affine("gate", normed).sigmoid() * affine("out", found)
        state = state + affine("down", hidden("up", norm(state)))
    return affine("output.pi", norm(state)).squeeze(-1)


def peer(weights: Tensors, samples: Tensors, steps: int) -> tuple[float, Tensors]:
    """The median time of a step in ms, and the logits and gradients of the first."""
    inputs, targets = features(samples), samples["output_pi"].long().flatten()
    optimizer = torch.optim.AdamW([one.requires_grad_() for one in weights.values()], fused=True)
    times, first = [], {}
    for step in range(steps):
        start = time.perf_counter()
        optimizer.zero_grad()
        scores = logits(weights, *inputs)
        functional.cross_entropy(scores.flatten(0, 1), targets).backward()
        if step == 0:
            first = {name: one.grad.clone() for name, one in weights.items() if one.grad is not None}
            first["logits"] = scores.detach()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1, foreach=True)
        optimizer.step()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times), first


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path, help="the build folder, with the target bench_witness")
    parser.add_argument("--dim", type=int, default=32)
    parser.add_argument("--batch-size", type=int, default=8)
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=5, help="how often the sides take turns; 0 only checks")
    arguments = parser.parse_args()
    napgnn = arguments.build / "bin/napgnn"
    torch.set_flush_denormal(True)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = ["--processor", "witness", "--dim", arguments.dim, "--steps", 50, "--out", folder / "run"]
        run(napgnn, "train", "clrs:mst_prim", *model, "--val-samples", 1, "--test-samples", 0)

        def both(nodes: int, count: int, threads: int, steps: int) -> tuple[float, float, Tensors, Tensors]:
            data, out = folder / "samples.npz", folder / "out.safetensors"
            flags = ["--nodes", nodes, "--samples", count, "--edge-probability", 0.8, "--no-hints"]
            run(napgnn, "generate", "clrs:mst_prim", *flags, "--out", data, "--force")
            ours = run(
                arguments.build / "bin/bench_witness", folder / "run", data, LOOPS, threads, steps, out
            )
            torch.set_num_threads(threads)
            with np.load(data) as file:
                samples = {
                    key: torch.tensor(file[key]) for key in file if key.startswith(("input", "output"))
                }
            theirs, expected = peer(read_tensors(folder / "run/model.safetensors"), samples, steps)
            return float(ours), theirs, read_tensors(out), expected

        # The case is small, since among many signs one would lie within rounding of 0.
        *_, actual, expected = both(7, 2, 1, 1)
        floor = 1e-3 * max(float(one.abs().max()) for key, one in expected.items() if key != "logits")
        errors = {
            key: float((one - expected[key].flatten()).abs().max()) / max(float(one.abs().max()), floor)
            for key, one in actual.items()
        }
        print(f"logits and {len(errors) - 1} gradients agree to {max(errors.values()):.1e}")
        if not all(error < TOLERANCE for error in errors.values()):
            sys.exit(f"the two sides differ: {errors}")
        for threads in (1, 2) if arguments.rounds > 0 else ():
            rounds = [
                both(16, arguments.batch_size, threads, arguments.steps)[:2] for _ in range(arguments.rounds)
            ]
            ours, theirs = map(statistics.median, zip(*rounds, strict=True))
            print(
                f"threads {threads}: napgnn {ours:.2f} ms, PyTorch {theirs:.2f} ms, {theirs / ours:.1f} times"
            )


if __name__ == "__main__":
    main()
