# The columns are those of extracts/open_tables.py. A case with no release is followed to its last event.
stay: stay
day: day
ending: {column: ending, home: [released], not_yet: [lost]}
predictors:
  [Age, intensive_care, InfectionSuspected, DisfuncOrg, Hypotensie, Hypoxie, Oligurie,
   SIRSCritHeartRate, SIRSCritLeucos, SIRSCritTachypnea, SIRSCritTemperature, CRP, Leucocytes,
   LacticAcid]
labels:
  Age: {unit: years}
  InfectionSuspected: Infection suspected
  DisfuncOrg: Organ dysfunction
  Hypotensie: Hypotension
  Hypoxie: Hypoxia
  Oligurie: Oliguria
  SIRSCritHeartRate: Heart rate meets the SIRS criterion
  SIRSCritLeucos: White cells meet the SIRS criterion
  SIRSCritTachypnea: Breathing meets the SIRS criterion
  SIRSCritTemperature: Temperature meets the SIRS criterion
  CRP: C-reactive protein
  Leucocytes: White cells
  LacticAcid: Lactate
