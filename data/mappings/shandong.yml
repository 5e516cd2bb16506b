# All who were not admitted died.
where: Hospitalised = 'yes'
missing: [unknown, others/unknown]
outcome: {column: Died}
predictors: [Age, Year, Month, Sex, Urban, Education, Occupation, method]
labels:
  where: Not admitted
  Died: Death
  Age: {name: Age, unit: years}
  Sex: {levels: {female: Female, male: Male}}
  Education: {levels: {iliterate: Cannot read, primary: Primary}}
  method: Method
