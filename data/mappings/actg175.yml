# Counts after week 0, and stopping treatment, come after the prediction.
derive:
  progressed: CASE WHEN cens = 1 AND days <= 730 THEN 1 WHEN days >= 730 THEN 0 END
outcome: {column: progressed}
predictors:
  [age, wtkg, hemo, homo, drugs, karnof, oprior, z30, preanti, race, gender, symptom, cd40, cd80,
   strat, arms]
labels:
  progressed: CD4 count halved, AIDS or death within two years
  age: {name: Age, unit: years}
  wtkg: {name: Weight, unit: kg}
  hemo: Haemophilia
  homo: Homosexual activity
  drugs: Earlier injection of drugs
  karnof: Karnofsky score
  oprior: Earlier antiretrovirals other than zidovudine
  z30: Zidovudine in the last 30 days
  preanti: {name: Earlier antiretroviral therapy, unit: days}
  race: Another race than white
  gender: Male
  symptom: Symptoms
  cd40: {name: CD4 count, unit: cells/mm³}
  cd80: {name: CD8 count, unit: cells/mm³}
  strat: {name: Earlier therapy, levels: {1: None, 2: Up to a year, 3: Over a year}}
  arms:
    name: Treatment
    levels: {0: Zidovudine, 1: Zidovudine and didanosine, 2: Zidovudine and zalcitabine, 3: Didanosine}
