"""The final model's calibration slope on new patients, when it is fitted on 1,000 rows.

python -m benchmarks.calibration OPEN_DATA
"""

import sys
from pathlib import Path

import numpy as np

import replication as rp
from benchmarks.verdicts import population, sample_and_rest

# Where the signal is faint one sample's slope has an SD of 0.3, so ten would settle nothing.
SAMPLES = 40


def slope(source: str, folder: Path, seed: int) -> float:
    sample, others = sample_and_rest(population(source, folder), 1000, seed)
    final = rp.compare_models(sample, folds=rp.k_folds(sample, 5, seed), seed=seed).model
    return rp.score(final.tested_on(others), "calibration_slope")["value"].item()


if __name__ == "__main__":
    for source in ("gusto", "diabetes130", "support2", "vitaldb"):
        slopes = [slope(source, Path(sys.argv[1]), seed) for seed in range(SAMPLES)]
        mean, error = np.mean(slopes), np.std(slopes, ddof=1) / np.sqrt(SAMPLES)
        print(f"{source}: {mean:.2f} (SE {error:.2f}), {min(slopes):.2f} to {max(slopes):.2f}")
