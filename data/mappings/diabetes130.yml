# Predicted at discharge. Those who died or left for a hospice cannot be readmitted.
where: NOT discharge_disposition_id IN (11, 13, 14, 19, 20, 21)
missing: "?"
patient: patient_nbr
outcome:
  column: readmitted
  positive: "<30"
predictors:
  - age
  - gender
  - race
  - payer_code
  - admission_type_id
  - admission_source_id
  - discharge_disposition_id
  - time_in_hospital
  - num_lab_procedures
  - num_procedures
  - num_medications
  - number_diagnoses
  - number_outpatient
  - number_emergency
  - number_inpatient
  - A1Cresult
  - insulin
  - diabetesMed
categorical:
  - admission_type_id
  - admission_source_id
  - discharge_disposition_id
subgroups: [gender, race]
