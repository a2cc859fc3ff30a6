"""Graph neural networks with normalized attention. The layers for PyTorch are in napgnn.torch."""

from . import _runtime  # noqa: F401

# isort: split
from . import _core
from ._commands import Epoch, Run, compare, convert, evaluate, explain, fetch, generate, info, predict, train
from ._dataset import Column, Dataset, Split
from ._errors import Error, UsageError
from ._files import from_tables, load, save
from ._model import InputColumn, Model, Prediction
from ._networkx import from_networkx, to_networkx
from ._pyg import from_pyg, to_pyg
from ._reasoner import Reasoner, ReasonerRun, Verdict
from ._samples import Samples

__version__: str = _core.version

__all__ = [
    "Column",
    "Dataset",
    "Epoch",
    "Error",
    "InputColumn",
    "Model",
    "Prediction",
    "Reasoner",
    "ReasonerRun",
    "Run",
    "Samples",
    "Split",
    "UsageError",
    "Verdict",
    "compare",
    "convert",
    "evaluate",
    "explain",
    "fetch",
    "from_networkx",
    "from_pyg",
    "from_tables",
    "generate",
    "info",
    "load",
    "predict",
    "save",
    "to_networkx",
    "to_pyg",
    "train",
]
