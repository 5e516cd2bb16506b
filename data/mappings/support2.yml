# Only the first phase lacks all three of these. In the second, most physiology is on the wrong row.
where: coalesce(bun, glucose, urine) IS NULL
outcome:
  column: hospdead
subgroups: [sex, race]
predictors:
  - age
  - sex
  - race
  - dzgroup
  - ca
  - num.co
  - scoma
  - meanbp
  - wblc
  - hrt
  - resp
  - temp
  - pafi
  - alb
  - bili
  - crea
  - sod
  - ph
labels:
  where: In the study's second phase
  hospdead: Death in hospital
  age: {name: Age, unit: years}
  sex: {levels: {female: Female, male: Male}}
  race: {levels: {white: White, black: Black, hispanic: Hispanic, asian: Asian, other: Other}}
  dzgroup:
    name: Disease group
    levels:
      ARF/MOSF w/Sepsis: Organ failure or sepsis
      MOSF w/Malig: Organ failure with cancer
      CHF: Heart failure
      Lung Cancer: Lung cancer
      Colon Cancer: Colon cancer
  ca: {name: Cancer, levels: {no: None, yes: Not metastatic, metastatic: Metastatic}}
  num.co: Comorbidities
  scoma: Coma score
  meanbp: {name: Mean blood pressure, unit: mmHg}
  wblc: {name: White cells, unit: 10⁹/L}
  hrt: {name: Heart rate, unit: beats/min}
  resp: {name: Respiratory rate, unit: breaths/min}
  temp: {name: Temperature, unit: °C}
  pafi: {name: PaO₂/FiO₂, unit: mmHg}
  alb: {name: Albumin, unit: g/dL}
  bili: {name: Bilirubin, unit: mg/dL}
  crea: {name: Creatinine, unit: mg/dL}
  sod: {name: Sodium, unit: mmol/L}
  ph: Arterial pH
