"""Freezes R's answers in tests/reference.json, so that the tests need no R."""

import json

import numpy as np
import pandas as pd

from benchmarks.forest import stays
from benchmarks.peers import in_r
from replication.paths import ROOT

SURVIVAL = """
library(survival)
suppressMessages(library(randomForestSRC))
incidence <- summary(survfit(Surv(days, factor(cause)) ~ 1, few), times = c(3, 10, 30))$pstate
aft <- survreg(Surv(days + 1, event) ~ x0 + x1 + x41, few, dist = "lognormal")
expected_days <- function(train) {
  fit <- rfsrc(Surv(days, event) ~ ., train, ntree = 500, mtry = 27, nodesize = 3, nsplit = 10,
               samptype = "swr", seed = -1)
  curves <- predict(fit, test[, 1:80])
  times <- pmin(curves$time.interest, 30)
  round(as.vector(times[1] + curves$survival[, -length(times)] %*% diff(times)), 2)
}
result <- list(
  versions = versions("base", "survival", "randomForestSRC"),
  survival = incidence[, 1], incidence = incidence[, 2],
  concordance = concordance(Surv(days, event) ~ round(x0), few)$concordance,
  aft_centre = unname(predict(aft, few[1:5, ], type = "lp")), aft_scale = aft$scale,
  forest = expected_days(whole), forest_censored = expected_days(censored)
)
"""


def survival_tables() -> dict[str, pd.DataFrame]:
    few = stays(400, seed=2, censored=True)
    return {
        "few": few.assign(cause=few["event"] * (1 + np.arange(400) % 3 // 2)),
        "whole": stays(1500, seed=3),
        "censored": stays(1500, seed=3, censored=True),
        "test": stays(200, seed=4),
    }


def main() -> None:
    frozen = {"survival": in_r(SURVIVAL, **survival_tables())}
    lines = [
        f' "{part}": {{\n'
        + ",\n".join(f'  "{k}": {json.dumps(v)}' for k, v in values.items())
        + "\n }"
        for part, values in frozen.items()
    ]
    (ROOT / "tests" / "reference.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
