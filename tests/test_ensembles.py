from pathlib import Path

import numpy as np
import pytest
from support import TEXTS, dravida_command, refusal

import dravida
from dravida.data.examples import Example
from dravida.errors import DravidaError
from dravida.evaluation.predictions import Predictions
from dravida.models.base import Classifier
from dravida.models.ensemble import ensemble_of
from dravida.training.families.ensemble import build
from dravida.training.settings import EnsembleSettings


class Fixed(Classifier):
    """Answers the text "2" with its row 2."""

    write = read = None

    def __init__(self, rows, labels="ab"):
        super().__init__(labels)
        self.rows, self.asked = np.array(rows), []

    def probabilities(self, texts):
        self.asked += texts
        return self.rows[list(map(int, texts))]


def chances_of_a(*chances):
    return Fixed([[chance, 1 - chance] for chance in chances])


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("soft", [0.65, 0.35, 0.475]),
        ("voting", [0.65, 0.6, 0.9]),
        ("confidence", [0.7, 0.1, 0.05]),
        ("weighted", [0.63, 0.45, 0.645]),
        ("dynamic", [0.7, 0.5, 0.73]),
        ("threshold", [0.63, 0.1, 0.9]),
        ("cascade", [0.7, 0.1, 0.9]),
    ],
)
def test_the_rules(strategy, expected):
    members = [chances_of_a(0.6, 0.6, 0.9), chances_of_a(0.7, 0.1, 0.05)]
    assert ensemble_of(members, strategy=strategy).predict_proba(["0", "1", "2"])[:, 0] == pytest.approx(expected)


def test_a_majority_outvotes_the_primary():
    assert ensemble_of([chances_of_a(0.99), chances_of_a(0.4), chances_of_a(0.4)], strategy="voting").predict(
        ["0"]
    ) == ["b"]


def test_a_cascade_asks_the_second_member_only_about_doubtful_rows():
    first, second = chances_of_a(0.95, 0.6, 0.1), chances_of_a(0.5, 0.2, 0.5)
    assert ensemble_of([first, second], strategy="cascade").predict(["0", "1", "2"]) == ["a", "b", "b"]
    assert second.asked == ["1"]


def test_labels_align_by_name():
    mixed = ensemble_of([Fixed([[0.9, 0.1]], ["pos", "neg"]), Fixed([[0.3, 0.7]], ["NEG", "POS"])])
    assert mixed.predict_proba(["0"])[0] == pytest.approx([0.8, 0.2])
    with pytest.raises(DravidaError, match=r"first: b\. Only in another: c"):
        ensemble_of([Fixed([], "ab"), Fixed([], "ac")])


def test_weights_and_a_cascades_threshold_are_fitted_on_validation():
    members = [chances_of_a(0.9, 0.1, 0.4, 0.6), chances_of_a(0.9, 0.1, 0.9, 0.1)]
    validation = [
        Predictions.of(member, [Example(str(row), "ab"[row % 2], "") for row in range(4)]) for member in members
    ]
    assert build(members, EnsembleSettings(strategy="fitted"), validation, "accuracy").weights[1] > 0.95
    assert 0.6 <= build(members, EnsembleSettings(strategy="cascade"), validation, "accuracy").threshold < 0.65


def test_ensembles_nest_across_families(zoo, capsys):
    dravida_command("ensemble", zoo["ensemble"], zoo["recurrent"], "--weights", 3, 1, "--output_dir", "nested")
    inner, other = (dravida.load(zoo[name]).predict_proba(TEXTS) for name in ("ensemble", "recurrent"))
    np.testing.assert_allclose(dravida.load("nested").predict_proba(TEXTS), 0.75 * inner + 0.25 * other, atol=1e-6)
    assert "all taggers" in refusal(capsys, "ensemble", zoo["ngram"], zoo["crf"], "--output_dir", "x")
    assert "validation" in refusal(
        capsys, "ensemble", zoo["ngram"], zoo["classic"], "--strategy", "fitted", "--output_dir", "x"
    )


def test_stacking_leans_on_the_informed_member_and_calibrates_it():
    generator = np.random.default_rng(0)
    chances = generator.uniform(0.05, 0.95, 2000)
    examples = [
        Example(str(row), "b" if generator.random() > chance else "a", "") for row, chance in enumerate(chances)
    ]
    overconfident = chances**3 / (chances**3 + (1 - chances) ** 3)
    members = [chances_of_a(*generator.uniform(0.05, 0.95, 2000)), chances_of_a(*overconfident)]
    validation = [Predictions.of(member, examples) for member in members]
    stacked = build(members, EnsembleSettings(strategy="stacked"), validation, "accuracy")
    assert np.abs(Predictions.of(stacked, examples).probabilities[:, 0] - chances).mean() < 0.04
    assert np.abs(overconfident - chances).mean() > 0.1


def test_a_stack_is_saved_whole(zoo):
    members = [zoo["ngram"], zoo["recurrent"]]
    dravida_command("ensemble", *members, "--strategy", "stacked", "--dataset", "sample", "--output_dir", "stack")
    saved = Predictions.load(Path("stack/predictions/test.jsonl"))
    again = Predictions.of(dravida.load("stack"), saved.examples)
    np.testing.assert_allclose(again.probabilities, saved.probabilities, atol=1e-6)
    assert dravida.load("stack").stacking.shape == (2 * len(saved.labels), len(saved.labels))
