outcome:
  column: day30
site: regl
subgroups: [sex, miloc]
predictors:
  - age
  - sex
  - height
  - weight
  - pulse
  - sysbp
  - Killip
  - miloc
  - ste
  - pmi
  - dia
  - smk
  - tx
labels:
  day30: Death within 30 days
  regl: Region
  age: {name: Age, unit: years}
  sex: {levels: {female: Female, male: Male}}
  height: {unit: cm}
  weight: {unit: kg}
  pulse: {name: Heart rate, unit: beats/min}
  sysbp: {name: Systolic pressure, unit: mmHg}
  Killip: Killip class
  miloc: Site of infarction
  ste: Leads with ST elevation
  pmi: Previous infarction
  dia: Diabetes
  smk: Smoking
  tx: {name: Treatment, levels: {SK: Streptokinase, tPA: Alteplase, SK+tPA: Both}}
