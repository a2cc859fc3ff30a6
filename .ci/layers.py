"""Fails on an #include that goes against the diagram of layers in docs/architecture.md.

A layer is a folder. Its files may include those of each layer that the arrows lead to, directly or through
others, and the public headers. The command line and Python are held to more: they may only use `api`, `core`
and each other. Tests, examples and benchmarks that the diagram does not name may include anything.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

PAGE = "docs/architecture.md"
PUBLIC = "include/napgnn"
# Every source under these must be in a layer, so that a new folder cannot escape the check.
LAYERED = ("src", "cuda", "datasets")
FRONT_ENDS = ("tools/cli", "python")
FRONT_DOOR = ("src/api", "src/core")
# They time or bind the kernels themselves, which `api` does not offer.
REACH_INSIDE = ("tools/cli/bench.cpp", "python/src/kernels.cpp")
# Where the build looks for a header, after the including file's own folder.
INCLUDE_FOLDERS = ("src", "include", ".", "tests", "tools")
SUFFIXES = (".c", ".cpp", ".cu", ".cuh", ".h", ".hpp")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')

Layers = dict[str, set[str]]


class DiagramError(Exception):
    pass


def folder_named(root: Path, name: str) -> str:
    """The diagram may leave out a leading src/ or datasets/."""
    for folder in (f"src/{name}", name, f"datasets/{name}"):
        if name and (root / folder).is_dir():
            return folder
    raise DiagramError(f"the diagram names {name!r}, which is not a folder")


def read_layers(root: Path) -> Layers:
    """Each layer's folder, with all the layers that lie below it."""
    diagram = re.search(r"^(?: {4}.*→.*\n)+", (root / PAGE).read_text(encoding="utf-8"), re.MULTILINE)
    if diagram is None:
        raise DiagramError("there is no diagram; expected indented lines such as 'nn → ops → core'")
    below: Layers = {PUBLIC: set()}
    for line in diagram.group().splitlines():
        steps = [{folder_named(root, name.strip()) for name in step.split(",")} for step in line.split("→")]
        for uppers, lowers in pairwise([*steps, set()]):
            for upper in uppers:
                below.setdefault(upper, set()).update(lowers)
    for middle in below:
        for lowers in below.values():
            if middle in lowers:
                lowers.update(below[middle])
    if circle := sorted(layer for layer in below if layer in below[layer]):
        raise DiagramError(f"the arrows go in a circle through {', '.join(circle)}")
    return below


def layer_of(path: Path, layers: Layers) -> str | None:
    """The innermost, since one layer's folder may lie in another's."""
    return next((folder.as_posix() for folder in path.parents if folder.as_posix() in layers), None)


def includes_of(root: Path, source: Path) -> Iterator[tuple[int, Path]]:
    """The project's own headers that it includes, each with its line number."""
    for number, line in enumerate((root / source).read_text(encoding="utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            places = ((root / folder / match[1]).resolve() for folder in (source.parent, *INCLUDE_FOLDERS))
            header = next((place for place in places if place.is_file()), None)
            if header is not None and header.is_relative_to(root):
                yield number, header.relative_to(root)


def objection(source: Path, header: Path, layers: Layers) -> str | None:
    upper, lower = layer_of(source, layers), layer_of(header, layers)
    if upper is None or lower in (upper, PUBLIC):
        return None
    if lower not in layers[upper]:
        return f"no arrow in {PAGE} leads from {upper} to {lower or header.parent}"
    if upper in FRONT_ENDS and lower not in FRONT_DOOR + FRONT_ENDS and source.as_posix() not in REACH_INSIDE:
        return f"{upper} may only parse and print; move the work into src/api"
    return None


def faults(root: Path) -> Iterator[str]:
    layers = read_layers(root)
    files = {path for folder in (*LAYERED, *layers) for path in (root / folder).rglob("*")}
    for source in sorted(path.relative_to(root) for path in files if path.suffix in SUFFIXES):
        if layer_of(source, layers) is None:
            yield f"{source}: its folder is not in the diagram in {PAGE}"
        for number, header in includes_of(root, source):
            if reason := objection(source, header, layers):
                yield f"{source}:{number}: includes {header}, but {reason}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "root", nargs="?", type=Path, default=Path(__file__).parents[1], help="the repository"
    )
    try:
        found = list(faults(parser.parse_args().root.resolve()))
    except DiagramError as error:
        found = [f"{PAGE}: {error}"]
    if found:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
