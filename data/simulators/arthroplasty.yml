# Everything here is assumed: the paper gives no correlations and no odds ratios. The five factors
# that it names from the earlier regression have the largest effects. We knew which variables
# the paper calls important, but fitted nothing to their shares.
# Effects are log odds, all multiplied by the fitted `signal` in arthroplasty.json.

effects:
  age_per_decade: 0.15
  age_per_decade_over_70: 0.45
  bmi_per_5_from_26: 0.12

# Keys other than `effect` say how strongly a flag goes with age, BMI, frailty or an earlier flag.
flags:
  female: {effect: 0.25, age: 0.1}
  walking_aid: {effect: 0.65, age: 0.45, frailty: 0.5, bmi: 0.15}
  living_alone: {effect: 0.35, age: 0.35, female: 0.5}
  institution: {effect: 0.1, age: 0.5, frailty: 0.5}
  smoking: {effect: 0.1, age: -0.25}
  alcohol: {effect: 0.0, female: -0.7}
  knee: {effect: 0.3, bmi: 0.35}
  psychiatric_disease: {effect: 0.45, frailty: 0.25, female: 0.3}
  cardiac_disease: {effect: 0.15, age: 0.35, frailty: 0.5}
  pulmonary_disease: {effect: 0.4, frailty: 0.3, smoking: 0.4}
  hypertension: {effect: 0.05, age: 0.45, bmi: 0.35, frailty: 0.3}
  diabetes_no_insulin: {effect: 0.1, bmi: 0.4, hypertension: 0.5}
  diabetes_insulin: {effect: 0.35, bmi: 0.35, frailty: 0.3}
  anticoagulants: {effect: 0.45, age: 0.35, cardiac_disease: 1.1}
  anaemia: {effect: 0.4, age: 0.25, frailty: 0.35}
  hypercholesterolaemia: {effect: 0.0, hypertension: 0.7, cardiac_disease: 0.5, diabetes_no_insulin: 0.8}
  previous_stroke: {effect: 0.2, age: 0.25, frailty: 0.4}
  previous_thromboembolism: {effect: 0.1, anticoagulants: 0.7}
  cancer: {effect: 0.15, age: 0.15}
  kidney_disease: {effect: 0.3, frailty: 0.4}

hospitals:
  A: {share: 0.18, effect: -0.15}
  B: {share: 0.15, effect: 0.3}
  C: {share: 0.13, effect: -0.6}
  D: {share: 0.12, effect: 0.0}
  E: {share: 0.11, effect: 0.6}
  F: {share: 0.10, effect: -0.3}
  G: {share: 0.08, effect: 0.15}
  H: {share: 0.07, effect: -0.45}
  I: {share: 0.06, effect: 0.45}
