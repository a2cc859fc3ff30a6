"""The commands, as functions. Each flag of a command is a keyword, as in dim=64, batch_size=8."""

from __future__ import annotations

import json
import os
import pathlib
import tempfile
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from . import _core
from ._dataset import Dataset, to_native
from ._model import Model
from ._options import Path, as_flags, log
from ._reasoner import Reasoner
from ._samples import Samples

Results = dict[str, Any]
Progress = Callable[[float], object]


@dataclass(frozen=True)
class Epoch:
    """A finished epoch. Only sequence tasks have a training score in each."""

    number: int
    step: int
    loss: float
    train: float | None
    val: float | None


class Run:
    """A finished or stopped run. Without `out`, its folder lasts as long as this object."""

    def __init__(self, results: Results, folder: pathlib.Path, owner: object) -> None:
        self.results = results
        """What `napgnn train --json` prints. Empty if `on_epoch` stopped the run."""
        self.folder = folder
        self._owner = owner

    @property
    def stopped(self) -> bool:
        return not self.results

    def model(self, *, device: str = "cpu", threads: int = 0) -> Model:
        return Model.load(self.folder, device=device, threads=threads)

    def reasoner(self, *, device: str = "cpu", threads: int = 0) -> Reasoner:
        return Reasoner.load(self.folder, device=device, threads=threads)

    def __repr__(self) -> str:
        return f"Run({self.results})"


def run_command(
    name: str,
    arguments: Sequence[Dataset | Samples | Path],
    options: Mapping[str, object],
    progress: Progress | None = None,
    on_epoch: Callable[[Epoch], object] | None = None,
) -> Results:
    """On another thread, so that Ctrl-C reaches this one at once. A run then saves and stops."""
    stop = threading.Event()
    failures: list[BaseException] = []
    notes: list[str] = []

    def goes_on(callback: Callable[[Any], object] | None, news: object) -> bool:
        try:
            if callback is not None and callback(news) is False and callback is on_epoch:
                return False
        except BaseException as failure:
            failures.append(failure)
        return not failures and not stop.is_set()

    loaded, samples, words = None, None, []
    for one in arguments:
        if isinstance(one, (str, os.PathLike)):
            words.append(os.fspath(one))
        elif isinstance(one, Samples):
            samples = one._native.copy()  # Another thread may add to them meanwhile.
            words.append(one.algorithm)
        else:
            loaded = to_native(one)
            words.append(one.source)
    call = (name, words, loaded, samples, as_flags(options), notes.append, lambda text: log.info("%s", text))
    callbacks = (
        lambda done: goes_on(progress, done),
        on_epoch and (lambda *epoch: goes_on(on_epoch, Epoch(*epoch))),
    )
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(_core.run, *call, *callbacks)
        try:
            # Warnings are raised on the caller's thread, while the work goes on.
            while True:
                finished = bool(wait([work], timeout=0.05).done)
                while notes:
                    warnings.warn(notes.pop(0), stacklevel=3)
                if finished:
                    break
        finally:
            stop.set()
    text = work.result()
    if failures:
        raise failures[0]
    results: Results = json.loads(text or "{}")
    return results


def train(
    data: Dataset | Samples | Path,
    *,
    out: Path | None = None,
    resume: bool = False,
    progress: Progress | None = None,
    on_epoch: Callable[[Epoch], object] | None = None,
    **options: object,
) -> Run:
    """Does what `napgnn train` does.

    `progress` hears the share that is done, and `on_epoch` of each epoch, both on another thread. If either
    raises, the run stops as on Ctrl-C. If `on_epoch` returns False, the run saves and returns.
    """
    temporary = tempfile.TemporaryDirectory(prefix="napgnn-") if out is None and not resume else None
    folder = temporary.name if temporary else out
    results = run_command("train", [data], {**options, "out": folder, "resume": resume}, progress, on_epoch)
    return Run(results, pathlib.Path(folder or ""), temporary)


def evaluate(model: Run | Path, data: Dataset | Samples | Path, **options: object) -> Results:
    """What `napgnn eval --json` prints."""
    return run_command("eval", [model.folder if isinstance(model, Run) else model, data], options)


def predict(
    model: Run | Path, data: Dataset | Path, *, out: Path, progress: Progress | None = None, **options: object
) -> Results:
    """Writes the files of `napgnn predict`. Model.predict() gives arrays instead."""
    arguments = [model.folder if isinstance(model, Run) else model, data]
    return run_command("predict", arguments, {**options, "out": out}, progress)


def explain(model: Run | Path, data: Dataset | Path, **options: object) -> Results:
    """What `napgnn explain --json` prints. Give node= for one node, and out= for a page."""
    return run_command("explain", [model.folder if isinstance(model, Run) else model, data], options)


def compare(
    data: Dataset | Path,
    aggregators: Sequence[str] | None = None,
    *,
    out: Path,
    progress: Progress | None = None,
    **options: object,
) -> Results:
    """Does what `napgnn compare` does, and returns what it prints with --json. An option may be a list."""
    return run_command("compare", [data], {**options, "aggregators": aggregators, "out": out}, progress)


def info(data: Dataset | Path, **options: object) -> Results:
    """What `napgnn info --json` prints."""
    return run_command("info", [data], options)


def convert(name: Path, path: Path, **options: object) -> Results:
    """Does what `napgnn convert` does, and returns what it prints with --json."""
    return run_command("convert", [name, path], options)


def fetch(name: str | None = None, *, progress: Progress | None = None, **options: object) -> Results:
    """Does what `napgnn fetch` does. It is the only function that uses the network."""
    return run_command("fetch", [name] if name else [], options, progress)


def generate(
    dataset: str,
    *,
    samples: int | None = 32,
    part: str = "train",
    hints: bool = True,
    out: Path | None = None,
    **options: object,
) -> Results:
    """A batch of an algorithm such as "clrs:bfs": the arrays that `napgnn generate` writes, by name.

    The sampler's options are keywords too, such as edge_probability=[0.1, 0.5] or random_pos=True.
    What is None comes from the benchmark's split `part`. With `out` it writes that file instead.
    """
    options = {"no_hints": not hints, **options, "samples": samples, "part": part}
    if out is None:
        return _core.generate(dataset, as_flags(options))
    return run_command("generate", [dataset], {**options, "out": out})
