"""A model behind an Inference Endpoint. The `handler.py` of a pushed repository hands its requests to this."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from dravida.api.answers import Answer, answer_for, checked_options, outputs_of, texts_of
from dravida.errors import DravidaError
from dravida.models.inputs import as_list
from dravida.models.loading import load
from dravida.models.reform.splitter import Splitter


class Endpoint:
    def __init__(self, folder: Path) -> None:
        self.model = load(folder)

    def answer(self, request: Mapping[str, object]) -> Sequence[object]:
        """For `{"inputs": …, "parameters": …}`, what a transformers pipeline of the model's task would give."""
        inputs, parameters = request.get("inputs"), request.get("parameters") or {}
        if inputs is None or not isinstance(parameters, Mapping):
            raise DravidaError('Send {"inputs": a text or a list of texts}, with any "parameters" as an object.')
        is_single = isinstance(inputs, (str, Mapping))
        texts = texts_of(as_list([inputs] if is_single else inputs))
        if isinstance(self.model, Splitter):
            return [{"text": words} for words in self.model.predict(texts)]
        options = checked_options(self.model, parameters)
        answers: list[Answer] = [answer_for(self.model, output, options) for output in outputs_of(self.model, texts)]
        return answers[0] if is_single and isinstance(answers[0], list) else answers
