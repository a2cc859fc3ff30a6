"""Times one training step of the reasoner against dm-clrs, on the same cores and in the same run.

    python tools/bench/reasoner_step.py build/bin/napgnn

Needs dm-clrs in the Python that runs it. Both sides train triplet_gmpnn of width 128 from fresh weights, on
batches of 32 graphs of 16 nodes from the generalist protocol. Each runs in a process of its own, whose peak
resident memory is reported. Making the batches and JAX's compilation are not timed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time

BATCH = 32
NODES = 16


def peer_step_ms(algorithm: str, steps: int) -> float:
    import clrs
    import jax

    sampler, spec = clrs.build_sampler(
        algorithm, num_samples=-1, length=NODES, seed=0, p=[0.1 + 0.1 * i for i in range(9)]
    )
    batches = [sampler.next(BATCH) for _ in range(steps + 1)]
    model = clrs.models.BaselineModel(
        spec=spec,
        dummy_trajectory=batches[0],
        processor_factory=clrs.get_processor_factory("triplet_gmpnn", use_ln=True, nb_triplet_fts=8),
        hidden_dim=128,
        encode_hints=True,
        decode_hints=True,
        encoder_init="xavier_on_scalars",
        learning_rate=0.001,
        grad_clip_max_norm=1.0,
        hint_repred_mode="soft",
    )
    model.init(batches[0].features, 0)
    times = []
    for index, batch in enumerate(batches):
        key = jax.random.PRNGKey(index)
        start = time.perf_counter()
        jax.block_until_ready((model.feedback(key, batch), model.params))
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:])  # The first compiles.


def measure(command: list[str]) -> tuple[float, float]:
    """The step_ms that the command prints, and its peak memory in MiB."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return json.loads(output)["step_ms"], usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("napgnn", help="the built command")
    parser.add_argument("--algorithms", default="bellman_ford,dijkstra")
    parser.add_argument("--steps", type=int, default=7, help="timed steps of each side")
    parser.add_argument("--rounds", type=int, default=3, help="how often the sides take turns")
    parser.add_argument("--peer", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.peer:
        print(json.dumps({"step_ms": peer_step_ms(arguments.algorithms, arguments.steps)}))
        return

    print(f"{len(os.sched_getaffinity(0))} cores")
    print("| algorithm | napgnn ms | dm-clrs ms | speed-up | napgnn MiB | dm-clrs MiB | share |")
    print("|---|---|---|---|---|---|---|")
    for algorithm in arguments.algorithms.split(","):
        steps = f"--steps={arguments.steps}"
        options = f"--nodes={NODES} --batch-size={BATCH} --val-samples=0 --test-samples=0 --device=cpu --json"
        commands = (
            [arguments.napgnn, "train", f"clrs:{algorithm}", steps, *options.split()],
            [sys.executable, __file__, arguments.napgnn, "--peer", f"--algorithms={algorithm}", steps],
        )
        rounds = [[*measure(commands[0]), *measure(commands[1])] for _ in range(arguments.rounds)]
        ours_ms, ours_mib, peer_ms, peer_mib = map(statistics.median, zip(*rounds, strict=True))
        ratios = [one[2] / one[0] for one in rounds]
        print(
            f"| {algorithm} | {ours_ms:.0f} | {peer_ms:.0f} | {peer_ms / ours_ms:.1f} "
            f"({min(ratios):.1f}–{max(ratios):.1f}) "
            f"| {ours_mib:.0f} | {peer_mib:.0f} | {ours_mib / peer_mib:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
