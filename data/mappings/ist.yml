# Only what was recorded at randomisation is a predictor.
where: SET14D = 1
outcome: {column: ID14}
site: HOSPNUM
predictors:
  [AGE, RSBP, RDELAY, SEX, RCONSC, RSLEEP, RATRIAL, RCT, RVISINF, RHEP24, RASP3, RDEF1, RDEF2,
   RDEF3, RDEF4, RDEF5, RDEF6, RDEF7, RDEF8, STYPE, RXASP, RXHEP]
labels:
  where: Not followed to day 14
  ID14: Death within 14 days
  HOSPNUM: Hospital
  AGE: {name: Age, unit: years}
  RSBP: {name: Systolic pressure, unit: mmHg}
  RDELAY: {name: Time since the stroke, unit: hours}
  SEX: {name: Sex, levels: {F: Female, M: Male}}
  RCONSC: {name: Consciousness, levels: {F: Alert, D: Drowsy, U: Unconscious}}
  RSLEEP: Noticed on waking
  RATRIAL: Atrial fibrillation
  RCT: CT scan done
  RVISINF: Infarct visible on CT
  RHEP24: Heparin in the last day
  RASP3: Aspirin in the last three days
  RDEF1: {name: Face deficit, levels: {C: Cannot assess}}
  RDEF2: {name: Arm deficit, levels: {C: Cannot assess}}
  RDEF3: {name: Leg deficit, levels: {C: Cannot assess}}
  RDEF4: {name: Dysphasia, levels: {C: Cannot assess}}
  RDEF5: {name: Hemianopia, levels: {C: Cannot assess}}
  RDEF6: {name: Visuospatial disorder, levels: {C: Cannot assess}}
  RDEF7: {name: Brainstem or cerebellar signs, levels: {C: Cannot assess}}
  RDEF8: {name: Another deficit, levels: {C: Cannot assess}}
  STYPE:
    name: Syndrome
    levels: {TACS: Total anterior, PACS: Partial anterior, LACS: Lacunar, POCS: Posterior, OTH: Other}
  RXASP: Allocated to aspirin
  RXHEP: {name: Allocated heparin, levels: {N: None, L: Low dose, M: Medium dose, H: Medium dose in the pilot}}
