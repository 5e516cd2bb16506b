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
