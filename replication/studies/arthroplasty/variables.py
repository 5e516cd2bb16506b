"""The study's own columns."""

from replication.extracts.mapping import Mapping

PREDICTORS = {
    "age": "Age",
    "bmi": "Body mass index",
    "female": "Female",
    "walking_aid": "Walking aid",
    "living_alone": "Living alone",
    "institution": "Living in an institution",
    "smoking": "Smoking",
    "alcohol": "Alcohol over 24 g a day",
    "knee": "Knee, not hip",
    "psychiatric_disease": "Psychiatric disease",
    "cardiac_disease": "Cardiac disease",
    "pulmonary_disease": "Pulmonary disease",
    "hypertension": "Hypertension",
    "diabetes_no_insulin": "Diabetes, without insulin",
    "diabetes_insulin": "Diabetes, on insulin",
    "anticoagulants": "Anticoagulants",
    "anaemia": "Anaemia",
    "hypercholesterolaemia": "Hypercholesterolaemia",
    "previous_stroke": "Previous stroke",
    "previous_thromboembolism": "Previous thromboembolism",
    "cancer": "Cancer",
    "kidney_disease": "Kidney disease",
    "hospital": "Hospital",
}
LABELS = PREDICTORS | {"stay_days > 2": "Stay over 2 days"}

MAPPING = Mapping.model_validate(
    {
        "outcome": {"column": "stay_days", "above": 2},
        "predictors": list(PREDICTORS),
        "patient": "patient_id",
        "site": "hospital",
        "date": "surgery_date",
        "subgroups": ["female", "knee"],
    }
)

# The paper groups age and BMI without saying where. These edges are ours.
GROUP_EDGES: dict[str, list[float]] = {
    "age": [50, 60, 65, 70, 75, 80, 85],
    "bmi": [18.5, 25, 30, 35, 40],
}
