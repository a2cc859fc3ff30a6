"""napgnn's fused aggregators for PyTorch. Tensors pass through DLPack, so any build of PyTorch will do."""

from ._attention import attention
from ._conv import NormalizedAttentionConv
from ._graph import PreparedGraph

__all__ = ["NormalizedAttentionConv", "PreparedGraph", "attention"]
