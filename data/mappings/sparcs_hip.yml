# Charges, costs, disposition and APR severity are known only after the stay, so none is used.
where: age_group != '0 to 17'
outcome:
  column: length_of_stay
  above: 2
site: facility_id
predictors:
  - age_group
  - gender
  - race
  - ethnicity
  - ccs_diagnosis_description
  - facility_id
subgroups: [gender, age_group, race]
labels:
  where: Under 18 years old
  length_of_stay: {name: Stay, unit: days}
  age_group: {name: Age, unit: years}
  gender: {levels: {F: Female, M: Male}}
  ccs_diagnosis_description: Diagnosis
  facility_id: Hospital
