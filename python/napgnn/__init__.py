"""Graph neural networks with normalized attention. The layers for PyTorch are in napgnn.torch."""

from . import _core
from ._dataset import Column, Dataset, Split
from ._errors import Error, UsageError
from ._files import convert, generate, load, save
from ._model import InputColumn, Model, Prediction
from ._networkx import from_networkx, to_networkx
from ._pyg import from_pyg, to_pyg
from ._reasoner import Reasoner, ReasonerRun
from ._training import Run, compare, train

__version__: str = _core.version

__all__ = [
    "Column",
    "Dataset",
    "Error",
    "InputColumn",
    "Model",
    "Prediction",
    "Reasoner",
    "ReasonerRun",
    "Run",
    "Split",
    "UsageError",
    "compare",
    "convert",
    "from_networkx",
    "from_pyg",
    "generate",
    "load",
    "save",
    "to_networkx",
    "to_pyg",
    "train",
]
