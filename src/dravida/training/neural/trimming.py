"""Training only the embedding rows that a corpus uses. They are a few thousand of XLM-R's 250,002."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel


class TrimmedEmbedding(nn.Module):
    row_of_id: Tensor

    def __init__(self, full: nn.Embedding, ids: Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(full.weight.detach()[ids], requires_grad=full.weight.requires_grad)
        row_of_id = torch.full((full.num_embeddings,), -1)
        row_of_id[ids] = torch.arange(len(ids))
        self.register_buffer("row_of_id", row_of_id, persistent=False)
        has_padding = full.padding_idx is not None and row_of_id[full.padding_idx] >= 0
        self.padding_row = int(row_of_id[full.padding_idx]) if has_padding else None

    def forward(self, input_ids: Tensor) -> Tensor:
        return functional.embedding(self.row_of_id[input_ids], self.weight, self.padding_row)


@contextmanager
def trimmed(transformer: PreTrainedModel, used_ids: Iterable[int]) -> Iterator[None]:
    """Within the block the model has only these rows; afterwards it has its whole table, with their new values."""
    full = transformer.get_input_embeddings()
    if type(full) is not nn.Embedding:  # a subclass may scale or combine its rows
        yield
        return
    ids = torch.tensor(sorted(set(used_ids)))
    small = TrimmedEmbedding(full, ids)
    transformer.set_input_embeddings(small)
    try:
        yield
    finally:
        with torch.no_grad():
            full.weight[ids] = small.weight.to(full.weight.device)
        transformer.set_input_embeddings(full.to(small.weight.device))
