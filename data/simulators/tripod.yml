# The truth, all of it assumed. An effect is in log odds: a slope, a value for each level, or
# [slope, curvature, centre] for a parabola. A variable without one is noise.

patients: 12000
missing: {albumin: 0.3, haematocrit: 0.1, bmi: 0.05, asa_class: 0.08, smoker: 0.1, sodium: 0.12}

outcomes:
  adverse_event:
    rate: 0.13
    effects:
      age: [0.015, 0.0006, 55]
      bmi: [0.0, 0.005, 28]
      albumin: -0.7
      haematocrit: -0.03
      planned_hours: 0.25
      asa_class: {I: -0.3, III: 0.35, IV: 0.8}
      procedure: {Fusion: 0.3, Craniotomy: 0.6, Shunt: 0.4}
      emergency: 0.7
      diabetes: 0.25
      smoker: 0.2
  stay_days > 5:
    rate: 0.25
    effects:
      age: [0.02, 0.0004, 55]
      bmi: [0.0, 0.002, 28]
      albumin: -0.5
      planned_hours: 0.4
      asa_class: {I: -0.2, III: 0.3, IV: 0.7}
      procedure: {Fusion: 0.5, Craniotomy: 0.8, Shunt: 0.2}
      emergency: 1.1
      female: 0.2

# Another registry, with more events and weaker effects: there is something to recalibrate.
external: {patients: 3000, rate: 1.4, slope: 0.8}
