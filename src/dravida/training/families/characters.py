"""Training the character network, on the texts and on respelled copies of them."""

import math
from collections import Counter

import transformers

from dravida.data.examples import inputs_of
from dravida.errors import DravidaError
from dravida.models.characters import Architecture, CharacterClassifier
from dravida.text.respelling import romanize
from dravida.training.distillation import with_respellings
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.neural.fitting import labelled_items, train_network
from dravida.training.settings import CharacterSettings

_DEFAULTS = {
    "learning_rate": 4e-3,
    "warmup_steps": 0.1,
    "lr_scheduler_type": "cosine",
    "weight_decay": 0.1,
    "max_grad_norm": 0.0,
    "per_device_train_batch_size": 32,
    "train_sampling_strategy": "group_by_length",
    "eval_strategy": "no",  # the gain comes late, as the learning rate falls, so the last epoch stands
}
_FEWEST_EXAMPLES_SEEN = 70_000


def default_epochs(example_count: int) -> int:
    return min(max(3, math.ceil(_FEWEST_EXAMPLES_SEEN / example_count)), 30)


def fit(request: FitRequest[CharacterSettings]) -> Fitted:
    if request.data.task != "classify":
        raise DravidaError('The character network classifies texts. To tag words, use `model="crf"`.')
    transformers.set_seed(request.seed)
    shape = Architecture(**{name: getattr(request.settings, name) for name in Architecture.__struct_fields__})
    texts, sources = with_respellings(request, inputs_of(request.data.train))
    romanized, count = list(map(romanize, texts)), len(request.data.train)
    vocabulary = [character for character, _ in Counter("".join(romanized)).most_common()]
    model = CharacterClassifier(request.data.labels, vocabulary, shape)
    if cut := sum(len(text) > shape.max_characters for text in romanized[:count]):
        request.note(
            f"Cut {cut:,} of the training texts to {shape.max_characters:,} characters for the character network."
        )
    train, validation = (labelled_items(request, model, rows) for rows in (request.data.train, request.data.validation))
    train += [train[source] | item for source, item in zip(sources[count:], model.encode(texts[count:]))]
    return train_network(
        request, model, train, validation, _DEFAULTS | {"num_train_epochs": default_epochs(len(train))}
    )
