# The columns are those of extracts/open_tables.py. A stay's last day is its last with a place for a score.
stay: stay
day: day
ending: {column: death, home: [0], otherwise: [1]}
predictors: [age, male, Charlson, sofa]
subgroups: [male]
labels:
  age: {name: Age, unit: years}
  Charlson: Charlson index
  sofa: SOFA score
