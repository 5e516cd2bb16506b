# Left out: transfusion, which comes later; pulmonary oedema, which the authors treat as missing in
# Africa; and lactate and creatinine, which four patients in five lack.
outcome: {column: outcome}
predictors:
  [AgeInYear, coma, shock, convulsions, HCT, LPAR_pct, BD, bicarbonate, rr, BUN, hypoglycaemia,
   drug_class, continent]
labels:
  outcome: Death
  AgeInYear: {name: Age, unit: years}
  HCT: {name: Haematocrit, unit: "%"}
  LPAR_pct: Parasitaemia, as log₁₀ of the percentage
  BD: {name: Base deficit, unit: mmol/L}
  bicarbonate: {unit: mmol/L}
  rr: {name: Respiratory rate, unit: breaths/min}
  BUN: Blood urea nitrogen
  drug_class: Drug
