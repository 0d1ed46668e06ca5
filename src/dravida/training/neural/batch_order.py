"""The order of an epoch's examples. It depends only on seed and epoch, so a resumed run and every process agree."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.utils.data import Sampler, WeightedRandomSampler


class OddsSampler(WeightedRandomSampler):
    def __init__(self, odds: list[float], seed: int) -> None:
        self.draws, self.seed = torch.Generator().manual_seed(seed), seed
        super().__init__(odds, len(odds), generator=self.draws)

    def set_epoch(self, epoch: int) -> None:
        self.draws.manual_seed(self.seed + epoch)


class LikeLengthSampler(Sampler[int]):
    """Batches of like length, in random order. Trainer's own go from long to short, which biases a small network."""

    def __init__(self, lengths: list[int], batch_size: int, seed: int) -> None:
        self.lengths, self.batch_size, self.seed, self.epoch = np.array(lengths), batch_size, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[int]:
        generator = np.random.default_rng([self.seed, self.epoch])
        order = np.argsort(self.lengths * generator.uniform(0.8, 1.2, len(self)))
        whole, rest = np.split(order, [len(self) - len(self) % self.batch_size])
        return iter(np.append(generator.permutation(whole.reshape(-1, self.batch_size)), rest).tolist())
