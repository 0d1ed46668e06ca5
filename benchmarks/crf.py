"""CRF tagging from raw words beside sklearn-crfsuite with the same features, on ICON 2016 Telugu."""

from typing import Any

import numpy as np
import sklearn_crfsuite
from common import corpus, in_turns, scratch_folder, show

from dravida.data.examples import inputs_of, labels_of
from dravida.models.crf_features import sentence_features
from dravida.training.fit_cache import FitCache
from dravida.training.recipes import load_recipe

if __name__ == "__main__":
    data, fits = corpus("icon2016-telugu"), FitCache(scratch_folder() / "work")
    recipe = (
        load_recipe("crf").with_option("languages", False).with_option("focus", False).with_option("max_iterations", 50)
    )
    ours = fits.fit(recipe, data, 42).model
    fits.clear()

    def features(sentences: list[list[str]]) -> list[Any]:
        return [
            [[f"{offset}{name}" for offset, name in word] for word in sentence_features(words, None, ours.kinds, {})]
            for words in sentences
        ]

    settings = {name: recipe.settings[name] for name in ("c1", "c2", "max_iterations")}
    peer = sklearn_crfsuite.CRF(all_possible_transitions=True, **settings)
    peer.fit(features(inputs_of(data.train)), [row.label for row in data.train])
    sentences, gold = inputs_of(data.splits["test"]), labels_of(data.splits["test"])
    contenders = {
        "dravida": lambda: ours.predict(sentences),
        "sklearn-crfsuite": lambda: peer.predict(features(sentences)),
    }
    times = in_turns(contenders, 9)
    rows = [
        [
            name,
            f"{len(gold) / times[name]:,.0f}",
            f"{times[name] / times['dravida']:.1f}×",
            f"{np.mean(np.concatenate(list(tag())) == gold):.3f}",
        ]
        for name, tag in contenders.items()
    ]
    show(f"{len(gold):,} words", [["", "words a second", "our lead", "accuracy"], *rows])
