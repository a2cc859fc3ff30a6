"""The table and the figure of clrs30.py.

clrs30_published.csv has the test scores of Triplet-GMPNN (arXiv 2209.11142, as reprinted in arXiv 2403.04929)
and of the witness block at width 128 (arXiv 2611.11937, as its authors' repository lists them).
"""

import csv
from pathlib import Path
from statistics import mean
from typing import Any

# The label of each series, and its mark at (0, 0).
SERIES = {
    "published Triplet-GMPNN": '<rect x="-4" y="-4" width="8" height="8" fill="#999"/>',
    "published witness block": '<circle r="6" fill="none" stroke="#e69f00" stroke-width="2"/>',
    "napgnn": '<circle r="4" fill="#0072b2"/>',
}


def published() -> dict[str, list[float]]:
    with Path(__file__).with_name("clrs30_published.csv").open() as file:
        return {name: list(map(float, scores)) for name, *scores in list(csv.reader(file))[1:]}


def figure(scores: dict[str, list[float]]) -> str:
    left, width, top, pitch = 220, 500, 60, 18
    bottom = top + pitch * len(scores)
    parts = [f'<rect width="{left + width + 30}" height="{bottom + 45}" fill="white"/>']
    for i, (label, mark) in enumerate(SERIES.items()):
        text = f'<text x="12" y="4">{label}</text>'
        parts.append(f'<g transform="translate({left + 200 * i} 22)">{mark}{text}</g>')
    for tick in range(0, 101, 20):
        x = left + width * tick / 100
        parts.append(f'<path d="M{x} {top - 12}V{bottom}" stroke="#ddd"/>')
        parts.append(f'<text x="{x}" y="{bottom + 15}" text-anchor="middle">{tick}</text>')
    title = "test score at 64 nodes, in percent"
    parts.append(f'<text x="{left + width / 2}" y="{bottom + 35}" text-anchor="middle">{title}</text>')
    for i, (name, three) in enumerate(scores.items()):
        y = top + pitch * i
        parts.append(f'<text x="{left - 12}" y="{y + 4}" text-anchor="end">{name}</text>')
        parts.append(f'<path d="M{left} {y}h{width}" stroke="#f0f0f0"/>')
        for score, mark in zip(three, SERIES.values(), strict=True):
            parts.append(f'<g transform="translate({left + width * score / 100:.1f} {y})">{mark}</g>')
    box = f'viewBox="0 0 {left + width + 30} {bottom + 45}" font-family="sans-serif" font-size="12"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {box}>\n' + "\n".join(parts) + "\n</svg>\n"


def write(rows: list[dict[str, Any]], folder: Path) -> float:
    """Returns the mean test score. Each cell is a mean over the seeds."""

    def mean_of(key: str, algorithm: str) -> float:
        return float(mean(row[key] or 0 for row in rows if row["algorithm"] == algorithm))

    scores = {name: [*theirs, 100 * mean_of("test", name)] for name, theirs in published().items()}
    lines = [f"| algorithm | steps | seconds | {' | '.join(reversed(SERIES))} |", "|---" * 6 + "|"]
    cells = {
        name: [f"`{name}`", *(f"{mean_of(k, name):,.0f}" for k in ("steps", "seconds"))] for name in scores
    }
    means = [mean(column) for column in zip(*scores.values(), strict=True)]
    cells["mean"] = ["**mean**", "", f"{sum(mean_of('seconds', name) for name in scores):,.0f} in all"]
    for name, three in (scores | {"mean": means}).items():
        lines.append(f"| {' | '.join(cells[name] + [f'{score:.2f}' for score in reversed(three)])} |")
    (folder / "table.md").write_text("\n".join(lines) + "\n")
    ranked = dict(sorted(scores.items(), key=lambda entry: -entry[1][-1]))
    (folder / "figure.svg").write_text(figure(ranked | {"mean of the 30": means}))
    return float(means[-1] / 100)
