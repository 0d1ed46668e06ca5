"""The objective that every PyTorch model is trained on."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

IGNORED = -100


class Objective(nn.Module):
    """A network with its loss: cross-entropy, optionally weighted by class, focal, or over some of the labels."""

    class_weights: Tensor

    def __init__(self, network: nn.Module, class_weights: Tensor, focal_gamma: float, smoothing: float) -> None:
        super().__init__()
        self.network, self.focal_gamma, self.smoothing = network, focal_gamma, smoothing
        self.register_buffer("class_weights", class_weights.float(), persistent=False)

    def forward(self, batch: dict[str, Tensor], labels: Tensor, allowed: Tensor | None = None) -> dict[str, Tensor]:
        """`allowed` marks, for each row, the labels that its corpus has."""
        if labels.dtype == torch.bool:
            return self._for_label_sets(self.network(**batch).float(), labels)
        scored = labels != IGNORED
        network: Any = self.network
        if getattr(network, "chain", None) is not None:
            emissions = network.emissions(**batch)
            losses = network.chain.word_losses(emissions, labels.clamp(min=0), scored)[scored]
            logits = emissions if self.training else network.chain.log_marginals(emissions, scored)
        else:
            logits = network(**batch).float()
            logits = logits if allowed is None else logits.masked_fill(~allowed, -1e4)
            losses = self._cross_entropy(logits, labels)
        return {"loss": (self._focused(losses) * self.class_weights[labels[scored]]).mean(), "logits": logits}

    def _for_label_sets(self, logits: Tensor, truth: Tensor) -> dict[str, Tensor]:
        """Each label is a yes or no of its own."""
        aims = truth * (1 - self.smoothing) + self.smoothing / 2
        losses = self._focused(functional.binary_cross_entropy_with_logits(logits, aims, reduction="none"))
        return {"loss": (losses * self.class_weights.where(truth, 1)).mean(), "logits": logits}

    def _focused(self, losses: Tensor) -> Tensor:
        return losses * (1 - torch.exp(-losses)).clamp(min=1e-8) ** self.focal_gamma if self.focal_gamma else losses

    def _cross_entropy(self, logits: Tensor, labels: Tensor) -> Tensor:
        scored = labels != IGNORED
        rows = functional.log_softmax(logits[scored], dim=-1)
        losses = functional.nll_loss(rows, labels[scored], reduction="none")
        if not self.smoothing:
            return losses
        possible = logits[scored] > -1e4
        return (1 - self.smoothing) * losses - self.smoothing * (rows * possible).sum(-1) / possible.sum(-1)
