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
labels:
  where: Died, or left for a hospice
  readmitted is <30: Readmission within 30 days
  age: {name: Age, unit: years}
  payer_code: Payer
  admission_type_id:
    name: Type of admission
    levels: {1: Emergency, 2: Urgent, 3: Elective, 4: Newborn, 5: Not available, 6: Not recorded,
             7: Trauma centre, 8: Not mapped}
  admission_source_id:
    name: Admitted from
    levels: {1: A physician, 2: A clinic, 3: An HMO, 4: A hospital, 5: Skilled nursing,
             6: Another facility, 7: The emergency room, 9: Not available, 17: Not recorded,
             20: Not mapped}
  discharge_disposition_id:
    name: Discharged to
    levels: {1: Home, 2: A short-term hospital, 3: Skilled nursing, 4: Intermediate care,
             5: Another institution, 6: Home with care, 7: Left against advice, 18: Not recorded,
             22: Rehabilitation, 23: A long-term hospital, 25: Not mapped, 28: A psychiatric hospital}
  time_in_hospital: {name: Length of stay, unit: days}
  num_lab_procedures: Laboratory tests
  num_procedures: Other procedures
  num_medications: Medications
  number_diagnoses: Diagnoses
  number_outpatient: Outpatient visits in the year before
  number_emergency: Emergency visits in the year before
  number_inpatient: Admissions in the year before
  A1Cresult: {name: HbA1c, levels: {None: Not tested, Norm: Normal}}
  diabetesMed: Any drug for diabetes
