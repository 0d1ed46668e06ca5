"""Training the recurrent and convolutional models."""

from collections import Counter
from pathlib import Path
from typing import Any

import torch
import transformers

from dravida.data.examples import Example
from dravida.errors import DravidaError
from dravida.models.recurrent import Architecture, RecurrentClassifier, RecurrentTagger, vocabulary_form
from dravida.models.vocabulary import FIRST_ENTRY
from dravida.text.normalization import normalize
from dravida.text.words import split_words
from dravida.training.auxiliary import cleaned_like_target, unlabelled_texts
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.neural.fitting import labelled_items, train_network
from dravida.training.neural.vectors import embedding_rows, read_vectors, train_vectors
from dravida.training.settings import RecurrentSettings

_DEFAULTS = {"lr_scheduler_type": "constant", "learning_rate": 1e-3, "max_grad_norm": 5.0}
_RANDOM_DEVIATION = 0.1


def _words(example: Example) -> list[str]:
    words = split_words(normalize(example.input)) if isinstance(example.input, str) else example.input
    return list(map(vocabulary_form, words))


def _vectors(request: FitRequest[RecurrentSettings], sentences: list[list[str]]) -> Any:
    if request.settings.vectors != "train":
        return read_vectors(Path(str(request.settings.vectors)))
    texts = [example for name in request.settings.vector_text for example in unlabelled_texts(name, [])]
    more = list(map(_words, cleaned_like_target(request, texts)))
    return train_vectors(sentences + more, request.settings.embedding_size, request.seed)


def fit(request: FitRequest[RecurrentSettings]) -> Fitted:
    transformers.set_seed(request.seed)
    settings, is_tagger = request.settings, request.data.task == "tag"
    if settings.attention if is_tagger else settings.crf:
        raise DravidaError(
            "`attention=True` pools a text, so it is for classifiers; `crf=True` links tags, so it is for taggers."
        )
    # Each distinct example once, so that repeating sentences does not make their words look common.
    sentences = [_words(example) for example in {id(row): row for row in request.data.train}.values()]
    counts = Counter(word for sentence in sentences for word in sentence)
    vocabulary = [word for word, count in counts.most_common() if count >= settings.min_count]
    shape = {name: getattr(settings, name) for name in Architecture.__struct_fields__}
    vectors = _vectors(request, sentences) if settings.vectors else None
    if vectors is not None:
        shape["embedding_size"] = vectors.vector_size
        # Pretrained vectors are most use for words that training never shows, so their commonest are kept too.
        vocabulary = list(dict.fromkeys([*vocabulary, *map(vocabulary_form, vectors.index_to_key[:20_000])]))
        vocabulary = [word for word in vocabulary if not 0 < counts[word] < settings.min_count]
    model = (RecurrentTagger if is_tagger else RecurrentClassifier)(
        request.data.labels, vocabulary, Architecture(**shape)
    )
    with torch.no_grad():
        table = model.network.embedding.weight
        if not is_tagger:
            table *= _RANDOM_DEVIATION
        if vectors is not None:
            table[FIRST_ENTRY:] = torch.from_numpy(embedding_rows(vectors, vocabulary, request.seed))
    train, validation = (labelled_items(request, model, rows) for rows in (request.data.train, request.data.validation))
    return train_network(request, model, train, validation, _DEFAULTS)
