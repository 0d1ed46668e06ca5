import json
from functools import partial
from pathlib import Path

import evaluate
import numpy as np
import pytest
from lxml import html
from scipy import stats
from sklearn.metrics import accuracy_score, f1_score
from support import dravida_command, read_json, refusal

from dravida import compare
from dravida.data.examples import Example
from dravida.data.raters import agreement
from dravida.evaluation.analyses import calibration
from dravida.evaluation.calibration import fit_calibration
from dravida.evaluation.metrics import split_metrics
from dravida.evaluation.modules import ClassificationScores, TaggingScores
from dravida.evaluation.predictions import Predictions
from dravida.evaluation.report import render_report
from dravida.evaluation.statistics import Pair, holm, spread
from dravida.evaluation.tagging import code_mixing_index
from dravida.models.base import softmax


def predictions(gold, guesses, labels="abc"):
    examples = [Example(f"text {index}", label, str(index)) for index, label in enumerate(gold)]
    return Predictions(list(labels), examples, np.eye(len(labels))[[labels.index(guess) for guess in guesses]])


def test_scores_are_scikit_learns_and_intervals_are_scipys():
    gold, guesses = np.random.default_rng(0).choice(list("aaabbc"), (2, 400))
    metrics = split_metrics(predictions(gold.tolist(), guesses), None)
    for average in ("macro", "weighted"):
        assert metrics[f"{average}_f1"] == pytest.approx(f1_score(gold, guesses, average=average))
    interval = stats.bootstrap([gold == guesses], np.mean, method="percentile", rng=0).confidence_interval
    assert metrics["intervals"]["accuracy"] == pytest.approx(tuple(interval), abs=0.006)


def test_the_report_shows_macro_f1_beside_a_majority_guessers_accuracy():
    guessed = predictions("a" * 90 + "b" * 10, "a" * 100, "ab")
    page = render_report("", {"test": split_metrics(guessed, None)}, {"test": guessed}, [])
    assert html.fromstring(page).xpath("(//table)[1]//b/text()")[:2] == ["0.900", "0.474"]


def test_tags_are_scored_by_word_and_spans_only_under_bio():
    plain = TaggingScores().compute(predictions=[["NOUN", "VERB", "VERB"]], references=[["NOUN", "NOUN", "VERB"]])
    assert (plain["accuracy"], plain["macro_f1"]) == pytest.approx((2 / 3, 2 / 3)) and "span_f1" not in plain
    spans = TaggingScores().compute(predictions=[["B-X", "O", "B-Y"]], references=[["B-X", "I-X", "B-Y"]])
    assert (spans["span_f1"], spans["sentence_accuracy"]) == (0.5, 0)
    assert (spans["macro_f1"], spans["macro_f1_predicted_classes"]) == pytest.approx((2 / 3, 2 / 3))
    assert code_mixing_index(["te", "te", "te", "en", "univ"]) == 25


def test_the_evaluate_modules_combine_offline():
    scores = evaluate.combine([ClassificationScores()]).compute(predictions=[0, 1, 1], references=[0, 1, 0])
    assert scores["accuracy"] == pytest.approx(2 / 3)


def test_calibration_recovers_the_true_probabilities():
    generator = np.random.default_rng(0)
    scores = generator.normal(size=(5000, 3))
    truth = softmax(2.5 * scores + [1, 0, -1])
    targets = (truth.cumsum(axis=1) < generator.random((5000, 1))).sum(axis=1)
    matrix, bias = fit_calibration(scores, targets)
    fitted = softmax(scores @ matrix + bias)
    assert np.abs(fitted - truth).mean() < 0.015
    assert (
        calibration(Predictions(list("abc"), [Example("", "abc"[target], "") for target in targets], fitted))["error"]
        < 0.02
    )


def saved_run(name, wrong, seeds=None):
    gold = "ab" * 100
    run = predictions(gold, ["c" if index in wrong else label for index, label in enumerate(gold)])
    run.save(Path(name, "predictions", "test.jsonl"))
    metrics = {"dataset": "mine", "metric": "accuracy"}
    if seeds:
        metrics["seeds"] = spread(
            [dict.fromkeys(("accuracy", "macro_f1", "weighted_f1"), x) for x in seeds], seeds=[1, 2, 3]
        )
    Path(name, "metrics.json").write_text(json.dumps({"test": metrics}))
    return Path(name)


def test_compare_tells_a_real_difference_from_chance(capsys):
    runs = [saved_run("good", range(10)), saved_run("alike", range(5, 17)), saved_run("poor", range(60))]
    close, far, _ = compare(runs).differences
    assert "could be chance" in close.verdict() and "good is better than poor" in far.verdict()
    assert compare(runs[:2], test="mcnemar").differences[0].p_values["McNemar"] == pytest.approx(
        stats.binomtest(7, 12).pvalue
    )
    assert "could be chance" in compare([runs[0], runs[0]]).differences[0].verdict()
    dravida_command("compare", *runs, "--test", "bootstrap")
    assert "Holm-corrected for 3" in capsys.readouterr().out
    assert holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])


def test_one_differing_row_is_no_evidence():
    (difference,) = compare(saved_run("one", []), saved_run("other", [7]), metric="macro_f1").differences
    assert difference.p_value == 1 and not difference.is_real


@pytest.mark.parametrize("metric", ["accuracy", "macro_f1", "weighted_f1"])
def test_the_permutation_test_is_scipys_exact_one(metric):
    gold, one, other = (np.array(list(row)) for row in ("aaaabbbbc", "aaaabbbac", "bbcabaccc"))

    def gap(first, second):
        score = accuracy_score if metric == "accuracy" else partial(f1_score, average=metric.removesuffix("_f1"))
        return abs(score(gold, [*map(chr, first)]) - score(gold, [*map(chr, second)]))

    answers = [[*map(ord, row)] for row in (one, other)]
    exact = stats.permutation_test(answers, gap, permutation_type="samples", alternative="greater").pvalue
    pair = Pair(predictions(gold.tolist(), one), predictions(gold.tolist(), other), metric)
    assert pair.p_value() == pytest.approx(exact, abs=0.012)


@pytest.mark.parametrize("words", [None, 5])
def test_the_permutation_test_rejects_a_true_null_no_more_often_than_it_says(words):
    generator, labels = np.random.default_rng(0), np.array(list("abc"))

    def p_value():
        gold = generator.choice(3, (60, words or 1), p=[0.7, 0.25, 0.05])
        examples = [Example("", labels[row].tolist() if words else str(labels[row[0]]), "") for row in gold]
        # Two equally good models, each of which gets a sentence right or wrong as a whole.
        guesses = np.where(generator.random((2, 60, 1)) < 0.7, gold, generator.integers(3, size=(2, *gold.shape)))
        runs = (Predictions(list("abc"), examples, np.eye(3)[guess.ravel()]) for guess in guesses)
        return Pair(*runs, "macro_f1").p_value(199)

    rejected = sum(p_value() <= 0.05 for _ in range(1_000))
    assert 25 < rejected <= stats.binom.ppf(0.99, 1_000, 0.05)


def test_the_interval_of_a_gap_is_scipys_paired_bootstrap():
    gold, one, other = np.random.default_rng(0).choice(list("aaabbc"), (3, 400))
    theirs = stats.bootstrap([(gold == one) * 1.0 - (gold == other)], np.mean, method="percentile", rng=0)
    pair = Pair(predictions(gold.tolist(), one), predictions(gold.tolist(), other, "cab"), "accuracy")
    assert pair.interval() == pytest.approx(tuple(theirs.confidence_interval), abs=0.008)


def test_a_difference_that_seeds_do_not_bear_out_is_not_called_real():
    one, other = [0.95, 0.7, 0.8], [0.7, 0.9, 0.78]
    (result,) = compare([saved_run("one", range(10), one), saved_run("other", range(60), other)]).differences
    assert result.p_values["paired t-test across seeds"] == pytest.approx(stats.ttest_rel(one, other).pvalue)
    assert "not hold up across seeds" in result.verdict()


def test_runs_on_different_examples_are_not_compared(zoo, capsys):
    assert "different examples" in refusal(capsys, "compare", zoo["ngram"], saved_run("other", []))


def test_evaluate_matches_training_and_counts_unseen_rows(zoo):
    dravida_command("evaluate", zoo["ngram"], "sample", "--output_dir", "again")
    assert read_json("again/metrics.json")["test"] == read_json(zoo["ngram"] / "metrics.json")["test"]
    dravida_command("evaluate", zoo["ngram"], "sample", "--split", "train", "--output_dir", "seen")
    assert read_json("seen/metrics.json")["train"]["unseen_in_training"] == {"n": 0}


def test_users_text_stays_text_in_reports_and_cards():
    attack = "<img src=x onerror=alert(1)> [a](javascript:x)"
    rows = "".join(f"{attack} {number}\t{attack if number % 2 else 'plain'}\n" for number in range(40))
    Path("a.tsv").write_text("text\tlabel\n" + rows)
    dravida_command("train", "classify", "--train_file", "a.tsv", "--output_dir", "out")
    page = html.fromstring(Path("out/report.html").read_text())
    assert attack in page.text_content() and not page.xpath("//img | //script | //*[@src or @href]")
    card = Path("out/README.md").read_text()
    assert "<img" not in card and "[a](" not in card


def test_a_taggers_report_has_the_papers_analyses(zoo):
    headings = html.fromstring((zoo["crf"] / "report.html").read_text()).xpath("//h2/text()")
    assert {"Word's language", "Language mix", "Code-mixing index", "The ten most error-prone tags"} <= set(headings)


def test_agreement_on_a_case_worked_by_hand():
    # Pairs agree on 1, 1/3, 1 and 1 of each item; two thirds of all ratings are "a".
    found = agreement([list("aaa"), list("aab"), list("aaa"), list("bbb")])
    assert found["percent_agreement"] == pytest.approx(100 * 5 / 6)
    assert found["fleiss_kappa"] == pytest.approx((5 / 6 - 5 / 9) / (4 / 9))
    assert found["gwet_ac1"] == pytest.approx((5 / 6 - 4 / 9) / (5 / 9))


@pytest.mark.parametrize(
    "content",
    [
        "poem,ana,bala,chitra\n1,a,a,a\n2,a,A,b\n3,a,a,a\n4,b,b,b\n",
        "poem,rater,label\n"
        + "".join(
            f"{poem},r{at},{x}\n" for poem, xs in enumerate(["aaa", "aab", "aaa", "bbb"]) for at, x in enumerate(xs)
        ),
    ],
)
def test_data_check_finds_the_raters(content, capsys):
    Path("raters.csv").write_text(content)
    dravida_command("data", "check", "raters.csv")
    assert "Fleiss' kappa 0.625\nGwet's AC1 0.700" in capsys.readouterr().out


def test_data_check_counts_duplicates_conflicts_and_overlap(capsys):
    Path("a.csv").write_text("text,label\npadam semma,x\nPadam  semma,y\nபடம்,x\nபடம்,x\n")
    Path("b.csv").write_text("text,label\nபடம்,x\nnew one,y\n")
    dravida_command("data", "check", "--train_file", "a.csv", "--test_file", "b.csv", "--json")
    facts = json.loads(capsys.readouterr().out)
    counts = {
        "rows": 4,
        "labels": {"x": 3, "y": 1},
        "scripts": {"Latin": 2, "Tamil": 2},
        "duplicates": 2,
        "conflicting": 1,
    }
    assert facts["splits"]["train"] == counts and facts["overlap"] == [{"split": "test", "also_in": "train", "rows": 1}]


def test_rare_tags_that_a_resample_misses_do_not_lift_its_macro_f1():
    examples = [Example(["a"], [tag], "") for tag in ["X"] * 200 + ["p", "q", "r"]]
    predictions = Predictions(["X"], examples, np.ones((len(examples), 1)))
    assert split_metrics(predictions, None)["intervals"]["macro_f1"] == pytest.approx([0.248, 0.248], abs=0.005)


def test_the_report_shows_every_classes_mistakes_weakest_first():
    # The weakest class has the fewest mistakes, and `h` has no rows.
    gold = "a" * 2 + "".join(label * 20 for label in "bcdefg")
    guessed = predictions(
        gold, "bb" + "".join(a * 14 + b * 3 + c * 3 for a, b, c in zip("bcdefg", "cdefgb", "defgbc")), "abcdefgh"
    )
    page = html.fromstring(render_report("", {"test": split_metrics(guessed, None)}, {"test": guessed}, []))
    headings = [heading.text_content() for heading in page.xpath("//h3")]
    assert headings[0] == "a F1 0.000; missed 2 of 2" and sorted(heading[0] for heading in headings) == list("abcdefg")
    assert page.xpath("//h3[1]/following-sibling::p[1]")[0].text_content() == "Taken for b × 2"
    assert page.xpath("//table[@class='scores']//tr[th='h']/td/text()") == ["0", "–", "–", "–", "–"]
    assert "--folds" not in page.text_content()


def test_the_report_names_its_run_and_warns_of_a_tiny_split():
    for folder, more in (("first-try", []), ("folded", ["--folds", 2])):
        dravida_command("train", "classify", "--dataset", "sample", "--output_dir", folder, *more)
        page = html.fromstring(Path(folder, "report.html").read_text())
        assert page.findtext(".//title") == f"{folder}: ngram on sample"
        assert ("train with --folds 5" in page.text_content()) == (not more)


@pytest.mark.parametrize("size", [4_000, 40_000])
def test_the_interval_of_accuracy_is_the_binomials_however_it_is_resampled(size):
    gold, guesses = np.arange(size) % 3, np.where(np.arange(size) % 4, np.arange(size) % 3, (np.arange(size) + 1) % 3)
    predictions = Predictions(list("abc"), [Example("", "abc"[label], "") for label in gold], np.eye(3)[guesses])
    expected = np.array(stats.binom.interval(0.95, size, 0.75)) / size
    assert split_metrics(predictions, None)["intervals"]["accuracy"] == pytest.approx(expected, abs=0.08 / size**0.5)
