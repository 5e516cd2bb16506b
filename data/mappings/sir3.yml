stay: id
outcome: {column: time}
ending: {column: status, home: [1], otherwise: [2], not_yet: [0]}
predictors: [age, sex, pneu, ventilated]
subgroups: [sex]
derive:
  ventilated: coalesce(changed_to, on_admission)

# Each row of sir.cont is a change of state. A stay's first row starts from its state on admission.
events:
  - file: sir.cont.txt.gz
    stay: id
    derive: {on_admission: '"from"'}
    columns: {on_admission: first}
  - file: sir.cont.txt.gz
    stay: id
    time: time
    unit: days
    derive: {changed_to: '"to" = 1'}
    where: '"to" IN (0, 1)'
    columns: {changed_to: last}
missing: [cens]

labels:
  age: {name: Age, unit: years}
  sex: {levels: {F: Female, M: Male}}
  pneu: Pneumonia on admission
  ventilated: Mechanical ventilation
