"""Natural (restricted) cubic splines, in Harrell's form, so that an equation can be printed."""

import numpy as np

# Harrell, Regression Modeling Strategies, section 2.4.6.
_QUANTILES = {
    3: [0.10, 0.50, 0.90],
    4: [0.05, 0.35, 0.65, 0.95],
    5: [0.05, 0.275, 0.50, 0.725, 0.95],
}


def place_knots(values: np.ndarray, n_knots: int) -> list[float]:
    """Knots at quantiles, or none if the values are too few to bend a curve."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= n_knots:
        return []
    knots = np.unique(np.quantile(values, _QUANTILES[n_knots]))
    if len(knots) < 3:
        # A count that is mostly zero: the other values place the remaining knots.
        mode = distinct[counts.argmax()]
        knots = np.union1d([mode], np.quantile(values[values != mode], _QUANTILES[3]))
    # Rounded to about a hundredth of an SD, so that a printed equation is exact.
    knots = np.unique(knots.round(2 - int(np.floor(np.log10(values.std())))))
    return knots.tolist() if len(knots) >= 3 else []


def spline_basis(values: np.ndarray, knots: list[float]) -> np.ndarray:
    """The values, then one column for each knot but the last two. Linear beyond the outer knots."""
    if not knots:
        return values[:, None]
    t = np.array(knots)
    excess = np.maximum(values[:, None] - t, 0)
    cubes = excess * excess * excess
    tail = cubes[:, [-2]] * (t[-1] - t[:-2]) - cubes[:, [-1]] * (t[-2] - t[:-2])
    bends = (cubes[:, :-2] - tail / (t[-1] - t[-2])) / (t[-1] - t[0]) ** 2
    return np.column_stack([values, bends])
