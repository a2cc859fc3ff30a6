from __future__ import annotations

import json
import os
import pathlib
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from . import _core
from ._dataset import Dataset, to_native
from ._model import Model
from ._options import Path, as_flags, note


class Run:
    """A finished run. Without `out`, its folder lasts as long as this object."""

    def __init__(self, results: dict[str, Any], folder: pathlib.Path, owner: object) -> None:
        self.results = results
        """What `napgnn train --json` prints."""
        self.folder = folder
        self._owner = owner

    def model(self, *, device: str = "cpu", threads: int = 0) -> Model:
        return Model.load(self.folder, device=device, threads=threads)

    def __repr__(self) -> str:
        return f"Run({self.results})"


def run_natively(
    compares: bool,
    data: Dataset | Path,
    arguments: tuple[object, ...],
    progress: Callable[[float], object] | None,
) -> dict[str, Any]:
    """On another thread, so that Ctrl-C reaches this one at once. The run then saves and stops."""
    stop = threading.Event()
    failures: list[BaseException] = []

    def goes_on(done: float) -> bool:
        try:
            if progress is not None:
                progress(done)
        except BaseException as failure:
            failures.append(failure)
        return not failures and not stop.is_set()

    named = isinstance(data, (str, os.PathLike))
    source = (None, os.fspath(data)) if named else (to_native(data), "")  # type: ignore[arg-type]
    with ThreadPoolExecutor(1) as pool:
        try:
            text = pool.submit(_core.train, compares, *source, *arguments, note, goes_on).result()
        finally:
            stop.set()
    if failures:
        raise failures[0]
    results: dict[str, Any] = json.loads(text)
    return results


def train(
    data: Dataset | Path,
    *,
    out: Path | None = None,
    init: Path | None = None,
    resume: bool = False,
    force: bool = False,
    device: str = "auto",
    threads: int = 0,
    progress: Callable[[float], object] | None = None,
    **options: object,
) -> Run:
    """Does what `napgnn train` does. The options are its flags, as in dim=64, batch_size=8.

    `progress` hears the share that is done, on another thread. If it raises, the run stops as on Ctrl-C.
    """
    temporary = tempfile.TemporaryDirectory(prefix="napgnn-") if out is None and not resume else None
    folder = temporary.name if temporary else os.fspath(out or "")
    arguments = (folder, as_flags(options), os.fspath(init or ""), resume, force, device, threads)
    return Run(run_natively(False, data, arguments, progress), pathlib.Path(folder), temporary)


def compare(
    data: Dataset | Path,
    aggregators: Sequence[str] | None = None,
    *,
    out: Path,
    device: str = "auto",
    threads: int = 0,
    progress: Callable[[float], object] | None = None,
    **options: object,
) -> dict[str, Any]:
    """Does what `napgnn compare` does, and returns what it prints with --json. An option may be a list."""
    flags = as_flags({**options, "aggregators": aggregators})
    return run_natively(True, data, (os.fspath(out), flags, "", False, False, device, threads), progress)
