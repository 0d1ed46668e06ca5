"""The transfer family."""

import pytest
from support import needs_corpora

import dravida

ROWS = {
    "text": ["semma padam", "super acting", "nalla irukku", "mokka padam", "worst acting", "waste of time"],
    "label": ["watch"] * 3 + ["skip"] * 3,
}


def test_six_rows_teach_it_new_labels_for_words_that_they_lack():
    model = dravida.train(ROWS, "transfer", validation=ROWS).model
    assert model.predict(["adipoli cinema", "chala bagundi", "very boring", "kevalam"]) == ["watch"] * 2 + ["skip"] * 2


def test_an_ensemble_says_that_a_member_used_outside_data(zoo):
    run = dravida.train(ROWS, "ngram-transfer", validation=ROWS, output_dir="out")
    assert "Outside data" in (run.output_dir / "README.md").read_text(encoding="utf-8")


@needs_corpora
def test_folds_of_a_corpus_that_the_ready_models_learnt_are_refused():
    with pytest.raises(dravida.DravidaError, match="sentiment has learnt most of the rows"):
        dravida.train("tulu2025", "transfer", folds=2)


def test_a_source_s_rows_count_as_learnt(zoo):
    with pytest.raises(dravida.DravidaError, match="has learnt most of the rows"):
        dravida.train("sample", "transfer", sources=[str(zoo["ngram"])], folds=2)
