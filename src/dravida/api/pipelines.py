"""`dravida.pipeline`: any of our models behind the standard `transformers` pipeline interface."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import islice
from pathlib import Path

from dravida.api.answers import Answer, Input, Options, Output, answer_for, checked_options, outputs_of, texts_of
from dravida.errors import DravidaError, naming_extras
from dravida.models.base import Classifier, Device, Model, Tagger
from dravida.models.inputs import as_list
from dravida.models.loading import load

with naming_extras():
    import torch
    import transformers

_DEFAULT_BATCH = 4_096


class _Holder(transformers.PreTrainedModel):
    """What a pipeline expects as its `model`: something with a config that names the labels."""

    def __init__(self, model: Classifier | Tagger) -> None:
        names = dict(enumerate(model.labels))
        super().__init__(
            transformers.PreTrainedConfig(id2label=names, label2id={name: at for at, name in names.items()})
        )
        self.wrapped = model

    @property
    def device(self) -> torch.device:
        """It holds no tensors. The wrapped model has a device of its own."""
        return torch.device("cpu")


class ModelPipeline(transformers.Pipeline):
    """Our models take raw text and batch it themselves, so each stage here handles a list of texts."""

    _load_tokenizer = _load_processor = _load_image_processor = _load_feature_extractor = False

    def _sanitize_parameters(self, **options: object) -> tuple[Options, Options, Options]:
        return {}, {}, checked_options(self.model.wrapped, options)

    def preprocess(self, texts: list[Input]) -> list[str]:
        return texts_of(texts)

    def _forward(self, texts: list[str]) -> list[Output]:
        return outputs_of(self.model.wrapped, texts)

    def postprocess(self, outputs: list[Output], options: Options) -> list[Answer]:
        return [answer_for(self.model.wrapped, output, options) for output in outputs]

    def _stream(self, texts: Iterator[Input], batch_size: int, options: Options) -> Iterator[Answer]:
        while batch := list(islice(texts, batch_size)):
            yield from self.postprocess(self._forward(self.preprocess(batch)), options)

    def __call__(
        self,
        inputs: Input | Iterable[Input],
        batch_size: int | None = None,
        num_workers: int | None = None,
        **options: object,
    ) -> Answer | list[Answer] | Iterator[Answer]:
        chosen = self._postprocess_params | self._sanitize_parameters(**options)[2]
        size = batch_size or self._batch_size or _DEFAULT_BATCH
        if isinstance(inputs, (str, Mapping)):
            answers = list(self._stream(iter([inputs]), size, chosen))
            # As in transformers: a classifier wraps a lone text's answer in a list unless the call names top_k.
            wraps = self.task == "text-classification" and "top_k" not in options
            return answers if wraps and ("top_k" in chosen or not self.model.wrapped.multi_label) else answers[0]
        if isinstance(inputs, Sized) and not isinstance(inputs, torch.utils.data.Dataset):
            return list(self._stream(iter(as_list(inputs)), size, chosen))
        return self._stream(iter(inputs), size, chosen)

    def save_pretrained(self, save_directory: str | Path, **_: object) -> None:
        self.model.wrapped.save_pretrained(save_directory)

    def push_to_hub(self, repo_id: str, **options: object) -> str:
        return self.model.wrapped.push_to_hub(repo_id, **options)


def pipeline(
    model: str | Path | Model,
    revision: str | None = None,
    *,
    token: str | bool | None = None,
    cache_dir: str | Path | None = None,
    device: Device | None = None,
    **options: object,
) -> ModelPipeline:
    """A `transformers.Pipeline` for a model of any family, or for anything that `load` opens."""
    if isinstance(model, (str, Path)):
        model = load(model, revision, token=token, cache_dir=cache_dir)
    if not isinstance(model, (Classifier, Tagger)):
        raise DravidaError("Only classifiers and taggers have a pipeline.")
    task = "text-classification" if isinstance(model, Classifier) else "token-classification"
    return ModelPipeline(_Holder(model if device is None else model.to(device)), task=task, device="cpu", **options)
