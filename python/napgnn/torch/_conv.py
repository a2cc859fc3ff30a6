from __future__ import annotations

from typing import Any, cast

import torch
from torch import Tensor, nn

from .._core import WEIGHTINGS
from .._errors import UsageError
from ._attention import by_edge, check_aggregator, fused, operands
from ._graph import PreparedGraph, edges_of_matrix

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
        beta: bool = False,
        dropout: float = 0.0,
        edge_dim: int | None = None,
        bias: bool = True,
        root_weight: bool = True,
        *,
        aggregator: str = "nap",
    ) -> None:
        super().__init__()
        check_aggregator(aggregator)
        self.in_channels, self.out_channels = in_channels, out_channels
        self.heads, self.concat, self.aggregator, self.dropout = heads, concat, aggregator, dropout
        of_senders, of_receivers = (in_channels, in_channels) if isinstance(in_channels, int) else in_channels
        width = heads * out_channels

        def linear(inputs: int, outputs: int, with_bias: bool = bias) -> nn.Linear:
            """As in PyTorch Geometric, -1 inputs are found from the first call."""
            return (
                nn.LazyLinear(outputs, with_bias) if inputs == -1 else nn.Linear(inputs, outputs, with_bias)
            )

        attends = aggregator in WEIGHTINGS
        if dropout > 0 and not attends:
            raise UsageError(f"dropout drops weights of attention, and {aggregator} has none")
        self.lin_key = linear(of_senders, width) if attends else None
        self.lin_query = linear(of_receivers, width) if attends else None
        self.lin_value = linear(of_senders, width)
        self.lin_edge = None if edge_dim is None else linear(edge_dim, width, False)
        outputs = width if concat else out_channels
        self.lin_skip = linear(of_receivers, outputs) if root_weight else None
        self.lin_beta = linear(3 * outputs, 1, False) if beta and root_weight else None
        has_affine = attends and WEIGHTINGS[aggregator]
        # With a bias of 0 the layer would be blind to the mean of a neighbourhood.
        self.nap_gain = nn.Parameter(torch.ones(heads)) if has_affine else None
        self.nap_bias = nn.Parameter(torch.ones(heads)) if has_affine else None

    def reset_parameters(self) -> None:
        for layer in self.children():
            layer.reset_parameters()
        for parameter in self.parameters(recurse=False):
            nn.init.ones_(parameter)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A layer that was pickled whole, before it had these."""
        super().__setstate__(
            {"dropout": 0.0, **({} if "lin_beta" in state["_modules"] else {"lin_beta": None}), **state}
        )

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *rest: Any) -> None:
        if self.lin_skip is None:  # TransformerConv stores this layer even where it does not use it.
            for name in ("weight", "bias"):
                state_dict.pop(f"{prefix}lin_skip.{name}", None)
        super()._load_from_state_dict(state_dict, prefix, *rest)

    def forward(
        self,
        x: Tensor | tuple[Tensor, Tensor],
        edge_index: Tensor | PreparedGraph,
        edge_attr: Tensor | None = None,
        return_attention_weights: bool | None = None,
    ) -> Any:
        """x is [nodes, in_channels], or a pair of them for the senders and the receivers.

        With return_attention_weights, it returns (out, (edge_index, weights [edges, heads])).
        """
        returns_weights = (
            return_attention_weights is not None
        )  # As in TransformerConv, False asks for them too.
        if returns_weights and self.lin_key is None:
            raise UsageError(f"{self.aggregator} has no weights of attention")
        if (
            self.lin_edge is not None
            and edge_attr is None
            and getattr(edge_index, "layout", torch.strided) != torch.strided
        ):
            _, edge_attr = edges_of_matrix(cast(Tensor, edge_index))
        senders, receivers = (x, x) if isinstance(x, Tensor) else x
        if (edge_attr is None) != (self.lin_edge is None):
            raise UsageError("give edge_attr to a layer that was made with edge_dim, and to no other")

        def by_head(layer: nn.Module, rows: Tensor | None) -> Tensor:
            mapped: Tensor = layer(rows).unflatten(1, (self.heads, self.out_channels))
            return mapped

        values = by_head(self.lin_value, senders)
        given = operands(
            receivers
            if self.lin_query is None
            else by_head(self.lin_query, receivers),  # Pooling counts its rows.
            None if self.lin_key is None else by_head(self.lin_key, senders),
            values,
            edge_index,
            self.aggregator,
            self.nap_gain,
            self.nap_bias,
            None if self.lin_edge is None else by_head(self.lin_edge, edge_attr),
        )
        dropout, mask, weights = self.dropout if self.training else 0.0, self.explainers_mask(), None
        if returns_weights or dropout > 0 or mask is not None:
            out, weights = by_edge(given, self.aggregator, dropout, mask)
        else:
            out = fused(given, self.aggregator)
        out = (out.flatten(1) if self.concat else out.mean(1)).to(values.dtype)
        if self.lin_skip is not None:
            root = self.lin_skip(receivers)
            if self.lin_beta is None:
                out = out + root
            else:
                beta = self.lin_beta(torch.cat([out, root, out - root], 1)).sigmoid()
                out = beta * root + (1 - beta) * out
        return (out, (edge_index, weights)) if returns_weights else out

    def explainers_mask(self) -> Tensor | None:
        if not getattr(self, "explain", False):
            return None
        mask: Tensor = self._edge_mask
        return mask.sigmoid() if self._apply_sigmoid else mask

    def __repr__(self) -> str:
        sizes = f"{self.in_channels}, {self.out_channels}, heads={self.heads}"
        return f"{type(self).__name__}({sizes}, aggregator={self.aggregator!r})"
