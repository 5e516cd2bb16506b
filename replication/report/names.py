"""What models and metrics are called on a page."""

_MODELS = {
    "adaboost": "AdaBoost",
    "forest_with_smote": "forest with SMOTE",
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
    "f1": "F1 of the event",
    "f1_macro": "macro F1",
}


def model_name(model: str) -> str:
    return _MODELS.get(model, model.replace("_", " "))


def metric_name(metric: str) -> str:
    if metric.endswith("_difference"):
        return f"difference in {metric_name(metric.removesuffix('_difference'))}"
    return _METRICS.get(metric, metric.replace("_", " "))
