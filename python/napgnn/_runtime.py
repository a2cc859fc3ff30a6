"""Loads a Conda environment's own C++ and OpenSSL libraries, before the native module loads the system's.

A process gets only one of each. If that were the system's older one, Conda's packages would fail to load.
"""

import ctypes
import ssl  # noqa: F401
import sys
from collections.abc import Iterable
from pathlib import Path

NAME = "libstdc++.so.6.0.*"


def newest(files: Iterable[Path]) -> tuple[int, str]:
    return max(
        ((int(one.suffix[1:]), str(one)) for one in files if one.suffix[1:].isdigit()), default=(0, "")
    )


def load_newest_cpp_library() -> None:
    version, own = newest(Path(sys.base_prefix, "lib").glob(NAME))
    of_system = (
        one for folder in ("lib*", "lib/*-linux-gnu") for one in Path("/usr").glob(f"{folder}/{NAME}")
    )
    if own and version > newest(of_system)[0]:
        ctypes.CDLL(own)


load_newest_cpp_library()
