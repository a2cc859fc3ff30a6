from __future__ import annotations

import torch
from torch import Tensor, nn

from .._core import WEIGHTINGS
from .._errors import UsageError
from ._attention import attention, check_aggregator
from ._graph import PreparedGraph

try:  # to_hetero wires a layer by edge type only if it is one of these.
    from torch_geometric.nn import MessagePassing as Layer
except ImportError:
    from torch.nn import Module as Layer


class NormalizedAttentionConv(Layer):
    """Stands where PyTorch Geometric's TransformerConv stood, and names its parameters alike.

    With aggregator="softmax" it computes the same. NAP's result grows with a node's degree, so follow it with
    a LayerNorm.
    """

    def __init__(
        self,
        in_channels: int | tuple[int, int],
        out_channels: int,
        heads: int = 1,
        concat: bool = True,
        *,
        aggregator: str = "nap",
        edge_dim: int | None = None,
        bias: bool = True,
        root_weight: bool = True,
    ) -> None:
        super().__init__()
        check_aggregator(aggregator)
        self.in_channels, self.out_channels = in_channels, out_channels
        self.heads, self.concat, self.aggregator = heads, concat, aggregator
        of_senders, of_receivers = (in_channels, in_channels) if isinstance(in_channels, int) else in_channels
        width = heads * out_channels

        def linear(inputs: int, outputs: int, with_bias: bool = bias) -> nn.Linear:
            """As in PyTorch Geometric, -1 inputs are found from the first call."""
            return (
                nn.LazyLinear(outputs, with_bias) if inputs == -1 else nn.Linear(inputs, outputs, with_bias)
            )

        attends = aggregator in WEIGHTINGS
        self.lin_key = linear(of_senders, width) if attends else None
        self.lin_query = linear(of_receivers, width) if attends else None
        self.lin_value = linear(of_senders, width)
        self.lin_edge = None if edge_dim is None else linear(edge_dim, width, False)
        self.lin_skip = linear(of_receivers, width if concat else out_channels) if root_weight else None
        has_affine = attends and WEIGHTINGS[aggregator]
        # With a bias of 0 the layer would be blind to the mean of a neighbourhood.
        self.nap_gain = nn.Parameter(torch.ones(heads)) if has_affine else None
        self.nap_bias = nn.Parameter(torch.ones(heads)) if has_affine else None

    def reset_parameters(self) -> None:
        for layer in self.children():
            layer.reset_parameters()
        for parameter in self.parameters(recurse=False):
            nn.init.ones_(parameter)

    def forward(
        self,
        x: Tensor | tuple[Tensor, Tensor],
        edge_index: Tensor | PreparedGraph,
        edge_attr: Tensor | None = None,
    ) -> Tensor:
        """x is [nodes, in_channels], or a pair of them for the senders and the receivers."""
        if getattr(self, "explain", False):
            raise UsageError("this layer cannot apply an explainer's edge mask")
        senders, receivers = (x, x) if isinstance(x, Tensor) else x
        if (edge_attr is None) != (self.lin_edge is None):
            raise UsageError("give edge_attr to a layer that was made with edge_dim, and to no other")

        def by_head(layer: nn.Module, rows: Tensor | None) -> Tensor:
            mapped: Tensor = layer(rows).unflatten(1, (self.heads, self.out_channels))
            return mapped

        out = attention(
            receivers
            if self.lin_query is None
            else by_head(self.lin_query, receivers),  # Pooling counts its rows.
            None if self.lin_key is None else by_head(self.lin_key, senders),
            by_head(self.lin_value, senders),
            edge_index,
            self.aggregator,
            self.nap_gain,
            self.nap_bias,
            edge_features=None if self.lin_edge is None else by_head(self.lin_edge, edge_attr),
        )
        out = out.flatten(1) if self.concat else out.mean(1)
        return out if self.lin_skip is None else out + self.lin_skip(receivers)

    def __repr__(self) -> str:
        sizes = f"{self.in_channels}, {self.out_channels}, heads={self.heads}"
        return f"{type(self).__name__}({sizes}, aggregator={self.aggregator!r})"
