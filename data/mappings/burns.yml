outcome: {column: death, positive: Dead}
site: facility
predictors: [age, tbsa, gender, race, inh_inj, flame]
labels:
  death is Dead: Death in hospital
  age: {name: Age, unit: years}
  tbsa: {name: Surface burned, unit: "%"}
  inh_inj: Inhalation injury
  flame: Burned by flame
