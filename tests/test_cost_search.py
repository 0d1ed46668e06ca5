import numpy as np
import pytest

from dravida.training.cost_search import FOLDS, search_costs

COSTS = (0.04, 0.1, 0.3, 1.0, 3.0)


def search(targets, best, costs=COSTS):
    """Over scores that get noisier the further a cost is from the best."""
    folds, size = np.arange(len(targets)) % FOLDS, targets.max() + 1
    noise = np.random.default_rng(0).normal(size=(len(targets), size))

    def scores_at(cost):
        return np.eye(size)[targets] + noise * (0.5 + abs(COSTS.index(cost) - COSTS.index(best)) / 4)

    found = search_costs(
        lambda cost, fold: scores_at(cost)[folds == fold], costs, folds, targets, np.bincount(targets), True
    )
    return *found, scores_at


@pytest.mark.parametrize("best", COSTS)
def test_the_best_cost_comes_with_its_own_scores_beside_their_targets(best):
    targets = np.random.default_rng(1).integers(3, size=402)
    cost, scores, gold, scores_at = search(targets, best)
    assert cost == best
    assert sorted(zip(scores[:, 0], gold)) == sorted(zip(scores_at(best)[:, 0], targets))


def test_a_given_cost_is_kept():
    assert search(np.arange(60) % 3, 0.1, costs=[3.0])[0] == 3.0


def test_a_large_set_is_scored_on_one_fold_unless_a_label_is_rare():
    targets = np.arange(140_000) % 3
    assert len(search(targets, 1.0)[2]) == 35_000
    targets[:20] = 3
    assert len(search(targets, 1.0)[2]) == 140_000
