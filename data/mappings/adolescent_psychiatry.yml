# The placement is decided at discharge.
outcome: {column: los}
predictors: [age, behav, race, gender, neuro, emot, danger, elope, custd, viol]
labels:
  los: {name: Stay, unit: days}
  age: {name: Age, unit: years}
  behav: Behavioural symptom score
  neuro: Neuropsychiatric disturbance
  emot: Emotional disturbance
  danger: Danger to others
  elope: Risk of running away
  custd: In state custody
  viol: History of violence
