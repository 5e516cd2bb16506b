"""An off-the-shelf LSTM that reads a stay day by day. It needs the optional extra `lstm`."""

from importlib.util import find_spec
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from replication.models.design import Design

_BATCH_DAYS = 1024


class StayLSTM(RegressorMixin, BaseEstimator):
    """Predicts the days left. Rows are whole stays in order, each starting where `day` is 0."""

    def __init__(self, hidden: int = 64, epochs: int = 20, random_state: int = 0) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.random_state = random_state

    @staticmethod
    def available() -> bool:
        return find_spec("torch") is not None

    def fit(self, X: pd.DataFrame, days: ArrayLike) -> Self:
        import torch

        torch.set_num_threads(1)
        torch.manual_seed(self.random_state)
        self.design_ = Design(sparse_above=np.inf).fit(X)
        inputs, days = self._inputs(X), np.asarray(days, np.float32)
        self.unit_ = float(days.std())
        target = torch.tensor(days / self.unit_)
        self.lstm_ = torch.nn.LSTM(inputs.shape[1], self.hidden, batch_first=True)
        self.head_ = torch.nn.Linear(self.hidden, 1)
        weights = [*self.lstm_.parameters(), *self.head_.parameters()]
        batches, rng = _batches(X["day"].to_numpy()), np.random.default_rng(self.random_state)
        optimiser = torch.optim.AdamW(weights, lr=3e-3, weight_decay=0.1)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, self.epochs * len(batches))
        for _ in range(self.epochs):
            for position in rng.permutation(len(batches)):
                rows = batches[position]
                error = self._forward(inputs, rows) - target[rows[rows >= 0]]
                optimiser.zero_grad()
                (error.square().sum() / _BATCH_DAYS).backward()
                torch.nn.utils.clip_grad_norm_(weights, 1.0)
                optimiser.step()
                schedule.step()
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        inputs, predicted = self._inputs(X), np.empty(len(X))
        for rows in _batches(X["day"].to_numpy()):
            predicted[rows[rows >= 0]] = self._forward(inputs, rows).detach().numpy()
        return (predicted * self.unit_).clip(0)

    def _inputs(self, X: pd.DataFrame) -> Any:
        import torch

        return torch.tensor(self.design_.transform(X), dtype=torch.float32).clamp(-6, 6)

    def _forward(self, inputs: Any, rows: np.ndarray) -> Any:
        # Padding comes after a stay's last day, so it cannot reach any prediction that is kept.
        return self.head_(self.lstm_(inputs[rows])[0])[..., 0][rows >= 0]


def _batches(day: np.ndarray) -> list[np.ndarray]:
    """Row numbers, stays × days and padded with -1, with stays of like length together."""
    starts = np.flatnonzero(day == 0)
    lengths = np.diff(starts, append=len(day))
    order = lengths.argsort(kind="stable")
    batch = lengths[order].cumsum() // _BATCH_DAYS
    batches = []
    for stays in np.split(order, np.flatnonzero(np.diff(batch)) + 1):
        steps = np.arange(lengths[stays].max())
        batches.append(np.where(steps < lengths[stays, None], starts[stays, None] + steps, -1))
    return batches
