"""Any of our models behind the standard `transformers` pipeline interface."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

import numpy as np
import transformers

from dravida.errors import DravidaError, unknown
from dravida.evaluation.tagging import is_bio
from dravida.text.words import word_spans

_DEFAULT_BATCH = 4_096


class _Holder(transformers.PreTrainedModel):
    """What a pipeline expects as its `model`: something with a config that names the labels."""

    def __init__(self, model: Any) -> None:
        names = dict(enumerate(model.labels))
        super().__init__(
            transformers.PreTrainedConfig(id2label=names, label2id={name: at for at, name in names.items()})
        )
        self.wrapped = model

    @property
    def device(self) -> Any:
        import torch

        return torch.device("cpu")


class _ModelPipeline(transformers.Pipeline):
    """Our models take raw text and batch it themselves, so each stage here handles a list of texts."""

    _load_tokenizer = _load_processor = _load_image_processor = _load_feature_extractor = False
    parameters: tuple[str, ...]

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        # The model carries its own length limit and padding.
        for name in options.keys() - {*self.parameters, "truncation", "padding", "max_length"}:
            raise unknown("pipeline option", name, self.parameters)
        return {}, {}, {name: options[name] for name in self.parameters if name in options}

    def preprocess(self, texts: list[Any]) -> list[str]:
        return [text["text"] if isinstance(text, dict) else text for text in texts]

    def _forward(self, texts: list[str]) -> list[tuple[str, np.ndarray]]:
        return list(zip(texts, self.model.wrapped.predict_proba(texts)))

    def postprocess(self, outputs: list[tuple[str, np.ndarray]], **options: Any) -> list[Any]:
        return [self.describe(text, probabilities, **options) for text, probabilities in outputs]

    def _stream(self, texts: Iterator[Any], batch_size: int, options: dict[str, Any]) -> Iterator[Any]:
        while batch := list(islice(texts, batch_size)):
            yield from self.postprocess(self._forward(self.preprocess(batch)), **options)

    def __call__(
        self, inputs: Any, batch_size: int | None = None, num_workers: int | None = None, **options: Any
    ) -> Any:
        chosen = self._postprocess_params | self._sanitize_parameters(**options)[2]
        is_single = isinstance(inputs, (str, dict))
        results = self._stream(
            iter([inputs] if is_single else inputs), batch_size or self._batch_size or _DEFAULT_BATCH, chosen
        )
        if is_single:
            # As in transformers: a classifier wraps a lone text's answer in a list unless the call names top_k.
            return list(results) if self.task == "text-classification" and "top_k" not in options else next(results)
        return list(results) if isinstance(inputs, (list, tuple)) else results

    def save_pretrained(self, save_directory: Any, **_: Any) -> None:
        self.model.wrapped.save_pretrained(save_directory)

    def push_to_hub(self, repo_id: str, **options: Any) -> str:
        return self.model.wrapped.push_to_hub(repo_id, **options)


class ClassifierPipeline(_ModelPipeline):
    parameters = ("top_k",)

    def describe(self, text: str, probabilities: np.ndarray, **options: Any) -> Any:
        labels = self.model.wrapped.labels
        ranked = [
            {"label": labels[at], "score": float(probabilities[at])} for at in np.argsort(-probabilities, kind="stable")
        ]
        return ranked[: options["top_k"]] if "top_k" in options else ranked[0]


class TaggerPipeline(_ModelPipeline):
    parameters = ("aggregation_strategy", "ignore_labels")

    def describe(
        self, text: str, probabilities: np.ndarray, aggregation_strategy: str = "none", ignore_labels: Any = ("O",)
    ) -> list[dict[str, Any]]:
        tags = self.model.wrapped.best_labels(probabilities)
        words = [
            {
                "entity": tag,
                "score": float(row.max()),
                "index": index,
                "word": text[start:end],
                "start": start,
                "end": end,
            }
            for index, (tag, row, (start, end)) in enumerate(zip(tags, probabilities, word_spans(text)), 1)
        ]
        if aggregation_strategy in ("none", None):
            return [word for word in words if word["entity"] not in ignore_labels]
        return [group for group in self._grouped(text, words) if group["entity_group"] not in ignore_labels]

    def _grouped(self, text: str, words: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """Neighbours with one tag; under BIO, a B also starts a new group."""
        has_spans, begun = is_bio(self.model.wrapped.labels), 0

        def group_of(word: dict[str, Any]) -> tuple[str, int]:
            nonlocal begun
            begun += has_spans and word["entity"][0] in "BS"
            return word["entity"][2:] or "O" if has_spans else word["entity"], begun

        for (tag, _), members in groupby(words, group_of):
            group = list(members)
            start, end, score = group[0]["start"], group[-1]["end"], float(np.mean([word["score"] for word in group]))
            yield {"entity_group": tag, "score": score, "word": text[start:end], "start": start, "end": end}


def build_pipeline(model: Any, **options: Any) -> Any:
    if model.task == "classify":
        return ClassifierPipeline(_Holder(model), task="text-classification", device="cpu", **options)
    if model.task == "tag":
        return TaggerPipeline(_Holder(model), task="token-classification", device="cpu", **options)
    raise DravidaError("Only classifiers and taggers have a pipeline.")
