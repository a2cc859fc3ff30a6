"""Runs clang-tidy on every C and C++ file of some finished Ninja builds.

Most of clang-tidy's time goes into library headers, so files are checked several to a translation unit.
A file that passed is skipped until it, a header that it includes, its flags or the checks change.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BATCH_FILES = 12
ALONE = "#"  # Stands among the names of a file whose macros, or main(), would reach the next.


@dataclass(frozen=True)
class Unit:
    source: Path
    build: Path
    flags: tuple[str, ...]
    inputs: tuple[Path, ...]

    def key(self, tool: str) -> str:
        # Relative to the root, so that another clone shares the results.
        text = [tool, " ".join(self.flags).replace(str(ROOT), ""), *map(digest, self.inputs)]
        return hashlib.sha256("\n".join(text).encode()).hexdigest()


@cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def inputs_by_object(build: Path) -> dict[str, tuple[Path, ...]]:
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True)
    blocks = [block.splitlines() for block in listing.split("\n\n") if block.strip()]
    return {
        lines[0].split(": #deps")[0]: tuple(build / line.strip() for line in lines[1:]) for lines in blocks
    }


def units_of(build: Path) -> list[Unit]:
    inputs = inputs_by_object(build)
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        output = re.search(r" -o (\S+)", entry["command"])
        source = Path(entry["file"])
        is_own = ROOT in source.parents and build not in source.parents
        if output and output[1] in inputs and "nvcc" not in entry["command"] and is_own:
            flags = tuple(shlex.split(entry["command"][: output.start()])[1:])
            units.append(Unit(source, build, flags, inputs[output[1]]))
    return units


def private_names(source: Path) -> set[str]:
    """Roughly, what the file declares in unnamed namespaces. A miss only costs time."""
    blocks = re.findall(r"^namespace \{$(.*?)^\}  // namespace$", source.read_text(), re.M | re.S)
    declaration = r"^(?![\s/#}]|template)[^\n(={]*?(\w+)(?: final)?(?:\[\w*\])? ?(?:[(={;]|: )"
    return {name for block in blocks for name in re.findall(declaration, block, re.M)}


def batches_of(units: list[Unit]) -> list[list[Unit]]:
    """Groups files that have the same flags and can share one translation unit."""
    batches: list[tuple[list[Unit], set[str]]] = []
    for unit in units:
        names = private_names(unit.source)
        if (
            re.search(r"^#(define|undef)", unit.source.read_text(), re.M)
            or "int main(" in unit.source.read_text()
        ):
            names.add(ALONE)
        for members, taken in batches:
            fits = len(members) < BATCH_FILES and members[0].flags == unit.flags
            if fits and not taken & names and ALONE not in taken | names:
                members.append(unit)
                taken |= names
                break
        else:
            batches.append(([unit], names))
    return sorted((members for members, _ in batches), key=len, reverse=True)


def run_tidy(batch: list[Unit]) -> subprocess.CompletedProcess[str]:
    # One vector target shows the same source as all of them, in a fraction of the time.
    flags = [*batch[0].flags, "-DHWY_COMPILE_ONLY_STATIC", "-Wno-everything"]
    with tempfile.NamedTemporaryFile(
        "w", suffix=".c" if batch[0].source.suffix == ".c" else ".cpp"
    ) as joined:
        joined.writelines(f'#include "{unit.source}"  // NOLINT\n' for unit in batch)
        joined.flush()
        command = [
            "clang-tidy",
            "--quiet",
            f"--config-file={ROOT / '.clang-tidy'}",
            joined.name,
            "--",
            *flags,
        ]
        return subprocess.run(command, cwd=batch[0].build, capture_output=True, text=True, check=False)


def check(batch: list[Unit], stamp_of: Callable[[Unit], Path]) -> bool:
    result = run_tidy(batch)
    if result.returncode == 0:
        for unit in batch:
            stamp_of(unit).touch()
        return True
    if len(batch) > 1 and "clang-diagnostic-error" in result.stdout:  # The files clash after all.
        halves = [check(half, stamp_of) for half in (batch[::2], batch[1::2])]
        return all(halves)
    print(result.stdout + result.stderr, flush=True)
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", type=Path, nargs="+", help="a file is checked in the first that has it")
    parser.add_argument("--cache", type=Path, required=True)
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)

    version = subprocess.check_output(["clang-tidy", "--version"], text=True)
    tool = version + digest(ROOT / ".clang-tidy")
    units = {unit.source: unit for build in reversed(options.builds) for unit in units_of(build.resolve())}
    if not units:
        sys.exit("clang-tidy: the builds have no compiled files")

    def stamp_of(unit: Unit) -> Path:
        return Path(options.cache, unit.key(tool))

    changed = [unit for unit in units.values() if not stamp_of(unit).exists()]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda batch: check(batch, stamp_of), batches_of(changed)))
    print(f"clang-tidy: checked {len(changed)} of {len(units)} files; {results.count(False)} batches failed")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
