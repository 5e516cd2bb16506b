"""Freezes R's answers in tests/reference.json, so that the tests need no R."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.forest import stays
from benchmarks.peers import in_r
from benchmarks.regression import events
from replication.models.logistic import log_odds
from replication.models.terms import place_knots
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


REGRESSION = """
packages <- c("glmnet", "MASS", "mice", "mitml", "rms", "pROC", "pmsampsize")
for (package in packages) suppressMessages(library(package, character.only = TRUE))
x <- as.matrix(numbers[, -1])
lasso <- cv.glmnet(x, numbers$y, family = "binomial", foldid = folds$fold, control = list(thresh = 1e-11))
full <- glm(y ~ ., binomial, factors)
steps <- list(stepAIC(full, trace = 0, direction = "both"),
              stepAIC(glm(y ~ 1, binomial, factors), formula(full), direction = "both", trace = 0))
fits <- as.mira(lapply(split(imputed, imputed$set), function(d) glm(y ~ x0 + x1 + x2, binomial, d)))
nulls <- as.mira(lapply(split(imputed, imputed$set), function(d) glm(y ~ x0, binomial, d)))
pooled <- summary(pool(fits, dfcom = 1e12), conf.int = TRUE)
completed <- mice(gappy, m = 300, printFlag = FALSE, seed = 1)
by_mice <- summary(pool(with(completed, glm(y ~ x0 + x1 + x2 + level, binomial))))
linear <- qlogis(risks$risk)
smooth <- lrm(risks$y ~ rcs(linear, knots$knot))
size <- function(...) pmsampsize(...)$sample_size
result <- list(
  versions = versions("base", packages),
  penalty = lasso$lambda.min, lasso = as.vector(coef(lasso, s = "lambda.min")),
  lasso_deviance = min(lasso$cvm), lasso_error = lasso$cvsd[lasso$index[1]],
  step_terms = lapply(steps, function(s) attr(terms(s), "term.labels")), step_aic = sapply(steps, AIC),
  pooled = pooled$estimate, pooled_low = pooled$`2.5 %`, pooled_high = pooled$`97.5 %`,
  joint_p = mitml::testModels(fits$analyses, nulls$analyses, method = "D1")$test[1, 4],
  mice_terms = as.character(by_mice$term), mice = by_mice$estimate, mice_error = by_mice$std.error,
  spline = Hmisc::rcspline.eval(c(-3, -1, 0.5, 2), knots$knot, inclx = TRUE),
  knots = Hmisc::rcspline.eval(linear, nk = 4, knots.only = TRUE),
  ici = mean(abs(plogis(smooth$linear.predictors) - risks$risk)),
  slope = unname(val.prob(risks$risk, risks$y, pl = FALSE)["Slope"]),
  auroc = as.vector(ci.auc(roc(risks$y, risks$risk, quiet = TRUE))),
  riley_event = c(size("b", csrsquared = 0.08, parameters = 24, prevalence = 0.174),
                  size("b", csrsquared = 0.4, parameters = 30, prevalence = 0.3),
                  size("b", csrsquared = 0.3, parameters = 3, prevalence = 0.5)),
  riley_auroc = pmsampsize("b", cstatistic = 0.75, parameters = 20, prevalence = 0.12)$rsquared,
  riley_number = c(size("c", rsquared = 0.2, parameters = 25, intercept = 2, sd = 0.6),
                   size("c", rsquared = 0.7, parameters = 8, intercept = 2, sd = 0.6))
)
"""


VALIDATION = """
packages <- c("rms", "pROC", "sandwich")
for (package in packages) suppressMessages(library(package, character.only = TRUE))
checks <- function(p, y) {
  inner <- p > 0 & p < 1
  roc <- roc(y, p, quiet = TRUE)
  in_the_large <- glm(y[inner] ~ 1, binomial, offset = qlogis(p[inner]))
  line <- glm(y[inner] ~ qlogis(p[inner]), binomial)
  by_rms <- suppressWarnings(val.prob(p, y, pl = FALSE))
  c(as.list(by_rms[c("C (ROC)", "Brier", "Intercept", "Slope", "Eavg")]),
    auroc = as.vector(auc(roc)), auroc_error = sqrt(var(roc)), in_the_large = unname(coef(in_the_large)),
    slope_error = sqrt(sandwich(line)[2, 2]))
}
paired <- function(d) {
  test <- roc.test(roc(d$y, d$second, quiet = TRUE), roc(d$y, d$first, quiet = TRUE))
  list(first = checks(d$first, d$y), second = checks(d$second, d$y), difference = as.vector(test$conf.int))
}
result <- list(versions = versions("base", packages), made_up = paired(made_up), support2 = paired(support2))
"""


def made_up_risks() -> pd.DataFrame:
    """The second risk is in tenths, and so has ties, zeros and ones."""
    rng = np.random.default_rng(8)
    truth = rng.normal(-1, 1.3, 1500)
    first, second = expit(1.4 * truth + rng.normal(0.6, [[0.5], [1.5]], (2, 1500)))
    y = rng.binomial(1, expit(truth))
    return pd.DataFrame({"y": y, "first": first, "second": second.round(1)})


def support2_risks(open_data: Path) -> pd.DataFrame:
    """Death within six months, by SUPPORT's model and by the physicians."""
    patients = pd.read_csv(open_data / "support2" / "support2.csv.gz")
    died = (patients["death"] == 1) & (patients["d.time"] <= 180)
    risks = {"first": 1 - patients["surv6m"], "second": 1 - patients["prg6m"]}
    return pd.DataFrame({"y": died.astype(int), **risks}).dropna()


def regression_tables() -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(5)
    numbers, factors = events(2000, 12, seed=6), events(2000, 10, seed=7, factors=3)
    small = numbers[["y", "x0", "x1", "x2"]].head(400)
    gappy = small.assign(
        level=pd.cut(small["x0"] + rng.normal(size=400), [-9, -0.7, 0.7, 9], labels=[*"abc"])
    )
    for name in ("x1", "x2", "level"):
        gappy[name] = gappy[name].mask(rng.random(400) < expit(small["x0"] - 1.2))
    risk = expit(numbers["x0"] - 1)
    return {
        "numbers": numbers,
        "folds": pd.DataFrame({"fold": np.arange(2000) % 10 + 1}),
        "factors": factors,
        "imputed": pd.concat(
            small.assign(set=m, x1=small["x1"] + rng.normal(0, 0.8, 400)) for m in range(5)
        ),
        "gappy": gappy,
        "risks": pd.DataFrame({"y": numbers["y"], "risk": risk}),
        "knots": pd.DataFrame({"knot": place_knots(log_odds(risk), 4)}),
    }


def survival_tables() -> dict[str, pd.DataFrame]:
    few = stays(400, seed=2, censored=True)
    return {
        "few": few.assign(cause=few["event"] * (1 + np.arange(400) % 3 // 2)),
        "whole": stays(1500, seed=3),
        "censored": stays(1500, seed=3, censored=True),
        "test": stays(200, seed=4),
    }


def main() -> None:
    """Freezes the parts that the command line names, or all. OPEN_DATA must have support2."""
    path = ROOT / "tests" / "reference.json"
    parts = {
        "survival": lambda: in_r(SURVIVAL, **survival_tables()),
        "regression": lambda: in_r(REGRESSION, **regression_tables()),
        "validation": lambda: in_r(
            VALIDATION,
            made_up=made_up_risks(),
            support2=support2_risks(Path(os.environ["OPEN_DATA"])),
        ),
    }
    frozen = json.loads(path.read_text()) | {part: parts[part]() for part in sys.argv[1:] or parts}
    lines = [
        f' "{part}": {{\n'
        + ",\n".join(f'  "{k}": {json.dumps(v)}' for k, v in values.items())
        + "\n }"
        for part, values in frozen.items()
    ]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
