""".ci/layers.py, on small trees that keep or break each of its rules."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / ".ci/layers.py"
DIAGRAM = """# Architecture

    python → tools/cli → api → nn → ops → core
    api → cpu, cuda → core
    api → datasets/generators → datasets/generators/clrs, io → core
    nn → datasets/generators/clrs
"""
FOLDERS = """python/src tools/cli src/api src/nn src/ops src/core src/cpu cuda datasets/io
datasets/generators datasets/generators/clrs include/napgnn tests/support"""


def check(root, files, diagram=DIAGRAM):
    """What the script says of a tree that has a header x.hpp in each folder, and `files`."""
    headers = {f"{folder}/x.hpp": "" for folder in FOLDERS.split()}
    for name, text in {"docs/architecture.md": diagram, **headers, **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    result = subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)
    assert result.returncode == (1 if result.stderr else 0)
    return result.stderr


def including(*headers):
    return "".join(f'#include "{header}"\n' for header in headers)


def test_includes_that_follow_the_arrows_pass(tmp_path):
    files = {
        "src/nn/a.cpp": including("x.hpp", "core/x.hpp", "napgnn/x.hpp", "datasets/generators/clrs/x.hpp"),
        "tools/cli/a.cpp": including("api/x.hpp", "core/x.hpp", "napgnn/x.hpp", "fmt/core.h"),
        "tools/cli/bench.cpp": including("ops/x.hpp"),
        "python/src/kernels.cpp": including("cuda/x.hpp"),
        "python/src/a.cpp": including("tools/cli/x.hpp"),
        "tests/a.cpp": including("ops/x.hpp"),
    }
    assert check(tmp_path, files) == ""


@pytest.mark.parametrize(
    ("source", "include", "message"),
    [
        ("src/ops/a.cpp", '"nn/x.hpp"', "leads from src/ops to src/nn"),
        ("src/ops/a.cpp", '"../nn/x.hpp"', "leads from src/ops to src/nn"),
        ("src/ops/a.cpp", "<nn/x.hpp>", "leads from src/ops to src/nn"),
        ("cuda/a.cu", '"cpu/x.hpp"', "leads from cuda to src/cpu"),
        ("src/nn/a.cpp", '"datasets/generators/x.hpp"', "leads from src/nn to datasets/generators"),
        ("src/nn/a.cpp", '"support/x.hpp"', "leads from src/nn to tests/support"),
        ("include/napgnn/a.hpp", '"core/x.hpp"', "leads from include/napgnn to src/core"),
        ("tools/cli/a.cpp", '"nn/x.hpp"', "tools/cli may only parse and print"),
        ("python/src/a.cpp", '"datasets/io/x.hpp"', "python may only parse and print"),
    ],
)
def test_an_include_against_the_diagram_fails_with_its_line(tmp_path, source, include, message):
    said = check(tmp_path, {source: f"#include <vector>\n#include {include}\n"})
    assert said.startswith(f"{source}:2: ")
    assert message in said


def test_a_folder_that_the_diagram_lacks_fails(tmp_path):
    assert "src/new/a.cpp: its folder is not in the diagram" in check(tmp_path, {"src/new/a.cpp": ""})


@pytest.mark.parametrize(
    ("diagram", "message"),
    [
        ("# Architecture\n", "there is no diagram"),
        (DIAGRAM + "    core → gone\n", "'gone', which is not a folder"),
        (DIAGRAM + "    ops → nn\n", "a circle through src/nn, src/ops"),
    ],
)
def test_a_broken_diagram_fails(tmp_path, diagram, message):
    assert message in check(tmp_path, {}, diagram)
