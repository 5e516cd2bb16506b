"""The compiled core of the survival forest.

Rows arrive sorted by time, with each variable binned to a byte. A node keeps its rows in that
order, so one pass gives each row's observed and expected events. Sums are kept in integers, which
makes a tree the same on every processor.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from replication.compiling import compiled

MISSING = 255
LEAF = -1
# Expected events are fixed-point integers, in which _ONE stands for one event.
_ONE = 1 << 24
# A tally is two counts in one integer, so that one addition updates both: events in the upper 32
# bits, and rows in the lower 32, which _LOW picks out.
_LOW = (1 << 32) - 1
# In a smaller node, the balanced statistic gathers censored stays into leaves, which run long.
_FEWEST_TO_BALANCE = 100


class Trees(NamedTuple):
    """Trees laid end to end.

    Attributes:
        nodes: variable, cut, missing_goes_left, left child (the right one follows it).
            A leaf has LEAF, the start and the end of its stretch of `rows`, and 0.
        rows: The sampled rows, leaf by leaf. Positions count from the tree's own start.
        mass: Each row's share of its leaf's Kaplan-Meier estimate.
    """

    nodes: np.ndarray
    rows: np.ndarray
    mass: np.ndarray
    node_starts: np.ndarray
    row_starts: np.ndarray


@compiled(nogil=True)
def grow(
    bins: np.ndarray, time: np.ndarray, ended: np.ndarray, weight: np.ndarray,
    n_candidates: int, n_cuts: int, min_leaf: int, max_depth: int, balanced: bool, seed: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:  # fmt: skip
    """One tree's nodes, rows and mass. `bins` is variables × rows; `weight` is each row's draws."""
    np.random.seed(seed)  # noqa: NPY002 (numba's own generator, one to a thread)
    rows = np.flatnonzero(weight).astype(np.int32)
    spare, mass = np.empty_like(rows), np.empty(len(rows), np.float32)
    nodes = np.zeros((2 * len(rows), 4), np.int32)
    sums, histogram = np.empty((len(rows), 2), np.int64), np.zeros((256, 2), np.int64)
    occupied, variables = np.zeros(4, np.uint64), np.arange(len(bins))

    n_nodes, waiting = 1, [(0, 0, len(rows), 0)]
    while waiting:
        node, start, end, depth = waiting.pop()
        own = rows[start:end]
        expected, tally = _expected_events(own, time, ended, weight, sums)
        best, variable, cut, missing_left = 0.0, LEAF, 0, False
        if (tally & _LOW) >= 2 * min_leaf and depth < max_depth and time[own[0]] < time[own[-1]]:
            # Variables are drawn without replacement, and past n_candidates if none can split.
            for drawn in range(len(variables)):
                if drawn >= n_candidates and variable != LEAF:
                    break
                pick = drawn + int(np.random.random() * (len(variables) - drawn))  # noqa: NPY002
                variables[drawn], variables[pick] = variables[pick], variables[drawn]
                distinct = _fill(bins[variables[drawn]], own, sums, histogram, occupied)
                found = _best_cut(
                    histogram, occupied, distinct, n_cuts, expected, tally, min_leaf, balanced
                )
                if found[0] > best:
                    best, cut, missing_left = found
                    variable = variables[drawn]
        if variable == LEAF:
            _kaplan_meier(own, time, ended, weight, tally & _LOW, mass[start:end])
            nodes[node] = LEAF, start, end, 0
        else:
            middle = start + _partition(own, bins[variable], cut, missing_left, spare)
            nodes[node] = variable, cut, np.int64(missing_left), n_nodes
            waiting.append((n_nodes + 1, middle, end, depth + 1))
            waiting.append((n_nodes, start, middle, depth + 1))
            n_nodes += 2
    return nodes[:n_nodes].copy(), rows, mass


@njit(inline="always")
def _tied(
    own: np.ndarray, first: int, time: np.ndarray, ended: np.ndarray, weight: np.ndarray
) -> tuple[int, int, int]:
    """Where the rows that share `first`'s time stop, their events and their number."""
    stop, events, size = first, 0, 0
    while stop < len(own) and time[own[stop]] == time[own[first]]:
        events += weight[own[stop]] * ended[own[stop]]
        size += weight[own[stop]]
        stop += 1
    return stop, events, size


@njit(inline="always")
def _expected_events(
    own: np.ndarray, time: np.ndarray, ended: np.ndarray, weight: np.ndarray, sums: np.ndarray
) -> tuple[int, int]:
    """Fills `sums` with each row's expected events (Nelson-Aalen) and tally, and totals them."""
    at_risk = 0
    for row in own:
        at_risk += weight[row]
    first, hazard, expected, tally = 0, 0, 0, 0
    while first < len(own):
        stop, events, size = _tied(own, first, time, ended, weight)
        hazard += int(events * _ONE / at_risk)
        for i in range(first, stop):
            copies = np.int64(weight[own[i]])
            sums[i, 0] = copies * hazard
            sums[i, 1] = ((copies * ended[own[i]]) << 32) + copies
        expected += size * hazard
        tally += (events << 32) + size
        first, at_risk = stop, at_risk - size
    return expected, tally


@njit(inline="always")
def _fill(
    column: np.ndarray,
    own: np.ndarray,
    sums: np.ndarray,
    histogram: np.ndarray,
    occupied: np.ndarray,
) -> int:
    """Adds the rows to their bins, sets a bit of `occupied` for each bin in use, and counts those."""
    distinct = 0
    for i in range(len(own)):
        b = column[np.uint32(own[i])]
        distinct += histogram[b, 1] == 0
        histogram[b, 0] += sums[i, 0]
        histogram[b, 1] += sums[i, 1]
        occupied[b >> 6] |= np.uint64(1) << np.uint64(b & 63)
    return distinct


@njit(inline="always")
def _best_cut(
    histogram: np.ndarray, occupied: np.ndarray, distinct: int, n_cuts: int,
    expected: int, tally: int, min_leaf: int, balanced: bool,
) -> tuple[float, int, bool]:  # fmt: skip
    """The best of up to `n_cuts` cuts, evenly spaced from a random start. Empties the histogram."""
    missing_expected, missing_tally = histogram[MISSING, 0], histogram[MISSING, 1]
    stride = max(1.0, (distinct - 1) / n_cuts)
    due = stride * np.random.random() if stride > 1 else 0.0  # noqa: NPY002
    best, cut, missing_left = 0.0, 0, False
    left_expected, left_tally, passed = 0, 0, 0
    for word in range(4):
        bits, occupied[word] = occupied[word], 0
        while bits:
            b = 64 * word + np.int64(trailing_zeros(bits))  # type: ignore[call-arg]
            bits &= bits - np.uint64(1)
            left_expected += histogram[b, 0]
            left_tally += histogram[b, 1]
            histogram[b, 0] = histogram[b, 1] = 0
            passed += 1
            # The last cut sets missing values against all others, and is always tried.
            if passed == distinct or (passed <= due and left_tally + missing_tally != tally):
                continue
            due += stride
            score = _log_rank(left_expected, left_tally, expected, tally, min_leaf, balanced)
            if score > best:
                # If no training row here lacks the value, a new row that does joins the larger side.
                follows = missing_tally == 0 and 2 * (left_tally & _LOW) > (tally & _LOW)
                best, cut, missing_left = score, b, follows
            if missing_tally:
                joined = left_expected + missing_expected, left_tally + missing_tally
                score = _log_rank(joined[0], joined[1], expected, tally, min_leaf, balanced)
                if score > best:
                    best, cut, missing_left = score, b, True
    return best, cut, missing_left


@njit(inline="always", error_model="numpy")
def _log_rank(
    left_expected: int, left_tally: int, expected: int, tally: int, min_leaf: int, balanced: bool
) -> float:
    """The log-rank statistic in its Poisson form, (O - E)² / (E_left × E_right), up to a constant.

    Long stays pile up expected events, so that form overstates their variance, and seldom splits
    them off. If `balanced`, it divides by the geometric mean of that product and the sides' sizes'.
    """
    size = left_tally & _LOW
    spread = float(left_expected) * float(expected - left_expected)
    if size < min_leaf or (tally & _LOW) - size < min_leaf or spread == 0:
        return 0.0
    if balanced and (tally & _LOW) >= _FEWEST_TO_BALANCE:
        spread = np.sqrt(spread * float(size) * float((tally & _LOW) - size))
    excess = float((left_tally >> 32) * _ONE - left_expected)
    return excess * excess / spread


@njit(inline="always")
def _goes_left(b: int, cut: int, missing_left: bool) -> bool:
    return (b <= cut) | ((b == MISSING) & missing_left)


@njit(inline="always")
def _partition(
    own: np.ndarray, column: np.ndarray, cut: int, missing_left: bool, spare: np.ndarray
) -> int:
    """Moves the left child's rows to the front, each side still in order of time."""
    left = 0
    for i in range(len(own)):
        own[left] = spare[i - left] = row = own[i]
        left += _goes_left(column[row], cut, missing_left)
    for i in range(left, len(own)):
        own[i] = spare[i - left]
    return left


@njit(inline="always")
def _kaplan_meier(
    own: np.ndarray,
    time: np.ndarray,
    ended: np.ndarray,
    weight: np.ndarray,
    at_risk: int,
    mass: np.ndarray,
) -> None:
    """Fills `mass` with each row's drop in the leaf's curve. The last rows keep what is left of it."""
    first, survival = 0, 1.0
    while first < len(own):
        stop, events, size = _tied(own, first, time, ended, weight)
        for i in range(first, stop):
            keeps = ended[own[i]] or stop == len(own)
            mass[i] = survival * weight[own[i]] / at_risk if keeps else 0.0
        survival *= 1 - events / at_risk
        first, at_risk = stop, at_risk - size


@compiled(nogil=True)
def leaf_mass(
    trees: Trees, bins: np.ndarray, slot: np.ndarray, n_slots: int, skip: np.ndarray
) -> np.ndarray:
    """For each row of `bins` (rows × variables), its leaves' mass by the training rows' `slot`.

    `skip` (trees × rows, or empty) marks the trees that a row must not use.
    """
    total = np.zeros((len(bins), n_slots))
    for tree in range(len(trees.node_starts) - 1):
        nodes, offset = trees.nodes[trees.node_starts[tree] :], trees.row_starts[tree]
        for i in range(len(bins)):
            if len(skip) and skip[tree, i]:
                continue
            node = np.uint32(0)
            while nodes[node, 0] != LEAF:
                left = _goes_left(
                    bins[i, np.uint32(nodes[node, 0])], nodes[node, 1], nodes[node, 2] == 1
                )
                node = np.uint32(nodes[node, 3] + 1 - left)
            for position in range(offset + nodes[node, 1], offset + nodes[node, 2]):
                total[i, slot[trees.rows[position]]] += trees.mass[position]
    return total


@compiled(nogil=True)
def product_limit(mass: np.ndarray) -> np.ndarray:
    """From mass (rows × times × censored, first cause, other causes) to survival and incidence.

    Mass left on a censored row moves to the row's later times, as Kaplan and Meier move it.
    """
    curves = np.empty((2, mass.shape[0], mass.shape[1]))
    for i in range(mass.shape[0]):
        at_risk = mass[i].sum()
        least = 1e-9 * at_risk
        survival, incidence = (1.0, 0.0) if at_risk else (np.nan, np.nan)
        for t in range(mass.shape[1]):
            if at_risk > least:
                incidence += survival * mass[i, t, 1] / at_risk
                survival *= max(0.0, 1 - (mass[i, t, 1] + mass[i, t, 2]) / at_risk)
                at_risk -= mass[i, t, 0] + mass[i, t, 1] + mass[i, t, 2]
            curves[0, i, t], curves[1, i, t] = survival, incidence
    return curves
