# Days count from admission to the unit. No column about discharge is a predictor.
stay: patientunitstayid
patient: uniquepid
derive:
  days_in_unit: unitdischargeoffset / 1440
  days_before_unit: -hospitaladmitoffset / 1440
outcome: {column: days_in_unit}
ending: {column: unitdischargestatus, home: [Alive]}
predictors:
  [age, gender, admissionweight, unittype, unitadmitsource, unitstaytype, days_before_unit,
   ventilated, non_invasive, treatments, vasopressor, noninvasivemean, noninvasivesystolic]
ranges: {admissionweight: [25, 300]}
subgroups: [gender]

events:
  - file: treatment.csv.gz
    stay: patientunitstayid
    time: treatmentoffset
    unit: minutes
    derive:
      ventilated: contains(treatmentstring, 'mechanical ventilation')
      non_invasive: regexp_matches(treatmentstring, 'non-invasive ventilation|CPAP')
      treatments: treatmentstring
    columns: {ventilated: any, non_invasive: any, treatments: count}
  - file: infusiondrug.csv.gz
    stay: patientunitstayid
    time: infusionoffset
    unit: minutes
    derive:
      vasopressor: regexp_matches(lower(drugname), 'epinephrine|vasopressin|dopamine|phenylephrine|levophed')
    columns: {vasopressor: any}
  - file: vitalaperiodic.csv.gz
    stay: patientunitstayid
    time: observationoffset
    unit: minutes
    columns: {noninvasivemean: mean, noninvasivesystolic: min}

labels:
  age: {name: Age, unit: years}
  admissionweight: {name: Weight on admission, unit: kg}
  unittype: Type of unit
  unitadmitsource: Admitted from
  unitstaytype: Type of stay
  days_before_unit: {name: Time in hospital before the unit, unit: days}
  ventilated: Mechanical ventilation
  non_invasive: Non-invasive ventilation
  treatments: Treatments recorded
  noninvasivemean: {name: Mean blood pressure, unit: mmHg}
  noninvasivesystolic: {name: Lowest systolic pressure, unit: mmHg}
