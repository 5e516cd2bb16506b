# Codes are ICD-9-CM. The destination, the DRG and later procedures are known only after the stay.
missing: [not_stated, not stated]
derive:
  hypertension: regexp_matches(other_diagnoses, ' (40[1-5])')
  diabetes: regexp_matches(other_diagnoses, ' (250)')
  obesity: regexp_matches(other_diagnoses, ' (2780)')
  lung_disease: regexp_matches(other_diagnoses, ' (49[0-6])')
  kidney_disease: regexp_matches(other_diagnoses, ' (585)')
  coronary_disease: regexp_matches(other_diagnoses, ' (412|414)')
  tobacco: regexp_matches(other_diagnoses, ' (3051|V1582)')
outcome: {column: care_days}
predictors:
  [age, hypertension, diabetes, obesity, lung_disease, kidney_disease, coronary_disease, tobacco,
   sex, race, region, n_beds, hospital_ownership, payor_primary, marital_status, adm_type,
   diagnosis_group, pc01]
categorical: [diagnosis_group, pc01]
labels:
  care_days: {name: Stay, unit: days}
  age: {name: Age, unit: years}
  tobacco: Tobacco, now or earlier
  sex: {levels: {female: Female, male: Male}}
  race: Race
  region: Region
  n_beds: Beds in the hospital
  hospital_ownership: Owner of the hospital
  payor_primary: Payer
  adm_type: Type of admission
  diagnosis_group: Main diagnosis, by ICD-9-CM category
  pc01: Main procedure, by ICD-9-CM code
