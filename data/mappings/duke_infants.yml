# The columns are those of extracts/open_tables.py. Only what is known at birth is a predictor.
derive:
  # The source has -2 where birth and exit fall on one day.
  days: CASE WHEN hospstay = -2 THEN 0 ELSE hospstay END
  birth_weight: bwt
  gestation_weeks: gest
  apgar_at_1_minute: apg1
  multiple_birth: twn
  transported: inout = 'transported'
outcome: {column: days}
ending: {column: dead, home: [0], otherwise: [1]}
date: born
predictors:
  [birth_weight, gestation_weeks, apgar_at_1_minute, multiple_birth, transported, sex, race,
   delivery]
# One exit is dated 1996, after the study was published.
ranges: {hospstay: [-2, 1000]}
subgroups: [sex]
labels:
  days: {name: Stay, unit: days}
  birth_weight: {unit: g}
  gestation_weeks: {name: Gestation, unit: weeks}
  apgar_at_1_minute: Apgar score at 1 minute
  transported: Born elsewhere
