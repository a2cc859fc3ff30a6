"""Teaches a reasoner a new algorithm from its inputs and outputs, and runs it on a graph four times as large.

The algorithm: with some nodes closed, which others can still be reached from a source?
"""

from typing import Any

import numpy as np

import napgnn


def still_reachable(random: np.random.Generator, size: int) -> dict[str, Any]:
    roads = random.random((size, size)) < random.uniform(1, 4) / size
    np.fill_diagonal(roads, False)
    closed = random.random(size) < 0.2
    source = random.integers(size)
    reached = np.arange(size) == source
    for _ in range(size):
        reached |= roads[reached].any(axis=0) & ~closed
    return {"roads": roads, "closed": closed, "source": source, "reached": reached}


samples = napgnn.Samples(
    "still_reachable",
    inputs={"roads": "edge mask", "closed": "node mask", "source": "node mask_one"},
    outputs={"reached": "node mask"},
).draw(still_reachable, 20000, sizes=[4, 8, 12, 16])
reasoner = napgnn.train(samples, steps=2000).reasoner()

right = []
for seed in range(10):
    large = still_reachable(np.random.default_rng(seed), 64)
    answer = reasoner.solve(roads=large["roads"], closed=large["closed"], source=large["source"])
    right.append(np.mean(answer["reached"] == large["reached"]))
print(f"the share of nodes that are right, on graphs of 64: {np.mean(right):.3f}")
