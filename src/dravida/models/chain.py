"""A linear-chain CRF layer over a batch of sentences."""

import torch
from torch import Tensor, nn


class Chain(nn.Module):
    def __init__(self, tag_count: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(tag_count, tag_count))  # from, to
        self.start = nn.Parameter(torch.zeros(tag_count))
        self.end = nn.Parameter(torch.zeros(tag_count))

    @staticmethod
    def _through(scores: Tensor, transitions: Tensor) -> Tensor:
        """logsumexp over the neighbouring tag, as one matrix product."""
        peak = scores.amax(-1, keepdim=True).detach()
        return ((scores - peak).exp() @ transitions.exp()).log() + peak

    def _backward(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """For each word and tag, the log total of every way to finish the sentence."""
        totals = [self.end.expand_as(emissions[:, 0])]
        for position in range(emissions.shape[1] - 1, 0, -1):
            onward = self._through(emissions[:, position] + totals[-1], self.transitions.T)
            totals.append(torch.where(mask[:, position, None], onward, self.end))
        return torch.stack(totals[::-1], dim=1)

    def word_losses(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """-log P(tag | the tags before it). They sum to the sentence's loss, and can be weighted by class."""
        entering = torch.cat([self.start.expand(len(tags), 1, -1), self.transitions[tags[:, :-1]]], dim=1)
        conditionals = (entering + emissions + self._backward(emissions, mask)).log_softmax(-1)
        return -conditionals.gather(2, tags[..., None])[..., 0] * mask

    def log_marginals(self, emissions: Tensor, mask: Tensor) -> Tensor:
        totals = [self.start + emissions[:, 0]]
        for position in range(1, emissions.shape[1]):
            totals.append(self._through(totals[-1], self.transitions) + emissions[:, position])
        return (torch.stack(totals, dim=1) + self._backward(emissions, mask)).log_softmax(-1)
