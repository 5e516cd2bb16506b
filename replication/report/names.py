"""What models and metrics are called on a page."""

_MODELS = {
    "adaboost": "AdaBoost",
    "forest_with_smote": "forest with SMOTE",
    "aft": "AFT regression",
    "aft_splines": "AFT regression with splines",
    "static_aft": "static AFT regression",
    "daily_aft": "daily AFT regressions",
    "lstm": "LSTM",
    "true_days": "true expectation (the ceiling)",
    "logistic": "logistic regression",
    "logistic_splines": "logistic regression with splines",
    "naive_bayes": "naive Bayes",
    "svm": "support vector machine",
    "true_risk": "true risk (the ceiling)",
    "xgboost": "XGBoost",
}
_METRICS = {
    "auprc": "AUPRC",
    "auroc": "AUROC",
    "brier": "Brier score",
    "census_mae": "MAE, patients",
    "chance_over_beds": "forecast chance of too few beds",
    "share_over_beds": "share of days with too few",
    "coverage_90": "coverage of the 90% band",
    "mae": "MAE",
    "r2": "R²",
    "rmse": "RMSE",
    "rmsle": "RMSLE",
    "observed_to_expected": "observed ÷ expected",
    "f1": "F1 of the event",
    "f1_macro": "macro F1",
}


def model_name(model: str) -> str:
    return _MODELS.get(model, model.replace("_", " "))


def metric_name(metric: str) -> str:
    if metric.endswith("_difference"):
        return f"difference in {metric_name(metric.removesuffix('_difference'))}"
    return _METRICS.get(metric, metric.replace("_", " "))
