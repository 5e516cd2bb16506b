# The bands are fifth digits of ICD-9-CM codes, where 0 is "not stated".
missing: [not_stated, not stated]
derive:
  gestation_band: nullif(regexp_extract(other_diagnoses, ' 7652([1-9])', 1), '')
  weight_band: nullif(regexp_extract(other_diagnoses, ' (?:764[0-9]|765[01])([1-9])', 1), '')
  multiple: regexp_matches(dx01, '^V3[1-7]')
  caesarean: regexp_matches(dx01, '^V3[0-9]01')
outcome: {column: care_days}
predictors:
  [multiple, caesarean, gestation_band, weight_band, sex, race, region, n_beds, hospital_ownership,
   payor_primary]
labels:
  care_days: {name: Stay, unit: days}
  multiple: Multiple birth
  caesarean: Caesarean section
  gestation_band:
    name: Gestation
    unit: weeks
    levels: {1: Under 24, 2: "24", 3: 25 to 26, 4: 27 to 28, 5: 29 to 30, 6: 31 to 32, 7: 33 to 34,
             8: 35 to 36, 9: 37 or more}
  weight_band:
    name: Birth weight
    unit: g
    levels: {1: Under 500, 2: 500 to 749, 3: 750 to 999, 4: 1000 to 1249, 5: 1250 to 1499,
             6: 1500 to 1749, 7: 1750 to 1999, 8: 2000 to 2499, 9: 2500 or more}
  sex: {levels: {female: Female, male: Male}}
  race: Race
  region: Region
  n_beds: Beds in the hospital
  hospital_ownership: Owner of the hospital
  payor_primary: Payer
