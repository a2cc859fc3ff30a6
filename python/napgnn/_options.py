"""How keyword arguments become the command line's flags."""

from __future__ import annotations

import logging
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Union

import numpy as np

Path = Union[str, "os.PathLike[str]"]

log = logging.getLogger("napgnn")


def warn_of(notes: Iterable[str]) -> None:
    """At the line that called the function which calls this."""
    for note in notes:
        warnings.warn(note, stacklevel=3)


def as_text(value: object) -> str:
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, (list, tuple, range, np.ndarray)):
        return ",".join(map(as_text, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def as_flags(options: Mapping[str, object]) -> dict[str, str]:
    """A trailing underscore frees a name that Python keeps, as in from_ and global_."""
    flags = {name.rstrip("_"): as_text(value) for name, value in options.items() if value is not None}
    if flags.get("header") in ("true", "false"):
        flags["header"] = "yes" if flags["header"] == "true" else "no"
    return flags
