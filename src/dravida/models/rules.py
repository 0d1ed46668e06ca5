"""The rules that combine members' probabilities. The first member is the primary.

Each takes an array of (member, row, label) and gives (row, label), whose largest entry is the rule's decision.
"""

from collections.abc import Callable, Sequence

import numpy as np

from dravida.errors import DravidaError, unknown

DEFAULT_THRESHOLD = 0.8
Rule = Callable[[np.ndarray, np.ndarray, float], np.ndarray]


def _mix(members: np.ndarray, weights: np.ndarray, threshold: float = 0) -> np.ndarray:
    return np.tensordot(weights, members, axes=1)


def _pick(members: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return members[chosen, np.arange(members.shape[1])]


def _confidence(members: np.ndarray, weights: np.ndarray, threshold: float = 0) -> np.ndarray:
    return _pick(members, members.max(axis=2).argmax(axis=0))


def _voting(members: np.ndarray, weights: np.ndarray, threshold: float) -> np.ndarray:
    """The label with the most votes, ties going to the earlier member; its voters' mean probabilities."""
    choices = members.argmax(axis=2)
    support = np.tensordot(weights, choices[:, None] == choices[None], axes=1).round(9)
    voters = choices == _pick(choices, support.argmax(axis=0))
    return (members * voters[..., None]).sum(axis=0) / voters.sum(axis=0)[:, None]


def _dynamic(members: np.ndarray, weights: np.ndarray, threshold: float) -> np.ndarray:
    choices = members.argmax(axis=2)
    return np.where((choices == choices[0]).all(axis=0)[:, None], _confidence(members, weights), _mix(members, weights))


def _threshold(members: np.ndarray, weights: np.ndarray, threshold: float) -> np.ndarray:
    """The first member that is sure enough, else the mix."""
    sure = members.max(axis=2) > threshold
    return np.where(sure.any(axis=0)[:, None], _pick(members, sure.argmax(axis=0)), _mix(members, weights))


def _cascade(members: np.ndarray, weights: np.ndarray, threshold: float) -> np.ndarray:
    """The first member that is sure enough, else the last."""
    sure = members.max(axis=2) > threshold
    sure[-1] = True
    return _pick(members, sure.argmax(axis=0))


RULES: dict[str, Rule] = {
    "soft": _mix,
    "voting": _voting,
    "confidence": _confidence,
    "weighted": _mix,
    "dynamic": _dynamic,
    "threshold": _threshold,
    "cascade": _cascade,
}
# The primary's default share; the other members split the rest.
_PRIMARY_SHARE = {"weighted": 0.7, "dynamic": 0.8, "threshold": 0.7}


def check_multi_label_rule(strategy: str) -> None:
    """The other rules turn on each member's one best label."""
    if strategy not in ("soft", "weighted", "fitted", "stacked"):
        raise DravidaError(
            f'`strategy="{strategy}"` picks one label. For multi-label, use soft, weighted, fitted or stacked.'
        )


def member_weights(strategy: str, count: int, weights: Sequence[float] | None = None) -> np.ndarray:
    """The given weights scaled to sum to one, or the rule's own."""
    if strategy not in RULES:
        raise unknown("strategy", strategy, RULES)
    if weights is None:
        primary = _PRIMARY_SHARE.get(strategy, 1 / count) if count > 1 else 1.0
        weights = [primary] + [(1 - primary) / max(1, count - 1)] * (count - 1)
    values = np.array(weights, float)
    if len(values) != count or not np.isfinite(values).all() or (values < 0).any() or not values.any():
        raise DravidaError(f"Give {count} weights, none negative and not all zero; got {list(weights)}.")
    return values / values.sum()
